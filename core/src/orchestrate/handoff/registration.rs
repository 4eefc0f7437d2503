//! The records of agentkit's own write of a selection, and of what it then read there. No model did either.

use serde::Serialize;

use super::problem::{HandoffProblem, HandoffProblemCode};
use super::selection::SelectionPreview;
use super::task::DocumentPath;
use crate::base::digest::Digest;
use crate::base::json::{self, Value};

const ACTOR: &str = "agentkit";

/// The record of the write of a selection.
#[derive(Serialize)]
pub struct SelectionRegistration<'a> {
    actor: &'static str,
    file: &'a DocumentPath,
    selection: Value,
    outcome: WriteOutcome,
    error: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum WriteOutcome {
    Attempted,
    Written,
    Failed,
}

/// The record of what a selection's file held after it was written.
#[derive(Serialize)]
pub struct SelectionReadback<'a> {
    actor: &'static str,
    file: &'a DocumentPath,
    /// Null if the file holds no JSON.
    selection: Option<Value>,
    digest: Digest,
    matches: bool,
}

impl<'a> SelectionRegistration<'a> {
    /// The record that is stored before the write, so that none goes unrecorded.
    pub fn attempted(preview: &'a SelectionPreview) -> Self {
        Self {
            actor: ACTOR,
            file: &preview.file,
            selection: preview.content(),
            outcome: WriteOutcome::Attempted,
            error: None,
        }
    }

    /// The record of a write that succeeded.
    pub fn written(mut self) -> Self {
        self.outcome = WriteOutcome::Written;
        self
    }

    /// The record of a write that failed.
    pub fn failed(mut self, error: impl ToString) -> Self {
        self.outcome = WriteOutcome::Failed;
        self.error = Some(error.to_string());
        self
    }
}

impl<'a> SelectionReadback<'a> {
    /// Holds the bytes that were `found` in the file against the selection.
    pub fn new(preview: &'a SelectionPreview, found: &[u8]) -> Self {
        let selection = json::parse(found).ok();
        Self {
            actor: ACTOR,
            file: &preview.file,
            matches: selection == Some(preview.content()),
            selection,
            digest: Digest::of_bytes(found),
        }
    }

    /// The problem that the file does not hold the selection, if so.
    pub fn problem(&self) -> Option<HandoffProblem> {
        if self.matches {
            return None;
        }
        let detail = format!("{} does not hold what was written", self.file);
        Some(HandoffProblem::new(HandoffProblemCode::ReadbackMismatch, detail))
    }
}
