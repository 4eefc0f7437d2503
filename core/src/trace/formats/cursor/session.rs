//! Cursor's transcript, `~/.cursor/projects/PROJECT/agent-transcripts/ID/ID.jsonl`.
//!
//! It has no results, so every call is unconfirmed. Some versions leave out the calls too.

use serde::Deserialize;

use super::Message;
use crate::trace::PromptSource;
use crate::trace::event::{EventPart, Field, join_lines, parse};
use crate::trace::formats::messages::events::blocks;
use crate::trace::formats::recognition::{Recognition, RecordOutline};
use crate::trace::formats::spec::{FormatKind, FormatSpec, LineProof, LongestLine};
use crate::trace::formats::text::between;
use crate::trace::formats::{FormatReader, RecordKind, usual_tools};
use crate::trace::recorder::{CallOutcome, Recorder};

/// The description of Cursor's transcript.
pub static SPEC: FormatSpec = FormatSpec {
    name: "cursor-session",
    kind: FormatKind::Session,
    recognition: Recognition::ByShape(recognises),
    new_reader: || Box::new(SessionReader),
    line_proof: LineProof::OnlyIn("a trace of another agent"),
    read_tool: None,
    longest_line: LongestLine::Bytes(usize::MAX),
    keeps_comments: true,
    subagent_folder: None,
    send_back_decision: "block",
    is_written_late: false,
};

/// What Cursor puts in the place of the model's thoughts.
const HIDDEN_THOUGHTS: &str = "[REDACTED]";

fn recognises(record: &RecordOutline<'_>) -> bool {
    record.record_type().is_empty() && record.has("role") && record.has("message")
}

struct SessionReader;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Row<'a> {
    #[serde(borrow)]
    role: Field<'a>,
    message: EventPart<'a, Message<'a>>,
}

impl FormatReader for SessionReader {
    fn read_record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let row: Row = parse(json)?;
        // No call that is absent proves anything, as in a session whose start is missing.
        recorder.mark_begins_midway();
        if !row.role.is_present() {
            return Some(RecordKind::Unknown);
        }
        if row.message.is_unusable_object() {
            recorder.note_unusable("message");
        }

        let blocks = blocks(row.message.object().content, recorder);
        let text = join_lines(blocks.iter().filter_map(|block| block.text.text()));
        let role = row.role.text_or_empty();
        if role != "assistant" && role != "user" {
            recorder.note_unusable("role");
        }
        if role != "assistant" {
            let words = between(&text, "<user_query>", "</user_query>").unwrap_or(&text);
            recorder.add_prompt(PromptSource::Person, words);
            return Some(RecordKind::Known);
        }

        let words = text.trim_end().trim_end_matches(HIDDEN_THOUGHTS).trim_end();
        if !words.is_empty() {
            recorder.set_answer(words);
            recorder.complete_run();
        }
        for block in blocks.iter().filter(|block| block.is_call()) {
            let tool = block.name.text_or_empty();
            let call = recorder.add_call_at(recorder.place(), usual_tools::call("", &tool, block.input));
            // It is not waiting for its result, which is never stored.
            recorder.set_outcome(call, CallOutcome::Unconfirmed);
        }
        Some(RecordKind::Known)
    }
}
