//! `agentkit trace hook`: an agent's stop hook. Whatever goes wrong here, the agent is free to stop,
//! and its user is told.

use agentkit_core::audit::{StopAnswer, StopEvent};
use agentkit_core::base::json;
use agentkit_core::trace::RecordFault;

use super::audit;
use crate::cli::{Args, Reply, error_format};
use crate::failure::{Failure, Result};
use crate::platform::system::System;

/// An agent can call its hook before its transcript is on the disk. These are the pauses before each look.
const PAUSES_MS: [u32; 3] = [0, 200, 800];

pub async fn hook(system: &System<'_>, _: &Args) -> Result<Reply> {
    let event: StopEvent = json::decode(&system.input_object("-")?)?;
    if !event.is_to_be_judged() {
        return Ok(Reply::json(&StopAnswer::default()));
    }
    let mut answer =
        StopAnswer::unchecked("the transcript does not hold it yet; run `agentkit trace audit` to check it");
    for pause in PAUSES_MS {
        if pause > 0 {
            system.host.sleep(pause).await;
        }
        let (trace, audit) = audit::of(system, &system.resolve(&event.transcript_path)?, None)?;
        if event.is_in(&trace) {
            answer = StopAnswer::of(&trace, &audit);
            // The agent may still be writing its last line.
            if trace
                .damage
                .last()
                .is_none_or(|damage| damage.fault != RecordFault::Torn)
            {
                break;
            }
        } else if !audit.gaps.is_empty() {
            answer = StopAnswer::unchecked(&format!("it is not in the transcript. {}", audit.gaps.join(" ")));
        }
    }
    Ok(Reply::json(&answer))
}

/// Says what went wrong, and exits 0: to an agent, exit 2 would mean "go on".
pub fn let_go(failure: &Failure, _words: &[String]) -> Reply {
    Reply {
        stderr: error_format::for_people(failure, &[]).stderr,
        ..Reply::json(&StopAnswer::unchecked(&failure.to_string()))
    }
}
