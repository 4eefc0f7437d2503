//! opencode's session, as `opencode export` prints it in version 1. It is one JSON document.

use serde::Deserialize;

use super::{Part, PartReader, stream};
use crate::trace::PromptSource;
use crate::trace::event::{Field, join_lines, parse};
use crate::trace::formats::document::{DocumentWalk, objects};
use crate::trace::formats::recognition::{Recognition, RecordOutline};
use crate::trace::formats::spec::{FormatKind, FormatSpec};
use crate::trace::formats::{FormatReader, RecordKind};
use crate::trace::recorder::Recorder;

/// The description of opencode's exported session.
pub static SPEC: FormatSpec = FormatSpec {
    name: "opencode-export",
    kind: FormatKind::Session,
    recognition: Recognition::ByShape(recognises),
    new_reader: || Box::new(ExportReader),
    ..stream::SPEC
};

fn recognises(record: &RecordOutline<'_>) -> bool {
    record.has("info") && record.has("messages")
}

struct ExportReader;

/// The whole session, or one of its messages.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Container<'a> {
    #[serde(borrow)]
    info: Field<'a>,
    messages: Field<'a>,
    parts: Field<'a>,
}

/// The `info` of either, or the `time` in it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Info<'a> {
    #[serde(borrow)]
    id: Field<'a>,
    #[serde(rename = "parentID")]
    parent_id: Field<'a>,
    directory: Field<'a>,
    role: Field<'a>,
    summary: Field<'a>,
    error: Field<'a>,
    time: Field<'a>,
    updated: Field<'a>,
}

impl FormatReader for ExportReader {
    fn read_record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let session: Container = parse(json)?;
        if !session.messages.is_present() {
            return Some(RecordKind::Unknown);
        }
        let info: Info = session.info.object();
        recorder.note_session(info.id.string(), info.directory.string());
        recorder.note_time(info.time.object::<Info>().updated);
        if info.parent_id.is_present() {
            recorder.mark_delegated();
        }

        let mut walk = DocumentWalk::new(json);
        for message in objects(session.messages, "messages", recorder) {
            walk.visit(message, recorder);
            read_message(&message.object(), &mut walk, recorder);
        }
        Some(RecordKind::Known)
    }
}

fn read_message<'a>(message: &Container<'a>, walk: &mut DocumentWalk<'a>, recorder: &mut Recorder<'_>) {
    let info: Info = message.info.object();
    let parts = objects(message.parts, "parts", recorder);
    match &*info.role.text_or_empty() {
        "user" => read_user_message(&parts, recorder),
        "assistant" if info.summary.is_true() => recorder.note_compaction(),
        "assistant" => {
            read_model_message(&parts, walk, recorder);
            if info.error.is_present() {
                recorder.note_interruption();
            }
        }
        _ => recorder.note_unusable("role"),
    }
}

fn read_user_message(parts: &[Field<'_>], recorder: &mut Recorder<'_>) {
    let parts = parts.iter().map(|part| part.object::<Part>());
    let words = join_lines(
        parts
            .filter(|part| !part.synthetic.is_true())
            .filter_map(|part| part.text.text()),
    );
    if words.is_empty() {
        recorder.note_user_action();
    } else {
        recorder.add_prompt(PromptSource::Person, &words);
    }
}

fn read_model_message<'a>(parts: &[Field<'a>], walk: &mut DocumentWalk<'a>, recorder: &mut Recorder<'_>) {
    let mut reader = PartReader::default();
    for &field in parts {
        walk.visit(field, recorder);
        let part: Part = field.object();
        match &*recorder.required_text(part.r#type, "type") {
            "step-start" => reader.start_step(recorder),
            "tool" => reader.read_call(part, recorder),
            "text" => reader.read_text(&part, recorder),
            "step-finish" => PartReader::finish_step(&part, recorder),
            _ => {}
        }
    }
}
