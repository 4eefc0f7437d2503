//! What can go wrong in a handoff.

use serde::{Deserialize, Serialize};

use crate::base::field::word;
use crate::base::terminal::some_of;
use crate::scope::review::ReviewIssue;
use crate::scope::{ReadCoverage, TraceFailure};
use crate::trace::ProjectPath;

/// One reason why a handoff did not pass.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct HandoffProblem {
    /// A failure of the trace checks, or one of the handoff's own.
    pub code: String,
    pub detail: String,
}

crate::words! {
    /// The problems that only a handoff has, besides the failures of the trace checks.
    pub enum HandoffProblemCode {
        ProcessFailed,
        SessionNotFresh,
        ReferenceOutsideTask,
        EarlierFindingMismatch,
        RoundsExhausted,
        UnexpectedChange,
        InputChanged,
        AuthorizationStale,
        CompanionUnknown,
        ActionFailed,
        ReadbackMismatch,
    }
}

impl HandoffProblem {
    /// A problem of the handoff's own.
    pub fn new(code: HandoffProblemCode, detail: impl ToString) -> Self {
        Self {
            code: word(&code),
            detail: detail.to_string(),
        }
    }

    /// A failure of a trace check.
    pub(super) fn from_failure(failure: TraceFailure, detail: impl ToString) -> Self {
        Self {
            code: word(&failure),
            detail: detail.to_string(),
        }
    }

    /// A failure of a trace check, with the paths that it is about as its detail.
    pub(super) fn with_paths(failure: TraceFailure, required: &[ReadCoverage], forbidden: &[ProjectPath]) -> Self {
        let paths: Vec<&str> = match failure {
            TraceFailure::RequiredReadMissing
            | TraceFailure::RequiredReadIncomplete
            | TraceFailure::ReadContentMismatch => {
                let causing = required.iter().filter(|file| file.causes(failure));
                causing.map(|file| &*file.path).collect()
            }
            TraceFailure::ForbiddenSourceRead => forbidden.iter().map(|path| &**path).collect(),
            _ => Vec::new(),
        };
        Self::from_failure(failure, some_of(paths))
    }

    /// A fault of a review report.
    pub(super) fn from_issue(issue: &ReviewIssue) -> Self {
        Self::from_failure(issue.code, &issue.detail)
    }

    /// The problem that these paths have changed, if there are any.
    pub(super) fn unexpected_changes(paths: &[String], circumstance: &str) -> Option<Self> {
        if paths.is_empty() {
            return None;
        }
        let detail = format!("changed {}, {circumstance}", some_of(paths));
        Some(Self::new(HandoffProblemCode::UnexpectedChange, detail))
    }

    /// Whether it is a fault of a reviewer's answer, which other words can mend.
    pub(super) fn is_about_the_answer(&self) -> bool {
        self.code.starts_with("review_")
            || self.code == word(&HandoffProblemCode::ReferenceOutsideTask)
            || self.code == word(&HandoffProblemCode::EarlierFindingMismatch)
    }
}
