//! A fresh checkout of one commit, outside the user's repository.
//!
//! `STATE_ROOT/checkouts/RUN_ID` holds the `tree`, the `papers` for the reviewer, the agent launcher's `desk`, and a
//! memo of what a later command needs to go on with the run.

mod fill;
mod fingerprint;
pub mod isolation;
mod memo;

use std::cell::Cell;

use agentkit_core::path::AbsPath;
pub use fill::{fill, overlay};
pub use fingerprint::Fingerprint;
pub use memo::{Memo, ProofWishes};

use crate::failure::{Result, fail};
use crate::store::Lock;
use crate::system::System;

/// The folder, in a state root, that holds the checkouts.
pub const CHECKOUTS: &str = "checkouts";

/// Held by one process at a time. When it is dropped, it is removed unless it is to be kept.
pub struct Checkout<'a> {
    system: &'a System<'a>,
    pub dir: AbsPath,
    pub lock: Lock<'a>,
    is_kept: Cell<bool>,
}

impl<'a> Checkout<'a> {
    pub async fn create(system: &'a System<'a>, dir: &AbsPath) -> Result<Self> {
        system.make_dirs(dir)?;
        let checkout = Self::open(system, &system.real_path(dir)?).await?;
        checkout.keep(false);
        Ok(checkout)
    }

    pub async fn open(system: &'a System<'a>, dir: &AbsPath) -> Result<Self> {
        if !system.is_dir(dir) {
            fail!(StalePrecondition, "the checkout {dir} has been removed; start a new run");
        }
        Ok(Self { system, dir: dir.clone(), lock: Lock::acquire(system, dir, 0).await?, is_kept: Cell::new(true) })
    }

    pub fn keep(&self, is_kept: bool) {
        self.is_kept.set(is_kept);
    }

    pub fn tree(&self) -> AbsPath {
        self.dir.join("tree")
    }

    pub fn papers(&self) -> AbsPath {
        self.dir.join("papers")
    }

    pub fn desk(&self) -> AbsPath {
        self.dir.join("desk")
    }

    pub fn remember(&self, memo: &Memo) -> Result<()> {
        memo.store(self.system, &self.tree())
    }
}

impl Drop for Checkout<'_> {
    fn drop(&mut self) {
        if !self.is_kept.get() {
            // The memo goes first, so that no run can go on in a tree that is half removed.
            self.system.remove_all(&Memo::path(&self.tree()));
            self.system.remove_all(&self.dir);
        }
    }
}
