//! A file's lines, and sets of their numbers.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use serde::Serialize;

use crate::base::blocks::positions;
pub(crate) use crate::base::blocks::split_lines as split; // BRIDGE

/// A file as lines: decoded as UTF-8, split at line feeds only, without a byte-order mark or the CR of a CRLF.
#[derive(Debug)]
pub struct FileText {
    text: String,
    /// Where each line ends.
    ends: Vec<usize>,
}

impl FileText {
    pub fn new(bytes: Vec<u8>) -> Self {
        let mut text = decode(&bytes).into_owned();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n");
        }
        Self {
            ends: positions(text.as_bytes(), b'\n').collect(),
            text,
        }
    }

    pub fn line_count(&self) -> u32 {
        u32::try_from(self.ends.len()).unwrap_or(u32::MAX)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Lines count from 1.
    pub fn line(&self, number: u32) -> Option<&str> {
        self.lines(number, number)
    }

    pub fn has_line(&self, number: u32, text: &str) -> bool {
        // In WebAssembly, `==` compares byte by byte.
        self.line(number)
            .is_some_and(|line| memchr::arch::all::is_equal(line.as_bytes(), text.as_bytes()))
    }

    /// Those lines, with line feeds between them, if they all exist.
    pub fn lines(&self, from: u32, to: u32) -> Option<&str> {
        let end_of = |number: u32| self.ends.get(number.checked_sub(1)? as usize).copied();
        let start = if from == 1 {
            0
        } else {
            end_of(from.checked_sub(1)?)? + 1
        };
        self.text.get(start..end_of(to)?)
    }

    /// The memory that it takes.
    pub(super) fn weight(&self) -> usize {
        self.text.len() + size_of_val(self.ends.as_slice())
    }
}

/// Line numbers, written as sorted `[from, to]` ranges that neither overlap nor touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct LineSet(Vec<[u32; 2]>);

impl<'de> serde::Deserialize<'de> for LineSet {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Vec::<[u32; 2]>::deserialize(deserializer)?
            .into_iter()
            .map(|[from, to]| from..=to)
            .collect())
    }
}

impl LineSet {
    /// From line 1 to line `count`.
    pub fn first(count: u32) -> Self {
        Self::from_iter([1..=count])
    }

    pub fn union<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        sets.into_iter().flat_map(Self::ranges).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn ranges(&self) -> impl Iterator<Item = RangeInclusive<u32>> {
        self.0.iter().map(|&[from, to]| from..=to)
    }

    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        self.ranges().flatten()
    }

    pub fn covers(&self, from: u32, to: u32) -> bool {
        let candidate = self.0.get(self.0.partition_point(|&[_, end]| end < from));
        candidate.is_some_and(|&[start, end]| start <= from && to <= end)
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut kept = Vec::new();
        for &[from, to] in &self.0 {
            let mut next = Some(from);
            let after = other.0.iter().skip(other.0.partition_point(|&[_, end]| end < from));
            for &[start, end] in after.take_while(|&&[start, _]| start <= to) {
                kept.extend(next.filter(|&next| next < start).map(|next| [next, start - 1]));
                next = end.checked_add(1);
            }
            kept.extend(next.filter(|&next| next <= to).map(|next| [next, to]));
        }
        Self(kept)
    }

    pub fn shared_with(&self, other: &Self) -> Self {
        self.without(&self.without(other))
    }
}

impl FromIterator<RangeInclusive<u32>> for LineSet {
    fn from_iter<I: IntoIterator<Item = RangeInclusive<u32>>>(ranges: I) -> Self {
        let mut draft = LineSetBuilder::default();
        ranges
            .into_iter()
            .filter(|range| !range.is_empty())
            .for_each(|range| draft.add(*range.start(), *range.end()));
        draft.finish()
    }
}

/// A [`LineSet`] in the making. Lines nearly always come in order, and then cost no memory each.
#[derive(Default)]
pub(super) struct LineSetBuilder(Vec<[u32; 2]>);

impl LineSetBuilder {
    pub fn add(&mut self, from: u32, to: u32) {
        match self.0.last_mut() {
            Some([start, end]) if (*start..=end.saturating_add(1)).contains(&from) => *end = to.max(*end),
            _ => self.0.push([from, to]),
        }
    }

    pub fn finish(mut self) -> LineSet {
        if self.0.len() > 1 {
            self.0.sort_unstable();
            std::mem::take(&mut self.0)
                .into_iter()
                .for_each(|[from, to]| self.add(from, to));
        }
        LineSet(self.0)
    }
}

/// Bad bytes become U+FFFD. `String::from_utf8_lossy` would take a fifth of the time that a trace takes.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn only_a_line_feed_ends_a_line() {
        let file = FileText::new(b"\xef\xbb\xbfa\rb\x0cc\r\n\r\r\ncaf\xe9".to_vec());
        assert_eq!(
            [1, 2, 3].map(|number| file.line(number)),
            [Some("a\rb\x0cc"), Some("\r"), Some("caf\u{fffd}")]
        );
        assert_eq!(
            (file.line(0), file.line(4), file.lines(2, 3)),
            (None, None, Some("\r\ncaf\u{fffd}"))
        );
        assert_eq!(
            ["", "\n", "a\n"].map(|text| FileText::new(text.into()).line_count()),
            [0, 1, 1]
        );
    }

    fn sets() -> impl Strategy<Value = (LineSet, BTreeSet<u32>)> {
        prop::collection::vec((1..40_u32, 0..5_u32), 0..8).prop_map(|pairs| {
            let ranges = pairs.iter().map(|&(from, more)| from..=from + more);
            (ranges.clone().collect(), ranges.flatten().collect())
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn ranges_behave_as_sets((a, plain_a) in sets(), (b, plain_b) in sets(), from in 1..45_u32, more in 0..4_u32) {
            let ranges = |numbers: BTreeSet<u32>| numbers.into_iter().map(|number| number..=number).collect::<LineSet>();
            prop_assert_eq!(a.without(&b), ranges(&plain_a - &plain_b));
            prop_assert_eq!(a.shared_with(&b), ranges(&plain_a & &plain_b));
            prop_assert_eq!(LineSet::union([&a, &b]), ranges(&plain_a | &plain_b));
            prop_assert_eq!(a.covers(from, from + more), (from..=from + more).all(|number| plain_a.contains(&number)));
        }
    }
}
