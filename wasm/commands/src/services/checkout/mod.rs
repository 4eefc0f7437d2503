//! A fresh checkout of one commit, outside the user's repository.
//!
//! `STATE_ROOT/checkouts/RUN_ID` holds the `papers` for the reviewer, the agent launcher's `desk`, and a memo of what a
//! later command needs to go on with the run. The `tree` lies there too if that is a clean place, and otherwise in a
//! [`Site`] of its own.

mod contents;
mod fill;
mod fingerprint;
pub mod isolation;
mod memo;
mod python;
mod site;
mod trouble;

use std::cell::Cell;

use agentkit_core::base::path::AbsPath;
use agentkit_core::verify::run::Run;
pub use fill::{fill, overlay};
pub use fingerprint::Fingerprint;
pub use memo::{ResumeState, SavedProofOptions};
pub use python::pip_advice;
pub use site::Site;
pub use trouble::{admit_program, refuse_trouble};

use crate::failure::{Result, fail};
use crate::platform::store::Lock;
use crate::platform::system::System;

/// The folder, in a state root, that holds the checkouts.
pub const CHECKOUTS: &str = "checkouts";

/// Held by one process at a time. When it is dropped, it is removed unless it is to be kept.
pub struct Checkout<'a> {
    system: &'a System<'a>,
    pub dir: AbsPath,
    pub lock: Lock<'a>,
    site: Option<Site>,
    is_kept: Cell<bool>,
}

impl<'a> Checkout<'a> {
    /// Makes an empty one for a commit with these `paths`, away from the user's `worktrees`.
    pub async fn create(system: &'a System<'a>, dir: &AbsPath, worktrees: &[AbsPath], paths: &[&str]) -> Result<Self> {
        system.make_dirs(dir)?;
        let mut checkout = Self::open(system, &system.real_path(dir)?).await?;
        checkout.keep(false);
        checkout.site = Site::make(system, &checkout.dir, worktrees, paths)?;
        Ok(checkout)
    }

    /// The folder of the checkout of `run`, which is stored in `run_dir`.
    pub fn dir_of(system: &System<'_>, run: &Run, run_dir: &AbsPath) -> AbsPath {
        let around_the_tree = run.workdir.join("..");
        if around_the_tree.name() == &*run.run_id {
            return around_the_tree;
        }
        system
            .real_path_so_far(run_dir)
            .join("../..")
            .join(CHECKOUTS)
            .join(&run.run_id)
    }

    pub async fn open(system: &'a System<'a>, dir: &AbsPath) -> Result<Self> {
        if !system.is_dir(dir) {
            fail!(
                StalePrecondition,
                "the checkout {dir} has been removed; start a new run"
            );
        }
        let lock = Lock::acquire(system, dir, 0).await?;
        Ok(Self {
            system,
            dir: dir.clone(),
            lock,
            site: Site::noted_in(system, dir),
            is_kept: Cell::new(true),
        })
    }

    pub fn keep(&self, is_kept: bool) {
        self.is_kept.set(is_kept);
    }

    pub fn tree(&self) -> AbsPath {
        self.site.as_ref().map_or(&self.dir, |site| &site.folder).join("tree")
    }

    pub fn papers(&self) -> AbsPath {
        self.dir.join("papers")
    }

    pub fn desk(&self) -> AbsPath {
        self.dir.join("desk")
    }

    pub fn remember(&self, memo: &ResumeState) -> Result<()> {
        memo.store(self.system, &self.dir)
    }
}

impl Drop for Checkout<'_> {
    fn drop(&mut self) {
        if self.is_kept.get() {
            return;
        }
        // The memo goes first, so that no run can go on in a tree that is half removed.
        self.system.remove_all(&ResumeState::path(&self.dir));
        if Site::noted_in(self.system, &self.dir).is_none_or(|site| site.remove(self.system)) {
            self.system.remove_all(&self.dir);
        }
    }
}
