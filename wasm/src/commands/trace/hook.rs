//! `agentkit trace hook`: an agent's stop hook. Whatever goes wrong here, the agent is free to stop.

use agentkit_core::audit::objection;
use agentkit_core::json::{self, json};
use agentkit_core::trace::{Format, Trace};
use serde::Deserialize;

use super::audit;
use crate::cli::{Args, Reply, voice};
use crate::failure::{Failure, Result};
use crate::system::System;

/// An agent can call its hook before its transcript is on the disk. These are the pauses before each look.
const PAUSES_MS: [u32; 3] = [0, 200, 800];

#[derive(Deserialize)]
struct StopEvent {
    transcript_path: String,
    hook_event_name: Option<String>,
    /// The agent was sent back once already.
    stop_hook_active: Option<bool>,
    last_assistant_message: Option<String>,
}

pub async fn hook(system: &System<'_>, _: &Args) -> Result<Reply> {
    let event: StopEvent = json::decode(&system.input_object("-")?)?;
    if event.stop_hook_active == Some(true) || event.hook_event_name.as_deref() == Some("SubagentStop") {
        return Ok(consent());
    }
    for pause in PAUSES_MS {
        if pause > 0 {
            system.host.sleep(pause).await;
        }
        let (trace, audit) = audit::of(system, &system.resolve(&event.transcript_path)?, None)?;
        if event.is_in(&trace) {
            let decision = if trace.format == Format::GeminiSession { "deny" } else { "block" };
            return Ok(objection(&trace, &audit)
                .map_or_else(consent, |reason| Reply::json(&json!({"decision": decision, "reason": reason}))));
        }
    }
    Ok(consent())
}

/// Says what went wrong, and exits 0: to an agent, exit 2 would mean "go on".
pub fn let_go(failure: &Failure, _words: &[String]) -> Reply {
    Reply { stderr: voice::for_people(failure, &[]).stderr, ..consent() }
}

fn consent() -> Reply {
    Reply::json(&json!({}))
}

impl StopEvent {
    /// Whether the transcript has caught up with the answer that the agent stops on.
    fn is_in(&self, trace: &Trace) -> bool {
        let last_line = self.last_assistant_message.as_deref().and_then(|message| message.trim().lines().next_back());
        last_line.is_none_or(|line| trace.answer.as_ref().is_some_and(|answer| answer.text.contains(line)))
    }
}
