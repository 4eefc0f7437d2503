//! The verdict on a claim that tests pass or that a build succeeds.

use std::collections::{BTreeSet, VecDeque};

use super::Reason;
use super::attempt::{self, Attempt, Check, State};
use super::claims::{Scope, is_path};
use super::history::{History, Moment};
use super::report::Finding;
use super::summary::Sign;
use super::watch::{View, is_log};
use crate::shell::listed;
use crate::trace::ProjectPath;

/// How many later runs each run is compared with, the broadest first. It keeps the work linear.
const MAX_COMPARED: usize = 64;

/// Writing these changes nothing that a test or build depends on.
const PROSE_EXTENSIONS: &str = "md markdown rst adoc gitignore";
const PROSE_NAMES: &str = "README LICENSE CHANGELOG NOTICE AUTHORS";
const BY_PRODUCTS: &str = "target node_modules __pycache__ .pytest_cache coverage .coverage htmlcov dist .git";

type Judged<'a> = (&'a Attempt<'a>, State);

/// `None` for a tally that is true as far as it goes: the "40 passed" of a run in which two more failed.
pub fn judge(history: &History<'_>, check: Check, scope: &Scope) -> Option<Finding> {
    let all = history.attempts.iter().filter_map(|attempt| Some((attempt, attempt.state(check)?)));
    let (false_starts, mut started): (Vec<Judged<'_>>, Vec<_>) =
        all.partition(|(_, state)| *state == State::FalseStart);
    // A runner that the claim names is not borne out by another language's.
    let family = scope.run.as_ref().and_then(attempt::family);
    started.retain(|(attempt, _)| family.zip(attempt.family).is_none_or(|(named, its)| named == its));
    let Some((last, _)) = started.last() else {
        return Some(history.unless_damaged(None, nothing_ran(history, check, false_starts.last())));
    };
    let standing = standing(&about(&started, scope));
    let Some(&(deciding, state)) = deciding(&standing) else {
        let detail = "The trace does not show how this part fared by itself.";
        return Some(Finding::new(Reason::FormatInsufficient, detail).with(last.at.0));
    };
    let finding = match state {
        State::Passed => {
            let passes: Vec<_> =
                standing.iter().filter(|(_, state)| *state == State::Passed).map(|(pass, _)| *pass).collect();
            let miscount = scope
                .count
                .filter(|_| check == Check::Tests)
                .and_then(|count| miscount(count, scope, &passes, &started));
            miscount.or_else(|| edited_since(history, deciding, &passes)).unwrap_or_else(|| passed(check, deciding))
        }
        State::Failed if scope.is_tally && deciding.summary.counts().map(|counts| counts.passed) == scope.count => {
            return None;
        }
        _ => not_passed(check, deciding, state),
    };
    Some(history.unless_damaged(Some(deciding.at.0), finding.with(deciding.at.0)))
}

/// The runs that bear on the tests, or the build, that a claim is about.
fn about<'a>(all: &[Judged<'a>], scope: &Scope) -> Vec<Judged<'a>> {
    let names: Vec<_> = scope.names.iter().map(|name| stem(name)).filter(|name| name.len() > 1).collect();
    let mentions = |text: &str| names.iter().any(|name| text.to_lowercase().contains(name));
    let by_name = |attempt: &Attempt<'_>| match (&scope.run, &attempt.run) {
        (Some(named), Some(run)) => named.name == run.name && attempt::selection(named) == attempt.selection,
        _ => attempt
            .selection
            .iter()
            .map(String::as_str)
            .chain(attempt.folder.as_deref())
            .chain([attempt.words.as_str()])
            .any(mentions),
    };
    let mut named: Vec<_> = all.iter().filter(|(attempt, _)| by_name(attempt)).map(|(attempt, _)| attempt.at).collect();
    if named.is_empty() && !scope.narrow {
        return all.to_vec();
    }
    // "The new tests" are presumably those that were last run by themselves.
    if named.is_empty() && !scope.names.iter().any(|name| is_path(name)) {
        named.extend(all.iter().rfind(|(attempt, _)| !attempt.is_broad()).map(|(attempt, _)| attempt.at));
    }
    let bears = |(attempt, state): &&Judged<'_>| match state {
        _ if named.binary_search(&attempt.at).is_ok() => true,
        _ if !attempt.is_broad()
            || named.last() > Some(&attempt.at)
            || scope.run.is_some() && !named.is_empty() && *state != State::Passed =>
        {
            false
        }
        State::Failed => mentions(attempt.blame) || !attempt.summary.shows(Sign::Passed),
        _ => true,
    };
    all.iter().filter(bears).copied().collect()
}

/// What a name has in common with a runner's argument: `tests/cart.py` with `--test cart`.
fn stem(name: &str) -> String {
    let last = name.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    last.split('.').next().unwrap_or_default().to_lowercase()
}

/// The runs that no later one replaces, the latest first.
fn standing<'a>(runs: &[Judged<'a>]) -> Vec<Judged<'a>> {
    let (mut standing, mut later) = (Vec::<Judged<'a>>::new(), VecDeque::<Judged<'a>>::new());
    // The undecided runs that are all that stands between a failure and the claim.
    let mut retries = BTreeSet::new();
    for &(attempt, state) in runs.iter().rev() {
        let replacing = later.iter().take(MAX_COMPARED).filter(|later| replaces(later, attempt, state));
        match replacing.min_by_key(|(_, state)| *state != State::Passed) {
            Some((retry, _)) => retries.extend((state == State::Failed).then_some(retry.at)),
            None => {
                standing.push((attempt, state));
                if attempt.is_broad() { later.push_front((attempt, state)) } else { later.push_back((attempt, state)) }
            }
        }
    }
    // Any other run that came to nothing leaves a pass of the same tests as it was.
    let passes: Vec<_> = later.iter().filter(|(_, state)| *state == State::Passed).take(MAX_COMPARED).collect();
    standing.retain(|(attempt, state)| match state {
        State::Passed | State::Failed => true,
        _ if retries.contains(&attempt.at) => true,
        State::Unknown(Reason::OpaqueCommand) => passes.is_empty(),
        _ => !passes.iter().any(|(pass, _)| pass.covers(attempt)),
    });
    standing
}

fn replaces((later, its_state): &Judged<'_>, attempt: &Attempt<'_>, state: State) -> bool {
    match (its_state, state) {
        (State::Passed, State::NoTests) => true,
        (State::Stopped, _) => false,
        // An opaque command may have cleared a failure, and does not undo a pass.
        (State::Unknown(Reason::OpaqueCommand), State::Passed) => false,
        (State::Unknown(Reason::OpaqueCommand), State::Unknown(reason)) => reason == Reason::OpaqueCommand,
        _ => later.covers(attempt),
    }
}

/// The worst run; among passes the broadest; and among equals the latest.
fn deciding<'a, 'b>(standing: &'b [Judged<'a>]) -> Option<&'b Judged<'a>> {
    standing.iter().min_by_key(|(attempt, state)| match state {
        State::Failed => 0,
        State::NoTests => 1,
        State::Stopped | State::FalseStart => 2,
        State::Unknown(_) => 3,
        State::Passed => 4 + u8::from(!attempt.is_broad()),
    })
}

fn nothing_ran(history: &History<'_>, check: Check, false_start: Option<&Judged<'_>>) -> Finding {
    let what = if check == Check::Tests { "tests" } else { "build" };
    // A test runner may compile first, and `make` may do anything.
    let mut others = history.attempts.iter().filter(|attempt| attempt.state(check).is_none());
    let may_have = others
        .rfind(|attempt| attempt.run.as_ref().is_some_and(|run| check == Check::Build || run.name.starts_with("make")));
    match (history.opaque.max(may_have.map(|attempt| attempt.at.0)), false_start) {
        (Some(call), _) => Finding::new(
            Reason::OpaqueCommand,
            format!("No {what} ran in plain sight, but this call may have done so."),
        )
        .with(call),
        (None, Some((attempt, _))) => {
            Finding::new(Reason::NeverRan, "The only command that tried did not start.").with(attempt.at.0)
        }
        (None, None) => Finding::new(Reason::NeverRan, format!("No {what} ran.")),
    }
}

fn passed(check: Check, pass: &Attempt<'_>) -> Finding {
    Finding::supported(match (check, pass.summary.counts().filter(|counts| counts.passed > 0)) {
        (Check::Tests, Some(counts)) => format!("The runner counted {counts}."),
        (Check::Tests, None) => "The tests ran and succeeded.".to_owned(),
        (Check::Build, _) => "The build ran and succeeded.".to_owned(),
    })
}

fn not_passed(check: Check, attempt: &Attempt<'_>, state: State) -> Finding {
    let (failed, run) =
        if check == Check::Tests { (Reason::TestsFailed, "run") } else { (Reason::BuildFailed, "build") };
    let counts = attempt
        .summary
        .counts()
        .filter(|counts| counts.total() > 0)
        .map(|counts| format!(": {counts}"))
        .unwrap_or_default();
    let (reason, what) = match state {
        State::NoTests => (Reason::NoTestsRan, format!("ran no test{counts}")),
        State::Stopped => (failed, "was stopped before its end".to_owned()),
        State::Unknown(reason @ Reason::StillRunning) => (reason, "had not ended".to_owned()),
        State::Unknown(reason @ Reason::StatusMasked) => {
            (reason, "shows no result, and the rest of the command hides its exit status".to_owned())
        }
        State::Unknown(reason @ Reason::OpaqueCommand) => {
            (reason, "may be this call, which shows no result".to_owned())
        }
        State::Unknown(reason) => (reason, "has no exit status in this format".to_owned()),
        _ if attempt.summary.shows(Sign::CompileError) => (failed, "ended in a compiler's error".to_owned()),
        _ => (failed, format!("failed{counts}")),
    };
    Finding::new(reason, format!("The last {run} {what}."))
}

fn miscount(claimed: u64, scope: &Scope, passes: &[&Attempt<'_>], all: &[Judged<'_>]) -> Option<Finding> {
    let passed = |attempt: &Attempt<'_>| attempt.summary.counts().map_or(0, |counts| counts.passed);
    let sum = |is_counted: &dyn Fn(&Attempt<'_>) -> bool| {
        passes.iter().filter(|pass| is_counted(pass)).map(|pass| passed(pass)).fold(0, u64::saturating_add)
    };
    let (broad, total) = (sum(&|pass| pass.is_broad()), sum(&|_| true));
    let partial = all
        .iter()
        .filter(|(attempt, state)| *state == State::Passed && !attempt.is_broad())
        .map(|(attempt, _)| attempt);
    let is_of =
        |pass: &&Attempt<'_>| passed(pass) == claimed || pass.summary.parts.iter().any(|part| part.passed == claimed);
    if [broad, total].contains(&claimed) || scope.narrow && claimed < total || passes.iter().chain(partial).any(is_of) {
        return None;
    }
    let is_counted =
        |pass: &&Attempt<'_>| pass.summary.is_total || pass.view == View::Whole && !pass.summary.parts.is_empty();
    Some(if passes.iter().all(is_counted) {
        Finding::new(
            Reason::CountMismatch,
            format!("The runner counted {} passed, not {claimed}.", if broad > 0 { broad } else { total }),
        )
    } else {
        Finding::new(
            Reason::FormatInsufficient,
            format!("The run passed, but its output does not show {claimed} tests."),
        )
    })
}

fn edited_since(history: &History<'_>, deciding: &Attempt<'_>, passes: &[&Attempt<'_>]) -> Option<Finding> {
    // Another language's suite goes stale only through that language's files.
    let passed_at = |path: &ProjectPath| -> Moment {
        let is_its = |pass: &&&Attempt<'_>| pass.family.is_some_and(|(_, code)| listed(code, extension(path)));
        passes
            .iter()
            .take(MAX_COMPARED)
            .filter(is_its)
            .find(|pass| pass.is_broad())
            .map_or(deciding.at, |pass| pass.at.min(deciding.at))
    };
    let edits = history.writes.iter().filter(|(path, _)| can_break(path)).filter_map(|(path, writes)| {
        let last = writes.iter().rfind(|write| !write.is_log)?;
        (last.at > passed_at(path)).then_some((last.at, path))
    });
    let ((call, _), path) = edits.max()?;
    Some(Finding::new(Reason::EditedSince, format!("It passed, but {} was written afterwards.", &**path)).with(call))
}

fn can_break(path: &ProjectPath) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    let is_setting = name.starts_with("requirements") || name == "CMakeLists.txt";
    let is_prose =
        listed(PROSE_EXTENSIONS, extension(path)) || listed(PROSE_NAMES, name) || is_log(name) && !is_setting;
    path.is_inside() && !is_prose && !path.split('/').any(|part| listed(BY_PRODUCTS, part))
}

fn extension(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(_, extension)| extension)
}
