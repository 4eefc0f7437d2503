//! Which lines of a change reached its reviewer, from the files or from the diff.

use std::collections::HashSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::ReviewContext;
use super::extended::extended_lines;
use crate::trace::formats::spec::LongestLine;
use crate::trace::{Coverage, FileText, LineSet, ShownLines, Trace};
use crate::verify::change::{FilePatch, Line, LineKind};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct UnreadLines {
    pub path: String,
    /// Added or changed lines, by their numbers in the commit.
    pub lines: LineSet,
    /// Removed lines, by their numbers in the base.
    pub removed: LineSet,
}

/// What need not be read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ExemptFile {
    pub path: String,
    pub reason: Exemption,
}

crate::words! {
    /// `long_line` exempts only the lines that the agent's read tool cannot show whole.
    pub enum Exemption { Binary, LockFile, Generated, LongLine }
}

pub(super) struct ReadChange<'a> {
    trace: &'a Trace,
    coverage: &'a Coverage<'a>,
    /// In the order of their paths, which can be alike if they are not UTF-8.
    patches: Vec<&'a FilePatch<'a>>,
    generated: HashSet<&'a String>,
    in_diff: LineSet,
}

impl<'a> ReadChange<'a> {
    pub fn new(
        trace: &'a Trace,
        coverage: &'a Coverage<'a>,
        patches: &'a [FilePatch<'a>],
        setting: &'a ReviewContext,
    ) -> Self {
        let mut patches: Vec<_> = patches.iter().collect();
        patches.sort_by_key(|&patch| &patch.path);
        let mut reading = Self {
            trace,
            coverage,
            patches,
            generated: setting.generated.iter().collect(),
            in_diff: LineSet::default(),
        };
        reading.in_diff = reading.in_file(&setting.diff_path);
        reading
    }

    /// What did not reach the reviewer, and what did not have to.
    pub fn gaps(&self) -> (Vec<UnreadLines>, Vec<ExemptFile>) {
        let (mut unread, mut exempt) = (Vec::new(), Vec::new());
        for patch in &self.patches {
            let path = patch.path.as_str();
            if let Some(reason) = self.exemption(patch) {
                exempt.push(ExemptFile {
                    path: path.to_owned(),
                    reason,
                });
                continue;
            }
            let is_due = |line: &&Line<'_>| matches!(line.kind, LineKind::Added | LineKind::Removed);
            let (too_long, due): (Vec<_>, Vec<_>) =
                patch.lines.iter().filter(is_due).partition(|it| self.is_too_long(it));
            exempt.extend(too_long.first().map(|_| ExemptFile {
                path: path.to_owned(),
                reason: Exemption::LongLine,
            }));
            let missed = |kind| {
                numbers(
                    due.iter()
                        .copied()
                        .filter(|line| line.kind == kind && !self.was_in_diff(line)),
                )
            };
            let in_file = self.in_file(path);
            let was_read = |added: &Line<'_>| in_file.covers(added.number, added.number);
            let living_on = extended_lines(patch)
                .into_iter()
                .filter(|(_, new)| was_read(new))
                .map(|(old, _)| old);
            let lines = missed(LineKind::Added).without(&in_file);
            let removed = missed(LineKind::Removed).without(&numbers(living_on));
            if !(lines.is_empty() && removed.is_empty()) {
                unread.push(UnreadLines {
                    path: path.to_owned(),
                    lines,
                    removed,
                });
            }
        }
        (unread, exempt)
    }

    pub fn has_reached(&self, path: &str, from: u32, to: u32) -> bool {
        let lines = self
            .patches
            .iter()
            .filter(|patch| patch.path == path)
            .flat_map(|patch| &patch.lines);
        let by_diff = numbers(lines.filter(|line| line.kind != LineKind::Removed && self.was_in_diff(line)));
        LineSet::union([&by_diff, &self.in_file(path)]).covers(from, to)
    }

    /// The lines that the reviewer itself got, with the text that the commit has. What a sub-agent read, it did not.
    pub fn in_file(&self, path: &str) -> LineSet {
        let counts = |sighting: &&ShownLines| {
            self.trace
                .calls
                .get(sighting.call)
                .is_some_and(|call| call.delivered && call.subagent.is_none())
        };
        let sightings = self.coverage.shown(&self.coverage.project.path(path));
        LineSet::union(sightings.iter().filter(counts).map(|sighting| &sighting.matched))
    }

    pub fn text(&self, path: &str) -> Option<Rc<FileText>> {
        self.coverage.project.text(&self.coverage.project.path(path))
    }

    fn was_in_diff(&self, line: &Line<'_>) -> bool {
        self.in_diff.covers(line.position, line.position)
    }

    fn exemption(&self, patch: &FilePatch<'_>) -> Option<Exemption> {
        let reasons = [
            (Exemption::Binary, patch.is_binary),
            (Exemption::LockFile, patch.is_lock_file),
            (Exemption::Generated, self.generated.contains(&patch.path)),
        ];
        reasons.into_iter().find_map(|(reason, holds)| holds.then_some(reason))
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
