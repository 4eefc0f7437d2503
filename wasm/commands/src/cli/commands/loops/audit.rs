//! `status`, `convergence-report`, `validate` and `doctor`. They need only the state root, whoever wrote it.

use agentkit_core::base::json::{Joined, json};
use agentkit_core::orchestrate::loops::Loop;
use serde::Serialize;

use super::flags::LOOP;
use super::root::Root;
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::platform::store::{Health, Stored};
use crate::platform::system::System;

/// What `doctor` says of a loop, besides its [`Health`].
#[derive(Serialize)]
struct RootHealth<'a> {
    loop_id: &'a str,
    revision: u64,
    state_root_identity_valid: bool,
    findings: &'a [&'a str],
    diagnostics: Option<String>,
    recovery_command: Option<String>,
}

fn read_anywhere<'a>(system: &'a System<'a>, args: &Args) -> Result<(Stored<'a, Loop>, Root<'a>)> {
    let dir = system.resolve(args.text(&LOOP)?)?;
    Ok((Stored::read(system, &dir)?, Root::of_loop(system, &dir)?))
}

fn read<'a>(system: &'a System<'a>, args: &Args) -> Result<Stored<'a, Loop>> {
    let (stored, root) = read_anywhere(system, args)?;
    root.check_identity()?;
    Ok(stored)
}

pub async fn status(system: &System<'_>, args: &Args) -> Result<Reply> {
    Ok(Reply::json(&read(system, args)?.status()))
}

pub async fn report(system: &System<'_>, args: &Args) -> Result<Reply> {
    let stored = read(system, args)?;
    Ok(Reply::json(&stored.state().report(&stored.folder)?))
}

pub async fn validate(system: &System<'_>, args: &Args) -> Result<Reply> {
    let stored = read(system, args)?;
    let state = stored.state();
    state.audit(&stored.folder)?;
    Ok(Reply::json(&json!({
        "valid": true,
        "loop_id": state.loop_id,
        "revision": state.revision,
        "state": state.state,
        "iterations": state.iterations.len(),
        "recovery_needed": stored.needs_recovery(),
    })))
}

pub async fn doctor(system: &System<'_>, args: &Args) -> Result<Reply> {
    let (stored, root) = read_anywhere(system, args)?;
    let (state, fault) = (stored.state(), root.check_identity().err().map(|why| why.to_string()));
    let mut facts = stored.health_facts();
    facts.is_locked |= root.is_locked_by_the_original();
    facts.is_damaged = fault.is_some();
    let health = Health::new(facts, &state.skill_provenance, state.audit(&stored.folder));
    let of_loop = RootHealth {
        loop_id: &state.loop_id,
        revision: state.revision,
        state_root_identity_valid: fault.is_none(),
        findings: if fault.is_some() {
            &["state_root_identity_invalid"]
        } else {
            &[]
        },
        recovery_command: fault.is_some().then(|| root.recovery_command()),
        diagnostics: fault,
    };
    Ok(Reply::json(&Joined {
        first: health,
        second: of_loop,
    }))
}
