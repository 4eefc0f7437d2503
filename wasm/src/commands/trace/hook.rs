//! `agentkit trace hook`: an agent's stop hook. Whatever goes wrong here, the agent is free to stop.

use agentkit_core::audit::{StopAnswer, StopEvent};
use agentkit_core::json;

use super::audit;
use crate::cli::{Args, Reply, voice};
use crate::failure::{Failure, Result};
use crate::system::System;

/// An agent can call its hook before its transcript is on the disk. These are the pauses before each look.
const PAUSES_MS: [u32; 3] = [0, 200, 800];

pub async fn hook(system: &System<'_>, _: &Args) -> Result<Reply> {
    let event: StopEvent = json::decode(&system.input_object("-")?)?;
    if !event.is_to_be_judged() {
        return Ok(consent());
    }
    for pause in PAUSES_MS {
        if pause > 0 {
            system.host.sleep(pause).await;
        }
        let (trace, audit) = audit::of(system, &system.resolve(&event.transcript_path)?, None)?;
        if event.is_in(&trace) {
            return Ok(Reply::json(&StopAnswer::of(&trace, &audit)));
        }
    }
    Ok(consent())
}

/// Says what went wrong, and exits 0: to an agent, exit 2 would mean "go on".
pub fn let_go(failure: &Failure, _words: &[String]) -> Reply {
    Reply { stderr: voice::for_people(failure, &[]).stderr, ..consent() }
}

fn consent() -> Reply {
    Reply::json(&StopAnswer::default())
}
