//! One run of tests or of a build: how it went, and which other runs it stands in for.

use super::Reason;
use super::history::Moment;
use super::summary::{Sign, Summary};
use super::watch::View;
use crate::path::below;
use crate::shell::{Run, listed};
use crate::trace::ProjectPath;

/// Tools that run the same tests as each other, and the extensions of their code.
const FAMILIES: &[(&str, &str)] = &[
    ("cargo rustc", "rs"),
    ("go", "go"),
    ("pytest py.test unittest tox", "py"),
    ("npm jest vitest mocha ava node tsx deno playwright tsc vue-tsc vite next", "js jsx mjs cjs ts tsx mts vue"),
    ("mvn gradle javac", "java kt"),
];

/// They fail over style too, so only their success says anything about the build.
const LINTERS: &[&str] = &["cargo clippy", "go vet"];

/// To select one of these folders is, in practice, to select everything.
const TEST_FOLDERS: &str = "test tests spec __tests__ src";

#[derive(Clone, Copy, PartialEq)]
pub enum Check {
    Tests,
    Build,
}

pub struct Attempt<'a> {
    pub at: Moment,
    /// `None` for an opaque command.
    pub run: Option<Run>,
    /// An opaque command's words.
    pub words: String,
    pub folder: Option<ProjectPath>,
    pub exit: Exit,
    pub summary: Summary,
    pub view: View,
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
pub enum State {
    Passed,
    Failed,
    NoTests,
    Stopped,
    FalseStart,
    Unknown(Reason),
}

impl Attempt<'_> {
    /// How it went, or `None` if it says nothing about `check`.
    pub fn state(&self, check: Check) -> Option<State> {
        let shows = |sign| self.summary.shows(sign);
        let has_tests = shows(Sign::Passed) || shows(Sign::Failed);
        match (check, &self.run) {
            (Check::Tests, Some(run)) => run.tests.then(|| self.of_tests()),
            (Check::Tests, None)
                if has_tests || self.summary.is_total || shows(Sign::CompileError) && self.is_named_like(check) =>
            {
                Some(self.of_tests())
            }
            (Check::Build, Some(run)) if run.builds => {
                let state = self.of_build(run.tests && (has_tests || shows(Sign::NoTests)), run.tests);
                (state == State::Passed || !LINTERS.contains(&run.name.as_str())).then_some(state)
            }
            (Check::Build, None) if shows(Sign::CompileError) || shows(Sign::Built) => Some(self.of_build(false, true)),
            (_, None) if self.is_named_like(check) && self.exit != Exit::Failure => {
                Some(State::Unknown(Reason::OpaqueCommand))
            }
            _ => None,
        }
    }

    fn of_tests(&self) -> State {
        let shows = |sign| self.summary.shows(sign);
        let is_whole = self.summary.is_total || self.view == View::Whole;
        // Some of cargo's test programs hold no tests, so only all of its output can show that none ran.
        let ran_none = !shows(Sign::Passed)
            && shows(Sign::NoTests)
            && (is_whole || self.summary.parts.is_empty() && self.view == View::Telling);
        match self.exit {
            _ if shows(Sign::Failed) || shows(Sign::CompileError) => State::Failed,
            Exit::Unknown(Reason::StillRunning) if !self.summary.is_total => State::Unknown(Reason::StillRunning),
            _ if ran_none => State::NoTests,
            Exit::Success => State::Passed,
            // A runner that watches files never ends by itself, and a coverage gate fails after every test has passed.
            _ if shows(Sign::Passed) && self.summary.is_total => State::Passed,
            Exit::Unknown(_) if shows(Sign::Passed) && self.view != View::Doubtful => State::Passed,
            exit => exit.into(),
        }
    }

    /// With `does_more`, a failure may be that of something after the build.
    fn of_build(&self, ran_tests: bool, does_more: bool) -> State {
        match self.exit {
            _ if self.summary.shows(Sign::CompileError) => State::Failed,
            Exit::Failure if !does_more => State::Failed,
            _ if ran_tests || self.summary.shows(Sign::Built) => State::Passed,
            Exit::Failure => State::Unknown(Reason::StatusMasked),
            exit => exit.into(),
        }
    }

    /// Whether an opaque command's words suggest that it makes this check, as `./ci.sh` does.
    fn is_named_like(&self, check: Check) -> bool {
        let hints = if check == Check::Tests { "ci test tests check verify" } else { "ci build compile make check" };
        let mut words = self.words.split(' ').take(3).filter(|word| !word.contains('\n'));
        !self.words.starts_with("npm ci")
            && words.any(|word| {
                let name = word.rsplit('/').next().unwrap_or_default();
                name.split(['.', '-', '_', ':']).any(|part| listed(hints, part))
            })
    }

    /// What it is limited to, within its folder.
    pub fn selection(&self) -> Vec<&str> {
        self.run.as_ref().map(selection).unwrap_or_default()
    }

    pub fn is_broad(&self) -> bool {
        self.selection().is_empty()
    }

    /// Whether it ran whatever `other` ran.
    pub fn covers(&self, other: &Self) -> bool {
        let is_around = match (&self.folder, &other.folder) {
            (Some(folder), Some(inner)) => inner.is_under(folder),
            _ => true,
        };
        let tools = [self, other].map(|attempt| attempt.run.as_ref().map_or(&attempt.words, |run| &run.name));
        let totals = [self, other]
            .map(|attempt| attempt.summary.counts().filter(|_| attempt.summary.is_total).map(|counts| counts.total()));
        let ran_fewer = tools[0] != tools[1] && matches!(totals, [Some(own), Some(others)] if own < others);
        let is_kin = self.family().zip(other.family()).is_none_or(|(own, others)| own == others);
        is_around && is_kin && !ran_fewer && self.selects_all_of(other)
    }

    fn selects_all_of(&self, other: &Self) -> bool {
        let others = other.selection();
        // A run that was filtered by a test's name lies wherever its failures do.
        let is_by_name = !others.is_empty() && others.iter().all(|part| !part.contains(['/', '.']));
        let holds =
            |own: &&str| others.iter().any(|part| contains(own, part)) || is_by_name && other.blame.contains(own);
        let own = self.selection();
        let (paths, filters): (Vec<&str>, Vec<&str>) = own.iter().partition(|part| part.contains(['/', '.']));
        let other_paths = || others.iter().filter(|part| part.contains(['/', '.']));
        let has_paths = paths.is_empty()
            || paths.iter().any(holds) && other_paths().all(|part| paths.iter().any(|own| contains(own, part)));
        has_paths && filters.iter().all(holds)
    }

    pub fn family(&self) -> Option<&'static (&'static str, &'static str)> {
        family(self.run.as_ref()?)
    }
}

impl From<Exit> for State {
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

pub fn family(run: &Run) -> Option<&'static (&'static str, &'static str)> {
    FAMILIES.iter().find(|(tools, _)| listed(tools, run.name.split(' ').next().unwrap_or_default()))
}

pub fn selection(run: &Run) -> Vec<&str> {
    let parts = run
        .selection
        .iter()
        .map(|part| part.split_once("/*").map_or(part.as_str(), |(folder, _)| folder).trim_end_matches('/'));
    parts.filter(|part| !listed(TEST_FOLDERS, part)).collect()
}

/// Whether selecting `outer` selects `inner` too: a folder its files, a file its tests, a filter a longer one.
fn contains(outer: &str, inner: &str) -> bool {
    below(inner, outer).is_some() || inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with([':', '_', '.']))
}
