//! A summary while its output is still being read.

use super::counts::TestCounts;
use super::summary::{RunnerSummary, Sign};

/// What the lines so far have shown. The tables and each [`LineReader`](super::LineReader) add to it.
#[derive(Default)]
pub struct SummaryBuilder {
    pub(super) summary: RunnerSummary,
    totals_read: usize,
    trusts_lone_counts: bool,
}

impl SummaryBuilder {
    /// Notes what a line says without a number.
    pub fn add_sign(&mut self, sign: Sign) {
        if !self.summary.signs.contains(&sign) {
            self.summary.signs.push(sign);
        }
    }

    /// Adds the counts of a whole run.
    pub fn add_total(&mut self, counts: TestCounts) {
        self.add_part(counts);
        self.summary.is_total = true;
        self.totals_read += 1;
    }

    /// Adds the counts of one part of a run.
    pub fn add_part(&mut self, counts: TestCounts) {
        self.summary.parts.push(counts);
    }

    /// Adds to the latest counts, if there are any.
    pub fn add_to_last(&mut self, counts: TestCounts) {
        if let Some(last) = self.summary.parts.last_mut() {
            *last += counts;
        }
    }

    /// From now on, takes a lone `3 skipped` for a summary. From an unknown program it says too little.
    pub fn trust_lone_counts(&mut self) {
        self.trusts_lone_counts = true;
    }

    /// How many whole runs have been summed up so far.
    pub fn totals_read(&self) -> usize {
        self.totals_read
    }

    /// Adds the counts in `line`, which usually continues a summary but may also be all there is of one.
    pub(super) fn add_continuation(&mut self, counts: TestCounts, line: &str) {
        if !self.summary.parts.is_empty() {
            self.add_to_last(counts);
        } else if counts.failed > 0 || line.contains("test") || self.trusts_lone_counts {
            self.add_part(counts);
        }
    }
}
