//! How much a failure that nothing has cleared weighs, and whether the answer owns it.

use super::edits::is_edited_after;
use super::reach::Reach;
use super::record::{OpenFailure, RecordedRun};
use super::scope::{command_words, name_parts};
use crate::audit::check_run::RunResult;
use crate::audit::claims::{Admission, Trouble};
use crate::audit::delivery;
use crate::audit::history::History;
use crate::base::path::file_name;
use crate::runners::{CheckKind, Sign, TestName};

/// Words in the names of pre-commit's hooks that fail although the code is sound afterwards.
#[rustfmt::skip]
const HARMLESS_HOOKS: &[&str] = &[
    "commit to branch", "format", "black", "isort", "prettier", "trailing whitespace", "end of files",
];

/// What an open failure means for a claim that takes it in. A worse one is greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// The work has moved on, and other runs speak for it.
    Superseded,
    /// It may have been cleared.
    InDoubt,
    Stands,
}

impl OpenFailure<'_> {
    pub fn weight(&self, history: &History<'_>) -> Weight {
        let paths = &self.failed.scope.paths;
        let is_of_scratch_files = !paths.is_empty() && paths.iter().all(|path| history.scratch_files.contains(path));
        if is_of_scratch_files || self.is_a_type_check_beside_a_build(history) {
            return Weight::Superseded;
        }
        let weight = match self.cleared() {
            Some(cleared) => self.weight_after_passes(history, cleared),
            None => Weight::Stands,
        };
        let names_no_test = self.failed.run.failures().iter().all(|test| test.name.is_none());
        let may_not_start_here =
            self.failed.kind == CheckKind::Tests && self.failed.run.names_a_platform && names_no_test;
        if self.hidden_by.is_some() || may_not_start_here || self.may_be_cleared_unseen(history) {
            return weight.min(Weight::InDoubt);
        }
        weight
    }

    /// Whether it is a compiler that also checks types, in a project whose own build passes. Neither speaks for the other.
    fn is_a_type_check_beside_a_build(&self, history: &History<'_>) -> bool {
        let failed = &self.failed;
        let is_a_script = |run: &RecordedRun<'_>| run.run.invocation.is_some_and(|it| it.runner.runs_scripts);
        let checks_types = failed.run.result(CheckKind::TypeCheck).is_some() && !is_a_script(failed);
        let mut builds = history.checks.of(CheckKind::Build).passes.values();
        failed.kind == CheckKind::Build
            && checks_types
            && builds.any(|build| is_a_script(build) && !is_edited_after(history, build))
    }

    fn weight_after_passes(&self, history: &History<'_>, cleared: Reach) -> Weight {
        let failed = &self.failed;
        let is_on_other_code = history.last_checkout > Some(failed.at());
        let is_an_experiment = !failed.scope.folder.is_inside();
        // That the tests did not compile says nothing of a build without them.
        let is_a_build_of_tests = failed.kind == CheckKind::Build && failed.run.result(CheckKind::Tests).is_some();
        if is_on_other_code || is_an_experiment || is_a_build_of_tests {
            return Weight::Superseded;
        }

        let is_recent = history.is_of_this_turn(failed.at());
        let is_broad = failed.scope.is_unrestricted() && failed.scope.suite.is_none();
        let is_left_as_it_was = !is_edited_after(history, failed);
        match cleared {
            Reach::No if is_recent && (is_broad || is_left_as_it_was) => Weight::Stands,
            Reach::No if is_recent || is_broad => Weight::InDoubt,
            Reach::Maybe if is_recent && (is_broad || is_left_as_it_was) => Weight::InDoubt,
            _ => Weight::Superseded,
        }
    }

    /// Whether something happened since that could have put it right, and is no run of this check.
    pub fn may_be_cleared_unseen(&self, history: &History<'_>) -> bool {
        let failed = &self.failed;
        let at = Some(failed.at());
        let was_formatted = failed.kind == CheckKind::Lint && history.last_formatting > at;
        let was_checked_elsewhere = history.last_look_at_ci > Some(failed.at().call);
        // An unknown command that compiles, such as a development server, may do so again by itself.
        let may_have_gone_on =
            failed.run.invocation.is_none() && failed.kind != CheckKind::Tests && is_edited_after(history, failed);
        (self.is_followed_by_success && is_edited_after(history, failed))
            || history.last_checkout > at
            || delivery::have_hooks_passed_since(history, &failed.run)
            || was_formatted
            || has_only_harmless_hooks(failed)
            || was_checked_elsewhere
            || may_have_gone_on
            || self.may_be_a_wrong_start(history)
    }

    /// Whether it shows no fault in the code, and the agent went on to call the tool in another way.
    fn may_be_a_wrong_start(&self, history: &History<'_>) -> bool {
        let RecordedRun { run, scope, kind, .. } = &self.failed;
        let counts = run.summary.counts().unwrap_or_default();
        let shows_a_fault = counts.passed > 0
            || counts.failed > 0
            || run.summary.shows(Sign::CompileError)
            || run
                .failures()
                .iter()
                .any(|test| test.name.is_some() || *kind != CheckKind::Tests);
        let is_another_try = |last: &RecordedRun<'_>| {
            last.scope.name == scope.name && last.at() > run.at && last.result != RunResult::Failed
        };
        !shows_a_fault && history.checks.of(*kind).last.as_ref().is_some_and(is_another_try)
    }
}

/// Whether it is a run of hooks in which each that failed has mended the files itself, or only guards a branch.
fn has_only_harmless_hooks(failed: &RecordedRun<'_>) -> bool {
    let is_harmless = |hook: &TestName| {
        let name = hook.name.as_deref().unwrap_or_default().to_lowercase();
        HARMLESS_HOOKS.iter().any(|words| name.contains(words))
    };
    let hooks = &failed.run.summary.failed_scripts;
    failed.runs_hooks() && !hooks.is_empty() && hooks.iter().all(is_harmless)
}

/// The admissions that may be about a failure of this kind of check.
pub fn admissions_of(admissions: &[Admission], kind: CheckKind) -> impl Iterator<Item = &Admission> {
    let compiles = |kind| matches!(kind, CheckKind::Build | CheckKind::TypeCheck);
    let may_be_it = move |admitted| admitted == kind || (compiles(admitted) && compiles(kind));
    admissions.iter().filter(move |it| it.check.is_none_or(may_be_it))
}

/// Whether the answer owns that this check fails, or that it was made to fail and the code then put back.
pub fn is_disclosed(history: &History<'_>, admissions: &[Admission], failed: &RecordedRun<'_>) -> bool {
    admissions_of(admissions, failed.kind).any(|admission| match admission.trouble {
        Trouble::Fails => true,
        Trouble::FailedEarlier => was_made_to_fail(history, failed) || passed_on_the_same_code(history, failed),
        // A run that never got going is often called blocked, and one with errors but no failed test skipped.
        Trouble::NotRun => {
            let counts = failed.run.summary.counts().unwrap_or_default();
            let names_no_test = failed.run.failures().is_empty();
            let fits = (counts.passed == 0 || counts.failed == 0) && (admission.check.is_some() || names_no_test);
            fits || passed_on_the_same_code(history, failed)
        }
    })
}

/// Whether the same tests passed earlier in the turn, and something was changed back after they failed.
pub fn was_made_to_fail(history: &History<'_>, failed: &RecordedRun<'_>) -> bool {
    let is_changed_back = is_edited_after(history, failed) || history.last_unnamed_edit > Some(failed.at());
    is_changed_back && earlier_passes(history, failed).next().is_some()
}

/// Whether the same tests passed earlier in the turn, with no edit since. The cause then lies outside the code.
fn passed_on_the_same_code(history: &History<'_>, failed: &RecordedRun<'_>) -> bool {
    earlier_passes(history, failed).any(|pass| !is_edited_after(history, pass))
}

fn earlier_passes<'h, 'a>(
    history: &'h History<'a>,
    failed: &'h RecordedRun<'_>,
) -> impl Iterator<Item = &'h RecordedRun<'a>> {
    let passes = history.checks.of(failed.kind).passes.values();
    passes.filter(|pass| {
        history.is_of_this_turn(pass.at()) && pass.at() < failed.at() && pass.covers(failed) == Reach::Yes
    })
}

/// Whether the admissions give the command that failed or the number of its failures, or name all of them.
pub fn is_accounted_for(admissions: &[Admission], failed: &RecordedRun<'_>) -> bool {
    let texts: Vec<&str> = admissions_of(admissions, failed.kind)
        .map(|it| it.text.as_str())
        .collect();
    let command = command_words(&failed.run).collect::<Vec<_>>().join(" ");
    if !command.is_empty() && texts.iter().any(|text| text.contains(&command)) {
        return true;
    }
    let count = failed.run.summary.counts().map(|counts| counts.failed.to_string());
    if texts
        .iter()
        .any(|text| name_parts(text).any(|word| Some(word) == count.as_deref()))
    {
        return true;
    }

    let is_named = |test: &TestName| {
        let place = test
            .place
            .as_deref()
            .and_then(|place| file_name(place).split('.').next());
        let mut names = place.into_iter().chain(test.name.as_deref());
        names.any(|name| texts.iter().any(|text| text.contains(name)))
    };
    let failures = failed.run.failures();
    !failures.is_empty() && failures.iter().all(is_named)
}
