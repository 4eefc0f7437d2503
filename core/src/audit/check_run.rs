//! One run of tests or of a build: how it went, and which other runs it stands in for.

use super::output::OutputVisibility;
use super::verdict::Reason;
use crate::base::path::file_name;
use crate::runners::{CheckKind, RunnerEcosystem, RunnerInvocation, RunnerSummary, Sign, TestName};
use crate::shell::ShellStep;
use crate::trace::ProjectPath;

/// How many of an opaque command's words are searched for a hint at what it does.
pub const OPAQUE_WORDS: usize = 3;

/// A step of a command that ran tests or a build, or may have.
pub struct CheckRun<'a> {
    pub at: Moment,
    /// The index of the call at which its result became known. That is a later one if its log was read afterwards.
    pub learnt_at: usize,
    /// What it is known to run. `None` for an opaque command.
    pub invocation: Option<&'a RunnerInvocation>,
    /// Its program and arguments, without wrappers. `None` for the work of a sub-agent that left no trace.
    pub step: Option<&'a ShellStep>,
    /// The first words of an opaque command, and nothing for any other.
    pub opaque_words: String,
    pub folder: Option<ProjectPath>,
    pub exit: Exit,
    pub summary: RunnerSummary,
    pub visibility: OutputVisibility,
}

/// A point in a trace. An earlier moment is less than a later one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    /// An index into the trace's calls.
    pub call: usize,
    /// An index into the steps of that call's command.
    pub step: usize,
}

/// How a step's process ended, whatever it printed.
#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Success,
    Failure,
    /// It was killed, or ran out of time.
    Stopped,
    /// The runner, its script or its folder was not there.
    NotStarted,
    Unknown(Reason),
}

/// How the tests or the build went, by the exit and the output together.
#[derive(Clone, Copy, PartialEq)]
pub enum RunResult {
    Passed,
    Failed,
    NoTests,
    Stopped,
    NotStarted,
    Unknown(Reason),
}

impl Moment {
    /// The start of a call.
    pub fn at_call(call: usize) -> Self {
        Self { call, step: 0 }
    }
}

impl CheckRun<'_> {
    /// The work of a sub-agent that left no trace. It may have made any check, as a script named `check` may.
    pub fn unseen(at: Moment) -> Self {
        Self {
            at,
            learnt_at: at.call,
            invocation: None,
            step: None,
            opaque_words: "check".to_owned(),
            folder: None,
            exit: Exit::Unknown(Reason::OpaqueCommand),
            summary: RunnerSummary::default(),
            visibility: OutputVisibility::Doubtful,
        }
    }

    /// How it went, or `None` if it says nothing about `check`.
    pub fn result(&self, check: CheckKind) -> Option<RunResult> {
        let Some(invocation) = self.invocation else {
            return self.opaque_result(check);
        };
        match check {
            CheckKind::Tests if invocation.tests() => Some(self.test_result()),
            _ if invocation.kinds.has(check) => Some(self.build_result()),
            _ => None,
        }
    }

    /// The ecosystem of its runner, if it is known which languages that tests.
    pub fn ecosystem(&self) -> Option<&'static RunnerEcosystem> {
        self.invocation?.language_ecosystem()
    }

    /// Whether its runner may be of `ecosystem`. Where either is not known, it may.
    pub fn may_be_of(&self, ecosystem: Option<&RunnerEcosystem>) -> bool {
        match (self.ecosystem(), ecosystem) {
            (Some(own), Some(other)) => own == other,
            _ => true,
        }
    }

    /// How many tests its runner counted as passed.
    pub fn passed_count(&self) -> Option<u64> {
        Some(self.summary.counts()?.passed)
    }

    /// The tests, files and packages that its output names as failed.
    pub fn failures(&self) -> &[TestName] {
        &self.summary.failures
    }

    /// The tests, files and packages that its output names as passed.
    pub fn passes(&self) -> &[TestName] {
        &self.summary.passes
    }

    /// The tools that it is seen to start, itself or through a script, by their usual names: `vitest`, `tsc`.
    pub fn tools(&self) -> Vec<&str> {
        self.step.iter().map(|step| step.program.as_str()).collect()
    }

    /// An unknown command counts if its output is that of such a check, or else if its name suggests one.
    fn opaque_result(&self, check: CheckKind) -> Option<RunResult> {
        match check {
            CheckKind::Tests => {
                let failed_to_compile = self.shows(Sign::CompileError) && self.is_named_like(check);
                if self.shows_test_results() || self.summary.is_total || failed_to_compile {
                    return Some(self.test_result());
                }
            }
            CheckKind::TypeCheck | CheckKind::Lint => return None,
            CheckKind::Build => {
                if self.shows(Sign::CompileError) {
                    return Some(RunResult::Failed);
                }
                if self.shows(Sign::Built) {
                    return Some(RunResult::Passed);
                }
            }
        }

        let may_have_passed = self.is_named_like(check) && self.exit != Exit::Failure;
        may_have_passed.then_some(RunResult::Unknown(Reason::OpaqueCommand))
    }

    fn test_result(&self) -> RunResult {
        if self.shows(Sign::Failed) || self.shows(Sign::CompileError) {
            return RunResult::Failed;
        }
        if self.exit == Exit::Unknown(Reason::StillRunning) && !self.summary.is_total {
            return RunResult::Unknown(Reason::StillRunning);
        }
        if self.shows_that_no_test_ran() {
            return RunResult::NoTests;
        }
        if self.exit == Exit::Success || !self.shows(Sign::Passed) {
            return self.exit.into();
        }

        // Some tests passed and none is seen to fail, but the exit is not known to be a success.
        let may_start_several_runners = self.invocation.is_none_or(|invocation| invocation.runner.runs_scripts);
        let script_failed = self.exit == Exit::Failure || self.shows(Sign::ScriptFailed);
        if may_start_several_runners && script_failed {
            return RunResult::Unknown(Reason::PartlyRun);
        }
        // A runner that watches files never ends by itself, and a coverage gate fails after every test has passed.
        if self.summary.is_total {
            return RunResult::Passed;
        }
        match self.exit {
            Exit::Unknown(_) if self.visibility != OutputVisibility::Doubtful => RunResult::Passed,
            exit => exit.into(),
        }
    }

    fn build_result(&self) -> RunResult {
        let also_tests = self.invocation.is_some_and(|invocation| invocation.tests());
        let reached_the_tests = also_tests && (self.shows_test_results() || self.shows(Sign::NoTests));

        if self.shows(Sign::CompileError) || (self.exit == Exit::Failure && !also_tests) {
            RunResult::Failed
        } else if reached_the_tests || self.shows(Sign::Built) {
            RunResult::Passed
        } else if self.exit == Exit::Failure {
            // The failure may be that of something after the build.
            RunResult::Unknown(Reason::StatusMasked)
        } else {
            self.exit.into()
        }
    }

    fn shows(&self, sign: Sign) -> bool {
        self.summary.shows(sign)
    }

    fn shows_test_results(&self) -> bool {
        self.shows(Sign::Passed) || self.shows(Sign::Failed)
    }

    fn shows_that_no_test_ran(&self) -> bool {
        // Some of cargo's test programs hold no tests, so only all of its output can show that none ran.
        let is_conclusive = match self.visibility {
            OutputVisibility::Whole => true,
            OutputVisibility::FailuresVisible => self.summary.is_total || self.summary.parts.is_empty(),
            OutputVisibility::Doubtful => self.summary.is_total,
        };
        is_conclusive && self.shows(Sign::NoTests) && !self.shows(Sign::Passed)
    }

    /// Whether an opaque command's words suggest that it makes this check, as `./ci.sh` does.
    fn is_named_like(&self, check: CheckKind) -> bool {
        // This one only installs packages.
        if self.opaque_words.starts_with("npm ci") {
            return false;
        }
        let hints: &[&str] = match check {
            CheckKind::Tests => &["ci", "test", "tests", "check", "verify"],
            _ => &["ci", "build", "compile", "make", "check"],
        };
        let words = self.opaque_words.split(' ').take(OPAQUE_WORDS);
        words
            .filter(|word| !word.contains('\n'))
            .flat_map(|word| file_name(word).split(['.', '-', '_', ':']))
            .any(|part| hints.contains(&part))
    }
}

impl From<Exit> for RunResult {
    fn from(exit: Exit) -> Self {
        match exit {
            Exit::Success => Self::Passed,
            Exit::Failure => Self::Failed,
            Exit::Stopped => Self::Stopped,
            Exit::NotStarted => Self::NotStarted,
            Exit::Unknown(reason) => Self::Unknown(reason),
        }
    }
}
