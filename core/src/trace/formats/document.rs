//! Going through a trace that is one JSON document, so that each of its parts stands at its own line.

use crate::trace::event::Field;
use crate::trace::recorder::Recorder;

/// A place in a document, which only moves forward.
pub struct DocumentWalk<'a> {
    /// The text from that place on.
    rest: &'a str,
}

impl<'a> DocumentWalk<'a> {
    pub fn new(document: &'a str) -> Self {
        Self { rest: document }
    }

    /// Makes `part`, which is a value inside the document, the recorder's present record.
    pub fn visit(&mut self, part: Field<'a>, recorder: &mut Recorder<'_>) {
        let start = part.json().map(|json| json.as_ptr().addr());
        let distance = start.and_then(|start| start.checked_sub(self.rest.as_ptr().addr()));
        let mut lines = 0;
        if let Some((passed, rest)) = distance.and_then(|distance| self.rest.split_at_checked(distance)) {
            lines = memchr::memchr_iter(b'\n', passed.as_bytes()).count();
            self.rest = rest;
        }
        recorder.start_part(u32::try_from(lines).unwrap_or(u32::MAX));
    }
}

/// The objects in the list `field`, however many they are. Anything else in its place, or in it, is noted by `name`.
pub fn objects<'a>(field: Field<'a>, name: &'static str, recorder: &mut Recorder<'_>) -> Vec<Field<'a>> {
    if !field.is_present() {
        return Vec::new();
    }
    let Some(mut items) = field.read::<Vec<Field>>() else {
        recorder.note_unusable(name);
        return Vec::new();
    };
    let count = items.len();
    items.retain(|item| item.json().is_some_and(|json| json.starts_with('{')));
    if items.len() < count {
        recorder.note_unusable(name);
    }
    items
}
