//! Whose sessions and runs the log lists.

use agentkit_core::agents::sessions::FolderLevel;
use agentkit_core::base::path::{AbsPath, below};
use agentkit_core::log::LogEntry;

use crate::failure::Result;
use crate::platform::system::System;

/// The folders whose work is listed.
pub enum LogScope {
    AllProjects,
    /// The top of a Git work tree, and every folder in it.
    Repository(AbsPath),
    /// One folder, which is in no work tree.
    Folder(AbsPath),
}

impl LogScope {
    /// The project of the working directory.
    pub fn here(system: &System<'_>) -> Result<Self> {
        let here = system.resolve_real(".")?;
        let mut folders = here.ancestors();
        match folders.find(|folder| system.exists(&folder.join(".git"))) {
            Some(top) => Ok(Self::Repository(top)),
            None => Ok(Self::Folder(here)),
        }
    }

    /// The project's folder, if there is one project.
    pub fn project(&self) -> Option<&AbsPath> {
        match self {
            Self::AllProjects => None,
            Self::Repository(folder) | Self::Folder(folder) => Some(folder),
        }
    }

    /// Whether work that was done in `folder` is listed.
    pub(super) fn holds_folder(&self, folder: &str) -> bool {
        match self {
            Self::AllProjects => true,
            Self::Repository(top) => below(folder, top).is_some(),
            Self::Folder(only) => folder == &**only,
        }
    }

    /// Whether an entry is listed. One that names no folder is the project's if its agent has filed it there.
    pub(super) fn holds(&self, entry: &LogEntry) -> bool {
        match (&entry.folder, self.project()) {
            (_, None) => true,
            (Some(folder), Some(_)) => self.holds_folder(folder),
            (None, Some(project)) => {
                let mut names = entry.path.split('/');
                names.any(|name| FolderLevel::Project.may_hold(name, Some(project)))
            }
        }
    }
}
