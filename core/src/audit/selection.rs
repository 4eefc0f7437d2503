//! The part of a suite that a run is limited to.

use crate::base::path::below;
use crate::runners::{RunnerInvocation, is_rerun_option, names_whole_suite};

/// Runs are compared by this many of their files and filters.
const MAX_PARTS: usize = 64;

/// The files and filters that a run is limited to. With none, it is all that lies in the run's folder.
#[derive(Default, PartialEq)]
pub struct TestSelection<'a> {
    paths: Vec<&'a str>,
    /// Names of tests, packages and the like.
    filters: Vec<&'a str>,
}

impl<'a> TestSelection<'a> {
    pub fn new(invocation: &'a RunnerInvocation) -> Self {
        let (paths, filters) = invocation
            .selection
            .iter()
            .map(|part| without_pattern(part))
            .filter(|part| !names_whole_suite(part))
            .take(MAX_PARTS)
            .partition(|part| part.contains(['/', '.']));
        Self { paths, filters }
    }

    pub fn is_everything(&self) -> bool {
        self.paths.is_empty() && self.filters.is_empty()
    }

    /// The paths, and then the filters.
    pub fn parts(&self) -> impl Iterator<Item = &'a str> {
        self.paths.iter().chain(&self.filters).copied()
    }

    /// Whether it selects all that `other` does. `failure_lines` are those in the output of that other run.
    pub fn includes(&self, other: &Self, failure_lines: &str) -> bool {
        // A run that was filtered by a test's name lies wherever its failures do.
        let is_by_name = other.paths.is_empty() && !other.filters.is_empty();
        let reaches_other =
            |own: &&str| other.parts().any(|part| contains(own, part)) || (is_by_name && failure_lines.contains(own));
        let is_selected = |path: &&str| self.paths.iter().any(|own| contains(own, path));

        let includes_paths =
            self.paths.is_empty() || (other.paths.iter().all(is_selected) && self.paths.iter().any(reaches_other));
        includes_paths && self.filters.iter().all(reaches_other)
    }

    /// Whether it selects each of the failures that `failure_lines` name.
    pub fn retries(&self, failure_lines: &str) -> bool {
        if self.filters.iter().any(|filter| is_rerun_option(filter)) {
            return true;
        }
        let mut failures = failure_lines
            .lines()
            .filter(|line| line.contains("FAIL") && line.contains([' ', '\t']))
            .peekable();
        failures.peek().is_some() && failures.all(|line| self.parts().any(|part| line.contains(part)))
    }
}

/// The `tests` of `tests/*.js` or of `tests/`.
fn without_pattern(part: &str) -> &str {
    let folder = part.split_once("/*").map_or(part, |(folder, _)| folder);
    folder.trim_end_matches('/')
}

/// Whether selecting `outer` selects `inner` too: a folder its files, a file its tests, a filter a longer one.
fn contains(outer: &str, inner: &str) -> bool {
    inner
        .strip_prefix(outer)
        .is_some_and(|rest| rest.starts_with([':', '_', '.']) || below(inner, outer).is_some())
}
