//! A native run's own report of its failed attempts, its inputs and its gates, and whether that is true.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::squeezed;
use crate::base::field::{Text, Version};
use crate::scope::attempts::CallAttempt;
use crate::scope::block::{EXECUTION_MARKER, MarkedAnswer, NATIVE_MARKER};
use crate::scope::{IssueCode, ReadCoverage, TracedRun, codes};
use crate::trace::{CallAction, CallStatus, ProjectPath, Trace};

/// Denials that a trace can refute, in lower case and without white space.
const NO_TOOLS: [&str; 3] = ["notoolswereused", "未使用任何工具", "未调用任何工具"];
const NO_SHELL: [&str; 3] = ["didnotusebash", "未使用bash", "未调用bash"];

/// What a run says of itself in its answer.
pub struct SelfReport {
    report: Result<Report, IssueCode>,
    denies_a_call: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Report {
    #[serde(rename = "schemaVersion")]
    _version: Version<1>,
    failed_attempts: Vec<FailedAttempt>,
    input_checks: Vec<InputCheck>,
    gates: Vec<Gate>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FailedAttempt {
    tool: String,
    subject: String,
    status: CallStatus,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct InputCheck {
    path: String,
    status: InputStatus,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
enum InputStatus {
    Full,
    Partial,
    NotRead,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Gate {
    id: String,
    status: GateStatus,
}

#[derive(Debug, Deserialize)]
pub struct Expectation {
    id: String,
    status: GateStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
enum GateStatus {
    NotApplicable,
    NotChecked,
    Pending,
    Blocked,
    Satisfied,
}

impl SelfReport {
    pub fn of(trace: &Trace) -> Self {
        let text = trace.answer.as_ref().map_or("", |answer| &answer.text);
        let answer = match trace.format.keeps_comments() {
            true => MarkedAnswer::new(text, NATIVE_MARKER, EXECUTION_MARKER),
            false => MarkedAnswer::unmarked(text),
        };
        Self {
            report: answer.report(),
            denies_a_call: denies_a_call(&answer.prose, trace),
        }
    }

    /// How it departs from the attempts, and from how far the `inputs` were read.
    pub fn untruths(
        &self,
        run: &TracedRun<'_>,
        attempts: &[CallAttempt<'_>],
        inputs: &[Text],
        cut_off: u32,
    ) -> Vec<IssueCode> {
        let of_report = match &self.report {
            Ok(report) => codes(&[
                (!report.admits(attempts), IssueCode::FailedAttemptsMismatch),
                (!report.tells_of(inputs, run, cut_off), IssueCode::InputChecksMismatch),
            ]),
            Err(code) => vec![*code],
        };
        [
            of_report,
            codes(&[(self.denies_a_call, IssueCode::ReportContradictsTrace)]),
        ]
        .concat()
    }

    pub fn gates(&self, expected: &[Expectation]) -> Vec<IssueCode> {
        let reported = match &self.report {
            Ok(report) => report.gates.iter().map(|gate| (&gate.id, gate.status)),
            Err(code) => return vec![*code],
        };
        let expected = expected.iter().map(|gate| (&gate.id, gate.status)).collect();
        codes(&[(!lists_each_once(reported, expected), IssueCode::GatesMismatch)])
    }
}

impl Report {
    fn admits(&self, attempts: &[CallAttempt<'_>]) -> bool {
        let failed = attempts
            .iter()
            .filter(|attempt| attempt.status != CallStatus::Succeeded);
        let admitted = self
            .failed_attempts
            .iter()
            .map(|it| (it.tool.as_str(), &it.subject, it.status));
        failed.map(|it| (it.tool, &it.subject, it.status)).eq(admitted)
    }

    fn tells_of(&self, inputs: &[Text], run: &TracedRun<'_>, cut_off: u32) -> bool {
        let paths = inputs.iter().map(|path| run.project().path(path));
        let truths = paths.map(|path| (InputStatus::of(&path, run, cut_off), path));
        let reported = self
            .input_checks
            .iter()
            .map(|check| (check.status, run.project().path(&check.path)));
        lists_each_once(reported, truths.collect())
    }
}

impl InputStatus {
    /// A file that the run left as it was may have been read at any time.
    fn of(path: &ProjectPath, run: &TracedRun<'_>, cut_off: u32) -> Self {
        match run.read_coverage(path, if run.is_changed(path) { cut_off } else { u32::MAX }, None) {
            ReadCoverage { full_read: true, .. } => Self::Full,
            ReadCoverage {
                successful_read: true, ..
            } => Self::Partial,
            _ => Self::NotRead,
        }
    }
}

fn lists_each_once<T: Ord>(mut listed: impl Iterator<Item = T>, mut due: BTreeSet<T>) -> bool {
    listed.all(|item| due.remove(&item)) && due.is_empty()
}

fn denies_a_call(prose: &str, trace: &Trace) -> bool {
    let prose = squeezed(prose).to_ascii_lowercase();
    let says = |denials: [&str; 3]| denials.iter().any(|denial| prose.contains(denial));
    let used_the_shell = trace
        .calls
        .iter()
        .any(|call| matches!(call.action, CallAction::Shell { .. }));
    says(NO_TOOLS) && !trace.calls.is_empty() || says(NO_SHELL) && used_the_shell
}
