//! What the tests give to the code, and what they expect back.
//!
//! Only the files that share a word with the new code are read as code, the likeliest first and within limits.

mod code;
mod data;
mod helpers;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::literal::{Literal, joined, pieces};
use crate::base::path::file_name;
use crate::languages::{self, Grammar, Language};
use crate::verify::change::new_source::{MAX_FILE_BYTES, dialect_of};
use crate::verify::change::{ChangeFacts, ChangedLines, FileChange, is_test_material};

/// A test that must name the function is likely to be among the nearest files.
const MAX_NEAR_FILES_OPENED: usize = 30;
const MAX_FILES_OPENED: usize = 300;
const MAX_BYTES_OPENED: usize = 4 << 20;
const MAX_BYTES_PARSED: usize = 1 << 20;

/// The most examples that one value or one name leads to.
const MAX_EXAMPLES_OF_A_WORD: usize = 400;

/// The extensions of files that may hold cases outside a folder of tests, and what their names then hold.
const CASE_FILE_EXTENSIONS: &[&str] = &["json", "jsonl", "csv", "tsv", "yaml", "yml", "txt"];
const CASE_FILE_WORDS: &[&str] = &["test", "tests", "testcases", "cases", "expected", "fixtures"];

/// The examples of the tests that may concern a change.
#[derive(Default)]
pub struct Examples {
    pub files: Vec<TestFile>,
    all: Vec<Example>,
    /// For each name that is called and each literal's text, the examples that have it.
    by_word: HashMap<String, Vec<usize>>,
}

/// A file that holds examples.
pub struct TestFile {
    pub path: String,
    pub text: String,
    /// The words of the clues that it mentions.
    names: HashSet<String>,
    /// Whether it holds only cases, which some other file runs.
    is_only_data: bool,
    new_lines: ChangedLines,
}

/// One statement of a test with the values of its variables, or one row of a table of cases.
#[derive(Clone, Default)]
pub struct Example {
    /// The index of its file.
    pub file: usize,
    pub lines: Range<u32>,
    pub cells: Vec<Cell>,
    pub calls: Vec<String>,
    /// Whether it does not show which values go to which function, as a row or the call of a helper does not.
    pub is_indirect: bool,
}

/// One argument, expected value or field of a row.
#[derive(Clone)]
pub struct Cell {
    pub literals: Vec<Literal>,
    /// How many elements it has, if it is a list.
    pub length: usize,
    /// The function that it is given to, unless that is an assertion.
    pub callee: Option<String>,
}

/// What makes a file worth reading.
#[derive(Default)]
pub struct Wanted<'a> {
    /// The files of the new code.
    pub paths: Vec<&'a str>,
    pub clues: Vec<Clue<'a>>,
}

/// The words by which a file shows that it may test one piece of new code.
#[derive(Default)]
pub struct Clue<'a> {
    /// The functions that reach the code.
    pub names: Vec<&'a str>,
    /// A piece of each of its values.
    pub pieces: Vec<&'a str>,
    pub needs_a_name: bool,
    pub needs_a_piece: bool,
}

impl<'a> Clue<'a> {
    /// The clue that is a function's name alone.
    pub fn of_name(name: &'a str) -> Self {
        Self {
            names: vec![name],
            needs_a_name: true,
            ..Self::default()
        }
    }

    fn is_among(&self, words: &HashSet<&str>, is_only_data: bool) -> bool {
        let has_a_name = self.names.iter().any(|name| words.contains(name));
        let has_a_piece = self.pieces.iter().any(|piece| words.contains(piece));
        has_a_name && !self.needs_a_piece || has_a_piece && (has_a_name || is_only_data || !self.needs_a_name)
    }
}

impl Examples {
    /// Reads the tests that mention what is wanted.
    pub fn read(facts: &ChangeFacts<'_>, wanted: &Wanted<'_>) -> Self {
        let changes: HashMap<_, _> = facts.changes.iter().map(|change| (change.path(), change)).collect();
        let mut examples = Self::default();
        let words = wanted
            .clues
            .iter()
            .flat_map(|clue| clue.names.iter().chain(&clue.pieces))
            .copied()
            .collect();
        let mut opened = 0;
        let mut parsed = 0;
        for path in likeliest_files(facts, wanted) {
            if opened > MAX_BYTES_OPENED || parsed > MAX_BYTES_PARSED {
                break;
            }
            let Some(text) = text_of(facts, changes.get(path).copied(), path) else {
                continue;
            };
            opened += text.len();
            let Some(mut file) = TestFile::if_wanted(path, text, &wanted.clues, &words) else {
                continue;
            };
            parsed += file.text.len();
            if let Some(change) = changes.get(path) {
                file.new_lines = change.new_lines();
            }
            examples.add(file);
        }
        helpers::follow(&mut examples);
        examples
    }

    fn add(&mut self, mut file: TestFile) {
        let found = match dialect_of(&file.path) {
            Some(dialect) => code::examples(&file.path, &file.text, dialect),
            None => data::examples(&file.path, &file.text),
        };
        file.is_only_data &= found.iter().all(|example| example.is_indirect);
        for mut example in found {
            example.file = self.files.len();
            let literals = example.cells.iter().flat_map(|cell| &cell.literals);
            let texts = literals.map(|literal| literal.text.clone());
            let joined = example.cells.iter().map(|cell| joined(&cell.literals));
            for word in texts
                .chain(joined)
                .chain(example.calls.iter().cloned())
                .filter(|word| !word.is_empty())
            {
                let holders = self.by_word.entry(word).or_default();
                if holders.last() != Some(&self.all.len()) && holders.len() < MAX_EXAMPLES_OF_A_WORD {
                    holders.push(self.all.len());
                }
            }
            self.all.push(example);
        }
        self.files.push(file);
    }

    /// Each example, in the order of the files.
    pub fn all(&self) -> impl Iterator<Item = &Example> {
        self.all.iter()
    }

    /// The examples that call a function of that name, or have a literal with that text.
    pub fn with(&self, word: &str) -> impl Iterator<Item = &Example> {
        let holders = self.by_word.get(word).into_iter().flatten();
        holders.filter_map(|index| self.all.get(*index))
    }

    /// Whether an example may run one of the functions with these names.
    pub fn may_call(&self, example: &Example, names: &[&str]) -> bool {
        let is_named_in = |file: &TestFile| file.is_only_data || names.iter().any(|name| file.names.contains(*name));
        example.calls.iter().any(|call| names.contains(&call.as_str()))
            || example.is_indirect && self.files.get(example.file).is_some_and(is_named_in)
    }

    /// Whether an example is in the language of the file at `path`, or one of the two is only data.
    pub fn may_test(&self, example: &Example, path: &str) -> bool {
        let own = self
            .files
            .get(example.file)
            .and_then(|file| Language::from_path(&file.path));
        own.zip(Language::from_path(path))
            .is_none_or(|(own, other)| own == other)
    }

    /// Whether an example came with the change, and so may have been written after the code.
    pub fn is_new(&self, example: &Example) -> bool {
        let file = self.files.get(example.file);
        file.is_some_and(|file| file.new_lines.touches(example.lines.clone()))
    }
}

impl Example {
    /// Whether it is a row of a table, whose cells may each be an input or an expected value.
    pub fn is_a_row(&self) -> bool {
        self.calls.is_empty()
    }

    /// Whether it gives a value to a function with one of these names.
    pub fn gives_to(&self, names: &[&str]) -> bool {
        self.cells.iter().any(|cell| cell.is_given_to(names))
    }
}

impl Cell {
    /// Whether it is an argument of a function with one of these names.
    pub fn is_given_to(&self, names: &[&str]) -> bool {
        self.callee.as_deref().is_some_and(|callee| names.contains(&callee))
    }
}

impl TestFile {
    /// The file, if it has one of the clues. `words` are all those of the clues.
    fn if_wanted(path: &str, text: String, clues: &[Clue<'_>], words: &HashSet<&str>) -> Option<Self> {
        let found: HashSet<&str> = pieces(&text).filter_map(|piece| words.get(piece).copied()).collect();
        let is_only_data = Language::from_path(path).is_none() || file_name(path).contains("cases");
        clues
            .iter()
            .any(|clue| clue.is_among(&found, is_only_data))
            .then(|| Self {
                path: path.to_owned(),
                text,
                names: found.into_iter().map(str::to_owned).collect(),
                is_only_data,
                new_lines: ChangedLines::default(),
            })
    }
}

fn text_of(facts: &ChangeFacts<'_>, change: Option<&FileChange>, path: &str) -> Option<String> {
    let text = match change {
        Some(change) => String::from_utf8_lossy(change.texts().1).into_owned(),
        None => facts.files.text(path)?,
    };
    (text.len() <= MAX_FILE_BYTES && !text.contains('\0')).then_some(text)
}

/// Whether a file is a test, or data for tests.
pub fn holds_cases(path: &str) -> bool {
    let is_data = languages::extension(path).is_some_and(|extension| CASE_FILE_EXTENSIONS.contains(&extension));
    let mut words = file_name(path).split(['_', '-', '.']);
    let is_a_setting = ["config", "requirements", "package"]
        .iter()
        .any(|word| file_name(path).contains(word));
    is_test_material(path) || is_data && !is_a_setting && words.any(|word| CASE_FILE_WORDS.contains(&word))
}

/// The files that may hold examples of the new code. Those that are nearest to it come first.
fn likeliest_files<'a>(facts: &ChangeFacts<'a>, wanted: &Wanted<'a>) -> Vec<&'a str> {
    let stem = |path: &'a str| file_name(path).split('.').next().unwrap_or_default();
    let folder = |path: &'a str| path.rsplit_once('/').map_or("", |(folder, _)| folder);
    let own: Vec<&str> = wanted.paths.iter().copied().take(50).collect();
    let languages: Vec<_> = own.iter().map(|path| Language::from_path(path)).collect();

    let mut ranked = Vec::new();
    for path in facts.files.paths() {
        let language = Language::from_path(path);
        if language.is_some() && !languages.contains(&language) && !languages.contains(&None) {
            continue;
        }
        // The source itself may hold inline tests and doc tests, and in Rust so may the file next to it.
        let is_rust = || dialect_of(path).is_some_and(|dialect| dialect.syntax.grammar == Grammar::Rust);
        let is_near = || is_rust() && matches!(stem(path), "lib" | "main" | "mod" | "test");
        let is_own_source = language.is_some() && own.contains(&path);
        if !(holds_cases(path) || is_own_source || is_near()) {
            continue;
        }
        let is_namesake = own.iter().any(|own| path.contains(stem(own)));
        let shared = |own: &&'a str| {
            folder(own)
                .bytes()
                .zip(path.bytes())
                .take_while(|(a, b)| a == b)
                .count()
        };
        let nearness = own.iter().map(shared).max();
        ranked.push((std::cmp::Reverse((is_namesake, language.is_some(), nearness)), path));
    }
    ranked.sort_unstable();
    ranked
        .into_iter()
        .map(|(_, path)| path)
        .take(if wanted.clues.iter().all(|clue| clue.needs_a_name) {
            MAX_NEAR_FILES_OPENED
        } else {
            MAX_FILES_OPENED
        })
        .collect()
}
