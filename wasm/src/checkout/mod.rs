//! A fresh checkout of one commit, outside the user's repository.
//!
//! `STATE_ROOT/checkouts/RUN_ID` holds the `tree`, the `papers` for the reviewer, the agent launcher's `desk`, and a
//! memo of what a later command needs to go on with the run.

mod fill;
pub mod isolation;

use std::cell::Cell;
use std::collections::BTreeMap;

use agentkit_core::digest::Digest;
use agentkit_core::json;
use agentkit_core::path::AbsPath;
pub use fill::{NO_HOOKS, fill};
use serde::{Deserialize, Serialize};

use crate::agent::Choice;
use crate::failure::{Result, fail};
use crate::store::Lock;
use crate::system::System;

/// The folder, in a state root, that holds the checkouts.
pub const CHECKOUTS: &str = "checkouts";
const MEMO: &str = "memo.json";

/// Held by one process at a time. When it is dropped, it is removed unless it is to be kept.
pub struct Checkout<'a> {
    system: &'a System<'a>,
    pub dir: AbsPath,
    pub lock: Lock<'a>,
    is_kept: Cell<bool>,
}

/// It lies here and not in the run, because it can hold secrets and is of no use once the run is over.
#[derive(Serialize, Deserialize)]
pub struct Memo {
    /// The variables that were given a value.
    pub variables: Vec<(String, String)>,
    pub timeout_ms: u64,
    pub reviewer: Option<Choice>,
    /// All that the user's repository has, at their real paths.
    pub worktrees: Vec<AbsPath>,
    /// The tree's fingerprint, from a reviewer's start until it is found to have changed nothing.
    pub before_review: Option<Digest>,
}

/// Each file's size, time and mode, by its path, whether Git ignores it or not.
pub struct Fingerprint(BTreeMap<String, (u64, i64, u32)>);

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
        self.system.write(&self.dir.join(MEMO), json::pretty(memo).as_bytes())
    }
}

impl Drop for Checkout<'_> {
    fn drop(&mut self) {
        if !self.is_kept.get() {
            self.system.remove_all(&self.dir);
        }
    }
}

impl Memo {
    /// Refuses a tree that a reviewer has changed, even if agentkit was killed before it could see that.
    pub fn beside(system: &System<'_>, tree: &AbsPath) -> Result<Self> {
        let path = tree.join("..").join(MEMO);
        let Ok(memo) = serde_json::from_slice::<Self>(&system.read(&path)?) else {
            fail!(StalePrecondition, "{path} is damaged");
        };
        if memo.before_review.is_some_and(|digest| digest != Fingerprint::of(system, tree).digest()) {
            fail!(StalePrecondition, "a reviewer changed {tree}, so nothing more can rest on it; start a new run");
        }
        Ok(memo)
    }
}

impl Fingerprint {
    pub fn of(system: &System<'_>, tree: &AbsPath) -> Self {
        let (mut files, mut folders) = (BTreeMap::new(), vec![String::new()]);
        while let Some(folder) = folders.pop() {
            let place = tree.join(&folder);
            for name in system.list(&place).unwrap_or_default().iter().filter(|name| *name != ".git") {
                match system.host.stat(&format!("{place}/{name}"), false) {
                    Ok(stat) if stat.is_dir() => folders.push(format!("{folder}{name}/")),
                    Ok(stat) => drop(files.insert(format!("{folder}{name}"), (stat.size, stat.modified_ms, stat.mode))),
                    Err(_) => {}
                }
            }
        }
        Self(files)
    }

    pub fn digest(&self) -> Digest {
        Digest::of_bytes(json::pretty(&self.0).as_bytes())
    }

    /// The files that were made, changed or removed in between.
    pub fn differences(&self, later: &Self) -> Vec<String> {
        let changed = later.0.iter().filter(|(path, state)| self.0.get(*path) != Some(state)).map(|(path, _)| path);
        changed.chain(self.0.keys().filter(|path| !later.0.contains_key(*path))).cloned().collect()
    }
}
