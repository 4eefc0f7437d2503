//! What the two execution checks have in common: a list of attempts, and named checks that add up to a status.

use serde::{Serialize, Serializer};

use super::{IssueCode, advice, codes, trace_faults};
use crate::base::lists::distinct;
use crate::trace::{Call, CallStatus, Trace};

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CallAttempt<'a> {
    pub tool: &'a str,
    /// A skill's name, a whole command, a path, or nothing.
    pub subject: String,
    pub status: CallStatus,
    tool_call_id: &'a str,
    trace_line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<&'a str>,
}

impl<'a> CallAttempt<'a> {
    pub fn new(call: &'a Call, subject: String) -> Self {
        let (tool, tool_call_id) = (&call.tool, &call.id);
        Self {
            tool,
            subject,
            status: call.status,
            tool_call_id,
            trace_line: call.called.line,
            operation: None,
        }
    }
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ExecutionReport<'a> {
    format: &'static str,
    pub passed: bool,
    pub status: Overall,
    pub failures: Vec<IssueCode>,
    /// Which file to check instead, if this format cannot prove enough.
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    /// Always false: no check stands in for a person.
    human_approval: bool,
    attempts: Vec<CallAttempt<'a>>,
    #[serde(serialize_with = "by_name")]
    #[cfg_attr(
        feature = "schema",
        schemars(with = "std::collections::BTreeMap<String, ExecutionRuleCheck>")
    )]
    checks: Vec<ExecutionRuleCheck>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Overall {
    ChecksPassed,
    NeedsReview,
    Failed,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "NamedCheck"))]
pub struct ExecutionRuleCheck {
    #[serde(skip)]
    name: &'static str,
    status: CheckStatus,
    failures: Vec<IssueCode>,
    /// The best that the whole can be, given this check.
    #[serde(skip)]
    allows: Overall,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
enum CheckStatus {
    Passed,
    Failed,
    NotCheckedLegacy,
}

impl ExecutionRuleCheck {
    pub fn new(name: &'static str, failures: Vec<IssueCode>) -> Self {
        let (status, allows) = match failures.as_slice() {
            [] => (CheckStatus::Passed, Overall::ChecksPassed),
            _ => (CheckStatus::Failed, Overall::Failed),
        };
        Self {
            name,
            status,
            failures,
            allows,
        }
    }

    /// Its failure asks for a person, and does not fail the run.
    pub fn advisory(self) -> Self {
        Self {
            allows: self.allows.min(Overall::NeedsReview),
            ..self
        }
    }

    /// A check of the report block, which a run from before there were such blocks cannot pass.
    pub fn unless_legacy(self, is_legacy: bool) -> Self {
        let skipped = Self {
            status: CheckStatus::NotCheckedLegacy,
            failures: Vec::new(),
            allows: Overall::NeedsReview,
            ..self
        };
        if is_legacy { skipped } else { self }
    }
}

impl<'a> ExecutionReport<'a> {
    pub fn new(
        format: &'static str,
        trace: &Trace,
        attempts: Vec<CallAttempt<'a>>,
        checks: Vec<ExecutionRuleCheck>,
    ) -> Self {
        let status = checks.iter().map(|check| check.allows).max().unwrap_or(Overall::Failed);
        let failures = distinct(checks.iter().flat_map(|check| check.failures.iter().copied()));
        let passed = status == Overall::ChecksPassed;
        Self {
            format,
            passed,
            status,
            failures,
            detail: advice(trace),
            human_approval: false,
            attempts,
            checks,
        }
    }
}

/// What keeps a trace from showing a run to its end.
pub fn incompleteness(trace: &Trace) -> Vec<IssueCode> {
    [
        codes(&[(trace.final_answer().is_none(), IssueCode::NativeFinalNotProven)]),
        trace_faults(trace),
    ]
    .concat()
}

fn by_name<S: Serializer>(checks: &[ExecutionRuleCheck], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(checks.iter().map(|check| (check.name, check)))
}
