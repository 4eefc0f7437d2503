//! opencode's stream, which `opencode run --format json` prints in versions 1 and 2.
//!
//! It has one event for each finished call, and none at the end.

use serde::Deserialize;

use super::{Part, PartReader};
use crate::trace::event::{EventPart, Field, parse};
use crate::trace::formats::recognition::Recognition;
use crate::trace::formats::spec::{FormatKind, FormatSpec, LineProof, LongestLine, ReadTool};
use crate::trace::formats::{FormatReader, RecordKind};
use crate::trace::recorder::Recorder;

/// The description of opencode's stream.
pub static SPEC: FormatSpec = FormatSpec {
    name: "opencode-stream",
    kind: FormatKind::Stream,
    recognition: Recognition::ByKey("sessionID"),
    new_reader: || Box::<StreamReader>::default(),
    line_proof: LineProof::Included,
    read_tool: Some(ReadTool {
        shows_line_past_end: false,
        shortened_line_mark: Some("... (line truncated to 2000 chars)"),
    }),
    longest_line: LongestLine::Utf16Units(2000),
    keeps_comments: true,
    subagent_folder: None,
    send_back_decision: "block",
    is_written_late: false,
};

#[derive(Default)]
struct StreamReader {
    parts: PartReader,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    #[serde(rename = "sessionID")]
    session_id: Field<'a>,
    timestamp: Field<'a>,
    part: EventPart<'a, Part<'a>>,
}

impl FormatReader for StreamReader {
    fn read_record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let event: Event = parse(json)?;
        let part = event.part.object();
        recorder.note_session(event.session_id.string(), None);
        recorder.note_time(event.timestamp);

        match &*event.r#type.text_or_empty() {
            "step_start" => self.parts.start_step(recorder),
            "tool_use" => self.parts.read_call(part, recorder),
            "text" => self.parts.read_text(&part, recorder),
            "step_finish" => PartReader::finish_step(&part, recorder),
            "error" => recorder.fail_run(),
            _ => return Some(RecordKind::Unknown),
        }
        Some(RecordKind::Known)
    }
}
