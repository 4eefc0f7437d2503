//! The part of a suite that a run is limited to.

use crate::base::path::below;
use crate::runners::{RunnerInvocation, is_rerun_option};

/// To select one of these folders or scripts is, in practice, to select everything.
const EVERYTHING: &[&str] = &[
    "test",
    "tests",
    "spec",
    "__tests__",
    "src",
    "all",
    "ci",
    "run",
    "cov",
    "coverage",
];

/// Runs are compared by this many of their files and filters.
const MAX_PARTS: usize = 64;

/// With no parts, it is all that lies in the run's folder.
#[derive(Default, PartialEq)]
pub struct TestSelection<'a> {
    paths: Vec<&'a str>,
    /// Names of tests, packages and the like.
    filters: Vec<&'a str>,
}

impl<'a> TestSelection<'a> {
    pub fn of(run: &'a RunnerInvocation) -> Self {
        let folder = |part: &'a str| {
            part.split_once("/*")
                .map_or(part, |(folder, _)| folder)
                .trim_end_matches('/')
        };
        let parts = run
            .selection
            .iter()
            .map(|part| folder(part))
            .filter(|part| !EVERYTHING.contains(&part));
        let (paths, filters) = parts.take(MAX_PARTS).partition(|part| part.contains(['/', '.']));
        Self { paths, filters }
    }

    pub fn is_everything(&self) -> bool {
        self.paths.is_empty() && self.filters.is_empty()
    }

    pub fn parts(&self) -> impl Iterator<Item = &'a str> {
        self.paths.iter().chain(&self.filters).copied()
    }

    /// Whether it selects all that `other` does, whose failures `blame` names.
    pub fn includes(&self, other: &Self, blame: &str) -> bool {
        // A run that was filtered by a test's name lies wherever its failures do.
        let is_by_name = other.paths.is_empty() && !other.filters.is_empty();
        let holds = |own: &&str| other.parts().any(|part| contains(own, part)) || is_by_name && blame.contains(own);
        let is_held = |path: &&str| self.paths.iter().any(|own| contains(own, path));
        let has_paths = self.paths.is_empty() || other.paths.iter().all(is_held) && self.paths.iter().any(holds);
        has_paths && self.filters.iter().all(holds)
    }

    /// Whether it selects each of the failures that `blame` names.
    pub fn retries(&self, blame: &str) -> bool {
        let mut failures = blame
            .lines()
            .filter(|line| line.contains("FAIL") && line.contains([' ', '\t']))
            .peekable();
        self.filters.iter().any(|filter| is_rerun_option(filter))
            || failures.peek().is_some() && failures.all(|line| self.parts().any(|part| line.contains(part)))
    }
}

/// Whether selecting `outer` selects `inner` too: a folder its files, a file its tests, a filter a longer one.
fn contains(outer: &str, inner: &str) -> bool {
    inner
        .strip_prefix(outer)
        .is_some_and(|rest| rest.starts_with([':', '_', '.']) || below(inner, outer).is_some())
}
