//! The commands of a Codex session. News of one comes in its result, in those of polls, and in an event at its end.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use super::results::{ProcessResult, ProcessState};
use super::sent_text;
use crate::trace::ResultText;
use crate::trace::recorder::{CallOutcome, Recorder};

/// What the model writes to a process to interrupt it.
pub const INTERRUPT: &str = "\u{3}";

/// The commands of which there is more to record.
#[derive(Default)]
pub struct Processes {
    /// What is known of each, by its call.
    open: BTreeMap<usize, Process>,
    /// The calls of those that have printed something since the last turn ended.
    with_news: BTreeSet<usize>,
    /// The calls of those that run on, by the number under which the model polls them.
    numbered: BTreeMap<u64, usize>,
    /// For each poll that lacks a result, the command that it polls.
    polls: BTreeMap<usize, usize>,
}

#[derive(Default)]
struct Process {
    /// The pieces of its output that the model was sent, and that have not been recorded.
    shown: String,
    /// All that it printed, if an event has told that.
    printed: Option<String>,
    /// Whether some of its output has been recorded, which `printed` would repeat.
    has_output: bool,
    /// Whether `printed` has been recorded, which a later poll would repeat.
    is_all_recorded: bool,
    has_ended: bool,
    is_interrupted: bool,
}

impl Processes {
    /// Notes that the call `poll` writes `input` to the process with that number, and asks for its output.
    pub fn note_poll(&mut self, poll: usize, number: u64, input: &str) {
        let Some(&command) = self.numbered.get(&number) else {
            return;
        };
        self.polls.insert(poll, command);
        if input.contains(INTERRUPT) {
            self.open.entry(command).or_default().is_interrupted = true;
        }
    }

    /// Takes the event that tells of a command's end. It can come before the result, and without any poll.
    pub fn end(&mut self, call: usize, outcome: CallOutcome, printed: String, recorder: &mut Recorder<'_>) {
        let is_open = recorder
            .call(call)
            .is_some_and(|call| call.answered.is_none() || call.running);
        if is_open {
            let process = self.open.entry(call).or_default();
            process.printed = Some(printed);
            process.end(call, outcome, recorder);
            self.with_news.insert(call);
        }
    }

    /// Records the result of a poll, which belongs to the command that it polls. Says whether `call` is one.
    pub fn read_poll(&mut self, call: usize, text: &str, recorder: &mut Recorder<'_>) -> bool {
        let Some(command) = self.polls.remove(&call) else {
            return false;
        };
        recorder.add_result(call, CallOutcome::Succeeded, &ResultText::default());

        let result = ProcessResult::parse(text);
        let Some(state) = result.state else {
            return true;
        };
        let Some(process) = self.open.get_mut(&command) else {
            return true;
        };
        if !process.is_all_recorded {
            process.shown.push_str(&result.output);
        }
        self.with_news.insert(command);
        if let ProcessState::Exited(code) = state {
            process.end(command, CallOutcome::Exited(code), recorder);
            process.record_output(command, recorder);
            self.open.remove(&command);
        }
        true
    }

    /// Records the result of a command or a patch.
    pub fn read_result(&mut self, call: usize, text: &str, recorder: &mut Recorder<'_>) {
        let result = ProcessResult::parse(text);
        let mut process = self.open.remove(&call).unwrap_or_default();
        let is_settled_by_event = process.has_ended && !matches!(result.state, Some(ProcessState::Exited(_)));
        if !is_settled_by_event {
            recorder.set_outcome(call, result.outcome());
        }

        if let Some(ProcessState::Running(number)) = result.state {
            // The observer learns of the command now, and gets its output in one piece later.
            recorder.add_output(call, &ResultText::default());
            process.shown = result.output.into_owned();
            self.numbered.insert(number, call);
            self.open.insert(call, process);
            self.with_news.insert(call);
        } else {
            let output = ResultText {
                printed: process.printed.as_deref().unwrap_or(&result.output),
                ..sent_text(&result.output)
            };
            recorder.add_output(call, &output);
        }
    }

    /// Records what the open commands have printed so far, since the model's turn is over.
    pub fn end_turn(&mut self, recorder: &mut Recorder<'_>) {
        for call in mem::take(&mut self.with_news) {
            if let Some(process) = self.open.get_mut(&call) {
                process.record_output(call, recorder);
            }
        }
    }
}

impl Process {
    fn end(&mut self, call: usize, outcome: CallOutcome, recorder: &mut Recorder<'_>) {
        if mem::replace(&mut self.has_ended, true) {
            return;
        }
        // The exit code of an interrupted command says nothing of how it would have ended.
        let outcome = if self.is_interrupted {
            CallOutcome::Unconfirmed
        } else {
            outcome
        };
        recorder.set_outcome(call, outcome);
    }

    fn record_output(&mut self, call: usize, recorder: &mut Recorder<'_>) {
        let shown = mem::take(&mut self.shown);
        let printed = self.printed.take().filter(|_| !self.has_output);
        self.is_all_recorded |= printed.is_some();
        let mut output = sent_text(&shown);
        output.printed = printed.as_deref().unwrap_or(&shown);
        output.cut |= self.has_output || !self.has_ended || output.printed.len() > shown.len();
        if !output.printed.is_empty() {
            self.has_output = true;
            recorder.add_output(call, &output);
        }
    }
}
