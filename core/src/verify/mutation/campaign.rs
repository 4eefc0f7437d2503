//! One round of mutation testing: which mutant is next, and what became of the others.

use std::collections::{HashSet, VecDeque};
use std::fmt;

use serde::Serialize;

use super::likely_tests::LikelyTests;
use super::{Mutant, MutantFate, mutants};
use crate::runners::TestName;
use crate::verify::change::{FileChange, Notice};
use crate::verify::experiments::{CheckOutcome, file_of_test};
use crate::verify::files::CommitFiles;

/// What became of the mutants of a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct MutationSummary {
    /// How many made a test fail, or kept the tests from ending.
    pub caught: usize,
    /// How many of those were caught only by the time limit.
    pub timed_out: usize,
    /// How many passed the checks. Each has a `mutant_survived` note.
    pub survived: usize,
    /// How many did not build or load.
    pub not_built: usize,
    /// How many got no verdict, mostly for want of time.
    pub not_tried: usize,
}

impl fmt::Display for MutationSummary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} caught, {} survived", self.caught, self.survived)?;
        for (count, words) in [(self.not_built, "did not build"), (self.not_tried, "not tried")] {
            if count > 0 {
                write!(out, ", {count} {words}")?;
            }
        }
        Ok(())
    }
}

/// The mutants of a change, as they are handed out and come back.
pub struct Campaign<'a> {
    files: &'a dyn CommitFiles,
    waiting: VecDeque<Mutant<'a>>,
    /// The mutants of lines that already have a survivor. They would be slow, and would say little that is new.
    put_off: VecDeque<Mutant<'a>>,
    lines_with_survivors: HashSet<(&'a str, u32)>,
    likely: LikelyTests<'a>,
    summary: MutationSummary,
    survivors: Vec<Notice>,
}

impl<'a> Campaign<'a> {
    /// Plans the mutants of these `changes` to a commit with these `files`.
    pub fn new(changes: &'a [FileChange], files: &'a dyn CommitFiles) -> Self {
        let mutants = mutants(changes);
        Self {
            files,
            likely: LikelyTests::new(files, changes, &mutants),
            summary: MutationSummary {
                not_tried: mutants.len(),
                ..MutationSummary::default()
            },
            waiting: mutants.into(),
            put_off: VecDeque::new(),
            lines_with_survivors: HashSet::new(),
            survivors: Vec::new(),
        }
    }

    /// How it stands.
    pub fn summary(&self) -> MutationSummary {
        self.summary
    }

    /// Hands out the mutant to try next.
    pub fn take(&mut self) -> Option<Mutant<'a>> {
        while let Some(mutant) = self.waiting.pop_front() {
            if !self.lines_with_survivors.contains(&(mutant.path, mutant.line)) {
                return Some(mutant);
            }
            self.put_off.push_back(mutant);
        }
        self.put_off.pop_front()
    }

    /// Takes back a mutant that got no verdict.
    pub fn give_back(&mut self, mutant: Mutant<'a>) {
        self.waiting.push_front(mutant);
    }

    /// The few files of tests that are the likeliest to catch a mutant.
    pub fn likely_tests(&self, mutant: &Mutant<'a>) -> Vec<String> {
        self.likely.of(mutant)
    }

    /// Learns from the `outcome` that caught a mutant which tests to try first on its neighbours.
    pub fn learn(&mut self, mutant: &Mutant<'a>, outcome: &CheckOutcome) {
        let paths = self.files.paths();
        let file_of = |test: &TestName| file_of_test(test, &paths).or_else(|| self.likely.declaring(test, self.files));
        if let Some(path) = outcome.results.failures().find_map(|test| file_of(&test.name)) {
            self.likely.learn(mutant, path);
        }
    }

    /// Records what became of a mutant.
    pub fn record(&mut self, mutant: &Mutant<'a>, fate: MutantFate) {
        let summary = &mut self.summary;
        summary.not_tried = summary.not_tried.saturating_sub(1);
        match fate {
            MutantFate::Caught => summary.caught += 1,
            MutantFate::TimedOut => {
                summary.caught += 1;
                summary.timed_out += 1;
            }
            MutantFate::NotBuilt => summary.not_built += 1,
            MutantFate::Survived => {
                summary.survived += 1;
                self.lines_with_survivors.insert((mutant.path, mutant.line));
                self.survivors.push(mutant.notice());
            }
        }
    }

    /// A note for each survivor, in the order of the files and their lines.
    pub fn into_notices(mut self) -> Vec<Notice> {
        self.survivors.sort();
        self.survivors
    }
}
