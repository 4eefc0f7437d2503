//! The real `git` program, run so that no variable, setting or replaced object can change its answer.

mod content;
mod gate;
mod own_folders;
mod process;
mod recent;
mod repository;
mod revisions;
mod settings;
mod snapshot;
mod tree;

use std::cell::OnceCell;

use agentkit_core::base::path::AbsPath;
use agentkit_core::verify::checkout::git_settings::GitSettings;
pub use content::{SUBMODULE_MODE, TreeEntry};
pub use gate::{GatedWorkdir, PendingGate};
pub use own_folders::SET_ASIDE;
pub use process::{GitProcess, NO_HOOKS};

use crate::platform::system::System;

/// Git, at work in one folder. Each file of this module gives it the methods for one subject.
#[derive(Clone)]
pub struct Git<'a> {
    system: &'a System<'a>,
    /// The working directory of every command.
    pub dir: AbsPath,
    /// In a checkout, the folder that holds the Git folders which no command can change.
    own_folders: Option<AbsPath>,
    /// In the user's repository, a folder of ours that takes new objects, and borrows the repository's.
    pub own_objects: Option<AbsPath>,
    /// Two answers that many steps need, and that hold while a command runs.
    common_dir: OnceCell<AbsPath>,
    settings: OnceCell<GitSettings>,
}

impl<'a> Git<'a> {
    /// Git in `dir`, which is not looked at yet. [`Self::discover`] finds the top of a worktree.
    pub fn new(system: &'a System<'a>, dir: AbsPath) -> Self {
        Self {
            system,
            dir,
            own_folders: None,
            own_objects: None,
            common_dir: OnceCell::new(),
            settings: OnceCell::new(),
        }
    }
}
