//! A fresh checkout of one commit, outside the user's repository.
//!
//! `STATE_ROOT/checkouts/RUN_ID` holds the reviewer's inputs, the agent launcher's scratch folder, and the
//! [`ResumeState`] that a later command needs to go on with the run. The tree lies there too if that is a clean place,
//! and otherwise in a [`CheckoutTempDir`].

mod fill;
mod filtered;
mod fingerprint;
mod isolation;
mod python;
mod resume_state;
mod temp_dir;
mod trouble;

use agentkit_core::base::path::AbsPath;
use agentkit_core::verify::run::Run;
pub use fill::{fill, overlay, refill};
pub use fingerprint::TreeFingerprint;
pub use isolation::{CheckoutIsolation, usual_variables};
pub use python::{PythonSource, pip_advice};
pub use resume_state::ResumeState;
pub use temp_dir::CheckoutTempDir;
pub use trouble::{CheckFailure, expect_interpreter, refuse_trouble};

use crate::failure::{Result, fail};
use crate::platform::store::Lock;
use crate::platform::system::System;

/// The folder, in a state root, that holds the checkouts.
pub const CHECKOUTS: &str = "checkouts";

/// A locked checkout. When it is dropped, it is removed unless it is to be kept.
pub struct Checkout<'a> {
    system: &'a System<'a>,
    /// Its own folder in the state root.
    pub dir: AbsPath,
    pub lock: Lock<'a>,
    temp_dir: Option<CheckoutTempDir>,
    /// Whether it stays on the disk when it is dropped.
    pub is_kept: bool,
}

impl<'a> Checkout<'a> {
    /// The name of the folder that holds the commit's files.
    pub const TREE: &'static str = "tree";

    /// Makes an empty one. It is not yet to be kept, and its tree has no place before [`Self::choose_place`].
    pub async fn create(system: &'a System<'a>, dir: &AbsPath) -> Result<Self> {
        system.make_dirs(dir)?;
        let mut checkout = Self::open(system, &system.real_path(dir)?).await?;
        checkout.is_kept = false;
        Ok(checkout)
    }

    /// Finds the place for a commit with these `paths`, away from the user's `worktrees`.
    pub fn choose_place(&mut self, worktrees: &[AbsPath], paths: &[&str]) -> Result<()> {
        self.temp_dir = CheckoutTempDir::create_if_needed(self.system, &self.dir, worktrees, paths)?;
        Ok(())
    }

    /// Whether its tree lay in a temporary folder that the system has begun to clear out.
    pub fn is_cleared(&self) -> bool {
        self.temp_dir.as_ref().is_some_and(|it| !it.is_intact(self.system))
    }

    /// Locks the one in `dir`. It is to be kept.
    pub async fn open(system: &'a System<'a>, dir: &AbsPath) -> Result<Self> {
        if !system.is_dir(dir) {
            fail!(
                StalePrecondition,
                "the checkout {dir} has been removed",
                hint = "start a new run"
            );
        }
        let lock = Lock::acquire(system, dir, 0).await?;
        Ok(Self {
            system,
            dir: dir.clone(),
            lock,
            temp_dir: CheckoutTempDir::recorded_in(system, dir),
            is_kept: true,
        })
    }

    /// The folder of the checkout of `run`, which is stored in `run_dir`.
    pub fn dir_of(system: &System<'_>, run: &Run, run_dir: &AbsPath) -> AbsPath {
        let around_the_tree = run.workdir.join("..");
        if around_the_tree.name() == &*run.run_id {
            return around_the_tree;
        }
        let state_root = system.real_path_so_far(run_dir).join("../..");
        state_root.join(CHECKOUTS).join(&run.run_id)
    }

    /// The folder that holds the commit's files.
    pub fn tree(&self) -> AbsPath {
        self.beside_the_tree(Self::TREE)
    }

    /// Another folder in the same clean place, such as a tree for the base.
    pub fn beside_the_tree(&self, name: &str) -> AbsPath {
        match &self.temp_dir {
            Some(temp_dir) => temp_dir.folder.join(name),
            None => self.dir.join(name),
        }
    }

    /// The folder for what a reviewer must read besides the tree. Open runs have it under this name.
    pub fn review_inputs_dir(&self) -> AbsPath {
        self.dir.join("papers")
    }

    /// The folder for the files that an agent needs only while it runs.
    pub fn agent_scratch_dir(&self) -> AbsPath {
        self.dir.join("desk")
    }

    /// Stores what a later command needs to go on with the run.
    pub fn save(&self, state: &ResumeState) -> Result<()> {
        state.store(self.system, &self.dir)
    }

    /// Removes it from the disk, as far as that can be done.
    pub fn remove(mut self) {
        self.is_kept = false;
    }
}

impl Drop for Checkout<'_> {
    fn drop(&mut self) {
        if self.is_kept {
            return;
        }
        // The resume state goes first, so that no run can go on in a tree that is half removed.
        self.system.remove_all(&ResumeState::path(&self.dir));

        // What is left of a temporary folder can be found again only by its record.
        if let Some(temp_dir) = CheckoutTempDir::recorded_in(self.system, &self.dir)
            && !temp_dir.remove(self.system)
        {
            return;
        }
        self.system.remove_all(&self.dir);
    }
}
