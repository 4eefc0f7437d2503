//! Codex's stream, which holds what commands printed, but not how much of that the model was sent.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Item, usage};
use crate::trace::ResultText;
use crate::trace::event::{EventPart, Field, parse};
use crate::trace::formats::{RecordKind, Vendor};
use crate::trace::recorder::{CallOutcome, Recorder};

#[derive(Default)]
pub struct CodexStream {
    started: BTreeMap<String, usize>,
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

impl Vendor for CodexStream {
    fn record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let event: Event = parse(json)?;
        match &*event.r#type.word() {
            "thread.started" => recorder.session(event.thread_id.string(), None),
            "turn.started" => recorder.went_on(),
            "item.started" => self.item(&event.item.object(), false, recorder),
            "item.completed" => self.item(&event.item.object(), true, recorder),
            "turn.completed" => {
                recorder.total_usage(usage(event.usage));
                recorder.end(true);
            }
            "turn.failed" => recorder.end(false),
            _ => return Some(RecordKind::Unknown),
        }
        Some(RecordKind::Known)
    }
}

impl CodexStream {
    fn item(&mut self, item: &Item<'_>, is_complete: bool, recorder: &mut Recorder<'_>) {
        item.note_unusable(recorder);
        if item.r#type.word() == "agent_message" {
            recorder.turn(None);
            return recorder.say(&item.text.word(), None);
        }
        let Some((tool, action)) = item.tool() else { return };
        let id = item.id.word();
        let call = self.started.remove(&*id);
        let call = call.unwrap_or_else(|| recorder.call_at(recorder.place(), &id, &tool, action, None));
        if is_complete {
            recorder.result(
                call,
                item.outcome(),
                &ResultText::unproven(&item.aggregated_output.word()),
            );
        } else {
            recorder.settle(call, CallOutcome::Running);
            self.started.insert(id.into_owned(), call);
        }
    }
}
