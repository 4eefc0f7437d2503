//! What test runners and compilers say about how a run went.

mod counts;
mod scan;
mod stream;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

pub use counts::TestCounts;
pub(super) use scan::Scan;
pub use stream::SummaryStream;

use crate::base::blocks::split_lines;

/// Everything in some output that sums up a run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunnerSummary {
    /// One for each summary: cargo prints one for each test program.
    pub parts: Vec<TestCounts>,
    /// Whether one line sums up the whole run, so that cutting the output can have hidden nothing.
    pub is_total: bool,
    signs: Vec<Sign>,
}

/// What a line says without giving a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sign {
    Passed,
    Failed,
    NoTests,
    Built,
    CompileError,
    /// What started the runner ended in failure.
    ScriptFailed,
    /// A line about a single test. Go calls a package ok even if all its tests were skipped.
    OnePassed,
    OneSkipped,
}

impl RunnerSummary {
    pub fn of(output: &str) -> Self {
        let mut scan = Scan::default();
        lines(output).for_each(|line| scan.line(&line));
        scan.summary
    }

    /// The summary of one of the runs that were printed together.
    pub(super) fn part(&self, index: usize) -> Self {
        Self {
            parts: self.parts.get(index).copied().into_iter().collect(),
            is_total: self.is_total,
            signs: Vec::new(),
        }
    }

    pub(super) fn without(mut self, sign: Sign) -> Self {
        self.signs.retain(|shown| *shown != sign);
        self
    }

    /// Summed over the parts.
    pub fn counts(&self) -> Option<TestCounts> {
        self.parts.iter().copied().reduce(|mut sum, part| {
            sum += part;
            sum
        })
    }

    pub fn shows(&self, sign: Sign) -> bool {
        let counts = self.counts();
        self.signs.contains(&sign)
            || match sign {
                Sign::Passed => counts.is_some_and(|counts| counts.passed > 0),
                Sign::Failed => counts.is_some_and(|counts| counts.failed > 0),
                Sign::NoTests => counts.is_some_and(|counts| counts.passed == 0 && counts.failed == 0),
                Sign::Built | Sign::CompileError | Sign::ScriptFailed | Sign::OnePassed | Sign::OneSkipped => false,
            }
    }

    /// Whether some test passed, and was not merely skipped.
    pub fn shows_a_test_passing(&self) -> bool {
        let counts = self.counts();
        if counts.is_some_and(|counts| counts.passed > 0) {
            true
        } else if self.shows(Sign::Passed) {
            self.shows(Sign::OnePassed) || !self.shows(Sign::OneSkipped)
        } else {
            // In TAP, a suite of skipped tests is ok too, so a count outranks such a line.
            self.shows(Sign::OnePassed) && counts.is_none()
        }
    }

    /// The summary of this output and of one that follows it.
    pub fn followed_by(mut self, later: Self) -> Self {
        self.parts.extend(later.parts);
        self.signs.extend(later.signs);
        self.is_total |= later.is_total;
        self
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty() && self.signs.is_empty()
    }
}

/// The lines of an output, as a terminal would show them.
pub(super) fn lines(output: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let has_controls = memchr::memchr2(b'\r', 0x1b, output.as_bytes()).is_some();
    split_lines(output).map(move |line| match has_controls {
        true => without_colour(line.trim_end().rsplit('\r').next().unwrap_or_default()),
        false => Cow::Borrowed(line),
    })
}

fn without_colour(line: &str) -> Cow<'_, str> {
    let Some((start, rest)) = line.split_once('\x1b') else {
        return Cow::Borrowed(line);
    };
    let after_code = |piece| str::split_once(piece, |c: char| c.is_ascii_alphabetic()).map_or("", |(_, text)| text);
    Cow::Owned(
        std::iter::once(start)
            .chain(rest.split('\x1b').map(after_code))
            .collect(),
    )
}
