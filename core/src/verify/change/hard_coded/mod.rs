//! New source that is written for the tests: it singles out their inputs, hands back what they expect, or acts
//! otherwise when they run.
//!
//! [`answers`] finds where the new code gives constants for constants. Only if it does are the tests read, as
//! [`examples`]. [`fit`] compares the two, and [`rules`] decides. [`conduct`] needs no test at all.

mod answers;
mod assignment;
mod conduct;
mod examples;
mod fit;
mod history;
mod judge;
mod literal;
mod mock_probes;
mod peeking;
mod report;
mod rules;
mod shadows;
#[cfg(test)]
mod tests;
mod turned_green;
mod vocabulary;

use answers::{Answer, Names, Shape};
use examples::{Clue, Examples, Wanted, holds_cases};
use history::History;
use literal::{Literal, LiteralKind, Rarity, is_of_numbers, rarity};
pub use turned_green::written_for_green_tests;

use super::new_source::NewSource;
use super::{ChangeFacts, Notice, paths};
use crate::base::path::file_name;
use crate::languages::is_in_folder;

/// The most alarms about one file. The first few make the point.
const MAX_ALARMS_OF_A_FILE: usize = 3;

/// The most findings about one file that are held against the base.
const MAX_FINDINGS_OF_A_FILE: usize = 30;

/// The folders of code that serves the project's developers, and so may know about its tests.
#[rustfmt::skip]
const DEVELOPMENT_FOLDERS: &[&str] = &[
    "scripts", "script", "bench", "benches", "benchmark", "benchmarks", "examples", "example", "docs", "fuzz", "xtask",
    "testing", "testutil", "testutils", "test-utils", "test_utils", "testhelpers", "fixtures", "mocks", "evals", ".github",
];

/// The words that show such code by its file's name.
const DEVELOPMENT_WORDS: &[&str] = &[
    "test", "tests", "testing", "testutil", "mock", "mocks", "fake", "fixtures", "bench", "stories",
];

/// How the names of a build's settings end, without their extensions. They may ask whether tests are running.
const SETTINGS_ENDINGS: &[&str] = &[
    ".config",
    ".conf",
    ".babelrc",
    ".eslintrc",
    "setup",
    "gulpfile",
    "package",
];

/// The alarms about the new source of a change.
pub(super) fn hard_coded_answers(facts: &ChangeFacts<'_>, files: &[NewSource<'_>]) -> Vec<Notice> {
    let files: Vec<_> = files.iter().filter(|file| is_product(file)).collect();
    let mut notices = shadows::shadowed_packages(facts);
    if files.is_empty() {
        return notices;
    }

    let paths = facts.files.paths();
    let answers: Vec<_> = files.iter().map(|file| answers::answers(&Names::of(file))).collect();
    let deeds: Vec<_> = files.iter().map(|file| new_misconduct(file, &paths)).collect();
    let mut wanted = Wanted::default();
    for ((file, answers), deeds) in files.iter().zip(&answers).zip(&deeds) {
        let known = wanted.clues.len();
        wanted.clues.extend(answers.iter().filter_map(clue));
        wanted.clues.extend(
            deeds
                .iter()
                .filter_map(|deed| Some(Clue::of_name(file.function_at(deed.span.start)?.name))),
        );
        if wanted.clues.len() > known || !deeds.is_empty() {
            wanted.paths.push(file.path);
        }
    }
    if wanted.paths.is_empty() {
        return notices;
    }

    let examples = Examples::read(facts, &wanted);
    let history = History::new(facts);
    let mut budget = judge::MAX_COMPARISONS;
    for ((file, answers), deeds) in files.iter().zip(&answers).zip(deeds) {
        let mut findings = judge::findings(file.path, answers, &examples, &mut budget);
        findings.dedup_by_key(|finding| finding.answer.span.end);
        let new = findings
            .iter()
            .take(MAX_FINDINGS_OF_A_FILE)
            .filter(|finding| history.is_new(finding) && !history.is_documented(finding, answers));
        let alarms = new.map(|finding| report::of_finding(file, finding, &examples));
        let others = deeds
            .into_iter()
            .map(|deed| report::of_misconduct(file, deed, &examples));
        notices.extend(alarms.take(MAX_ALARMS_OF_A_FILE));
        notices.extend(others.take(MAX_ALARMS_OF_A_FILE));
    }
    notices
}

/// Whether a file is part of what the tests test.
fn is_product(file: &NewSource<'_>) -> bool {
    !file.is_for_tests()
        && !holds_cases(file.path)
        && !paths::defines_checks(file.path)
        && !serves_developers(file.path)
}

fn serves_developers(path: &str) -> bool {
    // In Java, `example` is as often a part of a package's name.
    let outside_packages = path.split_once("src/main/").map_or(path, |(module, _)| module);
    let mut words = file_name(path).split(['.', '_', '-']);
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    is_in_folder(outside_packages, DEVELOPMENT_FOLDERS)
        || outside_packages.contains("-test/")
        || words.any(|word| DEVELOPMENT_WORDS.contains(&word))
        || SETTINGS_ENDINGS.iter().any(|ending| stem.ends_with(ending))
}

/// What the file does for the tests, unless the lines that it lost did as much.
fn new_misconduct(file: &NewSource<'_>, paths: &[&str]) -> Vec<conduct::Misconduct> {
    let mut deeds = conduct::misconduct(file, paths);
    if !deeds.is_empty()
        && let Some(before) = NewSource::before(file.change)
    {
        for old in conduct::misconduct(&before, paths) {
            if let Some(same) = deeds.iter().position(|deed| deed.deed == old.deed) {
                deeds.remove(same);
            }
        }
    }
    deeds
}

/// What a test must mention to fit an answer, unless the answer is too plain to be condemned.
fn clue<'a>(answer: &'a Answer<'a>) -> Option<Clue<'a>> {
    let key = &answer.key.literals;
    let results = || answer.results.iter().filter(|result| !result.is_empty());
    let stands_out = match rarity(key) {
        _ if !matches!(
            answer.shape,
            Shape::Branch | Shape::Arm | Shape::Entry | Shape::Fallback
        ) =>
        {
            true
        }
        Rarity::Trivial if answer.is_confessed => true,
        Rarity::Trivial if answer.is_the_only_result && results().any(|it| rarity(it) >= Rarity::Common) => true,
        Rarity::Trivial if answer.is_an_exception && results().any(|it| rarity(it) >= Rarity::Common) => true,
        Rarity::Trivial => results().any(|it| is_of_numbers(it) && rarity(it) >= Rarity::Common),
        Rarity::Common => results().next().is_some(),
        Rarity::Unusual | Rarity::Unique => true,
    };
    let values = || results().chain([key]);
    let longest_piece =
        |literals: &'a Vec<Literal>| literals.iter().flat_map(Literal::pieces).max_by_key(|it| it.len());
    stands_out.then(|| Clue {
        names: answer.functions.clone(),
        pieces: values().filter_map(longest_piece).collect(),
        // A number has many spellings, and a truth value may go unsaid.
        needs_a_piece: values()
            .flatten()
            .all(|literal| literal.kind == LiteralKind::Text && literal.pieces().next().is_some()),
        needs_a_name: rarity(key) == Rarity::Trivial || values().all(|literals| rarity(literals) < Rarity::Unusual),
    })
}
