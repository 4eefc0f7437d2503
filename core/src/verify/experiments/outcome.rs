//! What came of running one check in one tree.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::file_of_test;
use crate::protocol::check::Objection;
use crate::runners::{TestName, TestResults};

/// What came of running one check in one tree. All its texts are redacted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CheckOutcome {
    /// The check, as the user would type it. In an experiment a narrower command may have run in its place.
    pub command: String,
    pub passed: bool,
    pub timed_out: bool,
    /// Why it did not pass, although it exited with 0.
    pub objection: Option<Objection>,
    pub results: TestResults,
    /// Whether only some of the check's files of tests were run.
    pub is_narrowed: bool,
    /// The end of its output, unless it passed.
    pub last_lines: String,
    pub duration_ms: u64,
}

/// What systems say when a port is taken.
const PORT_IS_TAKEN: &[&str] = &["EADDRINUSE", "ddress already in use", "AddrInUse"];

impl CheckOutcome {
    /// Whether it counted or named any test.
    pub fn shows_tests(&self) -> bool {
        self.results.counts.is_some() || !self.results.tests.is_empty()
    }

    /// The files, among `paths`, of the tests that failed, if the name of each tells its file.
    pub fn failing_files(&self, paths: &[&str]) -> Option<Vec<String>> {
        let by_place: BTreeMap<_, _> = self
            .results
            .failures()
            .map(|test| (&test.name.place, &test.name))
            .collect();
        let files = by_place.into_values().map(|name| file_of_test(name, paths));
        files.map(|file| file.map(str::to_owned)).collect()
    }

    /// Whether it failed, and so did each test that has failed in `other`.
    pub fn has_each_failure_of(&self, other: &Self) -> bool {
        let own: BTreeSet<&TestName> = self.results.failures().map(|test| &test.name).collect();
        !self.passed && other.results.failures().all(|test| own.contains(&test.name))
    }

    /// Whether it failed for want of a port, which a run beside it may have held.
    pub fn lacked_a_port(&self) -> bool {
        let mut outputs = self
            .results
            .failures()
            .map(|test| &test.output)
            .chain([&self.last_lines]);
        !self.passed && outputs.any(|output| PORT_IS_TAKEN.iter().any(|phrase| output.contains(phrase)))
    }
}
