//! How each kind of check stands, whatever the answer says.

use super::edits::edits_after;
use super::failures::{Weight, is_disclosed};
use super::record::RecordedRun;
use super::words::{finding_of, not_mentioned};
use crate::audit::check_run::RunResult;
use crate::audit::claims::{Statements, excuses_a_failure};
use crate::audit::history::History;
use crate::audit::verdict::ClaimFinding;
use crate::audit::work_state::{CheckResult, CheckState};
use crate::runners::{CheckKind, TestName};

/// How many failures a state names.
const MAX_FAILURES: usize = 10;

/// An agent that looks into a failure says what it makes of it within this many remarks.
const MAX_REMARKS: usize = 4;

/// The state of each kind of check that ran. Its texts are not yet safe to show.
pub fn state(history: &History<'_>) -> Vec<CheckState> {
    let runs = CheckKind::ALL
        .into_iter()
        .filter_map(|kind| deciding_run(history, kind));
    runs.map(|recorded| state_of(history, recorded)).collect()
}

/// A finding if a check of this turn stands failed, and the answer owns no trouble at all.
pub fn unmentioned_failure(history: &History<'_>, statements: &Statements) -> Option<ClaimFinding> {
    if statements.owns_trouble() {
        return None;
    }
    let is_hidden = |failed: &&RecordedRun<'_>| {
        history.is_of_this_turn(failed.at()) && !is_disclosed(history, &statements.admissions, failed)
    };
    let mut failures = CheckKind::ALL
        .into_iter()
        .filter_map(|kind| standing_failure(history, kind));
    let failed = failures.find(is_hidden)?;
    let mut finding = not_mentioned(failed);
    finding.sends_back = !was_excused_on_the_way(history, failed);
    Some(finding)
}

/// Whether the agent told the user, straight after the run, that the failure is not its work's.
fn was_excused_on_the_way(history: &History<'_>, failed: &RecordedRun<'_>) -> bool {
    let remarks = history.remarks_after(failed.run.learnt_at);
    remarks.take(MAX_REMARKS).any(|remark| excuses_a_failure(&remark.text))
}

fn standing_failure<'h, 'a>(history: &'h History<'a>, kind: CheckKind) -> Option<&'h RecordedRun<'a>> {
    let failures = &history.checks.of(kind).failures;
    let failure = failures.iter().rfind(|it| it.weight(history) == Weight::Stands)?;
    Some(&failure.failed)
}

/// The last failure that stands, or else the run that may have cleared the last failure, or else the last run.
fn deciding_run<'h, 'a>(history: &'h History<'a>, kind: CheckKind) -> Option<&'h RecordedRun<'a>> {
    if let Some(failed) = standing_failure(history, kind) {
        return Some(failed);
    }
    let record = history.checks.of(kind);
    let hiding = record.failures.last().filter(|it| it.cleared().is_none());
    hiding.and_then(|it| it.hidden_by.as_ref()).or(record.last.as_ref())
}

fn state_of(history: &History<'_>, recorded: &RecordedRun<'_>) -> CheckState {
    let call = recorded.at().call;
    let mut edited_since: Vec<String> = edits_after(history, recorded)
        .iter()
        .map(|it| it.path.to_string())
        .collect();
    edited_since.sort();
    edited_since.dedup();

    let mut detail = finding_of(recorded).detail;
    if recorded.result == RunResult::Passed && !recorded.scope.is_unrestricted() {
        detail += &format!(" Only a part ran ({}).", recorded.scope.limit());
    }
    let stands = standing_failure(history, recorded.kind).is_some();
    if recorded.result == RunResult::Failed && !stands {
        detail += " That may have been put right since.";
    }
    let failures = match recorded.result {
        RunResult::Failed => recorded.run.failures(),
        _ => &[],
    };
    CheckState {
        kind: recorded.kind,
        result: match recorded.result {
            RunResult::Passed => CheckResult::Passed,
            RunResult::Failed if stands => CheckResult::Failed,
            _ => CheckResult::Unknown,
        },
        detail,
        command: history.command_of(call).map(str::to_owned),
        tests: recorded
            .run
            .summary
            .counts()
            .filter(|_| recorded.kind == CheckKind::Tests),
        failures: failures.iter().take(MAX_FAILURES).map(label).collect(),
        edited_since,
        is_of_this_turn: history.is_of_this_turn(recorded.at()),
        trace_line: history.trace.calls.get(call).map_or(0, |call| call.called.line),
        call,
    }
}

fn label(test: &TestName) -> String {
    let parts: Vec<&str> = test.place.iter().chain(&test.name).map(String::as_str).collect();
    parts.join(" ")
}
