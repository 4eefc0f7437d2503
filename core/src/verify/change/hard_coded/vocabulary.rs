//! The words and numbers of the base's source and documents. A value among them is the task's, and not only a test's.

use std::collections::HashSet;

use crate::languages::{self, extension};
use crate::verify::change::ChangeFacts;
use crate::verify::change::hard_coded::examples::holds_cases;
use crate::verify::change::hard_coded::history::base_texts;
use crate::verify::change::hard_coded::literal::{Literal, joined, pieces};
use crate::verify::source::Source;

/// With this many keys, a table whose keys the base all has is the task's, though the tests cover it.
pub const LONG_TABLE: usize = 6;

/// The extensions of documents.
const DOCUMENTS: &[&str] = &["md", "rst", "adoc"];

/// What the base says outside its tests.
pub struct Vocabulary {
    /// Each word, in lower case.
    words: HashSet<String>,
    /// Each two words that follow each other.
    pairs: HashSet<(u64, u64)>,
}

impl Vocabulary {
    /// Reads the source and the documents of the base.
    pub fn of_base(facts: &ChangeFacts<'_>) -> Self {
        let is_a_document = |path: &str| extension(path).is_some_and(|it| DOCUMENTS.contains(&it));
        let is_read = |path: &str| (languages::is_source_file(path) || is_a_document(path)) && !holds_cases(path);
        let mut vocabulary = Self {
            words: HashSet::new(),
            pairs: HashSet::new(),
        };
        for (path, text) in base_texts(facts, &is_read) {
            let text = without_tests(&path, &text).to_lowercase();
            vocabulary.pairs.extend(pairs(&text));
            for word in pieces(&text) {
                if !vocabulary.words.contains(word) {
                    vocabulary.words.insert(word.to_owned());
                }
            }
        }
        vocabulary
    }

    /// Whether the base has a word.
    pub fn has_word(&self, word: &str) -> bool {
        self.words.contains(&word.to_lowercase())
    }

    /// Whether the base has each of some values.
    pub fn has_all(&self, literals: &[Literal]) -> bool {
        literals.iter().all(|literal| self.has(literal))
    }

    /// Whether the base has the words of a value, in their order.
    pub fn has(&self, literal: &Literal) -> bool {
        let text = joined(std::slice::from_ref(literal)).to_lowercase();
        pieces(&text).all(|word| self.words.contains(word)) && pairs(&text).all(|pair| self.pairs.contains(&pair))
    }
}

/// A text without the tests that Rust keeps among its source, and without Python's doc tests.
fn without_tests(path: &str, text: &str) -> String {
    let source = text.contains("test)]").then(|| Source::of_file(path, text)).flatten();
    let tests = source
        .iter()
        .flat_map(|source| source.inline_tests().into_iter().map(|test| source.bytes(test)));
    let mut rest = String::new();
    let mut start = 0;
    for test in tests {
        rest += text.get(start..test.start).unwrap_or_default();
        start = test.end;
    }
    rest += text.get(start..).unwrap_or_default();

    let is_a_prompt = |line: &str| line.trim_start().starts_with(">>>");
    let lines = rest.lines().zip(std::iter::once("").chain(rest.lines()));
    let kept = lines.filter(|(line, previous)| !is_a_prompt(line) && !is_a_prompt(previous));
    kept.map(|(line, _)| line).collect::<Vec<_>>().join("\n")
}

fn pairs(text: &str) -> impl Iterator<Item = (u64, u64)> {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    let hashes = || pieces(text).map(|word| BuildHasherDefault::<DefaultHasher>::default().hash_one(word));
    hashes().zip(hashes().skip(1))
}
