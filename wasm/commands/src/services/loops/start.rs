//! Starts a loop: freezes its inputs, its limits and what its checks depend on.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::id::Id;
use agentkit_core::base::json::{self, Value};
use agentkit_core::base::path::AbsPath;
use agentkit_core::orchestrate::loops::{Loop, LoopLimits, LoopStart, LoopState, OnFailure, VerdictProvider};
use agentkit_core::protocol::check::Identities;
use agentkit_core::protocol::inputs::{CONTRACT_FILE, Inputs, PROFILE_FILE};
use agentkit_core::verify::run::NetworkAssurance;
use serde::Serialize;

use super::root::{LOOPS, LoopRoot};
use crate::failure::{Result, fail};
use crate::installation::{self, LOOP_SKILL};
use crate::platform::store;
use crate::platform::system::System;
use crate::services::{checks, state_root};

/// A loop that is to be started.
pub struct InitLoopRequest {
    /// The sealed Task Contract.
    pub contract: Value,
    /// The sealed Verification Profile.
    pub profile: Value,
    pub provider: VerdictProvider,
    /// Without one, Git is never consulted.
    pub workdir: Option<AbsPath>,
    pub state_root: AbsPath,
    pub may_keep_state_in_repository: bool,
    pub loop_id: Id,
    pub limits: LoopLimits,
    pub on_failure: OnFailure,
    pub goal_ref: Option<String>,
    pub network: NetworkAssurance,
}

/// A loop that has just begun.
#[derive(Serialize)]
pub struct StartedLoop {
    pub loop_id: Id,
    pub loop_dir: AbsPath,
    pub revision: u64,
    pub state: LoopState,
    pub provider: VerdictProvider,
}

/// Judges the inputs, and makes the loop's folder.
pub fn init(system: &System<'_>, request: &InitLoopRequest) -> Result<StartedLoop> {
    let inputs = examine_inputs(system, request)?;
    let state = Loop::begin(&inputs, freeze(system, request, &inputs)?, system.now())?;

    if !request.may_keep_state_in_repository {
        if let Some(workdir) = &state.workdir {
            state_root::expect_outside_named(system, &request.state_root, workdir)?;
        }
        state_root::expect_outside_named(system, &request.state_root, &inputs.contract.environment.repository)?;
    }
    LoopRoot::at(system, &request.state_root).establish()?;

    let loop_id = &state.loop_id;
    let dir = request.state_root.join(LOOPS).join(loop_id);
    if system.exists(&dir) {
        fail!(
            RuntimeError,
            "the loop id {loop_id} is taken: {dir} exists",
            hint = "choose another"
        );
    }
    let files = [
        (CONTRACT_FILE, json::pretty(&request.contract)),
        (PROFILE_FILE, json::pretty(&request.profile)),
    ];
    store::create(system, &dir, &state, state.created_at, &files)?;

    Ok(StartedLoop {
        loop_id: state.loop_id,
        loop_dir: dir,
        revision: state.revision,
        state: state.state,
        provider: state.provider,
    })
}

fn examine_inputs(system: &System<'_>, request: &InitLoopRequest) -> Result<Inputs, Invalid> {
    // Only a loop that runs checks itself has a network to keep them from.
    let is_network_isolated = request.network == NetworkAssurance::HostReported || !request.provider.runs_checks();
    let contract = Some(&request.contract);
    let profile = Some(&request.profile);
    checks::examine_inputs(system, LOOP_SKILL, is_network_isolated, contract, profile).map_err(Invalid::all)
}

fn freeze(system: &System<'_>, request: &InitLoopRequest, inputs: &Inputs) -> Result<LoopStart> {
    let workdir = match &request.workdir {
        Some(workdir) => Some(system.real_path(workdir)?),
        None => None,
    };
    let executables = checks::freeze_executables(system, &inputs.profile)?;
    let argument_files = match &workdir {
        Some(workdir) => checks::freeze_argument_files(system, &inputs.profile, workdir)?,
        None => Identities::new(),
    };
    Ok(LoopStart {
        loop_id: request.loop_id.clone(),
        goal_ref: request.goal_ref.clone(),
        skill: installation::skill(LOOP_SKILL),
        provider: request.provider,
        limits: request.limits,
        on_failure: request.on_failure,
        workdir,
        network: request.network,
        executables,
        argument_files,
    })
}
