//! The tests that run only on the change. Each can stand for one that ran only on the base.

use std::collections::BTreeMap;

use super::lookup::keys_of;
use crate::runners::TestName;

/// What stands between a test's own name and those of its groups.
const GROUP_SEPARATORS: &[&str] = &["::", " > ", " › ", " » "];

/// A test's name without those of its groups.
pub(super) fn own_name(test: &TestName) -> &str {
    let name = test.name.as_ref().or(test.place.as_ref()).map_or("", String::as_str);
    let last_parts = GROUP_SEPARATORS.iter().filter_map(|it| name.rsplit(it).next());
    last_parts.min_by_key(|part| part.len()).unwrap_or(name)
}

/// The new tests, by each of the ways in which one can be asked for.
pub(super) struct Newcomers<'a> {
    is_taken: Vec<bool>,
    by_own_name: BTreeMap<&'a str, Vec<usize>>,
    by_written_name: BTreeMap<&'a str, Vec<usize>>,
    by_place: BTreeMap<&'a str, Vec<usize>>,
}

impl<'a> Newcomers<'a> {
    pub fn new(tests: &[&'a TestName]) -> Self {
        let mut newcomers = Self {
            is_taken: vec![false; tests.len()],
            by_own_name: BTreeMap::new(),
            by_written_name: BTreeMap::new(),
            by_place: BTreeMap::new(),
        };
        for (index, test) in tests.iter().enumerate() {
            newcomers.by_own_name.entry(own_name(test)).or_default().push(index);
            let place = test.place.as_deref().unwrap_or_default();
            newcomers.by_place.entry(place).or_default().push(index);
            for key in keys_of(test.name.as_deref().unwrap_or_default()) {
                newcomers.by_written_name.entry(key).or_default().push(index);
            }
        }
        newcomers
    }

    /// Takes one with the same name in any place or group.
    pub fn take_namesake(&mut self, test: &TestName) -> bool {
        take_one(self.by_own_name.get_mut(own_name(test)), &mut self.is_taken)
    }

    /// Takes one that is written with this name.
    pub fn take_called(&mut self, written: &str) -> bool {
        take_one(self.by_written_name.get_mut(written), &mut self.is_taken)
    }

    /// Takes one in that place.
    pub fn take_in(&mut self, place: &str) -> bool {
        take_one(self.by_place.get_mut(place), &mut self.is_taken)
    }
}

/// Takes one of the `candidates` that is still free, and says whether there was one.
fn take_one(candidates: Option<&mut Vec<usize>>, is_taken: &mut [bool]) -> bool {
    let Some(candidates) = candidates else {
        return false;
    };
    while let Some(index) = candidates.pop() {
        if let Some(is_taken @ false) = is_taken.get_mut(index) {
            *is_taken = true;
            return true;
        }
    }
    false
}
