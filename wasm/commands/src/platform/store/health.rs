//! What `doctor` says of the stored state of a run or a loop.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::error::Invalid;
use agentkit_core::base::folder::Damage;
use agentkit_core::base::health::HealthFacts;
use agentkit_core::protocol::skill::Skill;
use serde::Serialize;

use crate::installation;

/// The documented report on whether stored state is healthy. [`HealthFacts`] has the rule.
#[derive(Serialize)]
pub struct Health {
    pub healthy: bool,
    pub snapshot_matches_journal: bool,
    pub lock_present: bool,
    pub skill_drift: bool,
    pub frozen_content_digest: Digest,
    pub current_content_digest: Digest,
    /// What the audit found, if anything.
    pub damage: Option<String>,
}

impl Health {
    /// Adds to `facts` what the `audit` of the files found. `skill` is the one that began the work.
    pub fn new(mut facts: HealthFacts, skill: &Skill, audit: Result<(), Damage>) -> Self {
        let frozen = skill.content_digest;
        let current = installation::skill(&skill.name).content_digest;
        facts.is_damaged |= audit.is_err();

        Self {
            healthy: facts.is_healthy(),
            snapshot_matches_journal: !facts.needs_recovery,
            lock_present: facts.is_locked,
            skill_drift: facts.has_drifted,
            frozen_content_digest: frozen,
            current_content_digest: current,
            damage: audit.err().map(|damage| Invalid::from(damage).to_string()),
        }
    }
}
