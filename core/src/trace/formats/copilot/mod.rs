//! GitHub Copilot CLI's events: its session, `~/.copilot/session-state/ID/events.jsonl`, and what
//! `copilot --output-format json` prints. The stream lacks the header, and has a closing event.

mod shells;

use std::collections::BTreeMap;

use serde::Deserialize;
use shells::Shells;

use super::recognition::{Recognition, RecordOutline};
use super::spec::{FormatKind, FormatSpec, LineProof, LongestLine, ReadTool};
use super::text::SYSTEM_REMINDER;
use super::{FormatReader, RecordKind, usual_tools};
use crate::trace::event::{EventPart, Field, parse};
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, PromptSource, ResultText, TextLayout, TokenUsage};

/// The description of Copilot CLI's events.
pub static SPEC: FormatSpec = FormatSpec {
    name: "copilot-events",
    kind: FormatKind::Session,
    recognition: Recognition::ByShape(recognises),
    new_reader: || Box::<EventReader>::default(),
    line_proof: LineProof::Included,
    read_tool: Some(ReadTool {
        shows_line_past_end: true,
        shortened_line_mark: None,
    }),
    longest_line: LongestLine::Bytes(usize::MAX),
    keeps_comments: true,
    subagent_folder: None,
    send_back_decision: "block",
    is_written_late: true,
};

fn recognises(record: &RecordOutline<'_>) -> bool {
    let is_known = matches!(
        record.record_type(),
        "session.start" | "user.message" | "assistant.message" | "tool.execution_start"
    );
    is_known && record.has("data")
}

#[derive(Default)]
struct EventReader {
    shells: Shells,
    /// For each read that lacks its result, the line at which it starts.
    first_lines: BTreeMap<usize, u32>,
    /// The calls that started a sub-agent, by id.
    delegations: BTreeMap<String, usize>,
    /// The commands of the user that lack their result, by id.
    user_commands: BTreeMap<String, usize>,
    /// Who the next message of the user is from, if it is not a person.
    next_prompt_source: Option<PromptSource>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Event<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    timestamp: Field<'a>,
    agent_id: Field<'a>,
    session_id: Field<'a>,
    exit_code: Field<'a>,
    data: EventPart<'a, Data<'a>>,
}

/// An event's `data`, of any type.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data<'a> {
    #[serde(borrow)]
    session_id: Field<'a>,
    context: Field<'a>,
    branch: Field<'a>,
    content: Field<'a>,
    summary: Field<'a>,
    source: Field<'a>,
    tool_requests: Field<'a>,
    parent_tool_call_id: Field<'a>,
    tool_call_id: Field<'a>,
    tool_name: Field<'a>,
    arguments: Field<'a>,
    success: Field<'a>,
    result: EventPart<'a, Details<'a>>,
    error: Field<'a>,
    kind: Field<'a>,
    usage: Field<'a>,
    hook_type: Field<'a>,
    output: Field<'a>,
}

/// Any of the small objects inside [`Data`].
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Details<'a> {
    #[serde(borrow)]
    cwd: Field<'a>,
    branch: Field<'a>,
    content: Field<'a>,
    message: Field<'a>,
    code: Field<'a>,
    decision: Field<'a>,
    shell_id: Field<'a>,
    exit_code: Field<'a>,
    #[serde(rename = "view_range")]
    view_range: Field<'a>,
    input_tokens: Field<'a>,
    cache_read_tokens: Field<'a>,
    output_tokens: Field<'a>,
}

impl FormatReader for EventReader {
    fn read_record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let event: Event = parse(json)?;
        let data = event.data.object();
        recorder.note_time(event.timestamp);
        if let Some(subagent) = data.parent_tool_call_id.or(event.agent_id).string() {
            recorder.attribute_to_subagent(subagent);
        }

        match &*event.r#type.text_or_empty() {
            "session.start" | "session.resume" => {
                let context: Details = data.context.object();
                recorder.note_session(data.session_id.string(), context.cwd.string());
                recorder.note_branch(context.branch);
            }
            "session.context_changed" => recorder.note_branch(data.branch),
            "session.compaction_complete" => recorder.note_compaction(),
            "session.usage_record" => recorder.add_usage(usage(&data.usage.object())),
            "user.message" if data.source.text_or_empty().starts_with("skill") => {}
            "user.message" => {
                let source = self.next_prompt_source.take().unwrap_or(PromptSource::Person);
                recorder.add_prompt(source, &data.content.text_or_empty());
            }
            "assistant.message" => read_model_message(&data, recorder),
            "session.task_complete" if data.summary.is_present() => answer(&data.summary.text_or_empty(), recorder),
            "tool.user_requested" => self.read_user_command(&data, recorder),
            "tool.execution_start" => self.read_call(&data, recorder),
            "tool.execution_complete" => self.read_result(data, recorder),
            "system.notification" => {
                let news: Details = data.kind.object();
                self.shells
                    .read_notification(&news.shell_id.text_or_empty(), news.exit_code.number(), recorder);
            }
            "subagent.completed" => {
                if let Some(call) = self.delegations.remove(&*data.tool_call_id.text_or_empty()) {
                    recorder.mark_followed(call);
                }
            }
            "abort" => recorder.note_interruption(),
            "session.error" => recorder.fail_run(),
            "result" => {
                recorder.note_session(event.session_id.string(), None);
                if event.exit_code.number() != Some(0) {
                    recorder.fail_run();
                }
            }
            "hook.end" if data.hook_type.text_or_empty() == "agentStop" => {
                let sends_back = data.output.object::<Details>().decision.text_or_empty() == "block";
                self.next_prompt_source = sends_back.then_some(PromptSource::Hook);
            }
            // They repeat a call's result, and need no second look.
            "hook.start" | "hook.end" => {}
            _ => return Some(RecordKind::Unknown),
        }
        Some(RecordKind::Known)
    }
}

impl EventReader {
    fn read_user_command(&mut self, data: &Data<'_>, recorder: &mut Recorder<'_>) {
        let (id, tool) = (data.tool_call_id.text_or_empty(), data.tool_name.text_or_empty());
        let action = usual_tools::call(&id, &tool, data.arguments).action;
        let call = recorder.add_user_command(&id, action, None);
        self.user_commands.insert(id.into_owned(), call);
    }

    fn read_call(&mut self, data: &Data<'_>, recorder: &mut Recorder<'_>) {
        let (id, tool) = (data.tool_call_id.text_or_empty(), data.tool_name.text_or_empty());
        if self.user_commands.contains_key(&*id) {
            return;
        }
        let call = recorder.add_call(usual_tools::call(&id, &tool, data.arguments));
        match recorder.action(call) {
            CallAction::Read { .. } => {
                let range: Vec<Field> = data.arguments.object::<Details>().view_range.read().unwrap_or_default();
                let first = range.first().and_then(|first| first.number());
                self.first_lines.insert(call, first.unwrap_or(1));
            }
            CallAction::Delegate { .. } => {
                self.delegations.insert(id.into_owned(), call);
            }
            _ => {}
        }
    }

    fn read_result(&mut self, data: Data<'_>, recorder: &mut Recorder<'_>) {
        let id = data.tool_call_id.text_or_empty();
        let Some(call) = self.user_commands.remove(&*id).or_else(|| recorder.pair_result(&id)) else {
            return;
        };
        let first_line = self.first_lines.remove(&call);
        if !data.success.is_true() {
            let error: Details = data.error.object();
            let message = error.message.text_or_empty();
            let outcome = match &*error.code.text_or_empty() {
                _ if data.success.json() != Some("false") => CallOutcome::Unconfirmed,
                "denied" | "rejected" => CallOutcome::Blocked,
                _ if message.starts_with("Tool '") && message.contains("' does not exist") => CallOutcome::Blocked,
                _ => CallOutcome::Failed,
            };
            recorder.add_result(call, outcome, &ResultText::plain(&message));
            return;
        }

        let text = recorder.required_text(data.result.object().content, "content");
        if let CallAction::Shell { .. } = recorder.action(call) {
            self.shells.read_result(call, &text, recorder);
            return;
        }
        if recorder
            .call(call)
            .is_some_and(|call| shells::attends_to_a_shell(&call.tool))
        {
            self.shells.read_poll(&text, recorder);
        }
        let output = ResultText {
            layout: first_line.map_or(TextLayout::Text, |first| file_layout(&text, first)),
            ..ResultText::plain(&text)
        };
        recorder.add_result(call, CallOutcome::Succeeded, &output);
    }
}

/// How the result of a read from line `first` sets the lines out. Only earlier versions number them.
fn file_layout(text: &str, first: u32) -> TextLayout {
    if text.starts_with("File too large to read at once") {
        return TextLayout::Text;
    }
    let mut numbered = (first..u32::MAX).zip(text.lines()).take(3);
    if numbered.all(|(number, line)| line.starts_with(&format!("{number}."))) {
        TextLayout::Numbered {
            separators: &[". "],
            notes: &SYSTEM_REMINDER,
            total: None,
        }
    } else {
        TextLayout::Bare { first, total: None }
    }
}

fn read_model_message(data: &Data<'_>, recorder: &mut Recorder<'_>) {
    recorder.start_turn(None);
    let text = recorder.required_text(data.content, "content");
    let requests: Vec<Field> = data.tool_requests.read().unwrap_or_default();
    if requests.is_empty() {
        answer(&text, recorder);
    }
}

fn answer(text: &str, recorder: &mut Recorder<'_>) {
    if !text.trim().is_empty() {
        recorder.set_answer(text);
    }
    recorder.complete_run();
}

fn usage(tokens: &Details<'_>) -> TokenUsage {
    TokenUsage {
        input: tokens.input_tokens.count(),
        cached: tokens.cache_read_tokens.count(),
        output: tokens.output_tokens.count(),
    }
}
