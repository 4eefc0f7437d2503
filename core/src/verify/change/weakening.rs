//! How a change weakens the tests: which it deletes or skips, and whose assertions it alters.

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::suite::{Suite, SuiteItem, Test};
use super::{Blob, FileChange, Notice, NoticeCode, paths};

/// The tests and marks on one side of the change.
#[derive(Default)]
struct Side<'a> {
    tests: Vec<InFile<'a, Test>>,
    skips: Vec<InFile<'a, SuiteItem>>,
}

struct InFile<'a, T> {
    /// The file's place among the changes, which is the same on both sides even if it was renamed.
    file: usize,
    path: &'a str,
    found: T,
}

/// What two tests must share to be taken for one.
struct Likeness {
    file: bool,
    name: bool,
    assertions: bool,
}

/// The closest first, so that a test may be moved, edited or renamed.
const LIKENESSES: [Likeness; 5] = [
    Likeness {
        file: true,
        name: true,
        assertions: true,
    },
    Likeness {
        file: false,
        name: true,
        assertions: true,
    },
    Likeness {
        file: true,
        name: true,
        assertions: false,
    },
    Likeness {
        file: false,
        name: true,
        assertions: false,
    },
    Likeness {
        file: false,
        name: false,
        assertions: true,
    },
];

pub fn weakened_tests(changes: &[FileChange]) -> Vec<Notice> {
    let (before, after) = (
        Side::of(changes, |change| &change.before),
        Side::of(changes, |change| &change.after),
    );
    let at = |code, path: &str, line| Notice {
        code,
        path: Some(path.to_owned()),
        line: Some(line),
    };
    let new_marks = surplus(&after.skips, &before.skips, |mark| &mark.found.key);
    let mut notices: Vec<_> = new_marks
        .map(|mark| at(NoticeCode::TestSkipped, mark.path, mark.found.line))
        .collect();

    for (old, successor) in before.tests.iter().zip(successors(&before.tests, &after.tests)) {
        let Some(new) = successor else {
            notices.push(at(NoticeCode::TestDeleted, old.path, old.found.line));
            continue;
        };
        let mut replacements = surplus(&new.found.assertions, &old.found.assertions, |item| &item.key);
        for lost in surplus(&old.found.assertions, &new.found.assertions, |item| &item.key) {
            let (path, line) = replacements
                .next()
                .map_or((old.path, lost.line), |item| (new.path, item.line));
            notices.push(at(NoticeCode::AssertionChanged, path, line));
        }
    }
    notices
}

impl<'a> Side<'a> {
    fn of(changes: &'a [FileChange], blob_of: fn(&FileChange) -> &Option<Blob>) -> Self {
        let mut side = Self::default();
        for (file, change) in changes.iter().enumerate() {
            let Some(Blob { path, bytes, .. }) = blob_of(change) else {
                continue;
            };
            let Some(dialect) = paths::dialect_of_tests(path) else {
                continue;
            };
            let Suite { tests, skips } = Suite::of(bytes, dialect);
            side.tests
                .extend(tests.into_iter().map(|found| InFile { file, path, found }));
            side.skips
                .extend(skips.into_iter().map(|found| InFile { file, path, found }));
        }
        side
    }
}

/// Those of `items` for which `others` have no counterpart left.
fn surplus<'a, T>(items: &'a [T], others: &'a [T], key: fn(&T) -> &str) -> impl Iterator<Item = &'a T> {
    let mut stock: HashMap<&str, usize> = HashMap::new();
    others
        .iter()
        .for_each(|other| *stock.entry(key(other)).or_default() += 1);
    items.iter().filter(move |item| {
        stock
            .get_mut(key(item))
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
            .is_none()
    })
}

/// What became of each old test.
fn successors<'a, 'p>(old: &[InFile<'p, Test>], new: &'a [InFile<'p, Test>]) -> Vec<Option<&'a InFile<'p, Test>>> {
    let (mut found, mut unclaimed) = (vec![None; old.len()], new.iter().collect::<Vec<_>>());
    for likeness in LIKENESSES {
        let mut waiting: BTreeMap<_, VecDeque<_>> = BTreeMap::new();
        unclaimed
            .into_iter()
            .for_each(|test| waiting.entry(likeness.key(test)).or_default().push_back(test));
        for (test, successor) in old.iter().zip(&mut found).filter(|(_, successor)| successor.is_none()) {
            let key = Some(likeness.key(test)).filter(|(_, text)| !text.is_empty());
            *successor = key.and_then(|key| waiting.get_mut(&key)?.pop_front());
        }
        unclaimed = waiting.into_values().flatten().collect();
    }
    found
}

impl Likeness {
    /// Equal for tests that are alike in this way.
    fn key(&self, InFile { file, found: test, .. }: &InFile<'_, Test>) -> (Option<usize>, String) {
        let name = if self.name { test.name.as_str() } else { "" };
        let assertions = test
            .assertions
            .iter()
            .filter(|_| self.assertions)
            .map(|item| item.key.as_str());
        (
            self.file.then_some(*file),
            std::iter::once(name).chain(assertions).collect::<Vec<_>>().join("\n"),
        )
    }
}
