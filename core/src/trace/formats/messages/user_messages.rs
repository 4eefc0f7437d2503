//! Reading the messages of the user, which hold the results of calls, prompts, and the user's own commands.

use super::events::{Block, Event, ResultNotes, blocks};
use super::prompts::{self, Arrival};
use super::tools::{ErrorFlag, ToolResult};
use super::{DetailsPlace, MessageReader};
use crate::trace::event::{join_lines, parse};
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, CallStatus, ResultText, TracePosition};

/// How many results may wait for their calls at one time.
const MAX_EARLY_RESULTS: usize = 16;

/// The record of a result that came before its call.
pub(super) struct EarlyResult {
    pub place: TracePosition,
    json: String,
}

impl MessageReader {
    /// Records the result of the call that was just made, if its record came first.
    pub(super) fn read_early_result(&mut self, id: &str, recorder: &mut Recorder<'_>) {
        let Some(result) = self.early_results.remove(id) else {
            return;
        };
        let event: Event = parse(&result.json).unwrap_or_default();
        let notes = event.result_notes();
        let blocks = event.message.object().content.list();
        if let Some(block) = blocks.into_iter().find(|block| block.tool_use_id.text_or_empty() == id) {
            self.read_result(block, notes, recorder);
        }
    }

    /// Reads a message of the user, which holds results or text. `json` is the text of `event`, if that is a record.
    pub(super) fn read_user_message(&mut self, event: Event<'_>, json: Option<&str>, recorder: &mut Recorder<'_>) {
        // A summary retells the session, and may quote its commands and notifications.
        if event.is_compact_summary.is_true() {
            recorder.note_compaction();
            return;
        }
        let arrival = if event.is_hidden() {
            Arrival::Hidden
        } else {
            Arrival::Sent
        };
        let notes = event.result_notes();
        let blocks = blocks(event.message.object().content, recorder);
        let (results, others): (Vec<_>, Vec<_>) = blocks.into_iter().partition(Block::is_result);
        // Words beside a result are a remark on it.
        let arrival = if results.is_empty() { arrival } else { Arrival::Hidden };

        for block in results {
            let id = block.tool_use_id.text_or_empty();
            if let Some(json) = json
                && self.should_wait_for_call(&id, recorder)
            {
                let result = EarlyResult {
                    place: recorder.place(),
                    json: json.to_owned(),
                };
                self.early_results.insert(id.into_owned(), result);
            } else {
                self.read_result(block, notes, recorder);
            }
        }

        if others.is_empty() {
            return;
        }
        let text = join_lines(others.iter().filter_map(|block| block.text.text()));
        let is_user_command = self.is_session() && self.user_shell.read(&text, event.cwd, recorder);
        if !is_user_command {
            self.read_user_text(&text, arrival, recorder);
        }
    }

    fn should_wait_for_call(&self, id: &str, recorder: &Recorder<'_>) -> bool {
        self.is_session()
            && self.early_results.len() < MAX_EARLY_RESULTS
            && !recorder.awaits_result(id)
            && !self.early_results.contains_key(id)
    }

    fn read_result(&mut self, block: Block<'_>, notes: ResultNotes<'_>, recorder: &mut Recorder<'_>) {
        let id = block.tool_use_id.text_or_empty();
        let Some(call) = recorder.pair_result(&id) else {
            return;
        };
        let details = match self.dialect.details {
            DetailsPlace::Event => notes.details,
            DetailsPlace::Block => block.meta,
        };
        let flag = ErrorFlag::from_field(block.is_error);
        let content = recorder.required_content(block.content, "content");
        let result = ToolResult::new(call, content, flag, details, recorder);

        self.tasks.read_result(&result, recorder);
        self.relayed_agents.read_result(&id, details, recorder);
        if let Some(task) = (self.dialect.on_result)(result, recorder) {
            self.tasks.start(task, call);
            return;
        }
        if notes.is_denied
            && recorder
                .call(call)
                .is_some_and(|call| call.status == CallStatus::Failed && call.exit_code.is_none())
        {
            recorder.set_outcome(call, CallOutcome::Blocked);
        }
        match recorder.action(call) {
            CallAction::Skill { .. } => self.open_skill = Some(call),
            // A stream leaves out a sub-agent's last words, which are this result.
            CallAction::Delegate { .. } if flag == ErrorFlag::Clear => recorder.deliver_results(&Some(id.into_owned())),
            _ => {}
        }
    }

    pub(super) fn read_user_text(&mut self, text: &str, mut arrival: Arrival, recorder: &mut Recorder<'_>) {
        if let Some(skill) = self.open_skill {
            recorder.add_output(skill, &ResultText::plain(text));
            if text.starts_with("Base directory for this skill") {
                arrival = Arrival::Hidden;
            }
        }
        prompts::read(text, arrival, recorder);
        self.tasks.read_notifications(text, recorder);
    }
}
