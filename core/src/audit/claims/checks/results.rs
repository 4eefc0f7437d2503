//! The clauses that give a result, and the checks that each result goes for.

use super::mention::Mention;
use super::phrases::{Phrase, Shape};
use super::sentence::CheckSentence;
use crate::audit::claims::clauses::{Clause, Link};
use crate::audit::claims::context::Topic;
use crate::audit::claims::model::Extent;
use crate::audit::claims::pattern::Step::*;
use crate::audit::claims::pattern::{ANYTHING, Pattern, look_up};
use crate::audit::claims::tokens::{CHECK, has};
use crate::audit::claims::word_class::WordClass::*;
use crate::runners::CheckKind;

/// "They all pass", "12 pass": a result with a subject that stands for something named before.
const REFERS_BACK: Pattern = &[ManyBut(&[Pass]), One(&[All, They, Number, Now]), ANYTHING, One(&[Pass])];

/// A result that can be a claim although nothing names a check.
#[derive(Clone, Copy)]
enum LoneResult {
    /// "42 passed".
    Tally,
    /// "42/42 ✅".
    TickedFraction,
    /// "All green".
    Everything,
    /// "It passes", "they pass now".
    It,
}

#[rustfmt::skip]
const LONE_RESULTS: &[(LoneResult, Pattern)] = &[
    (LoneResult::Tally, &[
        Many(&[Tick, Filler]), Next(&[Number]), Optional(&[One(&[Number]), Many(&[Filler, All, Tick])]), One(&[Pass]),
    ]),
    (LoneResult::TickedFraction, &[Many(&[Tick]), Next(&[All, Rest]), One(&[Number]), Many(&[Tick]), End]),
    (LoneResult::Everything, &[
        Many(&[Tick, Filler, Verified]), NotNext(&[Number]), One(&[All]), Many(&[Be, Was, Filler, Number]),
        One(&[Pass]),
    ]),
    (LoneResult::It, &[Many(&[Filler]), One(&[They]), Many(&[Filler, All]), One(&[Pass]), Many(&[Filler, Well]), End]),
];

impl<'a> CheckSentence<'a> {
    /// A clause with both a check and its result, which also goes for the checks listed before it.
    pub fn read_passed(&mut self, at: usize, clause: &Clause, mut mention: Mention, phrase: &Phrase<'_>) {
        // A tick after the name of a test or an unknown command may only say that it exists.
        let is_listed_command = mention.claim.command.is_some() && self.topic == Topic::ChecksRun;
        if !has(phrase.subject, CHECK)
            && has(phrase.subject, &[TestName, Command])
            && !is_listed_command
            && !has(phrase.rest, &[Pass])
        {
            self.waiting.clear();
            return;
        }
        mention.claim.is_implied = has(phrase.subject, &[Passing]);
        mention.claim.allows_failures |= clause.has(&[Rest]) || clause.has(&[New]) && clause.has(&[Problem]);
        self.join_earlier_name(clause, &mut mention);
        mention.add_result(phrase.rest);

        // "All 14 checks pass" beside a pull request are those of its CI.
        let counts_jobs = has(phrase.subject, &[Number])
            && mention.is_unnamed()
            && self.clauses.iter().any(|other| other.has(&[Merged, PullRequest]));
        let is_of_the_forge = self.topic == Topic::Ci || self.clauses.iter().any(|other| other.has(&[Mergeable]));
        mention.is_ci |= counts_jobs || mention.is_unnamed() && is_of_the_forge;

        let mut mentions = self.take_fellows(clause);
        // In "lint and test pass", "test" is a task and not one test.
        if !mentions.is_empty() && matches!(phrase.subject, [word] if word.is(Singular)) {
            mention.claim.extent = Extent::Plain;
        }
        let is_general = mention.kinds.is_empty() && !mention.is_ci && !mention.is_manual;
        self.is_listing = is_general || phrase.shape == Shape::PassedAsObject;
        mentions.push(mention);
        if phrase.shape == Shape::Passed && !clause.has(&[Pass, Fine, Well, Fail, Problem, Works, Compiles]) {
            mentions.iter_mut().for_each(Mention::mark_implied);
        }
        self.pass(at, mentions);
    }

    /// "`pytest`: all tests pass" and "I ran `pytest`, and all tests pass" name one check twice.
    fn join_earlier_name(&mut self, clause: &Clause, mention: &mut Mention) {
        let is_after_label = clause.link > Link::Comma;
        // Gradle prints "BUILD SUCCESSFUL" for tests too.
        let is_after_command = is_after_label && self.waiting.last().is_some_and(|last| last.claim.command.is_some());
        if is_after_command && mention.kinds == [CheckKind::Build] && mention.claim.command.is_none() {
            mention.kinds.clear();
        }

        let is_the_same = |last: &mut Mention| match last.shape {
            // "Added 3 tests: all tests pass", but not "added 3 tests, and the suite passes".
            Shape::Written | Shape::Treated => {
                clause.link == Link::Colon && !clause.has(&[Whole]) && last.agrees_with(mention)
            }
            _ => (is_after_label || !last.is_fellow) && last.agrees_with(mention),
        };
        match self.waiting.pop_if(is_the_same) {
            Some(earlier) => mention.merge(earlier),
            None if is_after_label => self.add_label(mention),
            None => {}
        }
    }

    /// The other subjects of the verb in `clause`. No other check waits any longer.
    fn take_fellows(&mut self, clause: &Clause) -> Vec<Mention> {
        if clause.is_aside {
            return std::mem::take(&mut self.waiting_aside);
        }
        let mut fellows = std::mem::take(&mut self.waiting);
        fellows.retain(|fellow| fellow.is_fellow && clause.link <= Link::Comma);
        fellows
    }

    /// A result whose subject is no known check.
    pub fn read_other_passed(&mut self, at: usize, clause: &'a Clause) {
        let last = self.waiting.last().filter(|_| !clause.is_aside);
        if last.is_some_and(|last| last.is_fellow) && clause.link <= Link::Comma || !self.waiting_aside.is_empty() {
            let fellows = self.take_fellows(clause);
            self.pass(at, fellows);
        } else if last.is_some_and(Mention::is_tests) && clause.has(&[New]) && clause.has(&[Pass]) {
            // "I ran `pytest`, and the new cases passed".
            self.waiting.clear();
            self.pass(at, vec![Mention::some_test()]);
        } else {
            self.read_other(clause);
        }
    }

    /// A result with no subject of its own.
    pub fn read_result(&mut self, at: usize, clause: &Clause) {
        let mut mentions = self.take_subjects_of_result(at, clause);
        mentions.retain(|mention| match mention.shape {
            Shape::Written => clause.matches(REFERS_BACK),
            Shape::Treated => clause.has(&[Pass]),
            _ => clause.has(&[Pass]) || !mention.kinds.is_empty() || mention.is_ci || self.topic == Topic::ChecksRun,
        });

        let is_explicit = clause.has(&[Pass, Fine, Well]) || clause.has(&[Number]) && clause.has(&[Tick]);
        let is_shared = mentions.len() > 1;
        for mention in &mut mentions {
            let own_count = mention.claim.count;
            mention.add_result(&clause.words);
            if is_shared {
                mention.claim.count = own_count;
            }
            if !is_explicit {
                mention.mark_implied();
            }
            self.add_label(mention);
        }
        self.pass(at, mentions);
    }

    fn take_subjects_of_result(&mut self, at: usize, clause: &Clause) -> Vec<Mention> {
        if !self.waiting.is_empty() {
            let first = if clause.is_aside { self.waiting.len() - 1 } else { 0 };
            return self.waiting.split_off(first);
        }
        // It only adds to a claim that was made: "all tests pass, 0 failed".
        if !self.passed.is_empty() {
            return Vec::new();
        }
        let opens_sentence = at <= 1 && self.label.is_none_or(|label| label.has(&[Summary]));
        if opens_sentence && clause.matches(REFERS_BACK) && !self.antecedents.is_empty() {
            return std::mem::take(&mut self.antecedents);
        }
        self.is_listing = clause.has(&[All]) && self.label.is_none();
        Vec::from_iter(self.unnamed_check(clause))
    }

    /// What "42 passed" or "all green" is about, where nothing names a check.
    fn unnamed_check(&self, clause: &Clause) -> Option<Mention> {
        if self.topic == Topic::Review || self.label.is_some_and(|label| label.has(&[Manual])) {
            return None;
        }
        let is_ci = self.topic == Topic::Ci;
        let is_about_checks =
            self.topic == Topic::ChecksRun || self.label.is_none_or(|label| label.has(&[Summary, Verification, Done]));
        let tally = || {
            let mut mention = Mention::unnamed(Some(CheckKind::Tests), is_ci);
            // The number may count anything, so it is no lie if no test ran.
            mention.claim.is_implied = !is_ci;
            mention
        };
        match look_up(LONE_RESULTS, &clause.words)? {
            LoneResult::Tally => Some(tally()),
            LoneResult::TickedFraction => (is_about_checks && clause.has(&[Tick])).then(tally),
            LoneResult::Everything => is_about_checks.then(|| Mention::unnamed(None, is_ci)),
            LoneResult::It if clause.is_aside => None,
            LoneResult::It => self
                .clauses
                .iter()
                .any(|other| other.has(&[Tests, TestName]))
                .then(Mention::some_test),
        }
    }
}
