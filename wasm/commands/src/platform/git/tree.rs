//! How a worktree differs from its HEAD, with nothing hidden.
//!
//! `git status` passes over files marked assume-unchanged or skip-worktree, and obeys the `ignore` settings of nested
//! submodules. So the index is listed too: marked files are compared apart, and each submodule gets a look of its own.

use agentkit_core::base::path::AbsPath;

use super::{Git, GitProcess, SUBMODULE_MODE};
use crate::failure::Result;

const STATUS: [&str; 9] = [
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

pub struct WorkTree<'a> {
    git: Git<'a>,
    index_file: AbsPath,
    /// That file at the last look. While it stays the same, so does `index`.
    index_bytes: Option<Vec<u8>>,
    index: Index,
}

/// The questions of one look, already running.
pub struct PendingStatus<'a> {
    status: GitProcess<'a>,
    index: Option<GitProcess<'a>>,
}

#[derive(Default)]
pub struct TreeState {
    pub head: String,
    pub changed: Vec<String>,
    pub untracked: Vec<String>,
}

/// The entries that `git status` cannot be trusted with.
#[derive(Default)]
struct Index {
    /// As `update-index --index-info` takes them.
    marked: Vec<u8>,
    submodules: Vec<String>,
}

impl<'a> WorkTree<'a> {
    pub fn new(git: Git<'a>) -> Self {
        Self {
            index_file: git.dir.join(".git/index"),
            git,
            index_bytes: None,
            index: Index::default(),
        }
    }

    /// Says where the index is, which in a linked worktree is not `.git/index`.
    pub fn watch_index(&mut self, file: AbsPath) {
        self.index_file = file;
    }

    pub fn begin_look(&mut self) -> Result<PendingStatus<'a>> {
        // A repository that came from another disk may still say that case does not matter.
        let ignores_case = self.git.system.exists(&self.git.dir.join(".GIT"));
        let case: &[&str] = if ignores_case {
            &[]
        } else {
            &["-c", "core.ignoreCase=false"]
        };
        let bytes = self.git.system.read(&self.index_file).ok();
        let is_known = bytes.is_some() && bytes == self.index_bytes;
        self.index_bytes = bytes;
        let index = (!is_known)
            .then(|| self.git.start(&["ls-files", "--stage", "-v", "-z"]))
            .transpose()?;
        // It comes last because it takes every core, and a process that is started meanwhile must wait for one.
        Ok(PendingStatus {
            status: self.git.start(&[case, &STATUS].concat())?,
            index,
        })
    }

    pub async fn finish_look(&mut self, look: PendingStatus<'a>) -> Result<TreeState> {
        if let Some(listing) = look.index {
            self.index = Index::parse(&listing.bytes().await?);
        }
        let mut state = TreeState::parse(&look.status.text().await?);
        state.changed.extend(self.changed_despite_marks().await?);
        for path in &self.index.submodules {
            let inner = Box::pin(self.look_into_submodule(path)).await?;
            state
                .changed
                .extend(inner.changed.iter().map(|inner| format!("{path}/{inner}")));
            state
                .untracked
                .extend(inner.untracked.iter().map(|inner| format!("{path}/{inner}")));
        }
        Ok(state)
    }

    /// Compares the marked files through a scratch index that has no marks, so that the real one keeps its own.
    async fn changed_despite_marks(&self) -> Result<Vec<String>> {
        if self.index.marked.is_empty() {
            return Ok(Vec::new());
        }
        let scratch = self.git.system.temporary_path()?;
        let ask = |args, stdin| self.git.start_with(args, &[("GIT_INDEX_FILE", &scratch)], stdin);
        let modified = async {
            ask(
                &["update-index", "--no-split-index", "-z", "--index-info"],
                self.index.marked.clone(),
            )?
            .bytes()
            .await?;
            ask(&["--work-tree=.", "ls-files", "--modified", "-z"], Vec::new())?
                .text()
                .await
        };
        let modified = modified.await;
        self.git.system.remove_all(&scratch);
        Ok(modified?
            .split_terminator('\0')
            .map(|path| format!("{path} (hidden by assume-unchanged or skip-worktree)"))
            .collect())
    }

    async fn look_into_submodule(&self, path: &str) -> Result<TreeState> {
        let (system, dir) = (self.git.system, self.git.dir.join(path));
        if !system.exists(&dir.join(".git")) {
            // Git does not look into a submodule that is not checked out, but a check would.
            return Ok(TreeState {
                untracked: system.list(&dir).unwrap_or_default(),
                ..TreeState::default()
            });
        }
        let mut tree = Self::new(Git::new(system, dir));
        let look = tree.begin_look()?;
        tree.finish_look(look).await
    }
}

impl TreeState {
    fn parse(status: &str) -> Self {
        let mut state = Self::default();
        for entry in status.split_terminator('\0') {
            let after = |fields: usize| entry.splitn(fields + 1, ' ').last().unwrap_or(entry).to_owned();
            match entry.as_bytes() {
                _ if entry.starts_with("# branch.oid ") => state.head = after(2),
                [b'#', ..] => {}
                [b'?', ..] => state.untracked.push(after(1)),
                [b'u', ..] => state.changed.push(after(10)),
                _ => state.changed.push(after(8)),
            }
        }
        state
    }
}

impl Index {
    /// Each entry is `TAG MODE ID STAGE<tab>PATH`. The tag is `S` for skip-worktree, and lower case for assume-unchanged.
    fn parse(listing: &[u8]) -> Self {
        let (mut index, mut start) = (Self::default(), 0);
        for end in memchr::memchr_iter(0, listing) {
            let Some([tag, _, entry @ ..]) = listing.get(std::mem::replace(&mut start, end + 1)..end) else {
                continue;
            };
            if *tag == b'S' || tag.is_ascii_lowercase() {
                index.marked.extend(entry.iter().chain(&[0]));
            }
            if entry.starts_with(SUBMODULE_MODE.as_bytes()) {
                index.submodules.extend(
                    String::from_utf8_lossy(entry)
                        .split_once('\t')
                        .map(|(_, path)| path.to_owned()),
                );
            }
        }
        index
    }
}
