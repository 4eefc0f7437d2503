//! The paths that a command names.

use super::syntax::ShellWord;
use crate::base::path::PATH_MAX;

/// A shell that seems to be deeper than this was moved back unseen, as when each command starts with `cd web`.
const MAX_FOLDER_DEPTH: usize = 32;

/// A path in a command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PathArgument {
    /// Absolute, or starting with `~`, or relative to where the command started. `..` is left to the caller.
    Path(String),
    /// It depends on a variable, a pattern or another command.
    Unknown,
}

impl PathArgument {
    /// The path, if it is known.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Path(path) => Some(path),
            Self::Unknown => None,
        }
    }

    /// Where `path` leads from this folder.
    pub fn then(&self, path: &str) -> Self {
        if path.starts_with(['/', '~']) {
            return Self::Path(path.to_owned());
        }
        match self.path() {
            Some(".") => Self::Path(path.to_owned()),
            Some(folder) if folder.len() < PATH_MAX => Self::Path(format!("{folder}/{path}")),
            _ => Self::Unknown,
        }
    }

    /// The folder in which a shell is after `cd destination` in this one.
    pub fn after_cd(&self, destination: &str) -> Self {
        let folder = self.then(destination).without_parent_steps();
        match folder.path() {
            Some(path) if path.split('/').count() <= MAX_FOLDER_DEPTH => folder,
            _ => Self::Unknown,
        }
    }

    /// Where a word of a command leads from this folder.
    pub(super) fn join(&self, word: &ShellWord) -> Self {
        match word.literal() {
            Some(path) => self.then(path),
            None => Self::Unknown,
        }
    }

    /// The path as `cd` reads it, which strikes out each `..` with the name before it, even that of a link.
    pub(super) fn without_parent_steps(self) -> Self {
        let Some(path) = self.path().filter(|path| path.contains("..")) else {
            return self;
        };

        let mut steps: Vec<&str> = Vec::new();
        for step in path.split('/').filter(|step| !matches!(*step, "" | ".")) {
            let follows_a_name = steps.last().is_some_and(|last| *last != ".." && !last.starts_with('~'));
            if step == ".." && follows_a_name {
                steps.pop();
            } else {
                steps.push(step);
            }
        }

        Self::Path(match steps.join("/") {
            rest if path.starts_with('/') => format!("/{rest}"),
            rest if rest.is_empty() => ".".to_owned(),
            // A folder that is named `~` must not turn into the home folder.
            rest if path.starts_with('.') && rest.starts_with('~') => format!("./{rest}"),
            rest => rest,
        })
    }
}
