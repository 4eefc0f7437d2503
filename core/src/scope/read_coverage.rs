//! How far a file was read before the run began to write.

use serde::Serialize;

use super::{TraceFailure, TracedRun};
use crate::trace::{Call, LineSet, ProjectPath, ShownLines};

/// How far a file was read.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReadCoverage {
    pub path: ProjectPath,
    exists: bool,
    expected_lines: Option<u32>,
    pub(super) successful_read: bool,
    pub(super) full_read: bool,
    missing_lines: LineSet,
    /// Whether a missing line did come in time, but with other text.
    #[serde(skip)]
    has_mismatch: bool,
    /// Whether the run changed the file, and its length before that is unknown.
    #[serde(skip)]
    lacks_earlier_line_count: bool,
}

/// The place in a trace before which a result must have come, to count as read in time.
#[derive(Clone, Copy)]
pub struct ReadDeadline {
    order: u32,
}

impl ReadCoverage {
    /// Measures how far a file was read in time. All of it is due, unless `sufficient` names the lines that are.
    pub(super) fn measure(
        run: &TracedRun<'_>,
        path: &ProjectPath,
        deadline: ReadDeadline,
        sufficient: Option<&LineSet>,
    ) -> Self {
        let in_time = run.reads_of(path).filter(|read| deadline.is_met_by(read.call));
        let reads: Vec<&ShownLines> = in_time.map(|read| read.lines).collect();
        let returned = LineSet::union(reads.iter().map(|read| &read.returned));

        let is_changed = run.may_have_changed(path);
        let lines_before = run.earlier_line_counts.get(path).copied();
        let lines_now = run.project().line_count(path);
        let expected_lines = if is_changed {
            lines_before
        } else {
            lines_before.max(lines_now)
        };

        // What a changed file held before is unknown, so there the numbers alone decide.
        let counted = if is_changed {
            LineSet::union(reads.iter().map(|read| &read.asked).chain([&returned]))
        } else {
            LineSet::union(reads.iter().map(|read| &read.matched))
        };
        let missing_lines = match sufficient {
            Some(lines) => lines.without(&counted),
            None => LineSet::first(expected_lines.unwrap_or(0)).without(&counted),
        };

        Self {
            path: path.clone(),
            exists: run.project().is_file(path),
            expected_lines,
            successful_read: !reads.is_empty(),
            full_read: !reads.is_empty() && expected_lines.is_some() && missing_lines.is_empty(),
            has_mismatch: !missing_lines.shared_with(&returned).is_empty(),
            lacks_earlier_line_count: is_changed && expected_lines.is_none(),
            missing_lines,
        }
    }

    /// Whether this file is a reason for that failure.
    pub fn causes(&self, failure: TraceFailure) -> bool {
        match failure {
            TraceFailure::RequiredReadMissing => !self.successful_read,
            TraceFailure::RequiredReadIncomplete => self.successful_read && !self.full_read,
            TraceFailure::ReadContentMismatch => self.has_mismatch,
            TraceFailure::BeforeLineCountMissing => self.lacks_earlier_line_count,
            _ => false,
        }
    }

    /// What is wrong with the reads of these required files.
    pub(super) fn failures(files: &[Self]) -> Vec<TraceFailure> {
        let mut failures = vec![
            TraceFailure::RequiredReadMissing,
            TraceFailure::RequiredReadIncomplete,
            TraceFailure::ReadContentMismatch,
            TraceFailure::BeforeLineCountMissing,
        ];
        failures.retain(|&failure| files.iter().any(|file| file.causes(failure)));
        failures
    }
}

impl ReadDeadline {
    /// No deadline: a result may have come at any time.
    pub const NONE: Self = Self { order: u32::MAX };

    /// The place of the first of `writes` that may have changed something.
    pub fn before_first(writes: &[&Call]) -> Self {
        let effective = writes.iter().filter(|call| call.may_have_succeeded());
        match effective.map(|call| call.called.order).min() {
            Some(order) => Self { order },
            None => Self::NONE,
        }
    }

    /// Whether the call's result came in time.
    pub fn is_met_by(self, call: &Call) -> bool {
        call.answered.is_some_and(|place| place.order < self.order)
    }
}
