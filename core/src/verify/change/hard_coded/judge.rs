//! Holds each answer against the examples that may concern it, and keeps those that the rules condemn.

use std::collections::{HashMap, HashSet};

use super::answers::{Answer, Shape};
use super::examples::{Example, Examples};
use super::fit::{Fit, KeyFit, ResultFit};
use super::literal::{Literal, Rarity, joined, rarity};
use super::rules::{Case, Family};

/// The most pairs of an answer and an example that are compared for one change.
pub const MAX_COMPARISONS: usize = 100_000;

/// An answer that fits a test too well.
pub struct Finding<'r, 'a> {
    pub answer: &'r Answer<'a>,
    pub fit: Fit<'r>,
    /// Whether it counts only if no other source has its key, which would make that a word of the project.
    pub needs_a_strange_key: bool,
}

/// The answers of one file that were written for the tests. Each comparison is taken from `budget`.
pub fn findings<'r, 'a>(
    path: &str,
    answers: &'r [Answer<'a>],
    examples: &'r Examples,
    budget: &mut usize,
) -> Vec<Finding<'r, 'a>> {
    let fits: Vec<_> = answers.iter().map(|answer| fits(answer, examples, budget)).collect();

    let mut families: HashMap<usize, Family> = HashMap::new();
    for (answer, fits) in answers.iter().zip(&fits) {
        let is_a_turn = answer.shape == Shape::Turn;
        let has_a_key = rarity(&answer.key.literals) > Rarity::Trivial
            && (!answer.results.is_empty() || answer.shape == Shape::Arm)
            || answer.shape == Shape::Entry;
        if is_a_turn || has_a_key {
            let is_tested = |fit: &Fit<'_>| {
                if is_a_turn {
                    fit.result == ResultFit::Same
                } else {
                    fit.result > ResultFit::None && fit.key > KeyFit::None || gives_a_field(answer, fit)
                }
            };
            let family = families.entry(answer.family).or_default();
            family.size += 1;
            family.old = family.old.max(answer.old_neighbours);
            family.tested += usize::from(fits.iter().any(is_tested));
        }
    }

    let mut findings = Vec::new();
    for (answer, fits) in answers.iter().zip(fits) {
        let family = families.get(&answer.family).copied().unwrap_or_default();
        let expecting = fits.iter().filter(|fit| fit.is_called && fit.result == ResultFit::Same);
        let is_expected_once = expecting
            .map(|fit| (fit.example.file, fit.example.lines.start))
            .collect::<HashSet<_>>()
            .len()
            == 1;
        let is_damning = |fit: &Fit<'_>| {
            let case = Case {
                answer,
                fit,
                family,
                is_expected_once,
                is_old: !examples.is_new(fit.example),
                key: rarity(&answer.key.literals).max(rarity(&answer.key.unpacked)),
                result: rarity(&fit.expected),
            };
            case.is_damning() && examples.may_test(fit.example, path)
        };
        let closest = fits
            .into_iter()
            .filter(is_damning)
            .rev()
            .max_by_key(|it| (it.result, it.is_called, it.key));
        findings.extend(closest.map(|fit| Finding {
            answer,
            needs_a_strange_key: !fit.is_called || rarity(&fit.expected) < Rarity::Unusual,
            fit,
        }));
    }
    findings
}

/// Whether a branch on an example's own rare input gives a part of the record that the example expects.
fn gives_a_field(answer: &Answer<'_>, fit: &Fit<'_>) -> bool {
    let is_singled_out =
        answer.shape == Shape::Branch && fit.key >= KeyFit::Whole && rarity(&answer.key.literals) == Rarity::Unique;
    let is_expected = |result: &Vec<Literal>| {
        let mut records = fit.example.cells.iter().filter(|cell| cell.callee.is_none());
        !result.is_empty() && records.any(|cell| result.iter().all(|it| cell.literals.contains(it)))
    };
    is_singled_out && answer.results.iter().any(is_expected)
}

/// The examples that have anything in common with an answer.
pub fn fits<'e>(answer: &Answer<'_>, examples: &'e Examples, budget: &mut usize) -> Vec<Fit<'e>> {
    if *budget == 0 {
        return Vec::new();
    }
    let rarest = |literals: &'_ [Literal]| literals.iter().max_by_key(|it| it.text.len()).map(|it| it.text.clone());
    let values = answer
        .results
        .iter()
        .chain([&answer.key.literals])
        .filter_map(|it| rarest(it));
    let words = values
        .chain([joined(&answer.key.literals), joined(&answer.key.unpacked)])
        .chain(answer.functions.iter().map(|name| (*name).to_owned()));
    let mut candidates: Vec<&Example> = words
        .flat_map(|word| examples.with(&word).collect::<Vec<_>>())
        .collect();
    candidates.sort_by_key(|example| std::ptr::from_ref(*example));
    candidates.dedup_by_key(|example| std::ptr::from_ref(*example));
    candidates.truncate(*budget);
    *budget -= candidates.len();

    let fit = |example| Fit::of(answer, example, examples.may_call(example, &answer.functions));
    let fits = candidates.into_iter().map(fit);
    fits.filter(|fit| fit.key > KeyFit::None || fit.is_called && fit.result > ResultFit::None)
        .collect()
}
