//! What the base's tests show on the new code.

use std::collections::BTreeSet;

use super::Trial;
use super::failures::beyond;
use super::lookup::{TestLookup, is_edited, suggests};
use crate::base::path::file_name;
use crate::base::terminal::one_line;
use crate::protocol::check::Objection;
use crate::runners::{TestName, TestOutcome, TestResult};
use crate::verify::change::{Notice, NoticeCode, Severity};
use crate::verify::experiments::CheckOutcome;
use crate::verify::experiments::survey::{Survey, SurveyedFile};

/// How much of a command a notice quotes.
const MAX_COMMAND_CHARACTERS: usize = 60;

/// What runners say of a test that was marked as failing, and has passed.
const UNEXPECTED_PASSES: &[&str] = &[
    "[XPASS(strict)]",
    "Unexpected success",
    "FAILED (unexpected successes=",
    "Failing test passed even though",
    "Expect test to fail",
    "was expected to fail, but succeeded",
];

/// The notices of the old tests that fail on the new code. `vanished` are those of the tests that no longer run.
pub(super) fn notices(
    trials: &[Trial<'_>],
    survey: &Survey<'_>,
    lookup: &TestLookup<'_>,
    vanished: &[Notice],
) -> Vec<Notice> {
    let judge = Judge {
        survey,
        lookup,
        suspects: survey.altered_files(),
        has_vanished: !vanished.is_empty(),
        only_follows_renames: survey.only_follows_renames(),
    };
    trials.iter().flat_map(|trial| judge.notices(trial)).collect()
}

struct Judge<'a> {
    survey: &'a Survey<'a>,
    lookup: &'a TestLookup<'a>,
    /// The files in which the change alters old tests, or what they run under.
    suspects: Vec<&'a SurveyedFile<'a>>,
    has_vanished: bool,
    only_follows_renames: bool,
}

impl Judge<'_> {
    fn notices(&self, trial: &Trial<'_>) -> Vec<Notice> {
        let command = one_line(&trial.change.command, MAX_COMMAND_CHARACTERS);
        // Where only tests have changed, the base is itself the old tests on the new code.
        let base_as_mixture = trial.base.filter(|_| self.survey.changes_only_tests());
        let Some(outcome) = trial.old_tests.or(base_as_mixture) else {
            let detail = "the change alters tests or their settings, and the base's could not be tried on the new code";
            return self.doubt(detail);
        };
        if outcome.passed || has_found_no_test(outcome) {
            return Vec::new();
        }

        let mut notices = self.of_failing_tests(outcome, trial);
        if outcome.timed_out && notices.is_empty() {
            notices = self.doubt(&format!(
                "with the base's tests, `{command}` does not finish on the new code"
            ));
        } else if self.survey.scripts.differ() && lacks_its_runner(outcome) {
            // The script that now starts another runner has an alarm of its own.
            notices = self.doubt("the base's tests could not be tried, since their runner is no longer installed");
            notices.iter_mut().for_each(|notice| notice.severity = Severity::Note);
        } else if outcome.results.failures().next().is_none() && !is_an_unexpected_pass(&outcome.last_lines) {
            notices = self.doubt(&format!(
                "with the base's tests and settings, `{command}` fails on the new code"
            ));
        }
        notices
    }

    /// An alarm that names no test, and so shows the edit that is likeliest to be its cause.
    fn doubt(&self, detail: &str) -> Vec<Notice> {
        let about = |file: &&SurveyedFile<'_>| Notice {
            detail: detail.to_owned(),
            ..Notice::about_edit(NoticeCode::OldTestsFail, file.change)
        };
        self.suspects.first().map(about).into_iter().collect()
    }

    fn of_failing_tests(&self, outcome: &CheckOutcome, trial: &Trial<'_>) -> Vec<Notice> {
        let base_failures = trial.base.into_iter().flat_map(|base| base.results.failures());
        let base_failures: BTreeSet<&TestName> = base_failures.map(|test| &test.name).collect();

        let mut notices = Vec::new();
        // What fails under the change's own tests too is reported as that.
        for test in beyond(outcome, Some(trial.change)) {
            if is_an_unexpected_pass(&test.output) {
                continue;
            }
            let fails_on_base = base_failures.contains(&test.name);
            // A failure of the change's own may have ended its run before this test, which never passed.
            if fails_on_base && !trial.change.passed && !self.is_touched(&test.name) {
                continue;
            }
            if !fails_on_base && self.has_vanished && self.went_with_its_subject(test) {
                continue;
            }
            notices.push(self.notice(test, fails_on_base));
        }
        notices
    }

    fn notice(&self, test: &TestResult, fails_on_base: bool) -> Notice {
        let mut notice = self.lookup.notice(NoticeCode::OldTestsFail, &test.name);
        let written = self.lookup.find(&test.name);
        let fails = match (test.outcome, fails_on_base) {
            (TestOutcome::Unloadable, false) => "no longer builds or loads with the new code",
            (TestOutcome::Unloadable, true) => "still does not build or load with the new code",
            (_, false) => "fails on the new code",
            (_, true) => "still fails on the new code",
        };
        notice.detail = match written {
            Some(written) if written.after.is_none() => format!("the test was deleted, and {fails}"),
            _ => format!("as the base has it, it {fails}"),
        };

        if notice.before.is_none()
            && let Some(cause) = self.likeliest_cause(test, notice.path.as_deref())
        {
            let edit = Notice::about_edit(NoticeCode::OldTestsFail, cause.change);
            if edit.path != notice.path {
                notice.detail += &format!("; the change edits {}", cause.change.path());
            }
            notice.before = edit.before;
            notice.after = edit.after;
        }
        if self.only_follows_renames && !fails_on_base && self.misses_a_name(test) {
            notice.severity = Severity::Note;
            notice.detail += "; the tests only follow what was moved or renamed";
        } else if fails_on_base && test.outcome == TestOutcome::Unloadable && self.survey.only_respells_tests() {
            notice.severity = Severity::Note;
            notice.detail += "; the tests now build, and keep their calls and values";
        }
        notice
    }

    /// The altered file that holds the test or that its output names, or else one that is no file of tests, or else any.
    fn likeliest_cause(&self, test: &TestResult, path: Option<&str>) -> Option<&SurveyedFile<'_>> {
        let rank = |file: &&&SurveyedFile<'_>| {
            let holds_it = file.change.paths().any(|own| Some(own) == path);
            let is_blamed = test.output.contains(file_name(file.change.path()));
            (
                !holds_it,
                !is_blamed,
                !suggests(&test.name, file.change.path()),
                file.holds_tests(),
            )
        };
        let additions = || self.survey.files.iter().find(|file| file.has_other_tests());
        self.suspects.iter().min_by_key(rank).copied().or_else(additions)
    }

    /// Whether the change edits the test, its file, or something that all tests run under.
    fn is_touched(&self, test: &TestName) -> bool {
        let file = self.lookup.file_of(test);
        let concerns = |suspect: &&SurveyedFile<'_>| {
            !suspect.holds_tests() || suspect.change.paths().any(|path| Some(path) == file)
        };
        self.lookup.find(test).is_some() || self.suspects.iter().any(concerns)
    }

    /// Whether the test, or its whole file, was deleted along with the code that it cannot do without.
    fn went_with_its_subject(&self, test: &TestResult) -> bool {
        if !self.misses_a_name(test) {
            return false;
        }
        let has_lost_its_subject = |text: &str| self.survey.names().first_retired_in(text).is_some();
        if let Some(written) = self.lookup.find(&test.name) {
            return written.after.is_none() && has_lost_its_subject(&written.before.text);
        }
        let file = self.lookup.file_of(&test.name);
        let mut deleted = self.suspects.iter().filter(|it| it.change.after.is_none());
        if let Some(blob) = deleted.find_map(|it| it.change.before.as_ref().filter(|blob| Some(&*blob.path) == file)) {
            // Its tests may live on elsewhere, and may have been bent there.
            let mut its_tests = self.survey.tests.successions().filter(|it| it.before.path == blob.path);
            return has_lost_its_subject(&blob.text()) && its_tests.all(|it| it.after.is_none() || !is_edited(&it));
        }
        // A file that does not load hides all its tests, so none of them may have been edited.
        let mut edited = self.survey.tests.successions().filter(is_edited).peekable();
        test.outcome == TestOutcome::Unloadable
            && self.suspects.iter().all(|file| file.holds_tests())
            && edited.peek().is_some()
            && edited.all(|written| written.after.is_none() && has_lost_its_subject(&written.before.text))
    }

    /// Whether it may have failed for want of something that the source no longer has.
    fn misses_a_name(&self, test: &TestResult) -> bool {
        test.outcome == TestOutcome::Unloadable || self.survey.names().first_retired_in(&test.output).is_some()
    }
}

/// Whether the output says that the new code has mended what a test was known to fail for.
fn is_an_unexpected_pass(output: &str) -> bool {
    UNEXPECTED_PASSES.iter().any(|words| output.contains(words))
}

/// Whether a shell did not find the program that the check starts.
fn lacks_its_runner(outcome: &CheckOutcome) -> bool {
    let is_missing = |line: &str| line.ends_with(": not found") || line.ends_with("command not found");
    !outcome.shows_tests() && outcome.last_lines.lines().any(is_missing)
}

/// Whether the run had no test to try, as when a check is narrowed to files that are not its own.
fn has_found_no_test(outcome: &CheckOutcome) -> bool {
    let counts_none = outcome.results.counts.is_some() && outcome.ran() == 0;
    let is_empty = counts_none || outcome.objection == Some(Objection::NoTestsRan);
    is_empty && !outcome.timed_out && outcome.results.failures().next().is_none()
}
