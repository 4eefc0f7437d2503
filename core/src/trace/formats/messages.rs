//! The events that Claude Code and CodeBuddy share: messages whose blocks are calls and results.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::tools::{ToolResult, action};
use super::{Format, Record, Vendor, between, leading_number};
use crate::trace::event::{Content, Field, Part, joined, parse, without_lone_surrogates};
use crate::trace::recorder::{Outcome, Recorder};
use crate::trace::{Action, Output, Usage};

pub struct Messages {
    format: Format,
    on_result: OnResult,
    /// Commands and sub-agents that were left running, by the id that their notification will bear.
    tasks: BTreeMap<String, usize>,
    /// The skill whose text may follow as a message of the user.
    skill: Option<usize>,
    /// Whether the first message was a sub-agent's, so that the whole file is.
    is_sidechain: Option<bool>,
}

/// The vendor's part: records a result, and returns the id of the task that it left running, if any.
type OnResult = Box<dyn FnMut(ToolResult<'_>, &mut Recorder<'_>) -> Option<String>>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    subtype: Field<'a>,
    #[serde(alias = "sessionId")]
    session_id: Field<'a>,
    cwd: Field<'a>,
    message: Part<'a, Message<'a>>,
    #[serde(rename = "_messageId")]
    turn: Field<'a>,
    parent_tool_use_id: Field<'a>,
    #[serde(rename = "isSidechain")]
    is_sidechain: Field<'a>,
    #[serde(alias = "toolUseResult")]
    tool_use_result: Field<'a>,
    #[serde(alias = "isApiErrorMessage")]
    is_api_error_message: Field<'a>,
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
    model: Field<'a>,
    content: Part<'a, Block<'a>>,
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

impl Messages {
    pub fn new(format: Format, on_result: OnResult) -> Self {
        Self { format, on_result, tasks: BTreeMap::new(), skill: None, is_sidechain: None }
    }

    fn assistant(&mut self, event: Event<'_>, recorder: &mut Recorder<'_>) {
        self.skill = None;
        let message = event.message.object();
        if event.is_api_error_message.is_true() {
            return recorder.end(false);
        }
        if message.model.word() == "<synthetic>" {
            return;
        }
        let blocks = message.content.list();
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
            if let (true, Some(id), Some(tool)) = (is_call(block), block.id.text(), block.name.text()) {
                let call = recorder.call(&id, &tool, action(&tool, block.input.json()), event.cwd.string());
                if self.format.is_stream() {
                    recorder.mark_followed(call);
                }
            } else if let Some(text) = block.text.text() {
                recorder.say(&text, (!is_new || position > 0).then_some("\n"));
                if !self.format.is_stream() {
                    recorder.end(true);
                }
            }
        }
    }

    fn user(&mut self, event: Event<'_>, recorder: &mut Recorder<'_>) {
        let blocks = match event.message.object().content {
            Part::Other(text) => return self.user_text(&text.word(), recorder),
            content => content.list(),
        };
        let (results, others): (Vec<_>, Vec<_>) = blocks.into_iter().partition(|it| it.r#type.word() == "tool_result");
        for block in results {
            let id = block.tool_use_id.word();
            let Some(call) = recorder.pair(&id) else { continue };
            let details = if self.format == Format::CodebuddyStream { block._meta } else { event.tool_use_result };
            let is_error = block.is_error.is_true();
            let result = ToolResult::new(call, block.content, is_error, details, recorder);
            match ((self.on_result)(result, recorder), recorder.action(call)) {
                (Some(task), _) => drop(self.tasks.insert(task, call)),
                (None, Action::Skill { .. }) => self.skill = Some(call),
                // A stream leaves out a sub-agent's last words, which are this result.
                (None, Action::Delegate { .. }) if !is_error => recorder.deliver(&Some(id.into_owned())),
                _ => {}
            }
        }
        if !others.is_empty() {
            self.user_text(&joined(others.iter().filter_map(|block| block.text.text())), recorder);
        }
    }

    fn user_text(&mut self, text: &str, recorder: &mut Recorder<'_>) {
        if let Some(skill) = self.skill {
            recorder.more_output(skill, &Output::plain(text));
        }
        for notice in text.split("<task-notification>").skip(1) {
            let tag = |name| between(notice, &format!("<{name}>"), &format!("</{name}>")).unwrap_or_default();
            self.task_ended(tag("task-id"), tag("status"), tag("summary"), recorder);
        }
    }

    fn task_ended(&mut self, task: &str, status: &str, summary: &str, recorder: &mut Recorder<'_>) {
        let outcome = match status {
            "completed" => Outcome::SUCCEEDED,
            "failed" | "killed" | "stopped" => Outcome::FAILED,
            _ => return,
        };
        let Some(call) = self.tasks.remove(task) else { return };
        if let Action::Delegate { .. } = recorder.action(call) {
            recorder.settle(call, outcome);
            return recorder.summon(task.to_owned(), call);
        }
        // The summary quotes the model's own description first.
        let verdict = summary.rsplit('"').next().unwrap_or_default();
        let code = verdict.split_once("exit code ").and_then(|(_, code)| leading_number(code));
        recorder.settle(call, code.map_or(outcome, Outcome::Exited));
    }

    fn end(&self, event: &Event<'_>, recorder: &mut Recorder<'_>) {
        let is_good = !event.is_error.is_true() && (!event.subtype.is_present() || event.subtype.word() == "success");
        recorder.more_usage(usage(event.usage, self.format));
        if let Some(answer) = recorder.answer() {
            answer.text = event.result.word().into_owned();
            answer.structured = event.structured_output.json().map(|json| without_lone_surrogates(json).into_owned());
        }
        recorder.end(is_good);
    }
}

impl Vendor for Messages {
    fn record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<Record> {
        let event: Event = parse(json)?;
        let kind = event.r#type.word();
        if let Some(parent) = event.parent_tool_use_id.json() {
            recorder.by_subagent(parent.trim_matches('"').to_owned());
        } else if matches!(&*kind, "user" | "assistant") {
            let is_sidechain = event.is_sidechain.is_true();
            if !*self.is_sidechain.get_or_insert(is_sidechain) && is_sidechain {
                recorder.by_subagent("sidechain".to_owned());
            }
        }
        if recorder.trace().cwd.is_none() {
            recorder.session(event.session_id.string(), event.cwd.string());
        }
        match &*kind {
            "assistant" => self.assistant(event, recorder),
            "user" => self.user(event, recorder),
            "result" => self.end(&event, recorder),
            "system" if event.subtype.word() == "task_notification" => {
                self.task_ended(&event.task_id.word(), &event.status.word(), &event.summary.word(), recorder);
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
            _ => return Some(Record::Unknown),
        }
        Some(Record::Known)
    }

    fn finish(&mut self, recorder: &mut Recorder<'_>) {
        for (task, &call) in &self.tasks {
            if let Action::Delegate { .. } = recorder.action(call) {
                recorder.summon(task.clone(), call);
            }
        }
    }
}

/// All that CodeBuddy keeps of a call to a tool that it did not offer is a sentence. Only a write is known by its name.
fn write_without_a_tool(id: &str, text: &str, recorder: &mut Recorder<'_>) {
    let tool =
        text.strip_prefix("Tool \"").and_then(|it| it.strip_suffix("\" does not exist in the current tool set."));
    if let Some((tool, write @ Action::Write { .. })) = tool.map(|tool| (tool, action(tool, None))) {
        recorder.call(id, tool, write, None);
        if let Some(call) = recorder.pair(id) {
            recorder.settle(call, Outcome::BLOCKED);
        }
    }
}

pub fn usage(usage: Field<'_>, format: Format) -> Usage {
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
    Usage {
        input: tokens.input_tokens.count().saturating_add(counted_apart),
        cached,
        output: tokens.output_tokens.count(),
    }
}
