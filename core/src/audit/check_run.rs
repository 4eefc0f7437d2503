//! One step of a command that made a check, and how each kind of check went in it.

use super::output::OutputVisibility;
use super::verdict::Reason;
use crate::runners::{CheckKind, RunnerEcosystem, RunnerInvocation, RunnerSummary, Sign, TestName};
use crate::shell::ShellStep;
use crate::trace::ProjectPath;

/// A step of a command that made a check, or may have.
pub struct CheckRun<'a> {
    pub at: Moment,
    /// The index of the call at which its result became known. That is a later one if its log was read afterwards.
    pub learnt_at: usize,
    /// What it is known to run. `None` for an opaque command.
    pub invocation: Option<&'a RunnerInvocation>,
    /// Its program and arguments, without wrappers. `None` for the work of a sub-agent that left no trace.
    pub step: Option<&'a ShellStep>,
    pub folder: Option<ProjectPath>,
    /// Whether it may have built for another platform, whose tests cannot start here.
    pub names_a_platform: bool,
    pub exit: Exit,
    pub summary: RunnerSummary,
    pub visibility: OutputVisibility,
    pub(super) results: Vec<(CheckKind, RunResult)>,
    pub(super) tools: Vec<String>,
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

/// How a check went, by the exit and the output together.
#[derive(Clone, Copy, Debug, PartialEq)]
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
            results: CheckKind::ALL
                .map(|kind| (kind, RunResult::Unknown(Reason::OpaqueCommand)))
                .to_vec(),
            tools: Vec::new(),
            folder: None,
            names_a_platform: false,
            exit: Exit::Unknown(Reason::OpaqueCommand),
            summary: RunnerSummary::default(),
            visibility: OutputVisibility::Doubtful,
        }
    }

    /// How it went, or `None` if it says nothing about `check`.
    pub fn result(&self, check: CheckKind) -> Option<RunResult> {
        let (_, result) = self.results.iter().find(|(kind, _)| *kind == check)?;
        Some(*result)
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

    /// Whether its output shows that some test ran.
    pub fn shows_tests(&self) -> bool {
        let has_counted = self.summary.counts().is_some_and(|it| it.passed > 0 || it.failed > 0);
        has_counted || self.summary.shows_a_test_passing() || self.summary.shows(Sign::Passed)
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
        self.tools.iter().map(String::as_str).collect()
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
