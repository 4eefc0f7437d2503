//! How a worktree differs from its HEAD, with nothing hidden.
//!
//! `git status` passes over files marked assume-unchanged or skip-worktree, and obeys the `ignore` settings of nested
//! submodules. So the index is listed too: marked files are compared apart, and each submodule gets a status of its own.

use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::tree_gate::{ChangedPath, TreeStatus};

use super::{Git, GitProcess, SUBMODULE_MODE};
use crate::failure::Result;

const STATUS: &[&str] = &[
    "--work-tree=.",
    "status",
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--untracked-files=all",
    "--ignore-submodules=dirty",
];

/// A worktree whose status is taken, perhaps many times.
pub struct WorkTree<'a> {
    git: Git<'a>,
    index_file: AbsPath,
    /// The bytes of that file when it was last listed. While they stay the same, so does `index`.
    index_bytes: Option<Vec<u8>>,
    index: UntrustedEntries,
}

/// The Git commands for one status, already running.
pub struct PendingStatus<'a> {
    status: GitProcess<'a>,
    /// Absent if the index has not changed since it was last listed.
    index_listing: Option<GitProcess<'a>>,
}

/// The entries of an index that `git status` cannot be trusted with.
#[derive(Default)]
struct UntrustedEntries {
    /// The files marked assume-unchanged or skip-worktree, as `update-index --index-info` takes them.
    marked: Vec<u8>,
    submodules: Vec<String>,
}

impl<'a> WorkTree<'a> {
    /// The worktree whose top is the folder of `git`.
    pub fn new(git: Git<'a>) -> Self {
        Self {
            index_file: git.git_dir().join("index"),
            git,
            index_bytes: None,
            index: UntrustedEntries::default(),
        }
    }

    /// Says where the index is, which in a linked worktree is not `.git/index`.
    pub fn set_index_file(&mut self, file: AbsPath) {
        self.index_file = file;
    }

    /// How the worktree differs from its HEAD now.
    pub async fn status(&mut self) -> Result<TreeStatus> {
        let pending = self.start_status()?;
        self.finish_status(pending).await
    }

    /// The paths of its submodules, as the last status found them.
    pub fn submodules(&self) -> &[String] {
        &self.index.submodules
    }

    /// The first half of [`Self::status`], for a caller that has other work to do meanwhile.
    pub fn start_status(&mut self) -> Result<PendingStatus<'a>> {
        let system = self.git.system;

        // A repository that came from another disk may still say that case does not matter.
        let mut args = Vec::new();
        let disk_ignores_case = system.exists(&self.git.dir.join(".GIT"));
        if !disk_ignores_case {
            args.extend(["-c", "core.ignoreCase=false"]);
        }
        args.extend(STATUS);

        let index_bytes = system.read(&self.index_file).ok();
        let is_listed = index_bytes.is_some() && index_bytes == self.index_bytes;
        self.index_bytes = index_bytes;
        let mut index_listing = None;
        if !is_listed {
            index_listing = Some(self.git.start(&["ls-files", "--stage", "-v", "-z"])?);
        }

        // It comes last because it takes every core, and a process that is started meanwhile must wait for one.
        let status = self.git.start(&args)?;
        Ok(PendingStatus { status, index_listing })
    }

    /// The second half of [`Self::status`].
    pub async fn finish_status(&mut self, pending: PendingStatus<'a>) -> Result<TreeStatus> {
        if let Some(listing) = pending.index_listing {
            self.index = UntrustedEntries::parse(&listing.bytes().await?);
        }

        let mut status = parse_status(&pending.status.text().await?);
        status.changed.extend(self.hidden_changes().await?);
        for path in &self.index.submodules {
            let inner = Box::pin(self.submodule_status(path)).await?;
            status.add_submodule(path, inner);
        }
        Ok(status)
    }

    /// Compares the marked files through a scratch index that has no marks, so that the real one keeps its own.
    async fn hidden_changes(&self) -> Result<Vec<ChangedPath>> {
        if self.index.marked.is_empty() {
            return Ok(Vec::new());
        }
        let scratch_index = self.git.system.temporary_path()?;
        let listing = self.list_modified_through(&scratch_index).await;
        self.git.system.remove_all(&scratch_index);
        Ok(listing?.split_terminator('\0').map(ChangedPath::hidden).collect())
    }

    async fn list_modified_through(&self, scratch_index: &str) -> Result<String> {
        let variables = [("GIT_INDEX_FILE", scratch_index)];

        let fill = ["update-index", "--no-split-index", "-z", "--index-info"];
        let entries = self.index.marked.clone();
        self.git.start_with(&fill, &variables, entries)?.bytes().await?;

        let list = ["--work-tree=.", "ls-files", "--modified", "-z"];
        self.git.start_with(&list, &variables, Vec::new())?.text().await
    }

    async fn submodule_status(&self, path: &str) -> Result<TreeStatus> {
        let Some(submodule) = self.git.submodule(path) else {
            // Git does not look into a submodule that is not checked out, but a check would.
            return Ok(TreeStatus {
                untracked: self.git.system.list(&self.git.dir.join(path)).unwrap_or_default(),
                ..TreeStatus::default()
            });
        };
        Self::new(submodule).status().await
    }
}

/// Reads the output of `git status --porcelain=v2 -z`. The first letter of an entry tells how many fields precede its
/// path.
fn parse_status(output: &str) -> TreeStatus {
    let mut status = TreeStatus::default();
    for entry in output.split_terminator('\0') {
        if let Some(head) = entry.strip_prefix("# branch.oid ") {
            status.head = head.to_owned();
            continue;
        }
        let path_after = |fields: usize| entry.splitn(fields + 1, ' ').last().unwrap_or(entry);
        match entry.as_bytes().first() {
            Some(b'#') => {}
            Some(b'?') => status.untracked.push(path_after(1).to_owned()),
            Some(b'u') => {
                status.changed.push(ChangedPath::visible(path_after(10)));
                status.unmerged.push(path_after(10).to_owned());
            }
            _ => status.changed.push(ChangedPath::visible(path_after(8))),
        }
    }
    status
}

impl UntrustedEntries {
    /// Reads the output of `git ls-files --stage -v -z`, in which each line is `TAG MODE ID STAGE<tab>PATH`.
    fn parse(listing: &[u8]) -> Self {
        let mut entries = Self::default();
        let mut start = 0;
        for end in memchr::memchr_iter(0, listing) {
            if let Some([tag, _space, entry @ ..]) = listing.get(start..end) {
                entries.add_if_untrusted(*tag, entry);
            }
            start = end + 1;
        }
        entries
    }

    fn add_if_untrusted(&mut self, tag: u8, entry: &[u8]) {
        let is_skip_worktree = tag == b'S';
        let is_assume_unchanged = tag.is_ascii_lowercase();
        if is_skip_worktree || is_assume_unchanged {
            self.marked.extend_from_slice(entry);
            self.marked.push(0);
        }

        if entry.starts_with(SUBMODULE_MODE.as_bytes())
            && let Some((_, path)) = String::from_utf8_lossy(entry).split_once('\t')
        {
            self.submodules.push(path.to_owned());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_keeps_its_spaces_in_every_kind_of_entry() {
        let output = [
            "# branch.oid abc\0",
            "# branch.head main\0",
            "1 .M N... 100644 100644 100644 111 111 my file.rs\0",
            "u UU N... 100644 100644 100644 100644 111 222 333 in conflict.rs\0",
            "? new file.rs\0",
        ];
        let expected = TreeStatus {
            head: "abc".to_owned(),
            changed: ["my file.rs", "in conflict.rs"].map(ChangedPath::visible).into(),
            untracked: vec!["new file.rs".to_owned()],
            unmerged: vec!["in conflict.rs".to_owned()],
        };
        assert_eq!(parse_status(&output.concat()), expected);
    }

    #[test]
    fn marked_files_and_submodules_are_picked_from_the_index() {
        let listing = b"H 100644 1 0\tplain\0S 100644 2 0\tskipped\0h 100644 3 0\tassumed\0H 160000 4 0\tlib\0";
        let entries = UntrustedEntries::parse(listing);
        assert_eq!(entries.marked, b"100644 2 0\tskipped\x00100644 3 0\tassumed\0");
        assert_eq!(entries.submodules, ["lib"]);
    }
}
