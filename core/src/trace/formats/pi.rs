//! pi's events: its session, `~/.pi/agent/sessions/PROJECT/*.jsonl`, and what `pi --mode json` prints.
//!
//! Both begin with the same header and hold the same messages. The stream also repeats each message as it grows.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::messages::events::{Block, blocks};
use super::messages::tools::ErrorFlag;
use super::recognition::{Recognition, RecordOutline};
use super::spec::{FormatKind, FormatSpec, LineProof, LongestLine, ReadTool};
use super::text::{after_elements, leading_number, split_last_line};
use super::{FormatReader, RecordKind, usual_tools};
use crate::trace::event::{EventPart, Field, join_lines, parse};
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, PromptSource, ResultText, TextLayout, TokenUsage};

/// The description of pi's events.
pub static SPEC: FormatSpec = FormatSpec {
    name: "pi-events",
    kind: FormatKind::Session,
    recognition: Recognition::ByShape(recognises),
    new_reader: || Box::<EventReader>::default(),
    line_proof: LineProof::Included,
    read_tool: Some(ReadTool {
        shows_line_past_end: true,
        shortened_line_mark: None,
    }),
    longest_line: LongestLine::Bytes(50 << 10),
    keeps_comments: true,
    subagent_folder: None,
    send_back_decision: "block",
    is_written_late: false,
};

/// How the errors begin which say that the call did not run.
const REFUSALS: &[&str] = &[
    "Validation failed for tool",
    "Skipped due to",
    "Tool execution was blocked",
];

fn recognises(record: &RecordOutline<'_>) -> bool {
    match record.record_type() {
        "session" => record.has("cwd"),
        "message" | "message_end" => record.has("message") && !record.has("sessionId"),
        _ => false,
    }
}

#[derive(Default)]
struct EventReader {
    /// For each read that lacks its result, the line at which it starts.
    first_lines: BTreeMap<usize, u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Event<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    id: Field<'a>,
    cwd: Field<'a>,
    timestamp: Field<'a>,
    parent_session: Field<'a>,
    branched_from: Field<'a>,
    message: EventPart<'a, Message<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Message<'a> {
    #[serde(borrow)]
    role: Field<'a>,
    content: EventPart<'a, Block<'a>>,
    timestamp: Field<'a>,
    stop_reason: Field<'a>,
    usage: Field<'a>,
    tool_call_id: Field<'a>,
    is_error: Field<'a>,
    command: Field<'a>,
    output: Field<'a>,
    exit_code: Field<'a>,
    truncated: Field<'a>,
}

/// A message's `usage`, or the arguments of a read.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Numbers<'a> {
    #[serde(borrow)]
    input: Field<'a>,
    output: Field<'a>,
    cache_read: Field<'a>,
    cache_write: Field<'a>,
    offset: Field<'a>,
}

impl FormatReader for EventReader {
    fn read_record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let event: Event = parse(json)?;
        recorder.note_time(event.timestamp);
        match &*event.r#type.text_or_empty() {
            "session" => {
                recorder.note_session(event.id.string(), event.cwd.string());
                if event.parent_session.or(event.branched_from).is_present() {
                    recorder.mark_begins_midway();
                }
            }
            "message" | "message_end" => self.read_message(event.message.object(), recorder),
            "compaction" => recorder.note_compaction(),
            "message_update" | "tool_execution_update" => {}
            _ => return Some(RecordKind::Unknown),
        }
        Some(RecordKind::Known)
    }
}

impl EventReader {
    fn read_message(&mut self, mut message: Message<'_>, recorder: &mut Recorder<'_>) {
        recorder.note_time(message.timestamp);
        let blocks = blocks(std::mem::take(&mut message.content), recorder);
        let text = join_lines(blocks.iter().filter_map(|block| block.text.text()));
        match &*message.role.text_or_empty() {
            "user" => recorder.add_prompt(PromptSource::Person, after_elements(&text, &["skill", "file"])),
            "assistant" => self.read_model_message(&message, &blocks, &text, recorder),
            "toolResult" => self.read_result(&message, &text, recorder),
            "bashExecution" => read_user_command(&message, recorder),
            "custom" | "hookMessage" | "branchSummary" | "compactionSummary" | "system" => {}
            _ => recorder.note_unusable("role"),
        }
    }

    fn read_model_message(
        &mut self,
        message: &Message<'_>,
        blocks: &[Block<'_>],
        text: &str,
        recorder: &mut Recorder<'_>,
    ) {
        // The calls of a message that was broken off are never run.
        if matches!(&*message.stop_reason.text_or_empty(), "error" | "aborted") {
            recorder.note_interruption();
            return;
        }
        recorder.start_turn(None);
        recorder.add_usage(usage(&message.usage.object()));

        let mut calls = blocks
            .iter()
            .filter(|block| block.r#type.text_or_empty() == "toolCall")
            .peekable();
        if calls.peek().is_none() {
            recorder.set_answer(text);
            recorder.complete_run();
        }
        for block in calls {
            let (id, tool) = (block.id.text_or_empty(), block.name.text_or_empty());
            let call = recorder.add_call(usual_tools::call(&id, &tool, block.arguments));
            if let CallAction::Read { .. } = recorder.action(call) {
                let offset = block.arguments.object::<Numbers>().offset.number();
                self.first_lines.insert(call, offset.unwrap_or(1).max(1));
            }
        }
    }

    fn read_result(&mut self, message: &Message<'_>, text: &str, recorder: &mut Recorder<'_>) {
        let Some(call) = recorder.pair_result(&message.tool_call_id.text_or_empty()) else {
            return;
        };
        let (outcome, text) = match ErrorFlag::from_field(message.is_error) {
            ErrorFlag::Clear => (CallOutcome::Succeeded, text),
            ErrorFlag::Set => split_error(text),
            ErrorFlag::Unreadable => (CallOutcome::Unconfirmed, text),
        };

        let (before, last_line) = split_last_line(text);
        let is_cut = last_line.starts_with("[Showing l") || last_line.ends_with(" to continue.]");
        let mut output = match text {
            _ if is_cut => ResultText::partial(before),
            "(no output)" => ResultText::plain(""),
            _ => ResultText::plain(text),
        };
        if let Some(first) = self.first_lines.remove(&call) {
            output.layout = TextLayout::Bare { first, total: None };
        }
        recorder.add_result(call, outcome, &output);
    }
}

/// The outcome that an error tells of, and what the tool printed before it.
fn split_error(text: &str) -> (CallOutcome, &str) {
    let (before, last_line) = split_last_line(text);
    let is_unknown_tool = before.is_empty() && text.starts_with("Tool ") && text.ends_with(" not found");
    if let Some(code) = last_line.strip_prefix("Command exited with code ") {
        (CallOutcome::from_exit_code(leading_number(code)), before)
    } else if matches!(last_line, "Command aborted" | "Operation aborted") {
        (CallOutcome::Unconfirmed, before)
    } else if is_unknown_tool || REFUSALS.iter().any(|start| text.starts_with(start)) {
        (CallOutcome::Blocked, text)
    } else {
        (CallOutcome::Failed, text)
    }
}

fn read_user_command(message: &Message<'_>, recorder: &mut Recorder<'_>) {
    let command = message.command.text_or_empty().into_owned();
    let call = recorder.add_user_command("", CallAction::Shell { command }, None);
    let printed = message.output.text_or_empty();
    let output = if message.truncated.is_true() {
        ResultText::partial(&printed)
    } else {
        ResultText::unproven(&printed)
    };
    recorder.add_result(call, CallOutcome::from_exit_code(message.exit_code.number()), &output);
}

fn usage(tokens: &Numbers<'_>) -> TokenUsage {
    let cached = tokens.cache_read.count();
    let fresh = tokens.input.count().saturating_add(tokens.cache_write.count());
    TokenUsage {
        input: fresh.saturating_add(cached),
        cached,
        output: tokens.output.count(),
    }
}
