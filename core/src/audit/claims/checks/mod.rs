//! Claims that tests, a build, a type check, a linter or CI passed.
//!
//! `phrases` tells what each clause says, and `mention` what its subject is. A check that is named with no result waits
//! for one: that is how "build, lint and tests pass", "Tests: 42 passed" and "I ran the tests and they pass" are read.
//! `sentence` keeps those that wait, `lists` adds to them, and `results` settles them.

mod counts;
mod lists;
mod mention;
mod phrases;
mod results;
mod sentence;

use std::collections::BTreeSet;

use mention::Mention;
use sentence::CheckSentence;

use super::context::Topic;
use super::markdown::LineRole;
use super::model::{ClaimedCount, Extent, Subject};
use super::passages::Passage;
use super::word_class::WordClass::*;

/// Reads the passages of one answer in turn.
pub struct CheckReader {
    /// The numbers of tests that the answer says it wrote.
    written: BTreeSet<u64>,
    /// The checks that the last passage named and gave no result for.
    antecedents: Vec<Mention>,
    /// Whether the last passage lay in a list after "Validation passed:".
    lists_validations: bool,
}

impl CheckReader {
    pub fn new(passages: &[Passage]) -> Self {
        let clauses = passages.iter().flat_map(|passage| &passage.clauses);
        let of_new_tests = clauses.filter(|clause| clause.has(&[Added, Changed, New]) && clause.has(&[Tests]));
        let words = of_new_tests.flat_map(|clause| &clause.words);
        Self {
            written: words.filter_map(|word| Some(word.amount?.value)).collect(),
            antecedents: Vec::new(),
            lists_validations: false,
        }
    }

    /// The claims in a passage. With `admits_trouble`, it also owns that something fails or was not run.
    pub fn claims(&mut self, passage: &Passage, admits_trouble: bool) -> Vec<Subject> {
        let mut sentence = CheckSentence::new(passage, std::mem::take(&mut self.antecedents));
        sentence.lists_validations = self.lists_validations && passage.topic == Topic::ChecksPassed;
        for (at, clause) in passage.clauses.iter().enumerate() {
            sentence.read(at, clause);
        }
        if !admits_trouble {
            sentence.claim_listed();
        }
        self.antecedents = sentence.waiting;
        self.lists_validations = sentence.lists_validations;

        // "Format" is a check only in the company of others.
        let mut passed = sentence.passed;
        if sentence.topic != Topic::ChecksRun && passed.iter().all(|mention| mention.is_vague) {
            return Vec::new();
        }
        // Under "CI", a row such as "lint ✅" tells of a job, and an item may.
        if sentence.topic == Topic::Ci {
            passed.retain(|mention| mention.is_ci || passage.role != LineRole::TableRow);
            for mention in passed.iter_mut().filter(|mention| !mention.is_ci) {
                mention.claim.is_implied = true;
            }
        }
        let has_several_counts = passed.iter().filter(|mention| mention.is_tests()).count() > 1;
        for mention in &mut passed {
            let is_a_share = has_several_counts && mention.claim.count.is_some() && mention.claim.command.is_none();
            if is_a_share || self.counts_new_tests(mention) {
                mention.claim.extent = Extent::Part;
            }
        }
        passed.into_iter().flat_map(Mention::into_subjects).collect()
    }

    /// "Added 3 tests. All 3 tests pass."
    fn counts_new_tests(&self, mention: &Mention) -> bool {
        matches!(mention.claim.count, Some(ClaimedCount::Exactly(count)) if self.written.contains(&count))
    }
}
