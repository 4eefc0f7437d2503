//! The sub-agents of a session whose calls it repeats in `progress` rows, as Claude Code did for some months.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::trace::CallAction;
use crate::trace::event::Field;
use crate::trace::recorder::Recorder;

/// The kinds of sub-agent that have no tool for writing.
const EXPLORERS: &[&str] = &["Explore", "Plan", "claude-code-guide"];

/// The sub-agents that a session has started, by the id of the call that did.
#[derive(Default)]
pub struct RelayedAgents(BTreeMap<String, RelayedAgent>);

struct RelayedAgent {
    call: usize,
    /// How many of its calls the session has repeated.
    call_count: usize,
}

/// The input of the call that starts a sub-agent, or the details of its result.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Delegation<'a> {
    #[serde(borrow)]
    subagent_type: Field<'a>,
    #[serde(rename = "totalToolUseCount")]
    total_calls: Field<'a>,
}

impl RelayedAgents {
    /// Notes the call with this `id` and `input`, if it starts a sub-agent.
    pub fn read_call(&mut self, call: usize, id: &str, input: Field<'_>, recorder: &mut Recorder<'_>) {
        if !matches!(recorder.action(call), CallAction::Delegate { .. }) {
            return;
        }
        let kind = input.object::<Delegation>().subagent_type.text_or_empty();
        if EXPLORERS.contains(&&*kind) {
            recorder.mark_leaves_files_alone(call);
        }
        self.0.insert(id.to_owned(), RelayedAgent { call, call_count: 0 });
    }

    /// Whether the sub-agent that the call with this `id` started has been read from its own file.
    pub fn was_read_from_file(&self, id: &str, recorder: &Recorder<'_>) -> bool {
        self.0.get(id).is_some_and(|agent| {
            agent.call_count == 0 && *recorder.action(agent.call) == CallAction::Delegate { followed: true }
        })
    }

    /// Notes that the session has repeated that many more calls of the sub-agent.
    pub fn count_calls(&mut self, id: &str, count: usize, recorder: &mut Recorder<'_>) {
        if let Some(agent) = self.0.get_mut(id)
            && count > 0
        {
            agent.call_count += count;
            recorder.mark_relayed(agent.call);
        }
    }

    /// Notes that the sub-agent has ended. It was followed if the session has as many calls as its `details` count.
    pub fn read_result(&self, id: &str, details: Field<'_>, recorder: &mut Recorder<'_>) {
        if let Some(agent) = self.0.get(id)
            && details.object::<Delegation>().total_calls.number() == Some(agent.call_count)
        {
            recorder.mark_followed(agent.call);
        }
    }
}
