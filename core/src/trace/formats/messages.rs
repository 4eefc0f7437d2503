//! The events that Claude Code and CodeBuddy share: messages whose blocks are calls and results.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::tasks::Tasks;
use super::tools::{ToolResult, action};
use super::user_shell;
use super::{Format, RecordKind, Vendor};
use crate::trace::event::{Content, EventPart, Field, joined, parse, without_lone_surrogates};
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, ResultText, TokenUsage, TracePosition};

/// How many results may wait for their calls at one time.
const MAX_EARLY_RESULTS: usize = 16;

pub struct Messages {
    format: Format,
    on_result: OnResult,
    tasks: Tasks,
    /// The skill whose text may follow as a message of the user.
    skill: Option<usize>,
    /// Whether the first message was a sub-agent's, so that the whole file is.
    is_sidechain: Option<bool>,
    /// The rows of results whose calls are still to come, by id. Claude Code can write a quick tool's result first.
    early_results: BTreeMap<String, (TracePosition, String)>,
    /// The command of the user's whose output comes next.
    user_command: Option<usize>,
    has_begun: bool,
}

/// The vendor's part: records a result, and returns the id of the task that it left running, if any.
type OnResult = Box<dyn FnMut(ToolResult<'_>, &mut Recorder<'_>) -> Option<String>>;

/// A stream's event, or a session's row. The `kept_` fields are a session's spellings, and a row can have both.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Event<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    subtype: Field<'a>,
    session_id: Field<'a>,
    #[serde(rename = "sessionId")]
    kept_session_id: Field<'a>,
    cwd: Field<'a>,
    message: EventPart<'a, Message<'a>>,
    #[serde(rename = "_messageId")]
    turn: Field<'a>,
    parent_tool_use_id: Field<'a>,
    #[serde(rename = "isSidechain")]
    is_sidechain: Field<'a>,
    tool_use_result: Field<'a>,
    #[serde(rename = "toolUseResult")]
    kept_tool_use_result: Field<'a>,
    is_api_error_message: Field<'a>,
    #[serde(rename = "isApiErrorMessage")]
    kept_is_api_error_message: Field<'a>,
    #[serde(rename = "isCompactSummary")]
    is_compact_summary: Field<'a>,
    attachment: Field<'a>,
    task_id: Field<'a>,
    status: Field<'a>,
    summary: Field<'a>,
    is_error: Field<'a>,
    result: Field<'a>,
    structured_output: Field<'a>,
    usage: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Message<'a> {
    #[serde(borrow)]
    id: Field<'a>,
    role: Field<'a>,
    model: Field<'a>,
    content: EventPart<'a, Block<'a>>,
    pub usage: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    text: Field<'a>,
    id: Field<'a>,
    name: Field<'a>,
    input: Field<'a>,
    tool_use_id: Field<'a>,
    content: Content<'a>,
    is_error: Field<'a>,
    _meta: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attachment<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    prompt: Field<'a>,
}

impl<'a> Event<'a> {
    fn details(&self) -> Field<'a> {
        self.kept_tool_use_result.or(self.tool_use_result)
    }
}

/// The blocks of a message. A string is one block of text.
fn blocks<'a>(content: EventPart<'a, Block<'a>>, recorder: &mut Recorder<'_>) -> Vec<Block<'a>> {
    match content {
        EventPart::Other(text) if !text.is_present() => Vec::new(),
        EventPart::Other(text) if !text.is_unusable_text() => vec![Block {
            text,
            ..Block::default()
        }],
        EventPart::List(blocks) => {
            let is_unusable = |block: &Block<'_>| block.r#type.text().is_none() || block.text.is_unusable_text();
            if blocks.iter().any(is_unusable) {
                recorder.unusable("content");
            }
            blocks
        }
        EventPart::Other(_) | EventPart::Object(_) => {
            recorder.unusable("content");
            Vec::new()
        }
    }
}

impl Messages {
    pub fn new(format: Format, on_result: OnResult) -> Self {
        Self {
            format,
            on_result,
            tasks: Tasks::default(),
            skill: None,
            is_sidechain: None,
            early_results: BTreeMap::new(),
            user_command: None,
            has_begun: false,
        }
    }

    fn assistant(&mut self, event: Event<'_>, recorder: &mut Recorder<'_>) {
        self.skill = None;
        let message = event.message.object();
        if event.kept_is_api_error_message.or(event.is_api_error_message).is_true() {
            return recorder.end(false);
        }
        if message.model.word() == "<synthetic>" {
            return;
        }
        let blocks = blocks(message.content, recorder);
        let is_call = |block: &Block<'_>| block.r#type.word() == "tool_use";
        // CodeBuddy words its own errors as the model's text, so only a call or a good end shows that the model spoke.
        if self.format == Format::CodebuddyStream && !blocks.iter().any(is_call) {
            let text = blocks.first().and_then(|block| block.text.text()).unwrap_or_default();
            return write_without_a_tool(&message.id.word(), &text, recorder);
        }
        let is_new = recorder.turn(event.turn.text().or_else(|| message.id.text()).as_deref());
        if !self.format.is_stream() {
            recorder.turn_usage(usage(message.usage, self.format));
        }
        for (position, block) in blocks.iter().enumerate() {
            if is_call(block) {
                let id = recorder.text(block.id, "id");
                let tool = block.name.word();
                let call = recorder.call(&id, &tool, action(&tool, block.input.json()), event.cwd.string());
                if self.format.is_stream() {
                    recorder.mark_followed(call);
                }
                self.take_early_result(&id, recorder);
            } else if let Some(text) = block.text.text() {
                recorder.say(&text, (!is_new || position > 0).then_some("\n"));
                if !self.format.is_stream() {
                    recorder.end(true);
                }
            }
        }
    }

    /// `json` is the text of `event`.
    fn user(&mut self, event: Event<'_>, json: &str, recorder: &mut Recorder<'_>) {
        // A summary retells the session, and may quote its commands and notifications.
        if event.is_compact_summary.is_true() {
            return;
        }
        let details = event.details();
        let blocks = blocks(event.message.object().content, recorder);
        let (results, others): (Vec<_>, Vec<_>) = blocks.into_iter().partition(|it| it.r#type.word() == "tool_result");
        for block in results {
            let id = block.tool_use_id.word();
            let may_wait = !self.format.is_stream() && self.early_results.len() < MAX_EARLY_RESULTS;
            if may_wait && !recorder.awaits(&id) && !self.early_results.contains_key(&*id) {
                self.early_results
                    .insert(id.into_owned(), (recorder.place(), json.to_owned()));
            } else {
                self.result(block, details, recorder);
            }
        }
        if !others.is_empty() {
            let text = joined(others.iter().filter_map(|block| block.text.text()));
            if self.format.is_stream() || !user_shell::tagged(&text, event.cwd, &mut self.user_command, recorder) {
                self.user_text(&text, recorder);
            }
        }
    }

    fn result(&mut self, block: Block<'_>, details: Field<'_>, recorder: &mut Recorder<'_>) {
        let id = block.tool_use_id.word();
        let Some(call) = recorder.pair(&id) else { return };
        let details = if self.format == Format::CodebuddyStream {
            block._meta
        } else {
            details
        };
        let is_error = if block.is_error.is_unusable_flag() {
            None
        } else {
            Some(block.is_error.is_true())
        };
        let content = recorder.content(block.content, "content");
        let result = ToolResult::new(call, content, is_error, details, recorder);
        match ((self.on_result)(result, recorder), recorder.action(call)) {
            (Some(task), _) => self.tasks.started(task, call),
            (None, CallAction::Skill { .. }) => self.skill = Some(call),
            // A stream leaves out a sub-agent's last words, which are this result.
            (None, CallAction::Delegate { .. }) if is_error == Some(false) => recorder.deliver(&Some(id.into_owned())),
            _ => {}
        }
    }

    /// Records the result of the call that was just made, if its row came first.
    fn take_early_result(&mut self, id: &str, recorder: &mut Recorder<'_>) {
        let Some((_, json)) = self.early_results.remove(id) else {
            return;
        };
        let event: Event = parse(&json).unwrap_or_default();
        let details = event.details();
        let mut blocks = event.message.object().content.list().into_iter();
        if let Some(block) = blocks.find(|block| block.tool_use_id.word() == id) {
            self.result(block, details, recorder);
        }
    }

    fn user_text(&mut self, text: &str, recorder: &mut Recorder<'_>) {
        recorder.user_acted();
        if let Some(skill) = self.skill {
            recorder.more_output(skill, &ResultText::plain(text));
        }
        self.tasks.notified(text, recorder);
    }

    fn end(&self, event: &Event<'_>, recorder: &mut Recorder<'_>) {
        if !self.has_begun {
            recorder.result_only();
        }
        let may_be_error = event.is_error.is_true() || event.is_error.is_unusable_flag();
        let is_good = !may_be_error && (!event.subtype.is_present() || event.subtype.word() == "success");
        recorder.more_usage(usage(event.usage, self.format));
        if let Some(answer) = recorder.answer() {
            answer.text = event.result.word().into_owned();
            answer.structured = event
                .structured_output
                .json()
                .map(|json| without_lone_surrogates(json).into_owned());
        }
        recorder.end(is_good);
    }
}

impl Vendor for Messages {
    fn record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let event: Event = parse(json)?;
        let kind = event.r#type.word();
        if matches!(&*kind, "user" | "assistant") && event.message.is_unusable_object() {
            recorder.unusable("message");
        }
        if event.parent_tool_use_id.is_unusable_text() {
            recorder.unusable("parent_tool_use_id");
        }
        if let Some(parent) = event.parent_tool_use_id.string() {
            recorder.by_subagent(parent);
        } else if matches!(&*kind, "user" | "assistant") {
            let is_sidechain = event.is_sidechain.is_true();
            if !*self.is_sidechain.get_or_insert(is_sidechain) && is_sidechain {
                recorder.by_subagent("sidechain".to_owned());
            }
        }
        if recorder.trace().cwd.is_none() {
            recorder.session(event.kept_session_id.or(event.session_id).string(), event.cwd.string());
        }
        match &*kind {
            "assistant" => self.assistant(event, recorder),
            "user" => self.user(event, json, recorder),
            "result" => self.end(&event, recorder),
            "system" if event.subtype.word() == "task_notification" => {
                self.tasks.ended(
                    &event.task_id.word(),
                    &event.status.word(),
                    &event.summary.word(),
                    recorder,
                );
            }
            "system" => {}
            "attachment" => {
                let attachment: Attachment = event.attachment.object();
                match &*attachment.r#type.word() {
                    "max_turns_reached" => recorder.end(false),
                    "queued_command" => self.user_text(&attachment.prompt.word(), recorder),
                    _ => {}
                }
            }
            // Claude Code keeps a copy of what it sent to the model in these.
            "api-request-blob" => return Some(RecordKind::Unknown),
            // A row of an unknown kind that holds the model's words may be a call or the answer.
            _ if matches!(&event.message, EventPart::Object(message) if message.role.word() == "assistant") => {
                recorder.unusable("type");
            }
            _ => return Some(RecordKind::Unknown),
        }
        self.has_begun = true;
        Some(RecordKind::Known)
    }

    fn finish(&mut self, recorder: &mut Recorder<'_>) {
        for (place, _) in self.early_results.values() {
            recorder.unpaired(*place);
        }
        self.tasks.finish(recorder);
    }
}

/// All that CodeBuddy keeps of a call to a tool that it did not offer is a sentence. Only a write is known by its name.
fn write_without_a_tool(id: &str, text: &str, recorder: &mut Recorder<'_>) {
    let tool = text
        .strip_prefix("Tool \"")
        .and_then(|it| it.strip_suffix("\" does not exist in the current tool set."));
    if let Some((tool, write @ CallAction::Write { .. })) = tool.map(|tool| (tool, action(tool, None))) {
        recorder.call(id, tool, write, None);
        if let Some(call) = recorder.pair(id) {
            recorder.settle(call, CallOutcome::BLOCKED);
        }
    }
}

pub fn usage(usage: Field<'_>, format: Format) -> TokenUsage {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Tokens<'a> {
        #[serde(borrow)]
        input_tokens: Field<'a>,
        cache_read_input_tokens: Field<'a>,
        cache_creation_input_tokens: Field<'a>,
        output_tokens: Field<'a>,
    }

    let tokens: Tokens = usage.object();
    let cached = tokens.cache_read_input_tokens.count();
    let counted_apart = match format {
        Format::CodebuddyStream | Format::CodebuddySession => 0,
        _ => cached.saturating_add(tokens.cache_creation_input_tokens.count()),
    };
    TokenUsage {
        input: tokens.input_tokens.count().saturating_add(counted_apart),
        cached,
        output: tokens.output_tokens.count(),
    }
}
