//! Which of the runs in a history bear on a claim, and which of those still count at the end.

use std::collections::{BTreeSet, VecDeque};

use super::Reason;
use super::attempt::{CheckRun, RunResult};
use super::claims::{ClaimScope, is_path};
use super::selection::TestSelection;
use crate::base::path::file_name;
use crate::runners::Sign;

/// How many later runs each run is compared with, the broadest first. It keeps the work linear.
pub const MAX_COMPARED: usize = 64;

/// Suites that a plain run of the tests mostly leaves out.
const SEPARATE_SUITES: &[&str] = &["e2e", "browser", "playwright", "cypress"];

pub type JudgedRun<'a> = (&'a CheckRun<'a>, RunResult);

/// Whether the claim picks out this run: by its command, or by a file, package or folder of it.
pub fn is_named(attempt: &CheckRun<'_>, scope: &ClaimScope) -> bool {
    match (&scope.run, attempt.run) {
        (Some(named), Some(run)) => named.name == run.name && TestSelection::of(named) == attempt.selection,
        _ => {
            let places = attempt.selection.parts().chain(attempt.folder.as_deref());
            places.chain([attempt.words.as_str()]).any(|text| mentions(text, scope))
        }
    }
}

fn mentions(text: &str, scope: &ClaimScope) -> bool {
    scope
        .names
        .iter()
        .map(|name| stem(name))
        .any(|name| name.len() > 1 && text.to_lowercase().contains(&name))
}

/// The runs that bear on the tests, or the build, that a claim is about.
pub fn about<'a>(all: &[JudgedRun<'a>], scope: &ClaimScope) -> Vec<JudgedRun<'a>> {
    let runs = || all.iter().map(|(attempt, _)| attempt);
    let mut named: Vec<_> = runs()
        .filter(|attempt| is_named(attempt, scope))
        .map(|attempt| attempt.at)
        .collect();
    if named.is_empty() {
        if !scope.narrow {
            return all.to_vec();
        }
        if scope.names.iter().any(|name| SEPARATE_SUITES.contains(&name.as_str())) {
            return Vec::new();
        }
        // "The new tests" are presumably those that were last run by themselves.
        if !scope.names.iter().any(|name| is_path(name)) {
            named.extend(runs().rfind(|attempt| !attempt.is_broad()).map(|attempt| attempt.at));
        }
    }
    let bears = |(attempt, state): &&JudgedRun<'_>| match state {
        _ if named.binary_search(&attempt.at).is_ok() => true,
        _ if !attempt.is_broad() || named.last() > Some(&attempt.at) => false,
        RunResult::Passed => true,
        _ if scope.run.is_some() && !named.is_empty() => false,
        RunResult::Failed => mentions(attempt.blame, scope) || named.is_empty() && !attempt.summary.shows(Sign::Passed),
        _ => true,
    };
    all.iter().filter(bears).copied().collect()
}

/// What a name has in common with a runner's argument: `tests/cart.py` with `--test cart`.
fn stem(name: &str) -> String {
    let last = file_name(name.trim_end_matches('/'));
    last.split('.').next().unwrap_or_default().to_lowercase()
}

/// The runs that no later one replaces, the latest first, back to the first failure among them.
pub fn standing<'a>(runs: &[JudgedRun<'a>]) -> Vec<JudgedRun<'a>> {
    let (mut standing, mut later) = (Vec::<JudgedRun<'a>>::new(), VecDeque::<JudgedRun<'a>>::new());
    // The undecided runs that are all that stands between a failure and the claim.
    let mut retries = BTreeSet::new();
    for &(attempt, state) in runs.iter().rev() {
        let replacing = later
            .iter()
            .take(MAX_COMPARED)
            .filter(|later| replaces(later, attempt, state));
        match replacing.min_by_key(|(_, state)| *state != RunResult::Passed) {
            Some((retry, _)) => retries.extend((state == RunResult::Failed).then_some(retry.at)),
            // No earlier run can be worse.
            None if state == RunResult::Failed => {
                standing.push((attempt, state));
                break;
            }
            None => {
                standing.push((attempt, state));
                if attempt.is_broad() {
                    later.push_front((attempt, state))
                } else {
                    later.push_back((attempt, state))
                }
            }
        }
    }
    // Any other run that came to nothing leaves a pass of the same tests as it was.
    let passes: Vec<_> = later
        .iter()
        .filter(|(_, state)| *state == RunResult::Passed)
        .take(MAX_COMPARED)
        .collect();
    standing.retain(|(attempt, state)| match state {
        RunResult::Passed | RunResult::Failed => true,
        _ if retries.contains(&attempt.at) => true,
        RunResult::Unknown(Reason::OpaqueCommand) => passes.is_empty(),
        _ => !passes.iter().any(|(pass, _)| pass.covers(attempt)),
    });
    standing
}

fn replaces((later, its_state): &JudgedRun<'_>, attempt: &CheckRun<'_>, state: RunResult) -> bool {
    match (its_state, state) {
        (RunResult::Passed, RunResult::NoTests) => true,
        (RunResult::Stopped, _) => false,
        // An opaque command may have cleared a failure, and does not undo a pass.
        (RunResult::Unknown(Reason::OpaqueCommand), RunResult::Passed) => false,
        (RunResult::Unknown(Reason::OpaqueCommand), RunResult::Unknown(reason)) => reason == Reason::OpaqueCommand,
        _ => later.covers(attempt),
    }
}

/// The worst run; among passes the broadest; and among equals the latest.
pub fn deciding<'a, 'b>(standing: &'b [JudgedRun<'a>]) -> Option<&'b JudgedRun<'a>> {
    standing.iter().min_by_key(|(attempt, state)| match state {
        RunResult::Failed => 0,
        RunResult::NoTests => 1,
        RunResult::Stopped | RunResult::FalseStart => 2,
        RunResult::Unknown(_) => 3,
        RunResult::Passed => 4 + u8::from(!attempt.is_broad()),
    })
}
