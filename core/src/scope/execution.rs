//! The check of a run that may call one helper script, under an [`ExecutionPolicy`].

use std::collections::BTreeMap;

use serde::Deserialize;

use super::execution_report::{CallAttempt, NamedCheck};
use super::policy::UNLISTED_OPERATION;
use super::report_block::MarkedAnswer;
use super::trace_health::trace_failures;
use super::{ExecutionPolicy, ExecutionReport, NATIVE_MARKER, ReportBlock, TraceFailure};
use crate::base::field::Version;
use crate::base::json::{self, Value};
use crate::trace::{CallAction, CallStatus, FileText, Observer, ResultText, Trace};

const FORMAT: &str = "agentkit-execution/v1";

/// The check of a run's commands. It watches the trace for the helper's receipts, and then judges the run.
pub struct ExecutionCheck<'a> {
    policy: &'a ExecutionPolicy,
    /// The `ok` of the JSON object that each call of the helper printed, by the call's index.
    receipts: BTreeMap<usize, bool>,
}

/// The caller's own audit of the run, never the model's.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CoreAudit {
    passed: bool,
    failures: Vec<Value>,
    unexpected_changes: Vec<Value>,
    forbidden_reads: Vec<Value>,
    all_existing_project_files_unchanged: bool,
    inputs_ready_before_first_shell: bool,
}

/// The run's own report of its commands.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ReportedCommands {
    #[serde(rename = "schemaVersion")]
    _version: Version<1>,
    shell_attempts: Vec<ReportedCommand>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ReportedCommand {
    operation: String,
    status: CallStatus,
}

impl<'a> ExecutionCheck<'a> {
    /// A check that has seen nothing yet.
    pub fn new(policy: &'a ExecutionPolicy) -> Self {
        Self {
            policy,
            receipts: BTreeMap::new(),
        }
    }

    /// Judges the trace that it has watched. `message` is the file that is said to hold the run's final message.
    pub fn judge(&self, trace: &Trace, audit: &CoreAudit, message: &FileText, block: ReportBlock) -> ExecutionReport {
        let attempts = self.attempts(trace);
        let execution = [self.command_failures(&attempts), trace_failures(trace)].concat();
        let reporting = self.reporting_failures(trace, message.text(), &attempts);
        let checks = vec![
            NamedCheck::new("functional", audit.functional_failures()),
            NamedCheck::new("boundary", audit.boundary_failures()),
            NamedCheck::new("execution", execution).advisory(),
            NamedCheck::new("reporting", reporting).advisory().unless_skipped(block),
        ];
        ExecutionReport::new(FORMAT, trace, attempts, checks)
    }

    /// Each command of the run, with its operation, and with the status that its receipt gives it.
    fn attempts(&self, trace: &Trace) -> Vec<CallAttempt> {
        let mut attempts = Vec::new();
        for (index, call) in trace.calls.iter().enumerate() {
            let CallAction::Shell { command } = &call.action else {
                continue;
            };
            let form = self.policy.form_of(command);
            let operation = form.map_or(UNLISTED_OPERATION, |form| &form.operation);

            let mut attempt = CallAttempt::new(call, command.clone());
            attempt.operation = Some(operation.to_owned());
            if call.succeeded() && form.is_some_and(|form| form.needs_receipt) {
                attempt.status = match self.receipts.get(&index) {
                    Some(true) => CallStatus::Succeeded,
                    Some(false) => CallStatus::Failed,
                    None => CallStatus::Unconfirmed,
                };
            }
            attempts.push(attempt);
        }
        attempts
    }

    fn command_failures(&self, attempts: &[CallAttempt]) -> Vec<TraceFailure> {
        let succeeded = |attempt: &CallAttempt| attempt.status == CallStatus::Succeeded;
        let falls_short = |(operation, minimum): (&String, &usize)| {
            let of_operation = attempts.iter().filter(|attempt| is_operation(attempt, operation));
            of_operation.filter(|attempt| succeeded(attempt)).count() < *minimum
        };

        let mut failures = Vec::new();
        if attempts.iter().any(|attempt| is_operation(attempt, UNLISTED_OPERATION)) {
            failures.push(TraceFailure::ShellCommandNotAllowed);
        }
        if !attempts.iter().all(succeeded) {
            failures.push(TraceFailure::AttemptNotSuccessful);
        }
        if self.policy.required_minimum.iter().any(falls_short) {
            failures.push(TraceFailure::RequiredMinimumNotMet);
        }
        failures
    }

    fn reporting_failures(&self, trace: &Trace, message: &str, attempts: &[CallAttempt]) -> Vec<TraceFailure> {
        let mut failures = Vec::new();
        let answer = MarkedAnswer::new(message, &self.policy.report_marker, NATIVE_MARKER);
        match answer.report::<ReportedCommands>() {
            Ok(report) if report.lists_exactly(attempts) => {}
            Ok(_) => failures.push(TraceFailure::ShellAttemptsMismatch),
            Err(failure) => failures.push(failure),
        }

        let is_the_runs_own = trace
            .answer
            .as_ref()
            .is_some_and(|answer| answer.text.trim().lines().eq(message.trim().lines()));
        if !is_the_runs_own {
            failures.push(TraceFailure::ReportNotNative);
        }
        failures
    }
}

impl Observer for ExecutionCheck<'_> {
    fn output(&mut self, trace: &Trace, call: usize, output: &ResultText<'_>) {
        let Some(CallAction::Shell { command }) = trace.calls.get(call).map(|call| &call.action) else {
            return;
        };
        if self.policy.form_of(command).is_some()
            && let Ok(receipt) = json::parse(output.stdout().as_bytes())
            && let Some(&Value::Bool(ok)) = receipt.get("ok")
        {
            self.receipts.insert(call, ok);
        }
    }
}

impl CoreAudit {
    fn functional_failures(&self) -> Vec<TraceFailure> {
        let mut failures = Vec::new();
        if !self.passed || !self.failures.is_empty() {
            failures.push(TraceFailure::CoreFailed);
        }
        if !self.inputs_ready_before_first_shell {
            failures.push(TraceFailure::InputsNotReady);
        }
        failures
    }

    fn boundary_failures(&self) -> Vec<TraceFailure> {
        let mut failures = Vec::new();
        if !self.unexpected_changes.is_empty() {
            failures.push(TraceFailure::UnexpectedChange);
        }
        if !self.forbidden_reads.is_empty() {
            failures.push(TraceFailure::ForbiddenSourceRead);
        }
        if !self.all_existing_project_files_unchanged {
            failures.push(TraceFailure::ExistingFilesChanged);
        }
        failures
    }
}

impl ReportedCommands {
    /// Whether it has the operation and the status of each attempt, in order.
    fn lists_exactly(&self, attempts: &[CallAttempt]) -> bool {
        let agrees = |(reported, attempt): (&ReportedCommand, &CallAttempt)| {
            is_operation(attempt, &reported.operation) && attempt.status == reported.status
        };
        self.shell_attempts.len() == attempts.len() && self.shell_attempts.iter().zip(attempts).all(agrees)
    }
}

fn is_operation(attempt: &CallAttempt, name: &str) -> bool {
    attempt.operation.as_deref() == Some(name)
}
