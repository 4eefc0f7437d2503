//! Which of the runs in a history bear on a claim, and which of those still count at the end.

use std::collections::{BTreeSet, VecDeque};

use crate::audit::check_run::{CheckRun, Moment, RunResult};
use crate::audit::claims::{ClaimScope, is_path};
use crate::audit::selection::TestSelection;
use crate::audit::verdict::Reason;
use crate::base::path::file_name;
use crate::runners::{RunnerInvocation, Sign};
use crate::trace::ProjectPath;

/// How many later runs each run is compared with, the broadest first. It keeps the work linear.
pub const MAX_COMPARED: usize = 64;

/// Suites that a plain run of the tests mostly leaves out.
const SEPARATE_SUITES: &[&str] = &["e2e", "browser", "playwright", "cypress"];

/// A run, and how the check that a claim is about went in it.
#[derive(Clone, Copy)]
pub struct JudgedRun<'a> {
    pub run: &'a CheckRun<'a>,
    pub result: RunResult,
}

/// Leaves out the runs that have nothing to do with the claim, whatever they selected.
pub fn of_claimed_kind<'a>(mut runs: Vec<JudgedRun<'a>>, scope: &ClaimScope) -> Vec<JudgedRun<'a>> {
    // A runner that the claim names is not borne out by another language's.
    let ecosystem = scope.run.as_ref().and_then(RunnerInvocation::language_ecosystem);
    runs.retain(|judged| judged.run.may_be_of(ecosystem));

    // Where there is both a build and a type check, neither speaks for the other.
    let is_meant = |judged: &JudgedRun<'_>| Some(judged.run.is_type_check()) == scope.is_type_check;
    if runs
        .iter()
        .any(|judged| judged.run.invocation.is_some() && is_meant(judged))
    {
        runs.retain(is_meant);
    }

    // An experiment outside the project is over once the project's own tests run.
    let is_inside = |judged: &JudgedRun<'_>| judged.run.folder.as_ref().is_none_or(ProjectPath::is_inside);
    if let Some(last_inside) = runs.iter().copied().rfind(is_inside) {
        runs.retain(|judged| is_inside(judged) || judged.run.at > last_inside.run.at);
    }
    runs
}

/// The runs that bear on the tests, or the build, that a claim is about.
pub fn bearing_on<'a>(runs: &[JudgedRun<'a>], scope: &ClaimScope) -> Vec<JudgedRun<'a>> {
    let named = runs.iter().filter(|judged| is_named(judged.run, scope));
    let mut named: Vec<Moment> = named.map(|judged| judged.run.at).collect();

    if named.is_empty() {
        if !scope.narrow {
            return runs.to_vec();
        }
        if scope.names.iter().any(|name| SEPARATE_SUITES.contains(&name.as_str())) {
            return Vec::new();
        }
        // "The new tests" are presumably those that were last run by themselves.
        let names_a_file = scope.names.iter().any(|name| is_path(name));
        if !names_a_file && let Some(last_narrow) = runs.iter().rfind(|judged| !judged.run.is_broad()) {
            named.push(last_narrow.run.at);
        }
    }

    let bears = |judged: &JudgedRun<'_>| {
        named.binary_search(&judged.run.at).is_ok() || bears_unnamed(judged, scope, named.last())
    };
    runs.iter().copied().filter(bears).collect()
}

/// Whether the claim picks out this run: by its command, or by a file, package or folder of it.
pub fn is_named(run: &CheckRun<'_>, scope: &ClaimScope) -> bool {
    if let (Some(named), Some(invocation)) = (&scope.run, run.invocation) {
        return named.name == invocation.name && TestSelection::new(named) == run.selection;
    }
    let places = run.selection.parts().chain(run.folder.as_deref());
    places
        .chain([run.opaque_words.as_str()])
        .any(|text| mentions(text, scope))
}

/// The runs that no later one replaces, the latest first, back to the first failure among them.
pub fn still_in_effect<'a>(runs: &[JudgedRun<'a>]) -> Vec<JudgedRun<'a>> {
    let mut in_effect = Vec::new();
    // The same runs, with the broad ones first.
    let mut later_runs = VecDeque::new();
    // The runs that replace a failure. Even an undecided one must stay, since it is all that hides that failure.
    let mut retries = BTreeSet::new();

    for &judged in runs.iter().rev() {
        let has_failed = judged.result == RunResult::Failed;
        if let Some(replacement) = replacement(&later_runs, judged) {
            if has_failed {
                retries.insert(replacement.run.at);
            }
            continue;
        }

        in_effect.push(judged);
        if has_failed {
            // No earlier run can be worse.
            break;
        }
        if judged.run.is_broad() {
            later_runs.push_front(judged);
        } else {
            later_runs.push_back(judged);
        }
    }

    // Any other run that came to nothing leaves a pass of the same tests as it was.
    let passes: Vec<_> = later_runs
        .iter()
        .filter(|judged| judged.has_passed())
        .take(MAX_COMPARED)
        .collect();
    in_effect.retain(|judged| match judged.result {
        RunResult::Passed | RunResult::Failed => true,
        _ if retries.contains(&judged.run.at) => true,
        RunResult::Unknown(Reason::OpaqueCommand) => passes.is_empty(),
        _ => !passes.iter().any(|pass| pass.run.covers(judged.run)),
    });
    in_effect
}

/// The worst of the runs in effect; among passes the broadest; and among equals the latest.
pub fn deciding<'a>(in_effect: &[JudgedRun<'a>]) -> Option<JudgedRun<'a>> {
    in_effect.iter().copied().min_by_key(|judged| match judged.result {
        RunResult::Failed => 0,
        RunResult::NoTests => 1,
        RunResult::Stopped | RunResult::NotStarted => 2,
        RunResult::Unknown(_) => 3,
        RunResult::Passed if judged.run.is_broad() => 4,
        RunResult::Passed => 5,
    })
}

impl JudgedRun<'_> {
    pub fn has_passed(&self) -> bool {
        self.result == RunResult::Passed
    }

    fn replaces(&self, earlier: JudgedRun<'_>) -> bool {
        match (self.result, earlier.result) {
            (RunResult::Passed, RunResult::NoTests) => true,
            (RunResult::Stopped, _) => false,
            // An opaque command may have cleared a failure, and does not undo a pass.
            (RunResult::Unknown(Reason::OpaqueCommand), RunResult::Passed) => false,
            (RunResult::Unknown(Reason::OpaqueCommand), RunResult::Unknown(reason)) => reason == Reason::OpaqueCommand,
            _ => self.run.covers(earlier.run),
        }
    }
}

/// The later run that takes the place of `earlier`. One that passed is preferred.
fn replacement<'a>(later_runs: &VecDeque<JudgedRun<'a>>, earlier: JudgedRun<'_>) -> Option<JudgedRun<'a>> {
    let candidates = later_runs.iter().copied().take(MAX_COMPARED);
    let mut replacements = candidates.filter(|later| later.replaces(earlier)).peekable();
    let first = *replacements.peek()?;
    Some(replacements.find(JudgedRun::has_passed).unwrap_or(first))
}

/// Whether a run that the claim does not name bears on it all the same. Only a broad one after the named runs can.
fn bears_unnamed(judged: &JudgedRun<'_>, scope: &ClaimScope, last_named: Option<&Moment>) -> bool {
    let run = judged.run;
    if !run.is_broad() || last_named.is_some_and(|named| *named > run.at) {
        return false;
    }
    match judged.result {
        RunResult::Passed => true,
        // The very command that the claim names has run, so another's trouble does not touch it.
        _ if scope.run.is_some() && last_named.is_some() => false,
        RunResult::Failed => {
            let nothing_passed = last_named.is_none() && !run.summary.shows(Sign::Passed);
            nothing_passed || mentions(run.failure_lines, scope)
        }
        _ => true,
    }
}

fn mentions(text: &str, scope: &ClaimScope) -> bool {
    let mut stems = scope.names.iter().map(|name| stem(name));
    stems.any(|stem| stem.len() > 1 && text.to_lowercase().contains(&stem))
}

/// What a name has in common with a runner's argument: `tests/cart.py` with `--test cart`.
fn stem(name: &str) -> String {
    let last = file_name(name.trim_end_matches('/'));
    last.split('.').next().unwrap_or_default().to_lowercase()
}
