//! Tells apart several runs of one build tool, as in `cargo check | tail; cargo clippy | tail; cargo test | tail`.
//!
//! Each run that compiles ends that work with the same line, or with errors. Tests then print more, which `tail` may
//! leave alone in the output.

use std::collections::BTreeSet;

use super::OutputView;
use super::attribution::Claimed;
use crate::audit::output::OutputVisibility;
use crate::runners::{Fact, Sign};
use crate::trace::CallStatus;

/// Gives the lines that end a compilation to the steps that printed them, where their number or their kind shows which.
pub fn deal_out(view: &OutputView<'_>, claims: &mut [Claimed<'_>]) {
    spare_steps_that_passed_tests(claims);
    let has_failure = claims.iter().any(|claim| claim.finding.is_failure());

    let is_an_end = |claim: &&mut Claimed<'_>| {
        matches!(claim.finding.sign(), Some(Sign::Built | Sign::CompileError)) && claim.finding.tool.is_some()
    };
    let mut ends: Vec<_> = claims.iter_mut().filter(is_an_end).collect();
    let steps: BTreeSet<usize> = ends.iter().flat_map(|claim| claim.steps.iter().copied()).collect();
    let run_at = |index: usize| view.script.steps.get(index)?.run().filter(|run| !run.is_script);
    if steps.len() < 2 || steps.iter().any(|index| run_at(*index).is_none()) {
        return;
    }

    // A quiet step prints no such line when it succeeds.
    let is_quiet = |index: &usize| run_at(*index).is_some_and(|run| run.prints_only_errors);
    let has_errors = ends.iter().any(|claim| claim.finding.is_failure());
    if has_errors && steps.iter().any(is_quiet) {
        return;
    }
    let mut owners: Vec<usize> = steps.into_iter().filter(|index| !is_quiet(index)).collect();

    let numbers = number_compilations(&ends);
    let count = numbers.last().map_or(0, |last| last + 1);
    if count < owners.len() && !has_failure && has_ended_well(view) {
        // The steps that only compile have all got through, and their last lines are in sight.
        owners.retain(|index| run_at(*index).is_some_and(|run| !run.tests()));
        if count < owners.len() || !owners.iter().all(|index| shows_its_end(view, *index)) {
            return;
        }
    } else if count != owners.len() {
        return;
    }

    for (claim, number) in ends.iter_mut().zip(numbers) {
        if let Some(owner) = owners.get(number) {
            claim.prefer(|index| index == *owner);
        }
    }
}

/// A tool compiles everything before it runs a test. So if some of its tests passed, the errors are another step's.
fn spare_steps_that_passed_tests(claims: &mut [Claimed<'_>]) {
    let is_error = |claim: &Claimed<'_>| claim.finding.sign() == Some(Sign::CompileError);
    let has_failed_build = claims
        .iter()
        .any(|claim| is_error(claim) && claim.finding.tool.is_some());
    let has_failed_tests = claims.iter().any(|claim| claim.finding.sign() == Some(Sign::Failed));
    if !has_failed_build || has_failed_tests {
        return;
    }

    let has_passes =
        |claim: &&Claimed<'_>| matches!(claim.finding.fact, Fact::Counts { counts, .. } if counts.passed > 0);
    let passed: BTreeSet<_> = claims.iter().filter(has_passes).filter_map(Claimed::owner).collect();
    for claim in claims.iter_mut().filter(|claim| is_error(claim)) {
        claim.prefer(|index| !passed.contains(&index));
    }
}

/// For each line, which compilation it ends, counted from 0. Errors in a row are taken for those of one.
fn number_compilations(ends: &[&mut Claimed<'_>]) -> Vec<usize> {
    let mut numbers = Vec::with_capacity(ends.len());
    let mut next = 0;
    let mut follows_an_error = false;
    for claim in ends {
        let is_error = claim.finding.is_failure();
        if !(is_error && follows_an_error) {
            next += 1;
        }
        numbers.push(next - 1);
        follows_an_error = is_error;
    }
    numbers
}

fn has_ended_well(view: &OutputView<'_>) -> bool {
    let mut findings = view.output.findings().iter();
    view.call.status == CallStatus::Succeeded && findings.all(|finding| !finding.is_trouble())
}

fn shows_its_end(view: &OutputView<'_>, index: usize) -> bool {
    let step = view.script.steps.get(index);
    step.is_some_and(|step| {
        step.output.shows_any_message && view.visibility_of(index, step) != OutputVisibility::Doubtful
    })
}
