//! Read evidence: whether a run read what it had to, wrote only what it might, and read that back.

use std::collections::BTreeSet;

use serde::{Serialize, Serializer};

use super::forbidden::ForbiddenPaths;
use super::read_coverage::ReadDeadline;
use super::readback::TargetCheck;
use super::review::ReviewCheck;
use super::trace_health::{format_advice, trace_failures};
use super::{ReadCoverage, TraceFailure, TracedRun};
use crate::base::error::Invalid;
use crate::base::path::AbsPath;
use crate::trace::{Call, CallAction, CallStatus, LineSet, ProjectPath, ReadMethod};

const FORMAT: &str = "i3-read-evidence/v1";

const PROOF_SCOPE: &str = "Shows which text the tools returned and which writes were tried. \
    It does not show that the agent understood that text, nor that anyone approved the result.";

/// What a run read and wrote, held against its scope.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReadEvidence {
    format: &'static str,
    pub passed: bool,
    pub failures: Vec<TraceFailure>,
    /// Which file to check instead, if this format cannot prove reads.
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    recorded_root: Option<AbsPath>,
    pub required_read_coverage: Vec<ReadCoverage>,
    missing_reads: Vec<ProjectPath>,
    partial_reads: Vec<ProjectPath>,
    pub forbidden_reads: Vec<ProjectPath>,
    /// The paths that the scope forbids and the project lacks, if there are any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    absent_forbidden_paths: Vec<ProjectPath>,
    target_checks: Vec<TargetCheck>,
    observed_reads: Vec<ObservedCall>,
    observed_writes: Vec<ObservedCall>,
    tool_errors: Vec<ObservedCall>,
    proof_scope: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    review_quote_check: Option<ReviewCheck>,
}

/// A call, and where it stands in the trace.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct ObservedCall {
    tool: String,
    path: Option<ProjectPath>,
    event: u32,
    receipt_event: Option<u32>,
    successful: bool,
    /// For a read: the numbers of the lines that it returned, whatever their text.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "numbers_on_one_line")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<u32>>"))]
    lines: Option<LineSet>,
}

/// The answer of any check to input that it cannot judge.
#[derive(Debug, Serialize)]
pub struct UnusableInput {
    format: &'static str,
    passed: bool,
    failures: [TraceFailure; 1],
    detail: String,
}

impl ReadEvidence {
    /// Judges the reads and writes of a run.
    pub fn new(run: &TracedRun<'_>) -> Result<Self, Invalid> {
        let writes = run.possible_writes();
        let deadline = ReadDeadline::before_first(&writes);
        let required: Vec<ReadCoverage> = run
            .required
            .iter()
            .map(|path| ReadCoverage::measure(run, path, deadline, None))
            .collect();
        let target_checks = TargetCheck::all(run);
        let forbidden = ForbiddenPaths::find(run, &[])?;

        let mut failures = BTreeSet::new();
        failures.extend(trace_failures(run.trace));
        failures.extend(ReadCoverage::failures(&required));
        failures.extend(TargetCheck::failures(&target_checks));
        if !forbidden.seen.is_empty() {
            failures.insert(TraceFailure::ForbiddenSourceRead);
        }
        if !writes.iter().all(|call| run.writes_only_targets(call)) {
            failures.insert(TraceFailure::ToolOrWriteBoundary);
        }

        Ok(Self {
            format: FORMAT,
            passed: failures.is_empty(),
            failures: failures.into_iter().collect(),
            detail: format_advice(run.trace),
            recorded_root: run.project().recorded_root().cloned(),
            missing_reads: paths_causing(TraceFailure::RequiredReadMissing, &required),
            partial_reads: paths_causing(TraceFailure::RequiredReadIncomplete, &required),
            required_read_coverage: required,
            forbidden_reads: forbidden.seen,
            absent_forbidden_paths: forbidden.absent,
            target_checks,
            observed_reads: observed_reads(run),
            observed_writes: writes.iter().map(|call| ObservedCall::new(run, call)).collect(),
            tool_errors: tool_errors(run),
            proof_scope: PROOF_SCOPE,
            review_quote_check: None,
        })
    }

    /// Adds the check of the run's review report, which must then pass too.
    pub fn with_review(mut self, review: ReviewCheck) -> Self {
        self.failures.extend(&review.error_codes);
        self.passed = self.failures.is_empty();
        self.review_quote_check = Some(review);
        self
    }
}

impl UnusableInput {
    /// The answer with this one failure, and `detail` as its reason.
    pub fn new(failure: TraceFailure, detail: String) -> Self {
        Self {
            format: FORMAT,
            passed: false,
            failures: [failure],
            detail,
        }
    }
}

impl ObservedCall {
    /// The call, with the path that it names.
    fn new(run: &TracedRun<'_>, call: &Call) -> Self {
        Self::at(call.path().map(|path| run.project().path_of(call, path)), call)
    }

    fn at(path: Option<ProjectPath>, call: &Call) -> Self {
        Self {
            tool: call.tool.clone(),
            path,
            event: call.called.event,
            receipt_event: call.answered.map(|place| place.event),
            successful: call.succeeded(),
            lines: None,
        }
    }

    fn with_lines(mut self, lines: LineSet) -> Self {
        self.lines = Some(lines);
        self
    }
}

fn paths_causing(failure: TraceFailure, files: &[ReadCoverage]) -> Vec<ProjectPath> {
    let causing = files.iter().filter(|file| file.causes(failure));
    causing.map(|file| file.path.clone()).collect()
}

/// Each call of a read tool, and each file that a command printed if that counts, in the order of the calls.
fn observed_reads(run: &TracedRun<'_>) -> Vec<ObservedCall> {
    let mut reads = Vec::new();
    let mut calls_that_showed_a_file = BTreeSet::new();
    for (path, results) in &run.coverage.shown_by_path {
        for shown in results.iter().filter(|shown| shown.via != ReadMethod::Search) {
            let Some(call) = run.trace.calls.get(shown.call) else {
                continue;
            };
            let lines = LineSet::union([&shown.returned, &shown.matched]);
            reads.push((shown.call, ObservedCall::at(Some(path.clone()), call).with_lines(lines)));
            calls_that_showed_a_file.insert(shown.call);
        }
    }

    for (index, call) in run.trace.calls.iter().enumerate() {
        let is_read_tool = matches!(call.action, CallAction::Read { .. });
        if is_read_tool && !calls_that_showed_a_file.contains(&index) {
            reads.push((index, ObservedCall::new(run, call).with_lines(LineSet::default())));
        }
    }

    reads.sort_by_key(|(index, _)| *index);
    reads.into_iter().map(|(_, read)| read).collect()
}

fn tool_errors(run: &TracedRun<'_>) -> Vec<ObservedCall> {
    let is_error = |call: &&Call| matches!(call.status, CallStatus::Blocked | CallStatus::Failed);
    let errors = run.trace.calls.iter().filter(is_error);
    errors.map(|call| ObservedCall::new(run, call)).collect()
}

/// Writes each number of the set, all on one line. Indented, a large run's numbers would be most of the output.
fn numbers_on_one_line<S: Serializer>(lines: &Option<LineSet>, serializer: S) -> Result<S::Ok, S::Error> {
    let numbers: Vec<u32> = lines.iter().flat_map(LineSet::numbers).collect();
    let compact = serde_json::value::to_raw_value(&numbers).map_err(serde::ser::Error::custom)?;
    compact.serialize(serializer)
}
