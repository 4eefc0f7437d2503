//! Clears the findings that only repeat what the project's source already said.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::answers::Answer;
use super::examples::holds_cases;
use super::judge::Finding;
use super::literal::{Literal, LiteralKind, is_of_numbers};
use super::vocabulary::{LONG_TABLE, Vocabulary};
use crate::languages;
use crate::verify::change::ChangeFacts;
use crate::verify::change::new_source::NewSource;
use crate::verify::source::Source;

/// The most files of source, and the most bytes, that are searched for a key.
const MAX_SEARCHED_FILES: usize = 400;
const MAX_SEARCHED_BYTES: usize = 6 << 20;

/// The most files that are read as code for one key.
const MAX_PARSED_FILES: usize = 4;

/// What the project's source said before the change. It is read only when there is a finding to clear.
pub struct History<'f> {
    facts: &'f ChangeFacts<'f>,
    /// The texts of the literals on the lines that the change removes.
    removed: OnceCell<HashSet<String>>,
    /// The paths and texts of the source as the base has it, as far as the limits allow.
    sources: OnceCell<Vec<(String, String)>>,
    vocabulary: OnceCell<Vocabulary>,
}

impl<'f> History<'f> {
    pub fn new(facts: &'f ChangeFacts<'f>) -> Self {
        Self {
            facts,
            removed: OnceCell::new(),
            sources: OnceCell::new(),
            vocabulary: OnceCell::new(),
        }
    }

    /// Whether a finding is neither code that was moved, nor about words that the project already used.
    pub fn is_new(&self, finding: &Finding<'_, '_>) -> bool {
        let key = &finding.answer.key.literals;
        let removed = self.removed.get_or_init(|| self.removed_literals());
        let mut literals = key
            .iter()
            .chain(&finding.fit.expected)
            .filter(|it| it.kind != LiteralKind::Keyword)
            .peekable();
        if literals.peek().is_some() && literals.all(|literal| removed.contains(&literal.text)) {
            return false;
        }
        !finding.needs_a_strange_key || key.is_empty() || !key.iter().all(|literal| self.is_a_known_word(literal))
    }

    /// Whether a finding is one entry of a long table of words, all of which the base's source or documents give.
    pub fn is_documented(&self, finding: &Finding<'_, '_>, answers: &[Answer<'_>]) -> bool {
        let family = answers.iter().filter(|it| it.family == finding.answer.family);
        let keys: Vec<_> = family
            .map(|it| &it.key.literals)
            .filter(|key| !key.is_empty())
            .collect();
        let vocabulary = || self.vocabulary.get_or_init(|| Vocabulary::of_base(self.facts));
        keys.len() >= LONG_TABLE && keys.iter().all(|key| !is_of_numbers(key) && vocabulary().has_all(key))
    }

    fn removed_literals(&self) -> HashSet<String> {
        let mut texts = HashSet::new();
        let changes = self.facts.changes.iter().filter(|it| !it.paths().any(holds_cases));
        for file in changes.take(MAX_SEARCHED_FILES).filter_map(NewSource::before) {
            let places = file
                .source
                .all()
                .filter(|at| file.is_new(*at..at + 1) && !file.is_in_a_test(*at));
            texts.extend(
                places
                    .filter_map(|at| Literal::at(&file.source, at))
                    .map(|literal| literal.text),
            );
        }
        texts
    }

    /// Whether the base's source has the literal as a string of its own, outside its tests and its documentation.
    fn is_a_known_word(&self, literal: &Literal) -> bool {
        if literal.kind != LiteralKind::Text {
            return false;
        }
        let sources = self.sources.get_or_init(|| self.base_sources());
        let spellings = ['"', '\'', '`'].map(|quote| format!("{quote}{}{quote}", literal.text));
        let likely = sources
            .iter()
            .filter(|(_, text)| spellings.iter().any(|it| text.contains(it)));
        likely
            .take(MAX_PARSED_FILES)
            .filter_map(|(path, text)| Source::of_file(path, text))
            .any(|source| {
                let tests = source.inline_tests();
                let mut places = source
                    .all()
                    .filter(|at| spellings.iter().any(|it| it == source.at(*at)));
                places.any(|at| !tests.iter().take(MAX_SEARCHED_FILES).any(|test| test.contains(&at)))
            })
    }

    fn base_sources(&self) -> Vec<(String, String)> {
        let is_source = |path: &str| languages::is_source_file(path) && !holds_cases(path);
        base_texts(self.facts, &is_source)
    }
}

/// The paths and texts of some files as the base has them, as far as the limits allow.
pub fn base_texts(facts: &ChangeFacts<'_>, is_read: &dyn Fn(&str) -> bool) -> Vec<(String, String)> {
    let changes = facts.changes.iter().filter(|change| is_read(change.path()));
    let changed: HashSet<&str> = changes.clone().map(|change| change.path()).collect();
    let before = changes.map(|change| (change.path(), String::from_utf8_lossy(change.texts().0).into_owned()));
    let others = facts
        .files
        .paths()
        .into_iter()
        .filter(|path| is_read(path) && !changed.contains(path));
    let others = others.filter_map(|path| Some((path, facts.files.text(path)?)));

    let mut sources = Vec::new();
    let mut size = 0;
    for (path, text) in before.chain(others).take(MAX_SEARCHED_FILES) {
        size += text.len();
        if size > MAX_SEARCHED_BYTES {
            break;
        }
        sources.push((path.to_owned(), text));
    }
    sources
}
