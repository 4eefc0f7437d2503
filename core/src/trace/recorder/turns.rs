//! Recording the model's turns, its tokens and its answer, the user's prompts, and the end of the run.

use std::mem;

use super::{AgentId, Recorder, is_redacted};
use crate::trace::{FinalAnswer, Prompt, PromptSource, Remark, TokenUsage};

/// How much of a prompt is kept.
const MAX_PROMPT_BYTES: usize = 400;

/// One response of an agent's model, and the results that have come since.
#[derive(Default)]
pub(super) struct Turn {
    id: Option<String>,
    /// The calls that were answered since it began.
    pub undelivered: Vec<usize>,
    /// The tokens of the turns before it.
    earlier_usage: TokenUsage,
}

impl Recorder<'_> {
    /// Notes that the model spoke, and so had got the results so far. Returns whether that starts a new turn.
    ///
    /// Records with the same `id` are one turn.
    pub fn start_turn(&mut self, id: Option<&str>) -> bool {
        let id = id.filter(|id| !is_redacted(id));
        let turn = self.turns.entry(self.speaker.clone()).or_default();
        if id.is_some() && turn.id.as_deref() == id {
            return false;
        }
        turn.id = id.map(str::to_owned);
        turn.earlier_usage = self.trace.usage;
        self.deliver_results(&self.speaker.clone());
        true
    }

    /// Whether the present turn has this id.
    pub fn is_current_turn(&self, id: &str) -> bool {
        let turn = self.turns.get(&self.speaker);
        turn.is_some_and(|turn| turn.id.as_deref() == Some(id))
    }

    /// Notes that this agent's model has got the results so far.
    pub fn deliver_results(&mut self, agent: &AgentId) {
        let Some(turn) = self.turns.get_mut(agent) else {
            return;
        };
        for index in turn.undelivered.drain(..) {
            if let Some(call) = self.trace.calls.get_mut(index) {
                call.delivered = true;
            }
        }
    }

    /// Sets the tokens of the present turn, in place of any that were noted for it before.
    pub fn set_turn_usage(&mut self, usage: TokenUsage) {
        if usage == TokenUsage::default() {
            return;
        }
        let main_turn = self.turns.get(&None);
        let earlier = main_turn.map(|turn| turn.earlier_usage).unwrap_or_default();
        self.set_total_usage(earlier + usage);
    }

    /// Adds to the tokens of the run.
    pub fn add_usage(&mut self, usage: TokenUsage) {
        self.set_total_usage(self.trace.usage + usage);
    }

    /// Sets the tokens of the run. A sub-agent's do not count.
    pub fn set_total_usage(&mut self, usage: TokenUsage) {
        if self.is_main_agent() {
            self.trace.usage = usage;
        }
    }

    /// The main agent's answer, which now stands at the present record. `None` if the record is a sub-agent's.
    pub fn answer_mut(&mut self) -> Option<&mut FinalAnswer> {
        if !self.is_main_agent() {
            return None;
        }
        let is_followed_by_user = self
            .trace
            .answer
            .as_ref()
            .is_some_and(|answer| answer.is_followed_by_user);
        if self.is_answer_closed || is_followed_by_user {
            self.retire_answer();
        }
        self.answer_time.clone_from(&self.last_time);
        let answer = self.trace.answer.get_or_insert_default();
        answer.place = self.place;
        Some(answer)
    }

    /// Takes the answer away, since the agent has gone on. If it had stopped on that answer, it is an earlier one now.
    pub(super) fn retire_answer(&mut self) {
        let was_closed = mem::take(&mut self.is_answer_closed);
        let Some(answer) = self.trace.answer.take().filter(|it| !it.text.trim().is_empty()) else {
            return;
        };
        if was_closed {
            self.trace.earlier_answers.push(answer);
        } else {
            let FinalAnswer { text, place, .. } = answer;
            self.trace.remarks.push(Remark { text, place });
        }
    }

    /// Records what the model said, in place of what it said before.
    pub fn set_answer(&mut self, text: &str) {
        if let Some(answer) = self.answer_mut() {
            text.clone_into(&mut answer.text);
        }
    }

    /// Records that the model went on with what it was saying, after `separator`.
    pub fn extend_answer(&mut self, separator: &str, text: &str) {
        let Some(answer) = self.answer_mut() else {
            return;
        };
        if !answer.text.is_empty() {
            answer.text.push_str(separator);
        }
        answer.text.push_str(text);
    }

    /// Notes that the present record is the user's.
    pub fn note_user_action(&mut self) {
        if self.is_main_agent()
            && let Some(answer) = &mut self.trace.answer
        {
            answer.is_followed_by_user = true;
            if self.trace.completed == Some(true) {
                self.is_answer_closed = true;
            }
        }
    }

    /// Notes that the user stopped the agent. What it was saying then is no answer.
    pub fn note_interruption(&mut self) {
        if !self.is_answer_closed {
            self.fail_run();
        }
        self.abandon_redacted_calls();
        self.note_user_action();
    }

    /// Records a message that sets the agent to work.
    pub fn add_prompt(&mut self, source: PromptSource, text: &str) {
        self.note_user_action();
        if !self.is_main_agent() {
            return;
        }
        self.abandon_redacted_calls();
        if source == PromptSource::Person {
            self.prompt_time.clone_from(&self.last_time);
        }
        let text = text.trim();
        let start = text.get(..text.floor_char_boundary(MAX_PROMPT_BYTES));
        self.trace.prompts.push(Prompt {
            text: start.unwrap_or_default().to_owned(),
            source,
            place: self.place,
        });
    }

    /// Takes back the last prompt, which has turned out to be none.
    pub fn withdraw_prompt(&mut self) {
        if self.is_main_agent() {
            self.trace.prompts.pop();
        }
    }

    /// Notes that the run has ended well, unless more follows.
    pub fn complete_run(&mut self) {
        self.deliver_results(&self.speaker.clone());
        if !self.is_main_agent() {
            return;
        }
        // A turn without words, such as a compaction, leaves an earlier answer where it was given.
        self.trace.answer.get_or_insert_with(|| FinalAnswer {
            place: self.place,
            ..FinalAnswer::default()
        });
        self.trace.completed = Some(true);
        // A session may go on with the same answer, but a stream says when one is whole.
        if self.trace.format.is_stream() {
            self.is_answer_closed = true;
        }
    }

    /// Notes that the run has failed or was stopped, unless more follows.
    pub fn fail_run(&mut self) {
        if self.is_main_agent() {
            self.trace.completed = Some(false);
        }
    }

    /// Notes that the run is at work again, whatever end it had come to.
    pub fn resume_run(&mut self) {
        // In a session, the main agent may well stop while a sub-agent works on.
        let is_in_main_stream = self.is_main_file() && self.trace.format.is_stream();
        if self.is_main_agent() || is_in_main_stream {
            self.trace.completed = self.completion_so_far();
        }
    }
}
