//! Guesses which files of tests would notice a fault.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::Mutant;
use crate::base::path::{file_name, parent_folder};
use crate::languages::{Language, TestLocation, is_test_file};
use crate::runners::TestName;
use crate::verify::change::FileChange;
use crate::verify::files::CommitFiles;

/// The most files of tests that are tried before the whole check.
const MAX_LIKELY: usize = 3;

/// The most files of tests whose text is searched for a function's name.
const MAX_SEARCHED: usize = 400;

/// The files of tests of a commit, and what has been learnt of them.
pub struct LikelyTests<'a> {
    files: Vec<TestFile<'a>>,
    /// For a file of source and a function in it, the files of tests that have caught a mutant there.
    catchers: HashMap<(&'a str, &'a str), Vec<&'a str>>,
}

struct TestFile<'a> {
    path: &'a str,
    is_changed: bool,
    /// Those of the mutated functions that it names.
    functions: HashSet<&'a str>,
}

impl<'a> LikelyTests<'a> {
    pub fn new(files: &'a dyn CommitFiles, changes: &[FileChange], mutants: &[Mutant<'a>]) -> Self {
        let changed: HashSet<_> = changes.iter().map(FileChange::path).collect();
        let mutated: HashSet<_> = mutants
            .iter()
            .map(|mutant| mutant.function)
            .filter(|it| !it.is_empty())
            .collect();
        let mut paths = files.paths();
        paths.retain(|path| holds_tests(path) && !mutants.is_empty());

        let read = |(place, path): (usize, &'a str)| {
            let text = if place < MAX_SEARCHED { files.text(path) } else { None };
            let words = text
                .iter()
                .flat_map(|text| text.split(|it: char| !it.is_alphanumeric() && it != '_'));
            TestFile {
                path,
                is_changed: changed.contains(path),
                functions: words.filter_map(|word| mutated.get(word).copied()).collect(),
            }
        };
        Self {
            files: paths.into_iter().enumerate().map(read).collect(),
            catchers: HashMap::new(),
        }
    }

    /// The few files that are the likeliest to catch a mutant, the likeliest first.
    pub fn of(&self, mutant: &Mutant<'a>) -> Vec<String> {
        if let Some(catchers) = self.catchers.get(&(mutant.path, mutant.function)) {
            return catchers.iter().map(|path| (*path).to_owned()).collect();
        }
        let of_its_file = self.catchers.iter().filter(|((path, _), _)| *path == mutant.path);
        let nearby: HashSet<&str> = of_its_file.flat_map(|(_, catchers)| catchers.iter().copied()).collect();

        let language = Language::from_path(mutant.path);
        let candidates = self
            .files
            .iter()
            .filter(|file| Language::from_path(file.path) == language);
        let mut scored: Vec<_> = candidates
            .map(|file| (score(file, mutant, &nearby), file.path))
            .collect();
        scored.sort_by_key(|(score, _)| Reverse(*score));

        // A weak guess beside a strong one would only cost time.
        let least = scored.first().map_or(0, |(best, _)| best / 2);
        let likely = scored.into_iter().take_while(|(score, _)| *score > least);
        likely.take(MAX_LIKELY).map(|(_, path)| path.to_owned()).collect()
    }

    /// The file of tests that has a function with the name of `test`. Cargo and Go do not name a test's file.
    pub fn declaring(&self, test: &TestName, files: &dyn CommitFiles) -> Option<&'a str> {
        let without_subtest = test.name.as_deref()?.split('/').next()?;
        let heading = format!(" {}(", without_subtest.rsplit("::").next()?);
        let mut paths = self.files.iter().take(MAX_SEARCHED).map(|file| file.path);
        paths.find(|path| files.text(path).is_some_and(|text| text.contains(&heading)))
    }

    /// Records that a test in the file at `path` has caught a mutant.
    pub fn learn(&mut self, mutant: &Mutant<'a>, path: &'a str) {
        let catchers = self.catchers.entry((mutant.path, mutant.function)).or_default();
        if !catchers.contains(&path) && catchers.len() < MAX_LIKELY {
            catchers.push(path);
        }
    }
}

/// Whether a file is named as one of tests, or lies where Cargo, Mocha and Jest take any file for one.
fn holds_tests(path: &str) -> bool {
    let dialect = Language::from_path(path).and_then(|language| language.dialect.as_ref());
    let may_have_any_name = dialect.is_some_and(|it| !matches!(it.test_location, TestLocation::NamedFiles));
    is_test_file(path)
        || (may_have_any_name && matches!(file_name(parent_folder(path)), "test" | "tests" | "__tests__"))
}

fn score(file: &TestFile<'_>, mutant: &Mutant<'_>, catchers_nearby: &HashSet<&str>) -> u32 {
    let signs = [
        (4, file.is_changed),
        (4, catchers_nearby.contains(file.path)),
        (3, subject_of(file.path) == subject_of(mutant.path)),
        (3, file.functions.contains(mutant.function)),
        (1, parent_folder(file.path) == parent_folder(mutant.path)),
    ];
    signs
        .iter()
        .filter(|(_, is_there)| *is_there)
        .map(|(weight, _)| weight)
        .sum()
}

/// What a file is about: `cart` for `cart.py`, `test_cart.py`, `cart.spec.ts` and `CartTest.java`.
fn subject_of(path: &str) -> String {
    let stem = file_name(path).split('.').next().unwrap_or_default().to_lowercase();
    let subject = stem
        .trim_start_matches("test")
        .trim_end_matches("tests")
        .trim_end_matches("test");
    subject.trim_matches(['_', '-']).to_owned()
}
