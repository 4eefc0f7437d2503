//! What the standard library lacks for lists.

use std::hash::Hash;

use indexmap::IndexSet;

/// Each item once, in the order of first appearance.
pub fn distinct<T: Hash + Eq>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.collect::<IndexSet<_>>().into_iter().collect()
}
