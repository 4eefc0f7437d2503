//! Sets of line numbers.

use std::mem;
use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer, Serialize};

/// Line numbers, written as sorted `[from, to]` ranges that neither overlap nor touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct LineSet(Vec<[u32; 2]>);

impl LineSet {
    /// The lines from 1 to `count`.
    pub fn first(count: u32) -> Self {
        Self::from_iter([1..=count])
    }

    /// The lines that are in any of `sets`.
    pub fn union<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        sets.into_iter().flat_map(Self::ranges).collect()
    }

    /// Whether it has no line.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Its ranges, in order.
    pub fn ranges(&self) -> impl Iterator<Item = RangeInclusive<u32>> {
        self.0.iter().map(|&[from, to]| from..=to)
    }

    /// Its numbers, in order.
    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        self.ranges().flatten()
    }

    /// Whether it has every line from `from` to `to`.
    pub fn covers(&self, from: u32, to: u32) -> bool {
        let candidate = self.ranges_reaching(from).first();
        candidate.is_some_and(|&[start, end]| start <= from && to <= end)
    }

    /// Its lines that are not in `other`.
    pub fn without(&self, other: &Self) -> Self {
        let mut kept = Vec::new();
        for &[from, to] in &self.0 {
            // The first line of this range that has not been dealt with. It is `None` past the largest number.
            let mut next = Some(from);
            for &[start, end] in other.ranges_reaching(from) {
                if start > to {
                    break;
                }
                if let Some(next) = next
                    && next < start
                {
                    kept.push([next, start - 1]);
                }
                next = end.checked_add(1);
            }
            if let Some(next) = next
                && next <= to
            {
                kept.push([next, to]);
            }
        }
        Self(kept)
    }

    /// Its lines that are also in `other`.
    pub fn shared_with(&self, other: &Self) -> Self {
        self.without(&self.without(other))
    }

    /// Its ranges that end at `line` or later.
    fn ranges_reaching(&self, line: u32) -> &[[u32; 2]] {
        let first = self.0.partition_point(|&[_, end]| end < line);
        self.0.get(first..).unwrap_or_default()
    }
}

impl FromIterator<RangeInclusive<u32>> for LineSet {
    fn from_iter<I: IntoIterator<Item = RangeInclusive<u32>>>(ranges: I) -> Self {
        let mut builder = LineSetBuilder::default();
        for range in ranges {
            if !range.is_empty() {
                builder.add_range(*range.start(), *range.end());
            }
        }
        builder.finish()
    }
}

impl<'de> Deserialize<'de> for LineSet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let ranges = Vec::<[u32; 2]>::deserialize(deserializer)?;
        Ok(ranges.into_iter().map(|[from, to]| from..=to).collect())
    }
}

/// A [`LineSet`] in the making. Lines nearly always come in order, and then cost no memory each.
#[derive(Default)]
pub(super) struct LineSetBuilder(Vec<[u32; 2]>);

impl LineSetBuilder {
    /// Adds one line.
    pub fn add_line(&mut self, number: u32) {
        self.add_range(number, number);
    }

    /// The set of the lines that were added.
    pub fn finish(mut self) -> LineSet {
        if self.0.len() > 1 {
            // Adding the ranges again in order joins those that overlap or touch.
            self.0.sort_unstable();
            for [from, to] in mem::take(&mut self.0) {
                self.add_range(from, to);
            }
        }
        LineSet(self.0)
    }

    fn add_range(&mut self, from: u32, to: u32) {
        match self.0.last_mut() {
            Some([start, end]) if (*start..=end.saturating_add(1)).contains(&from) => *end = to.max(*end),
            _ => self.0.push([from, to]),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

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
