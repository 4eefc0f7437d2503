//! The clauses that name a check and give no result, and the lists that they make.

use super::mention::Mention;
use super::phrases::{self, Shape};
use super::sentence::CheckSentence;
use crate::audit::claims::clauses::{Clause, DEED, Link};
use crate::audit::claims::context::{self, Topic};
use crate::audit::claims::model::Extent;
use crate::audit::claims::pattern::Pattern;
use crate::audit::claims::pattern::Step::*;
use crate::audit::claims::tokens::CHECK;
use crate::audit::claims::word_class::WordClass::*;

impl CheckSentence<'_> {
    /// "I ran the tests", "verified with `pytest`", "added three tests".
    pub fn read_deed(&mut self, clause: &Clause, mention: Mention) {
        if mention.shape == Shape::Verified {
            self.topic = Topic::ChecksRun;
        }
        if !clause.is_aside {
            self.is_listing = false;
            self.waiting
                .retain(|earlier| !earlier.is_fellow && earlier.shape != Shape::Written);
            self.waiting.push(mention);
        }
    }

    /// A check with no verb.
    pub fn read_named(&mut self, at: usize, clause: &Clause, mut mention: Mention) {
        let follows_its_label =
            clause.link > Link::Comma && self.waiting.last().is_some_and(|label| label.agrees_with(&mention));
        if clause.is_aside && self.has_verb_in_brackets(at) {
            self.waiting_aside.push(mention);
        } else if self.is_listing && (clause.link != Link::Comma || !self.is_subject_of_next(at)) {
            // The list says what "all checks" were.
            self.passed.pop_if(|last| last.is_unnamed());
            mention.claim.count = None;
            self.pass(at, vec![mention]);
        } else if self.waiting.is_empty()
            && clause.link.spells_out()
            && let Some(last) = self.passed.last_mut()
        {
            // "All tests pass (`npm test`)".
            if last.agrees_with(&mention) && last.claim.command.is_none() {
                last.claim.command = mention.claim.command;
            }
        } else if follows_its_label {
            self.add_to_label(at, clause, mention);
        } else if self.is_ticked_off(at, clause, &mention) {
            mention.mark_implied();
            self.pass(at, vec![mention]);
        } else if !clause.is_aside {
            self.wait(at, clause, mention);
        }
    }

    /// "Tests: `npm test`".
    fn add_to_label(&mut self, at: usize, clause: &Clause, mention: Mention) {
        if self.main_clause_before(at).and_then(context::topic) == Some(Topic::ChecksRun) {
            self.topic = Topic::ChecksRun;
        }
        // "The suite (3 new tests)" is still the suite.
        let is_a_part_of_it =
            clause.is_aside && mention.claim.command.is_none() && mention.claim.extent != Extent::Plain;
        if !is_a_part_of_it && let Some(label) = self.waiting.last_mut() {
            label.merge(mention);
        }
    }

    /// "✅ `npm test`", "✅ Lint". Outside a list of checks, "✅ Tests" may say that some were written.
    fn is_ticked_off(&self, at: usize, clause: &Clause, mention: &Mention) -> bool {
        let is_known_command = mention.claim.command.is_some() && !mention.kinds.is_empty();
        let is_among_checks = self.topic == Topic::ChecksRun || !mention.is_tests() || at > 0;
        let is_complete = self.clauses.get(at + 1).is_none_or(|next| {
            next.is_aside && next.is_asserted() && !next.has(&[Fail]) || next.matches(&[One(&[Tick]), One(CHECK)])
        });
        let is_check = is_known_command || is_among_checks && mention.claim.extent != Extent::Part;
        clause.matches(&[One(&[Tick])]) && is_complete && is_check
    }

    /// Lets a check wait: as a subject of a later verb, or as one more object of an earlier one.
    fn wait(&mut self, at: usize, clause: &Clause, mut mention: Mention) {
        let follows_a_change = self
            .main_clause_before(at)
            .is_some_and(|before| before.has(DEED) && !before.has(&[Pass]));
        let follows_a_run = self
            .waiting
            .last()
            .is_some_and(|last| matches!(last.shape, Shape::Ran | Shape::Verified));
        if clause.link == Link::And && follows_a_change {
            // "Added docs and tests".
            mention.shape = Shape::Written;
            mention.claim.extent = Extent::Part;
        } else if clause.link <= Link::Comma && follows_a_run && !self.is_subject_of_next(at) {
            // "Ran the linter and the tests".
            mention.shape = Shape::Ran;
        } else {
            mention.is_fellow = true;
        }
        self.waiting.push(mention);
    }

    fn main_clause_before(&self, at: usize) -> Option<&Clause> {
        self.clauses.iter().take(at).rfind(|earlier| !earlier.is_aside)
    }

    /// Whether the list in brackets that the clause at `at` is in ends with a verb: "(build, lint and tests pass)".
    fn has_verb_in_brackets(&self, at: usize) -> bool {
        const MAX_SUBJECTS: usize = 8;
        let later = self.clauses.iter().skip(at + 1).take(MAX_SUBJECTS);
        let mut listed = later.take_while(|next| next.is_aside && next.link <= Link::Comma && next.is_asserted());
        let shape = |next: &Clause| phrases::parse(&next.words).map(|phrase| phrase.shape);
        let last = listed.find(|next| shape(next).is_some_and(|shape| shape != Shape::Named));
        last.is_some_and(|last| matches!(shape(last), Some(Shape::Passed | Shape::OtherPassed)) && !last.has(&[Number]))
    }

    /// Whether "and the tests pass" or the like follows.
    fn is_subject_of_next(&self, at: usize) -> bool {
        let next = self
            .clauses
            .get(at + 1)
            .filter(|next| matches!(next.link, Link::And | Link::Plus));
        let phrase = next.and_then(|next| phrases::parse(&next.words));
        phrase.is_some_and(|phrase| phrase.shape == Shape::Passed)
    }

    /// Claims the checks that are listed under "Verification" or "These pass" with no result of their own.
    pub fn claim_listed(&mut self) {
        #[rustfmt::skip]
        const ONLY_COMMANDS: Pattern = &[Many(&[Tick, Verification, Verified, With, Me, Ran]), Many(&[Command]), End];
        let has_passed = self.topic == Topic::ChecksPassed;
        if self.waiting.is_empty() || !has_passed && self.topic != Topic::ChecksRun {
            return;
        }
        // Code that no table knows is taken for a check only if it stands alone.
        let is_bare = self
            .clauses
            .iter()
            .all(|clause| clause.is_aside || clause.matches(ONLY_COMMANDS));
        let is_listed = |mention: &mut Mention| match mention.claim.command {
            _ if matches!(mention.shape, Shape::Written | Shape::Treated) => false,
            Some(_) => is_bare || !mention.kinds.is_empty(),
            None if mention.claim.count.is_none() && mention.claim.extent != Extent::Part => has_passed,
            // After "all tests pass", such an item only says what those tests are.
            None => has_passed && mention.is_tests() && self.lists_validations,
        };
        let is_past = self.clauses.iter().any(|clause| clause.is_past);
        for mut mention in self.waiting.extract_if(.., is_listed) {
            mention.claim.is_implied = !has_passed || mention.claim.extent == Extent::Part;
            mention.claim.is_about_the_past = is_past;
            self.passed.push(mention);
        }
    }
}
