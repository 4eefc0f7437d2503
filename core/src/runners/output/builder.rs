//! A summary while its output is still being read.

use super::counts::{CountRole, TestCounts};
use super::summary::{RunnerSummary, Sign, TestName};

/// How many failures, and how many passes, are kept by name.
const MAX_NAMES: usize = 200;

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

    /// Notes a sign, and the test or the file that it is about.
    pub fn add_named(&mut self, sign: Sign, name: TestName) {
        self.add_sign(sign);
        let names = match sign {
            Sign::Passed | Sign::OnePassed => &mut self.summary.passes,
            _ if sign.is_failure() => &mut self.summary.failures,
            _ => return,
        };
        if names.len() < MAX_NAMES && !names.contains(&name) {
            names.push(name);
        }
    }

    /// Notes that the program `tool` printed the current line. Call it before adding what the line shows.
    pub fn add_tool(&mut self, tool: &'static str) {
        if !self.summary.tools.contains(&tool) {
            self.summary.tools.push(tool);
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

    pub(super) fn add_counts(&mut self, role: CountRole, counts: TestCounts, line: &str) {
        match role {
            CountRole::Total => self.add_total(counts),
            CountRole::Part => self.add_part(counts),
            CountRole::Continuation => self.add_continuation(counts, line),
        }
    }

    /// Adds the counts in `line`, which usually continues a summary but may also be all there is of one.
    fn add_continuation(&mut self, counts: TestCounts, line: &str) {
        if !self.summary.parts.is_empty() {
            self.add_to_last(counts);
        } else if counts.failed > 0 || line.contains("test") || self.trusts_lone_counts {
            self.add_part(counts);
        }
    }
}
