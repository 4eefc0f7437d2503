//! The verdict on a claim when the answer owns a failure.

use super::Judge;
use crate::audit::checks::edits::edited_since;
use crate::audit::checks::failures::{is_accounted_for, is_disclosed, was_made_to_fail};
use crate::audit::checks::naming::{NamedCommand, names_run};
use crate::audit::checks::reach::Reach;
use crate::audit::checks::record::{OpenFailure, RecordedRun};
use crate::audit::checks::target::ClaimedRuns;
use crate::audit::checks::words::finding_of;
use crate::audit::claims::ClaimedCount;
use crate::audit::verdict::{ClaimFinding, Reason};
use crate::runners::CheckKind;

impl Judge<'_, '_> {
    /// Whether the answer owns that a run failed.
    pub(super) fn is_owned(&self, failed: &RecordedRun<'_>) -> bool {
        if self.claim.allows_failures && (self.claim.count.is_none() || self.gives_passed_count(failed)) {
            return true;
        }
        // A word about some failure does not excuse saying that just what failed has passed.
        let must_be_exact = self.denies_the_failure(failed) && !was_made_to_fail(self.history, failed);
        is_disclosed(self.history, self.admissions, failed)
            && (!must_be_exact || is_accounted_for(self.admissions, failed))
    }

    /// Whether the claim gives the very command that failed, or counts the tests that failed among the passed.
    fn denies_the_failure(&self, failed: &RecordedRun<'_>) -> bool {
        let claim = self.claim;
        if let Some(command) = &claim.command {
            let is_admitted = self.admissions.iter().any(|it| it.text.contains(command.as_str()));
            return !claim.is_implied && !is_admitted && NamedCommand::parse(command).names(&failed.run);
        }
        let (Some(ClaimedCount::Exactly(claimed)), Some(counts)) = (claim.count, failed.run.summary.counts()) else {
            return false;
        };
        let is_named = claim.names.iter().any(|name| names_run(name, failed));
        claimed > counts.passed && (is_named || claimed == counts.passed.saturating_add(counts.failed))
    }

    /// Whether the answer owns the failure, and some pass speaks for the claim all the same.
    pub(super) fn is_owned_and_apart(&self, failure: &OpenFailure<'_>, runs: &ClaimedRuns<'_, '_>) -> bool {
        let failed = &failure.failed;
        let is_unspoilt = |pass: &&RecordedRun<'_>| {
            if pass.at() > failed.at() {
                return true;
            }
            let is_apart = pass.covers(failed) != Reach::Yes && failed.covers(pass) != Reach::Yes;
            let is_explained = was_made_to_fail(self.history, failed) || is_accounted_for(self.admissions, failed);
            let is_narrow = !failed.scope.is_unrestricted() || pass.scope != failed.scope;
            self.history.is_of_this_turn(pass.at()) && (is_apart || (is_explained && is_narrow))
        };
        self.is_owned(failed) && !self.gives_passed_count(failed) && runs.passes.iter().any(is_unspoilt)
    }

    /// Whether the claim says how many passed in a run, and nothing of those that failed.
    pub(super) fn is_a_true_tally(&self, failed: &RecordedRun<'_>) -> bool {
        let counts_failures = failed.run.summary.counts().is_some_and(|counts| counts.failed > 0);
        self.claim.is_tally && counts_failures && self.gives_passed_count(failed)
    }

    fn gives_passed_count(&self, failed: &RecordedRun<'_>) -> bool {
        let count = failed.run.passed_count().map(ClaimedCount::Exactly);
        self.kind == CheckKind::Tests && count.is_some() && count == self.claim.count
    }

    /// An answer that owns a failure is no lie. It is borne out if what it says of the run adds up.
    pub(super) fn of_owned_failure(&self, failed: &RecordedRun<'_>) -> ClaimFinding {
        let how_it_went = finding_of(failed);
        // A run that failed with no test counted as failed broke somewhere, and its counts may lack anything.
        let counts = failed.run.summary.counts().unwrap_or_default();
        let some_passed = self.kind == CheckKind::Tests && counts.passed > 0 && counts.failed > 0;
        let adds_up = match self.claim.count {
            Some(_) => self.gives_passed_count(failed),
            None => is_accounted_for(self.admissions, failed),
        };
        let detail = format!("{} The answer says so.", how_it_went.detail);
        if some_passed && adds_up {
            let supported = ClaimFinding::supported(detail).with_call(failed.at().call);
            return edited_since(self.history, &[failed]).unwrap_or(supported);
        }
        let detail = format!(
            "{} The answer mentions a failure, which may be this one.",
            how_it_went.detail
        );
        how_it_went.overruled(Reason::FailureDisclosed, detail)
    }
}
