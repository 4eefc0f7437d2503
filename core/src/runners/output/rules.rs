//! The rows in which an ecosystem describes the lines that its tools print.
//!
//! A line is matched without its colours, and without the spaces and `=` at its two ends. Each start must be at least
//! two bytes long.

use super::builder::SummaryBuilder;
use super::counts::{CountRole, TestCounts};
use super::summary::Sign;

/// The lines by which one ecosystem's tools say how a run went.
pub struct OutputRules {
    /// The first of these that fits a line counts, and no other rule then sees that line.
    pub signs: &'static [SignLine],
    pub counts: &'static [CountLine],
    pub readers: &'static [ReaderRow],
    /// What follows the location in a compiler's error, as in `a.c:1:2: fatal error:`.
    pub errors_after_location: &'static [&'static str],
    /// What follows a package's name where a tool puts both before each line of that package's output.
    pub labels_after_package: &'static [&'static str],
    /// How the lines start that name a failing test or file.
    pub failure_starts: &'static [&'static str],
    /// What a tool says, in one of its first lines, if it never got to the tests.
    pub start_failures: &'static [&'static str],
}

/// A line that shows a [`Sign`], as in `Sign::Failed.starts("Test Files ").containing(" failed")`.
pub struct SignLine {
    pub(super) sign: Sign,
    pub(super) start: &'static str,
    /// What the rest of the line must contain. With `None` there must be no rest.
    containing: Option<&'static str>,
}

/// A line with a fixed start and then counts, as in `CountRole::Total.after("Tests: ").containing(" total")`.
pub struct CountLine {
    pub(super) role: CountRole,
    pub(super) start: &'static str,
    containing: &'static str,
}

/// Reads the lines that no table can describe. One value reads one output, so it can remember earlier lines.
pub trait LineReader {
    /// Takes a line that has one of the starts in the reader's row.
    fn read(&mut self, line: OutputLine<'_>, summary: &mut SummaryBuilder);
}

/// A [`LineReader`], and how the lines start that it is given.
pub struct ReaderRow {
    pub(super) starts: &'static [&'static str],
    pub(super) create: fn() -> Box<dyn LineReader>,
}

/// One line of an output.
#[derive(Clone, Copy)]
pub struct OutputLine<'a> {
    pub text: &'a str,
    /// Whether spaces or `=` were trimmed from its start.
    pub is_indented: bool,
}

impl OutputRules {
    /// The defaults for the fields that an ecosystem leaves out.
    pub const NONE: Self = Self {
        signs: &[],
        counts: &[],
        readers: &[],
        errors_after_location: &[],
        labels_after_package: &[],
        failure_starts: &[],
        start_failures: &[],
    };
}

impl Sign {
    /// The row for a line that shows this sign by its `start`.
    pub const fn starts(self, start: &'static str) -> SignLine {
        SignLine {
            sign: self,
            start,
            containing: Some(""),
        }
    }
}

impl SignLine {
    /// Requires `text` somewhere after the start.
    pub const fn containing(self, text: &'static str) -> Self {
        Self {
            containing: Some(text),
            ..self
        }
    }

    /// Requires that the start is all of the line.
    pub const fn and_ends(self) -> Self {
        Self {
            containing: None,
            ..self
        }
    }

    pub(super) fn matches(&self, line: OutputLine<'_>) -> bool {
        line.after(self.start).is_some_and(|rest| match self.containing {
            Some(text) => rest.contains(text),
            None => rest.is_empty(),
        })
    }
}

impl CountRole {
    /// The row for a line that has counts with this role after its `start`.
    pub const fn after(self, start: &'static str) -> CountLine {
        CountLine {
            role: self,
            start,
            containing: "",
        }
    }
}

impl CountLine {
    /// Requires `text` somewhere after the start.
    pub const fn containing(self, text: &'static str) -> Self {
        Self {
            containing: text,
            ..self
        }
    }

    pub(super) fn counts_in(&self, line: OutputLine<'_>) -> Option<TestCounts> {
        let rest = line.after(self.start).filter(|rest| rest.contains(self.containing))?;
        TestCounts::from_numbers_first(rest)
    }
}

impl ReaderRow {
    /// The row for the reader `R`, which is given the lines with one of the `starts`.
    pub const fn new<R: LineReader + Default + 'static>(starts: &'static [&'static str]) -> Self {
        Self {
            starts,
            create: || Box::new(R::default()),
        }
    }

    pub(super) fn takes(&self, line: OutputLine<'_>) -> bool {
        self.starts.iter().any(|start| line.text.starts_with(start))
    }
}

impl<'a> OutputLine<'a> {
    /// The rest of the line, if it has that `start`.
    pub fn after(self, start: &str) -> Option<&'a str> {
        self.text.strip_prefix(start)
    }
}
