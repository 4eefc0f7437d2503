//! Numbers of tests, and the words in which runners give them.

use std::fmt;
use std::ops::AddAssign;

use serde::Serialize;

use crate::shell::listed;

const PASSED: &str = "passed passing pass xpassed";
const FAILED: &str = "failed failing fail failures error errors cancelled uncaught timed successes";
const SKIPPED: &str = "skipped ignored pending xfailed todo";
/// A line with any other word than these and the three above is somebody's prose.
const NEUTRAL: &str = "test tests run total in ok FAILED measured filtered out finished deselected selected warning \
    warnings rerun subtests slow flaky leaky exception exceptions step steps expected s ms m";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct Counts {
    pub passed: u64,
    /// Errors too.
    pub failed: u64,
    /// Ignored, pending and expected failures too.
    pub skipped: u64,
}

impl Counts {
    pub fn total(&self) -> u64 {
        self.passed.saturating_add(self.failed).saturating_add(self.skipped)
    }

    /// Adds `number` tests of the kind that `word` names. False if it names none.
    pub(super) fn add(&mut self, word: &str, number: u64) -> bool {
        let kinds = [(PASSED, &mut self.passed), (FAILED, &mut self.failed), (SKIPPED, &mut self.skipped)];
        let count = kinds.into_iter().find(|(words, _)| listed(words, word));
        count.map(|(_, count)| *count = count.saturating_add(number)).is_some()
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.passed = self.passed.saturating_add(other.passed);
        self.failed = self.failed.saturating_add(other.failed);
        self.skipped = self.skipped.saturating_add(other.skipped);
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} passed", self.passed)?;
        let mut others =
            [(self.failed, "failed"), (self.skipped, "skipped")].into_iter().filter(|(count, _)| *count > 0);
        others.try_for_each(|(count, word)| write!(formatter, ", {count} {word}"))
    }
}

/// Reads `2 passed, 1 failed in 0.1s`.
pub fn numbers_first(line: &str) -> Option<Counts> {
    let (mut counts, mut number, mut counted) = (Counts::default(), None, false);
    for word in line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            number = word.parse().ok();
        } else if counts.add(word, number.unwrap_or(0)) || word == "deselected" {
            counted |= number.take().is_some();
        } else if !listed(NEUTRAL, word) {
            return None;
        } else if !listed("test tests", word) {
            number = None;
        }
    }
    (counted || line.trim() == "0 total").then_some(counts)
}

/// Reads `failures=1, skipped=2`.
pub fn labels_first(list: &str, separator: char) -> Option<Counts> {
    let mut counts = Counts::default();
    for item in list.split_terminator(", ") {
        let (word, number) = item.split_once(separator)?;
        counts.add(word, number.trim().parse().ok()?);
    }
    Some(counts)
}
