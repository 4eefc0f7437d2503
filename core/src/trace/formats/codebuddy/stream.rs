//! CodeBuddy's stream, which `codebuddy --print --output-format stream-json` prints. Its events are in `messages`.

use super::{LONGEST_LINE, READ_TOOL, record_result};
use crate::trace::CallAction;
use crate::trace::formats::messages::events::CachedTokens;
use crate::trace::formats::messages::{
    DetailsPlace, MessageDialect, MessageReader, is_later_stream_event, is_stream_start, tools,
};
use crate::trace::formats::recognition::{Recognition, RecordOutline};
use crate::trace::formats::spec::{FormatKind, FormatSpec, LineProof};
use crate::trace::formats::{FormatReader, cursor};
use crate::trace::recorder::{CallOutcome, NewCall, Recorder};

/// The description of CodeBuddy's stream.
pub static SPEC: FormatSpec = FormatSpec {
    name: "codebuddy-stream",
    kind: FormatKind::Stream,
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

/// Claude Code's stream has the same events, but a `claude_code_version` in the first, and no `__timestamp` in the others.
fn recognises(record: &RecordOutline<'_>) -> bool {
    if is_stream_start(record) {
        return !record.has("claude_code_version") && !cursor::stream::recognises(record);
    }
    is_later_stream_event(record) && record.has("__timestamp")
}

fn new_reader() -> Box<dyn FormatReader> {
    Box::new(MessageReader::new(MessageDialect {
        kind: SPEC.kind,
        details: DetailsPlace::Block,
        cached_tokens: CachedTokens::InInput,
        on_result: Box::new(record_result),
        // CodeBuddy words its own errors as the model's text, so only a call or a good end shows that the model spoke.
        on_message_without_call: Some(record_refused_write),
    }))
}

/// Records a write that was refused because its tool was not offered, if `text` tells of one.
///
/// All that CodeBuddy keeps of such a call is a sentence. Only a write is known by its tool's name alone.
fn record_refused_write(id: &str, text: &str, recorder: &mut Recorder<'_>) {
    let Some(tool) = missing_tool(text) else {
        return;
    };
    let action = tools::action(tool, None);
    if !matches!(action, CallAction::Write { .. }) {
        return;
    }

    recorder.add_call(NewCall {
        id,
        tool,
        action,
        cwd: None,
    });
    if let Some(call) = recorder.pair_result(id) {
        recorder.set_outcome(call, CallOutcome::Blocked);
    }
}

fn missing_tool(text: &str) -> Option<&str> {
    text.strip_prefix("Tool \"")?
        .strip_suffix("\" does not exist in the current tool set.")
}
