//! Which files of a trace a path in an answer can mean.

use std::collections::{BTreeMap, BTreeSet};

use crate::audit::history::History;
use crate::trace::{ProjectPath, ShownLines};

/// The paths that a trace shows or writes, by their file's name.
#[derive(Default)]
pub struct PathsByName(BTreeMap<String, BTreeSet<ProjectPath>>);

/// A path as an answer spells it, which may be only the end of the real one.
pub struct NamedPath<'a> {
    pub history: &'a History<'a>,
    /// As the answer has it.
    pub spelled: &'a str,
    /// The path that it is from the project's root.
    pub exact: ProjectPath,
    /// How any other path that it can mean ends.
    pub ending: String,
}

impl PathsByName {
    pub fn add(&mut self, path: &ProjectPath) {
        self.0
            .entry(file_name(path).to_owned())
            .or_default()
            .insert(path.clone());
    }
}

impl<'a> NamedPath<'a> {
    pub fn new(history: &'a History<'a>, spelled: &'a str) -> Self {
        let rest = spelled.rsplit("../").next().unwrap_or(spelled).replace('\\', "/");
        let rest = rest.trim_start_matches("./").trim_start_matches(['~', '…', '/']);
        Self {
            history,
            spelled,
            exact: history.project().path(spelled),
            ending: format!("/{rest}"),
        }
    }

    pub fn file_name(&self) -> &'a str {
        file_name(self.spelled)
    }

    pub fn can_mean(&self, path: &ProjectPath) -> bool {
        if *path == self.exact {
            return true;
        }
        // In one worktree, a whole path means one file. Another worktree has a copy.
        let is_in_this_worktree = path.is_inside() && !path.is_among_worktrees();
        let is_another =
            is_in_this_worktree && self.spelled.contains('/') && self.history.project().is_file(&self.exact);
        !is_another && format!("/{}", path.replace('\\', "/")).ends_with(&self.ending)
    }

    /// The paths of the trace that have its file's name, in any folder.
    pub fn namesakes(&self) -> impl Iterator<Item = &'a ProjectPath> + use<'a> {
        self.history.paths.0.get(self.file_name()).into_iter().flatten()
    }

    /// The paths of the trace that it can mean.
    pub fn candidates(&self) -> impl Iterator<Item = &'a ProjectPath> {
        self.namesakes().filter(|path| self.can_mean(path))
    }

    /// The last call in which git showed some text of a file of that name.
    pub fn shown_by_git(&self) -> Option<usize> {
        let call = self.history.observer.shown_by_git.get(self.file_name())?;
        Some((*call).min(self.history.turn.end.saturating_sub(1)))
    }
}

/// What the model had been shown of a file by the time of the answer.
pub fn views<'a>(history: &History<'a>, path: &ProjectPath) -> Vec<&'a ShownLines> {
    let has_arrived = |view: &&ShownLines| {
        view.call < history.turn.end && history.trace.calls.get(view.call).is_some_and(|call| call.delivered)
    };
    history.coverage.shown(path).iter().filter(has_arrived).collect()
}

/// Whether the file on the disk may not be the one of which the answer speaks, because of what the run did.
pub fn may_differ_from_disk(history: &History<'_>, path: &ProjectPath) -> bool {
    let is_earlier_answer = history.turn.end < history.trace.calls.len();
    is_earlier_answer || history.writes.contains_key(path) || history.last_unnamed_edit.is_some()
}

/// The last part of a path, which may be one of Windows.
fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit(['/', '\\']).next().unwrap_or(path)
}
