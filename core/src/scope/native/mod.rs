//! A run that used the agent's own tools: its reads, skills, writes and changes, and its own report of them.

mod report;
mod scope;

use std::collections::{BTreeMap, BTreeSet};

use report::SelfReport;
pub use scope::NativeScope;
use serde::{Deserialize, Serialize};

use super::attempts::{CallAttempt, ExecutionReport, ExecutionRuleCheck, incompleteness};
use super::forbidden::Forbidden;
use super::inventory::{Entries, changes};
use super::run::{ReadCoverage, TargetCheck};
use super::{IssueCode, ReadScope, TracedRun, codes};
use crate::base::error::Invalid;
use crate::base::path::AbsPath;
use crate::trace::{Call, CallAction, Coverage, Observer, ProjectFiles, ProjectPath, ResultText, Trace};

/// How the agent's process ended.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Process {
    #[serde(deserialize_with = "Option::deserialize")]
    exit_code: Option<i64>,
    #[serde(default)]
    timed_out: bool,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct NativeExecution<'a> {
    #[serde(flatten)]
    pub judgement: ExecutionReport<'a>,
    profile: &'a str,
    pub unexpected_changes: Vec<&'a str>,
    pub required_read_coverage: Vec<ReadCoverage>,
    target_checks: Vec<TargetCheck>,
    pub forbidden_reads: Vec<ProjectPath>,
    /// The paths that the scope forbids and the project lacks, if there are any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    absent_forbidden_paths: Vec<ProjectPath>,
}

/// Watches the trace of a native run, then judges it.
pub struct NativeCheck<'a> {
    scope: &'a ReadScope,
    native: &'a NativeScope,
    coverage: Coverage<'a>,
    /// The text that each call of a skill brought, without white space.
    skill_texts: BTreeMap<usize, String>,
}

impl Observer for NativeCheck<'_> {
    fn output(&mut self, trace: &Trace, call: usize, output: &ResultText<'_>) {
        self.coverage.output(trace, call, output);
        if let Some(Call {
            action: CallAction::Skill { .. },
            ..
        }) = trace.calls.get(call)
        {
            self.skill_texts
                .entry(call)
                .or_default()
                .push_str(&squeezed(output.shown));
        }
    }
}

impl<'a> NativeCheck<'a> {
    pub fn new(scope: &'a ReadScope, native: &'a NativeScope, files: &'a dyn ProjectFiles, root: &AbsPath) -> Self {
        Self {
            scope,
            native,
            coverage: scope.coverage_trusting(files, root, native.paths()),
            skill_texts: BTreeMap::new(),
        }
    }

    /// `after` is the project's inventory now.
    pub fn judge<'t>(
        &'t mut self,
        trace: &'t Trace,
        process: &Process,
        after: &'t Entries,
        is_legacy: bool,
    ) -> Result<NativeExecution<'t>, Invalid> {
        let native = self.native;
        let mut run = TracedRun::new(self.scope, trace, &mut self.coverage);
        native.count_changed_files(&mut run);
        let is_file_write = |call: &&Call| matches!(call.action, CallAction::Write { .. });
        let cut_off = TracedRun::cut_off(trace.calls.iter().filter(is_file_write));
        let sufficient = native.sufficient_lines(&run)?;
        let required: Vec<_> = run
            .required
            .iter()
            .map(|path| run.read_coverage(path, cut_off, sufficient.get(path)))
            .collect();
        let (target_checks, forbidden) = (run.target_checks(), Forbidden::of(&run, &native.forbidden_reads)?);
        let targets: BTreeSet<&str> = run.targets.iter().map(|target| &**target).collect();
        let unexpected_changes: Vec<_> = changes(&native.files, after)
            .into_iter()
            .filter(|it| !targets.contains(it))
            .collect();
        let attempts: Vec<_> = trace
            .calls
            .iter()
            .map(|call| CallAttempt::new(call, subject(&run, call)))
            .collect();

        let has_failed = process.exit_code != Some(0) || process.timed_out;
        let keeps_to_targets = trace
            .calls
            .iter()
            .filter(is_file_write)
            .all(|call| run.writes_only_targets(call));
        let boundary = codes(&[
            (!forbidden.reads.is_empty(), IssueCode::ForbiddenSourceRead),
            (!keeps_to_targets, IssueCode::WriteOutsideScope),
            (!unexpected_changes.is_empty(), IssueCode::UnexpectedChange),
        ]);
        let account = SelfReport::of(trace);
        let untruths = account.untruths(&run, &attempts, &native.report_inputs, cut_off);
        let checks = vec![
            ExecutionRuleCheck::new(
                "completion",
                [codes(&[(has_failed, IssueCode::ProcessFailed)]), incompleteness(trace)].concat(),
            ),
            ExecutionRuleCheck::new("reads", ReadCoverage::failures(&required)),
            ExecutionRuleCheck::new("skills", native.skills(&run, &self.skill_texts, cut_off)?),
            ExecutionRuleCheck::new("readback", TargetCheck::failures(&target_checks)),
            ExecutionRuleCheck::new("boundary", boundary),
            ExecutionRuleCheck::new("tools", native.tools(trace, &attempts)),
            ExecutionRuleCheck::new("reporting", untruths).unless_legacy(is_legacy),
            ExecutionRuleCheck::new("gates", account.gates(&native.gate_expectations)).unless_legacy(is_legacy),
        ];
        Ok(NativeExecution {
            judgement: ExecutionReport::new("agentkit-native-execution/v1", trace, attempts, checks),
            profile: &native.profile,
            unexpected_changes,
            required_read_coverage: required,
            target_checks,
            forbidden_reads: forbidden.reads,
            absent_forbidden_paths: forbidden.absent,
        })
    }
}

fn subject(run: &TracedRun<'_>, call: &Call) -> String {
    match &call.action {
        CallAction::Skill { name: text } | CallAction::Shell { command: text } => text.clone(),
        _ => call
            .path()
            .map(|path| run.project().path_of(call, path).to_string())
            .unwrap_or_default(),
    }
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}
