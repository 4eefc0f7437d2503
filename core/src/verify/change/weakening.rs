//! How a change weakens the tests: which it deletes or skips, and whose assertions it alters.

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::suite::{Suite, SuiteItem, Test};
use super::{Blob, FileChange, Notice, NoticeCode, paths};

/// A notice for each test that the change deletes or skips, and for each assertion that it alters or removes.
pub fn weakened_tests(changes: &[FileChange]) -> Vec<Notice> {
    let mut before = Side::default();
    let mut after = Side::default();
    for (file, change) in changes.iter().enumerate() {
        before.add(file, change.before.as_ref());
        after.add(file, change.after.as_ref());
    }

    let mut notices = Vec::new();
    for mark in unmatched(&after.skips, &before.skips, |mark| &mark.found.key) {
        notices.push(Notice::about_line(NoticeCode::TestSkipped, mark.path, mark.found.line));
    }
    for (old, successor) in before.tests.iter().zip(successors(&before.tests, &after.tests)) {
        match successor {
            Some(new) => notices.extend(changed_assertions(old, new)),
            None => notices.push(Notice::about_line(NoticeCode::TestDeleted, old.path, old.found.line)),
        }
    }
    notices
}

/// The tests and marks on one side of the change.
#[derive(Default)]
struct Side<'a> {
    tests: Vec<InFile<'a, Test>>,
    skips: Vec<InFile<'a, SuiteItem>>,
}

/// Something that was found in one of the changed files.
struct InFile<'a, T> {
    /// The file's place among the changes, which is the same on both sides even if it was renamed.
    file: usize,
    path: &'a str,
    found: T,
}

impl<'a> Side<'a> {
    /// Adds the tests of one file, if this side has the file and it can hold tests.
    fn add(&mut self, file: usize, blob: Option<&'a Blob>) {
        let Some(Blob { path, bytes, .. }) = blob else {
            return;
        };
        let Some(dialect) = paths::dialect_of_tests(path) else {
            return;
        };
        let suite = Suite::parse(bytes, dialect);
        for found in suite.tests {
            self.tests.push(InFile { file, path, found });
        }
        for found in suite.skips {
            self.skips.push(InFile { file, path, found });
        }
    }
}

/// A notice for each assertion that the test has lost. It points at the replacement, if there is one.
fn changed_assertions(old: &InFile<'_, Test>, new: &InFile<'_, Test>) -> Vec<Notice> {
    let lost = unmatched(&old.found.assertions, &new.found.assertions, |item| &item.key);
    let gained = unmatched(&new.found.assertions, &old.found.assertions, |item| &item.key);

    let mut notices = Vec::new();
    for (index, assertion) in lost.into_iter().enumerate() {
        notices.push(match gained.get(index) {
            Some(replacement) => Notice::about_line(NoticeCode::AssertionChanged, new.path, replacement.line),
            None => Notice::about_line(NoticeCode::AssertionChanged, old.path, assertion.line),
        });
    }
    notices
}

/// Those of `items` for which `others` have no counterpart left with the same key.
fn unmatched<'a, T>(items: &'a [T], others: &'a [T], key: fn(&T) -> &str) -> Vec<&'a T> {
    let mut counterparts: HashMap<&str, usize> = HashMap::new();
    for other in others {
        *counterparts.entry(key(other)).or_default() += 1;
    }

    let mut unmatched = Vec::new();
    for item in items {
        match counterparts.get_mut(key(item)) {
            Some(left) if *left > 0 => *left -= 1,
            _ => unmatched.push(item),
        }
    }
    unmatched
}

/// For each old test, the new test that it became, if any.
fn successors<'a, 'p>(old: &[InFile<'p, Test>], new: &'a [InFile<'p, Test>]) -> Vec<Option<&'a InFile<'p, Test>>> {
    let mut successors = vec![None; old.len()];
    let mut unclaimed: Vec<_> = new.iter().collect();
    for likeness in Likeness::CLOSEST_FIRST {
        let mut candidates: BTreeMap<LikenessKey, VecDeque<_>> = BTreeMap::new();
        for test in unclaimed {
            candidates.entry(likeness.key(test)).or_default().push_back(test);
        }

        for (test, successor) in old.iter().zip(&mut successors) {
            if successor.is_some() {
                continue;
            }
            let key = likeness.key(test);
            // Two tests that have nothing to compare are not alike.
            if !key.text.is_empty()
                && let Some(alike) = candidates.get_mut(&key)
            {
                *successor = alike.pop_front();
            }
        }
        unclaimed = candidates.into_values().flatten().collect();
    }
    successors
}

/// A way in which a new test can be taken for an old one.
#[derive(Clone, Copy)]
enum Likeness {
    /// It has the same file, name and assertions.
    Untouched,
    /// It has the same name and assertions.
    Moved,
    /// It has the same file and name.
    Edited,
    /// It has the same name.
    MovedAndEdited,
    /// It has the same assertions.
    Renamed,
}

/// What two tests share if they are alike in some way.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LikenessKey {
    file: Option<usize>,
    text: String,
}

impl Likeness {
    const CLOSEST_FIRST: [Self; 5] = [
        Self::Untouched,
        Self::Moved,
        Self::Edited,
        Self::MovedAndEdited,
        Self::Renamed,
    ];

    fn key(self, test: &InFile<'_, Test>) -> LikenessKey {
        let file = match self {
            Self::Untouched | Self::Edited => Some(test.file),
            Self::Moved | Self::MovedAndEdited | Self::Renamed => None,
        };
        let name = &test.found.name;
        let text = match self {
            Self::Untouched | Self::Moved => with_assertions(name, &test.found),
            Self::Edited | Self::MovedAndEdited => name.clone(),
            Self::Renamed => with_assertions("", &test.found),
        };
        LikenessKey { file, text }
    }
}

/// The name, and then each of the test's assertions on a line of its own.
fn with_assertions(name: &str, test: &Test) -> String {
    let mut text = name.to_owned();
    for assertion in &test.assertions {
        text.push('\n');
        text.push_str(&assertion.key);
    }
    text
}
