//! The records of agentkit's own write of a selection, and of what it then read there. No model did either.

use serde::Serialize;

use super::{Document, HandoffProblem, HandoffProblemCode, Preview};
use crate::base::digest::Digest;
use crate::base::json::{self, Value};

const ACTOR: &str = "agentkit";

#[derive(Serialize)]
pub struct Registration<'a> {
    actor: &'static str,
    file: &'a Document,
    selection: Value,
    outcome: Progress,
    error: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Progress {
    Attempted,
    Written,
    Failed,
}

#[derive(Serialize)]
pub struct Readback<'a> {
    actor: &'static str,
    file: &'a Document,
    /// Null if the file holds no JSON.
    selection: Option<Value>,
    digest: Digest,
    matches: bool,
}

impl<'a> Registration<'a> {
    pub const FILE: &'static str = "selection-registration.json";

    /// Stored before the write, so that none goes unrecorded.
    pub fn attempted(preview: &'a Preview) -> Self {
        Self {
            actor: ACTOR,
            file: &preview.file,
            selection: preview.content(),
            outcome: Progress::Attempted,
            error: None,
        }
    }

    pub fn ended(self, error: Option<&'a str>) -> Self {
        Self {
            outcome: if error.is_some() {
                Progress::Failed
            } else {
                Progress::Written
            },
            error,
            ..self
        }
    }
}

impl<'a> Readback<'a> {
    pub const FILE: &'static str = "selection-readback.json";

    pub fn of(preview: &'a Preview, found: &[u8]) -> Self {
        let selection = json::parse(found).ok();
        let matches = selection == Some(preview.content());
        Self {
            actor: ACTOR,
            file: &preview.file,
            selection,
            digest: Digest::of_bytes(found),
            matches,
        }
    }

    pub fn problem(&self) -> Option<HandoffProblem> {
        let detail = format!("{} does not hold what was written", self.file);
        (!self.matches).then(|| HandoffProblem::new(HandoffProblemCode::ReadbackMismatch, detail))
    }
}
