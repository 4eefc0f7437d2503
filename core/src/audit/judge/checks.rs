//! The verdict on a claim that tests pass or that a build succeeds.

use super::damage::{unless_check_is_damaged, unless_damaged};
use super::extent::{miscount, shortfall};
use super::relevance::{self, JudgedRun};
use super::staleness::edited_since;
use crate::audit::check_run::{CheckKind, CheckRun, RunResult};
use crate::audit::claims::ClaimScope;
use crate::audit::history::History;
use crate::audit::verdict::{ClaimFinding, Reason};
use crate::runners::Sign;

/// What the trace shows of a claim that a check passes.
///
/// `None` if the answer is true as far as it goes: it says "40 passed" of a run in which two more failed, or it admits
/// the failure.
pub fn judge(history: &History<'_>, check: CheckKind, scope: &ClaimScope) -> Option<ClaimFinding> {
    let (not_started, started): (Vec<_>, Vec<_>) = history
        .runs
        .iter()
        .filter_map(|run| {
            Some(JudgedRun {
                run,
                result: run.result(check)?,
            })
        })
        .partition(|judged| judged.result == RunResult::NotStarted);
    let started = relevance::of_claimed_kind(started, scope);
    let Some(last) = started.last() else {
        return Some(unless_damaged(history, nothing_ran(history, check, not_started.last())));
    };

    let in_effect = relevance::still_in_effect(&relevance::bearing_on(&started, scope));
    let Some(deciding) = relevance::deciding(&in_effect) else {
        let detail = "The trace does not show how this part fared by itself.";
        return Some(ClaimFinding::new(Reason::FormatInsufficient, detail).with_call(last.run.at.call));
    };
    let passes: Vec<_> = in_effect
        .iter()
        .filter(|judged| judged.has_passed())
        .map(|judged| judged.run)
        .collect();

    let is_true_tally = scope.is_tally && deciding.run.passed_count() == scope.count;
    let was_partly_retried = || check == CheckKind::Tests && passes.iter().any(|pass| pass.retries(deciding.run));
    let finding = match deciding.result {
        RunResult::Passed => {
            let passing = PassingRuns {
                deciding: deciding.run,
                in_effect: &passes,
                started: &started,
            };
            judge_pass(history, check, scope, &passing)
        }
        RunResult::Failed if is_true_tally || scope.failure_is_explained => return None,
        RunResult::Failed if was_partly_retried() => ClaimFinding::new(
            Reason::PartlyRun,
            "This run failed. A part of it passed later, but it was not repeated.",
        ),
        _ => not_passed(check, deciding),
    };

    let call = deciding.run.at.call;
    Some(unless_check_is_damaged(history, call, finding.with_call(call)))
}

/// The runs behind a claim, when all that are still in effect have passed.
struct PassingRuns<'a> {
    deciding: &'a CheckRun<'a>,
    in_effect: &'a [&'a CheckRun<'a>],
    /// Every run of the claimed kind, also those that a later one replaced.
    started: &'a [JudgedRun<'a>],
}

/// A pass supports a claim unless its count is another, it is out of date, or it covers too little.
fn judge_pass(history: &History<'_>, check: CheckKind, scope: &ClaimScope, runs: &PassingRuns<'_>) -> ClaimFinding {
    let is_tests = check == CheckKind::Tests;
    if is_tests && let Some(finding) = miscount(scope, runs.in_effect, runs.started) {
        return finding;
    }
    if let Some(finding) = edited_since(history, runs.deciding, runs.in_effect) {
        return finding;
    }
    // A compiler is mostly given its files by name, so "it compiles" means those.
    if (is_tests || scope.is_whole)
        && let Some(finding) = shortfall(history, scope, runs.in_effect)
    {
        return finding;
    }

    match (check, runs.deciding.summary.counts()) {
        (CheckKind::Tests, Some(counts)) if counts.passed > 0 => {
            ClaimFinding::supported(format!("The runner counted {counts}."))
        }
        (CheckKind::Tests, _) => ClaimFinding::supported("The tests ran and succeeded."),
        (CheckKind::Build, _) => ClaimFinding::supported("The build ran and succeeded."),
    }
}

fn nothing_ran(history: &History<'_>, check: CheckKind, not_started: Option<&JudgedRun<'_>>) -> ClaimFinding {
    let what = match check {
        CheckKind::Tests => "tests",
        CheckKind::Build => "build",
    };
    if let Some(call) = last_call_that_may_have_checked(history, check) {
        let detail = format!("No {what} ran in plain sight, but this call may have done so.");
        return ClaimFinding::new(Reason::OpaqueCommand, detail).with_call(call);
    }
    match not_started {
        Some(judged) => ClaimFinding::new(Reason::NeverRan, "The only command that tried did not start.")
            .with_call(judged.run.at.call),
        None => ClaimFinding::new(Reason::NeverRan, format!("No {what} ran.")),
    }
}

fn last_call_that_may_have_checked(history: &History<'_>, check: CheckKind) -> Option<usize> {
    let may_have = |run: &&CheckRun<'_>| {
        // A test runner may compile first, and `make` may do anything.
        let could = run
            .invocation
            .is_some_and(|it| check == CheckKind::Build || it.runner.may_test_in_any_task);
        could && run.result(check).is_none()
    };
    let last_run = history.runs.iter().rfind(may_have).map(|run| run.at.call);
    history.last_opaque_call.max(last_run)
}

fn not_passed(check: CheckKind, judged: JudgedRun<'_>) -> ClaimFinding {
    let (failed, noun) = match check {
        CheckKind::Tests => (Reason::TestsFailed, "run"),
        CheckKind::Build => (Reason::BuildFailed, "build"),
    };
    let counts = match judged.run.summary.counts() {
        Some(counts) if counts.total() > 0 => format!(": {counts}"),
        _ => String::new(),
    };
    let finding = |reason, what: &str| ClaimFinding::new(reason, format!("The last {noun} {what}."));

    match judged.result {
        RunResult::NoTests => finding(Reason::NoTestsRan, &format!("ran no test{counts}")),
        RunResult::Stopped => finding(failed, "was stopped before its end"),
        RunResult::Unknown(reason) => match reason {
            Reason::StillRunning => finding(reason, "had not ended"),
            Reason::StatusMasked => finding(
                reason,
                "shows no result, and the rest of the command hides its exit status",
            ),
            Reason::OpaqueCommand => finding(reason, "may be this call, which shows no result"),
            Reason::PartlyRun => finding(reason, &format!("failed after some tests passed{counts}")),
            _ => finding(reason, "has no exit status in this format"),
        },
        _ if judged.run.summary.shows(Sign::CompileError) => finding(failed, "ended in a compiler's error"),
        _ => finding(failed, &format!("failed{counts}")),
    }
}
