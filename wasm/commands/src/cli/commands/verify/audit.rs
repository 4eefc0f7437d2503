//! `status`, `validate` and `doctor`. They need only the run's folder, whoever wrote it.

use agentkit_core::base::json::{Joined, json};

use super::session;
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::platform::store::Health;
use crate::platform::system::System;

pub async fn status(system: &System<'_>, args: &Args) -> Result<Reply> {
    Ok(Reply::json(&session::read(system, args)?.status()))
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
    let health = Health::new(stored.health_facts(), &run.skill_provenance, run.audit(&stored.folder));
    Ok(Reply::json(&Joined {
        first: json!({"run_id": run.run_id, "revision": run.revision}),
        second: health,
    }))
}
