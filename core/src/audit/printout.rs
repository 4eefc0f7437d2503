//! What is kept of a command's output.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::claims::is_path;
use crate::runners::{RunnerSummary, SummaryScanner, names_a_failure, shows_failure_to_start, terminal_lines};

const MAX_BLAME_BYTES: usize = 4096;

const OPENING_LINES: u64 = 8;
const MAX_OPENING_WIDTH: usize = 400;

#[derive(Default)]
pub struct Printout {
    scan: SummaryScanner,
    /// The lines that name what failed.
    pub blame: String,
    /// One of its first lines says that the runner never got to the tests.
    has_false_start: bool,
    pub line_count: u64,
}

impl Printout {
    /// Takes more output, and notes the files in which it names a place.
    pub fn read(&mut self, text: &str, mentioned: &mut BTreeSet<String>) {
        let unopened = OPENING_LINES.saturating_sub(self.line_count);
        for line in terminal_lines(text.strip_suffix('\n').unwrap_or(text)) {
            self.scan.read_line(&line);
            let line = line.trim_ascii_start();
            self.line_count += 1;
            if names_a_failure(line) && self.blame.len() + line.len() < MAX_BLAME_BYTES {
                self.blame.extend([line, "\n"]);
            }
        }
        // Only a run with no summary can be a false start, and most have one.
        self.has_false_start =
            self.summary().parts.is_empty() && (self.has_false_start || is_false_start(text, unopened));
        for name in places(text) {
            if !mentioned.contains(name) && is_path(name) {
                mentioned.insert(name.to_owned());
            }
        }
    }

    pub fn is_false_start(&self) -> bool {
        self.has_false_start
    }

    pub fn summary(&self) -> &RunnerSummary {
        self.scan.summary()
    }
}

fn is_false_start(text: &str, line_count: u64) -> bool {
    let mut opening = String::new();
    for line in terminal_lines(text).take(line_count as usize) {
        let line = line.trim_ascii_start();
        opening.extend([
            line.get(..line.floor_char_boundary(MAX_OPENING_WIDTH))
                .unwrap_or_default(),
            "\n",
        ]);
    }
    shows_failure_to_start(&opening)
}

/// The names before `:7`, or before Python's `", line 7`.
fn places(text: &str) -> impl Iterator<Item = &str> {
    // A searcher costs more to set up than a short output does to search.
    static PYTHON: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("\", line "));
    let bytes = text.as_bytes();
    let colons = memchr::memchr_iter(b':', bytes).filter(|at| bytes.get(at + 1).is_some_and(u8::is_ascii_digit));
    colons.chain(PYTHON.find_iter(bytes)).filter_map(|end| {
        let in_name = |byte: &u8| matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'.' | b'_' | b'-' | 0x80..);
        let start = bytes
            .get(..end)?
            .iter()
            .rposition(|byte| !in_name(byte))
            .map_or(0, |gap| gap + 1);
        text.get(start..end).filter(|name| name.as_bytes().contains(&b'.'))
    })
}
