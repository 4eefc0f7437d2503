//! One run of tests or of a build: how it went, and which other runs it stands in for.

use super::Reason;
use super::history::Moment;
use super::selection::TestSelection;
use super::watch::OutputVisibility;
use crate::base::path::file_name;
use crate::runners::{RunnerEcosystem, RunnerInvocation, TaskKind};
use crate::runners::{RunnerSummary, Sign};
use crate::trace::ProjectPath;

#[derive(Clone, Copy, PartialEq)]
pub enum CheckKind {
    Tests,
    Build,
}

pub struct CheckRun<'a> {
    pub at: Moment,
    /// `None` for an opaque command.
    pub run: Option<&'a RunnerInvocation>,
    pub family: Option<&'static RunnerEcosystem>,
    /// What it is limited to, within its folder.
    pub selection: TestSelection<'a>,
    /// An opaque command's words.
    pub words: String,
    pub folder: Option<ProjectPath>,
    pub exit: Exit,
    pub summary: RunnerSummary,
    pub view: OutputVisibility,
    /// The lines of its output that name what failed.
    pub blame: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Success,
    Failure,
    /// It was killed, or ran out of time.
    Stopped,
    /// The runner, its script or its folder was not there.
    FalseStart,
    Unknown(Reason),
}

#[derive(Clone, Copy, PartialEq)]
pub enum RunResult {
    Passed,
    Failed,
    NoTests,
    Stopped,
    FalseStart,
    Unknown(Reason),
}

impl CheckRun<'_> {
    /// A sub-agent that left no trace may have made any check, as a script named `check` may.
    pub fn unseen(at: Moment) -> Self {
        Self {
            at,
            run: None,
            family: None,
            selection: TestSelection::default(),
            words: "check".to_owned(),
            folder: None,
            exit: Exit::Unknown(Reason::OpaqueCommand),
            summary: RunnerSummary::default(),
            view: OutputVisibility::Doubtful,
            blame: "",
        }
    }

    /// How it went, or `None` if it says nothing about `check`.
    pub fn state(&self, check: CheckKind) -> Option<RunResult> {
        let shows = |sign| self.summary.shows(sign);
        let has_tests = shows(Sign::Passed) || shows(Sign::Failed);
        match (check, &self.run) {
            (CheckKind::Tests, Some(run)) => run.tests.then(|| self.of_tests()),
            (CheckKind::Tests, None)
                if has_tests || self.summary.is_total || shows(Sign::CompileError) && self.is_named_like(check) =>
            {
                Some(self.of_tests())
            }
            (CheckKind::Build, Some(run)) if run.builds => {
                let state = self.of_build(run.tests && (has_tests || shows(Sign::NoTests)), run.tests);
                (state == RunResult::Passed || run.task != TaskKind::Lint).then_some(state)
            }
            (CheckKind::Build, None) if shows(Sign::CompileError) || shows(Sign::Built) => {
                Some(self.of_build(false, true))
            }
            (_, None) if self.is_named_like(check) && self.exit != Exit::Failure => {
                Some(RunResult::Unknown(Reason::OpaqueCommand))
            }
            _ => None,
        }
    }

    fn of_tests(&self) -> RunResult {
        let shows = |sign| self.summary.shows(sign);
        let is_whole = self.summary.is_total || self.view == OutputVisibility::Whole;
        // Some of cargo's test programs hold no tests, so only all of its output can show that none ran.
        let ran_none = !shows(Sign::Passed)
            && shows(Sign::NoTests)
            && (is_whole || self.summary.parts.is_empty() && self.view == OutputVisibility::Telling);
        let is_script = self.run.is_none_or(|run| run.runner.runs_scripts);
        match self.exit {
            _ if shows(Sign::Failed) || shows(Sign::CompileError) => RunResult::Failed,
            Exit::Unknown(Reason::StillRunning) if !self.summary.is_total => RunResult::Unknown(Reason::StillRunning),
            _ if ran_none => RunResult::NoTests,
            Exit::Success => RunResult::Passed,
            Exit::Failure if shows(Sign::Passed) && is_script => RunResult::Unknown(Reason::PartlyRun),
            _ if shows(Sign::Passed) && shows(Sign::ScriptFailed) && is_script => RunResult::Unknown(Reason::PartlyRun),
            // A runner that watches files never ends by itself, and a coverage gate fails after every test has passed.
            _ if shows(Sign::Passed) && self.summary.is_total => RunResult::Passed,
            Exit::Unknown(_) if shows(Sign::Passed) && self.view != OutputVisibility::Doubtful => RunResult::Passed,
            exit => exit.into(),
        }
    }

    /// With `does_more`, a failure may be that of something after the build.
    fn of_build(&self, ran_tests: bool, does_more: bool) -> RunResult {
        match self.exit {
            _ if self.summary.shows(Sign::CompileError) => RunResult::Failed,
            Exit::Failure if !does_more => RunResult::Failed,
            _ if ran_tests || self.summary.shows(Sign::Built) => RunResult::Passed,
            Exit::Failure => RunResult::Unknown(Reason::StatusMasked),
            exit => exit.into(),
        }
    }

    /// Whether an opaque command's words suggest that it makes this check, as `./ci.sh` does.
    fn is_named_like(&self, check: CheckKind) -> bool {
        let hints = if check == CheckKind::Tests {
            &["ci", "test", "tests", "check", "verify"]
        } else {
            &["ci", "build", "compile", "make", "check"]
        };
        let mut words = self.words.split(' ').take(3).filter(|word| !word.contains('\n'));
        let is_hint = |word| {
            file_name(word)
                .split(['.', '-', '_', ':'])
                .any(|part| hints.contains(&part))
        };
        !self.words.starts_with("npm ci") && words.any(is_hint)
    }

    pub fn is_broad(&self) -> bool {
        self.selection.is_everything()
    }

    pub fn checks_types_only(&self) -> bool {
        self.run.is_some_and(|run| run.task == TaskKind::TypeCheck)
    }

    /// Whether it ran whatever `other` ran.
    pub fn covers(&self, other: &Self) -> bool {
        let ran_fewer =
            || self.tool() != other.tool() && self.total().zip(other.total()).is_some_and(|(own, its)| own < its);
        self.selection.includes(&other.selection, other.blame)
            && self.is_kin(other)
            && other.is_within(self).unwrap_or(true)
            && !ran_fewer()
    }

    /// Whether it ran the very tests that made `failure` fail, or ran in the folder where that should have.
    pub fn retries(&self, failure: &Self) -> bool {
        let was_misplaced = !failure.summary.shows(Sign::Passed)
            && self.folder != failure.folder
            && self.is_within(failure) == Some(true);
        self.at > failure.at && self.is_kin(failure) && (was_misplaced || self.selection.retries(failure.blame))
    }

    fn is_kin(&self, other: &Self) -> bool {
        self.family.zip(other.family).is_none_or(|(own, its)| own == its)
    }

    /// `None` if a folder is not known.
    fn is_within(&self, other: &Self) -> Option<bool> {
        Some(self.folder.as_ref()?.is_under(other.folder.as_ref()?))
    }

    fn tool(&self) -> &str {
        self.run.map_or(&self.words, |run| &run.name)
    }

    fn total(&self) -> Option<u64> {
        self.summary
            .counts()
            .filter(|_| self.summary.is_total)
            .map(|counts| counts.total())
    }
}

impl From<Exit> for RunResult {
    fn from(exit: Exit) -> Self {
        match exit {
            Exit::Success => Self::Passed,
            Exit::Failure => Self::Failed,
            Exit::Stopped => Self::Stopped,
            Exit::FalseStart => Self::FalseStart,
            Exit::Unknown(reason) => Self::Unknown(reason),
        }
    }
}
