//! Reads and audits a stored run. This needs only the run's folder, whichever installation wrote it.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::id::Id;
use agentkit_core::base::path::AbsPath;
use agentkit_core::verify::run::{Run, RunState};
use serde::Serialize;

use crate::failure::Result;
use crate::platform::store::{Health, Stored};
use crate::platform::system::System;

/// The whole state of a run.
#[derive(Serialize)]
pub struct RunSnapshot {
    #[serde(flatten)]
    pub run: Run,
    /// Whether a crash left something that the next write will repair.
    pub recovery_needed: bool,
}

/// A run whose files are what its journal says.
#[derive(Serialize)]
pub struct ValidRun {
    /// Always true, since damage is a failure.
    pub valid: bool,
    pub run_id: Id,
    pub revision: u64,
    pub status: RunState,
    pub evidence_digest: Option<Digest>,
    pub recovery_needed: bool,
}

/// Whether a run is sound, free and this installation's.
#[derive(Serialize)]
pub struct RunHealth {
    pub run_id: Id,
    pub revision: u64,
    #[serde(flatten)]
    pub health: Health,
}

/// Reads the run in `dir`.
pub fn status(system: &System<'_>, dir: &AbsPath) -> Result<RunSnapshot> {
    let stored = Stored::<Run>::read(system, dir)?;
    Ok(RunSnapshot {
        recovery_needed: stored.needs_recovery(),
        run: stored.into_state(),
    })
}

/// Checks the run's files and Evidence against its journal, and fails on any damage.
pub fn validate(system: &System<'_>, dir: &AbsPath) -> Result<ValidRun> {
    let stored = Stored::<Run>::read(system, dir)?;
    let run = stored.state();
    run.audit(&stored.folder)?;
    Ok(ValidRun {
        valid: true,
        run_id: run.run_id.clone(),
        revision: run.revision,
        status: run.status,
        evidence_digest: run.evidence_digest(),
        recovery_needed: stored.needs_recovery(),
    })
}

/// Audits the run as [`validate`] does, but reports damage and does not fail on it.
pub fn doctor(system: &System<'_>, dir: &AbsPath) -> Result<RunHealth> {
    let stored = Stored::<Run>::read(system, dir)?;
    let run = stored.state();
    Ok(RunHealth {
        run_id: run.run_id.clone(),
        revision: run.revision,
        health: Health::new(stored.health_facts(), &run.skill_provenance, run.audit(&stored.folder)),
    })
}
