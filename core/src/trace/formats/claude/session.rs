//! Claude Code's session, `~/.claude/projects/PROJECT/ID.jsonl`.

use super::{LONGEST_LINE, READ_TOOL, record_result};
use crate::trace::formats::FormatReader;
use crate::trace::formats::messages::events::CachedTokens;
use crate::trace::formats::messages::{DetailsPlace, MessageDialect, MessageReader, is_message};
use crate::trace::formats::recognition::{Recognition, RecordOutline};
use crate::trace::formats::spec::{FormatKind, FormatSpec, LineProof};

/// The description of Claude Code's session.
pub static SPEC: FormatSpec = FormatSpec {
    name: "claude-code-session",
    kind: FormatKind::Session,
    recognition: Recognition::ByShape(recognises),
    new_reader,
    line_proof: LineProof::Included,
    read_tool: Some(READ_TOOL),
    longest_line: LONGEST_LINE,
    keeps_comments: true,
    subagent_folder: None,
    send_back_decision: "block",
    is_written_late: false,
};

fn recognises(record: &RecordOutline<'_>) -> bool {
    // A session that begins midway may begin with a row that is no message, and only that row shows it.
    (is_message(record) || record.has("parentUuid")) && record.has("sessionId")
}

fn new_reader() -> Box<dyn FormatReader> {
    Box::new(MessageReader::new(MessageDialect {
        kind: SPEC.kind,
        details: DetailsPlace::Event,
        cached_tokens: CachedTokens::BesideInput,
        on_result: Box::new(record_result),
        on_message_without_call: None,
    }))
}
