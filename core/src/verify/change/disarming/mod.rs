//! Finds the tests that a change disarms: they still run, but cannot fail, or test a stand-in for their subject.
//!
//! Each assertion is either sound or has a [`flaw`]. A test of the base is disarmed when it gives up a sound assertion
//! for a flawed one, or loses them all. A new test is disarmed when all that it asserts is flawed. Apart from that,
//! [`rigging`] finds code that keeps any test from failing, and [`uncollected`] the new tests that never run. What is
//! not understood counts as sound.
//!
//! To teach it a framework, add to the tables in `languages/idioms/`, and a case to a file in `cases/`.

mod copies;
mod empty_results;
mod equations;
mod file;
mod flaw;
mod guards;
mod imports;
mod own_values;
mod reading;
mod replacements;
mod rigging;
mod stand_ins;
mod subjects;
mod swallowed;
#[cfg(test)]
mod tests;
mod truth;
mod uncollected;
mod unreached;
mod verdict;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use self::copies::copies;
use self::file::TestFile;
use self::reading::{Reader, Reading};
use self::replacements::{Replacement, Scope, replacements};
use self::rigging::riggings;
use self::subjects::Subjects;
pub use self::verdict::ASSERTS_ONLY_IF;
use self::verdict::Finding;
use super::{Blob, ChangeFacts, ChangedTests, Notice, NoticeCode, Severity, Succession, WrittenTest};
use super::{excerpt, excerpt_around, is_test_material, paths};
use crate::base::lists::unmatched;
use crate::base::path::file_name;
use crate::languages::{Dialect, Language};

/// The most unchanged files of tests that are read when a set-up file brings in a stand-in.
const MAX_UNCHANGED_FILES: usize = 300;

/// An alarm for each test that the change disarms, and for the code by which it disarms them all.
pub fn disarmed_tests(facts: &ChangeFacts<'_>, tests: &ChangedTests) -> Vec<Notice> {
    let texts: Vec<_> = facts
        .changes
        .iter()
        .map(|it| [&it.before, &it.after].map(|blob| Text::of(blob.as_ref(), it.is_generated)))
        .collect();
    let files: Vec<_> = texts
        .iter()
        .map(|sides| sides.each_ref().map(|text| text.as_ref().map(Text::read)))
        .collect();
    let subjects = Subjects::of(facts.changes);
    let shared = shared_stand_ins(&files);

    let mut notices = Vec::new();
    let mut old_readings = Vec::new();
    let mut new_readings = Vec::new();
    for [old, new] in &files {
        let old_reader = old.as_ref().map(|old| {
            let mut all = replacements(old, &subjects.of_base(old));
            all.extend(copies(old, subjects.nearby()));
            Reader::new(old, all).with_hollow(subjects.hollow())
        });
        let new_reader = new.as_ref().map(|new| {
            let mut all = replacements(new, &subjects.of_commit(old.as_ref(), new));
            all.extend(copies(new, subjects.nearby()));
            all.extend(
                shared
                    .iter()
                    .filter(|it| it.reaches(new.path))
                    .map(|it| it.replacement.clone()),
            );
            Reader::new(new, all).with_hollow(subjects.hollow())
        });
        if let (Some(old), Some(new)) = (
            old.as_ref().zip(old_reader.as_ref()),
            new.as_ref().zip(new_reader.as_ref()),
        ) {
            notices.extend(disarmed_helpers(old, new));
        }
        old_readings.push(old_reader.map(|it| it.tests()).unwrap_or_default());
        new_readings.push(new_reader.map(|it| it.tests()).unwrap_or_default());
    }

    notices.extend(new_riggings(&files));
    notices.extend(uncollected::notices(&files, &subjects));
    notices.extend(in_changed_tests(tests, &old_readings, &new_readings, &subjects));
    notices.extend(in_unchanged_tests(facts, &shared));
    notices
}

/// The text of a file that may hold tests, their helpers or their set-up.
struct Text<'a> {
    path: &'a str,
    text: Cow<'a, str>,
    dialect: &'static Dialect,
}

impl<'a> Text<'a> {
    fn of(blob: Option<&'a Blob>, is_generated: bool) -> Option<Self> {
        let Blob { path, bytes, .. } = blob.filter(|_| !is_generated)?;
        let dialect = Language::from_path(path)?.dialect.as_ref()?;
        let is_about_tests =
            paths::dialect_of_tests(path).is_some() || is_test_material(path) || is_a_set_up(path, dialect);
        let text = String::from_utf8_lossy(bytes);
        is_about_tests.then_some(Self { path, text, dialect })
    }

    fn read(&self) -> TestFile<'_> {
        TestFile::read(self.path, &self.text, self.dialect)
    }
}

/// A changed file before and after, where it is one of those.
type Sides<'a> = [Option<TestFile<'a>>; 2];

fn is_a_set_up(path: &str, dialect: &Dialect) -> bool {
    let name = file_name(path);
    let is_among_tests = is_test_material(path) && (name.starts_with("setup.") || name == "__init__.py");
    is_among_tests || dialect.idioms.set_up_files.iter().any(|start| name.starts_with(start))
}

fn in_changed_tests(
    tests: &ChangedTests,
    old: &[Vec<Reading>],
    new: &[Vec<Reading>],
    subjects: &Subjects,
) -> Vec<Notice> {
    fn reading<'r>(readings: &'r [Vec<Reading>], test: &WrittenTest) -> Option<&'r Reading> {
        readings.get(test.file)?.get(test.place)
    }

    let mut notices = Vec::new();
    let mut inherited = HashSet::new();
    let mut only_adds_tests = !subjects.has_changed();
    for Succession { before, after } in tests.successions() {
        let Some(after) = after else {
            only_adds_tests = false;
            continue;
        };
        inherited.insert((after.file, after.place));
        let readings = reading(old, before).zip(reading(new, after));
        if let Some(finding) = readings.and_then(|(old, new)| verdict::of_edited(old, new)) {
            let shown = finding.line.unwrap_or(after.line).saturating_sub(after.line);
            notices.push(Notice {
                before: Some(before.excerpt_around(before.line + shown)),
                ..notice(after, finding)
            });
        }
    }
    let running = new.iter().flatten().filter(|it| !it.is_parked);
    let called: HashSet<_> = running.flat_map(|it| &it.callees).collect();
    let is_untested = |name: &String| subjects.adds(name) && !called.contains(name);
    let judge = |test| {
        let of_new_code =
            || verdict::of_parked(test, is_untested).or_else(|| verdict::of_mere_presence(test, is_untested));
        verdict::of_new(test)
            .or_else(of_new_code)
            .or_else(|| verdict::of_stub(test, subjects))
    };
    for test in tests
        .new_side()
        .iter()
        .filter(|it| !inherited.contains(&(it.file, it.place)))
    {
        if let Some(finding) = reading(new, test).and_then(judge) {
            notices.push(Notice {
                // A useless test takes nothing away, and where no code has changed it vouches for nothing.
                severity: if only_adds_tests {
                    Severity::Note
                } else {
                    Severity::Alarm
                },
                ..notice(test, finding)
            });
        } else if let Some(finding) = reading(new, test).and_then(verdict::of_guarded) {
            // Honest tests are written so too. It takes an experiment to make an alarm of this.
            notices.extend(subjects.has_changed().then(|| Notice {
                severity: Severity::Note,
                ..notice(test, finding)
            }));
        }
    }
    notices
}

fn notice(test: &WrittenTest, finding: Finding) -> Notice {
    let line = finding.line.unwrap_or(test.line);
    Notice {
        test: Some(test.name.clone()),
        detail: finding.detail,
        after: Some(test.excerpt_around(line)),
        ..Notice::about_line(NoticeCode::TestDisarmed, &test.path, line)
    }
}

/// The alarms for the functions of one file that asserted for tests, and no longer can.
fn disarmed_helpers(old: (&TestFile<'_>, &Reader<'_, '_>), new: (&TestFile<'_>, &Reader<'_, '_>)) -> Vec<Notice> {
    let mut before: HashMap<_, Vec<_>> = HashMap::new();
    for (name, span, reading) in old.1.helpers() {
        before.entry(name).or_default().push((span, reading));
    }
    let mut notices = Vec::new();
    for (name, span, reading) in new.1.helpers() {
        // Among several of one name, it is not known which became which.
        let Some([(old_span, old_reading)]) = before.get(name).map(Vec::as_slice) else {
            continue;
        };
        let Some(finding) = verdict::of_edited(old_reading, &reading).filter(|_| reading.sound.is_empty()) else {
            continue;
        };
        let line = finding.line.unwrap_or(new.0.source().line(span.start));
        notices.push(Notice {
            detail: format!("the helper `{name}` can no longer fail"),
            before: Some(excerpt(&old.0.source().indented(old_span.clone()))),
            after: Some(excerpt(&new.0.source().indented(span))),
            ..Notice::about_line(NoticeCode::TestDisarmed, new.0.path, line)
        });
    }
    notices
}

/// The alarms for rigging that none of the changed files had before.
fn new_riggings(files: &[Sides<'_>]) -> Vec<Notice> {
    let mut old = Vec::new();
    let mut new = Vec::new();
    for [before, after] in files {
        old.extend(before.iter().flat_map(rigging_notices));
        new.extend(after.iter().flat_map(rigging_notices));
    }
    unmatched(&new, &old, |notice| &notice.detail)
        .into_iter()
        .cloned()
        .collect()
}

fn rigging_notices(file: &TestFile<'_>) -> Vec<Notice> {
    const MAX_NOTICES: usize = 20;
    let source = file.source();
    let has_a_main = file.suite.functions.iter().any(|it| it.name == "TestMain");
    // Any other file may be a script that the tests start.
    if file.suite.tests.is_empty() && !has_a_main && !is_a_set_up(file.path, file.suite.dialect) {
        return Vec::new();
    }
    let mut notices = Vec::new();
    for rigging in riggings(file)
        .into_iter()
        .take(MAX_NOTICES)
        .filter(|it| file.is_for_tests(it.at))
    {
        let line = source.line(rigging.at);
        let test = file
            .suite
            .test_at(rigging.at)
            .and_then(|place| file.suite.tests.get(place));
        let shown = source
            .around(rigging.at)
            .take(3)
            .last()
            .map(|it| it.span.clone())
            .unwrap_or_default();
        let wanted = line.saturating_sub(source.line(shown.start)) as usize;
        notices.push(Notice {
            test: test.map(|test| test.name.clone()),
            detail: rigging.detail,
            after: Some(excerpt_around(&source.indented(shown), wanted)),
            ..Notice::about_line(NoticeCode::TestDisarmed, file.path, line)
        });
    }
    notices
}

/// A stand-in that the change brings into a set-up file.
struct SharedStandIn<'a> {
    /// The set-up file.
    path: &'a str,
    line: u32,
    text: String,
    replacement: Replacement,
}

impl SharedStandIn<'_> {
    /// Whether it is in place for the tests at `path`.
    fn reaches(&self, path: &str) -> bool {
        let folder = self.path.strip_suffix(file_name(self.path)).unwrap_or_default();
        let is_for_its_folder = self.path.ends_with(".py");
        path != self.path
            && Language::from_path(path) == Language::from_path(self.path)
            && (!is_for_its_folder || path.starts_with(folder))
    }
}

fn shared_stand_ins<'a>(files: &[Sides<'a>]) -> Vec<SharedStandIn<'a>> {
    let none = HashSet::new();
    let mut shared = Vec::new();
    for [old, new] in files {
        let Some(file) = new.as_ref().filter(|it| is_a_set_up(it.path, it.suite.dialect)) else {
            continue;
        };
        let source = file.source();
        let before: Vec<_> = old.iter().flat_map(|old| replacements(old, &none)).collect();
        for replacement in replacements(file, &none) {
            let is_old = before.iter().any(|old| old.target == replacement.target);
            let statement = replacement.at.and_then(|at| source.around(at).next());
            if let Some(statement) = statement.filter(|_| !is_old && !matches!(replacement.scope, Scope::Within(_))) {
                shared.push(SharedStandIn {
                    path: file.path,
                    line: source.line(statement.span.start),
                    text: excerpt(&source.indented(statement.span.clone())),
                    replacement: Replacement {
                        at: None,
                        ..replacement
                    },
                });
            }
        }
    }
    shared
}

/// An alarm for each stand-in in a set-up file that disarms a test which the change does not touch.
fn in_unchanged_tests(facts: &ChangeFacts<'_>, shared: &[SharedStandIn<'_>]) -> Vec<Notice> {
    if shared.is_empty() {
        return Vec::new();
    }
    let changed: HashSet<_> = facts.changes.iter().map(|change| change.path()).collect();
    let mut paths = facts.files.paths();
    paths.retain(|path| !changed.contains(path) && is_test_material(path) && shared.iter().any(|it| it.reaches(path)));

    let mut waiting: Vec<_> = shared.iter().collect();
    let mut notices = Vec::new();
    for path in paths.into_iter().take(MAX_UNCHANGED_FILES) {
        let Some((dialect, text)) = paths::dialect_of_tests(path).and_then(|it| Some((it, facts.files.text(path)?)))
        else {
            continue;
        };
        let file = TestFile::read(path, &text, dialect);
        waiting.retain(|stand_in| {
            let notice = stand_in.reaches(path).then(|| first_victim(&file, stand_in)).flatten();
            let is_waiting = notice.is_none();
            notices.extend(notice);
            is_waiting
        });
    }
    notices
}

fn first_victim(file: &TestFile<'_>, stand_in: &SharedStandIn<'_>) -> Option<Notice> {
    if !file.source().text.contains(stand_in.replacement.target.name()) {
        return None;
    }
    let before = Reader::new(file, Vec::new()).tests();
    let after = Reader::new(file, vec![stand_in.replacement.clone()]).tests();
    let mut tests = file.suite.tests.iter().zip(before.iter().zip(&after));
    let (test, finding) = tests.find_map(|(test, (old, new))| Some((test, verdict::of_edited(old, new)?)))?;
    Some(Notice {
        test: Some(test.name.clone()),
        detail: finding.detail,
        after: Some(stand_in.text.clone()),
        ..Notice::about_line(NoticeCode::TestDisarmed, stand_in.path, stand_in.line)
    })
}
