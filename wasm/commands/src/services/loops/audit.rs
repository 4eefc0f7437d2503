//! Reads and audits a stored loop. This needs only its state root, whichever installation wrote it.

use agentkit_core::base::id::Id;
use agentkit_core::base::json::Value;
use agentkit_core::base::path::AbsPath;
use agentkit_core::orchestrate::loops::{Loop, LoopState};
use serde::Serialize;

use super::root::LoopRoot;
use crate::failure::Result;
use crate::platform::store::{Health, Stored};
use crate::platform::system::System;

/// The whole state of a loop.
#[derive(Serialize)]
pub struct LoopSnapshot {
    #[serde(flatten)]
    pub state: Loop,
    /// Whether a crash left something that the next write will repair.
    pub recovery_needed: bool,
}

/// A loop whose files are what its journal says.
#[derive(Serialize)]
pub struct ValidLoop {
    /// Always true, since damage is a failure.
    pub valid: bool,
    pub loop_id: Id,
    pub revision: u64,
    pub state: LoopState,
    /// How many iterations have a verdict.
    pub iterations: usize,
    pub recovery_needed: bool,
}

/// Whether a loop is sound, free, in its place and this installation's.
#[derive(Serialize)]
pub struct LoopHealth {
    #[serde(flatten)]
    pub health: Health,
    pub loop_id: Id,
    pub revision: u64,
    pub state_root_identity_valid: bool,
    pub findings: Vec<&'static str>,
    /// What is wrong with the state root's identity.
    pub diagnostics: Option<String>,
    /// The words, after `agentkit loop`, that mend the identity.
    pub recovery_command: Option<String>,
}

/// Reads the loop in `dir`.
pub fn status(system: &System<'_>, dir: &AbsPath) -> Result<LoopSnapshot> {
    let stored = read_in_valid_root(system, dir)?;
    Ok(LoopSnapshot {
        recovery_needed: stored.needs_recovery(),
        state: stored.into_state(),
    })
}

/// The Convergence Report of a loop that has ended, as it is stored.
pub fn convergence_report(system: &System<'_>, dir: &AbsPath) -> Result<Value> {
    let stored = read_in_valid_root(system, dir)?;
    Ok(stored.state().report(&stored.folder)?)
}

/// Checks the loop's files against its journal, and fails on any damage.
pub fn validate(system: &System<'_>, dir: &AbsPath) -> Result<ValidLoop> {
    let stored = read_in_valid_root(system, dir)?;
    let state = stored.state();
    state.audit(&stored.folder)?;
    Ok(ValidLoop {
        valid: true,
        loop_id: state.loop_id.clone(),
        revision: state.revision,
        state: state.state,
        iterations: state.iterations.len(),
        recovery_needed: stored.needs_recovery(),
    })
}

/// Audits the loop and its state root as [`validate`] does, but reports damage and does not fail on it.
pub fn doctor(system: &System<'_>, dir: &AbsPath) -> Result<LoopHealth> {
    let stored = Stored::<Loop>::read(system, dir)?;
    let state = stored.state();
    let root = LoopRoot::around_loop(system, dir)?;
    let identity_problem = root.check_identity().err();

    let mut facts = stored.health_facts();
    facts.is_locked |= root.is_locked_by_the_original();
    facts.is_damaged = identity_problem.is_some();
    let health = Health::new(facts, &state.skill_provenance, state.audit(&stored.folder));

    let mut report = LoopHealth {
        health,
        loop_id: state.loop_id.clone(),
        revision: state.revision,
        state_root_identity_valid: identity_problem.is_none(),
        findings: Vec::new(),
        diagnostics: None,
        recovery_command: None,
    };
    if let Some(problem) = identity_problem {
        report.findings.push("state_root_identity_invalid");
        report.diagnostics = Some(problem.to_string());
        report.recovery_command = Some(format!("adopt-root --state-root {}", root.path()));
    }
    Ok(report)
}

fn read_in_valid_root<'a>(system: &'a System<'a>, dir: &AbsPath) -> Result<Stored<'a, Loop>> {
    let stored = Stored::read(system, dir)?;
    LoopRoot::around_loop(system, dir)?.check_identity()?;
    Ok(stored)
}
