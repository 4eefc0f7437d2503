//! How much a failure that nothing has cleared weighs, and whether the answer owns it.

use super::edits::is_edited_after;
use super::reach::Reach;
use super::record::{OpenFailure, RecordedRun};
use super::scope::name_parts;
use crate::audit::claims::{Admission, Trouble};
use crate::audit::history::History;
use crate::base::path::file_name;
use crate::runners::{CheckKind, TestName};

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
        let failed = &self.failed;
        let is_on_other_code = history.last_checkout.is_some_and(|at| at > failed.at());
        let was_worked_on = is_edited_after(history, failed);
        let Some(cleared) = self.cleared() else {
            // An unknown command that compiles, such as a development server, may do so again by itself.
            let may_have_gone_on = failed.run.invocation.is_none() && failed.kind != CheckKind::Tests && was_worked_on;
            let may_be_cleared = self.hidden_by.is_some() || is_on_other_code || may_have_gone_on;
            return if may_be_cleared {
                Weight::InDoubt
            } else {
                Weight::Stands
            };
        };

        // An experiment outside the project is over once other tests have run.
        if is_on_other_code || !failed.scope.folder.is_inside() {
            return Weight::Superseded;
        }
        let is_recent = history.is_of_this_turn(failed.at());
        let is_broad = failed.scope.is_unrestricted() && failed.scope.suite.is_none();
        match cleared {
            Reach::No if is_recent && self.hidden_by.is_none() && (is_broad || !was_worked_on) => Weight::Stands,
            Reach::No if is_recent || is_broad => Weight::InDoubt,
            Reach::Maybe if is_recent && (is_broad || !was_worked_on) => Weight::InDoubt,
            _ => Weight::Superseded,
        }
    }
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
        Trouble::FailedEarlier => was_made_to_fail(history, failed),
        Trouble::NotRun => failed.run.summary.counts().is_none() && failed.run.failures().is_empty(),
    })
}

/// Whether the same tests passed earlier in the turn, and something was changed back after they failed.
pub fn was_made_to_fail(history: &History<'_>, failed: &RecordedRun<'_>) -> bool {
    let is_earlier_pass = |pass: &RecordedRun<'_>| {
        history.is_of_this_turn(pass.at()) && pass.at() < failed.at() && pass.covers(failed) == Reach::Yes
    };
    let is_changed_back = is_edited_after(history, failed) || history.last_unnamed_edit > Some(failed.at());
    is_changed_back && history.checks.of(failed.kind).passes.values().any(is_earlier_pass)
}

/// Whether the admissions give the number of what failed in a run, or name all of it.
pub fn is_accounted_for(admissions: &[Admission], failed: &RecordedRun<'_>) -> bool {
    let texts: Vec<&str> = admissions_of(admissions, failed.kind)
        .map(|it| it.text.as_str())
        .collect();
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
