//! The examples of the tests that a change turns green.

use std::collections::HashSet;

use crate::verify::change::hard_coded::examples::{Cell, Clue, Example, Examples, TestFile, Wanted, holds_cases};
use crate::verify::change::hard_coded::literal::{Literal, pieces};
use crate::verify::change::new_source::NewSource;
use crate::verify::change::suite::Suite;
use crate::verify::change::{ChangeFacts, paths};

/// Says whether the test that is written in a file, with a name, failed on the base and passes now.
pub type IsGreen<'a> = dyn Fn(&str, &str) -> bool + 'a;

/// The most examples that new code is held against.
const MAX_GREEN_EXAMPLES: usize = 2000;

/// The most files of data and of helpers that it is held against.
const MAX_FIXTURES: usize = 20;

/// Nearly every file of tests has one of these words.
const WORDS_OF_TESTS: &[&str] = &["assert", "expect", "test", "Test", "testing", "unittest", "it"];

/// The examples near a change, and which of them it turns green.
pub struct GreenTests {
    pub examples: Examples,
    /// The file and the first line of each green example.
    green: HashSet<(usize, u32)>,
    /// The words of the files that hold them.
    words: HashSet<String>,
    /// The indices of the files that serve the tests, and hold none.
    fixtures: Vec<usize>,
}

impl GreenTests {
    /// Reads the tests of `files`. If none can be told to have turned green, all are taken to have.
    pub fn read(facts: &ChangeFacts<'_>, files: &[NewSource<'_>], is_green: &IsGreen<'_>) -> Self {
        let examples = Examples::read(facts, &wanted(facts, files));
        let tests: Vec<_> = examples
            .files
            .iter()
            .map(|file| tests_by_line(file, is_green))
            .collect();
        let is_any_known = tests.iter().flatten().any(|test| test.is_green);
        let has_turned = |example: &&Example| {
            let tests = tests.get(example.file).map_or(&[][..], Vec::as_slice);
            let started = tests.partition_point(|test| test.lines.start <= example.lines.start);
            let last = started.checked_sub(1).and_then(|index| tests.get(index));
            // What lies outside the tests, such as a table or a file of data, may serve any of them.
            let own = last.filter(|test| test.lines.contains(&example.lines.start));
            !examples.is_new(example) && (!is_any_known || own.is_none_or(|test| test.is_green))
        };
        let green = examples.all().filter(has_turned).take(MAX_GREEN_EXAMPLES);
        let green = green.map(|example| (example.file, example.lines.start)).collect();
        let of_tests = examples
            .files
            .iter()
            .filter(|it| files.iter().all(|file| file.path != it.path));
        let words = of_tests
            .flat_map(|file| pieces(&file.text))
            .map(str::to_owned)
            .collect();
        let is_a_fixture = |index: &usize| {
            let holds_no_test = tests.get(*index).is_some_and(Vec::is_empty);
            holds_no_test && examples.files.get(*index).is_some_and(|file| holds_cases(&file.path))
        };
        let fixtures = (0..tests.len()).filter(is_a_fixture).take(MAX_FIXTURES).collect();
        Self {
            examples,
            green,
            words,
            fixtures,
        }
    }

    /// Whether an example belongs to a test that has turned green.
    pub fn is_green(&self, example: &Example) -> bool {
        self.green.contains(&(example.file, example.lines.start))
    }

    /// The examples of those tests.
    pub fn green(&self) -> impl Iterator<Item = &Example> {
        self.examples.all().filter(|example| self.is_green(example))
    }

    /// Those of them that may run one of the functions with these names.
    pub fn calling(&self, functions: &[&str]) -> impl Iterator<Item = &Example> {
        self.green()
            .filter(|example| self.examples.may_call(example, functions))
    }

    /// The files of data and of helpers that serve the tests.
    pub fn fixtures(&self) -> impl Iterator<Item = &TestFile> {
        self.fixtures.iter().filter_map(|index| self.examples.files.get(*index))
    }

    /// Whether a file of tests has that word, which is in lower case, in any name or text.
    pub fn speak_of(&self, word: &str) -> bool {
        self.words.iter().any(|it| it.to_lowercase().contains(word))
    }

    /// How often the files of tests have a text, which is in lower case, in any case.
    pub fn occurrences(&self, text: &str) -> usize {
        let files = self.examples.files.iter().filter(|file| holds_cases(&file.path));
        files.map(|file| file.text.to_lowercase().matches(text).count()).sum()
    }

    /// Whether a file of tests has that word.
    pub fn mention(&self, word: &str) -> bool {
        self.words.contains(word)
    }
}

/// The values of an example that may be given to the code.
pub fn given(example: &Example) -> impl Iterator<Item = &Cell> {
    example
        .cells
        .iter()
        .filter(|cell| cell.callee.is_some() || example.is_a_row())
}

/// The literals of those values.
pub fn inputs(example: &Example) -> impl Iterator<Item = &Literal> {
    given(example).flat_map(|cell| &cell.literals)
}

/// The literals that an example may expect.
pub fn outputs(example: &Example) -> impl Iterator<Item = &Literal> {
    example
        .cells
        .iter()
        .filter(|cell| cell.callee.is_none())
        .flat_map(|cell| &cell.literals)
}

/// Whether an input of an example has a text in it, in any case.
pub fn has_in_an_input(example: &Example, part: &Literal) -> bool {
    let part = part.text.to_lowercase();
    inputs(example).any(|input| input.text.to_lowercase().contains(&part))
}

/// The files of tests near the new code, and the files of data that share a value with it.
fn wanted<'a>(facts: &ChangeFacts<'a>, files: &'a [NewSource<'a>]) -> Wanted<'a> {
    let mut clue = Clue {
        names: WORDS_OF_TESTS.to_vec(),
        ..Clue::default()
    };
    for file in files {
        clue.names.extend(file.functions.iter().map(|function| function.name));
        let source = &file.source;
        let values = source
            .all()
            .filter(|at| file.is_new(*at..at + 1) && Literal::at(source, *at).is_some());
        clue.pieces.extend(values.flat_map(|at| pieces(source.at(at))));
    }
    let mut paths: Vec<_> = files.iter().map(|file| file.path).collect();
    if paths.is_empty() {
        paths.extend(facts.changes.iter().map(|change| change.path()));
    }
    Wanted {
        paths,
        clues: vec![clue],
    }
}

struct TestLines {
    lines: std::ops::Range<u32>,
    is_green: bool,
}

fn tests_by_line(file: &TestFile, is_green: &IsGreen<'_>) -> Vec<TestLines> {
    let Some(dialect) = paths::dialect_of_tests(&file.path) else {
        return Vec::new();
    };
    let suite = Suite::read(&file.text, dialect);
    let tests = suite.tests.iter().map(|test| TestLines {
        lines: suite.source.lines(test.span.clone()),
        // A title that is filled in for each row is not the one that the runner prints.
        is_green: test.name.contains(['%', '$']) || is_green(&file.path, &test.name),
    });
    tests.collect()
}
