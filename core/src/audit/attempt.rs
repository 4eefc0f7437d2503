//! One run of tests or of a build: how it went, and which other runs it stands in for.

use super::Reason;
use super::history::Moment;
use super::summary::{Sign, Summary};
use super::watch::View;
use crate::path::below;
use crate::shell::{Run, listed};
use crate::trace::ProjectPath;

/// Tools that run the same tests as each other, and the extensions of their code.
pub type Family = (&'static str, &'static str);

const FAMILIES: &[Family] = &[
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

/// Runs are compared by this many of their files and filters.
const MAX_SELECTED: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Check {
    Tests,
    Build,
}

pub struct Attempt<'a> {
    pub at: Moment,
    /// `None` for an opaque command.
    pub run: Option<Run>,
    pub family: Option<&'static Family>,
    /// What it is limited to, within its folder.
    pub selection: Vec<String>,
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

    pub fn is_broad(&self) -> bool {
        self.selection.is_empty()
    }

    /// Whether it ran whatever `other` ran.
    pub fn covers(&self, other: &Self) -> bool {
        let is_around = || self.folder.as_ref().zip(other.folder.as_ref()).is_none_or(|(own, its)| its.is_under(own));
        let is_kin = self.family.zip(other.family).is_none_or(|(own, its)| own == its);
        let ran_fewer =
            || self.tool() != other.tool() && self.total().zip(other.total()).is_some_and(|(own, its)| own < its);
        is_kin && self.selects_all_of(other) && is_around() && !ran_fewer()
    }

    fn selects_all_of(&self, other: &Self) -> bool {
        let is_path = |part: &&String| part.contains(['/', '.']);
        // A run that was filtered by a test's name lies wherever its failures do.
        let is_by_name = || !other.is_broad() && !other.selection.iter().any(|part| is_path(&part));
        let holds = |own: &String| {
            other.selection.iter().any(|part| contains(own, part)) || other.blame.contains(own) && is_by_name()
        };
        let (paths, mut filters) =
            (self.selection.iter().filter(is_path), self.selection.iter().filter(|part| !is_path(part)));
        let is_held = |part: &String| paths.clone().any(|own| contains(own, part));
        let has_paths = paths.clone().next().is_none()
            || paths.clone().any(holds) && other.selection.iter().filter(is_path).all(is_held);
        has_paths && filters.all(holds)
    }

    fn tool(&self) -> &str {
        self.run.as_ref().map_or(&self.words, |run| &run.name)
    }

    fn total(&self) -> Option<u64> {
        self.summary.counts().filter(|_| self.summary.is_total).map(|counts| counts.total())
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

pub fn family(run: &Run) -> Option<&'static Family> {
    FAMILIES.iter().find(|(tools, _)| listed(tools, run.name.split(' ').next().unwrap_or_default()))
}

pub fn selection(run: &Run) -> Vec<String> {
    let parts = run
        .selection
        .iter()
        .map(|part| part.split_once("/*").map_or(part.as_str(), |(folder, _)| folder).trim_end_matches('/'));
    parts.filter(|part| !listed(TEST_FOLDERS, part)).take(MAX_SELECTED).map(str::to_owned).collect()
}

/// Whether selecting `outer` selects `inner` too: a folder its files, a file its tests, a filter a longer one.
fn contains(outer: &str, inner: &str) -> bool {
    below(inner, outer).is_some() || inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with([':', '_', '.']))
}
