//! What `doctor` says of stored state.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::error::Invalid;
use agentkit_core::base::folder::Damage;
use agentkit_core::protocol::skill::Skill;
use serde::Serialize;

use super::{Storable, Stored};
use crate::installation;

/// Whether the state is sound, free and this installation's. How the work itself went does not count.
#[derive(Serialize)]
pub struct Health {
    pub healthy: bool,
    pub snapshot_matches_journal: bool,
    pub lock_present: bool,
    pub skill_drift: bool,
    pub frozen_content_digest: Digest,
    pub current_content_digest: Digest,
    pub damage: Option<String>,
}

impl Health {
    pub fn new<S: Storable>(stored: &Stored<'_, S>, skill: &Skill, audit: Result<(), Damage>) -> Self {
        let (frozen, current) = (skill.content_digest, installation::skill(&skill.name).content_digest);
        let (needs_recovery, is_locked) = (stored.needs_recovery(), stored.is_locked());
        Self {
            healthy: !needs_recovery && !is_locked && frozen == current && audit.is_ok(),
            snapshot_matches_journal: !needs_recovery,
            lock_present: is_locked,
            skill_drift: frozen != current,
            frozen_content_digest: frozen,
            current_content_digest: current,
            damage: audit.err().map(|damage| Invalid::from(damage).to_string()),
        }
    }
}
