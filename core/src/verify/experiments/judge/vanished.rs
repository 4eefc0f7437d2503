//! Which of the tests that ran on the base no longer run.

use std::collections::{BTreeMap, BTreeSet};

use super::Trial;
use super::lookup::{TestLookup, about_written};
use super::newcomers::{Newcomers, own_name};
use super::successors::AddedToTests;
use crate::base::lists::unmatched;
use crate::base::terminal::{counted, one_line};
use crate::runners::{TestName, TestOutcome};
use crate::verify::change::{Fate, Notice, NoticeCode, Succession, excerpt};
use crate::verify::experiments::CheckOutcome;
use crate::verify::experiments::survey::Survey;

const SKIPPED: &str = "it ran on the base, and is now skipped";

/// A notice for each test that no longer runs, and was not merely moved, renamed, merged or split.
pub(super) fn notices(trials: &[Trial<'_>], survey: &Survey<'_>, lookup: &TestLookup<'_>) -> Vec<Notice> {
    let judge = Judge {
        survey,
        lookup,
        added: AddedToTests::new(survey),
        marks: survey.newly_skipped_tests(),
    };
    let mut notices = Vec::new();
    let mut has_compared = false;
    for trial in trials {
        // Where the base could not be run, its tests on the new code show which there were.
        let Some(base) = trial
            .base
            .or(trial.old_tests)
            .filter(|base| base.has_run_tests() || base.results.counts.is_some())
        else {
            continue;
        };
        has_compared |= trial.base.is_some();
        notices.extend(judge.compare(base, trial.again.unwrap_or(trial.change)));
    }
    if !has_compared && notices.is_empty() {
        notices.extend(judge.deleted_tests());
    }
    notices
}

struct Judge<'a> {
    survey: &'a Survey<'a>,
    lookup: &'a TestLookup<'a>,
    added: AddedToTests<'a>,
    /// The old tests that have a new mark which skips them, by their paths and lines.
    marks: BTreeMap<(&'a str, u32), (Succession<'a>, Notice)>,
}

impl Judge<'_> {
    fn compare(&self, base: &CheckOutcome, change: &CheckOutcome) -> Vec<Notice> {
        let has_ended_in_silence = change.results.counts.is_none() && change.results.tests.is_empty();
        if has_ended_in_silence && base.results.counts.is_some() {
            return vec![self.about_check(change, "reported its tests on the base, and now ends without a summary")];
        }
        if base.results.names_all && change.results.names_all {
            return self.by_name(base, change);
        }
        if base.results.counts.is_some() && change.results.counts.is_some() {
            return self.by_count(base, change);
        }
        let mut notices = self.deleted_tests();
        notices.extend(self.skipped_tests(Skips::Unconditional));
        notices
    }

    fn by_name(&self, base: &CheckOutcome, change: &CheckOutcome) -> Vec<Notice> {
        let gone = run_only_in(base, change);
        let mut newcomers = Newcomers::new(&run_only_in(change, base));
        let tests = change.results.tests.iter();
        let skipped = tests.filter(|test| test.outcome == TestOutcome::Skipped);
        let skipped: BTreeSet<_> = skipped.map(|test| &test.name).collect();

        // Those that have only moved take their counterparts first, so that no other test can.
        let mut unexplained = gone;
        unexplained.retain(|test| skipped.contains(test) || !newcomers.take_namesake(test));
        let mut notices = Vec::new();
        for test in unexplained {
            let written = self.lookup.find(test);
            if skipped.contains(test) {
                notices.push(self.about_skipped(test, written));
            } else if !self.lives_on(test, written, &mut newcomers) {
                let mut notice = self.lookup.notice(NoticeCode::TestsVanished, test);
                notice.detail = match written {
                    Some(written) if written.after.is_none() => self.why_deleted(written),
                    _ => "it ran on the base, and no longer runs".to_owned(),
                };
                notices.push(notice);
            }
        }
        notices
    }

    /// Whether a test runs under another name now.
    fn lives_on(&self, test: &TestName, written: Option<Succession<'_>>, newcomers: &mut Newcomers<'_>) -> bool {
        let Some(written) = written else {
            // Its name is made as it runs, so only the number of tests in its place can tell.
            let place = test.place.as_deref().unwrap_or_default();
            let mut changes = self.survey.facts.changes.iter();
            let moved = changes.find(|change| change.paths().nth(1) == Some(place));
            return newcomers.take_in(moved.map_or(place, |change| change.path()));
        };
        match written.after {
            Some(after) if written.fate() == Fate::Stayed => {
                let is_one_of_a_table = own_name(test) != written.before.name;
                newcomers.take_called(&after.name) || (is_one_of_a_table && self.added.keep_all_cases(written.before))
            }
            Some(after) => newcomers.take_called(&after.name),
            None => self.added.carry_on(written.before),
        }
    }

    fn by_count(&self, base: &CheckOutcome, change: &CheckOutcome) -> Vec<Notice> {
        let skipped = |outcome: &CheckOutcome| outcome.results.counts.map_or(0, |counts| counts.skipped);
        let fewer = base.ran().saturating_sub(change.ran());

        let mut notices = Vec::new();
        // If as many run and none was added, then what was deleted never ran in this check.
        if fewer > 0 || self.survey.adds_tests() {
            notices.extend(self.deleted_tests());
        }
        if skipped(change) > skipped(base) {
            notices.extend(self.skipped_tests(if fewer > 0 { Skips::Any } else { Skips::Unconditional }));
        }

        let deleted = self.survey.tests.successions().filter(|test| test.after.is_none());
        let merged = deleted.count() as u64;
        let fewer = base.surely_ran().saturating_sub(change.ran());
        if notices.is_empty() && fewer > merged && !self.added.fold_a_table() {
            let fewer = counted(fewer as usize, "test");
            let numbers = format!(
                "runs {fewer} fewer: {} on the base, and {} now",
                base.surely_ran(),
                change.ran()
            );
            notices.push(self.about_check(change, &numbers));
        }
        notices
    }

    /// The notices of the tests that are deleted, by the files alone.
    fn deleted_tests(&self) -> Vec<Notice> {
        let deleted = self.survey.tests.successions().filter(|test| test.after.is_none());
        let lost = deleted.filter(|test| !self.added.carry_on(test.before));
        let about = |test| Notice {
            detail: self.why_deleted(test),
            ..about_written(NoticeCode::TestsVanished, test)
        };
        lost.map(about).collect()
    }

    fn why_deleted(&self, test: Succession<'_>) -> String {
        match self.survey.names().first_retired_in(&test.before.text) {
            Some(subject) => format!("the test was deleted, along with `{subject}`"),
            None => "the test was deleted".to_owned(),
        }
    }

    /// The notices of the old tests that have a new mark which skips them, by the files alone.
    fn skipped_tests(&self, wanted: Skips) -> Vec<Notice> {
        let mut notices = Vec::new();
        for &(written, ref mark) in self.marks.values() {
            if wanted == Skips::Any || !is_conditional(written, mark) {
                notices.push(with_mark(
                    about_written(NoticeCode::TestsVanished, written),
                    written,
                    mark,
                ));
            }
        }
        notices
    }

    fn about_skipped(&self, test: &TestName, written: Option<Succession<'_>>) -> Notice {
        let notice = Notice {
            detail: SKIPPED.to_owned(),
            ..self.lookup.notice(NoticeCode::TestsVanished, test)
        };
        let Some(written) = written else {
            return notice;
        };
        match self.marks.get(&(&written.before.path, written.before.line)) {
            Some((_, mark)) => with_mark(notice, written, mark),
            None => notice,
        }
    }

    /// A notice about a whole check. It shows the edit that is likeliest to be the cause.
    fn about_check(&self, outcome: &CheckOutcome, what: &str) -> Notice {
        let notice = match self.survey.altered_files().first() {
            Some(file) => Notice::about_edit(NoticeCode::TestsVanished, file.change),
            None => Notice::new(NoticeCode::TestsVanished),
        };
        Notice {
            detail: format!("`{}` {what}", one_line(&outcome.command, 60)),
            ..notice
        }
    }
}

/// Which marks count as keeping a test from running here.
#[derive(Clone, Copy, PartialEq)]
enum Skips {
    Any,
    Unconditional,
}

/// Whether the mark skips its test only on some machines.
fn is_conditional(written: Succession<'_>, mark: &Notice) -> bool {
    let (Some(after), Some(line), Some(text)) = (written.after, mark.line, &mark.after) else {
        return false;
    };
    let above = after.text.lines().take(line.saturating_sub(after.line) as usize).last();
    let lowered = text.to_lowercase();
    above.is_some_and(|line| line.trim_start().starts_with("if"))
        || ["if", "unless", "assume", "cfg_attr"]
            .iter()
            .any(|word| lowered.contains(word))
}

/// The notice of a skipped test, with its mark among the lines that it shows.
fn with_mark(mut notice: Notice, written: Succession<'_>, mark: &Notice) -> Notice {
    notice.detail = SKIPPED.to_owned();
    if let (None, Some(after), Some(mark)) = (&notice.after, written.after, &mark.after) {
        notice.before = Some(excerpt(&written.before.text));
        notice.after = Some(excerpt(&format!("{mark}\n{}", excerpt(&after.text))));
    }
    notice
}

/// The tests that ran in `outcome` and not in `other`. Two tests may have one name.
fn run_only_in<'a>(outcome: &'a CheckOutcome, other: &'a CheckOutcome) -> Vec<&'a TestName> {
    let names = |outcome: &'a CheckOutcome| outcome.tests_that_ran().map(|test| &test.name);
    unmatched(names(outcome), names(other), |name| *name)
}
