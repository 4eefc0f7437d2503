//! What the two execution checks have in common: a list of attempts, and named checks that add up to a status.

use serde::{Serialize, Serializer};

use super::trace_health::format_advice;
use super::{ReportBlock, TraceFailure};
use crate::base::lists::distinct;
use crate::trace::{Call, CallStatus, Trace};

/// The calls of a run, and what each named check made of them.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Judgement"))]
#[serde(rename_all = "camelCase")]
pub struct ExecutionReport {
    format: &'static str,
    pub passed: bool,
    status: ExecutionStatus,
    pub failures: Vec<TraceFailure>,
    /// Which file to check instead, if this format cannot prove enough.
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    /// Always false: no check stands in for a person.
    human_approval: bool,
    attempts: Vec<CallAttempt>,
    #[serde(serialize_with = "by_name")]
    #[cfg_attr(
        feature = "schema",
        schemars(with = "std::collections::BTreeMap<String, NamedCheck>")
    )]
    checks: Vec<NamedCheck>,
}

/// One call of the run, and how it ended.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CallAttempt {
    pub tool: String,
    /// A skill's name, a whole command, a path, or nothing.
    pub subject: String,
    pub status: CallStatus,
    tool_call_id: String,
    trace_line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
}

/// One part of an execution check, such as `reads`, and its failures.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NamedCheck {
    #[serde(skip)]
    name: &'static str,
    status: CheckStatus,
    failures: Vec<TraceFailure>,
    /// Whether its failure asks for a person, and does not fail the run.
    #[serde(skip)]
    is_advisory: bool,
}

/// What the named checks add up to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
enum ExecutionStatus {
    ChecksPassed,
    NeedsReview,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
enum CheckStatus {
    Passed,
    Failed,
    NotCheckedLegacy,
}

impl ExecutionReport {
    pub(super) fn new(
        format: &'static str,
        trace: &Trace,
        attempts: Vec<CallAttempt>,
        checks: Vec<NamedCheck>,
    ) -> Self {
        let status = if checks.iter().any(NamedCheck::fails_the_run) {
            ExecutionStatus::Failed
        } else if checks.iter().all(|check| check.status == CheckStatus::Passed) {
            ExecutionStatus::ChecksPassed
        } else {
            ExecutionStatus::NeedsReview
        };
        Self {
            format,
            passed: status == ExecutionStatus::ChecksPassed,
            status,
            failures: distinct(checks.iter().flat_map(|check| check.failures.iter().copied())),
            detail: format_advice(trace),
            human_approval: false,
            attempts,
            checks,
        }
    }
}

impl CallAttempt {
    /// The attempt as the trace shows it, with no operation.
    pub fn new(call: &Call, subject: String) -> Self {
        Self {
            tool: call.tool.clone(),
            subject,
            status: call.status,
            tool_call_id: call.id.clone(),
            trace_line: call.called.line,
            operation: None,
        }
    }
}

impl NamedCheck {
    /// A check that fails the run if it has any failure.
    pub fn new(name: &'static str, failures: Vec<TraceFailure>) -> Self {
        let status = if failures.is_empty() {
            CheckStatus::Passed
        } else {
            CheckStatus::Failed
        };
        Self {
            name,
            status,
            failures,
            is_advisory: false,
        }
    }

    /// Makes its failure ask for a person, and not fail the run.
    pub fn advisory(mut self) -> Self {
        self.is_advisory = true;
        self
    }

    /// Marks a check of the report block as not made, if that block is skipped.
    pub fn unless_skipped(mut self, block: ReportBlock) -> Self {
        if block == ReportBlock::Skipped {
            self.status = CheckStatus::NotCheckedLegacy;
            self.failures.clear();
        }
        self
    }

    fn fails_the_run(&self) -> bool {
        self.status == CheckStatus::Failed && !self.is_advisory
    }
}

fn by_name<S: Serializer>(checks: &[NamedCheck], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(checks.iter().map(|check| (check.name, check)))
}
