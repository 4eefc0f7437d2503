//! The lines that a shell command printed.
//!
//! The command says which lines of a file to expect, and its output is searched for them. Agents trim an output, so
//! white space at the two ends of what is expected need not be there.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use memchr::memmem;

use super::{Found, ReadMethod, Scene, ShownLines, numbered, search};
use crate::shell::{Effect, Read, Script, Shape, ShellStep, ShownOutput};
use crate::trace::blocks::has;
use crate::trace::lines::{LineSetBuilder, split};
use crate::trace::{CallStatus, FileText, LineSet};

/// Trimming can take a few blank lines off an output. One that is shorter by more has met the end of its file.
const MAX_TRIMMED_LINES: u32 = 2;

pub fn reads(scene: &Scene<'_>, command: &str) -> Vec<Found> {
    let (script, shown) = (Script::parse(command), scene.output.shown);
    if scene.call.status == CallStatus::Blocked || script.reads().next().is_none() {
        return Vec::new();
    }
    let shown = if has(shown, "\r\n") {
        Cow::Owned(shown.replace("\r\n", "\n"))
    } else {
        Cow::Borrowed(shown)
    };
    let prints = |step: &&ShellStep| step.output.shown != ShownOutput::Nothing && step.program != "cd";
    let is_alone = script.reads().count() == 1 && script.steps.iter().filter(prints).count() == 1;
    let mut found = Vec::new();
    for (step, outcome) in script
        .steps
        .iter()
        .zip(script.outcomes(Some(scene.call.succeeded()), &shown))
    {
        let Effect::Reads(reads) = &step.effect else { continue };
        let has_run = scene.call.succeeded() && outcome.unwrap_or(step.unconditional);
        let printout = Printout {
            shown: &shown,
            is_complete: has_run && !scene.output.cut,
            is_alone,
        };
        for read in reads {
            let Some(path) = read.path.path().map(|path| scene.path(path)) else {
                continue;
            };
            let (path, sighting) = match read.shape {
                Shape::Matches => search::within(scene, path),
                Shape::Excerpts => (
                    path,
                    ShownLines {
                        via: ReadMethod::Search,
                        ..ShownLines::default()
                    },
                ),
                Shape::Plain | Shape::Numbered => {
                    let sighting = printout.sighting(read, scene.project.text(&path).as_deref());
                    (path, sighting)
                }
            };
            // A command that failed in the end may well have printed the file first.
            let may_have_shown =
                sighting.via == ReadMethod::Search && !shown.is_empty() && scene.project.is_file(&path);
            if has_run || may_have_shown || !sighting.matched.is_empty() {
                found.push((path, sighting));
            }
        }
        if reads
            .iter()
            .any(|read| matches!(read.shape, Shape::Matches | Shape::Excerpts))
            && !is_one_file(scene, reads)
        {
            found.extend(
                step.folder
                    .path()
                    .into_iter()
                    .flat_map(|folder| search::hits(scene, folder)),
            );
        }
    }
    found
}

/// A search of one file names no other.
fn is_one_file(scene: &Scene<'_>, reads: &[Read]) -> bool {
    matches!(reads, [read] if read.path.path().is_some_and(|path| scene.project.is_file(&scene.path(path))))
}

struct Printout<'a> {
    shown: &'a str,
    /// The step succeeded, and nothing was cut from the output.
    is_complete: bool,
    /// All of the output is this read's.
    is_alone: bool,
}

impl Printout<'_> {
    fn sighting(&self, read: &Read, file: Option<&FileText>) -> ShownLines {
        let wanted = |total: u32| -> LineSet {
            let narrowed = |number: &u64| u32::try_from(*number).unwrap_or(u32::MAX);
            read.lines
                .in_file_of(total.into())
                .iter()
                .map(|range| narrowed(range.start())..=narrowed(range.end()))
                .collect()
        };
        let mut sighting = ShownLines {
            via: ReadMethod::Shell,
            lines_now: file.map(FileText::line_count),
            ..ShownLines::default()
        };
        if let Some(file) = file {
            let wanted = wanted(file.line_count());
            sighting.matched = match read.shape {
                Shape::Numbered => self.numbered_matches(file).shared_with(&wanted),
                _ => wanted
                    .ranges()
                    .flat_map(|range| self.plain_matches(file, range))
                    .collect(),
            };
        }
        if self.is_complete && !read.lines.counts_from_the_end() {
            sighting.asked = wanted(u32::MAX);
            if self.is_alone {
                self.count_lines(&mut sighting);
            }
        }
        sighting
    }

    /// The output's lines are the first of those that were asked for, whatever their text.
    fn count_lines(&self, sighting: &mut ShownLines) {
        let count = self.shown.lines().count();
        sighting.returned = sighting
            .asked
            .numbers()
            .take(count)
            .map(|number| number..=number)
            .collect();
        sighting.intact = sighting.returned.clone();
        let last = sighting.returned.ranges().last().map(|range| *range.end());
        let slack = if self.shown.ends_with('\n') {
            0
        } else {
            MAX_TRIMMED_LINES
        };
        sighting.lines_then = last.filter(|&last| sighting.asked.covers(last, last.saturating_add(slack + 1)));
    }

    fn numbered_matches(&self, file: &FileText) -> LineSet {
        let mut matched = LineSetBuilder::default();
        let mut lines = split(self.shown).peekable();
        while let Some(line) = lines.next() {
            let Some((number, rest)) = numbered(line) else { continue };
            let Some(expected) = file.line(number) else { continue };
            let text = rest.strip_prefix('\t').map(|text| text.trim_start_matches('\u{feff}'));
            let is_trimmed = lines.peek().is_none() && text.unwrap_or(rest) == expected.trim_end();
            if text == Some(expected) || is_trimmed {
                matched.add(number, number);
            }
        }
        matched.finish()
    }

    /// All of `range` if its text is there. Otherwise as much of its start and of its end as a cut has left.
    fn plain_matches(&self, file: &FileText, range: RangeInclusive<u32>) -> Vec<RangeInclusive<u32>> {
        let (from, to) = (*range.start(), *range.end());
        let text = file.lines(from, to).unwrap_or_default();
        let is_there = match text.trim() {
            "" => self.is_complete,
            text => text.len() <= self.shown.len() && memmem::find(self.shown.as_bytes(), text.as_bytes()).is_some(),
        };
        if is_there {
            return vec![range];
        }
        let shown: Vec<_> = split(self.shown).collect();
        let (head, used) = run_of(text.split('\n'), shown.iter().copied());
        let rest = shown.iter().skip(used).copied();
        let (tail, _) = run_of(text.rsplit('\n'), rest.rev());
        vec![from..=from + head - 1, to + 1 - tail..=to]
    }
}

/// How many of the `expected` lines follow each other in `shown`, from where the first that is not blank occurs, and
/// how many lines of `shown` that takes.
fn run_of<'a>(expected: impl Iterator<Item = &'a str>, mut shown: impl Iterator<Item = &'a str>) -> (u32, usize) {
    let mut expected = (1..).zip(expected).skip_while(|(_, line)| line.trim().is_empty());
    let Some((position, first)) = expected.next() else {
        return (0, 0);
    };
    let Some(start) = shown.position(|line| line.trim_start_matches('\u{feff}').trim() == first.trim()) else {
        return (0, 0);
    };
    let run = expected
        .zip(shown)
        .take_while(|((_, expected), shown)| expected == shown);
    let last = run.last().map_or(position, |((last, _), _)| last);
    (last, start + 1 + (last - position) as usize)
}
