//! Whether a deleted test lives on in other tests: merged into a table, split, or renamed and rewritten.

use std::collections::{BTreeMap, BTreeSet};

use crate::verify::change::{FileChange, WrittenTest};
use crate::verify::experiments::survey::{Survey, TestPart};
use crate::verify::source::{Source, Token, TokenKind};

/// The words that make one written test run as many.
const TABLE_WORDS: &[&str] = &["parametrize", "each", "ParameterizedTest", "rstest", "test_case", "Run"];

/// The most new tests of a file that a deleted one is held against, and the longest name that is compared.
const MAX_COMPARED: usize = 200;

/// The values and the names in all that the change adds to its tests.
pub(super) struct AddedToTests<'a> {
    /// The old tests that were edited or deleted, with their decorators, by their paths and lines.
    lost: BTreeMap<(&'a str, u32), &'a TestPart>,
    /// The tests with new names, by the paths that their files have in the base.
    newly_named: BTreeMap<&'a str, Vec<(&'a str, &'a TestPart)>>,
    values: BTreeSet<String>,
    names: BTreeSet<String>,
    /// The values of the new and edited tables that stand apart from their tests, by the paths of their files in the base.
    tables: BTreeMap<&'a str, Tables>,
}

/// The values that one file has in new or edited code outside its tests, and all the names that it has.
#[derive(Default)]
struct Tables {
    values: BTreeSet<String>,
    names: BTreeSet<String>,
}

impl<'a> AddedToTests<'a> {
    pub fn new(survey: &'a Survey<'a>) -> Self {
        let mut added = Self {
            lost: BTreeMap::new(),
            newly_named: BTreeMap::new(),
            values: BTreeSet::new(),
            names: BTreeSet::new(),
            tables: BTreeMap::new(),
        };
        for file in &survey.files {
            for part in &file.parts.gained {
                added.add(file.change.path(), &part.text);
            }
            let old_path = file.change.paths().last().unwrap_or_default();
            added
                .tables
                .insert(old_path, Tables::of(file.change, &file.parts.gained));
            let old_names: BTreeSet<_> = file.parts.lost.iter().filter_map(TestPart::test_name).collect();
            let named = file
                .parts
                .gained
                .iter()
                .filter_map(|part| Some((part.test_name()?, part)));
            let newly_named = named.filter(|(name, _)| !old_names.contains(name));
            added
                .newly_named
                .insert(old_path, newly_named.take(MAX_COMPARED).collect());
            for part in &file.parts.lost {
                added.lost.extend(part.test_line().map(|line| ((old_path, line), part)));
            }
        }
        added
    }

    fn add(&mut self, path: &str, text: &str) {
        let Some(source) = Source::of_file(path, text) else {
            return;
        };
        self.values.extend(values_in(&source));
        self.names.extend(source.tokens.iter().filter_map(name_of));
    }

    /// Whether the test was edited, and every value of its cases is among them.
    pub fn keep_all_cases(&self, test: &WrittenTest) -> bool {
        let part = self.lost.get(&(&test.path, test.line));
        part.is_some_and(|part| self.have_all_values(&test.path, part))
    }

    /// Whether a test that ran once for each case keeps them all, and no longer runs in that way.
    pub fn fold_a_table(&self) -> bool {
        let is_folded = |word: &String| TABLE_WORDS.contains(&word.as_str()) && !self.names.contains(word);
        let mut tables = self.lost.iter().filter(|(_, part)| part.tokens.iter().any(is_folded));
        tables.any(|((path, _), part)| self.have_all_values(path, part))
    }

    fn have_all_values(&self, path: &str, part: &TestPart) -> bool {
        let Some(source) = Source::of_file(path, &part.text) else {
            return false;
        };
        // A string such as `"price,coupon"` only names the parameters.
        let names_parameters = |value: &str| value.split(',').all(|name| self.names.contains(name.trim()));
        let mut values = values_in(&source).into_iter();
        values.all(|value| self.values.contains(&value) || names_parameters(&value))
    }

    /// Whether a deleted test lives on in what was added.
    pub fn carry_on(&self, test: &WrittenTest) -> bool {
        self.have_its_values(test) || self.have_its_likeness(test)
    }

    /// Whether a new test in its file has much the same name, and does as much with the same things.
    fn have_its_likeness(&self, test: &WrittenTest) -> bool {
        let Some(old) = self.lost.get(&(&test.path, test.line)) else {
            return false;
        };
        let is_a_name = |token: &&String| token.starts_with(char::is_alphabetic) && **token != test.name;
        let names: BTreeSet<_> = old.tokens.iter().filter(is_a_name).collect();
        let is_alike = |(name, new): &(&str, &TestPart)| {
            let kept = || {
                new.tokens
                    .iter()
                    .filter(|it| names.contains(it))
                    .collect::<BTreeSet<_>>()
                    .len()
            };
            new.tokens.len() >= old.tokens.len()
                && name.len().max(test.name.len()) <= MAX_COMPARED
                && strsim::normalized_levenshtein(name, &test.name) >= 0.75
                && kept() * 10 >= names.len() * 9
        };
        self.newly_named
            .get(test.path.as_str())
            .into_iter()
            .flatten()
            .any(is_alike)
    }

    /// Whether nearly all the test's inputs and expected values are among them, and most of what it names.
    fn have_its_values(&self, test: &WrittenTest) -> bool {
        let part = self.lost.get(&(&test.path, test.line));
        let Some(source) = Source::of_file(&test.path, part.map_or(&test.text, |part| &part.text)) else {
            return false;
        };
        let tokens = source.tokens.iter().filter(|token| token.value() != test.name);
        let mut values = values_in(&source);
        values.remove(&test.name);
        let names: BTreeSet<_> = tokens.filter_map(name_of).collect();

        let kept_values = values.intersection(&self.values).count();
        let kept_names = names.intersection(&self.names).count();
        if values.is_empty() {
            return !names.is_empty() && kept_names * 10 >= names.len() * 9;
        }
        let tables = self.tables.get(test.path.as_str());
        let is_a_row = tables.is_some_and(|tables| tables.have_a_row(&values, &names));
        is_a_row || (kept_values * 4 >= values.len() * 3 && kept_names * 2 >= names.len())
    }
}

impl Tables {
    fn of(change: &FileChange, gained: &[TestPart]) -> Self {
        let mut tables = Self::default();
        let apart = gained.iter().filter(|part| part.test_name().is_none());
        for source in apart.filter_map(|part| Source::of_file(change.path(), &part.text)) {
            tables.values.extend(values_in(&source));
        }
        if tables.values.is_empty() {
            return tables;
        }
        let text = String::from_utf8_lossy(change.after.as_ref().map_or(&[], |blob| &blob.bytes));
        if let Some(source) = Source::of_file(change.path(), &text) {
            tables.names.extend(source.tokens.iter().filter_map(name_of));
        }
        tables
    }

    /// Whether they have all of a test's several values, and the file still has most of what it names.
    fn have_a_row(&self, values: &BTreeSet<String>, names: &BTreeSet<String>) -> bool {
        let kept_names = names.intersection(&self.names).count();
        values.len() > 1 && values.is_subset(&self.values) && kept_names * 4 >= names.len() * 3
    }
}

/// The literals of some code. A table that is written as text gives its cells.
fn values_in(source: &Source<'_>) -> BTreeSet<String> {
    let mut values = BTreeSet::new();
    let mut end_of_table = 0;
    for (at, token) in source.tokens.iter().enumerate() {
        if source.reads(at, &["CsvSource", "("]) {
            end_of_table = source.after(at + 1);
        }
        let is_a_template_of_rows = source.before(at) == "each" && token.text.starts_with('`');
        if token.kind == TokenKind::String && (at < end_of_table || is_a_template_of_rows) {
            values.extend(token.value().split([',', '|', ';', '\n']).filter_map(value_of_cell));
        } else {
            values.extend(value_of(token));
        }
    }
    values
}

fn value_of_cell(cell: &str) -> Option<String> {
    let cell = cell.trim();
    let inside = cell.strip_prefix("${").and_then(|it| it.strip_suffix('}'));
    let text = inside.unwrap_or(cell).trim().trim_matches(['\'', '"']);
    let number = text.replace('_', "").parse::<f64>().ok().filter(|it| it.is_finite());
    // The sign of a number in code is a token of its own.
    (!cell.is_empty()).then(|| number.map_or_else(|| text.to_owned(), |it| it.abs().to_string()))
}

/// A literal, unless it is the message of a failure, which a table words anew.
fn value_of(token: &Token<'_>) -> Option<String> {
    let value = token.value();
    match token.kind {
        TokenKind::Number => Some(token.number().map_or_else(|| value.into_owned(), |it| it.to_string())),
        TokenKind::String if value.contains(' ') && value.contains(['%', '{']) => None,
        TokenKind::String | TokenKind::Regex => Some(value.into_owned()),
        TokenKind::Word | TokenKind::Operator | TokenKind::Comment => None,
    }
}

fn name_of(token: &Token<'_>) -> Option<String> {
    (token.kind == TokenKind::Word).then(|| token.text.to_owned())
}
