//! The lines that a shell command printed.
//!
//! The command says which lines of a file to expect, and its output is searched for them. Agents trim an output, so
//! white space at the two ends of what is expected need not be there.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use memchr::memmem;

use super::{CallResult, ReadMethod, ShownFile, ShownLines, search, split_line_number};
use crate::base::blocks::{has, split_lines};
use crate::shell::{Effect, Read, Script, Shape, ShellStep, ShownOutput, StatusLines};
use crate::trace::line_set::LineSetBuilder;
use crate::trace::{CallStatus, FileText, LineSet};

/// Trimming can take a few blank lines off an output. One that is shorter by more has met the end of its file.
const MAX_TRIMMED_LINES: u32 = 2;

/// What the output of `command` showed of the files that it reads.
pub fn shown_by_command(result: &CallResult<'_>, command: &str) -> Vec<ShownFile> {
    let script = Script::parse(command);
    if result.call.status == CallStatus::Blocked || script.reads().next().is_none() {
        return Vec::new();
    }
    let shown = with_plain_line_ends(result.output.shown);
    let is_one_read = prints_only_one_read(&script);
    let mut status_lines = StatusLines::default();
    status_lines.read(&script, &shown, false);
    let outcomes = script.outcomes(Some(result.call.succeeded()), &status_lines);

    let mut shown_files = Vec::new();
    for (step, outcome) in script.steps.iter().zip(outcomes) {
        let Effect::Reads(reads) = &step.effect else {
            continue;
        };
        let output = StepOutput {
            result,
            shown: &shown,
            has_run: result.call.succeeded() && outcome.unwrap_or(step.unconditional),
            is_one_read,
        };
        shown_files.extend(reads.iter().filter_map(|read| output.shown_by(read)));

        if may_name_other_files(result, reads)
            && let Some(folder) = step.folder.path()
        {
            shown_files.extend(search::hits_in_named_files(result, folder));
        }
    }
    shown_files
}

fn with_plain_line_ends(text: &str) -> Cow<'_, str> {
    if has(text, "\r\n") {
        Cow::Owned(text.replace("\r\n", "\n"))
    } else {
        Cow::Borrowed(text)
    }
}

/// Whether all of a script's output is that of one read.
fn prints_only_one_read(script: &Script) -> bool {
    let prints = |step: &&ShellStep| step.output.shown != ShownOutput::Nothing && step.program != "cd";
    script.reads().count() == 1 && script.steps.iter().filter(prints).count() == 1
}

/// Whether a step's reads are a search whose hits begin with the names of files. A search of one file names none.
fn may_name_other_files(result: &CallResult<'_>, reads: &[Read]) -> bool {
    let is_search = |read: &Read| matches!(read.shape, Shape::Matches | Shape::Excerpts);
    if !reads.iter().any(is_search) {
        return false;
    }
    if let [read] = reads
        && let Some(path) = read.path.path()
    {
        return !result.project.is_file(&result.resolve(path));
    }
    true
}

/// A command's output, as one of its steps may have printed a part of it.
struct StepOutput<'a> {
    result: &'a CallResult<'a>,
    /// The whole command's output, with line feeds alone as its line ends.
    shown: &'a str,
    /// Whether the step is known to have succeeded.
    has_run: bool,
    /// Whether all of the output is that of one read.
    is_one_read: bool,
}

impl StepOutput<'_> {
    /// Whether all that the step printed is in the output.
    fn is_complete(&self) -> bool {
        self.has_run && !self.result.output.cut
    }

    /// What one of the step's reads showed, unless nothing says that it took place.
    fn shown_by(&self, read: &Read) -> Option<ShownFile> {
        let project = self.result.project;
        let path = self.result.resolve(read.path.path()?);
        let lines = match read.shape {
            Shape::Matches => search::hits_in_one_file(self.result, &path),
            Shape::Excerpts => ShownLines {
                via: ReadMethod::Search,
                ..ShownLines::default()
            },
            Shape::Plain | Shape::Numbered => self.printed_lines(read, project.text(&path).as_deref()),
        };

        // A command that failed in the end may well have printed the file first.
        let may_have_shown = lines.via == ReadMethod::Search && !self.shown.is_empty() && project.is_file(&path);
        if self.has_run || may_have_shown || !lines.matched.is_empty() {
            Some((path, lines))
        } else {
            None
        }
    }

    /// What a read that prints whole lines showed of `file`.
    fn printed_lines(&self, read: &Read, file: Option<&FileText>) -> ShownLines {
        let mut lines = ShownLines {
            via: ReadMethod::Shell,
            lines_now: file.map(FileText::line_count),
            ..ShownLines::default()
        };
        if let Some(file) = file {
            let selected = selected_lines(read, file.line_count());
            lines.matched = if matches!(read.shape, Shape::Numbered) {
                self.numbered_matches(file).shared_with(&selected)
            } else {
                let ranges = selected.ranges();
                ranges.flat_map(|range| self.plain_matches(file, range)).collect()
            };
        }

        if self.is_complete() && !read.lines.counts_from_the_end() {
            lines.asked = selected_lines(read, u32::MAX);
            if self.is_one_read {
                self.count_returned_lines(&mut lines);
            }
        }
        lines
    }

    /// Takes the output's lines for the first of those that were asked for, whatever their text.
    fn count_returned_lines(&self, lines: &mut ShownLines) {
        let numbers = lines.asked.numbers().take(self.shown.lines().count());
        lines.returned = numbers.map(|number| number..=number).collect();
        lines.intact = lines.returned.clone();

        let Some(last) = lines.returned.ranges().last().map(|range| *range.end()) else {
            return;
        };
        let maybe_trimmed = if self.shown.ends_with('\n') {
            0
        } else {
            MAX_TRIMMED_LINES
        };
        let has_met_the_end = lines.asked.covers(last, last.saturating_add(maybe_trimmed + 1));
        if has_met_the_end {
            lines.lines_then = Some(last);
        }
    }

    /// The lines of `file` that the output has after their numbers, as `cat -n` prints them.
    fn numbered_matches(&self, file: &FileText) -> LineSet {
        let mut matched = LineSetBuilder::default();
        let mut lines = split_lines(self.shown).peekable();
        while let Some(line) = lines.next() {
            let Some((number, rest)) = split_line_number(line) else {
                continue;
            };
            let Some(expected) = file.line(number) else {
                continue;
            };
            let text = rest.strip_prefix('\t').map(|text| text.trim_start_matches('\u{feff}'));
            let is_trimmed_last_line = lines.peek().is_none() && text.unwrap_or(rest) == expected.trim_end();
            if text == Some(expected) || is_trimmed_last_line {
                matched.add_line(number);
            }
        }
        matched.finish()
    }

    /// All of `range` if its text is in the output. Otherwise as much of its start and of its end as a cut has left.
    fn plain_matches(&self, file: &FileText, range: RangeInclusive<u32>) -> Vec<RangeInclusive<u32>> {
        let from = *range.start();
        let to = *range.end();
        let expected = file.lines(from, to).unwrap_or_default();
        if self.has_text(expected.trim()) {
            return vec![range];
        }

        let shown: Vec<_> = split_lines(self.shown).collect();
        let head = common_run(expected.split('\n'), shown.iter().copied());
        let after_head = shown.iter().skip(head.shown_lines).copied();
        let tail = common_run(expected.rsplit('\n'), after_head.rev());
        vec![from..=from + head.expected_lines - 1, to + 1 - tail.expected_lines..=to]
    }

    /// Whether the output has `text`. An empty text cannot be seen, so it is there if the output is complete.
    fn has_text(&self, text: &str) -> bool {
        if text.is_empty() {
            return self.is_complete();
        }
        text.len() <= self.shown.len() && memmem::find(self.shown.as_bytes(), text.as_bytes()).is_some()
    }
}

/// The lines that a read selects of a file with `total` lines.
fn selected_lines(read: &Read, total: u32) -> LineSet {
    let narrow = |number: &u64| u32::try_from(*number).unwrap_or(u32::MAX);
    let ranges = read.lines.in_file_of(total.into());
    ranges
        .iter()
        .map(|range| narrow(range.start())..=narrow(range.end()))
        .collect()
}

/// How far the first lines of an expected text were found in an output.
#[derive(Default)]
struct CommonRun {
    /// How many of the expected lines were found, with any blank ones before them.
    expected_lines: u32,
    /// How many lines of the output there are up to the end of the run.
    shown_lines: usize,
}

/// The `expected` lines that follow each other in `shown`, from where the first that is not blank occurs.
fn common_run<'a>(expected: impl Iterator<Item = &'a str>, mut shown: impl Iterator<Item = &'a str>) -> CommonRun {
    let mut expected = (1..).zip(expected).skip_while(|(_, line)| line.trim().is_empty());
    let Some((first_number, first_line)) = expected.next() else {
        return CommonRun::default();
    };
    let is_first_line = |line: &str| line.trim_start_matches('\u{feff}').trim() == first_line.trim();
    let Some(start) = shown.position(is_first_line) else {
        return CommonRun::default();
    };

    let mut run = CommonRun {
        expected_lines: first_number,
        shown_lines: start + 1,
    };
    for ((number, expected_line), shown_line) in expected.zip(shown) {
        if expected_line != shown_line {
            break;
        }
        run.expected_lines = number;
        run.shown_lines += 1;
    }
    run
}
