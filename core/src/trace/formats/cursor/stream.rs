//! Cursor's stream, which `cursor-agent --print --output-format stream-json` prints.
//!
//! It holds what each tool returned, but not how much of that the model was sent.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Message;
use crate::trace::event::{EventPart, Field, join_lines, parse};
use crate::trace::formats::messages::events::blocks;
use crate::trace::formats::messages::is_stream_start;
use crate::trace::formats::recognition::{Recognition, RecordOutline};
use crate::trace::formats::spec::{FormatKind, FormatSpec, LineProof, LongestLine};
use crate::trace::formats::{FormatReader, RecordKind, usual_tools};
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, PromptSource, ResultText};

/// The description of Cursor's stream.
pub static SPEC: FormatSpec = FormatSpec {
    name: "cursor-stream",
    kind: FormatKind::Stream,
    recognition: Recognition::ByShape(recognises),
    new_reader: || Box::new(StreamReader),
    line_proof: LineProof::OnlyIn("a trace of another agent"),
    read_tool: None,
    longest_line: LongestLine::Bytes(usize::MAX),
    keeps_comments: true,
    subagent_folder: None,
    send_back_decision: "block",
    is_written_late: false,
};

/// Claude Code's stream and CodeBuddy's begin with the same event, but list their `tools` in it.
pub fn recognises(record: &RecordOutline<'_>) -> bool {
    if is_stream_start(record) {
        return record.has("apiKeySource") && !record.has("tools") && !record.has("claude_code_version");
    }
    record.record_type() == "tool_call" && record.has("tool_call")
}

struct StreamReader;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    subtype: Field<'a>,
    session_id: Field<'a>,
    cwd: Field<'a>,
    timestamp_ms: Field<'a>,
    message: EventPart<'a, Message<'a>>,
    call_id: Field<'a>,
    tool_call: Field<'a>,
    is_error: Field<'a>,
}

/// A call, which stands under a key such as `shellToolCall`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolCall<'a> {
    #[serde(borrow)]
    args: Field<'a>,
    result: Field<'a>,
}

/// A call's `result`, of which one member says how it ended.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ToolResult<'a> {
    #[serde(borrow)]
    success: Field<'a>,
    failure: Field<'a>,
    error: Field<'a>,
    rejected: Field<'a>,
    permission_denied: Field<'a>,
    is_background: Field<'a>,
}

/// That member.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Returned<'a> {
    #[serde(borrow)]
    exit_code: Field<'a>,
    stdout: Field<'a>,
    stderr: Field<'a>,
    content: Field<'a>,
}

impl FormatReader for StreamReader {
    fn read_record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let event: Event = parse(json)?;
        recorder.note_session(event.session_id.string(), event.cwd.string());
        recorder.note_time(event.timestamp_ms);

        match &*event.r#type.text_or_empty() {
            "tool_call" => read_call(&event, recorder),
            "user" => {
                let text = words(event.message, recorder);
                recorder.add_prompt(PromptSource::Person, &text);
            }
            "assistant" => {
                let text = words(event.message, recorder);
                recorder.start_turn(None);
                recorder.set_answer(&text);
            }
            // Its own text is all that the model said, and not the answer alone.
            "result" if event.subtype.text_or_empty() == "success" && !event.is_error.is_true() => {
                recorder.complete_run()
            }
            "result" => recorder.fail_run(),
            "system" => {}
            _ => return Some(RecordKind::Unknown),
        }
        Some(RecordKind::Known)
    }
}

fn words(message: EventPart<'_, Message<'_>>, recorder: &mut Recorder<'_>) -> String {
    let blocks = blocks(message.object().content, recorder);
    join_lines(blocks.iter().filter_map(|block| block.text.text())).into_owned()
}

fn read_call(event: &Event<'_>, recorder: &mut Recorder<'_>) {
    let members: BTreeMap<String, Field> = event.tool_call.object();
    let is_call = |(key, value): &(&String, &Field<'_>)| {
        key.ends_with("ToolCall") && value.json().is_some_and(|json| json.starts_with('{'))
    };
    let (tool, call): (&str, ToolCall) = match members.iter().find(is_call) {
        Some((key, call)) => (key.trim_end_matches("ToolCall"), call.object()),
        None => ("function", ToolCall::default()),
    };

    let id = event.call_id.text_or_empty();
    if !recorder.awaits_result(&id) {
        recorder.add_call(usual_tools::call(&id, tool, call.args));
    }
    if event.subtype.text_or_empty() == "completed"
        && let Some(index) = recorder.pair_result(&id)
    {
        record_result(index, &call.result.object(), recorder);
    }
}

fn record_result(call: usize, result: &ToolResult<'_>, recorder: &mut Recorder<'_>) {
    let returned: Returned = result.success.or(result.failure).object();
    let is_command = matches!(recorder.action(call), CallAction::Shell { .. });
    let outcome = if result.rejected.or(result.permission_denied).is_present() {
        CallOutcome::Blocked
    } else if result.is_background.is_true() {
        CallOutcome::Running
    } else if result.failure.or(result.error).is_present() {
        let code = returned.exit_code.number().filter(|code| *code != 0);
        code.map_or(CallOutcome::Failed, CallOutcome::Exited)
    } else if is_command {
        CallOutcome::from_exit_code(returned.exit_code.number())
    } else if result.success.is_present() {
        CallOutcome::Succeeded
    } else {
        CallOutcome::Unconfirmed
    };

    let texts = [returned.stdout, returned.stderr, returned.content];
    let printed = join_lines(
        texts
            .into_iter()
            .filter_map(Field::text)
            .filter(|text| !text.is_empty()),
    );
    recorder.add_result(call, outcome, &ResultText::unproven(&printed));
}
