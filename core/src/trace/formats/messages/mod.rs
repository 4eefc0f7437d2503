//! The events that Claude Code and CodeBuddy share: messages whose blocks are calls and results.

pub mod events;
pub mod prompts;
mod subagents;
pub mod tasks;
pub mod tools;
mod user_messages;
pub mod user_shell;

use std::collections::{BTreeMap, BTreeSet};

use events::{AttachmentEvent, Block, CachedTokens, Event, blocks, usage};
use prompts::Arrival;
use subagents::RelayedAgents;
use tasks::{BackgroundTasks, exit_code_in};
use tools::{ErrorFlag, ToolResult};
use user_messages::EarlyResult;
use user_shell::UserShell;

use super::recognition::RecordOutline;
use super::spec::FormatKind;
use super::{FormatReader, RecordKind};
use crate::trace::event::{Field, parse, without_lone_surrogates};
use crate::trace::recorder::{NewCall, Recorder};

/// How many hexadecimal digits a UUID has.
const UUID_DIGITS: usize = 32;

/// What sets one format of these events apart from the others.
pub struct MessageDialect {
    pub kind: FormatKind,
    pub details: DetailsPlace,
    pub cached_tokens: CachedTokens,
    pub on_result: OnResult,
    /// What takes a message that has no call, if such a message need not be the model's own words.
    pub on_message_without_call: Option<OnMessage>,
}

/// Where a format keeps what it notes of a result besides the text.
#[derive(Clone, Copy)]
pub enum DetailsPlace {
    /// In the event's `tool_use_result`.
    Event,
    /// In the result block's `_meta`.
    Block,
}

/// A function that records a result, and returns the id of the task that the call left running, if any.
pub type OnResult = Box<dyn FnMut(ToolResult<'_>, &mut Recorder<'_>) -> Option<String>>;

/// A function that takes a message's id and its text.
pub type OnMessage = fn(&str, &str, &mut Recorder<'_>);

/// Whether a record is a message of the user or of the model.
pub fn is_message(record: &RecordOutline<'_>) -> bool {
    matches!(record.record_type(), "user" | "assistant") && record.has("message")
}

/// Whether a record is the event that opens a stream.
pub fn is_stream_start(record: &RecordOutline<'_>) -> bool {
    record.record_type() == "system" && record.get("subtype").text_or_empty() == "init"
}

/// Whether a record is one of a stream's messages, or its closing event. A session's messages have a `sessionId`.
pub fn is_later_stream_event(record: &RecordOutline<'_>) -> bool {
    let is_closing_event = record.record_type() == "result" && record.has("subtype");
    is_closing_event || (is_message(record) && !record.has("sessionId"))
}

/// The reader of these events.
pub struct MessageReader {
    dialect: MessageDialect,
    tasks: BackgroundTasks,
    relayed_agents: RelayedAgents,
    user_shell: UserShell,
    /// The ids of the messages so far. After a change of folder, Claude Code can write old ones again.
    message_ids: BTreeSet<u128>,
    /// The call of the skill whose text may follow as a message of the user.
    open_skill: Option<usize>,
    /// Whether the first message was a sub-agent's, so that the whole file is.
    is_sidechain_file: Option<bool>,
    /// The results whose calls are still to come, by id. Claude Code can write a quick tool's result first.
    early_results: BTreeMap<String, EarlyResult>,
    /// Whether an event of a known type has been read.
    has_begun: bool,
}

impl FormatReader for MessageReader {
    fn read_record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let event: Event = parse(json)?;
        let event_type = event.r#type.text_or_empty();
        let is_message = matches!(&*event_type, "user" | "assistant");
        if is_message && self.is_repeated(&event) {
            return Some(RecordKind::Known);
        }
        if is_message && event.message.is_unusable_object() {
            recorder.note_unusable("message");
        }
        if event.parent_tool_use_id.is_unusable_text() {
            recorder.note_unusable("parent_tool_use_id");
        }

        if let Some(parent) = event.parent_tool_use_id.string() {
            recorder.attribute_to_subagent(parent);
        } else if is_message {
            self.attribute_sidechain(&event, recorder);
        }
        if recorder.trace().cwd.is_none() {
            recorder.note_session(event.session_id().string(), event.cwd.string());
        }
        recorder.note_branch(event.git_branch);
        recorder.note_time(event.time());
        let follows_a_missing_row = recorder.place().event == 0 && event.parent_uuid.string().is_some();
        if event.is_forked() || follows_a_missing_row {
            recorder.mark_begins_midway();
        }

        match &*event_type {
            "assistant" => self.read_assistant_message(event, recorder),
            "user" => self.read_user_message(event, Some(json), recorder),
            "result" => self.read_closing_event(&event, recorder),
            "system" => self.read_system_event(&event, recorder),
            "attachment" => self.read_attachment(event.attachment.object(), recorder),
            "progress" => self.read_progress(event, recorder),
            // This bookkeeping is large, and a row of an unknown type would be read again to tell its format.
            "api-request-blob" | "file-history-snapshot" | "queue-operation" => return Some(RecordKind::Known),
            // A row of an unknown type that holds the model's words may be a call or the answer.
            _ if event.has_assistant_message() => recorder.note_unusable("type"),
            _ => return Some(RecordKind::Unknown),
        }
        self.has_begun = true;
        Some(RecordKind::Known)
    }

    fn finish(&mut self, recorder: &mut Recorder<'_>) {
        for result in self.early_results.values() {
            recorder.note_unpaired(result.place);
        }
        self.tasks.finish(recorder);
    }
}

impl MessageReader {
    /// A reader for one file in that dialect.
    pub fn new(dialect: MessageDialect) -> Self {
        Self {
            dialect,
            tasks: BackgroundTasks::default(),
            relayed_agents: RelayedAgents::default(),
            user_shell: UserShell::default(),
            message_ids: BTreeSet::new(),
            open_skill: None,
            is_sidechain_file: None,
            early_results: BTreeMap::new(),
            has_begun: false,
        }
    }

    fn is_session(&self) -> bool {
        self.dialect.kind == FormatKind::Session
    }

    /// Whether the session has had this message before.
    fn is_repeated(&mut self, event: &Event<'_>) -> bool {
        if !self.is_session() {
            return false;
        }
        let digits = event.uuid.text_or_empty().replace('-', "");
        let id = u128::from_str_radix(&digits, 16);
        digits.len() == UUID_DIGITS && id.is_ok_and(|id| !self.message_ids.insert(id))
    }

    /// Reads a row that tells how a call is getting on, which may be by repeating an event of its sub-agent.
    fn read_progress(&mut self, row: Event<'_>, recorder: &mut Recorder<'_>) {
        let Some(event) = row.data.object().into_event(row.cwd) else {
            return;
        };
        let parent = row.progress_of.text_or_empty();
        if self.relayed_agents.was_read_from_file(&parent, recorder) {
            return;
        }

        recorder.attribute_to_subagent(parent.to_string());
        let calls_before = recorder.trace().calls.len();
        match &*event.r#type.text_or_empty() {
            "assistant" => self.read_assistant_message(event, recorder),
            "user" => self.read_user_message(event, None, recorder),
            _ => {}
        }
        let new_calls = recorder.trace().calls.len() - calls_before;
        self.relayed_agents.count_calls(&parent, new_calls, recorder);
    }

    /// Puts a sidechain's message down to a sub-agent, unless the whole file is that sub-agent's.
    fn attribute_sidechain(&mut self, event: &Event<'_>, recorder: &mut Recorder<'_>) {
        let is_sidechain = event.is_sidechain.is_true();
        let is_sidechain_file = *self.is_sidechain_file.get_or_insert(is_sidechain);
        if is_sidechain && !is_sidechain_file {
            recorder.attribute_to_subagent("sidechain".to_owned());
        }
    }

    fn read_assistant_message(&mut self, event: Event<'_>, recorder: &mut Recorder<'_>) {
        self.open_skill = None;
        if event.is_api_error() {
            recorder.fail_run();
            return;
        }
        let message = event.message.object();
        if message.model.text_or_empty() == "<synthetic>" {
            return;
        }

        let blocks = blocks(message.content, recorder);
        if let Some(on_message) = self.dialect.on_message_without_call
            && !blocks.iter().any(Block::is_call)
        {
            let text = blocks.first().and_then(|block| block.text.text()).unwrap_or_default();
            on_message(&message.id.text_or_empty(), &text, recorder);
            return;
        }

        let turn_id = event.turn_id.text().or_else(|| message.id.text());
        let is_new_turn = recorder.start_turn(turn_id.as_deref());
        if self.is_session() {
            recorder.set_turn_usage(usage(message.usage, self.dialect.cached_tokens));
        }

        for (position, block) in blocks.iter().enumerate() {
            if block.is_call() {
                self.read_call(block, event.cwd, recorder);
                continue;
            }
            let Some(text) = block.text.text() else {
                continue;
            };
            if is_new_turn && position == 0 {
                recorder.set_answer(&text);
            } else {
                recorder.extend_answer("\n", &text);
            }
            // A session has no closing event, so any text may be its end.
            if self.is_session() {
                recorder.complete_run();
            }
        }
    }

    fn read_call(&mut self, block: &Block<'_>, cwd: Field<'_>, recorder: &mut Recorder<'_>) {
        let id = recorder.required_text(block.id, "id");
        let tool = block.name.text_or_empty();
        let call = recorder.add_call(NewCall {
            id: &id,
            tool: &tool,
            action: tools::action(&tool, block.input.json()),
            cwd: cwd.string(),
        });
        self.tasks.read_call(call, &tool, block.input.json());
        self.relayed_agents.read_call(call, &id, block.input, recorder);
        // A stream has the events of its sub-agents among its own.
        if !self.is_session() {
            recorder.mark_followed(call);
        }
        self.read_early_result(&id, recorder);
    }

    fn read_system_event(&mut self, event: &Event<'_>, recorder: &mut Recorder<'_>) {
        if event.subtype.text_or_empty() == "task_notification" {
            let task = event.task_id.text_or_empty();
            let status = event.status.text_or_empty();
            let exit_code = exit_code_in(&event.summary.text_or_empty());
            self.tasks.end(&task, &status, exit_code, recorder);
        }
    }

    fn read_attachment(&mut self, attachment: AttachmentEvent<'_>, recorder: &mut Recorder<'_>) {
        match &*attachment.r#type.text_or_empty() {
            "max_turns_reached" => recorder.fail_run(),
            "queued_command" => self.read_user_text(&attachment.prompt.joined(), Arrival::Queued, recorder),
            _ => {}
        }
    }

    fn read_closing_event(&self, event: &Event<'_>, recorder: &mut Recorder<'_>) {
        if !self.has_begun {
            recorder.mark_result_only();
        }
        recorder.add_usage(usage(event.usage, self.dialect.cached_tokens));
        if let Some(answer) = recorder.answer_mut() {
            let structured = event.structured_output.json();
            answer.text = event.result.text_or_empty().into_owned();
            answer.structured = structured.map(|json| without_lone_surrogates(json).into_owned());
        }

        let is_success = !event.subtype.is_present() || event.subtype.text_or_empty() == "success";
        if is_success && ErrorFlag::from_field(event.is_error) == ErrorFlag::Clear {
            recorder.complete_run();
        } else {
            recorder.fail_run();
        }
    }
}
