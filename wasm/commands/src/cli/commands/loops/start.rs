//! `init`: from two files to a loop.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::json::{self, json};
use agentkit_core::orchestrate::loops::{Loop, LoopLimits, LoopStart, OnFailure, VerdictProvider};
use agentkit_core::protocol::inputs::{CONTRACT_FILE, PROFILE_FILE};

use super::flags::{CONTRACT, NETWORK_ISOLATED, PROFILE, WORKDIR};
use super::flags::{FUSE, GOAL_REF, LOOP_ID, MAX_ITERATIONS, ON_FAILURE, PROVIDER, STATE_ROOT};
use super::root::{self, Root};
use crate::cli::commands::keep_state_out_of;
use crate::cli::{Args, Reply};
use crate::failure::{Result, fail};
use crate::installation::{self, LOOP_SKILL};
use crate::platform::store;
use crate::platform::system::System;
use crate::services::checks;

pub async fn init(system: &System<'_>, args: &Args) -> Result<Reply> {
    let provider = args.choice(&PROVIDER)?;
    let (contract, profile) = (
        system.input_object(args.text(&CONTRACT)?)?,
        system.input_object(args.text(&PROFILE)?)?,
    );
    // Only a loop that runs checks itself has a network to keep them from.
    let is_isolated = args.has(&NETWORK_ISOLATED) || provider != VerdictProvider::Embedded;
    let inputs = checks::examine_inputs(system, LOOP_SKILL, is_isolated, Some(&contract), Some(&profile))
        .map_err(Invalid::all)?;
    let workdir = args.get(&WORKDIR).map(|path| system.resolve_real(path)).transpose()?;
    let argument_files = workdir
        .as_ref()
        .map(|workdir| checks::freeze_argument_files(system, &inputs.profile, workdir));
    let start = LoopStart {
        loop_id: args.parsed(&LOOP_ID)?.unwrap_or_else(|| system.new_id()),
        goal_ref: args.get(&GOAL_REF).map(str::to_owned),
        skill: installation::skill(LOOP_SKILL),
        provider,
        limits: LoopLimits {
            max_iterations: args.count(&MAX_ITERATIONS, 3)?,
            consecutive_identical_signature: args.count(&FUSE, 2)?,
        },
        on_failure: if args.has(&ON_FAILURE) {
            args.choice(&ON_FAILURE)?
        } else {
            OnFailure::Retry
        },
        network: args.has(&NETWORK_ISOLATED).into(),
        executables: checks::freeze_executables(system, &inputs.profile)?,
        argument_files: argument_files.transpose()?.unwrap_or_default(),
        workdir,
    };
    let state = Loop::begin(&inputs, start, system.now())?;

    let path = system.state_root(args.get(&STATE_ROOT), "loop")?;
    for repository in [state.workdir.as_deref(), Some(&inputs.contract.environment.repository)]
        .into_iter()
        .flatten()
    {
        keep_state_out_of(system, args, &path, repository)?;
    }
    let dir = path.join(root::LOOPS).join(&state.loop_id);
    Root::establish(system, &path)?;
    if system.exists(&dir) {
        fail!(
            RuntimeError,
            "the loop id {} is taken: {dir} exists; choose another",
            state.loop_id
        );
    }
    let files = [
        (CONTRACT_FILE, json::pretty(&contract)),
        (PROFILE_FILE, json::pretty(&profile)),
    ];
    store::create(system, &dir, &state, state.created_at, &files)?;
    Ok(Reply::json(&json!({
        "loop_id": state.loop_id,
        "loop_dir": dir,
        "revision": state.revision,
        "state": state.state,
        "provider": provider,
    })))
}
