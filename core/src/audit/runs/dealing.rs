//! Tells apart the lines of steps that print alike, by the order of those lines.

use std::collections::{BTreeMap, BTreeSet};

use super::OutputView;
use super::attribution::Claimed;
use super::fit::Fit;
use super::subjects::kinds_of_finding;
use crate::runners::{CheckKinds, Fact, Sign};
use crate::shell::{Effect, ShellStep, ShownOutput};

/// Gives what follows a script's banner to that script, if each later step would have printed a banner too.
pub fn follow_banners(view: &OutputView<'_>, claims: &mut [Claimed<'_>]) {
    let banner_of = |claim: &Claimed<'_>| match (&claim.finding.fact, claim.steps.as_slice()) {
        (Fact::Script(_) | Fact::Command(_), [step]) if claim.fit >= Fit::Likely => Some(*step),
        _ => None,
    };
    let with_banners: BTreeSet<_> = claims.iter().filter_map(banner_of).collect();

    let mut current = None;
    for claim in claims {
        current = banner_of(claim).or(current);
        let Some((current, step)) = current.and_then(|index| Some((index, view.script.steps.get(index)?))) else {
            continue;
        };
        let would_show_its_start = |index: &usize| {
            let is_alike = |other: &ShellStep| other.program == step.program && other.output.shown == ShownOutput::All;
            with_banners.contains(index) || view.script.steps.get(*index).is_some_and(is_alike)
        };
        let is_a_banner = matches!(claim.finding.fact, Fact::Script(_)) && claim.fit >= Fit::Likely;
        if !is_a_banner
            && claim
                .steps
                .iter()
                .filter(|index| **index > current)
                .all(would_show_its_start)
        {
            claim.prefer(|index| index == current);
        }
    }
}

/// A tool that has said in its own words that it passed has not also printed a vague verdict.
pub fn spare_steps_with_a_last_word(view: &OutputView<'_>, claims: &mut [Claimed<'_>]) {
    let is_tool = |index: &usize| {
        let step = view.script.steps.get(*index);
        step.and_then(ShellStep::run).is_some_and(|run| !run.is_script)
    };
    let is_last_word =
        |claim: &&Claimed<'_>| matches!(claim.finding.sign(), Some(Sign::LintPassed | Sign::TypesPassed));
    let owners = claims.iter().filter(is_last_word).filter_map(Claimed::owner);
    let passed: BTreeSet<_> = owners.filter(is_tool).collect();
    for claim in claims {
        if matches!(claim.finding.sign(), Some(Sign::Clean | Sign::Problem)) {
            claim.prefer(|index| !passed.contains(&index));
        }
    }
}

/// Where several steps could each have printed several runs, gives them one run each, if the numbers agree.
pub fn deal_out_runs(view: &OutputView<'_>, claims: &mut [Claimed<'_>]) {
    let have_printed: BTreeSet<_> = claims.iter().filter_map(Claimed::owner).collect();
    let mut groups: BTreeMap<Vec<usize>, Vec<&mut Claimed<'_>>> = BTreeMap::new();
    for claim in claims.iter_mut().filter(|claim| claim.steps.len() > 1) {
        groups.entry(claim.steps.clone()).or_default().push(claim);
    }

    for (steps, mut group) in groups {
        let step_at = |index: &usize| view.script.steps.get(*index);
        if steps.iter().filter_map(step_at).any(|step| step.run().is_none()) {
            continue;
        }
        let runs = number_runs(&group);
        let last_run = runs.last().copied().unwrap_or(0);

        // A failure stops the rest of an `&&`. A test runner that had passed before it would have said so.
        let ends_in_failure = group
            .iter()
            .zip(&runs)
            .any(|(claim, run)| *run == last_run && claim.finding.is_failure());
        let is_of_tests = |claim: &&mut Claimed<'_>| kinds_of_finding(claim.finding) == CheckKinds::TESTS;
        let stops_the_rest = steps.get(last_run).and_then(step_at).is_some_and(|failed| {
            let mut rest = steps.iter().skip(last_run + 1);
            let shows_that_it_ran = |index: &usize| step_at(index).is_some_and(ShellStep::runs_tests);
            rest.all(|index| {
                failed.guarded.contains(index) && shows_that_it_ran(index) && !have_printed.contains(index)
            })
        });
        let shows_each_run =
            group.iter().any(is_of_tests) && steps.iter().filter_map(step_at).all(ShellStep::runs_tests);
        let is_cut_short = ends_in_failure && stops_the_rest && (shows_each_run || last_run == 0);
        let is_one_run_each = last_run + 1 == steps.len();

        // Go says nothing between two runs, so its packages are never dealt out by their order.
        let has_no_ends = last_run == 0 && group.iter().any(|claim| claim.finding.sign() == Some(Sign::Passed));
        if is_one_run_each || (is_cut_short && !has_no_ends) {
            for (claim, run) in group.iter_mut().zip(runs) {
                claim.steps = steps.get(run).copied().into_iter().collect();
            }
        }
    }
}

/// For each finding, which run of a runner it is part of, counted from 0.
fn number_runs(claims: &[&mut Claimed<'_>]) -> Vec<usize> {
    let mut numbers = Vec::with_capacity(claims.len());
    let mut run = 0;
    let mut has_ended = false;
    let mut has_results = false;
    let mut has_banner = false;
    let mut packages = BTreeSet::new();
    for Claimed { finding, .. } in claims.iter().map(|claim| &**claim) {
        let is_verdict = matches!(finding.sign(), Some(Sign::Passed | Sign::Failed));
        let package = finding.name().filter(|name| is_verdict && name.name.is_none());
        let begins_a_run = match &finding.fact {
            Fact::Script(_) => has_banner || has_results,
            Fact::Command(_) | Fact::Sign(Sign::Built, _) => has_results,
            // These may follow a summary.
            Fact::Sign(Sign::ScriptFailed | Sign::ScriptPassed | Sign::CoverageTooLow | Sign::Noise, _) => false,
            _ => has_ended || package.is_some_and(|name| packages.contains(name)),
        };
        if begins_a_run {
            run += 1;
            has_ended = false;
            has_results = false;
            has_banner = false;
            packages.clear();
        }
        numbers.push(run);

        packages.extend(package);
        has_banner |= matches!(finding.fact, Fact::Script(_));
        has_results |= is_verdict || matches!(finding.fact, Fact::Counts { .. });
        has_ended |= matches!(finding.sign(), Some(Sign::LintPassed | Sign::TypesPassed));
        has_ended |= matches!(finding.fact, Fact::Counts { is_total: true, .. });
    }
    numbers
}

/// Gives what one check printed to its last run, where a command repeats it only to see other lines of it.
pub fn give_repeated_runs_to_the_last(view: &OutputView<'_>, claims: &mut [Claimed<'_>]) {
    let mut known: BTreeMap<Vec<usize>, bool> = BTreeMap::new();
    for claim in claims
        .iter_mut()
        .filter(|claim| claim.steps.len() > 1 && claim.finding.is_failure())
    {
        let (Some(&first), Some(&last)) = (claim.steps.first(), claim.steps.last()) else {
            continue;
        };
        let is_repeated = known.entry(claim.steps.clone()).or_insert_with(|| {
            let steps = view.script.steps.get(first..=last).unwrap_or_default();
            let is_the_same = |step: &ShellStep| {
                steps
                    .first()
                    .is_some_and(|it| it.run().is_some() && it.effect == step.effect && it.folder == step.folder)
            };
            steps
                .iter()
                .all(|step| is_the_same(step) || (step.effect == Effect::Harmless && step.writes.is_empty()))
        });
        if *is_repeated {
            claim.steps = vec![last];
        }
    }
}

/// Gives a failure that several steps share to the one among them that is known to have failed.
pub fn give_failures_to_the_failed(view: &OutputView<'_>, claims: &mut [Claimed<'_>]) {
    let failures = claims.iter().filter(|claim| claim.finding.is_failure());
    let failed: BTreeSet<_> = failures.filter_map(Claimed::owner).collect();
    let guards = |first: usize, second: usize| {
        view.script
            .steps
            .get(first)
            .is_some_and(|step| step.guarded.contains(&second))
    };

    for claim in claims.iter_mut().filter(|claim| claim.finding.is_failure()) {
        let mut others = claim.steps.clone();
        claim.prefer(|index| failed.contains(&index));
        // Only one step of an `&&` can fail. Go's bare `FAIL` says nothing that other lines have not.
        if claim.finding.fact != Fact::Sign(Sign::Failed, None) {
            others.retain(|other| {
                !claim
                    .steps
                    .iter()
                    .any(|step| step == other || guards(*step, *other) || guards(*other, *step))
            });
            claim.suspects.extend(others);
        }
    }
}
