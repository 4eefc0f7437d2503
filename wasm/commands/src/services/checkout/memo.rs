//! What a later command needs to go on with a run, and to know that its checkout is still whole.
//!
//! Nothing flushes what Git, set-up and checks write, since that can take longer than they do. A power cut may take
//! some of it, and a check would then fail through no fault of the commit. So after a restart the tree must be found
//! as it was last seen.

use agentkit_core::agents::launch::VariableName;
use agentkit_core::base::digest::Digest;
use agentkit_core::base::json;
use agentkit_core::base::path::AbsPath;
use serde::{Deserialize, Serialize};

use super::{Fingerprint, Site};
use crate::failure::{Result, fail};
use crate::platform::system::System;
use crate::services::agent::AgentChoice;

const FILE: &str = "memo.json";

/// It lies in the checkout's folder and not in the run, because it can hold secrets and is of no use once the run is over.
#[derive(Serialize, Deserialize)]
pub struct ResumeState {
    /// The variables that were given a value.
    pub variables: Vec<(String, String)>,
    pub timeout_ms: u64,
    pub reviewer: Option<AgentChoice>,
    /// The variables that the reviewer gets besides its usual ones. Their values are not stored.
    #[serde(default)]
    pub reviewer_variables: Vec<VariableName>,
    /// All that the user's repository has, at their real paths.
    pub worktrees: Vec<AbsPath>,
    /// The machine's boot in which the tree was last known to be whole.
    pub boot: String,
    /// The tree's fingerprint when a reviewer last started, or a command last left the run unfinished.
    pub last_seen: Option<Digest>,
    /// From a reviewer's start until it is found to have changed nothing.
    pub is_under_review: bool,
    #[serde(default)]
    pub wishes: SavedProofOptions,
}

/// What the user has asked of the run's proof. The key and the traces are not kept, or the reviewer could come across them.
#[derive(Default, Serialize, Deserialize)]
pub struct SavedProofOptions {
    pub out: Option<AbsPath>,
    pub is_signed: bool,
    /// Traces were given, and their audits are not stored yet.
    pub lacks_audits: bool,
}

impl ResumeState {
    /// Refuses a tree that a reviewer or a power cut has changed, even if agentkit was not there to see that.
    pub async fn read(system: &System<'_>, dir: &AbsPath, tree: &AbsPath) -> Result<Self> {
        let path = Self::path(dir);
        if !system.exists(&path) {
            fail!(
                StalePrecondition,
                "the checkout {tree} is partly removed; start a new run"
            );
        }
        let Ok(mut memo) = serde_json::from_slice::<Self>(&system.read(&path)?) else {
            fail!(StalePrecondition, "{path} is damaged; start a new run");
        };
        if tree.below(dir).is_none() && !Site::noted_in(system, dir).is_some_and(|site| site.is_intact(system)) {
            fail!(
                StalePrecondition,
                "the temporary folder has been cleared of all or part of {tree}; start a new run"
            );
        }
        let boot = system.boot_id().await;
        let is_changed = || {
            memo.last_seen
                .is_none_or(|seen| seen != Fingerprint::of(system, tree).digest())
        };
        if boot != memo.boot {
            if is_changed() {
                fail!(
                    StalePrecondition,
                    "the machine has restarted, and {tree} may have lost files; start a new run"
                );
            }
            memo.boot = boot;
            memo.store(system, dir)?;
        } else if memo.is_under_review && is_changed() {
            fail!(
                StalePrecondition,
                "a reviewer changed {tree}, so nothing more can rest on it; start a new run"
            );
        }
        Ok(memo)
    }

    pub(super) fn store(&self, system: &System<'_>, dir: &AbsPath) -> Result<()> {
        system.write(&Self::path(dir), json::pretty(self).as_bytes())
    }

    pub(super) fn path(dir: &AbsPath) -> AbsPath {
        dir.join(FILE)
    }
}
