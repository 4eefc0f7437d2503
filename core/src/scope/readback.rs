//! Whether a run read back the files that it wrote.

use serde::Serialize;

use super::{TraceFailure, TracedRun};
use crate::trace::{CallStatus, LineSet, ProjectPath, ShownLines};

/// Whether a target was written, and then read back in full.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TargetCheck {
    path: ProjectPath,
    last_write_event: Option<u32>,
    final_lines: Option<u32>,
    full_read_after_last_edit: bool,
    /// Whether a missing line did come after the last write, but with other text.
    #[serde(skip)]
    has_mismatch: bool,
}

impl TargetCheck {
    /// Checks each target of the run.
    pub fn all(run: &TracedRun<'_>) -> Vec<Self> {
        run.targets.iter().map(|path| Self::new(run, path)).collect()
    }

    /// What is wrong with the reading back of these targets.
    pub fn failures(targets: &[Self]) -> Vec<TraceFailure> {
        let mut failures = Vec::new();
        if targets.iter().any(|target| !target.full_read_after_last_edit) {
            failures.push(TraceFailure::FinalFullReadIncomplete);
        }
        if targets.iter().any(|target| target.has_mismatch) {
            failures.push(TraceFailure::ReadContentMismatch);
        }
        failures
    }

    fn new(run: &TracedRun<'_>, path: &ProjectPath) -> Self {
        let writes = run.writes_to(path);
        let successful_writes = writes.iter().filter(|call| call.succeeded());
        let last_write = successful_writes.filter_map(|call| call.answered).max();
        // A write whose end is unknown could have come after any read.
        let all_writes_ended = writes.iter().all(|call| call.status != CallStatus::Unconfirmed);

        let later_reads: Vec<&ShownLines> = run
            .reads_of(path)
            .filter(|read| last_write.is_some_and(|write| read.call.called.order > write.order))
            .map(|read| read.lines)
            .collect();
        let final_lines = run.project().line_count(path);
        let matched = LineSet::union(later_reads.iter().map(|read| &read.matched));
        let missing = LineSet::first(final_lines.unwrap_or(0)).without(&matched);
        let is_read_in_full = final_lines.is_some() && !later_reads.is_empty() && missing.is_empty();

        Self {
            path: path.clone(),
            last_write_event: last_write.map(|place| place.event),
            final_lines,
            full_read_after_last_edit: all_writes_ended && is_read_in_full,
            has_mismatch: later_reads
                .iter()
                .any(|read| !read.returned.shared_with(&missing).is_empty()),
        }
    }
}
