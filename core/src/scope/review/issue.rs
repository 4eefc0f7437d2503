//! One fault of a review report.

use serde::Serialize;

use crate::scope::TraceFailure;

/// One fault of a review report, as a code and as a sentence.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReviewIssue {
    pub code: TraceFailure,
    pub detail: String,
}

impl ReviewIssue {
    pub(super) fn new(code: TraceFailure, detail: impl ToString) -> Self {
        Self {
            code,
            detail: detail.to_string(),
        }
    }
}
