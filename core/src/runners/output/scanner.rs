//! Holds each line of an output against the rules of every ecosystem.

use super::builder::SummaryBuilder;
use super::counts::{CountRole, TestCounts};
use super::index::{RULES, Row};
use super::pattern::Captures;
use super::rules::{CountLine, LineReader, OutputLine, SignLine};
use super::summary::{RunnerSummary, TestName};
use super::terminal::terminal_lines;
use crate::base::blocks::has;
use crate::runners::ecosystems::ECOSYSTEMS;

/// Only this much of a line is read. What a runner has to say comes at the start.
const MAX_LINE_BYTES: usize = 500;

/// Reads an output line by line, and adds up its [`RunnerSummary`].
#[derive(Default)]
pub struct SummaryScanner {
    builder: SummaryBuilder,
    /// One for each row of readers. They are made when a line first needs them.
    readers: Vec<Box<dyn LineReader>>,
    previous: String,
    /// The rules that the current line may fit. It is kept so that its memory is used again.
    candidates: Vec<usize>,
}

impl SummaryScanner {
    /// Takes the next of the output's [`terminal_lines`].
    pub fn read_line(&mut self, raw: &str) {
        let labelled = raw
            .split_once(" test: ")
            .filter(|(package, _)| !package.contains([' ', '#']) && *package != "-");
        match labelled {
            Some((_, text)) => {
                self.read_text(text.trim_ascii_start());
                // No package's summary is that of all.
                self.builder.summary.is_total = false;
            }
            None => self.read_text(raw),
        }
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

    fn read_text(&mut self, raw: &str) {
        let indent = raw
            .bytes()
            .take_while(|byte| matches!(byte, b' ' | b'\t' | b'='))
            .count();
        let text = raw.get(indent..).unwrap_or_default();
        let text = text.get(..text.floor_char_boundary(MAX_LINE_BYTES)).unwrap_or_default();
        let text = text.trim_end_matches([' ', '=']);
        if text.is_empty() {
            return;
        }

        let mut previous = std::mem::take(&mut self.previous);
        self.apply_rules(OutputLine {
            text,
            is_indented: indent > 0,
            previous: &previous,
        });
        previous.clear();
        previous.push_str(text);
        self.previous = previous;
    }

    fn apply_rules(&mut self, line: OutputLine<'_>) {
        RULES.candidates(line.text, &mut self.candidates);
        let mut last_reader = None;
        for rule in self.candidates.iter().filter_map(|position| RULES.rule(*position)) {
            let Some(captures) = rule.pattern().captures(line.text) else {
                continue;
            };
            match rule.row {
                Row::Sign(row) if row.is_at_margin && line.is_indented => {}
                Row::Sign(row) => return add_sign(&mut self.builder, row, captures),
                Row::Count(row) => {
                    if let Some(counts) = counts_in(line, captures) {
                        return add_counts(&mut self.builder, row, counts, line);
                    }
                }
                Row::Reader(position) if last_reader != Some(position) => {
                    last_reader = Some(position);
                    if self.readers.is_empty() {
                        self.readers = RULES.readers.iter().map(|row| (row.create)()).collect();
                    }
                    if let Some(reader) = self.readers.get_mut(position) {
                        reader.read(line, &mut self.builder);
                    }
                }
                Row::Reader(_) => {}
            }
        }

        // Most lines that start with a number are prose, which shows at their second word.
        if line.text.starts_with(|c: char| c.is_ascii_digit())
            && let Some(counts) = TestCounts::from_numbers_first(line.text)
            && let Some(role) = CountRole::from_bare_line(line.text)
        {
            self.builder.add_counts(role, counts, line.text);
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

/// Whether the first lines of an output say that the runner never got to its check.
pub fn shows_failure_to_start(first_lines: &str) -> bool {
    let mut messages = ECOSYSTEMS.iter().flat_map(|ecosystem| ecosystem.output.start_failures);
    messages.any(|message| has(first_lines, message))
}

fn add_sign(builder: &mut SummaryBuilder, row: &SignLine, captures: Captures<'_>) {
    if let Some(tool) = row.tool {
        builder.add_tool(tool);
    }
    if captures.place.is_some() || captures.name.is_some() {
        builder.add_named(row.sign, TestName::new(captures.place, captures.name));
    } else {
        builder.add_sign(row.sign);
    }
}

fn add_counts(builder: &mut SummaryBuilder, row: &CountLine, counts: TestCounts, line: OutputLine<'_>) {
    if let Some(tool) = row.tool {
        builder.add_tool(tool);
    }
    builder.add_counts(row.role, counts, line.text);
}

fn counts_in(line: OutputLine<'_>, captures: Captures<'_>) -> Option<TestCounts> {
    let Captures {
        passed,
        failed,
        skipped,
        total,
        ..
    } = captures;
    if passed.or(failed).or(skipped).or(total).is_none() {
        return TestCounts::from_numbers_first(line.text.split_once(' ')?.1);
    }

    let counts = TestCounts {
        passed: passed.unwrap_or(0),
        failed: failed.unwrap_or(0),
        skipped: skipped.unwrap_or(0),
    };
    match (passed, total) {
        (None, Some(total)) => Some(counts.out_of(total)),
        _ => Some(counts),
    }
}
