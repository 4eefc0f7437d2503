//! The rule of the Git gate: a working tree is the Artifact, no more and no less.

use std::collections::BTreeSet;
use std::fmt;

use crate::base::error::Invalid;
use crate::base::path::{AbsPath, below};
use crate::base::terminal::some_of;
use crate::protocol::artifact::ObjectId;
use crate::require;

/// What a working tree must be, and which untracked files it may hold all the same.
pub struct TreeGate<'a> {
    /// The top of the tree, for messages.
    pub workdir: &'a AbsPath,
    /// The commit that must be checked out.
    pub artifact: &'a ObjectId,
    /// The files and folders of agentkit's own state that lie in the tree, from its top.
    pub state_paths: &'a [String],
    /// In a checkout that agentkit made, the files that set-up and checks are known to have left.
    pub known_outputs: Option<&'a BTreeSet<String>>,
}

/// How a working tree differs from its HEAD, as Git reports it. Paths are from the top of the tree.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct TreeStatus {
    /// The commit that is checked out.
    pub head: String,
    pub changed: Vec<ChangedPath>,
    /// The files that are neither tracked nor ignored.
    pub untracked: Vec<String>,
    /// Those of the changed files that had a conflict, and have not been added since.
    pub unmerged: Vec<String>,
}

/// A tracked file that is not as it is in HEAD.
#[derive(Debug, PartialEq, Eq)]
pub struct ChangedPath {
    pub path: String,
    /// Whether a mark in the index keeps `git status` from showing it, so that the user needs telling why it counts.
    pub is_hidden: bool,
}

impl TreeGate<'_> {
    /// Refuses a tree that has another HEAD, a changed file, or an untracked file that is not accounted for.
    pub fn check(&self, status: &TreeStatus) -> Result<(), Invalid> {
        let Self { workdir, artifact, .. } = self;
        let head = status.head.as_str();
        require!(
            head == &***artifact,
            "HEAD of {workdir} is {head}, not the Artifact {artifact}",
            hint = "check that out"
        );

        let mut differences: Vec<String> = status.changed.iter().map(ChangedPath::to_string).collect();
        for path in &status.untracked {
            if !self.allows_untracked(path) {
                differences.push(format!("{path} (untracked)"));
            }
        }
        require!(
            differences.is_empty(),
            "{workdir} differs from the commit: {}. Commit, undo or ignore that",
            some_of(&differences)
        );
        Ok(())
    }

    fn allows_untracked(&self, path: &str) -> bool {
        let is_state = self.state_paths.iter().any(|state| below(path, state).is_some());
        let is_known_output = self.known_outputs.is_some_and(|outputs| outputs.contains(path));
        is_state || is_known_output
    }
}

impl TreeStatus {
    /// Adds the differences inside the submodule at `path`.
    pub fn add_submodule(&mut self, path: &str, inner: Self) {
        for mut changed in inner.changed {
            changed.path = format!("{path}/{}", changed.path);
            self.changed.push(changed);
        }
        for untracked in inner.untracked {
            self.untracked.push(format!("{path}/{untracked}"));
        }
    }
}

impl ChangedPath {
    /// A change that `git status` shows.
    pub fn visible(path: &str) -> Self {
        Self {
            path: path.to_owned(),
            is_hidden: false,
        }
    }

    /// A change to a file that is marked assume-unchanged or skip-worktree.
    pub fn hidden(path: &str) -> Self {
        Self {
            path: path.to_owned(),
            is_hidden: true,
        }
    }
}

impl fmt::Display for ChangedPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.path)?;
        if self.is_hidden {
            formatter.write_str(" (hidden by assume-unchanged or skip-worktree)")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ARTIFACT: &str = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa";

    /// Judges a tree whose state is in `.state`, and in which set-up has left `out/app`.
    fn check(status: &TreeStatus) -> Result<(), String> {
        let gate = TreeGate {
            workdir: &AbsPath::root().join("repo"),
            artifact: &ARTIFACT.parse().unwrap(),
            state_paths: &[".state".to_owned()],
            known_outputs: Some(&BTreeSet::from(["out/app".to_owned()])),
        };
        gate.check(status).map_err(|refusal| refusal.to_string())
    }

    fn status(changed: &[&str], untracked: &[&str]) -> TreeStatus {
        TreeStatus {
            head: ARTIFACT.to_owned(),
            changed: changed.iter().map(|path| ChangedPath::visible(path)).collect(),
            untracked: untracked.iter().map(|path| (*path).to_owned()).collect(),
            unmerged: Vec::new(),
        }
    }

    fn differs(paths: &str) -> Result<(), String> {
        Err(format!(
            "/repo differs from the commit: {paths}. Commit, undo or ignore that"
        ))
    }

    #[test]
    fn only_our_own_untracked_files_are_allowed() {
        for (tree, expected) in [
            (status(&[], &[]), Ok(())),
            (status(&[], &[".state", ".state/runs/a", "out/app"]), Ok(())),
            (status(&[], &[".states/a"]), differs(".states/a (untracked)")),
            (status(&[], &["out/other"]), differs("out/other (untracked)")),
            (status(&[], &["out/app/inner"]), differs("out/app/inner (untracked)")),
            (status(&[".state/a", "out/app"], &[]), differs(".state/a, out/app")),
            (status(&["b.rs"], &["a.rs"]), differs("b.rs, a.rs (untracked)")),
        ] {
            assert_eq!(check(&tree), expected, "{tree:?}");
        }
    }

    #[test]
    fn another_head_is_named_before_any_file() {
        let tree = TreeStatus {
            head: "(initial)".to_owned(),
            ..status(&["a.rs"], &[])
        };
        let expected = format!("HEAD of /repo is (initial), not the Artifact {ARTIFACT}; check that out");
        assert_eq!(check(&tree), Err(expected));
    }

    #[test]
    fn what_a_submodule_or_a_mark_hides_counts() {
        let mut inner = status(&[], &[".state"]);
        inner.changed.push(ChangedPath::hidden("a.c"));
        let mut tree = status(&[], &[]);
        tree.add_submodule("lib", inner);
        assert_eq!(
            check(&tree),
            differs("lib/a.c (hidden by assume-unchanged or skip-worktree), lib/.state (untracked)")
        );
    }
}
