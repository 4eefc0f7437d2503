//! Text as blocks of 64 bytes, in which a byte is sought everywhere at once.
//!
//! A trace has an escape or a line feed every few dozen bytes. A search that starts afresh after each one, as `memchr`
//! does, spends most of its time starting.

use wide::u8x64;

/// The number of bytes in a block.
pub const BLOCK: usize = 64;

/// The block that starts at `at`, filled up with zeros past the end.
#[inline(always)]
pub fn block(bytes: &[u8], at: usize) -> u8x64 {
    let rest = bytes.get(at..).unwrap_or_default();
    u8x64::from_array(rest.first_chunk().copied().unwrap_or_else(|| padded(rest)))
}

#[cold]
fn padded(rest: &[u8]) -> [u8; BLOCK] {
    let mut block = [0; BLOCK];
    block.get_mut(..rest.len()).unwrap_or_default().copy_from_slice(rest);
    block
}

/// A mask that is all ones where `block` has `byte`.
#[inline(always)]
pub fn mask_of(block: u8x64, byte: u8) -> u8x64 {
    block.simd_eq(u8x64::splat(byte))
}

/// The offsets at which `byte`, which must not be zero, stands in `bytes`.
pub fn positions(bytes: &[u8], byte: u8) -> Positions<'_> {
    Positions {
        bytes,
        byte,
        searched: 0,
        found: 0,
    }
}

/// The iterator that [`positions`] returns.
pub struct Positions<'a> {
    bytes: &'a [u8],
    byte: u8,
    /// How many bytes have been searched, in whole blocks.
    searched: usize,
    /// A bit for each find in the last block that is yet to be handed out.
    found: u64,
}

impl Iterator for Positions<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.found == 0 {
            if self.searched >= self.bytes.len() {
                return None;
            }
            self.found = mask_of(block(self.bytes, self.searched), self.byte).to_bitmask();
            self.searched += BLOCK;
        }
        Some(self.searched - BLOCK + take_lowest(&mut self.found))
    }
}

/// The lines of `text`, each without one trailing CR. A final line feed starts an empty line.
pub fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    positions(text.as_bytes(), b'\n')
        .chain([text.len()])
        .filter_map(move |end| {
            let line = text.get(std::mem::replace(&mut start, end + 1)..end)?;
            Some(line.strip_suffix('\r').unwrap_or(line))
        })
}

/// Whether a long text has a short phrase. In WebAssembly, `str::contains` takes ten times as long.
pub fn has(text: &str, phrase: &str) -> bool {
    split_at(text, phrase).is_some()
}

/// Like `str::split_once`, for a long text and a short phrase that is not empty.
pub fn split_at<'a>(text: &'a str, phrase: &str) -> Option<(&'a str, &'a str)> {
    let bytes = text.as_bytes();
    let first = phrase.bytes().next()?;
    let last = phrase.bytes().next_back()?;
    for start in (0..bytes.len()).step_by(BLOCK) {
        let both_ends = mask_of(block(bytes, start), first) & mask_of(block(bytes, start + phrase.len() - 1), last);
        let mut candidates = both_ends.to_bitmask();
        while candidates != 0 {
            let (before, rest) = text.split_at_checked(start + take_lowest(&mut candidates))?;
            if let Some(after) = rest.strip_prefix(phrase) {
                return Some((before, after));
            }
        }
    }
    None
}

/// Clears the lowest bit that is set, and returns its number.
#[inline(always)]
pub fn take_lowest(bits: &mut u64) -> usize {
    let lowest = bits.trailing_zeros() as usize;
    *bits &= bits.wrapping_sub(1);
    lowest
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn searches_find_what_plain_ones_do(text in "[abé\n]{0,200}", phrase in "[abé]{1,5}") {
            prop_assert_eq!(split_at(&text, &phrase), text.split_once(&phrase));
            prop_assert!(positions(text.as_bytes(), b'\n').eq(text.match_indices('\n').map(|(at, _)| at)));
        }
    }
}
