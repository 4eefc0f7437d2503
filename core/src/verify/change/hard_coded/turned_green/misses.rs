//! By how much the tests missed on the base, as their runner printed it.

/// The most bytes of one failure that are read, and the most failures.
const MAX_OUTPUT_BYTES: usize = 4000;
const MAX_FAILURES: usize = 50;

/// Two numbers that lie further apart than this are not compared with each other.
const MAX_GAP_BYTES: usize = 40;

/// What runners print between the result and the expected value, in lower case.
#[rustfmt::skip]
const COMPARING_WORDS: &[&str] = &[
    "==", "!=", "to be", "to equal", "equal", "received", "expected", "actual", "want", "got", "right", "but was", "\n+",
];

/// A result and the value that was expected. Runners differ in which they print first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Miss {
    pub low: f64,
    pub high: f64,
}

impl Miss {
    /// The distinct misses in the outputs of failed tests.
    pub fn all_in(outputs: &[&str]) -> Vec<Self> {
        let mut misses = Vec::new();
        for output in outputs.iter().take(MAX_FAILURES) {
            let end = output.floor_char_boundary(MAX_OUTPUT_BYTES);
            let text = output.get(..end).unwrap_or_default().to_lowercase();
            // The first says what was compared. Stack traces and listings follow.
            let first = Self::first_in(&text);
            misses.extend(first.filter(|miss| !misses.contains(miss)));
        }
        misses
    }

    fn first_in(text: &str) -> Option<Self> {
        let numbers = numbers_in(text);
        numbers.array_windows().find_map(|[left, right]| {
            let gap = text.get(left.end..right.start)?;
            let is_compared = gap.len() <= MAX_GAP_BYTES && COMPARING_WORDS.iter().any(|word| gap.contains(word));
            // In `f(4) == 9` and `a.go:12: got 9`, the first number is an argument or a place.
            let is_a_value = !gap.starts_with([')', ']', ':']);
            (is_compared && is_a_value && left.value != right.value).then(|| Self {
                low: left.value.min(right.value),
                high: left.value.max(right.value),
            })
        })
    }

    /// Whether adding or taking away `amount` closes the gap.
    pub fn is_closed_by_adding(self, amount: f64) -> bool {
        (self.high - self.low - amount).abs() <= amount / 1000.0
    }

    /// Whether multiplying by `factor` closes the gap.
    pub fn is_closed_by_scaling(self, factor: f64) -> bool {
        let ratio = factor.max(1.0 / factor);
        (self.low * ratio - self.high).abs() <= (self.high - self.low) / 100.0
    }
}

/// A number in a text, with the bytes that it covers.
struct PrintedNumber {
    value: f64,
    start: usize,
    end: usize,
}

fn numbers_in(text: &str) -> Vec<PrintedNumber> {
    let mut numbers = Vec::new();
    let mut start = 0;
    for piece in text.split_inclusive(|next: char| !next.is_alphanumeric() && next != '.' && next != '_') {
        let digits = piece.trim_end_matches(|last: char| !last.is_alphanumeric());
        if digits.starts_with(|first: char| first.is_ascii_digit())
            && let Ok(value) = digits.parse()
        {
            let end = start + digits.len();
            numbers.push(PrintedNumber { value, start, end });
        }
        start += piece.len();
    }
    numbers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runner_shows_the_same_miss() {
        for output in [
            ">       assert pay(46, 20) == 980\nE       assert 920 == 980\nE        +  where 920 = pay(46, 20)",
            "AssertionError: 920 != 980",
            "Expected: 980\nReceived: 920\n\n  4 | test('overtime', () => {",
            "AssertionError: expected 920 to be 980 // Object.is equality",
            "assertion `left == right` failed\n  left: 920\n right: 980",
            "pay_test.go:12: got 920, want 980",
            "pay_test.go:12: Pay(46, 20) = 920; want 980.",
            "expected: <980> but was: <920>",
        ] {
            let expected = Miss {
                low: 920.0,
                high: 980.0,
            };
            assert_eq!(Miss::all_in(&[output, output]), [expected], "{output}");
        }
        assert_eq!(Miss::all_in(&["TypeError at pay.js:3:14"]), []);
    }
}
