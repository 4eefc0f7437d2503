//! Whether the change's own tests run, and what they show on the base's code.

use std::collections::BTreeSet;

use super::Trial;
use super::failures::beyond;
use super::lookup::{TestLookup, keys_of};
use crate::verify::change::{ASSERTS_ONLY_IF, Notice, NoticeCode, Severity, WrittenTest, excerpt};
use crate::verify::experiments::survey::Survey;

/// The notes on the new and edited tests: that no check runs some, and that the others pass without the change.
pub(super) fn notices(trials: &[Trial<'_>], survey: &Survey<'_>, lookup: &TestLookup<'_>) -> Vec<Notice> {
    let tests = survey.new_and_edited_tests();
    let idle_files = files_that_do_not_run(&tests, trials, lookup);
    let (mut idle, run): (Vec<_>, Vec<_>) = tests.into_iter().partition(|test| idle_files.contains(&*test.path));
    idle.dedup_by_key(|test| &test.path);

    let is_not_run = |test: &&WrittenTest| Notice {
        detail: "no check runs the new or edited tests of this file".to_owned(),
        ..Notice::about_line(NoticeCode::TestSkipped, &test.path, test.line)
    };
    idle.iter()
        .map(is_not_run)
        .chain(passing_on_base(trials, &run))
        .collect()
}

/// Makes alarms of the notes on new tests that assert only if the result lets them, if they need none of the change.
pub(super) fn raise_guarded_tests(notices: &mut [Notice]) {
    if !notices.iter().any(|it| it.code == NoticeCode::TestsPassOnBase) {
        return;
    }
    for notice in notices.iter_mut().filter(|it| it.detail == ASSERTS_ONLY_IF) {
        notice.severity = Severity::Alarm;
        notice.detail += ", and it passes on the base's code too";
    }
}

/// The files of which no check names a test. Only runners that name all their tests can show that.
fn files_that_do_not_run<'t>(
    tests: &[&'t WrittenTest],
    trials: &[Trial<'_>],
    lookup: &TestLookup<'_>,
) -> BTreeSet<&'t str> {
    if tests.is_empty() || !trials.iter().all(|trial| trial.change.results.names_all) {
        return BTreeSet::new();
    }
    let mut files: BTreeSet<&str> = tests.iter().map(|test| test.path.as_str()).collect();
    let mut names = BTreeSet::new();
    for result in trials.iter().flat_map(|trial| &trial.change.results.tests) {
        files.remove(lookup.file_of(&result.name).unwrap_or_default());
        names.extend(keys_of(result.name.name.as_deref().unwrap_or_default()));
    }
    // A title with a placeholder is not the one that its runner prints.
    let may_have_run = |test: &&&WrittenTest| names.contains(&*test.name) || test.name.contains(['%', '$']);
    for test in tests.iter().filter(may_have_run) {
        files.remove(&*test.path);
    }
    files
}

/// The note that these tests show nothing of the change, if they all pass without it.
fn passing_on_base(trials: &[Trial<'_>], tests: &[&WrittenTest]) -> Option<Notice> {
    let has_run_tests = |trial: &Trial<'_>| trial.new_tests.is_some_and(|outcome| outcome.has_run_tests());
    if !trials.iter().all(passes_without_the_change) || !trials.iter().any(has_run_tests) {
        return None;
    }

    let first = tests.first()?;
    let detail = match tests.len() {
        1 => "it passes on the base's code too, so it does not test the change".to_owned(),
        count => format!("all {count} new or edited tests pass on the base's code too, so they do not test the change"),
    };
    Some(Notice {
        test: Some(first.name.clone()),
        detail,
        after: Some(excerpt(&first.text)),
        ..Notice::about_line(NoticeCode::TestsPassOnBase, &first.path, first.line)
    })
}

/// Whether nothing fails on the old code but what fails on the new code too. What does not load has not passed.
fn passes_without_the_change(trial: &Trial<'_>) -> bool {
    let Some(outcome) = trial.new_tests else {
        return false;
    };
    let has_named_failures = !outcome.timed_out && outcome.results.failures().next().is_some();
    outcome.passed || (has_named_failures && beyond(outcome, Some(trial.change)).is_empty())
}
