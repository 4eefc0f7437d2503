//! `status`, `validate` and `doctor`. They need only the run's folder, whoever wrote it.

use agentkit_core::json::{Joined, json};

use super::session;
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::installation::{self, VERIFY_SKILL};
use crate::system::System;

pub async fn status(system: &System<'_>, args: &Args) -> Result<Reply> {
    let stored = session::read(system, args)?;
    Ok(Reply::json(&Joined { first: stored.state(), second: json!({"recovery_needed": stored.needs_recovery()}) }))
}

pub async fn validate(system: &System<'_>, args: &Args) -> Result<Reply> {
    let stored = session::read(system, args)?;
    let run = stored.state();
    run.audit(&stored.folder)?;
    Ok(Reply::json(&json!({
        "valid": true,
        "run_id": run.run_id,
        "revision": run.revision,
        "status": run.status,
        "evidence_digest": run.evidence_digest(),
        "recovery_needed": stored.needs_recovery(),
    })))
}

pub async fn doctor(system: &System<'_>, args: &Args) -> Result<Reply> {
    let stored = session::read(system, args)?;
    let run = stored.state();
    let (frozen, current) = (run.skill_provenance.content_digest, installation::skill(VERIFY_SKILL).content_digest);
    let (needs_recovery, is_locked) = (stored.needs_recovery(), stored.is_locked());
    let damage = run.audit(&stored.folder).err().map(|damage| crate::failure::Failure::from(damage).message);
    Ok(Reply::json(&json!({
        "healthy": !needs_recovery && !is_locked && frozen == current && damage.is_none(),
        "run_id": run.run_id,
        "revision": run.revision,
        "snapshot_matches_journal": !needs_recovery,
        "lock_present": is_locked,
        "skill_drift": frozen != current,
        "frozen_content_digest": frozen,
        "current_content_digest": current,
        "damage": damage,
    })))
}
