//! The session of earlier versions of Gemini CLI, `~/.gemini/tmp/PROJECT/chats/session-*.json`.
//!
//! It is one JSON document, whose messages are the rows of a later session.

use serde::Deserialize;

use super::session::{self, SessionReader};
use crate::trace::event::{Field, parse};
use crate::trace::formats::document::{DocumentWalk, objects};
use crate::trace::formats::recognition::{Recognition, RecordOutline};
use crate::trace::formats::spec::FormatSpec;
use crate::trace::formats::{FormatReader, RecordKind};
use crate::trace::recorder::Recorder;

/// The description of Gemini CLI's session in one document.
pub static SPEC: FormatSpec = FormatSpec {
    name: "gemini-chat",
    recognition: Recognition::ByShape(recognises),
    new_reader: || Box::new(ChatReader),
    ..session::SPEC
};

fn recognises(record: &RecordOutline<'_>) -> bool {
    record.has("projectHash") && record.has("messages")
}

struct ChatReader;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Chat<'a> {
    #[serde(borrow)]
    session_id: Field<'a>,
    kind: Field<'a>,
    messages: Field<'a>,
}

impl FormatReader for ChatReader {
    fn read_record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let chat: Chat = parse(json)?;
        if !chat.messages.is_present() {
            return Some(RecordKind::Unknown);
        }
        recorder.note_session(chat.session_id.string(), None);
        if chat.kind.text_or_empty() == "subagent" {
            recorder.mark_delegated();
        }

        let mut walk = DocumentWalk::new(json);
        let mut rows = SessionReader::default();
        for message in objects(chat.messages, "messages", recorder) {
            walk.visit(message, recorder);
            rows.read_record(message.json()?, recorder)?;
        }
        Some(RecordKind::Known)
    }
}
