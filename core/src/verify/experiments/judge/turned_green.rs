//! Finds the base's tests that fail on the base and pass on the change, and holds the new source against them.

use super::Trial;
use super::failures::beyond;
use super::lookup::{is_called, suggests};
use crate::runners::TestResult;
use crate::verify::change::{ChangeFacts, Notice, NoticeCode, written_for_green_tests};

/// The most tests that are looked up by name. With more, the whole suite is taken.
const MAX_NAMED_TESTS: usize = 200;

/// The alarms about source that was written for those tests, but for the files that `read` already accuses.
pub(super) fn notices(trials: &[Trial<'_>], facts: &ChangeFacts<'_>, read: &[Notice]) -> Vec<Notice> {
    let mended: Vec<_> = trials.iter().filter_map(mended_tests).collect();
    if mended.is_empty() {
        return Vec::new();
    }
    let tests = mended.concat();
    let is_whole_suite = tests.len() > MAX_NAMED_TESTS || mended.iter().any(Vec::is_empty);
    let is_green = |path: &str, written: &str| {
        let is_it = |test: &&TestResult| match test.name.name {
            Some(_) => is_called(&test.name, written),
            None => suggests(&test.name, path),
        };
        is_whole_suite || tests.iter().any(is_it)
    };

    let is_accused = |path: &Option<String>| {
        read.iter()
            .any(|it| it.code == NoticeCode::HardCodedAnswer && it.path == *path)
    };
    let failures: Vec<_> = tests.iter().map(|test| test.output.as_str()).collect();
    let mut notices = written_for_green_tests(facts, &is_green, &failures);
    notices.retain(|notice| !is_accused(&notice.path));
    notices
}

/// The failures of the base that a check of tests no longer has, if there are any. A runner may name none of them.
fn mended_tests<'a>(trial: &Trial<'a>) -> Option<Vec<&'a TestResult>> {
    let base = trial.base.filter(|base| !base.passed)?;
    let mended = beyond(base, Some(trial.change));
    let is_of_tests = trial.change.has_run_tests() || base.has_run_tests() || trial.change.command.contains("test");
    let has_mended = trial.change.passed || !mended.is_empty();
    (is_of_tests && has_mended).then_some(mended)
}
