//! Putting things in order, with one sort for all of them.
//!
//! Each use of the standard library's sort, and each `collect` into a B-tree, adds its own copy to a module
//! that Node loads at every start. Wherever sorting is not the work itself, it goes through here.

use std::cmp::Ordering;
use std::hash::Hash;

use indexmap::IndexSet;

pub fn sort<T: Ord>(items: &mut [T]) {
    sort_by(items, T::cmp);
}

pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |left, right| key(left).cmp(&key(right)));
}

/// Equal items keep their order.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let at = |left, right| items.get(left).zip(items.get(right)).map_or(Ordering::Equal, |(a, b)| compare(a, b));
    permute(sorted_indexes(items.len(), &at), &mut |left, right| items.swap(left, right));
}

/// A B-tree of these items, without the sort that `collect` would bring.
pub fn tree<T, C: Default + Extend<T>>(items: impl IntoIterator<Item = T>) -> C {
    let mut tree = C::default();
    tree.extend(items);
    tree
}

/// Each item once, in the order of first appearance.
pub fn distinct<T: Hash + Eq>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.collect::<IndexSet<_>>().into_iter().collect()
}

#[inline(never)]
fn sorted_indexes(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indexes: Vec<_> = (0..count).collect();
    indexes.sort_by(|left, right| compare(*left, *right));
    indexes
}

/// Brings to each place the item that `sources` names for it, one cycle at a time.
#[inline(never)]
fn permute(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut place = start;
        while let Some(source) = sources.get_mut(place).map(|source| std::mem::replace(source, place)) {
            if source == start {
                break;
            }
            swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn it_agrees_with_the_standard_stable_sort(mut ours in prop::collection::vec((0..9, any::<u8>()), 0..60)) {
            let mut standard = ours.clone();
            standard.sort_by_key(|(key, _)| *key);
            super::sort_by_key(&mut ours, |(key, _)| *key);
            prop_assert_eq!(ours, standard);
        }
    }
}
