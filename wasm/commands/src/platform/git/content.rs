//! What commits hold and how they differ, straight from Git's objects.

use std::collections::BTreeSet;

use agentkit_core::base::limit::Limit;
use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::verify::change::{Blob, FileChange};
use agentkit_core::verify::config::{self, Config};

use super::Git;
use crate::failure::{Result, fail};

/// The most that the changed files may weigh, in the base and the commit together.
const MAX_CHANGE: Limit = Limit::mib(512, "verify it in parts, each with its own --base");

/// The mode that Git gives a submodule.
pub const SUBMODULE_MODE: &str = "160000";

/// The mode that a diff gives a file on the side that lacks it.
const ABSENT_MODE: &str = "000000";

/// One file, link or submodule of a commit.
#[derive(Debug, PartialEq, Eq)]
pub struct TreeEntry {
    /// In octal, as Git prints it.
    pub mode: String,
    /// The id of its blob, or of a submodule's commit.
    pub id: String,
    pub path: String,
}

/// A file that differs between two commits. One that was added or deleted has only one side.
#[derive(Debug, PartialEq, Eq)]
struct ChangedEntry {
    before: Option<TreeEntry>,
    after: Option<TreeEntry>,
}

impl Git<'_> {
    /// Every file of a commit. Git starts at once, so that two commits can be listed side by side.
    pub fn entries(&self, commit: &str) -> impl Future<Output = Result<Vec<TreeEntry>>> {
        let process = self.start(&["ls-tree", "-r", "-z", commit]);
        async {
            let listing = process?.text().await?;
            Ok(listing.split_terminator('\0').filter_map(TreeEntry::parse).collect())
        }
    }

    /// The `agentkit.toml` of a commit, or the defaults if it has none.
    pub async fn config(&self, commit: &ObjectId) -> Result<Config> {
        // It is listed first, so that a file that cannot be read does not pass for none.
        let listing = self.start(&["ls-tree", commit, config::FILE])?.bytes().await?;
        if listing.is_empty() {
            return Ok(Config::default());
        }

        let object = format!("{commit}:{}", config::FILE);
        let bytes = self.start(&["cat-file", "blob", &object])?.bytes().await?;
        Config::parse(&bytes).map_err(|problem| problem.within(&object).into())
    }

    /// The paths that differ between two commits. A rename is both its names, and a submodule its own path.
    pub async fn changed_paths(&self, base: &str, commit: &str) -> Result<Vec<String>> {
        let listing = self.diff_tree(&["--name-only", "--no-renames"], base, commit).await?;
        Ok(listing.split_terminator('\0').map(str::to_owned).collect())
    }

    /// Every file that differs between two commits, with renames found. None is marked as generated.
    pub async fn changes(&self, base: &ObjectId, commit: &ObjectId) -> Result<Vec<FileChange>> {
        let options = ["--raw", "--no-abbrev", "-M", "-l1000"];
        let changed = parse_raw_diff(&self.diff_tree(&options, base, commit).await?)?;

        let sides = changed.iter().flat_map(|entry| [&entry.before, &entry.after]).flatten();
        let mut contents = self.contents(sides).await?.into_iter();

        // The contents come in the order of the sides.
        let mut changes = Vec::new();
        for entry in changed {
            let mut with_next_content = |side: TreeEntry| side.into_blob(contents.next().flatten());
            changes.push(FileChange {
                before: entry.before.map(&mut with_next_content),
                after: entry.after.map(&mut with_next_content),
                is_generated: false,
            });
        }
        Ok(changes)
    }

    /// The content of each entry, in their order. A submodule has none.
    pub async fn contents(&self, entries: impl Iterator<Item = &TreeEntry>) -> Result<Vec<Option<Vec<u8>>>> {
        let blob_ids: Vec<Option<&str>> = entries.map(TreeEntry::blob_id).collect();
        let wanted: Vec<&str> = blob_ids.iter().flatten().copied().collect();
        let mut blobs = self.blobs(&wanted).await?.into_iter();

        let mut contents = Vec::new();
        for id in blob_ids {
            contents.push(if id.is_some() { blobs.next() } else { None });
        }
        Ok(contents)
    }

    /// Those of `paths` that the files of `commit` mark `linguist-generated`. The repository must be one of our own,
    /// since a user's can have attributes of its own.
    pub async fn generated(&self, commit: &ObjectId, paths: impl Iterator<Item = &str>) -> Result<BTreeSet<String>> {
        let index = self.dir.join(".git/attributes-index");
        let variables = [("GIT_INDEX_FILE", &*index), ("GIT_ATTR_NOSYSTEM", "1")];
        self.run_without_hooks(&["read-tree", commit], &variables, Vec::new())
            .await?;

        let args = [
            "-c",
            "core.attributesFile=/dev/null",
            "check-attr",
            "--cached",
            "--stdin",
            "-z",
            "linguist-generated",
        ];
        let input: String = paths.flat_map(|path| [path, "\0"]).collect();
        let answer = self.start_with(&args, &variables, input.into())?.text().await?;

        let fields: Vec<&str> = answer.split_terminator('\0').collect();
        let (rows, _) = fields.as_chunks();
        let mut generated = BTreeSet::new();
        for &[path, _attribute, value] in rows {
            if matches!(value, "set" | "true") {
                generated.insert(path.to_owned());
            }
        }
        Ok(generated)
    }

    async fn diff_tree(&self, options: &[&str], base: &str, commit: &str) -> Result<String> {
        let mut args = vec!["diff-tree", "-r", "-z"];
        args.extend(options);
        args.extend(["--ignore-submodules=none", base, commit]);
        self.start(&args)?.text().await
    }

    /// The bytes of these blobs. An id that is repeated counts towards the limit each time, as it does in memory.
    async fn blobs(&self, ids: &[&str]) -> Result<Vec<Vec<u8>>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let input: String = ids.iter().flat_map(|id| [id, "\n"]).collect();
        let cat_file = |option| self.start_with(&["cat-file", "--buffer", option], &[], input.clone().into());

        let sizes = cat_file("--batch-check=%(objectsize)")?.text().await?;
        let Ok(sizes) = sizes.lines().map(str::parse).collect::<Result<Vec<u64>, _>>() else {
            let dir = &self.dir;
            fail!(RuntimeError, "{dir} lacks the content of a file", hint = "fetch it");
        };
        MAX_CHANGE.admit("the sum of the changed files", sizes.iter().sum())?;

        // With an empty heading, each content stands between two line feeds.
        let output = cat_file("--batch=")?.bytes().await?;
        let mut blobs = Vec::new();
        let mut start = 1;
        for (id, size) in ids.iter().zip(sizes) {
            let end = start + size as usize;
            let Some(content) = output.get(start..end) else {
                fail!(RuntimeError, "git cut {id} short")
            };
            blobs.push(content.to_vec());
            start = end + 2;
        }
        Ok(blobs)
    }
}

impl TreeEntry {
    fn new(mode: &str, id: &str, path: &str) -> Self {
        Self {
            mode: mode.to_owned(),
            id: id.to_owned(),
            path: path.to_owned(),
        }
    }

    /// Reads a row of `git ls-tree`: `MODE KIND ID<tab>PATH`.
    fn parse(row: &str) -> Option<Self> {
        let (details, path) = row.split_once('\t')?;
        let mut details = details.split(' ');
        let mode = details.next()?;
        let _kind = details.next()?;
        let id = details.next()?;
        Some(Self::new(mode, id, path))
    }

    fn blob_id(&self) -> Option<&str> {
        (self.mode != SUBMODULE_MODE).then_some(&self.id)
    }

    /// The entry with its content. A submodule has none, and gets the line that `git diff` shows for it.
    fn into_blob(self, content: Option<Vec<u8>>) -> Blob {
        let Self { mode, id, path } = self;
        let bytes = content.unwrap_or_else(|| format!("Subproject commit {id}\n").into());
        Blob { path, mode, bytes }
    }
}

/// Reads the output of `git diff-tree --raw -z`: `:MODE MODE ID ID STATUS`, a path, and for a rename another.
fn parse_raw_diff(listing: &str) -> Result<Vec<ChangedEntry>> {
    let side = |mode, id, path| (mode != ABSENT_MODE).then(|| TreeEntry::new(mode, id, path));

    let mut changed = Vec::new();
    let mut fields = listing.split_terminator('\0');
    while let Some(details) = fields.next()
        && let Some(old_path) = fields.next()
    {
        let details: Vec<&str> = details.trim_start_matches(':').split(' ').collect();
        let &[old_mode, new_mode, old_id, new_id, status] = details.as_slice() else {
            fail!(
                RuntimeError,
                "git diff-tree gave an entry of an unknown form for {old_path}"
            );
        };
        let new_path = if status.starts_with('R') {
            fields.next().unwrap_or(old_path)
        } else {
            old_path
        };
        changed.push(ChangedEntry {
            before: side(old_mode, old_id, old_path),
            after: side(new_mode, new_id, new_path),
        });
    }
    Ok(changed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_raw_diff_gives_both_sides_of_each_file() {
        let listing = [
            ":100644 100755 a b R90\0old\0new\0",
            ":000000 100644 0 c A\0added\0",
            ":100644 000000 d 0 D\0deleted\0",
        ];
        let entry = |mode, id, path| Some(TreeEntry::new(mode, id, path));
        let expected = [
            (entry("100644", "a", "old"), entry("100755", "b", "new")),
            (None, entry("100644", "c", "added")),
            (entry("100644", "d", "deleted"), None),
        ];
        let expected = expected.map(|(before, after)| ChangedEntry { before, after });
        assert_eq!(parse_raw_diff(&listing.concat()).unwrap(), expected);
    }
}
