//! Numbers of tests, and the words in which runners give them.

use std::fmt;
use std::ops::AddAssign;

use serde::Serialize;

use crate::shell::listed;

const PASSED: &str = "passed passing pass xpassed";
const FAILED: &str = "failed failing fail failure failures error errors cancelled uncaught timed successes";
const SKIPPED: &str = "skipped skip skips ignored pending xfailed todo excluded";
/// What a runner calls its tests, when it gives their total and not how many passed.
const TOTAL: &[&str] = &[
    "test", "tests", "doctest", "doctests", "example", "examples", "spec", "specs", "runs",
];
/// A line with any other word than these and those above is somebody's prose.
const NEUTRAL: &str = "run completed assertions total in ok FAILED measured filtered out finished deselected selected warning \
    warnings rerun subtests slow flaky leaky exception exceptions step steps expected s ms m";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[cfg_attr(feature = "schema", ts(rename = "Counts"))]
pub struct TestCounts {
    pub passed: u64,
    /// Errors too.
    pub failed: u64,
    /// Ignored, pending and expected failures too.
    pub skipped: u64,
}

impl TestCounts {
    pub fn total(&self) -> u64 {
        self.passed.saturating_add(self.failed).saturating_add(self.skipped)
    }

    /// Adds `number` tests of the kind that `word` names. False if it names none.
    pub(super) fn add(&mut self, word: &str, number: u64) -> bool {
        let kinds = [
            (PASSED, &mut self.passed),
            (FAILED, &mut self.failed),
            (SKIPPED, &mut self.skipped),
        ];
        let count = kinds.into_iter().find(|(words, _)| listed(words, word));
        count.map(|(_, count)| *count = count.saturating_add(number)).is_some()
    }
}

impl AddAssign for TestCounts {
    fn add_assign(&mut self, other: Self) {
        self.passed = self.passed.saturating_add(other.passed);
        self.failed = self.failed.saturating_add(other.failed);
        self.skipped = self.skipped.saturating_add(other.skipped);
    }
}

impl fmt::Display for TestCounts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} passed", self.passed)?;
        let mut others = [(self.failed, "failed"), (self.skipped, "skipped")]
            .into_iter()
            .filter(|(count, _)| *count > 0);
        others.try_for_each(|(count, word)| write!(formatter, ", {count} {word}"))
    }
}

/// Reads `2 passed, 1 failed in 0.1s`, and `3 examples, 1 failure`.
pub fn numbers_first(line: &str) -> Option<TestCounts> {
    let mut counts = TestCounts::default();
    // The number that waits for the word that says what it counts.
    let mut number = None;
    let mut total = 0_u64;
    let mut has_total = false;
    let mut has_passes = false;
    let mut has_counts = false;
    let mut words = line
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .peekable();
    while let Some(word) = words.next() {
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            number = word.parse().ok();
        } else if counts.add(word, number.unwrap_or(0)) || word == "deselected" {
            if number.take().is_some() {
                has_counts = true;
                has_passes |= listed(PASSED, word) || word == "deselected";
            }
        } else if TOTAL.contains(&word) {
            // In `2 tests failed`, the number is that of the next word.
            let is_qualified = words.peek().is_some_and(|next| TestCounts::default().add(next, 0));
            if !is_qualified && let Some(tests) = number.take() {
                total = total.saturating_add(tests);
                has_total = true;
            }
        } else if listed(NEUTRAL, word) {
            number = None;
        } else {
            return None;
        }
    }
    if has_total && !has_passes {
        counts.passed = total.saturating_sub(counts.total());
    }
    // `0 errors` alone does not say that no test ran.
    let says_what_ran = has_passes || has_total || counts.total() > 0;
    ((has_counts && says_what_ran) || line.trim() == "0 total").then_some(counts)
}

/// Reads `failures=1, skipped=2`.
pub fn labels_first(list: &str, separator: char) -> Option<TestCounts> {
    let mut counts = TestCounts::default();
    for item in list.split_terminator(", ") {
        let (word, number) = item.split_once(separator)?;
        counts.add(word, number.trim().parse().ok()?);
    }
    Some(counts)
}
