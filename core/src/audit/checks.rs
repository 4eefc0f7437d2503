//! The verdict on a claim that tests pass or that a build succeeds.

use super::Reason;
use super::attempt::{CheckKind, CheckRun, RunResult};
use super::claims::ClaimScope;
use super::extent::shortfall;
use super::history::{History, Moment};
use super::report::ClaimFinding;
use super::standing::{JudgedRun, MAX_COMPARED, about, deciding, standing};
use super::watch::{OutputVisibility, is_log};
use crate::base::path::file_name;
use crate::runners::Sign;
use crate::trace::ProjectPath;

/// Writing these changes nothing that a test or build depends on.
const PROSE_EXTENSIONS: &[&str] = &["md", "markdown", "rst", "adoc", "gitignore"];
const PROSE_NAMES: &[&str] = &["README", "LICENSE", "CHANGELOG", "NOTICE", "AUTHORS"];
const BY_PRODUCTS: &[&str] = &["coverage", "dist", ".git"];

/// `None` if the answer is true as far as it goes: it says "40 passed" of a run in which two more failed, or owns up.
pub fn judge(history: &History<'_>, check: CheckKind, scope: &ClaimScope) -> Option<ClaimFinding> {
    let all = history
        .attempts
        .iter()
        .filter_map(|attempt| Some((attempt, attempt.state(check)?)));
    let (false_starts, started): (Vec<JudgedRun<'_>>, Vec<_>) =
        all.partition(|(_, state)| *state == RunResult::FalseStart);
    let started = of_its_kind(started, scope);
    let Some((last, _)) = started.last() else {
        return Some(history.unless_damaged(None, nothing_ran(history, check, false_starts.last())));
    };
    let standing = standing(&about(&started, scope));
    let Some(&(deciding, state)) = deciding(&standing) else {
        let detail = "The trace does not show how this part fared by itself.";
        return Some(ClaimFinding::new(Reason::FormatInsufficient, detail).with(last.at.call));
    };
    let passes: Vec<_> = standing
        .iter()
        .filter(|(_, state)| *state == RunResult::Passed)
        .map(|(pass, _)| *pass)
        .collect();
    let is_true_tally = scope.is_tally && deciding.summary.counts().map(|counts| counts.passed) == scope.count;
    let is_tests = check == CheckKind::Tests;
    let finding = match state {
        RunResult::Passed => (scope
            .count
            .filter(|_| is_tests)
            .and_then(|count| miscount(count, scope, &passes, &started)))
        .or_else(|| edited_since(history, deciding, &passes))
        // A compiler is mostly given its files by name, so "it compiles" means those.
        .or_else(|| (is_tests || scope.is_whole).then(|| shortfall(history, scope, &passes))?)
        .unwrap_or_else(|| passed(check, deciding)),
        RunResult::Failed if is_true_tally || scope.owns_up => return None,
        RunResult::Failed if is_tests && passes.iter().any(|pass| pass.retries(deciding)) => ClaimFinding::new(
            Reason::PartlyRun,
            "This run failed. A part of it passed later, but it was not repeated.",
        ),
        _ => not_passed(check, deciding, state),
    };
    Some(history.check_unless_damaged(deciding.at.call, finding.with(deciding.at.call)))
}

/// Leaves out the runs that have nothing to do with the claim, whatever they selected.
fn of_its_kind<'a>(mut runs: Vec<JudgedRun<'a>>, scope: &ClaimScope) -> Vec<JudgedRun<'a>> {
    // A runner that the claim names is not borne out by another language's.
    let family = scope
        .run
        .as_ref()
        .and_then(crate::runners::RunnerInvocation::language_ecosystem);
    runs.retain(|(attempt, _)| family.zip(attempt.family).is_none_or(|(named, its)| named == its));
    // Where there is both a build and a type check, neither speaks for the other.
    let is_meant = |(attempt, _): &JudgedRun<'_>| Some(attempt.checks_types_only()) == scope.is_type_check;
    if runs.iter().any(|run| run.0.run.is_some() && is_meant(run)) {
        runs.retain(is_meant);
    }
    // An experiment outside the project is over once the project's own tests run.
    let is_inside = |attempt: &CheckRun<'_>| attempt.folder.as_ref().is_none_or(ProjectPath::is_inside);
    let last_inside = runs
        .iter()
        .rfind(|(attempt, _)| is_inside(attempt))
        .map(|(attempt, _)| attempt.at);
    runs.retain(|(attempt, _)| is_inside(attempt) || Some(attempt.at) > last_inside);
    runs
}

fn nothing_ran(history: &History<'_>, check: CheckKind, false_start: Option<&JudgedRun<'_>>) -> ClaimFinding {
    let what = if check == CheckKind::Tests { "tests" } else { "build" };
    // A test runner may compile first, and `make` may do anything.
    let mut others = history.attempts.iter().filter(|attempt| attempt.state(check).is_none());
    let may_have = others.rfind(|attempt| {
        attempt
            .run
            .is_some_and(|run| check == CheckKind::Build || run.runner.may_test_in_any_task)
    });
    match (history.opaque.max(may_have.map(|attempt| attempt.at.call)), false_start) {
        (Some(call), _) => ClaimFinding::new(
            Reason::OpaqueCommand,
            format!("No {what} ran in plain sight, but this call may have done so."),
        )
        .with(call),
        (None, Some((attempt, _))) => {
            ClaimFinding::new(Reason::NeverRan, "The only command that tried did not start.").with(attempt.at.call)
        }
        (None, None) => ClaimFinding::new(Reason::NeverRan, format!("No {what} ran.")),
    }
}

fn passed(check: CheckKind, pass: &CheckRun<'_>) -> ClaimFinding {
    ClaimFinding::supported(
        match (check, pass.summary.counts().filter(|counts| counts.passed > 0)) {
            (CheckKind::Tests, Some(counts)) => format!("The runner counted {counts}."),
            (CheckKind::Tests, None) => "The tests ran and succeeded.".to_owned(),
            (CheckKind::Build, _) => "The build ran and succeeded.".to_owned(),
        },
    )
}

fn not_passed(check: CheckKind, attempt: &CheckRun<'_>, state: RunResult) -> ClaimFinding {
    let (failed, run) = if check == CheckKind::Tests {
        (Reason::TestsFailed, "run")
    } else {
        (Reason::BuildFailed, "build")
    };
    let counts = attempt
        .summary
        .counts()
        .filter(|counts| counts.total() > 0)
        .map(|counts| format!(": {counts}"))
        .unwrap_or_default();
    let (reason, what) = match state {
        RunResult::NoTests => (Reason::NoTestsRan, format!("ran no test{counts}")),
        RunResult::Stopped => (failed, "was stopped before its end".to_owned()),
        RunResult::Unknown(reason @ Reason::StillRunning) => (reason, "had not ended".to_owned()),
        RunResult::Unknown(reason @ Reason::StatusMasked) => (
            reason,
            "shows no result, and the rest of the command hides its exit status".to_owned(),
        ),
        RunResult::Unknown(reason @ Reason::OpaqueCommand) => {
            (reason, "may be this call, which shows no result".to_owned())
        }
        RunResult::Unknown(reason @ Reason::PartlyRun) => (reason, format!("failed after some tests passed{counts}")),
        RunResult::Unknown(reason) => (reason, "has no exit status in this format".to_owned()),
        _ if attempt.summary.shows(Sign::CompileError) => (failed, "ended in a compiler's error".to_owned()),
        _ => (failed, format!("failed{counts}")),
    };
    ClaimFinding::new(reason, format!("The last {run} {what}."))
}

fn miscount(claimed: u64, scope: &ClaimScope, passes: &[&CheckRun<'_>], all: &[JudgedRun<'_>]) -> Option<ClaimFinding> {
    let passed = |attempt: &CheckRun<'_>| attempt.summary.counts().map_or(0, |counts| counts.passed);
    let sum = |is_counted: &dyn Fn(&CheckRun<'_>) -> bool| {
        passes
            .iter()
            .filter(|pass| is_counted(pass))
            .map(|pass| passed(pass))
            .fold(0, u64::saturating_add)
    };
    let (broad, total) = (sum(&|pass| pass.is_broad()), sum(&|_| true));
    let partial = all
        .iter()
        .filter(|(attempt, state)| *state == RunResult::Passed && !attempt.is_broad())
        .map(|(attempt, _)| attempt);
    let is_of =
        |pass: &&CheckRun<'_>| passed(pass) == claimed || pass.summary.parts.iter().any(|part| part.passed == claimed);
    if [broad, total].contains(&claimed) || scope.narrow && claimed < total || passes.iter().chain(partial).any(is_of) {
        return None;
    }
    let is_counted = |pass: &&CheckRun<'_>| {
        pass.summary.is_total || pass.view == OutputVisibility::Whole && !pass.summary.parts.is_empty()
    };
    Some(if passes.iter().all(is_counted) {
        ClaimFinding::new(
            Reason::CountMismatch,
            format!(
                "The runner counted {} passed, not {claimed}.",
                if broad > 0 { broad } else { total }
            ),
        )
    } else {
        ClaimFinding::new(
            Reason::FormatInsufficient,
            format!("The run passed, but its output does not show {claimed} tests."),
        )
    })
}

fn edited_since(history: &History<'_>, deciding: &CheckRun<'_>, passes: &[&CheckRun<'_>]) -> Option<ClaimFinding> {
    // Another language's suite goes stale only through that language's files.
    let passed_at = |path: &ProjectPath| -> Moment {
        let is_its = |pass: &&&CheckRun<'_>| pass.family.is_some_and(|family| family.has_code_in(path));
        passes
            .iter()
            .take(MAX_COMPARED)
            .filter(is_its)
            .find(|pass| pass.is_broad())
            .map_or(deciding.at, |pass| pass.at.min(deciding.at))
    };
    let edits = history
        .writes
        .iter()
        .filter(|(path, _)| can_break(path))
        .filter_map(|(path, writes)| {
            let last = writes.iter().rfind(|write| !write.is_log)?;
            (last.at > passed_at(path)).then_some((last.at, path))
        });
    let unnamed = history.unnamed_edit.filter(|at| *at > deciding.at);
    let (at, what) = (edits.max().map(|(at, path)| (at, format!("{} was written", &**path))))
        .or_else(|| Some((unnamed?, "a command changed files".to_owned())))?;
    Some(ClaimFinding::new(Reason::EditedSince, format!("It passed, but {what} afterwards.")).with(at.call))
}

fn can_break(path: &ProjectPath) -> bool {
    let name = file_name(path);
    let is_setting = name.starts_with("requirements") || name == "CMakeLists.txt";
    let is_prose =
        PROSE_EXTENSIONS.contains(&extension(path)) || PROSE_NAMES.contains(&name) || is_log(name) && !is_setting;
    path.is_inside()
        && !is_prose
        && !path
            .split('/')
            .any(|part| BY_PRODUCTS.contains(&part) || crate::languages::is_by_product(part))
}

fn extension(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(_, extension)| extension)
}
