//! Read evidence: whether a run read what it had to, wrote only what it might, and read that back.

use std::collections::BTreeSet;

use serde::{Serialize, Serializer};

use super::forbidden::Forbidden;
use super::review::ReviewCheck;
use super::run::{ReadCoverage, TargetCheck};
use super::{IssueCode, TracedRun, advice, codes, trace_faults};
use crate::base::error::Invalid;
use crate::base::path::AbsPath;
use crate::trace::{Call, CallAction, CallStatus, LineSet, ProjectPath, ReadMethod};

pub const FORMAT: &str = "i3-read-evidence/v1";

const PROOF_SCOPE: &str = "Shows which text the tools returned and which writes were tried. \
    It does not show that the agent understood that text, nor that anyone approved the result.";

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReadEvidence<'a> {
    format: &'static str,
    pub passed: bool,
    pub failures: Vec<IssueCode>,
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
    pub target_checks: Vec<TargetCheck>,
    observed_reads: Vec<Observed<'a>>,
    observed_writes: Vec<Observed<'a>>,
    tool_errors: Vec<Observed<'a>>,
    proof_scope: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review_quote_check: Option<ReviewCheck>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct Observed<'a> {
    tool: &'a str,
    path: Option<ProjectPath>,
    event: u32,
    receipt_event: Option<u32>,
    successful: bool,
    /// For a read: the numbers of the lines that it returned, whatever their text.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "each_number")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<u32>>"))]
    lines: Option<LineSet>,
}

impl<'a> ReadEvidence<'a> {
    pub fn of(run: &TracedRun<'a>, review_quote_check: Option<ReviewCheck>) -> Result<Self, Invalid> {
        let calls = &run.trace.calls;
        let writes: Vec<_> = calls.iter().filter(|call| run.is_write(call)).collect();
        let cut_off = TracedRun::cut_off(writes.iter().copied());
        let required: Vec<_> = run
            .required
            .iter()
            .map(|path| run.read_coverage(path, cut_off, None))
            .collect();
        let paths =
            |is: fn(&ReadCoverage) -> bool| required.iter().filter(|it| is(it)).map(|it| it.path.clone()).collect();
        let (target_checks, forbidden) = (run.target_checks(), Forbidden::of(run, &[])?);

        let own = codes(&[
            (run.trace.final_answer().is_none(), IssueCode::NativeFinalNotProven),
            (!forbidden.reads.is_empty(), IssueCode::ForbiddenSourceRead),
            (
                !writes.iter().all(|call| run.writes_only_targets(call)),
                IssueCode::ToolOrWriteBoundary,
            ),
        ]);
        let all = [
            own,
            ReadCoverage::failures(&required),
            TargetCheck::failures(&target_checks),
            trace_faults(run.trace),
        ];
        let mut failures = Vec::from_iter(all.into_iter().flatten().collect::<BTreeSet<_>>());
        failures.extend(review_quote_check.iter().flat_map(|check| &check.error_codes));

        let errors = calls
            .iter()
            .filter(|call| matches!(call.status, CallStatus::Blocked | CallStatus::Failed));
        Ok(Self {
            format: FORMAT,
            passed: failures.is_empty(),
            failures,
            detail: advice(run.trace),
            recorded_root: run.project().recorded_root().cloned(),
            missing_reads: paths(|read| !read.successful_read),
            partial_reads: paths(ReadCoverage::is_partial),
            required_read_coverage: required,
            forbidden_reads: forbidden.reads,
            absent_forbidden_paths: forbidden.absent,
            target_checks,
            observed_reads: observed_reads(run),
            observed_writes: writes.into_iter().map(|call| Observed::of(run, call)).collect(),
            tool_errors: errors.map(|call| Observed::of(run, call)).collect(),
            proof_scope: PROOF_SCOPE,
            review_quote_check,
        })
    }
}

/// Each call of a read tool, and each file that a command printed if that counts.
fn observed_reads<'a>(run: &TracedRun<'a>) -> Vec<Observed<'a>> {
    let is_read = |call: &Call| matches!(call.action, CallAction::Read { .. });
    let mut reads = Vec::new();
    for (path, sightings) in &run.coverage.shown_by_path {
        for sighting in sightings.iter().filter(|sighting| sighting.via != ReadMethod::Search) {
            let Some(call) = run.trace.calls.get(sighting.call) else {
                continue;
            };
            let lines = LineSet::union([&sighting.returned, &sighting.matched]);
            reads.push((sighting.call, Observed::at(call, Some(path.clone()), Some(lines))));
        }
    }
    let fruitful: BTreeSet<_> = reads.iter().map(|(index, _)| *index).collect();
    for (index, call) in run
        .trace
        .calls
        .iter()
        .enumerate()
        .filter(|(index, call)| is_read(call) && !fruitful.contains(index))
    {
        reads.push((
            index,
            Observed {
                lines: Some(LineSet::default()),
                ..Observed::of(run, call)
            },
        ));
    }
    reads.sort_by_key(|(index, _)| *index);
    reads.into_iter().map(|(_, read)| read).collect()
}

impl<'a> Observed<'a> {
    fn of(run: &TracedRun<'_>, call: &'a Call) -> Self {
        Self::at(call, call.path().map(|path| run.project().path_of(call, path)), None)
    }

    fn at(call: &'a Call, path: Option<ProjectPath>, lines: Option<LineSet>) -> Self {
        let (event, receipt_event) = (call.called.event, call.answered.map(|place| place.event));
        Self {
            tool: &call.tool,
            path,
            event,
            receipt_event,
            successful: call.succeeded(),
            lines,
        }
    }
}

/// On one line: indented, a large run's numbers would be most of the output.
fn each_number<S: Serializer>(lines: &Option<LineSet>, serializer: S) -> Result<S::Ok, S::Error> {
    let numbers: Vec<_> = lines.iter().flat_map(LineSet::numbers).collect();
    serde_json::value::to_raw_value(&numbers)
        .map_err(serde::ser::Error::custom)?
        .serialize(serializer)
}
