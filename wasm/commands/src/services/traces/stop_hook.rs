//! Answers an agent's stop hook.

use agentkit_core::audit::{StopAnswer, StopEvent};
use agentkit_core::trace::{RecordFault, Trace};

use super::{AuditedTrace, audit};
use crate::failure::Result;
use crate::platform::system::System;

/// An agent can call its hook before its transcript is on the disk. These are the pauses before each look.
const PAUSES_MS: [u32; 3] = [0, 200, 800];

const NOT_WRITTEN_YET: &str = "the transcript does not hold it yet; run `agentkit trace audit` to check it";

/// Audits the answer that an agent wants to stop on, and says whether to send the agent back.
pub async fn answer_stop_event(system: &System<'_>, event: &StopEvent) -> Result<StopAnswer> {
    if !event.is_to_be_judged() {
        return Ok(StopAnswer::default());
    }

    let transcript = system.resolve(&event.transcript_path)?;
    let mut answer = StopAnswer::unchecked(NOT_WRITTEN_YET);
    for pause in PAUSES_MS {
        if pause > 0 {
            system.host.sleep(pause).await;
        }

        let AuditedTrace { trace, audit } = audit(system, &transcript, None)?;
        if event.is_in(&trace) {
            answer = StopAnswer::new(&trace, &audit);
            if !is_still_being_written(&trace) {
                break;
            }
        } else if !audit.gaps.is_empty() {
            answer = StopAnswer::unchecked(&format!("it is not in the transcript. {}", audit.gaps.join(" ")));
        }
    }
    Ok(answer)
}

fn is_still_being_written(trace: &Trace) -> bool {
    let last_damage = trace.damage.last();
    last_damage.is_some_and(|damage| damage.fault == RecordFault::Torn)
}
