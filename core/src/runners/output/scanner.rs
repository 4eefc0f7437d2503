//! Holds each line of an output against the rules of every ecosystem.

use std::sync::LazyLock;

use super::builder::SummaryBuilder;
use super::counts::{CountRole, TestCounts};
use super::prefix_filter::PrefixFilter;
use super::rules::{CountLine, LineReader, OutputLine, OutputRules, ReaderRow, SignLine};
use super::summary::{RunnerSummary, Sign};
use super::terminal::terminal_lines;
use crate::base::blocks::has;
use crate::runners::ecosystems::ECOSYSTEMS;

/// Reads an output line by line, and adds up its [`RunnerSummary`].
#[derive(Default)]
pub struct SummaryScanner {
    builder: SummaryBuilder,
    /// One for each row of [`MergedRules::readers`]. They are made when a line first needs them.
    readers: Vec<Box<dyn LineReader>>,
}

impl SummaryScanner {
    /// Takes the next of the output's [`terminal_lines`].
    pub fn read_line(&mut self, raw: &str) {
        let rules = &*RULES;
        let indent = raw.bytes().take_while(|byte| matches!(byte, b' ' | b'=')).count();
        let text = raw.get(indent..).unwrap_or_default();

        let after_first_word = after_first_word(text);
        if rules.second_word_filter.may_match(after_first_word) {
            if strip_any(after_first_word, &rules.errors_after_location).is_some() {
                return self.builder.add_sign(Sign::CompileError);
            }
            // An item of a list or a comment is no package's name.
            if !text.starts_with(['-', '#'])
                && let Some(unlabelled) = strip_any(after_first_word, &rules.labels_after_package)
            {
                self.read_text(rules, unlabelled.trim_ascii_start(), 0);
                // No package's summary is that of all.
                self.builder.summary.is_total = false;
                return;
            }
        }
        self.read_text(rules, text, indent);
    }

    /// What the lines so far have shown.
    pub fn summary(&self) -> &RunnerSummary {
        &self.builder.summary
    }

    pub(super) fn summary_mut(&mut self) -> &mut RunnerSummary {
        &mut self.builder.summary
    }

    pub(super) fn into_summary(self) -> RunnerSummary {
        self.builder.summary
    }

    fn read_text(&mut self, rules: &MergedRules, text: &str, indent: usize) {
        let has_known_start = rules.start_filter.may_match(text);
        let starts_with_number = text.starts_with(|c: char| c.is_ascii_digit());
        if !has_known_start && !starts_with_number {
            return;
        }

        let line = OutputLine {
            text: text.trim_end_matches([' ', '=']),
            is_indented: indent > 0,
        };
        if has_known_start {
            if let Some(row) = rules.signs.iter().find(|row| row.matches(line)) {
                return self.builder.add_sign(row.sign);
            }
            if let Some((role, counts)) = rules
                .counts
                .iter()
                .find_map(|row| Some((row.role, row.counts_in(line)?)))
            {
                return self.add_counts(role, counts, line);
            }
            self.ask_readers(rules, line);
        }

        // Most lines that start with a number are prose, which shows at their second word.
        if starts_with_number
            && let Some(counts) = TestCounts::from_numbers_first(line.text)
            && let Some(role) = CountRole::from_bare_line(line.text)
        {
            self.add_counts(role, counts, line);
        }
    }

    fn add_counts(&mut self, role: CountRole, counts: TestCounts, line: OutputLine<'_>) {
        match role {
            CountRole::Total => self.builder.add_total(counts),
            CountRole::Part => self.builder.add_part(counts),
            CountRole::Continuation => self.builder.add_continuation(counts, line.text),
        }
    }

    fn ask_readers(&mut self, rules: &MergedRules, line: OutputLine<'_>) {
        if self.readers.is_empty() {
            self.readers = rules.readers.iter().map(|row| (row.create)()).collect();
        }
        for (row, reader) in rules.readers.iter().zip(&mut self.readers) {
            if row.takes(line) {
                reader.read(line, &mut self.builder);
            }
        }
    }
}

impl RunnerSummary {
    /// Reads a whole output.
    pub fn parse(output: &str) -> Self {
        let mut scanner = SummaryScanner::default();
        for line in terminal_lines(output) {
            scanner.read_line(&line);
        }
        scanner.into_summary()
    }
}

/// Whether a line, without its indentation, names a test or a file that failed.
pub fn names_a_failure(line: &str) -> bool {
    let rules = &*RULES;
    rules.failure_filter.may_match(line) && strip_any(line, &rules.failure_starts).is_some()
}

/// Whether the first lines of an output say that the runner never got to the tests.
pub fn shows_failure_to_start(first_lines: &str) -> bool {
    RULES.start_failures.iter().any(|message| has(first_lines, message))
}

static RULES: LazyLock<MergedRules> = LazyLock::new(MergedRules::new);

/// The [`OutputRules`] of all ecosystems. Most lines of a log fit none, and the filters tell that from two bytes.
struct MergedRules {
    signs: Vec<&'static SignLine>,
    counts: Vec<&'static CountLine>,
    readers: Vec<&'static ReaderRow>,
    start_filter: PrefixFilter,

    errors_after_location: Vec<&'static str>,
    labels_after_package: Vec<&'static str>,
    second_word_filter: PrefixFilter,

    failure_starts: Vec<&'static str>,
    failure_filter: PrefixFilter,

    start_failures: Vec<&'static str>,
}

impl MergedRules {
    fn new() -> Self {
        let signs = merged(|rules| rules.signs);
        let counts = merged(|rules| rules.counts);
        let readers = merged(|rules| rules.readers);
        let errors_after_location = merged_texts(|rules| rules.errors_after_location);
        let labels_after_package = merged_texts(|rules| rules.labels_after_package);
        let failure_starts = merged_texts(|rules| rules.failure_starts);

        let starts = (signs.iter().map(|row| row.start))
            .chain(counts.iter().map(|row| row.start))
            .chain(readers.iter().flat_map(|row| row.starts).copied());
        let second_words = errors_after_location.iter().chain(&labels_after_package);
        Self {
            start_filter: PrefixFilter::new(starts),
            second_word_filter: PrefixFilter::new(second_words.copied()),
            failure_filter: PrefixFilter::new(failure_starts.iter().copied()),
            signs,
            counts,
            readers,
            errors_after_location,
            labels_after_package,
            failure_starts,
            start_failures: merged_texts(|rules| rules.start_failures),
        }
    }
}

/// The rows of one table, from every ecosystem.
fn merged<Row>(table: fn(&OutputRules) -> &'static [Row]) -> Vec<&'static Row> {
    ECOSYSTEMS
        .iter()
        .flat_map(|ecosystem| table(&ecosystem.output))
        .collect()
}

fn merged_texts(table: fn(&OutputRules) -> &'static [&'static str]) -> Vec<&'static str> {
    merged(table).into_iter().copied().collect()
}

fn after_first_word(text: &str) -> &str {
    // A first word is short, and a plain loop finds its end sooner than a searcher starts.
    let space = text.bytes().position(|byte| byte == b' ');
    space.and_then(|at| text.get(at + 1..)).unwrap_or_default()
}

fn strip_any<'a>(text: &'a str, starts: &[&str]) -> Option<&'a str> {
    starts.iter().find_map(|start| text.strip_prefix(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_start_is_long_enough_for_the_filters() {
        let starts = (RULES.signs.iter().map(|row| &row.start))
            .chain(RULES.counts.iter().map(|row| &row.start))
            .chain(RULES.readers.iter().flat_map(|row| row.starts))
            .chain(&RULES.errors_after_location)
            .chain(&RULES.labels_after_package)
            .chain(&RULES.failure_starts);
        for start in starts {
            assert!(start.len() >= 2, "`{start}`");
        }
    }

    #[test]
    fn a_failure_is_named_at_the_start_of_a_line() {
        assert!(names_a_failure("FAILED tests/test_price.py::test_bulk"));
        assert!(names_a_failure("✕ rounds"));
        assert!(!names_a_failure("it FAILED"));
    }
}
