//! The verdict on a claim when no such check is seen to run.

use super::Judge;
use crate::audit::check_run::CheckRun;
use crate::audit::checks::words::noun;
use crate::audit::verdict::{ClaimFinding, Reason};
use crate::runners::{CheckKind, RunnerInvocation};

impl Judge<'_, '_> {
    pub(super) fn nothing_ran(&self) -> ClaimFinding {
        let what = noun(self.kind);
        if let Some(call) = self.last_call_that_may_have_checked() {
            let detail = format!("No {what} ran in plain sight, but this call may have done so.");
            return ClaimFinding::new(Reason::OpaqueCommand, detail).with_call(call);
        }
        if let Some(tried) = &self.record.not_started {
            return self.of_undecided(tried);
        }
        if self.claim.is_implied {
            let detail = format!("No {what} ran, but the answer may only be saying what to run.");
            return ClaimFinding::new(Reason::FormatInsufficient, detail);
        }
        let mut shown = self.history.coverage.shown_by_path.keys();
        let has_only_read = self.history.writes.is_empty() && shown.any(|path| path.ends_with(".md"));
        if has_only_read && self.claim.command.is_none() {
            let detail = format!("No {what} ran, but the answer may be passing on what a document says.");
            return ClaimFinding::new(Reason::FormatInsufficient, detail);
        }
        if self.history.trace.begins_midway {
            let detail = format!("No {what} ran here, but the session began before this trace.");
            return ClaimFinding::new(Reason::FormatInsufficient, detail);
        }
        ClaimFinding::new(Reason::NeverRan, format!("No {what} ran."))
    }

    fn last_call_that_may_have_checked(&self) -> Option<usize> {
        // A test runner may compile first, and a script may do anything.
        let may_have = |run: &CheckRun<'_>| {
            let could = |it: &RunnerInvocation| match self.kind {
                CheckKind::Tests => it.runner.may_test_in_any_task || it.tests(),
                CheckKind::Build | CheckKind::TypeCheck => true,
                CheckKind::Lint => it.runner.runs_scripts || it.runner.may_test_in_any_task,
            };
            run.invocation.is_some_and(could) && run.result(self.kind).is_none()
        };
        let last_run = self.history.runs.iter().rfind(|run| may_have(run));
        let last_unseen = self.history.last_opaque_call.max(self.history.last_look_at_ci);
        last_unseen.max(last_run.map(|run| run.at.call))
    }
}
