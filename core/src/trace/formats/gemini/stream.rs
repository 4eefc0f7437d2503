//! Gemini CLI's stream, which `gemini --output-format stream-json` prints. It holds only what was displayed.

use std::mem;

use serde::Deserialize;

use super::{LONGEST_LINE, REFUSALS, SHORTENED_LINE_MARK, add_call};
use crate::trace::event::{Field, parse};
use crate::trace::formats::recognition::{Recognition, RecordOutline};
use crate::trace::formats::spec::{FormatKind, FormatSpec, LineProof, ReadTool};
use crate::trace::formats::{FormatReader, RecordKind};
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, PromptSource, ResultText, TokenUsage};

/// The description of Gemini CLI's stream.
pub static SPEC: FormatSpec = FormatSpec {
    name: "gemini-stream",
    kind: FormatKind::Stream,
    recognition: Recognition::ByShape(recognises),
    new_reader: || Box::<StreamReader>::default(),
    line_proof: LineProof::OnlyIn("the session file, ~/.gemini/tmp/PROJECT/chats/session-*.jsonl"),
    read_tool: Some(ReadTool {
        shows_line_past_end: false,
        shortened_line_mark: Some(SHORTENED_LINE_MARK),
    }),
    longest_line: LONGEST_LINE,
    keeps_comments: true,
    subagent_folder: None,
    send_back_decision: "block",
    is_written_late: false,
};

fn recognises(record: &RecordOutline<'_>) -> bool {
    match record.record_type() {
        "init" => record.has("session_id"),
        "tool_use" | "tool_result" => record.has("tool_id"),
        _ => false,
    }
}

#[derive(Default)]
struct StreamReader {
    /// Whether the last event was a piece of the model's text.
    is_speaking: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    session_id: Field<'a>,
    timestamp: Field<'a>,
    role: Field<'a>,
    content: Field<'a>,
    tool_id: Field<'a>,
    tool_name: Field<'a>,
    parameters: Field<'a>,
    status: Field<'a>,
    output: Field<'a>,
    error: Field<'a>,
    stats: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stats<'a> {
    #[serde(borrow)]
    input_tokens: Field<'a>,
    cached: Field<'a>,
    output_tokens: Field<'a>,
}

impl FormatReader for StreamReader {
    fn read_record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let event: Event = parse(json)?;
        recorder.note_time(event.timestamp);
        let was_speaking = mem::take(&mut self.is_speaking);

        match &*event.r#type.text_or_empty() {
            "init" => recorder.note_session(event.session_id.string(), None),
            "message" => {
                if recorder.required_text(event.role, "role") == "assistant" {
                    self.is_speaking = true;
                    recorder.start_turn(None);
                    let text = recorder.required_text(event.content, "content");
                    if was_speaking {
                        recorder.extend_answer("", &text);
                    } else {
                        recorder.set_answer(&text);
                    }
                } else {
                    recorder.add_prompt(PromptSource::Person, &event.content.text_or_empty());
                }
            }
            "tool_use" => {
                let id = event.tool_id.text_or_empty();
                add_call(&id, &event.tool_name.text_or_empty(), event.parameters, recorder);
            }
            "tool_result" => read_result(&event, recorder),
            "result" => read_closing_event(&event, recorder),
            "error" => {}
            _ => return Some(RecordKind::Unknown),
        }
        Some(RecordKind::Known)
    }
}

fn read_result(event: &Event<'_>, recorder: &mut Recorder<'_>) {
    let Some(call) = recorder.pair_result(&event.tool_id.text_or_empty()) else {
        return;
    };
    let text = recorder.required_text(event.output, "output");

    let outcome = if event.status.is_unusable_text() {
        CallOutcome::Unconfirmed
    } else if event.status.text_or_empty() != "success" {
        CallOutcome::from_error(event.error.json().unwrap_or_default(), REFUSALS)
    } else if let CallAction::Shell { .. } = recorder.action(call) {
        // The status is `success` whatever the exit code, which shows only if nothing was printed.
        let code = text.strip_prefix("Command exited with code: ");
        CallOutcome::from_exit_code(code.and_then(|code| code.parse().ok()))
    } else {
        CallOutcome::Succeeded
    };
    recorder.add_result(call, outcome, &ResultText::unproven(&text));
}

fn read_closing_event(event: &Event<'_>, recorder: &mut Recorder<'_>) {
    let stats: Stats = event.stats.object();
    recorder.add_usage(TokenUsage {
        input: stats.input_tokens.count(),
        cached: stats.cached.count(),
        output: stats.output_tokens.count(),
    });

    if event.status.text_or_empty() == "success" {
        recorder.complete_run();
    } else {
        recorder.fail_run();
    }
}
