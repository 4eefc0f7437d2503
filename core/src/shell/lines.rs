//! Which lines of a file come out of a pipeline, and in what shape.

use std::ops::RangeInclusive;

use super::path::PathArgument;
use super::search_pattern::SearchPattern;

/// Text of a file that a command prints.
#[derive(Clone, Debug, PartialEq)]
pub struct Read {
    /// The file, or for a search perhaps a folder.
    pub path: PathArgument,
    pub shape: Shape,
    /// The lines asked for. It says nothing for [`Shape::Matches`] and [`Shape::Excerpts`].
    pub lines: LineSelection,
}

/// The form in which a file's lines are printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The lines as they are.
    Plain,
    /// Spaces, the line's number, a tab, then the line.
    Numbered,
    /// `7:text` for a match and `8-text` for context, after `PATH:` or `PATH-` if several files were searched.
    Matches,
    /// Some of the text, with nothing to say which lines. A search of several files starts each with `PATH:`.
    Excerpts,
}

/// The lines that are left after a series of cuts. The default is all of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LineSelection(Vec<Cut>);

/// The lines that one program such as `head` keeps of its input.
#[derive(Clone, Debug, PartialEq)]
pub enum Cut {
    /// Those at these positions, which count from 1 and are ascending and disjoint.
    Keep(Vec<RangeInclusive<u64>>),
    /// This many at the end.
    Last(u64),
}

/// What a program does to the text that passes through it.
#[derive(Clone, Debug, PartialEq)]
pub enum LineFilter {
    Copy,
    Cut(Cut),
    /// Puts its number before each line.
    Number,
    /// Keeps the lines that match, with their numbers or without.
    Search {
        numbered: bool,
        keeps_failures: bool,
        pattern: SearchPattern,
    },
    /// Changes it in a way that is not followed.
    Alter,
}

impl Read {
    pub(super) fn whole(path: PathArgument) -> Self {
        Self {
            path,
            shape: Shape::Plain,
            lines: LineSelection::default(),
        }
    }

    pub(super) fn pass_through(&mut self, filter: &LineFilter) {
        let is_untouched = self.shape == Shape::Plain && self.lines.0.is_empty();
        match filter {
            LineFilter::Copy => {}
            LineFilter::Cut(cut) => self.lines.0.push(cut.clone()),
            LineFilter::Number if is_untouched => self.shape = Shape::Numbered,
            LineFilter::Search { numbered: true, .. } if is_untouched => self.shape = Shape::Matches,
            LineFilter::Search { numbered: false, .. } if self.shape == Shape::Matches => {}
            _ => self.shape = Shape::Excerpts,
        }
    }
}

impl LineSelection {
    /// The line numbers that come out of a file of `total` lines, in order.
    pub fn in_file_of(&self, total: u64) -> Vec<RangeInclusive<u64>> {
        let mut lines = if total == 0 { Vec::new() } else { vec![1..=total] };
        for cut in &self.0 {
            lines = cut.apply(&lines);
        }
        lines
    }

    /// Whether the first line that comes out depends on the file's length.
    pub fn counts_from_the_end(&self) -> bool {
        self.0.iter().any(|cut| matches!(cut, Cut::Last(_)))
    }
}

impl Cut {
    fn apply(&self, lines: &[RangeInclusive<u64>]) -> Vec<RangeInclusive<u64>> {
        match self {
            Self::Keep(kept) => kept.iter().flat_map(|positions| lines_at(lines, positions)).collect(),
            Self::Last(count) => {
                let last: u64 = lines.iter().map(length).sum();
                let first = last.saturating_sub(*count).saturating_add(1);
                lines_at(lines, &(first..=last))
            }
        }
    }
}

impl LineFilter {
    /// Whether it takes all its input and succeeds. `head` hangs up, and `grep` fails on no match.
    pub fn drains(&self) -> bool {
        matches!(self, Self::Copy | Self::Number | Self::Cut(Cut::Last(_)))
    }

    /// The most lines that come out of it, if it has a limit.
    pub(super) fn max_lines(&self) -> Option<u64> {
        match self {
            Self::Cut(Cut::Last(count)) => Some(*count),
            Self::Cut(Cut::Keep(kept)) => Some(kept.iter().map(length).fold(0, u64::saturating_add)),
            _ => None,
        }
    }

    /// The length from which its output may lack a failure that its input had, if that can happen at all.
    pub fn may_hide_failure_from(&self) -> Option<u64> {
        match self {
            Self::Copy | Self::Number | Self::Cut(Cut::Last(_)) => None,
            Self::Search {
                keeps_failures: true, ..
            } => None,
            Self::Cut(Cut::Keep(kept)) => match kept.as_slice() {
                [head] if *head.start() == 1 => Some(*head.end()),
                _ => Some(0),
            },
            Self::Search { .. } | Self::Alter => Some(0),
        }
    }
}

/// Those of `lines` that stand at `positions`.
fn lines_at(lines: &[RangeInclusive<u64>], positions: &RangeInclusive<u64>) -> Vec<RangeInclusive<u64>> {
    let mut kept = Vec::new();
    let mut lines_before = 0;
    for range in lines {
        let from = positions.start().saturating_sub(lines_before).max(1);
        let to = positions.end().saturating_sub(lines_before).min(length(range));
        if from <= to {
            kept.push(range.start() + (from - 1)..=range.start() + (to - 1));
        }
        lines_before += length(range);
    }
    kept
}

fn length(range: &RangeInclusive<u64>) -> u64 {
    range.end() - range.start() + 1
}
