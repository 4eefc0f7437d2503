//! What is kept of a command's output.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::claims::is_path;
use super::runs::may_start_own_runner;
use crate::runners::{Fact, Finding, RunnerSummary, SummaryScanner, shows_failure_to_start, terminal_lines};
use crate::shell::{Effect, LineSelection, Read, Script, Shape, ShellStep, ShownOutput, StatusSource};

/// Past this many lines that a command echoes, no more are looked for in its output.
const MAX_ECHOES: usize = 64;

/// How the lines start that an agent's program adds to an output.
const AGENT_NOTES: &[&str] = &["Shell cwd was reset to ", "[This command modified "];

/// A runner that cannot start says so within this many lines, and within this many bytes of a line's start.
const FIRST_LINES: u64 = 8;
const FIRST_LINE_BYTES: usize = 400;

/// What an audit needs of an output, which may come in several pieces.
#[derive(Default)]
pub struct RunOutput {
    scanner: SummaryScanner,
    /// The lines that the command itself prints, each with the index of its `echo`.
    echoes: Vec<EchoedLine>,
    /// The index of the last `echo` whose line has come.
    last_echo: Option<usize>,
    /// Whether one of its first lines says that the runner never got to its check.
    pub failed_to_start: bool,
}

/// The part of an output between two lines that the command echoes.
#[derive(Clone, Default)]
pub struct Section<'a> {
    /// The indexes of the steps between those `echo`s.
    pub steps: Range<usize>,
    /// The numbers of its lines, from 0.
    pub lines: Range<u64>,
    pub findings: &'a [Finding],
}

/// A line that an `echo` prints.
struct EchoedLine {
    step: usize,
    text: String,
    /// Whether the text is only how the line starts, since a variable follows.
    is_start: bool,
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
    /// An empty output of `script`.
    pub fn new(script: &Script) -> Self {
        let mut output = Self::default();
        for (index, step) in script.steps.iter().enumerate() {
            output.expect_echo(index, step);
            if let Some(run) = step.run() {
                output.scanner.expects_bare_commands |= run.runner.echoes_bare_commands;
                output.scanner.notes_other_text |= run.always_succeeds;
            }
            // Where the status says how a step ended, the lines that no rule knows add nothing.
            output.scanner.notes_other_text |= step.may_run_code() && step.status_source == StatusSource::Masked;
            output.scanner.notes_failure_counts |= may_start_own_runner(step);
        }
        output
    }

    /// Takes the next piece of the output.
    pub fn read(&mut self, text: &str) {
        let first_lines_left = FIRST_LINES.saturating_sub(self.scanner.lines_read());
        for line in terminal_lines(text.strip_suffix('\n').unwrap_or(text)).filter(|_| !text.is_empty()) {
            if !AGENT_NOTES.iter().any(|note| line.starts_with(note)) {
                self.read_line(&line);
            }
        }

        // A run with a summary has started, and most have one.
        if self
            .findings()
            .iter()
            .rev()
            .any(|finding| matches!(finding.fact, Fact::Counts { .. }))
        {
            self.failed_to_start = false;
        } else if !self.failed_to_start && first_lines_left > 0 {
            self.failed_to_start = shows_failure_to_start(&first_lines(text, first_lines_left));
        }
    }

    pub fn findings(&self) -> &[Finding] {
        self.scanner.findings()
    }

    /// Whether the lines that no rule knows are among its findings.
    pub fn has_other_text(&self) -> bool {
        self.scanner.notes_other_text
    }

    /// Its parts between the lines of `echo`s, in order.
    pub fn sections(&self) -> Vec<Section<'_>> {
        let mut sections = Vec::new();
        let mut first_step = 0;
        let mut first_line = 0;
        let mut first_finding = 0;
        let findings = self.findings();
        let echoes = findings
            .iter()
            .enumerate()
            .filter_map(|(index, finding)| match finding.fact {
                Fact::Known(step) => Some((index, step, finding.line)),
                _ => None,
            });
        for (index, step, line) in echoes.chain([(findings.len(), usize::MAX, self.scanner.lines_read())]) {
            sections.push(Section {
                steps: first_step..step,
                lines: first_line..line,
                findings: findings.get(first_finding..index).unwrap_or_default(),
            });
            first_step = step.saturating_add(1);
            first_line = line + 1;
            first_finding = index + 1;
        }
        sections
    }

    fn expect_echo(&mut self, index: usize, step: &ShellStep) {
        if !["echo", "printf"].contains(&step.program.as_str()) || step.output.shown == ShownOutput::Nothing {
            return;
        }
        let words = step
            .arguments
            .iter()
            .skip_while(|word| ["-e", "-n"].contains(&word.as_str()));
        let text = words
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(" ")
            .replace("\\n", "\n");
        for line in text.lines().map(str::trim) {
            let fixed = line.split(['$', '%', '`']).next().unwrap_or_default();
            let is_start = fixed.len() < line.len();
            if fixed.len() > usize::from(is_start) && self.echoes.len() < MAX_ECHOES {
                self.echoes.push(EchoedLine {
                    step: index,
                    text: fixed.to_owned(),
                    is_start,
                });
            }
        }
    }

    /// Reads a line, unless the command printed it itself. An `echo` can imitate a summary.
    fn read_line(&mut self, line: &str) {
        let mut is_echoed = false;
        for echo in self.echoes.iter().filter(|echo| echo.fits(line)) {
            is_echoed = true;
            if Some(echo.step) > self.last_echo {
                self.last_echo = Some(echo.step);
                return self.scanner.add_known_line(echo.step);
            }
        }
        if !is_echoed {
            self.scanner.read_line(line);
        }
    }
}

impl Section<'_> {
    pub fn line_count(&self) -> u64 {
        self.lines.end.saturating_sub(self.lines.start)
    }
}

impl EchoedLine {
    fn fits(&self, line: &str) -> bool {
        // A heading such as `--- $name` starts like many lines of a runner.
        if self.is_start {
            line.starts_with(&self.text) && RunnerSummary::parse(line).is_empty()
        } else {
            line.trim() == self.text
        }
    }
}

impl OutputVisibility {
    /// How much of a log is shown by `read`, which is a part of `script`.
    pub fn of_read(script: &Script, read: &Read) -> Self {
        let searches_for_failures = |step: &ShellStep| {
            let is_the_read = matches!(&step.effect, Effect::Reads(reads) if reads.contains(read));
            let has_word = |wanted: &str| step.arguments.iter().any(|word| word.contains(wanted));
            is_the_read && has_word("FAIL") && !has_word("-v") && step.output.may_hide_failure_from.is_none()
        };
        match read.shape {
            Shape::Plain if read.lines == LineSelection::default() => Self::Whole,
            Shape::Plain if read.lines.counts_from_the_end() => Self::FailuresVisible,
            Shape::Excerpts if script.steps.iter().any(searches_for_failures) => Self::FailuresVisible,
            _ => Self::Doubtful,
        }
    }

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
