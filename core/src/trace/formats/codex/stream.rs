//! Codex's stream, which `codex exec --json` prints.
//!
//! It holds what commands printed, but not how much of that the model was sent.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Item, LONGEST_LINE, usage};
use crate::trace::event::{EventPart, Field, parse};
use crate::trace::formats::recognition::{Recognition, RecordOutline};
use crate::trace::formats::spec::{FormatKind, FormatSpec, LineProof};
use crate::trace::formats::{FormatReader, RecordKind};
use crate::trace::recorder::{CallOutcome, NewCall, Recorder};

/// The description of Codex's stream.
pub static SPEC: FormatSpec = FormatSpec {
    name: "codex-stream",
    kind: FormatKind::Stream,
    recognition: Recognition::ByShape(recognises),
    new_reader: || Box::<StreamReader>::default(),
    line_proof: LineProof::OnlyIn("the session's rollout, ~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl"),
    read_tool: None,
    longest_line: LONGEST_LINE,
    keeps_comments: true,
    subagent_folder: None,
    send_back_decision: "block",
    is_written_late: false,
};

fn recognises(record: &RecordOutline<'_>) -> bool {
    match record.record_type() {
        "thread.started" | "turn.started" => true,
        "item.started" | "item.completed" => record.has("item"),
        _ => false,
    }
}

#[derive(Default)]
struct StreamReader {
    /// The calls that have started and not ended, by their item's id.
    running_calls: BTreeMap<String, usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    thread_id: Field<'a>,
    item: EventPart<'a, Item<'a>>,
    usage: Field<'a>,
}

impl FormatReader for StreamReader {
    fn read_record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let event: Event = parse(json)?;
        match &*event.r#type.text_or_empty() {
            "thread.started" => recorder.note_session(event.thread_id.string(), None),
            "turn.started" => recorder.resume_run(),
            "item.started" => {
                let item = event.item.object();
                if let Some(call) = self.read_item(&item, recorder) {
                    recorder.set_outcome(call, CallOutcome::Running);
                    self.running_calls.insert(item.id.text_or_empty().into_owned(), call);
                }
            }
            "item.completed" => {
                let item = event.item.object();
                if let Some(call) = self.read_item(&item, recorder) {
                    item.record_unproven_result(call, recorder);
                }
            }
            "turn.completed" => {
                recorder.set_total_usage(usage(event.usage));
                recorder.complete_run();
            }
            "turn.failed" => recorder.fail_run(),
            _ => return Some(RecordKind::Unknown),
        }
        Some(RecordKind::Known)
    }
}

impl StreamReader {
    /// Records the model's words or the call that an item tells of. Returns the index of the call, if it is one.
    fn read_item(&mut self, item: &Item<'_>, recorder: &mut Recorder<'_>) -> Option<usize> {
        item.note_unusable_fields(recorder);
        if item.r#type.text_or_empty() == "agent_message" {
            recorder.start_turn(None);
            recorder.set_answer(&item.text.text_or_empty());
            return None;
        }

        let item_call = item.call()?;
        let id = item.id.text_or_empty();
        if let Some(call) = self.running_calls.remove(&*id) {
            return Some(call);
        }
        let call = NewCall {
            id: &id,
            tool: &item_call.tool,
            action: item_call.action,
            cwd: None,
        };
        Some(recorder.add_call_at(recorder.place(), call))
    }
}
