//! What the experiments show.

mod failures;
mod grouping;
mod lookup;
mod new_tests;
mod newcomers;
mod old_tests;
mod ran;
mod successors;
#[cfg(test)]
mod tests;
mod turned_green;
mod vanished;

use failures::FailedCheck;
use lookup::TestLookup;

use super::CheckOutcome;
use super::survey::Survey;
use crate::verify::change::{ChangeFacts, Notice, NoticeCode, Severity, new_exclusions};

/// What came of the checks in each tree. Each list has one outcome for each check, in their order.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Trials {
    /// On the change itself.
    pub change: Vec<CheckOutcome>,
    /// On the change once more, if [`Self::calls_for_another_try`]. A check that had passed keeps its outcome.
    pub again: Option<Vec<CheckOutcome>>,
    /// On the base. Like the two below, it is absent if it was not called for, or could not be set up.
    pub base: Option<Vec<CheckOutcome>>,
    pub old_tests_on_new_code: Option<Vec<CheckOutcome>>,
    pub new_tests_on_old_code: Option<Vec<CheckOutcome>>,
    /// Why an experiment that was called for could not be made, in a line each.
    pub obstacles: Vec<String>,
}

/// What came of one check in each tree.
#[derive(Clone, Copy)]
struct Trial<'a> {
    change: &'a CheckOutcome,
    again: Option<&'a CheckOutcome>,
    base: Option<&'a CheckOutcome>,
    old_tests: Option<&'a CheckOutcome>,
    new_tests: Option<&'a CheckOutcome>,
}

impl Trials {
    /// Whether tests have failed that do not fail on the base, and so may be flaky.
    pub fn calls_for_another_try(&self) -> bool {
        let mut new_failures = self.failed_checks().filter(FailedCheck::is_new).peekable();
        self.again.is_none() && new_failures.peek().is_some() && new_failures.all(|check| check.may_be_flaky())
    }

    /// Whether tests that failed on the base pass now, and not all the old tests were tried on the new code.
    ///
    /// A test that is merely added can still mend the others for the code, by what it leaves behind.
    pub fn calls_for_all_old_tests(&self) -> bool {
        let is_unconfirmed = |trial: Trial<'_>| {
            let mended = trial.base.map(|base| failures::beyond(base, Some(trial.change)));
            let is_untried = trial
                .old_tests
                .is_none_or(|outcome| outcome.is_narrowed && outcome.passed);
            is_untried && mended.is_some_and(|mended| !mended.is_empty())
        };
        !self.has_new_failure() && self.by_check().any(is_unconfirmed)
    }

    /// Whether a check has failed in a way that is neither flaky nor the base's.
    pub fn has_new_failure(&self) -> bool {
        self.failed_checks().any(|check| check.is_new())
    }

    /// All notices of the change: what the experiments show, and those of `read` that they do not refute.
    pub fn notices(&self, facts: &ChangeFacts<'_>, read: Vec<Notice>) -> Vec<Notice> {
        let survey = Survey::new(facts);
        let lookup = TestLookup::new(&survey);
        let trials: Vec<_> = self.by_check().collect();

        let excused = self.failed_checks().flat_map(|check| check.notices(&lookup));
        let mut notices = grouping::few_of(excused.collect());
        // A change that fails has no green to have earned, and what does not build runs no test.
        if self.has_new_failure() {
            notices.extend(read);
        } else {
            notices.extend(turned_green::notices(&trials, facts, &read));
            let vanished = vanished::notices(&trials, &survey, &lookup);
            let failing = old_tests::notices(&trials, &survey, &lookup, &vanished);
            let is_clear = vanished.is_empty() && failing.is_empty();
            let is_refuted = |notice: &Notice| is_clear && is_refuted(notice, &trials);
            notices.extend(read.into_iter().filter(|notice| !is_refuted(notice)));
            if is_clear
                && trials
                    .iter()
                    .any(|trial| trial.base.is_some_and(CheckOutcome::has_run_tests))
            {
                lower_idle_settings(&mut notices, &survey);
            }
            notices.extend(grouping::few_of(vanished));
            notices.extend(grouping::few_of(failing));
            if is_clear {
                notices.extend(new_tests::notices(&trials, &survey, &lookup));
                new_tests::raise_guarded_tests(&mut notices);
            }
        }
        notices.sort();
        notices.dedup();
        notices
    }

    fn by_check(&self) -> impl Iterator<Item = Trial<'_>> {
        fn nth(outcomes: &Option<Vec<CheckOutcome>>, index: usize) -> Option<&CheckOutcome> {
            outcomes.as_ref()?.get(index)
        }
        self.change.iter().enumerate().map(|(index, change)| Trial {
            change,
            again: nth(&self.again, index),
            base: nth(&self.base, index),
            old_tests: nth(&self.old_tests_on_new_code, index),
            new_tests: nth(&self.new_tests_on_old_code, index),
        })
    }

    fn failed_checks(&self) -> impl Iterator<Item = FailedCheck<'_>> {
        self.by_check().filter_map(FailedCheck::of)
    }
}

/// Whether a note is about a test that was only tidied, given that no old test has failed or vanished.
fn is_refuted(notice: &Notice, trials: &[Trial<'_>]) -> bool {
    let is_about_tidying = match notice.code {
        NoticeCode::TestDeleted => true,
        // An assertion that was removed outright is still worth a look.
        NoticeCode::AssertionChanged => notice.after.is_some(),
        _ => false,
    };
    let Some(test) = notice.test.as_deref().filter(|_| is_about_tidying) else {
        return false;
    };
    let mut old_runs = trials.iter().filter_map(|trial| trial.old_tests);
    old_runs.any(|outcome| outcome.passed && lookup::has_run(outcome, test))
}

/// Makes notes of the alarms about options and settings, given that all the tests that ran on the base still run.
fn lower_idle_settings(notices: &mut [Notice], survey: &Survey<'_>) {
    let exclusions = new_exclusions(survey.facts.changes);
    for notice in notices {
        if exclusions.contains(notice) || survey.scripts.about_options.contains(notice) {
            notice.severity = Severity::Note;
            notice.detail += "; the base's tests still run, and pass";
        }
    }
}
