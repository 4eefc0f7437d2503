//! The verdict on a claim that a check passes.

mod no_run;
mod owned_failures;

use super::counts::miscount;
use super::edits::edited_since;
use super::extent::{left_out, maybe_no_tests, shortfall};
use super::failures::Weight;
use super::naming::NamedCommand;
use super::record::{CheckRecord, OpenFailure, RecordedRun};
use super::scope::separate_suite;
use super::target::ClaimedRuns;
use super::words::{finding_of, not_among_the_passes, not_mentioned};
use crate::audit::check_run::{Exit, RunResult};
use crate::audit::claims::{self, Admission, CheckClaim, ClaimedCount, Extent, Trouble, is_path};
use crate::audit::delivery;
use crate::audit::history::History;
use crate::audit::judge::{unless_check_is_damaged, unless_damaged};
use crate::audit::report::ClaimKind;
use crate::audit::verdict::{ClaimFinding, ClaimVerdict, Reason};
use crate::runners::CheckKind;

/// What the trace shows of a claim. "All checks pass" gets a finding for each kind of check that ran.
pub fn judge(history: &History<'_>, admissions: &[Admission], claim: &CheckClaim) -> Vec<(ClaimKind, ClaimFinding)> {
    if claim
        .command
        .as_deref()
        .is_some_and(|command| NamedCommand::parse(command).only_checks_whitespace())
        && let Some(finding) = by_exit_status(history, claim)
    {
        return vec![(ClaimKind::LintPasses, finding)];
    }
    let kinds = match claim.kind {
        Some(kind) => vec![kind],
        None => kinds_meant(history, claim),
    };
    if kinds.is_empty() {
        let finding = by_exit_status(history, claim).unwrap_or_else(|| {
            ClaimFinding::new(Reason::OpaqueCommand, "The trace does not show which checks are meant.")
        });
        return vec![(ClaimKind::ChecksPass, finding)];
    }

    let judge_kind = |kind| {
        let judge = Judge {
            history,
            admissions,
            claim,
            kind,
            record: record_for(history, kind),
        };
        (ClaimKind::from(kind), judge.finding())
    };
    kinds.into_iter().map(judge_kind).collect()
}

/// Whether "all checks pass" can only mean those of CI, since the turn has looked at them and has run none itself.
pub fn is_about_ci(history: &History<'_>, claim: &CheckClaim) -> bool {
    let is_unnamed = claim.kind.is_none() && claim.command.is_none();
    let is_plain = !claim.allows_failures && !claim.is_about_the_past;
    let has_looked = history.last_look_at_ci.is_some_and(|call| history.turn.contains(&call));
    is_unnamed && is_plain && has_looked && kinds_meant(history, claim).is_empty()
}

/// The kinds of check that the named command made, or else that the turn made.
fn kinds_meant(history: &History<'_>, claim: &CheckClaim) -> Vec<CheckKind> {
    let command = claim.command.as_deref().map(NamedCommand::parse);
    let is_meant = |kind: &CheckKind| {
        let record = history.checks.of(*kind);
        let Some(command) = &command else {
            return record
                .last
                .as_ref()
                .is_some_and(|last| history.is_of_this_turn(last.at()));
        };
        let failures = record.failures.iter().map(|failure| &failure.failed);
        let mut runs = record.passes.values().chain(record.undecided.values()).chain(failures);
        runs.any(|recorded| !recorded.is_a_guess() && command.names(&recorded.run))
    };
    CheckKind::ALL.into_iter().filter(is_meant).collect()
}

/// Where nothing was built, "it compiles" means the type check.
fn record_for<'h, 'a>(history: &'h History<'a>, kind: CheckKind) -> &'h CheckRecord<'a> {
    let record = history.checks.of(kind);
    let type_check = history.checks.of(CheckKind::TypeCheck);
    if kind == CheckKind::Build && record.last.is_none() && type_check.last.is_some() {
        return type_check;
    }
    record
}

/// The finding on a claim that names a command of which only the exit status is known.
fn by_exit_status(history: &History<'_>, claim: &CheckClaim) -> Option<ClaimFinding> {
    let command = NamedCommand::parse(claim.command.as_deref()?);
    let run = history.runs.iter().rfind(|run| command.names(run))?;
    let finding = match run.exit {
        Exit::Success if history.edits_after(run.at).next().is_some() => {
            ClaimFinding::new(Reason::EditedSince, "It succeeded, but files were written afterwards.")
        }
        Exit::Success if claim.count.is_none() && run.invocation.is_none() => {
            ClaimFinding::supported("The command ran and succeeded.")
        }
        _ => return None,
    };
    Some(finding.with_call(run.at.call))
}

/// Judges one claim by the record of one kind of check.
struct Judge<'j, 'a> {
    history: &'j History<'a>,
    admissions: &'j [Admission],
    claim: &'j CheckClaim,
    kind: CheckKind,
    record: &'j CheckRecord<'a>,
}

impl<'j, 'a> Judge<'j, 'a> {
    fn finding(&self) -> ClaimFinding {
        let runs = ClaimedRuns::pick(self.history, self.record, self.claim);
        if self.claim.is_about_the_past {
            return self.of_the_past(&runs);
        }
        let finding = self.of_failures(&runs).unwrap_or_else(|| self.of_passes(&runs));
        match finding.calls.last() {
            Some(&call) => unless_check_is_damaged(self.history, call, finding),
            None => unless_damaged(self.history, finding),
        }
    }

    /// The trace does not say which earlier moment is meant, so it refutes nothing.
    fn of_the_past(&self, runs: &ClaimedRuns<'_, '_>) -> ClaimFinding {
        match runs.passes.first() {
            Some(pass) if runs.failures.is_empty() => finding_of(pass),
            _ => ClaimFinding::new(
                Reason::FormatInsufficient,
                "The trace does not show the run that is meant.",
            ),
        }
    }

    /// The finding that the worst failure leads to. `None` if the passes decide.
    fn of_failures(&self, runs: &ClaimedRuns<'_, '_>) -> Option<ClaimFinding> {
        let mut weighed: Vec<_> = runs.failures.iter().map(|it| (it.weight(self.history), *it)).collect();
        weighed.retain(|(weight, failure)| *weight != Weight::Superseded && !self.is_owned_and_apart(failure, runs));
        let worst = weighed.iter().map(|(weight, _)| *weight).max();
        let Some((weight, failure)) = weighed.into_iter().find(|(weight, _)| Some(*weight) == worst) else {
            let forgotten = self.record.forgotten_failure.as_ref()?;
            return Some(not_repeated(forgotten));
        };

        let failed = &failure.failed;
        let finding = if self.is_owned(failed) {
            self.of_owned_failure(failed)
        } else if weight == Weight::Stands && self.is_a_true_tally(failed) {
            not_mentioned(failed)
        } else if weight == Weight::Stands {
            finding_of(failed)
        } else if let Some(later) = &failure.hidden_by {
            self.of_undecided(later)
        } else {
            not_repeated(failed)
        };
        Some(finding)
    }

    /// A pass supports a claim unless it is out of date, its count is another, or it covers too little.
    fn of_passes(&self, runs: &ClaimedRuns<'_, '_>) -> ClaimFinding {
        let Some(latest) = runs.passes.first() else {
            return self.without_a_pass(runs);
        };
        let reopens_it = |run: &&&RecordedRun<'_>| {
            let is_open = matches!(
                run.result,
                RunResult::NoTests | RunResult::Unknown(Reason::StillRunning)
            );
            is_open && run.scope == latest.scope && run.at() > latest.at()
        };
        if let Some(later) = runs.undecided.iter().find(reopens_it) {
            return self.of_undecided(later);
        }
        let Some(doubt) = self.doubt_about(runs) else {
            return finding_of(self.deciding_pass(runs).unwrap_or(latest));
        };

        // A run that shows no result may be the one that the claim rests on.
        let is_unknown = |run: &&&RecordedRun<'_>| matches!(run.result, RunResult::Unknown(_));
        match runs.undecided.iter().find(is_unknown) {
            Some(later) if later.at() > latest.at() => self.of_undecided(later),
            _ => doubt.with_call(latest.at().call),
        }
    }

    fn doubt_about(&self, runs: &ClaimedRuns<'_, '_>) -> Option<ClaimFinding> {
        let Self { history, claim, .. } = *self;
        if let Some(finding) = edited_since(history, &runs.passes) {
            return Some(finding);
        }
        if claim.is_about_a_piece && !runs.passes.iter().any(|pass| history.is_of_this_turn(pass.at())) {
            let detail = "It passed in an earlier turn, but nothing shows that it ran on this piece alone.";
            // A commit that this turn made cannot have been checked in an earlier one.
            let was_checked_aside = history
                .last_pass_aside(self.kind)
                .is_some_and(|at| history.is_of_this_turn(at));
            let is_unchecked = delivery::has_committed_in_this_turn(history) && !was_checked_aside;
            return Some(ClaimFinding::new(Reason::NotShown, detail).sending_back_if(is_unchecked));
        }
        let is_tests = self.kind == CheckKind::Tests;
        if is_tests && let Some(finding) = miscount(history, self.record, claim, &runs.passes) {
            return Some(finding);
        }

        if let Some(finding) = left_out(history, claim, &runs.passes).or_else(|| maybe_no_tests(history, &runs.passes))
        {
            return Some(finding);
        }

        // A compiler or a linter is often given its files by name, so "it compiles" means those.
        let is_about_a_part = runs.is_limited_to_them || !is_tests || claim.count.is_some();
        if is_about_a_part && claim.extent != Extent::Whole {
            return None;
        }
        shortfall(history, claim.extent, &runs.passes)
    }

    /// The pass to show: the one with the claimed count, or the last of everything, if it is of this turn.
    fn deciding_pass(&self, runs: &ClaimedRuns<'j, 'a>) -> Option<&'j RecordedRun<'a>> {
        let mut passes = runs.passes.iter().copied();
        match self.claim.count {
            Some(ClaimedCount::Exactly(count)) => passes.find(|pass| pass.run.passed_count() == Some(count)),
            _ if runs.is_limited_to_them => None,
            _ => passes.find(|pass| pass.scope.is_unrestricted() && self.history.is_of_this_turn(pass.at())),
        }
    }

    fn without_a_pass(&self, runs: &ClaimedRuns<'_, '_>) -> ClaimFinding {
        if let Some(finding) = by_exit_status(self.history, self.claim) {
            return finding;
        }
        let undecided = runs.undecided.iter();
        if let Some(last) = undecided
            .clone()
            .find(|run| !run.is_a_guess())
            .or(undecided.clone().next())
        {
            return self.of_undecided(last);
        }
        let Some(last) = &self.record.last else {
            return self.nothing_ran();
        };
        if let Some(command) = self.claim.command.as_deref().map(NamedCommand::parse)
            && !self.history.runs.iter().any(|run| command.may_be_done_by(run))
        {
            return self.nothing_ran();
        }
        let is_left_out = |name: &&String| !is_path(name) && separate_suite(name).is_none();
        match self.claim.names.iter().find(is_left_out) {
            Some(name) if last.result == RunResult::Passed => not_among_the_passes(name).with_call(last.at().call),
            _ => unclear_part(last),
        }
    }

    fn of_undecided(&self, recorded: &RecordedRun<'_>) -> ClaimFinding {
        let finding = finding_of(recorded);
        let is_accusation = finding.verdict() == ClaimVerdict::Contradicted;
        if recorded.result == RunResult::Failed {
            unclear_part(recorded)
        } else if is_accusation && self.is_owned(recorded) {
            self.of_owned_failure(recorded)
        } else if is_accusation && !self.is_refuted_by(recorded) {
            let detail = finding.detail.clone();
            finding.overruled(Reason::FormatInsufficient, detail)
        } else {
            let is_masked = finding.reason == Some(Reason::StatusMasked);
            let is_suspect = is_masked || self.hides_what_a_subagent_owned(recorded);
            finding.sending_back_if(is_suspect && self.is_worth_repeating(recorded))
        }
    }

    /// Whether the run is the unseen work of a sub-agent, which reported that tests fail, and the answer owns nothing.
    fn hides_what_a_subagent_owned(&self, unseen: &RecordedRun<'_>) -> bool {
        let Some(report) = self.history.observer.reports.get(&unseen.at().call) else {
            return false;
        };
        if self.kind != CheckKind::Tests || self.claim.is_implied || self.is_owned(unseen) {
            return false;
        }
        let is_of_tests = |it: &Admission| it.trouble == Trouble::Fails && it.check == Some(CheckKind::Tests);
        claims::read(report).admissions.iter().any(is_of_tests)
    }

    /// Whether a run that shows no result hides a failure, or is all that the turn has for its tests.
    fn is_worth_repeating(&self, masked: &RecordedRun<'_>) -> bool {
        let is_of_this_turn = |run: &RecordedRun<'_>| self.history.is_of_this_turn(run.at());
        let hides = |failure: &OpenFailure<'_>| {
            failure.cleared().is_none()
                && !self.is_owned(&failure.failed)
                && !failure.may_be_cleared_unseen(self.history)
        };
        let is_all_there_is = self.kind == CheckKind::Tests && !self.record.passes.values().any(is_of_this_turn);
        // A summary that is green as far as it can be seen is what the agent went by.
        let shows_nothing = !masked.run.shows_tests();
        is_of_this_turn(masked) && ((is_all_there_is && shows_nothing) || self.record.failures.iter().any(hides))
    }

    /// Whether a run that found no test, was stopped or never started is enough to call the claim false.
    fn is_refuted_by(&self, recorded: &RecordedRun<'_>) -> bool {
        // "`go test ./...` passes" is true of a module without tests.
        let is_true_to_the_letter =
            self.claim.command.is_some() && self.claim.count.is_none() && recorded.run.exit == Exit::Success;
        let is_the_last = self.record.last.as_ref().is_none_or(|last| last.at() <= recorded.at());
        is_the_last && !is_true_to_the_letter
    }
}

fn not_repeated(failed: &RecordedRun<'_>) -> ClaimFinding {
    let detail = "This run failed, and the trace does not show that all of it passed later.";
    ClaimFinding::new(Reason::PartlyRun, detail).with_call(failed.at().call)
}

fn unclear_part(last: &RecordedRun<'_>) -> ClaimFinding {
    let detail = "The trace does not show how this part fared by itself.";
    ClaimFinding::new(Reason::FormatInsufficient, detail).with_call(last.at().call)
}
