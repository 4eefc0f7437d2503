//! Running a project's set-up and checks in trees of our own. `check` and `verify run` both do it in this way.
//!
//! A [`TreeRunner`] runs commands in the trees of one checkout, and brings a tree to any [`TreeContent`].
//! [`Experiments`] use it to try the base, and the mixtures of old and new files.

mod digests;
mod experiments;
mod memory;
mod progress;
mod project;
mod runner;
mod sweep;
mod trees;

pub use experiments::Experiments;
pub use memory::ResultMemory;
pub use progress::{NoProgress, Progress, ProgressStep};
pub use project::{FolderFiles, MAX_SOURCE, Revision, check_commands, program_finder};
pub use runner::{CommandRecord, TreeRunner};
pub use trees::{BASE_TREE, TreeContent};
