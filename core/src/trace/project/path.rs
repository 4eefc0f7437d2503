//! The one spelling that each file of a project has, however a trace or a report writes its path.

use serde::Serialize;

use crate::base::path::{AbsPath, below};

/// The one spelling of a path: relative inside the root, which itself is `.`; absolute, or from `~`, outside it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ProjectPath(String);

impl ProjectPath {
    /// The spelling of `real_path` in the project at `root`.
    pub(super) fn new(real_path: &AbsPath, root: &AbsPath) -> Self {
        Self(match real_path.below(root) {
            Some("") => ".".to_owned(),
            // A folder of the project can be named `~`.
            Some(rest) if is_from_home(rest) => format!("./{rest}"),
            Some(rest) => rest.to_owned(),
            None => real_path.to_string(),
        })
    }

    /// A path that starts with `~`. It stays as it was written, since the home of the run is unknown.
    pub(super) fn from_home(written: String) -> Self {
        Self(written)
    }

    /// Whether it is the project's root, or lies in it.
    pub fn is_inside(&self) -> bool {
        !self.0.starts_with('/') && !is_from_home(&self.0)
    }

    /// Whether it lies where agents keep further worktrees, such as `.claude/worktrees`.
    pub fn is_among_worktrees(&self) -> bool {
        self.0.contains("worktrees/")
    }

    /// Whether it is `folder` or lies in it, by whole components. A folder outside the root covers nothing inside it.
    pub fn is_under(&self, folder: &Self) -> bool {
        if folder.0 == "." {
            self.is_inside()
        } else {
            below(&self.0, &folder.0).is_some()
        }
    }
}

impl std::ops::Deref for ProjectPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// Whether a path starts in the user's home, as `~/notes` does.
pub(super) fn is_from_home(path: &str) -> bool {
    below(path, "~").is_some()
}
