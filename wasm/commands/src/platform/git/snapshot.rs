//! Makes a commit of a working tree as it stands. The user's index, refs and objects are not written.

use std::collections::BTreeSet;

use agentkit_core::base::path::{AbsPath, below};
use agentkit_core::base::terminal::some_of;
use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::protocol::tree_gate::TreeStatus;
use agentkit_core::verify::checkout::warm::is_left_by_a_tool;

use super::Git;
use super::tree::WorkTree;
use crate::failure::{Result, fail};

/// More untracked files than this are nobody's work, and hashing them would take minutes.
const MAX_UNTRACKED_FILES: usize = 50_000;

/// The same files on the same parent always give the same commit.
const FIXED_AUTHOR: &[(&str, &str)] = &[
    ("GIT_AUTHOR_NAME", "agentkit"),
    ("GIT_AUTHOR_EMAIL", "agentkit@localhost"),
    ("GIT_AUTHOR_DATE", "2000-01-01T00:00:00Z"),
    ("GIT_COMMITTER_NAME", "agentkit"),
    ("GIT_COMMITTER_EMAIL", "agentkit@localhost"),
    ("GIT_COMMITTER_DATE", "2000-01-01T00:00:00Z"),
];

/// A working tree, as a commit.
pub struct Snapshot {
    /// The commit that is checked out. Before the first commit, it is an empty one.
    pub head: ObjectId,
    /// The commit with the staged, changed and untracked files. If there are none, it is `head`.
    pub commit: ObjectId,
    /// Whether it also has the other side of a merge that is under way as a parent.
    is_merge: bool,
}

impl Snapshot {
    /// A commit with the same history. From its own commit, whose date is fixed and old, Git would walk all of that.
    pub(super) fn history(&self) -> &ObjectId {
        if self.is_merge { &self.commit } else { &self.head }
    }
}

/// The paths that differ from HEAD.
#[derive(Default)]
struct Differences {
    present: Vec<String>,
    gone: Vec<String>,
}

impl Git<'_> {
    /// Has new objects go into `folder`, and not into the repository.
    pub async fn keep_objects_in(&mut self, folder: AbsPath) -> Result<()> {
        let borrowed = format!("{}/objects\n", self.common_dir().await?);
        self.system.make_scratch_dirs(&folder.join("info"))?;
        self.system
            .replace(&folder.join("info/alternates"), borrowed.as_bytes())?;
        self.own_objects = Some(folder);
        Ok(())
    }

    /// Commits the working tree among the objects of [`Self::keep_objects_in`]. `index` is a scratch file.
    pub async fn snapshot(&self, index: &AbsPath) -> Result<Snapshot> {
        let mut worktree = WorkTree::new(Self::new(self.system, self.dir.clone()));
        let status = worktree.status().await?;
        self.expect_no_conflict(&status)?;
        self.system.remove_all(index);
        self.system
            .remove_all(&index.join(&format!("../{}.lock", index.name())));

        let head = match status.head.parse() {
            Ok(head) => head,
            Err(_) => self.commit_index(index, &[]).await?,
        };
        let differences = self.differences(&head, status, worktree.submodules()).await?;
        if differences.present.is_empty() && differences.gone.is_empty() {
            return Ok(Snapshot {
                commit: head.clone(),
                head,
                is_merge: false,
            });
        }

        self.on_index(index, &["read-tree", &head], &[]).await?;
        if !differences.gone.is_empty() {
            let remove = ["update-index", "--force-remove", "-z", "--stdin"];
            self.on_index(index, &remove, &differences.gone).await?;
        }
        let add = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
        self.on_index(index, &add, &differences.present).await?;
        // What a merge under way brings in is the other branch's work.
        let mut parents = vec![head.clone()];
        parents.extend(self.find_commit("MERGE_HEAD").await?);
        Ok(Snapshot {
            head,
            commit: self.commit_index(index, &parents).await?,
            is_merge: parents.len() > 1,
        })
    }

    /// A conflict that was mended in its file is checked as it stands, though Git has not been told of that.
    fn expect_no_conflict(&self, status: &TreeStatus) -> Result<()> {
        let has_markers = |path: &&String| {
            let bytes = self.system.read(&self.dir.join(path)).unwrap_or_default();
            bytes
                .split(|byte| *byte == b'\n')
                .any(|line| line.starts_with(b"<<<<<<< "))
        };
        let in_conflict: Vec<&String> = status.unmerged.iter().filter(has_markers).collect();
        if !in_conflict.is_empty() {
            let paths = some_of(in_conflict);
            fail!(
                InvalidInput,
                "the markers of a conflict are still in {paths}",
                hint = "resolve it, or abort the merge"
            );
        }
        Ok(())
    }

    async fn differences(&self, head: &ObjectId, status: TreeStatus, submodules: &[String]) -> Result<Differences> {
        let is_in_a_submodule = |path: &str| {
            let mut inner_paths = submodules.iter().filter_map(|submodule| below(path, submodule));
            inner_paths.any(|inner| !inner.is_empty())
        };
        let changed_paths = status.changed.iter().map(|changed| changed.path.as_str());
        let in_submodules: Vec<&str> = changed_paths.filter(|path| is_in_a_submodule(path)).collect();
        if !in_submodules.is_empty() {
            let paths = some_of(in_submodules);
            fail!(
                InvalidInput,
                "a submodule has uncommitted changes, which would not be checked: {paths}",
                hint = "commit them in the submodule, or undo them"
            );
        }

        let mut differences = Differences::default();
        if !status.changed.is_empty() {
            // Such a file may still be on the disk. Unless it is ignored, it comes back among the untracked ones.
            let unstaged = ["diff-index", "--cached", "--diff-filter=D", "--name-only", "-z", head];
            let listing = self.start(&unstaged)?.text().await?;
            differences
                .gone
                .extend(listing.split_terminator('\0').map(str::to_owned));
        }
        let unstaged: BTreeSet<String> = differences.gone.iter().cloned().collect();
        for changed in status.changed {
            if self.has_file(&changed.path)? && !unstaged.contains(&changed.path) {
                differences.present.push(changed.path);
            } else if !changed.is_hidden {
                // A hidden file that is missing lies outside a sparse checkout.
                differences.gone.push(changed.path);
            }
        }

        let mut untracked = status.untracked;
        // Git lists another repository, such as an agent's worktree, as a folder.
        untracked.retain(|path| !path.ends_with('/') && !is_in_a_submodule(path) && !is_left_by_a_tool(path));
        if untracked.len() > MAX_UNTRACKED_FILES {
            let paths = some_of(&untracked);
            fail!(
                InvalidInput,
                "there are more than {MAX_UNTRACKED_FILES} untracked files, such as {paths}",
                hint = "list their folder in .gitignore"
            );
        }
        for path in untracked {
            if self.has_file(&path)? {
                differences.present.push(path);
            }
        }
        Ok(differences)
    }

    /// Whether the working tree has something at `path`, with no link on the way there.
    fn has_file(&self, path: &str) -> Result<bool> {
        let file = self.dir.join(path);
        if !self.system.exists(&file) {
            if path.contains(char::REPLACEMENT_CHARACTER) {
                fail!(InvalidInput, "the name of {file} is not UTF-8", hint = "rename it");
            }
            return Ok(false);
        }
        let folder = file.join("..");
        Ok(self.system.real_path(&folder)? == folder)
    }

    async fn commit_index(&self, index: &AbsPath, parents: &[ObjectId]) -> Result<ObjectId> {
        let tree = self.on_index(index, &["write-tree", "--missing-ok"], &[]).await?;
        let mut args = vec!["commit-tree", "--no-gpg-sign", "-m", "Uncommitted work", tree.trim()];
        for parent in parents {
            args.extend(["-p", parent]);
        }
        let commit = self.start_with(&args, FIXED_AUTHOR, Vec::new())?.text().await?;
        Ok(commit.trim().parse()?)
    }

    /// Runs a command on the scratch index, with `paths` as its input, and returns what it printed.
    async fn on_index(&self, index: &AbsPath, args: &[&str], paths: &[String]) -> Result<String> {
        // A split index would leave its shared part in the user's repository.
        let settings = [
            "core.splitIndex=false",
            "core.sparseCheckout=false",
            "core.safecrlf=false",
        ];
        let mut words = super::NO_HOOKS.to_vec();
        words.extend(settings.into_iter().flat_map(|setting| ["-c", setting]));
        words.extend(args);

        let input: String = paths.iter().flat_map(|path| [path, "\0"]).collect();
        let process = self.start_with(&words, &[("GIT_INDEX_FILE", index)], input.into())?;
        process.text().await
    }
}
