//! Gemini CLI's session, `~/.gemini/tmp/PROJECT/chats/session-*.jsonl`, which holds what the model was sent.
//!
//! A message is written again, under the same id, each time it changes.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;

use super::{LONGEST_LINE, REFUSALS, SHORTENED_LINE_MARK, add_call, results, user_shell};
use crate::base::path::AbsPath;
use crate::trace::event::{Content, EventPart, Field, parse};
use crate::trace::formats::recognition::{Recognition, RecordOutline};
use crate::trace::formats::spec::{FormatKind, FormatSpec, LineProof, ReadTool};
use crate::trace::formats::text::{after_elements, between};
use crate::trace::formats::{FormatReader, RecordKind};
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, PromptSource, ResultText, TokenUsage, Trace};

/// The description of Gemini CLI's session.
pub static SPEC: FormatSpec = FormatSpec {
    name: "gemini-session",
    kind: FormatKind::Session,
    recognition: Recognition::ByShape(recognises),
    new_reader: || Box::<SessionReader>::default(),
    line_proof: LineProof::Included,
    read_tool: Some(ReadTool {
        shows_line_past_end: true,
        shortened_line_mark: Some(SHORTENED_LINE_MARK),
    }),
    longest_line: LONGEST_LINE,
    // Gemini CLI takes the HTML comments out of an answer before it stores it.
    keeps_comments: false,
    subagent_folder: Some(subagent_folder),
    send_back_decision: "deny",
    is_written_late: false,
};

/// What Gemini CLI puts in the model's mouth after the summary of a compaction.
const AFTER_SUMMARY: &str = "Got it. Thanks for the additional context!";

fn recognises(record: &RecordOutline<'_>) -> bool {
    match record.record_type() {
        "" => record.has("sessionId") && record.has("projectHash") && !record.has("messages"),
        "gemini" => true,
        _ => false,
    }
}

/// The folder beside the session's file that is named after the session.
fn subagent_folder(folder: &AbsPath, trace: &Trace) -> Option<AbsPath> {
    let session_id = trace.session_id.as_deref()?;
    if session_id.contains('/') {
        return None;
    }
    Some(folder.join(session_id))
}

#[derive(Default)]
pub(super) struct SessionReader {
    /// For each of the model's messages, by its id, the states of its calls, by theirs.
    messages: BTreeMap<String, BTreeMap<String, CallState>>,
    /// Whether the rows are the copies that a compaction makes, under new ids, of the messages that it keeps.
    is_copying: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum CallState {
    Open,
    Answered,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    session_id: Field<'a>,
    directories: Field<'a>,
    timestamp: Field<'a>,
    id: Field<'a>,
    content: Content<'a>,
    tokens: Field<'a>,
    model: Field<'a>,
    tool_calls: EventPart<'a, ToolCall<'a>>,
    #[serde(rename = "$patch")]
    patch: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ToolCall<'a> {
    #[serde(borrow)]
    id: Field<'a>,
    name: Field<'a>,
    args: Field<'a>,
    status: Field<'a>,
    result: EventPart<'a, Response<'a>>,
    result_display: Field<'a>,
    agent_id: Field<'a>,
}

/// Any level of `{functionResponse: {response: {output, error}}}`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Response<'a> {
    #[serde(borrow)]
    function_response: Box<EventPart<'a, Response<'a>>>,
    response: Box<EventPart<'a, Response<'a>>>,
    output: Field<'a>,
    error: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens<'a> {
    #[serde(borrow)]
    input: Field<'a>,
    cached: Field<'a>,
    output: Field<'a>,
}

impl Row<'_> {
    /// Whether Gemini CLI wrote this message in the model's name. The model's own text is stored as one string.
    fn is_made_up(&self) -> bool {
        matches!(self.content, EventPart::List(_))
            && !self.model.is_present()
            && !matches!(self.tool_calls, EventPart::List(_))
    }
}

impl FormatReader for SessionReader {
    fn read_record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let row: Row = parse(json)?;
        recorder.note_time(row.timestamp);
        match &*row.r#type.text_or_empty() {
            "" if row.session_id.is_present() => {
                let folders: Vec<String> = row.directories.read().unwrap_or_default();
                recorder.note_session(row.session_id.string(), folders.into_iter().next());
            }
            "" if row.patch.is_present() => self.is_copying = false,
            "user" if self.is_copying => {}
            "user" => self.read_user_message(row, recorder),
            "gemini" if row.is_made_up() => {
                if row.content.joined() == AFTER_SUMMARY {
                    self.is_copying = true;
                    recorder.withdraw_prompt();
                    recorder.note_compaction();
                }
            }
            "gemini" => self.read_model_message(row, recorder),
            "error" => recorder.fail_run(),
            "" if row.r#type.is_present() => recorder.note_unusable("type"),
            _ if matches!(row.tool_calls, EventPart::List(_)) => recorder.note_unusable("type"),
            _ => return Some(RecordKind::Unknown),
        }
        Some(RecordKind::Known)
    }
}

impl SessionReader {
    fn read_user_message(&self, row: Row<'_>, recorder: &mut Recorder<'_>) {
        let text = recorder.required_content(row.content, "content").joined();
        let is_user_command = user_shell::read(&row.id.text_or_empty(), &text, recorder);
        if is_user_command {
            return;
        }

        // The results of calls are messages of the user too, and have no text.
        let words = after_elements(&text, &["session_context", "hook_context"]);
        if !words.is_empty() {
            recorder.add_prompt(PromptSource::Person, words);
        }

        if self.messages.is_empty() {
            // Before the model's first message, Gemini CLI tells it where it is.
            let folder = between(&text, "**Workspace Directories:**\n  - ", "\n");
            recorder.note_session(None, folder.map(str::to_owned));
        }
    }

    fn read_model_message(&mut self, row: Row<'_>, recorder: &mut Recorder<'_>) {
        self.is_copying = false;
        if row.tool_calls.is_unusable_list() {
            recorder.note_unusable("toolCalls");
        }
        let id = recorder.required_text(row.id, "id");
        if !self.messages.contains_key(&*id) {
            recorder.start_turn(Some(&id));
        }

        let tool_calls = row.tool_calls.list();
        // Beside calls, the content is no answer, and can be those calls in another form.
        let text = if tool_calls.is_empty() {
            recorder.required_content(row.content, "content").joined()
        } else {
            Cow::default()
        };
        if recorder.is_current_turn(&id) {
            recorder.set_turn_usage(usage(&row.tokens.object()));
            if !text.trim().is_empty() {
                recorder.set_answer(&text);
                recorder.complete_run();
            }
        }

        let states = self.messages.entry(id.into_owned()).or_default();
        for tool_call in tool_calls {
            read_call(tool_call, states, recorder);
        }
    }
}

/// Records what is new about a call, given the `states` that its message's earlier rows left.
fn read_call(tool_call: ToolCall<'_>, states: &mut BTreeMap<String, CallState>, recorder: &mut Recorder<'_>) {
    let id = tool_call.id.text_or_empty();
    if !states.contains_key(&*id) {
        add_call(&id, &tool_call.name.text_or_empty(), tool_call.args, recorder);
    }
    let state = states.entry(id.to_string()).or_insert(CallState::Open);

    let has_ended = matches!(&*tool_call.status.text_or_empty(), "success" | "error" | "cancelled");
    if has_ended && *state == CallState::Open {
        *state = CallState::Answered;
        if let Some(call) = recorder.pair_result(&id) {
            record_result(call, tool_call, recorder);
        }
    }
}

fn record_result(call: usize, tool_call: ToolCall<'_>, recorder: &mut Recorder<'_>) {
    let first_part = tool_call.result.list().into_iter().next().unwrap_or_default();
    let response = first_part.function_response.object().response.object();
    let text = response.output.text().unwrap_or_else(|| response.error.text_or_empty());
    let is_cancelled = tool_call.status.text_or_empty() == "cancelled";
    let has_failed = tool_call.status.text_or_empty() != "success" || response.error.is_present();

    match recorder.action(call) {
        _ if has_failed => {
            let outcome = match CallOutcome::from_error(&text, REFUSALS) {
                CallOutcome::Failed if is_cancelled => CallOutcome::Unconfirmed,
                outcome => outcome,
            };
            recorder.add_result(call, outcome, &ResultText::plain(&text));
        }
        CallAction::Shell { .. } => {
            let displayed = tool_call.result_display.text_or_empty();
            let (outcome, output) = results::command(&text, &displayed);
            recorder.add_result(call, outcome, &output);
            return;
        }
        CallAction::Read { .. } => {
            let displayed = tool_call.result_display.text_or_empty();
            recorder.add_result(call, CallOutcome::Succeeded, &results::file(&text, &displayed));
        }
        CallAction::Search { path, .. } => {
            let hits = results::search_hits(&text, path.as_deref().unwrap_or("."));
            recorder.add_result(call, CallOutcome::Succeeded, &ResultText::search_hits(&hits, &text));
        }
        _ => recorder.add_result(call, CallOutcome::Succeeded, &ResultText::plain(&text)),
    }

    if let Some(subagent) = tool_call.agent_id.string() {
        recorder.queue_subagent(subagent, call);
    }
}

fn usage(tokens: &Tokens<'_>) -> TokenUsage {
    TokenUsage {
        input: tokens.input.count(),
        cached: tokens.cached.count(),
        output: tokens.output.count(),
    }
}
