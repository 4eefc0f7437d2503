//! How a build, a type check or a linter went in one step.

use super::evidence::{MASKED, StepEvidence};
use super::subjects::may_run_hooks;
use crate::audit::check_run::{Exit, RunResult};
use crate::audit::output::OutputVisibility;
use crate::audit::verdict::Reason;
use crate::runners::{self, CheckKind, CheckKinds, RunnerInvocation, Sign};

impl StepEvidence<'_> {
    /// How a build, a type check or a linter went, in a step that is known to make that check.
    pub fn named_result(&self, kind: CheckKind) -> Option<RunResult> {
        if let Some(tool) = self.tool().filter(|tool| tool.always_succeeds) {
            return Some(self.result_of_listing(tool));
        }
        if self.exit == Exit::Success {
            // A script or an option may have dropped the status of a check that found errors.
            let is_sure = self.tool().is_none() || self.shows(Sign::CompileError) || self.shows(Sign::LintError);
            let is_hidden = is_sure && self.failed.has(kind) && !self.shows(Sign::Passed);
            return Some(if is_hidden { MASKED } else { RunResult::Passed });
        }
        if self.exit == Exit::NotStarted {
            return Some(RunResult::NotStarted);
        }

        let ran_tests = self.shows(Sign::Passed) || self.shows(Sign::Failed) || self.shows(Sign::NoTests);
        let only_checks_code = self.declared_only_checks_code() && self.declared.has(kind);
        let cannot_compile = self.shows(Sign::CompileError) || self.shows(Sign::TypeError);
        let is_stopped_by_errors =
            only_checks_code && cannot_compile && !self.declared.overlaps(self.failed.without(CheckKinds::only(kind)));
        let is_one_tool_with_errors = only_checks_code && self.tool().is_some() && cannot_compile;
        if self.failed.has(kind) || is_stopped_by_errors || is_one_tool_with_errors {
            return Some(RunResult::Failed);
        }
        if kind == CheckKind::Build && ran_tests && self.tool().is_some_and(RunnerInvocation::tests) {
            // Another package may have failed to compile, out of sight.
            let names_a_test = self.summary.failures.iter().any(|failure| failure.name.is_some());
            let is_explained = self.visibility == OutputVisibility::Whole && names_a_test;
            let may_hide_errors = self.shows(Sign::Failed) && self.summary.parts.is_empty() && !is_explained;
            return Some(if may_hide_errors { MASKED } else { RunResult::Passed });
        }
        if self.passed.has(kind) && self.is_pass_trusted() {
            return Some(RunResult::Passed);
        }
        self.declared.has(kind).then(|| self.by_exit(kind))
    }

    /// How a build, a type check or a linter went, where only a line of the output says that there was one.
    pub fn shown_result(&self, kind: CheckKind) -> Option<RunResult> {
        let is_a_check = self.suggested().has(kind) || (may_run_hooks(self.step) && self.exit != Exit::Success);
        if self.failed.has(kind) {
            // A script that goes on after a compiler's error has built nothing, whatever its status.
            let has_built_nothing = kind == CheckKind::Build && !self.passed.has(kind) && !self.shows(Sign::Passed);
            return (is_a_check && (self.exit != Exit::Success || has_built_nothing)).then_some(RunResult::Failed);
        }
        // A test may log anything, but not a whole run of its own.
        let is_logged = self.declared == CheckKinds::TESTS;
        // Gradle calls any work a build, even `clean`.
        let is_other_work = runners::ends_with_build_result(&self.step.program);
        (self.passed.has(kind) && !is_logged && !is_other_work && self.is_pass_trusted()).then_some(RunResult::Passed)
    }

    /// How a formatter went that lists the files which it would change.
    fn result_of_listing(&self, tool: &RunnerInvocation) -> RunResult {
        let is_in_sight = self.step.output.shows_any_message && self.visibility != OutputVisibility::Doubtful;
        if self.around.lists_files() {
            RunResult::Failed
        } else if self.exit != Exit::Success {
            self.exit.into()
        } else if tool.prints_only_errors && is_in_sight && self.around.is_silent() {
            RunResult::Passed
        } else {
            MASKED
        }
    }

    /// Whether a line that says that a check passed is the last word on it.
    fn is_pass_trusted(&self) -> bool {
        let has_other_culprit = !self.failed.is_empty() || self.shows(Sign::Failed);
        let is_labelled = self.share.own.iter().any(|finding| finding.script.is_some());
        match self.exit {
            Exit::Success => true,
            _ if may_run_hooks(self.step) => true,
            // Where scripts run side by side, one failure stops the others.
            Exit::Failure => has_other_culprit && !is_labelled,
            Exit::Unknown(Reason::StillRunning) => self.tool().is_some(),
            Exit::Unknown(_) => {
                let is_whole = self.visibility != OutputVisibility::Doubtful && !self.may_hide_a_script();
                let verdicts = [Sign::Built, Sign::TypesPassed, Sign::LintPassed];
                let is_last_word = self.tool().is_some() && verdicts.iter().any(|sign| self.shows(*sign));
                // What follows the verdict of a tool is that of a later step.
                let is_one_tool = self.tool().is_some();
                !self.has_conflict() && (is_last_word || (is_whole && (is_one_tool || !self.around.ends_in_trouble())))
            }
            Exit::Stopped | Exit::NotStarted => false,
        }
    }
}
