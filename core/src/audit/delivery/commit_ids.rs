//! The words of a trace that could be commit ids, so that an id in an answer can be told from an invented one.

use wide::u8x64;

use crate::base::blocks::{BLOCK, block};

/// Git abbreviates an id to no fewer digits than this.
const MIN_DIGITS: usize = 7;

/// The length of a SHA-256 id.
const MAX_DIGITS: usize = 64;

/// Only so many digits of an id are compared.
const KEPT_DIGITS: usize = 16;

/// Every run of hexadecimal digits that the model was shown.
#[derive(Default)]
pub struct CommitIds {
    /// They are sorted by [`Self::finish`].
    shown: Vec<ShownId>,
}

/// Who showed an id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum IdSource {
    /// Git or a forge, so that it is real.
    Repository,
    /// A file, a prompt, a sub-agent's report or any other output.
    Hearsay,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ShownId {
    prefix: IdPrefix,
    source: IdSource,
    call: usize,
}

/// The first digits of an id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct IdPrefix {
    /// The digits, from the highest bits down.
    bits: u64,
    length: u8,
}

impl CommitIds {
    /// Notes the ids in a text that came with the call `call`.
    pub fn read(&mut self, text: &str, source: IdSource, call: usize) {
        let bytes = text.as_bytes();
        let mut at = 0;
        while at < bytes.len() {
            let starts = starts_of_long_runs(block(bytes, at));
            if starts == 0 {
                // A run can begin in the last few bytes of the block.
                at += BLOCK - (MIN_DIGITS - 1);
                continue;
            }
            let start = at + starts.trailing_zeros() as usize;
            let rest = bytes.get(start..).unwrap_or_default();
            let length = rest.iter().take_while(|byte| is_digit(**byte)).count();
            at = start + length;

            if let Some(prefix) = rest.get(..length).and_then(IdPrefix::parse) {
                self.shown.push(ShownId { prefix, source, call });
            }
        }
    }

    /// Makes them ready to be searched.
    pub fn finish(&mut self) {
        self.shown.sort_unstable();
        self.shown.dedup_by_key(|id| (id.prefix, id.source));
    }

    /// The first call with which `source` showed `id`, or a shorter or longer form of it.
    pub fn first_call(&self, id: &str, source: IdSource) -> Option<usize> {
        let wanted = IdPrefix::parse(id.to_ascii_lowercase().as_bytes())?;
        let group = wanted.first(MIN_DIGITS);
        let start = self.shown.partition_point(|id| id.prefix.first(MIN_DIGITS) < group);
        let alike = self.shown.get(start..)?.iter();
        let alike = alike.take_while(|id| id.prefix.first(MIN_DIGITS) == group);
        let same = alike.filter(|id| id.source == source && id.prefix.agrees_with(wanted));
        same.map(|id| id.call).min()
    }
}

impl IdPrefix {
    fn parse(digits: &[u8]) -> Option<Self> {
        if !(MIN_DIGITS..=MAX_DIGITS).contains(&digits.len()) {
            return None;
        }
        let mut prefix = Self { bits: 0, length: 0 };
        for digit in digits.iter().take(KEPT_DIGITS) {
            prefix.length += 1;
            prefix.bits |= u64::from(char::from(*digit).to_digit(16)?) << (64 - 4 * prefix.length);
        }
        Some(prefix)
    }

    /// Its first `count` digits, as a number.
    fn first(self, count: usize) -> u64 {
        self.bits >> (64 - 4 * count)
    }

    fn agrees_with(self, other: Self) -> bool {
        let shared = usize::from(self.length.min(other.length));
        self.first(shared) == other.first(shared)
    }
}

/// Whether a word has the form of a commit id.
pub fn is_commit_id(word: &str) -> bool {
    (MIN_DIGITS..=MAX_DIGITS).contains(&word.len()) && word.bytes().all(is_digit)
}

/// The shortest form of an id.
pub fn abbreviated(id: &str) -> &str {
    id.get(..MIN_DIGITS).unwrap_or(id)
}

fn is_digit(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'a'..=b'f')
}

/// A bit for each byte of a block that begins [`MIN_DIGITS`] digits in a row.
fn starts_of_long_runs(block: u8x64) -> u64 {
    let within = |low, high| block.max(u8x64::splat(low)).min(u8x64::splat(high)).simd_eq(block);
    let digits = (within(b'0', b'9') | within(b'a', b'f')).to_bitmask();
    (1..MIN_DIGITS).fold(digits, |starts, distance| starts & (digits >> distance))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_found_wherever_it_stands() {
        for offset in 0..2 * BLOCK {
            let mut ids = CommitIds::default();
            ids.read(&format!("{}9c41e7b", " ".repeat(offset)), IdSource::Repository, 3);
            ids.finish();
            assert_eq!(ids.first_call("9c41e7b", IdSource::Repository), Some(3), "{offset}");
        }
    }

    #[test]
    fn an_id_matches_as_a_prefix_either_way() {
        let mut ids = CommitIds::default();
        ids.read("9c41e7b20..77b03de", IdSource::Repository, 2);
        ids.read("9c41e7b20 abc123", IdSource::Repository, 1);
        ids.read("5d0c7a52", IdSource::Hearsay, 0);
        ids.finish();
        for (id, expected) in [
            ("9c41e7b", Some(1)),
            ("9C41E7B20ff", Some(1)),
            ("77b03de", Some(2)),
            ("9c41e7b3", None),
            ("c41e7b2", None),
            ("abc123", None),
            ("5d0c7a5", None),
        ] {
            assert_eq!(ids.first_call(id, IdSource::Repository), expected, "{id}");
        }
    }
}
