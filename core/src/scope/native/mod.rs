//! The check of a run that used the agent's own tools: its reads, skills, writes and changes, and its own report.

mod scope;
mod self_report;
mod skills;

use std::collections::BTreeSet;

pub use scope::NativeScope;
use self_report::SelfReport;
use serde::{Deserialize, Serialize};
use skills::LoadedSkills;

use super::execution_report::{CallAttempt, NamedCheck};
use super::forbidden::ForbiddenPaths;
use super::inventory::{Entries, changed_paths};
use super::read_coverage::ReadDeadline;
use super::readback::TargetCheck;
use super::trace_health::trace_failures;
use super::{ExecutionReport, ReadCoverage, ReadScope, ReportBlock, TraceFailure, TracedRun};
use crate::base::error::Invalid;
use crate::base::path::AbsPath;
use crate::trace::{Call, CallAction, Coverage, Observer, ProjectFiles, ProjectPath, ResultText, Trace};

const FORMAT: &str = "agentkit-native-execution/v1";

/// The check of a native run. It watches the trace, and then judges the run.
pub struct NativeCheck<'a> {
    scope: &'a ReadScope,
    native: &'a NativeScope,
    coverage: Coverage<'a>,
    skills: LoadedSkills,
}

/// How the agent's process ended.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProcessEnding {
    /// The key is required, but may be null.
    #[serde(deserialize_with = "Option::deserialize")]
    exit_code: Option<i64>,
    #[serde(default)]
    timed_out: bool,
}

/// What a native run did, held against its scope.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct NativeExecution {
    #[serde(flatten)]
    pub report: ExecutionReport,
    profile: String,
    pub unexpected_changes: Vec<String>,
    pub required_read_coverage: Vec<ReadCoverage>,
    target_checks: Vec<TargetCheck>,
    pub forbidden_reads: Vec<ProjectPath>,
    /// The paths that the scope forbids and the project lacks, if there are any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    absent_forbidden_paths: Vec<ProjectPath>,
}

impl<'a> NativeCheck<'a> {
    /// A check that has seen nothing yet. `scope` and `native` are two parts of one document.
    pub fn new(scope: &'a ReadScope, native: &'a NativeScope, files: &'a dyn ProjectFiles, root: &AbsPath) -> Self {
        Self {
            scope,
            native,
            coverage: scope.coverage_trusting(files, root, &native.paths()),
            skills: LoadedSkills::default(),
        }
    }

    /// Judges the trace that it has watched. `after` is the project's inventory now.
    pub fn judge(
        mut self,
        trace: &Trace,
        process: &ProcessEnding,
        after: &Entries,
        block: ReportBlock,
    ) -> Result<NativeExecution, Invalid> {
        let native = self.native;
        let mut run = TracedRun::new(self.scope, trace, &mut self.coverage);
        native.supply_earlier_line_counts(&mut run);

        let is_file_write = |call: &&Call| matches!(call.action, CallAction::Write { .. });
        let file_writes: Vec<&Call> = trace.calls.iter().filter(is_file_write).collect();
        let deadline = ReadDeadline::before_first(&file_writes);
        let required = native.measure_required_reads(&run, deadline)?;
        let target_checks = TargetCheck::all(&run);
        let forbidden = ForbiddenPaths::find(&run, &native.forbidden_reads)?;
        let unexpected_changes = changes_outside_targets(&run, &native.files, after);
        let attempts: Vec<CallAttempt> = trace.calls.iter().map(|call| attempt(&run, call)).collect();

        let mut boundary = Vec::new();
        if !forbidden.seen.is_empty() {
            boundary.push(TraceFailure::ForbiddenSourceRead);
        }
        if !file_writes.iter().all(|call| run.writes_only_targets(call)) {
            boundary.push(TraceFailure::WriteOutsideScope);
        }
        if !unexpected_changes.is_empty() {
            boundary.push(TraceFailure::UnexpectedChange);
        }

        let self_report = SelfReport::read(trace);
        let reporting = self_report.reporting_failures(&run, &attempts, &native.report_inputs, deadline);
        let gates = self_report.gate_failures(&native.gate_expectations);
        let checks = vec![
            NamedCheck::new("completion", completion_failures(process, trace)),
            NamedCheck::new("reads", ReadCoverage::failures(&required)),
            NamedCheck::new("skills", self.skills.failures(&run, &native.required_skills, deadline)?),
            NamedCheck::new("readback", TargetCheck::failures(&target_checks)),
            NamedCheck::new("boundary", boundary),
            NamedCheck::new("tools", native.tool_failures(trace, &attempts)),
            NamedCheck::new("reporting", reporting).unless_skipped(block),
            NamedCheck::new("gates", gates).unless_skipped(block),
        ];

        Ok(NativeExecution {
            report: ExecutionReport::new(FORMAT, trace, attempts, checks),
            profile: native.profile.clone(),
            unexpected_changes,
            required_read_coverage: required,
            target_checks,
            forbidden_reads: forbidden.seen,
            absent_forbidden_paths: forbidden.absent,
        })
    }
}

impl Observer for NativeCheck<'_> {
    fn output(&mut self, trace: &Trace, call: usize, output: &ResultText<'_>) {
        self.coverage.output(trace, call, output);
        self.skills.output(trace, call, output);
    }
}

fn completion_failures(process: &ProcessEnding, trace: &Trace) -> Vec<TraceFailure> {
    let mut failures = Vec::new();
    if process.exit_code != Some(0) || process.timed_out {
        failures.push(TraceFailure::ProcessFailed);
    }
    failures.extend(trace_failures(trace));
    failures
}

fn changes_outside_targets(run: &TracedRun<'_>, before: &Entries, after: &Entries) -> Vec<String> {
    let targets: BTreeSet<&str> = run.targets.iter().map(|target| &**target).collect();
    let mut changed = changed_paths(before, after);
    changed.retain(|path| !targets.contains(path.as_str()));
    changed
}

fn attempt(run: &TracedRun<'_>, call: &Call) -> CallAttempt {
    let subject = match (&call.action, call.path()) {
        (CallAction::Skill { name }, _) => name.clone(),
        (CallAction::Shell { command }, _) => command.clone(),
        (_, Some(path)) => run.project().path_of(call, path).to_string(),
        (_, None) => String::new(),
    };
    CallAttempt::new(call, subject)
}

fn without_white_space(text: &str) -> String {
    text.split_whitespace().collect()
}
