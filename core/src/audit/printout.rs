//! What is kept of a command's output.

use std::collections::BTreeSet;

use super::claims::is_path;
use super::summary::{Scan, Summary, lines};

/// How the lines start that name a failing test or file.
const BLAME: &[&str] = &["FAIL", "ERROR", "--- FAIL", "---- ", "not ok", "●", "✕", "✖", "✘", "×", "error", "--> "];
const MAX_BLAME_BYTES: usize = 4096;

/// What a runner that never got to the tests says, in one of its first lines.
const FALSE_STARTS: &[&str] = &[
    "command not found",
    ": not found",
    "No module named pytest",
    "Missing script",
    "No rule to make target",
    "no such command",
    "unrecognized arguments",
    "unexpected argument",
    "Unknown option",
    "Unrecognized option",
    "bad option",
    "file or directory not found",
    "could not find `Cargo.toml`",
    "did not match any packages",
    "no test target named",
    "Could not read package.json",
    "go.mod file not found",
    "cd: ",
];
const OPENING_LINES: u64 = 8;

#[derive(Default)]
pub struct Printout {
    scan: Scan,
    /// The lines that name what failed.
    pub blame: String,
    pub is_false_start: bool,
    pub line_count: u64,
}

impl Printout {
    /// Takes more output, and notes the files in which it names a place.
    pub fn read<'a>(&mut self, text: impl Iterator<Item = &'a str>, mentioned: &mut BTreeSet<String>) {
        for line in text.flat_map(lines) {
            self.scan.line(&line);
            let line = line.trim_ascii_start();
            self.line_count += 1;
            self.is_false_start |=
                self.line_count <= OPENING_LINES && FALSE_STARTS.iter().any(|sign| line.contains(sign));
            if self.blame.len() + line.len() < MAX_BLAME_BYTES && BLAME.iter().any(|start| line.starts_with(start)) {
                self.blame.extend([line, "\n"]);
            }
            for name in places(line) {
                if !mentioned.contains(name) && is_path(name) {
                    mentioned.insert(name.to_owned());
                }
            }
        }
    }

    pub fn summary(&self) -> &Summary {
        &self.scan.summary
    }
}

/// The names before `:7`, or before Python's `", line 7`.
fn places(line: &str) -> impl Iterator<Item = &str> {
    memchr::memchr2_iter(b':', b'"', line.as_bytes()).filter_map(|at| {
        let (before, after) = (line.get(..at)?, line.get(at + 1..)?);
        let is_place = after.starts_with(|c: char| c.is_ascii_digit()) || after.starts_with(", line ");
        is_place
            .then(|| before.rsplit(|c: char| !c.is_alphanumeric() && !"._-".contains(c)).next())?
            .filter(|name| name.contains('.'))
    })
}
