//! How a handoff ended.

use serde::Serialize;

use super::problem::HandoffProblem;
use super::round::HandoffRound;
use super::selection::SelectionPreview;
use crate::base::digest::{Digest, Seal};
use crate::base::field::Version;
use crate::base::json::{self, Value};
use crate::base::path::AbsPath;

pub(super) const SEAL: Seal = Seal("report_digest");

/// How a handoff ended. It is never a person's approval.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Handoff Report v1")
)]
pub struct HandoffReport {
    pub schema_version: Version<1>,
    pub handoff: HandoffKind,
    pub project: AbsPath,
    pub status: HandoffStatus,
    pub problems: Vec<HandoffProblem>,
    /// Where the trace, the checks and this report are kept, if anything is.
    pub folder: Option<AbsPath>,
    pub session_id: Option<String>,
    /// For `review` and `recheck`: where the review stands.
    pub review: Option<HandoffRound>,
    /// For `correct`, `act` and `reselect`: the digest that authorises it.
    pub authorization: Option<Digest>,
    /// For `correct`: a diff from the reviewer's answer to the corrected one.
    pub differences: Option<String>,
    /// For `reselect`: what the new selection would change.
    pub preview: Option<SelectionPreview>,
    /// The paths that the action or the new selection changed.
    pub changed: Vec<String>,
}

crate::words! {
    in "kebab-case":

    /// Which of the handoffs a report is of.
    pub enum HandoffKind { Review, Recheck, Correct, Act, Reselect }

    /// How a handoff ended. `passed` is about the session's evidence: a review that passes can have findings.
    pub enum HandoffStatus { Passed, Failed, NeedsHumanReview, AwaitingAgent, AwaitingAuthorization }
}

impl HandoffReport {
    /// A report with nothing but its status.
    pub(super) fn new(handoff: HandoffKind, project: &AbsPath, status: HandoffStatus) -> Self {
        Self {
            schema_version: Version,
            handoff,
            project: project.clone(),
            status,
            problems: Vec::new(),
            folder: None,
            session_id: None,
            review: None,
            authorization: None,
            differences: None,
            preview: None,
            changed: Vec::new(),
        }
    }

    /// The report of a handoff that has ended with these problems. It passes only if there is none.
    pub fn ending_with(mut self, problems: Vec<HandoffProblem>) -> Self {
        self.status = if problems.is_empty() {
            HandoffStatus::Passed
        } else {
            HandoffStatus::Failed
        };
        self.problems = problems;
        self
    }

    /// Whether nothing is wrong so far, and the handoff only waits for an agent or for the user.
    pub fn is_waiting(&self) -> bool {
        let awaits = matches!(
            self.status,
            HandoffStatus::AwaitingAgent | HandoffStatus::AwaitingAuthorization
        );
        awaits && self.problems.is_empty()
    }

    /// The report with its `report_digest`, so that a recheck can tell if it was edited.
    pub fn sealed(&self) -> Value {
        SEAL.applied(json::to_value(self))
    }
}
