//! Which lines of a change reached its reviewer, from the files or from the diff.

use std::collections::HashSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::ReviewContext;
use super::extended::extended_lines;
use crate::trace::formats::spec::LongestLine;
use crate::trace::{Coverage, FileText, LineSet, ShownLines, Trace};
use crate::verify::change::{FilePatch, Line, LineKind};

/// The changed lines of one file that never reached the reviewer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct UnreadLines {
    pub path: String,
    /// Added or changed lines, by their numbers in the commit.
    pub lines: LineSet,
    /// Removed lines, by their numbers in the base.
    pub removed: LineSet,
}

/// A file that the reviewer need not read, or not all of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ExemptFile {
    pub path: String,
    pub reason: Exemption,
}

crate::words! {
    /// Why a file need not be read. `long_line` exempts only the lines that the agent's read tool cannot show whole.
    pub enum Exemption { Binary, LockFile, Generated, LongLine }
}

/// What did not reach the reviewer, and what did not have to.
#[derive(Default)]
pub(super) struct ReadingGaps {
    pub unread: Vec<UnreadLines>,
    pub exempt: Vec<ExemptFile>,
}

/// A change, and what a reviewer's trace shows that it read of it.
pub(super) struct ChangeReading<'a> {
    trace: &'a Trace,
    coverage: &'a Coverage<'a>,
    /// The patches, in the order of their paths, which can be alike if they are not UTF-8.
    patches: Vec<&'a FilePatch<'a>>,
    generated: HashSet<&'a String>,
    /// The lines of the diff file that were read.
    in_diff: LineSet,
}

impl<'a> ChangeReading<'a> {
    pub fn new(
        trace: &'a Trace,
        coverage: &'a Coverage<'a>,
        patches: &'a [FilePatch<'a>],
        context: &'a ReviewContext,
    ) -> Self {
        let mut patches: Vec<_> = patches.iter().collect();
        patches.sort_by_key(|&patch| &patch.path);
        let mut reading = Self {
            trace,
            coverage,
            patches,
            generated: context.generated.iter().collect(),
            in_diff: LineSet::default(),
        };
        reading.in_diff = reading.read_in_file(&context.diff_path);
        reading
    }

    /// The gaps in the reading of every file of the change.
    pub fn gaps(&self) -> ReadingGaps {
        let mut gaps = ReadingGaps::default();
        for patch in &self.patches {
            let exempt_for = |reason| ExemptFile {
                path: patch.path.clone(),
                reason,
            };
            if let Some(reason) = self.exemption(patch) {
                gaps.exempt.push(exempt_for(reason));
                continue;
            }

            let changed = patch.lines.iter().filter(|line| line.kind != LineKind::Context);
            let (too_long, due): (Vec<_>, Vec<_>) = changed.partition(|line| self.is_too_long(line));
            if !too_long.is_empty() {
                gaps.exempt.push(exempt_for(Exemption::LongLine));
            }
            gaps.unread.extend(self.unread_among(&due, patch));
        }
        gaps
    }

    /// Those of a patch's `due` lines that were read neither in the diff nor in the file, if there are any.
    fn unread_among(&self, due: &[&Line<'_>], patch: &FilePatch<'_>) -> Option<UnreadLines> {
        let missed_in_diff = |kind: LineKind| {
            let missed = due.iter().filter(|line| line.kind == kind && !self.was_in_diff(line));
            numbers(missed.copied())
        };
        let in_file = self.read_in_file(&patch.path);

        // Whoever reads a line that only extends a removed one has read that one too.
        let extensions = extended_lines(patch).into_iter();
        let read_extensions = extensions.filter(|(_, new)| in_file.covers(new.number, new.number));
        let removed_but_read = numbers(read_extensions.map(|(old, _)| old));

        let lines = missed_in_diff(LineKind::Added).without(&in_file);
        let removed = missed_in_diff(LineKind::Removed).without(&removed_but_read);
        if lines.is_empty() && removed.is_empty() {
            return None;
        }
        Some(UnreadLines {
            path: patch.path.clone(),
            lines,
            removed,
        })
    }

    /// Whether all those lines of a file reached the reviewer, from the file or from the diff.
    pub fn has_reached(&self, path: &str, from: u32, to: u32) -> bool {
        let lines = self
            .patches
            .iter()
            .filter(|patch| patch.path == path)
            .flat_map(|patch| &patch.lines);
        let by_diff = numbers(lines.filter(|line| line.kind != LineKind::Removed && self.was_in_diff(line)));
        LineSet::union([&by_diff, &self.read_in_file(path)]).covers(from, to)
    }

    /// The lines that the reviewer itself got, with the text that the commit has. What a sub-agent read, it did not.
    pub fn read_in_file(&self, path: &str) -> LineSet {
        let reached_the_reviewer = |shown: &&ShownLines| match self.trace.calls.get(shown.call) {
            Some(call) => call.delivered && call.subagent.is_none(),
            None => false,
        };
        let all_shown = self.coverage.shown(&self.coverage.project.path(path));
        LineSet::union(
            all_shown
                .iter()
                .filter(reached_the_reviewer)
                .map(|shown| &shown.matched),
        )
    }

    /// The text that the commit has at that path.
    pub fn text(&self, path: &str) -> Option<Rc<FileText>> {
        self.coverage.project.text(&self.coverage.project.path(path))
    }

    fn was_in_diff(&self, line: &Line<'_>) -> bool {
        self.in_diff.covers(line.position, line.position)
    }

    fn exemption(&self, patch: &FilePatch<'_>) -> Option<Exemption> {
        if patch.is_binary {
            Some(Exemption::Binary)
        } else if patch.is_lock_file {
            Some(Exemption::LockFile)
        } else if self.generated.contains(&patch.path) {
            Some(Exemption::Generated)
        } else {
            None
        }
    }

    fn is_too_long(&self, line: &Line<'_>) -> bool {
        let text = line.text.trim_end_matches('\r');
        // A removed line is only in the diff, where it has a mark in front.
        let mark = usize::from(line.kind == LineKind::Removed);
        match self.trace.format.spec().longest_line {
            LongestLine::Bytes(limit) => text.len() + mark > limit,
            // A text has no more units than bytes, so most lines need no counting.
            LongestLine::Utf16Units(limit) => text.len() + mark > limit && text.encode_utf16().count() + mark > limit,
        }
    }
}

fn numbers<'a>(lines: impl Iterator<Item = &'a Line<'a>>) -> LineSet {
    lines.map(|line| line.number..=line.number).collect()
}
