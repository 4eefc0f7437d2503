//! One step of a command, and what its status and its output show of it.

use super::check_run::{CheckRun, Exit, Moment, OPAQUE_WORDS};
use super::observer::ObservedCommand;
use super::verdict::Reason;
use crate::runners::{RunnerSummary, Sign};
use crate::shell::{Script, ShellStep, StatusSource};
use crate::trace::{Call, CallStatus, Project};

/// The exit codes of `timeout`, and of a death by SIGINT, SIGKILL or SIGTERM.
const STOPPED_CODES: [i32; 4] = [124, 130, 137, 143];

/// The exit code of a shell that found no such program.
const NOT_FOUND_CODE: i32 = 127;

/// One step of a command, and how it ended.
pub struct EndedStep<'a> {
    pub at: Moment,
    pub call: &'a Call,
    pub command: &'a ObservedCommand,
    pub step: &'a ShellStep,
    /// Whether it succeeded, if that is known.
    pub outcome: Option<bool>,
}

impl<'a> EndedStep<'a> {
    pub fn to_run(&self, project: &Project<'_>) -> CheckRun<'a> {
        let output = self.command.best_output();
        let invocation = self.step.run();
        CheckRun {
            at: self.at,
            learnt_at: self.at.call,
            invocation,
            step: Some(self.step),
            opaque_words: match invocation {
                Some(_) => String::new(),
                None => self.first_words(),
            },
            folder: self.step.folder.path().map(|folder| project.path_of(self.call, folder)),
            exit: self.exit(),
            summary: self.share_of(output.summary()),
            visibility: self.command.best_visibility(),
        }
    }

    fn first_words(&self) -> String {
        let words = std::iter::once(&self.step.program).chain(&self.step.arguments);
        let words: Vec<_> = words.take(OPAQUE_WORDS).map(String::as_str).collect();
        words.join(" ")
    }

    fn exit(&self) -> Exit {
        let failed_to_start = self.command.best_output().failed_to_start;
        match self.outcome {
            Some(true) => Exit::Success,
            _ if failed_to_start => Exit::NotStarted,
            Some(false) => self.kind_of_failure(),
            None if self.is_build_that_led_to_tests() => Exit::Success,
            None if self.step.background => Exit::Unknown(Reason::StillRunning),
            None if self.call.status == CallStatus::Unconfirmed => Exit::Unknown(why_unconfirmed(self.call)),
            None => Exit::Unknown(Reason::StatusMasked),
        }
    }

    fn kind_of_failure(&self) -> Exit {
        let set_the_code = self.step.status_source == StatusSource::Exit;
        match self.call.exit_code {
            Some(NOT_FOUND_CODE) => Exit::NotStarted,
            // A command of the user's has no exit code, however it failed.
            None if self.call.is_by_user => Exit::Failure,
            None if set_the_code => Exit::Stopped,
            Some(code) if set_the_code && STOPPED_CODES.contains(&code) => Exit::Stopped,
            _ => Exit::Failure,
        }
    }

    /// In `build && test`, a summary of the tests shows that the build got through.
    fn is_build_that_led_to_tests(&self) -> bool {
        let has_test_summary = !self.command.best_output().summary().parts.is_empty();
        self.step.runs_a_build() && self.step.status_source == StatusSource::Exit && has_test_summary
    }

    /// The part of its command's summary that belongs to this step.
    fn share_of(&self, summary: &RunnerSummary) -> RunnerSummary {
        let Script { steps, .. } = &*self.command.script;
        let test_runs = steps.iter().filter(|step| step.runs_tests()).count();
        if self.step.run().is_none() && test_runs > 0 {
            return RunnerSummary::default();
        }

        if self.step.runs_tests() && summary.is_total {
            if test_runs > 1 && summary.parts.len() == test_runs {
                let earlier = steps.iter().take(self.at.step).filter(|step| step.runs_tests());
                return summary.part(earlier.count());
            }
            // The tests ran to their end, so a compiler's error is that of the build beside them.
            if steps.iter().any(ShellStep::runs_a_build) {
                return summary.clone().without(Sign::CompileError);
            }
        }
        summary.clone()
    }

    /// Why its writes are not known to have happened.
    pub fn doubt_about_writes(&self) -> Option<Reason> {
        if self.outcome == Some(true) {
            None
        } else if self.call.status == CallStatus::Unconfirmed {
            Some(why_unconfirmed(self.call))
        } else if self.command.shows_write_error || !self.step.unconditional {
            Some(Reason::OpaqueCommand)
        } else {
            None
        }
    }
}

/// Why the trace does not show how a call ended.
pub fn why_unconfirmed(call: &Call) -> Reason {
    if call.running || call.answered.is_none() {
        Reason::StillRunning
    } else {
        Reason::FormatInsufficient
    }
}
