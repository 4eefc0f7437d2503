//! The rules of all ecosystems, arranged so that a line is held against very few of them.

use std::sync::{LazyLock, OnceLock};

use super::byte_set::ByteSet;
use super::pattern::{LinePattern, starts_with_number};
use super::rules::{CountLine, ReaderRow, SignLine};
use crate::runners::ecosystems::output_rules;

/// How many buckets the first two bytes of a word are spread over.
const BUCKETS: usize = 1024;

pub static RULES: LazyLock<RuleIndex> = LazyLock::new(RuleIndex::new);

/// Every rule, and where to find those that a line may fit.
pub struct RuleIndex {
    /// In the order in which they are tried.
    rules: Vec<Rule>,
    pub readers: Vec<&'static ReaderRow>,
    by_first_word: Vec<Vec<usize>>,
    by_second_word: Vec<Vec<usize>>,
    /// The other rules that start with a number.
    after_number: Vec<usize>,
    /// The other rules. Their first word holds a number.
    with_number: Vec<usize>,
}

/// One pattern, and the row that it comes from.
pub struct Rule {
    text: &'static str,
    needed_bytes: ByteSet,
    /// Most rules are never tried, so each is taken apart when it first is.
    pattern: OnceLock<LinePattern>,
    pub row: Row,
}

#[derive(Clone, Copy)]
pub enum Row {
    Sign(&'static SignLine),
    Count(&'static CountLine),
    /// An index into [`RuleIndex::readers`].
    Reader(usize),
}

impl RuleIndex {
    fn new() -> Self {
        let mut index = Self {
            rules: Vec::new(),
            readers: output_rules().flat_map(|output| output.readers).collect(),
            by_first_word: vec![Vec::new(); BUCKETS],
            by_second_word: vec![Vec::new(); BUCKETS],
            after_number: Vec::new(),
            with_number: Vec::new(),
        };

        let signs = output_rules().flat_map(|output| output.signs);
        let (vague, clear): (Vec<_>, Vec<_>) = signs.partition(|row| row.sign.is_vague());
        for row in clear {
            index.add(row.pattern, Row::Sign(row));
        }
        for row in output_rules().flat_map(|output| output.counts) {
            index.add(row.pattern, Row::Count(row));
        }
        for (position, row) in output_rules().flat_map(|output| output.readers).enumerate() {
            for pattern in row.patterns {
                index.add(pattern, Row::Reader(position));
            }
        }
        for row in vague {
            index.add(row.pattern, Row::Sign(row));
        }
        index
    }

    /// Puts into `found` the rules that `line` may fit, in the order in which to try them.
    pub fn candidates(&'static self, line: &str, found: &mut Vec<usize>) {
        found.clear();
        found.extend(bucket(&self.by_first_word, line));

        // A first word is short, and a plain loop finds its end sooner than a searcher starts.
        let mut has_digit = false;
        for (at, byte) in line.bytes().enumerate() {
            if byte == b' ' || byte == b'\t' {
                let second = line.get(at..).unwrap_or_default().trim_ascii_start();
                found.extend(bucket(&self.by_second_word, second));
                break;
            }
            has_digit |= byte.is_ascii_digit();
        }
        if line.starts_with(|c: char| c.is_ascii_digit()) {
            found.extend(&self.after_number);
        }
        if has_digit {
            found.extend(&self.with_number);
        }
        if !found.is_empty() {
            let bytes = ByteSet::of(line);
            found.retain(|position| {
                self.rule(*position)
                    .is_some_and(|rule| bytes.includes(rule.needed_bytes))
            });
            found.sort_unstable();
        }
    }

    /// The rule at a position that [`Self::candidates`] gave.
    pub fn rule(&self, position: usize) -> Option<&Rule> {
        self.rules.get(position)
    }

    fn add(&mut self, text: &'static str, row: Row) {
        let (first, second) = text.split_once(' ').unwrap_or((text, ""));
        let list = if let Some(key) = fixed_key(text) {
            self.by_first_word.get_mut(key)
        } else if let Some(key) = fixed_key(second).filter(|_| !first.contains('*') && !first.contains("{name}")) {
            self.by_second_word.get_mut(key)
        } else if starts_with_number(text) {
            Some(&mut self.after_number)
        } else {
            Some(&mut self.with_number)
        };
        if let Some(list) = list {
            list.push(self.rules.len());
        }
        self.rules.push(Rule {
            text,
            needed_bytes: ByteSet::of_pattern(text),
            pattern: OnceLock::new(),
            row,
        });
    }
}

impl Rule {
    pub fn pattern(&self) -> &LinePattern {
        self.pattern.get_or_init(|| LinePattern::parse(self.text))
    }
}

/// The bucket of the lines that fit `pattern`, if that starts with two fixed bytes.
fn fixed_key(pattern: &str) -> Option<usize> {
    let fixed = pattern.split('*').next()?.replace("{star}", "*");
    key(fixed.split('{').next()?)
}

fn bucket<'a>(buckets: &'a [Vec<usize>], text: &str) -> &'a [usize] {
    key(text).and_then(|key| buckets.get(key)).map_or(&[], Vec::as_slice)
}

fn key(text: &str) -> Option<usize> {
    let [first, second, ..] = *text.as_bytes() else {
        return None;
    };
    let second = if second == b'\t' { b' ' } else { second };
    Some((usize::from(first) * 61 + usize::from(second)) % BUCKETS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pattern_can_be_found_by_the_start_of_a_line() {
        for position in &RULES.with_number {
            let text = RULES.rules[*position].text;
            let first_word = text.split(' ').next().unwrap();
            let numbers = ["{n}", "{1+}", "{passed}", "{failed}", "{skipped}", "{total}"];
            let has_number = numbers.iter().any(|field| first_word.contains(field));
            assert!(
                has_number || first_word.contains(|c: char| c.is_ascii_digit()),
                "`{text}`"
            );
        }
    }
}
