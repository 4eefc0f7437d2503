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
    pub fn read(&mut self, text: &str, mentioned: &mut BTreeSet<String>) {
        for line in lines(text.strip_suffix('\n').unwrap_or(text)) {
            self.scan.line(&line);
            let line = line.trim_ascii_start();
            self.line_count += 1;
            self.is_false_start |=
                self.line_count <= OPENING_LINES && FALSE_STARTS.iter().any(|sign| line.contains(sign));
            let blames = |start: &&str| start.bytes().next() == line.bytes().next() && line.starts_with(start);
            if self.blame.len() + line.len() < MAX_BLAME_BYTES && BLAME.iter().any(blames) {
                self.blame.extend([line, "\n"]);
            }
        }
        for name in places(text) {
            if !mentioned.contains(name) && is_path(name) {
                mentioned.insert(name.to_owned());
            }
        }
    }

    pub fn summary(&self) -> &Summary {
        &self.scan.summary
    }
}

/// The names before `:7`, or before Python's `", line 7`.
fn places(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let colons = memchr::memchr_iter(b':', bytes).filter(|at| bytes.get(at + 1).is_some_and(u8::is_ascii_digit));
    colons.chain(memchr::memmem::find_iter(bytes, "\", line ")).filter_map(|end| {
        let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-' | 0x80..);
        let length = bytes.get(..end)?.iter().rev().take_while(in_name).count();
        text.get(end - length..end).filter(|name| name.bytes().any(|byte| byte == b'.'))
    })
}
