//! Recording calls and their results. A call is known by its index in [`Trace::calls`](crate::trace::Trace).

use super::{AgentId, Recorder, tool_names, windows};
use crate::base::blocks::has;
use crate::trace::{Call, CallAction, CallStatus, ResultText, TracePosition};

/// The name under which a command of the user's is listed among the calls.
const USER_SHELL: &str = "user_shell";

/// What scanners for secrets write over a text that looks random, as an id does.
const REDACTED: &str = "REDACTED";

/// Whether a scanner for secrets has written over an id, so that it no longer tells one thing from another.
pub fn is_redacted(id: &str) -> bool {
    id.contains(REDACTED)
}

/// What is known of a call when it is made.
pub struct NewCall<'a> {
    pub id: &'a str,
    /// The agent's own name for the tool.
    pub tool: &'a str,
    pub action: CallAction,
    /// Where its relative paths start, if the record says so.
    pub cwd: Option<String>,
}

/// How a call ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallOutcome {
    Succeeded,
    Failed,
    /// It was refused, so it did not run.
    Blocked,
    /// The record does not show how it ended, or someone stopped it before it could.
    Unconfirmed,
    /// It is a command that ended with this exit code.
    Exited(i32),
    /// It was left running.
    Running,
}

impl CallOutcome {
    /// The outcome of an error with this text: a refusal if it has one of these phrases, or else a failure.
    ///
    /// The case of letters does not matter, in the text or in a phrase.
    pub fn from_error(text: &str, refusals: &[&str]) -> Self {
        let text = text.to_ascii_lowercase();
        if refusals.iter().any(|phrase| has(&text, &phrase.to_ascii_lowercase())) {
            Self::Blocked
        } else {
            Self::Failed
        }
    }

    /// The outcome of a command that has ended, which is unconfirmed without its exit code.
    pub fn from_exit_code(code: Option<i32>) -> Self {
        code.map_or(Self::Unconfirmed, Self::Exited)
    }

    fn status(self) -> CallStatus {
        match self {
            Self::Succeeded | Self::Exited(0) => CallStatus::Succeeded,
            Self::Failed | Self::Exited(_) => CallStatus::Failed,
            Self::Blocked => CallStatus::Blocked,
            Self::Unconfirmed | Self::Running => CallStatus::Unconfirmed,
        }
    }

    fn exit_code(self) -> Option<i32> {
        match self {
            Self::Exited(code) => Some(code),
            _ => None,
        }
    }
}

impl Recorder<'_> {
    /// Records a call that its result will name by its id, and returns its index.
    pub fn add_call(&mut self, call: NewCall<'_>) -> usize {
        let key = self.call_key(call.id);
        self.unanswered
            .entry(key)
            .or_default()
            .push_back(self.trace.calls.len());
        self.add_call_at(self.place, call)
    }

    /// Records a call that was made at `called`, and whose result the format's reader pairs itself. Returns its index.
    pub fn add_call_at(&mut self, called: TracePosition, call: NewCall<'_>) -> usize {
        self.resume_run();
        if self.is_main_agent() {
            self.retire_answer();
        }
        if call.tool.is_empty() {
            self.note_unusable("name");
        }
        self.push_call(called, call)
    }

    /// Records a command that the user ran, and returns its index. The agent's last answer still stands.
    pub fn add_user_command(&mut self, id: &str, action: CallAction, cwd: Option<String>) -> usize {
        self.note_user_action();
        let tool = USER_SHELL;
        let index = self.push_call(self.place, NewCall { id, tool, action, cwd });
        if let Some(call) = self.call_mut(index) {
            call.is_by_user = true;
        }
        index
    }

    /// The one unanswered call that a result with this id answers. If there is none, the result is noted as unpaired.
    pub fn pair_result(&mut self, id: &str) -> Option<usize> {
        self.resume_run();
        let index = self.take_unanswered(id);
        if index.is_none() {
            self.note_unpaired(self.place);
        }
        index
    }

    /// Whether a call with this id lacks its result.
    pub fn awaits_result(&self, id: &str) -> bool {
        self.awaited_key(id).is_some()
    }

    /// Stops waiting for the results of calls with redacted ids. One that never came would shift all later pairs.
    pub(super) fn abandon_redacted_calls(&mut self) {
        self.unanswered.remove(&self.call_key(REDACTED));
    }

    fn call_key(&self, id: &str) -> (AgentId, String) {
        let id = if is_redacted(id) { REDACTED } else { id };
        (self.speaker.clone(), id.to_owned())
    }

    /// The key of the calls that a result with this id can answer.
    fn awaited_key(&self, id: &str) -> Option<(AgentId, String)> {
        let key = self.call_key(id);
        if self.unanswered.contains_key(&key) {
            return Some(key);
        }
        // A scanner may have spared the id on one side. Then there must be no other call that it could be.
        let (only_key, _) = self.unanswered.first_key_value()?;
        let (agent, call_id) = only_key;
        let fits = self.unanswered.len() == 1 && *agent == self.speaker && (is_redacted(id) || is_redacted(call_id));
        fits.then(|| only_key.clone())
    }

    fn take_unanswered(&mut self, id: &str) -> Option<usize> {
        let key = self.awaited_key(id)?;
        let calls = self.unanswered.get_mut(&key)?;
        // Calls whose ids were redacted are answered in order. Of calls that share a real id, nothing is known.
        if calls.len() > 1 && !is_redacted(&key.1) {
            return None;
        }
        let index = calls.pop_front();
        if calls.is_empty() {
            self.unanswered.remove(&key);
        }
        index
    }

    /// Notes that the result at `place` answers no call.
    pub fn note_unpaired(&mut self, place: TracePosition) {
        self.trace.unpaired.push(place);
    }

    /// Records how a call ended, and shows its text to the observer.
    pub fn add_result(&mut self, index: usize, outcome: CallOutcome, output: &ResultText<'_>) {
        self.set_outcome(index, outcome);
        self.add_output(index, output);
    }

    /// Records how a call ended, in place of any earlier outcome.
    pub fn set_outcome(&mut self, index: usize, outcome: CallOutcome) {
        let Some(call) = self.trace.calls.get_mut(index) else {
            return;
        };
        call.status = outcome.status();
        call.exit_code = outcome.exit_code();
        call.running = outcome == CallOutcome::Running;
        call.answered = Some(self.place);
    }

    /// Shows some text of a call's result to the observer. The model has not got it until its next turn.
    pub fn add_output(&mut self, index: usize, output: &ResultText<'_>) {
        let Some(call) = self.trace.calls.get_mut(index) else {
            return;
        };
        call.delivered = false;
        let turn = self.turns.entry(call.subagent.clone()).or_default();
        turn.undelivered.push(index);
        self.observer.output(&self.trace, index, output);
    }

    /// Notes that the trace has the calls of the sub-agent that this call started, if it started one.
    pub fn mark_followed(&mut self, index: usize) {
        if let Some(call) = self.call_mut(index)
            && let CallAction::Delegate { followed } = &mut call.action
        {
            *followed = true;
        }
    }

    /// Notes that this call changes none of the project's files.
    pub fn mark_leaves_files_alone(&mut self, index: usize) {
        if let Some(call) = self.call_mut(index) {
            call.leaves_files_alone = true;
        }
    }

    /// Whether the observer has a use for the text of that call's result.
    pub fn wants_text(&self, index: usize) -> bool {
        let is_harmless = matches!(self.action(index), CallAction::Harmless { .. });
        !is_harmless || self.observer.displays_results()
    }

    /// What that call does.
    pub fn action(&self, index: usize) -> &CallAction {
        match self.call(index) {
            Some(call) => &call.action,
            None => &CallAction::Other { path: None },
        }
    }

    /// The call with that index.
    pub fn call(&self, index: usize) -> Option<&Call> {
        self.trace.calls.get(index)
    }

    /// The call with that index, to add what only its result tells.
    pub fn call_mut(&mut self, index: usize) -> Option<&mut Call> {
        self.trace.calls.get_mut(index)
    }

    fn push_call(&mut self, called: TracePosition, call: NewCall<'_>) -> usize {
        let index = self.trace.calls.len();
        let is_unknown_tool = matches!(call.action, CallAction::Other { .. });
        let mut call = Call {
            id: call.id.to_owned(),
            tool: call.tool.to_owned(),
            action: call.action,
            cwd: call.cwd,
            subagent: self.speaker.clone(),
            is_by_user: false,
            leaves_files_alone: is_unknown_tool && tool_names::leaves_files_alone(call.tool),
            called,
            answered: None,
            status: CallStatus::Unconfirmed,
            exit_code: None,
            running: false,
            output_file: None,
            delivered: false,
        };
        if self.is_from_windows {
            windows::respell_call(&mut call);
        }
        self.trace.calls.push(call);
        index
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_is_found_in_either_case() {
        let status = |text, phrase| CallOutcome::from_error(text, &[phrase]).status();
        assert_eq!(status("User denied it", "user denied"), CallStatus::Blocked);
        assert_eq!(status("user denied it", "User denied"), CallStatus::Blocked);
        assert_eq!(status("no such file", "User denied"), CallStatus::Failed);
    }
}
