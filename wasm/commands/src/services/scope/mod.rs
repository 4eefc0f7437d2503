//! Checks a finished run against its scope or its policy. Files are named as the user named them, and `-` is stdin.

mod inventory;

use agentkit_core::base::json::{self, Value};
use agentkit_core::base::path::AbsPath;
use agentkit_core::scope::execution::ExecutionCheck;
use agentkit_core::scope::native::{NativeCheck, NativeExecution};
use agentkit_core::scope::reads::ReadEvidence;
use agentkit_core::scope::review::ReviewCheck;
use agentkit_core::scope::{ExecutionPolicy, ExecutionReport, ReadScope, ReportBlock, TracedRun, refuse_damage};
use agentkit_core::trace::{FileText, Observer, Trace};
pub use inventory::{LineCounts, take_inventory};
use serde::de::DeserializeOwned;

use super::traces;
use crate::failure::Result;
use crate::platform::system::System;

/// A scope that has been read. Each check takes the further keys that it needs from its JSON.
pub struct ScopeFile<'a> {
    name: &'a str,
    json: Value,
    reads: ReadScope,
}

/// A run to check: where it worked, what was agreed, and what it did.
pub struct ScopedRun<'a> {
    pub project_root: AbsPath,
    pub scope: ScopeFile<'a>,
    pub trace_file: &'a str,
}

/// What [`check_reads`] needs.
pub struct CheckReadsRequest<'a> {
    pub run: ScopedRun<'a>,
    /// Whether to check the review report in the run's answer too.
    pub checks_review: bool,
}

/// What [`check_native`] needs.
pub struct CheckNativeRequest<'a> {
    pub run: ScopedRun<'a>,
    /// The file that says how the agent's process ended.
    pub process_file: &'a str,
    pub report_block: ReportBlock,
}

/// What [`check_execution`] needs.
pub struct CheckExecutionRequest<'a> {
    pub trace_file: &'a str,
    pub policy_file: &'a str,
    /// The caller's own audit of the run.
    pub audit_file: &'a str,
    /// The run's final message.
    pub message_file: &'a str,
    pub report_block: ReportBlock,
}

impl<'a> ScopeFile<'a> {
    /// Reads the scope in the file `name`.
    pub fn read(system: &System<'_>, name: &'a str) -> Result<Self> {
        let json = system.input_object(name)?;
        let reads = ReadScope::parse(&json).map_err(|problem| problem.within(name))?;
        Ok(Self { name, json, reads })
    }
}

/// Checks that a run read what it had to, and wrote only what it might.
pub fn check_reads(system: &System<'_>, request: &CheckReadsRequest<'_>) -> Result<ReadEvidence> {
    let ScopedRun {
        project_root,
        scope,
        trace_file,
    } = &request.run;
    let mut coverage = scope.reads.coverage(system, project_root);
    let trace = load_undamaged(system, trace_file, &mut coverage)?;
    let run = TracedRun::new(&scope.reads, &trace, &mut coverage);

    let evidence = ReadEvidence::new(&run)?;
    if request.checks_review {
        return Ok(evidence.with_review(ReviewCheck::from_answer(&run, &scope.json)));
    }
    Ok(evidence)
}

/// Checks the corrected review report in `report_file` against what the run read.
pub fn check_report(system: &System<'_>, run: &ScopedRun<'_>, report_file: &str) -> Result<ReviewCheck> {
    let ScopedRun {
        project_root,
        scope,
        trace_file,
    } = run;
    let mut coverage = scope.reads.coverage(system, project_root);
    let trace = load_undamaged(system, trace_file, &mut coverage)?;
    let run = TracedRun::new(&scope.reads, &trace, &mut coverage);

    let report = read_text(system, report_file)?;
    Ok(ReviewCheck::from_corrected(&run, &scope.json, &report))
}

/// Checks a run's tools, skills, changes and own report.
pub fn check_native(system: &System<'_>, request: &CheckNativeRequest<'_>) -> Result<NativeExecution> {
    let ScopedRun {
        project_root,
        scope,
        trace_file,
    } = &request.run;
    let native = json::decode(&scope.json).map_err(|problem| problem.within(scope.name))?;
    let process = read_object(system, request.process_file)?;

    let mut check = NativeCheck::new(&scope.reads, &native, system, project_root);
    let trace = load_undamaged(system, trace_file, &mut check)?;
    let after = take_inventory(system, project_root, LineCounts::Omitted)?;
    Ok(check.judge(&trace, &process, &after, request.report_block)?)
}

/// Checks that a run gave a helper script only the commands of a policy.
pub fn check_execution(system: &System<'_>, request: &CheckExecutionRequest<'_>) -> Result<ExecutionReport> {
    let policy = system.input(request.policy_file, |bytes| {
        ExecutionPolicy::parse(&json::parse_object(bytes)?)
    })?;
    let audit = read_object(system, request.audit_file)?;
    let message = FileText::new(read_text(system, request.message_file)?.into_bytes());

    let mut check = ExecutionCheck::new(&policy);
    let trace = load_undamaged(system, request.trace_file, &mut check)?;
    Ok(check.judge(&trace, &audit, &message, request.report_block))
}

/// The text of the file `name`, which must be UTF-8.
pub(super) fn read_text(system: &System<'_>, name: &str) -> Result<String> {
    system.input(name, |bytes| json::utf8(bytes).map(str::to_owned))
}

fn read_object<T: DeserializeOwned>(system: &System<'_>, name: &str) -> Result<T> {
    let object = system.input_object(name)?;
    Ok(json::decode(&object).map_err(|problem| problem.within(name))?)
}

fn load_undamaged(system: &System<'_>, name: &str, observer: &mut dyn Observer) -> Result<Trace> {
    let trace = traces::load(system, name, observer)?;
    refuse_damage(&trace).map_err(|problem| problem.within(name))?;
    Ok(trace)
}
