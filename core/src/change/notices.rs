//! Facts about a change that its reviewer should know: weakened tests, changed checks, files out of scope.

use std::collections::{BTreeMap, HashMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::suite::{Item, Suite, Test};
use super::{Blob, FileChange, paths};
use crate::contract::Scope;
use crate::json::{self, Value};
use crate::order;
use crate::path::below;

/// It fails nothing by itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Notice {
    pub code: NoticeCode,
    pub path: Option<String>,
    /// In the commit, or in the base for something that was removed.
    pub line: Option<u32>,
}

crate::words! {
    pub enum NoticeCode {
        TestDeleted,
        TestSkipped,
        AssertionChanged,
        CheckDefinitionChanged,
        OutsideScope,
        TestsPassOnBase,
    }
}

impl NoticeCode {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::TestDeleted => "a test was deleted",
            Self::TestSkipped => "a new mark keeps tests from running",
            Self::AssertionChanged => "an assertion was altered or removed",
            Self::CheckDefinitionChanged => "it defines the checks, or steers a reviewer",
            Self::OutsideScope => "it is outside the contract's scope",
            Self::TestsPassOnBase => "the commit's tests pass without its change",
        }
    }
}

/// `scope` is that of a contract that the user gave.
pub fn notices(changes: &[FileChange], scope: Option<&Scope>) -> Vec<Notice> {
    let mut notices = weakened_tests(changes);
    let about = |code, path: &str| Notice { code, path: Some(path.to_owned()), line: None };
    for change in changes {
        let defining = change.paths().filter(|path| paths::defines_checks(path) || changes_test_settings(change));
        notices.extend(defining.map(|path| about(NoticeCode::CheckDefinitionChanged, path)));
        let outside = change.paths().filter(|path| scope.is_some_and(|scope| !is_within(scope, path)));
        notices.extend(outside.map(|path| about(NoticeCode::OutsideScope, path)));
    }
    order::sort(&mut notices);
    notices.dedup();
    notices
}

fn is_within(scope: &Scope, path: &str) -> bool {
    let covers = |entry: &crate::field::Text| &**entry == "." || below(path, entry).is_some();
    scope.include.iter().any(covers) && !scope.exclude.iter().any(covers)
}

/// For the manifests of which only a part is about tests.
fn changes_test_settings(change: &FileChange) -> bool {
    let settings = |blob: &Option<Blob>| blob.as_ref().map(test_settings).unwrap_or_default();
    settings(&change.before) != settings(&change.after)
}

fn test_settings(blob: &Blob) -> Vec<String> {
    let text = || String::from_utf8_lossy(&blob.bytes);
    let lines_with = |words: &[&str]| {
        let is_telling = |line: &&str| words.iter().any(|word| line.contains(word));
        text().lines().filter(is_telling).map(|line| line.trim().to_owned()).collect()
    };
    match paths::name(&blob.path) {
        "package.json" => {
            let manifest = serde_json::from_str::<Value>(text().trim_start_matches('\u{feff}')).unwrap_or_default();
            let settings = ["scripts", "jest", "mocha", "ava", "c8", "nyc"].iter().filter_map(|key| manifest.get(key));
            settings.map(|value| String::from_utf8_lossy(&json::canonical(value)).into_owned()).collect()
        }
        "pyproject.toml" | "setup.cfg" => sections(&text(), &["pytest", "tox", "coverage"]),
        "Cargo.toml" => {
            let switches: Vec<_> = lines_with(&["test = false", "tests = false", "harness = false", "default-members"]);
            [sections(&text(), &["[[test]]", "[profile.test"]), switches].concat()
        }
        "pom.xml" => lines_with(&["<skip", "test.skip", "<exclude>", "<include>", "FailureIgnore", "excludedGroups"]),
        "build.gradle" | "build.gradle.kts" => {
            lines_with(&["ignoreFailures", "exclude", "enabled", "useJUnit", "onlyIf"])
        }
        _ => Vec::new(),
    }
}

/// The lines of the sections whose heading holds one of the words.
fn sections(text: &str, words: &[&str]) -> Vec<String> {
    let mut is_wanted = false;
    let lines = text.lines().filter(|line| {
        if line.starts_with('[') {
            is_wanted = words.iter().any(|word| line.contains(word));
        }
        is_wanted && !line.trim().is_empty() && !line.starts_with('#')
    });
    lines.map(|line| line.trim().to_owned()).collect()
}

/// The tests and marks on one side of the change, each with the index and path of its file.
#[derive(Default)]
struct Side<'a> {
    tests: Vec<(usize, &'a str, Test)>,
    skips: Vec<(&'a str, Item)>,
}

impl<'a> Side<'a> {
    fn of(blobs: impl Iterator<Item = &'a Option<Blob>>) -> Self {
        let mut side = Self::default();
        for (file, blob) in blobs.enumerate().filter_map(|(file, blob)| Some((file, blob.as_ref()?))) {
            let Some(language) = paths::language_of_tests(&blob.path) else { continue };
            let Suite { tests, skips } = Suite::of(&blob.bytes, language);
            side.tests.extend(tests.into_iter().map(|test| (file, blob.path.as_str(), test)));
            side.skips.extend(skips.into_iter().map(|mark| (blob.path.as_str(), mark)));
        }
        side
    }
}

fn weakened_tests(changes: &[FileChange]) -> Vec<Notice> {
    let before = Side::of(changes.iter().map(|change| &change.before));
    let after = Side::of(changes.iter().map(|change| &change.after));
    let at = |code, path: &str, line| Notice { code, path: Some(path.to_owned()), line: Some(line) };
    let new_marks = surplus(&after.skips, &before.skips, |(_, mark)| &mark.key);
    let mut notices: Vec<_> = new_marks.map(|(path, mark)| at(NoticeCode::TestSkipped, path, mark.line)).collect();

    for ((_, old_path, old), successor) in before.tests.iter().zip(successors(&before.tests, &after.tests)) {
        let Some((_, new_path, new)) = successor else {
            notices.push(at(NoticeCode::TestDeleted, old_path, old.line));
            continue;
        };
        let mut replacements = surplus(&new.assertions, &old.assertions, |item| &item.key);
        notices.extend(surplus(&old.assertions, &new.assertions, |item| &item.key).map(
            |lost| match replacements.next() {
                Some(replacement) => at(NoticeCode::AssertionChanged, new_path, replacement.line),
                None => at(NoticeCode::AssertionChanged, old_path, lost.line),
            },
        ));
    }
    notices
}

/// Those of `items` for which `others` have no counterpart left.
fn surplus<'a, T>(items: &'a [T], others: &'a [T], key: fn(&T) -> &str) -> impl Iterator<Item = &'a T> {
    let mut stock: HashMap<&str, usize> = HashMap::new();
    others.iter().for_each(|other| *stock.entry(key(other)).or_default() += 1);
    items.iter().filter(move |item| stock.get_mut(key(item)).filter(|left| **left > 0).map(|left| *left -= 1).is_none())
}

/// What became of each old test. The closest likeness is tried first, so a test may be moved, edited or renamed.
fn successors<'a, 'p>(
    old: &[(usize, &'p str, Test)],
    new: &'a [(usize, &'p str, Test)],
) -> Vec<Option<&'a (usize, &'p str, Test)>> {
    // Whether the file, the name and the assertions must agree.
    const LIKENESSES: [[bool; 3]; 5] =
        [[true, true, true], [false, true, true], [true, true, false], [false, true, false], [false, false, true]];
    let (mut found, mut unclaimed) = (vec![None; old.len()], new.iter().collect::<Vec<_>>());
    for [by_file, by_name, by_assertions] in LIKENESSES {
        let key = |(file, _, test): &(usize, &str, Test)| {
            let assertions = test.assertions.iter().filter(|_| by_assertions).map(|item| item.key.as_str());
            let name = if by_name { test.name.as_str() } else { "" };
            (by_file.then_some(*file), std::iter::once(name).chain(assertions).collect::<Vec<_>>().join("\n"))
        };
        let mut waiting: BTreeMap<_, VecDeque<_>> = BTreeMap::new();
        unclaimed.into_iter().for_each(|test| waiting.entry(key(test)).or_default().push_back(test));
        for (test, successor) in old.iter().zip(&mut found).filter(|(_, successor)| successor.is_none()) {
            let key = Some(key(test)).filter(|(_, text)| !text.is_empty());
            *successor = key.and_then(|key| waiting.get_mut(&key)?.pop_front());
        }
        unclaimed = waiting.into_values().flatten().collect();
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::field::word;

    #[track_caller]
    fn check(path: &str, before: &str, after: &str, expected: &str) {
        let found = notices(&[FileChange::of_texts(path, before, after)], None);
        let found: Vec<_> = found.iter().map(|it| format!("{}:{}", word(&it.code), it.line.unwrap_or(0))).collect();
        assert_eq!(found.join(" "), expected, "{after}");
    }

    /// A path, a file with one test, and the edit that skips it.
    const SUITES: [(&str, &str, [&str; 2]); 5] = [
        ("src/a.rs", "#[test]\nfn adds() {\n    assert_eq!(add(1), 2);\n}\n", ["fn ", "#[ignore]\nfn "]),
        ("a.test.ts", "\nit('adds', () => {\n  expect(add(1)).toBe(2);\n});\n", ["it(", "it.only("]),
        ("test_a.py", "\ndef test_adds():\n    assert add(1) == 2\n", ["def ", "@pytest.mark.skip\ndef "]),
        (
            "a_test.go",
            "\nfunc TestAdds(t *testing.T) {\n\tif add(1) != 2 {\n\t\tt.Fatal()\n\t}\n}\n",
            ["T) {", "T) { t.Skip()"],
        ),
        ("ATest.java", "@Test\nvoid adds() {\n  assertEquals(2, add(1));\n}\n", ["void ", "@Disabled\nvoid "]),
    ];

    #[test]
    fn each_weakening_is_noticed_in_each_language() {
        for (path, suite, [plain, skipped]) in SUITES {
            check(path, suite, "", "test_deleted:2");
            check(path, suite, &suite.replace('2', "3"), "assertion_changed:3");
            check(path, suite, &suite.replace(plain, skipped), "test_skipped:2");
        }
    }

    #[test]
    fn layout_and_names_may_change() {
        for (path, suite, [plain, skipped]) in SUITES {
            check(path, "", suite, "");
            check(path, suite, &format!("\u{feff}{}", suite.replace('\n', "\r\n    ")), "");
            check(path, suite, &suite.replace("dds", "ddsOne"), "");
            let suite = suite.replace(plain, skipped);
            check(path, &suite, &format!("\n\n{suite}"), "");
        }
        let wrapped = "test(\"a\", () => {\n  expect(\n    f(\"x\"),\n  )\n    .toBe(1)\n})\n";
        check("a.test.js", "test('a', () => { expect(f('x')).toBe(1) });\n", wrapped, "");
    }

    #[test]
    fn commenting_out_is_removing() {
        let suite = "it('a', () => {\n  assert(a);\n  assert(b);\n});\n";
        check("test/a.js", suite, &format!("/*\n{suite}*/\n"), "test_deleted:1");
        check("test/a.js", suite, &suite.replace("assert(b", "// assert(b"), "assertion_changed:3");
    }

    #[test]
    fn a_mark_in_a_string_or_on_another_object_is_none() {
        check("test/a.js", "", "it('a', () => {\n  list.skip(1); model.fit(x); exit(0); f('it.skip(');\n});\n", "");
        check("a.rs", "", "fn a<'a>() {\n    let text = r#\"\n#[ignore]\"#;\n}\n", "");
    }

    #[test]
    fn only_the_test_settings_of_a_manifest_count() {
        let manifest = "[project]\nversion = \"1\"\n[tool.pytest.ini_options]\naddopts = \"-q\"\n";
        check("pyproject.toml", manifest, &manifest.replace('1', "2"), "");
        check("pyproject.toml", manifest, &manifest.replace("-q", "-k fast"), "check_definition_changed:0");
        check("web/.claude/settings.json", "", "{}", "check_definition_changed:0");
    }
}
