//! The bytes of a change, straight from Git's objects.

use std::collections::BTreeSet;

use agentkit_core::base::limit::Limit;
use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::verify::change::{Blob, FileChange};

use super::Git;
use crate::failure::{Result, fail};

/// The most that the changed files may weigh, in the base and the commit together.
const MAX_CHANGE: Limit = Limit::mib(512, "verify it in parts, each with its own --base");

pub const SUBMODULE_MODE: &str = "160000";

/// One file of a commit.
pub struct TreeEntry {
    pub mode: String,
    pub id: String,
    pub path: String,
}

impl Git<'_> {
    pub async fn entries(&self, commit: &str) -> Result<Vec<TreeEntry>> {
        let listing = self.start(&["ls-tree", "-r", "-z", commit])?.text().await?;
        let entry = |row: &str| {
            let (details, path) = row.split_once('\t')?;
            let mut details = details.split(' ');
            Some(TreeEntry {
                mode: details.next()?.into(),
                id: details.nth(1)?.into(),
                path: path.into(),
            })
        };
        Ok(listing.split_terminator('\0').filter_map(entry).collect())
    }

    /// Every file that differs, with renames found. None is marked as generated.
    pub async fn changes(&self, base: &ObjectId, commit: &ObjectId) -> Result<Vec<FileChange>> {
        let args = [
            "diff-tree",
            "-r",
            "-z",
            "--raw",
            "--no-abbrev",
            "-M",
            "-l1000",
            "--ignore-submodules=none",
            base,
            commit,
        ];
        let listing = self.start(&args)?.text().await?;
        let (mut fields, mut pairs) = (listing.split_terminator('\0'), Vec::new());
        while let Some((details, path)) = fields.next().zip(fields.next()) {
            let details: Vec<_> = details.trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, old_id, new_id, status] = details.as_slice() else {
                fail!(
                    RuntimeError,
                    "git diff-tree gave an entry of an unknown form for {path}"
                );
            };
            let new_path = if status.starts_with('R') {
                fields.next().unwrap_or(path)
            } else {
                path
            };
            let side = |mode: &str, id: &str, path: &str| {
                (mode != "000000").then(|| TreeEntry {
                    mode: mode.into(),
                    id: id.into(),
                    path: path.into(),
                })
            };
            pairs.push([side(old_mode, old_id, path), side(new_mode, new_id, new_path)]);
        }
        let mut contents = self.contents(pairs.iter().flatten().flatten()).await?.into_iter();
        let mut blob = |TreeEntry { path, mode, id }| {
            let bytes = contents
                .next()
                .flatten()
                .unwrap_or_else(|| format!("Subproject commit {id}\n").into());
            Blob { path, mode, bytes }
        };
        let change = |[before, after]: [Option<TreeEntry>; 2]| FileChange {
            before: before.map(&mut blob),
            after: after.map(&mut blob),
            is_generated: false,
        };
        Ok(pairs.into_iter().map(change).collect())
    }

    /// The content of each entry, in their order. A submodule has none.
    pub async fn contents(&self, entries: impl Iterator<Item = &TreeEntry>) -> Result<Vec<Option<Vec<u8>>>> {
        let ids: Vec<_> = entries
            .map(|entry| (entry.mode != SUBMODULE_MODE).then_some(&*entry.id))
            .collect();
        let mut blobs = self.blobs(ids.iter().flatten().copied().collect()).await?.into_iter();
        Ok(ids.iter().map(|id| id.and_then(|_| blobs.next())).collect())
    }

    /// An id that is repeated counts each time, as it does in memory.
    async fn blobs(&self, ids: Vec<&str>) -> Result<Vec<Vec<u8>>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let input: String = ids.iter().flat_map(|id| [id, "\n"]).collect();
        let ask = |option| self.start_with(&["cat-file", "--buffer", option], &[], input.clone().into());
        let sizes = ask("--batch-check=%(objectsize)")?.text().await?;
        let Ok(sizes) = sizes.lines().map(str::parse).collect::<Result<Vec<u64>, _>>() else {
            fail!(RuntimeError, "{} lacks the content of a file; fetch it", self.dir);
        };
        MAX_CHANGE.admit("the sum of the changed files", sizes.iter().sum())?;

        // With an empty heading, each content stands between two line feeds.
        let output = ask("--batch=")?.bytes().await?;
        let (mut blobs, mut start) = (Vec::new(), 1);
        for (id, size) in ids.into_iter().zip(sizes) {
            let Some(content) = output.get(start..start + size as usize) else {
                fail!(RuntimeError, "git cut {id} short")
            };
            blobs.push(content.to_vec());
            start += content.len() + 2;
        }
        Ok(blobs)
    }

    /// Those of `paths` that the files of `commit` mark `linguist-generated`. The repository must be one of our own,
    /// since a user's can have attributes of its own.
    pub async fn generated(&self, commit: &ObjectId, paths: impl Iterator<Item = &str>) -> Result<BTreeSet<String>> {
        let index = self.dir.join(".git/attributes-index");
        let variables = [("GIT_INDEX_FILE", &*index), ("GIT_ATTR_NOSYSTEM", "1")];
        self.start_with(
            &["-c", "core.hooksPath=/dev/null", "read-tree", commit],
            &variables,
            Vec::new(),
        )?
        .bytes()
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
        let fields: Vec<_> = answer.split_terminator('\0').collect();
        let marked = fields
            .as_chunks()
            .0
            .iter()
            .filter(|[_, _, value]| matches!(*value, "set" | "true"));
        Ok(marked.map(|[path, _, _]| (*path).to_owned()).collect())
    }
}
