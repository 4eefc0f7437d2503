//! What is kept of a command's output.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::claims::is_path;
use crate::runners::{RunnerSummary, SummaryScanner, shows_failure_to_start, terminal_lines};

/// A runner that cannot start says so within this many lines, and within this many bytes of a line's start.
const FIRST_LINES: u64 = 8;
const FIRST_LINE_BYTES: usize = 400;

/// What an audit needs of an output, which may come in several pieces.
#[derive(Default)]
pub struct RunOutput {
    scanner: SummaryScanner,
    /// Whether one of its first lines says that the runner never got to the tests.
    pub failed_to_start: bool,
    pub line_count: u64,
}

/// How much of a run's output was seen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutputVisibility {
    Whole,
    /// Not all, but any failure would have shown.
    FailuresVisible,
    /// A failure could be hidden.
    Doubtful,
}

impl RunOutput {
    /// Takes the next piece of the output.
    pub fn read(&mut self, text: &str) {
        let first_lines_left = FIRST_LINES.saturating_sub(self.line_count);

        for line in terminal_lines(text.strip_suffix('\n').unwrap_or(text)) {
            self.line_count += 1;
            self.scanner.read_line(&line);
        }

        // A run with a summary has started, and most have one.
        if !self.summary().parts.is_empty() {
            self.failed_to_start = false;
        } else if !self.failed_to_start {
            self.failed_to_start = shows_failure_to_start(&first_lines(text, first_lines_left));
        }
    }

    pub fn summary(&self) -> &RunnerSummary {
        self.scanner.summary()
    }
}

impl OutputVisibility {
    /// What is seen of an output that is limited in both ways.
    pub fn least(self, other: Self) -> Self {
        match (self, other) {
            (Self::Doubtful, _) | (_, Self::Doubtful) => Self::Doubtful,
            (Self::FailuresVisible, _) | (_, Self::FailuresVisible) => Self::FailuresVisible,
            (Self::Whole, Self::Whole) => Self::Whole,
        }
    }
}

/// Adds to `names` the files in which an output points at a line, by `a.rs:7` or by Python's `"a.py", line 7`.
pub fn note_cited_files(output: &str, names: &mut BTreeSet<String>) {
    // A searcher costs more to set up than a short output does to search.
    static PYTHON_LINE: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("\", line "));

    let bytes = output.as_bytes();
    let colons = memchr::memchr_iter(b':', bytes).filter(|at| bytes.get(at + 1).is_some_and(u8::is_ascii_digit));
    for end in colons.chain(PYTHON_LINE.find_iter(bytes)) {
        let name = name_at_end(output.get(..end).unwrap_or_default());
        if name.as_bytes().contains(&b'.') && !names.contains(name) && is_path(name) {
            names.insert(name.to_owned());
        }
    }
}

fn name_at_end(text: &str) -> &str {
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-' | 0x80..);
    let start = text
        .bytes()
        .rposition(|byte| !is_in_name(byte))
        .map_or(0, |gap| gap + 1);
    text.get(start..).unwrap_or_default()
}

/// The starts of the first `count` lines.
fn first_lines(text: &str, count: u64) -> String {
    let mut starts = String::new();
    for line in terminal_lines(text).take(count as usize) {
        let line = line.trim_ascii_start();
        let start = line.get(..line.floor_char_boundary(FIRST_LINE_BYTES));
        starts.extend([start.unwrap_or_default(), "\n"]);
    }
    starts
}
