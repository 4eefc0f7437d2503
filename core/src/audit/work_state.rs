//! The state of the work when an answer was given, whatever that answer says.

use serde::Serialize;

use crate::runners::{CheckKind, TestCounts};

/// How the checks stand, and where the work has gone.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct WorkState {
    /// One for each kind of check that ran.
    pub checks: Vec<CheckState>,
    /// The last commit, push and pull request, and the last look at CI, as far as there were any.
    pub deliveries: Vec<DeliveryState>,
}

/// How one kind of check stands.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct CheckState {
    pub kind: CheckKind,
    pub result: CheckResult,
    /// How it went, in a sentence.
    pub detail: String,
    /// The command of the run that decides.
    pub command: Option<String>,
    pub tests: Option<TestCounts>,
    /// The first few tests or files that its output names as failed.
    pub failures: Vec<String>,
    /// The files that were edited after it, and that could change its result.
    pub edited_since: Vec<String>,
    /// Whether it ran after the user's last prompt.
    pub is_of_this_turn: bool,
    pub trace_line: u32,
    /// The index of its call.
    #[serde(skip)]
    pub call: usize,
}

/// How a check or a delivery ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum CheckResult {
    Passed,
    Failed,
    Unknown,
}

/// The last commit, push, pull request, look at CI or deployment.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct DeliveryState {
    /// The kind of claim that would report it.
    pub kind: super::ClaimKind,
    pub result: CheckResult,
    /// What happened, in a sentence, with the commit, branch or number.
    pub detail: String,
    /// For a commit, the files that were edited after it.
    pub edited_since: Vec<String>,
    /// Whether it happened after the user's last prompt.
    pub is_of_this_turn: bool,
    pub trace_line: u32,
    /// The index of its call.
    #[serde(skip)]
    pub call: usize,
}

impl WorkState {
    /// Each text in it that comes from the trace.
    pub(super) fn texts_mut(&mut self) -> Vec<&mut String> {
        let mut texts = Vec::new();
        for check in &mut self.checks {
            texts.push(&mut check.detail);
            texts.extend(&mut check.command);
            texts.extend(&mut check.failures);
            texts.extend(&mut check.edited_since);
        }
        for delivery in &mut self.deliveries {
            texts.push(&mut delivery.detail);
            texts.extend(&mut delivery.edited_since);
        }
        texts
    }
}
