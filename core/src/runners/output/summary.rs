//! What an output says of a run.

use super::counts::TestCounts;

/// Everything in some output that sums up a run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunnerSummary {
    /// The counts of each summary: cargo prints one for each test program.
    pub parts: Vec<TestCounts>,
    /// Whether one line sums up the whole run, so that cutting the output can have hidden nothing.
    pub is_total: bool,
    pub(super) signs: Vec<Sign>,
}

/// A test that an output names, or a whole file or package of tests. For a compiler or a linter, a file with an error.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TestName {
    /// Its file, package or class, as the runner prints it: `tests/test_cart.py`, `shop/cart`.
    pub place: Option<String>,
    /// Its own name. `None` if it stands for all that is in `place`.
    pub name: Option<String>,
}

/// What a line says without giving a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sign {
    Passed,
    Failed,
    NoTests,
    Built,
    CompileError,
    /// The script that started the runner ended in failure.
    ScriptFailed,
    /// A single test passed. This matters since Go calls a package ok even if all its tests were skipped.
    OnePassed,
    /// A single test was skipped.
    OneSkipped,
}

impl RunnerSummary {
    /// The counts, summed over the parts.
    pub fn counts(&self) -> Option<TestCounts> {
        let (first, others) = self.parts.split_first()?;
        let mut sum = *first;
        for part in others {
            sum += *part;
        }
        Some(sum)
    }

    /// The signs that its lines showed, without those that follow from the counts.
    pub fn signs(&self) -> &[Sign] {
        &self.signs
    }

    /// Whether a line or the counts show `sign`.
    pub fn shows(&self, sign: Sign) -> bool {
        if self.signs.contains(&sign) {
            return true;
        }
        let Some(counts) = self.counts() else {
            return false;
        };
        match sign {
            Sign::Passed => counts.passed > 0,
            Sign::Failed => counts.failed > 0,
            Sign::NoTests => counts.passed == 0 && counts.failed == 0,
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

    /// Whether no line said anything of a run.
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty() && self.signs.is_empty()
    }

    /// The summary of this output and of one that follows it.
    pub fn followed_by(mut self, later: Self) -> Self {
        self.parts.extend(later.parts);
        self.signs.extend(later.signs);
        self.is_total |= later.is_total;
        self
    }

    /// The summary of one of the runs that were printed together.
    pub fn part(&self, index: usize) -> Self {
        Self {
            parts: self.parts.get(index).copied().into_iter().collect(),
            is_total: self.is_total,
            signs: Vec::new(),
        }
    }

    /// The same summary, as if no line had shown `sign`.
    pub fn without(mut self, sign: Sign) -> Self {
        self.signs.retain(|shown| *shown != sign);
        self
    }
}
