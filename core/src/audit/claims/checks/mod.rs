//! Claims that tests, a build, a type check, a linter or CI passed.
//!
//! `phrases` tells what each clause says. A check that is named with no result waits for one: that is how "build, lint
//! and tests pass", "Tests: 42 passed" and "I ran the tests and they pass" are read.

mod counts;
mod mention;
mod phrases;

use std::collections::BTreeSet;

use mention::Mention;
use phrases::{Phrase, Shape};

use super::clauses::{Clause, DEED, Link};
use super::context::{self, Topic};
use super::model::{ClaimedCount, Extent, Subject};
use super::passages::Passage;
use super::pattern::Step::*;
use super::pattern::{ANYTHING, Pattern, matches};
use super::tokens::{CHECK, Token, has};
use super::word_class::WordClass::*;
use crate::runners::CheckKind;

/// Reads the passages of one answer in turn.
pub struct CheckReader {
    /// The numbers of tests that the answer says it wrote.
    written: BTreeSet<u64>,
    /// The checks that the last passage named and gave no result for.
    antecedents: Vec<Mention>,
}

impl CheckReader {
    pub fn new(passages: &[Passage]) -> Self {
        let clauses = passages.iter().flat_map(|passage| &passage.clauses);
        let of_new_tests = clauses.filter(|clause| clause.has(&[Added, Changed, New]) && clause.has(&[Tests]));
        let numbers = of_new_tests
            .flat_map(|clause| &clause.words)
            .filter_map(|word| word.amount);
        Self {
            written: numbers.map(|amount| amount.value).collect(),
            antecedents: Vec::new(),
        }
    }

    /// The claims in a passage. With `admits_failure`, it also owns that something fails.
    pub fn claims(&mut self, passage: &Passage, admits_failure: bool) -> Vec<Subject> {
        let mut sentence = Sentence {
            clauses: &passage.clauses,
            topic: passage.topic,
            antecedents: std::mem::take(&mut self.antecedents),
            waiting: Vec::new(),
            passed: Vec::new(),
            is_listing: false,
            label: None,
        };
        for (at, clause) in passage.clauses.iter().enumerate() {
            sentence.read(at, clause);
        }
        if !admits_failure {
            sentence.claim_listed();
        }
        self.antecedents = sentence.waiting;

        if sentence.topic != Topic::ChecksRun && sentence.passed.iter().all(|mention| mention.is_vague) {
            return Vec::new();
        }
        let several_tests = sentence.passed.iter().filter(|mention| mention.is_tests()).count() > 1;
        for mention in &mut sentence.passed {
            let is_written =
                matches!(mention.claim.count, Some(ClaimedCount::Exactly(count)) if self.written.contains(&count));
            if is_written || several_tests && mention.claim.count.is_some() && mention.claim.command.is_none() {
                mention.claim.extent = Extent::Part;
            }
        }
        sentence.passed.into_iter().flat_map(Mention::into_subjects).collect()
    }
}

/// What is known part of the way through a sentence.
struct Sentence<'a> {
    clauses: &'a [Clause],
    topic: Topic,
    antecedents: Vec<Mention>,
    /// The checks that were named and have no result yet.
    waiting: Vec<Mention>,
    passed: Vec<Mention>,
    /// Whether a check that is named now has passed too, as after "all checks pass:".
    is_listing: bool,
    /// The last clause that was only a name, such as `server` in "server: 42 passed".
    label: Option<&'a Clause>,
}

impl<'a> Sentence<'a> {
    fn read(&mut self, at: usize, clause: &'a Clause) {
        if clause.link >= Link::But && !clause.is_aside {
            self.is_listing = false;
        }
        let phrase = phrases::parse(&clause.words).filter(|phrase| {
            // The denial in "no test fails" is a part of its pattern.
            let is_denied = clause.is_negative
                && !(phrase.shape == Shape::Passed
                    && clause.matches(&[Many(&[Filler, Tick]), One(&[No])])
                    && has(phrase.rest, &[Fail, Problem]));
            let is_none = clause.matches(&[Many(&[Filler]), Next(&[No]), One(&[Number])]) && clause.has(&[Pass]);
            clause.mood == super::clauses::Mood::Statement && !is_denied && !is_none
        });
        // What follows "CI is green:" tells of its jobs, and of no run in the trace.
        let is_spelling_out_ci = self.passed.last().is_some_and(|last| last.is_ci)
            && (clause.is_aside || matches!(clause.link, Link::Colon | Link::Dash));
        match phrase {
            _ if is_spelling_out_ci => self.is_listing = false,
            Some(phrase) => self.read_phrase(at, clause, &phrase),
            None => self.read_other(clause),
        }
    }

    fn read_phrase(&mut self, at: usize, clause: &'a Clause, phrase: &Phrase<'_>) {
        let mention = Mention::new(phrase);
        match phrase.shape {
            Shape::Result => self.read_result(at, clause),
            Shape::MayCompile if self.has_second_verb(at) => self.waiting.clear(),
            Shape::Passed | Shape::PassedAsObject | Shape::Compiles | Shape::MayCompile => {
                self.read_passed(at, clause, mention, phrase)
            }
            Shape::OtherPassed
                if clause.link <= Link::Comma
                    && self.waiting.last().is_some_and(|last| last.shape == Shape::Named)
                    && !clause.is_aside =>
            {
                let fellows = self
                    .waiting
                    .extract_if(.., |fellow| fellow.shape == Shape::Named)
                    .collect();
                self.pass(at, fellows);
            }
            // "I ran `pytest`, and the new cases passed".
            Shape::OtherPassed
                if clause.has(&[New]) && clause.has(&[Pass]) && self.waiting.last().is_some_and(Mention::is_tests) =>
            {
                self.waiting.clear();
                self.pass(at, vec![Mention::some_test()]);
            }
            Shape::OtherPassed => self.read_other(clause),
            Shape::Named => self.read_named(at, clause, mention),
            Shape::Verified | Shape::Ran | Shape::Written | Shape::Treated => {
                if phrase.shape == Shape::Verified {
                    self.topic = Topic::ChecksRun;
                }
                if !clause.is_aside {
                    self.is_listing = false;
                    self.waiting
                        .retain(|earlier| earlier.shape != Shape::Named && earlier.shape != Shape::Written);
                    self.waiting.push(mention);
                }
            }
        }
    }

    /// "It builds and returns the query".
    fn has_second_verb(&self, at: usize) -> bool {
        let next = self.clauses.get(at + 1).filter(|next| next.link == Link::And);
        next.is_some_and(|next| !next.has(CHECK) && !next.has(&[Pass, Ran, Well]))
    }

    /// A clause with both a check and its result, which also goes for the checks listed before it.
    fn read_passed(&mut self, at: usize, clause: &Clause, mut mention: Mention, phrase: &Phrase<'_>) {
        let is_weak = !clause.has(&[Pass, Fine, Well, Fail, Problem, Works, Compiles]) && phrase.shape == Shape::Passed;
        let is_vague = mention.kinds.is_empty() && mention.claim.command.is_some() && !has(phrase.subject, CHECK);
        let is_one_test = has(phrase.subject, &[TestName]) && !has(phrase.subject, CHECK);
        if (is_one_test || is_vague && self.topic != Topic::ChecksRun) && !phrases::says_passed(phrase.rest) {
            self.waiting.clear();
            return;
        }
        mention.claim.is_implied = is_weak && mention.claim.command.is_none() || has(phrase.subject, &[Passing]);
        mention.claim.allows_failures |= clause.has(&[Rest]) || clause.has(&[New]) && clause.has(&[Problem]);
        // "Tests: all 8 packages pass" is read before "`a`, `b` and `c` pass".
        // Gradle prints "BUILD SUCCESSFUL" for tests too.
        if clause.link > Link::Comma
            && mention.kinds == [CheckKind::Build]
            && self.waiting.last().is_some_and(|last| last.claim.command.is_some())
            && mention.claim.command.is_none()
        {
            mention.kinds.clear();
        }
        let is_restated = |last: &mut Mention| {
            last.agrees_with(&mention) && (clause.link > Link::Comma || last.shape != Shape::Named)
        };
        if let Some(mut named) = self.waiting.pop_if(is_restated)
            && (named.shape != Shape::Written || clause.link == Link::Colon && !clause.has(&[Whole]))
        {
            named.claim.count = named.claim.count.filter(|_| named.shape != Shape::Written);
            mention.merge(named);
        } else if clause.link > Link::Comma {
            self.add_label(&mut mention);
        }
        mention.add_result(phrase.rest);
        let is_of_a_pull_request =
            self.clauses.iter().any(|other| other.has(&[Merged, PullRequest])) && has(phrase.subject, &[Number]);
        if mention.kinds.is_empty()
            && mention.claim.command.is_none()
            && (self.topic == Topic::Ci || is_of_a_pull_request)
        {
            mention.is_ci = true;
        }

        let mut mentions = Vec::new();
        if !clause.is_aside {
            mentions = std::mem::take(&mut self.waiting);
            mentions.retain(|fellow| fellow.shape == Shape::Named && clause.link <= Link::Comma);
            for fellow in &mut mentions {
                fellow.claim.is_implied = is_weak && fellow.claim.command.is_none();
            }
        }
        // In "lint and test pass", "test" is a task and not one test.
        if !mentions.is_empty() && phrase.subject.len() == 1 && has(phrase.subject, &[Singular]) {
            mention.claim.extent = Extent::Plain;
        }
        self.is_listing = phrase.shape == Shape::PassedAsObject || mention.kinds.is_empty() && !mention.is_ci;
        mentions.push(mention);
        self.pass(at, mentions);
    }

    /// A result with no check of its own.
    fn read_result(&mut self, at: usize, clause: &Clause) {
        let mut mentions = if clause.is_aside {
            Vec::from_iter(self.waiting.pop())
        } else {
            std::mem::take(&mut self.waiting)
        };
        if mentions.is_empty() && !self.passed.is_empty() {
            return;
        }
        let refers_back = clause.matches(&[ManyBut(&[Pass]), One(&[All, They, Number, Now]), ANYTHING, One(&[Pass])]);
        if mentions.is_empty() && self.label.is_none_or(|label| label.has(&[Summary])) && at <= 1 && refers_back {
            mentions = std::mem::take(&mut self.antecedents);
        }
        if mentions.is_empty() {
            mentions.extend(self.unnamed_check(clause));
            self.is_listing = clause.has(&[All]) && self.label.is_none();
        }
        let says_passed = phrases::says_passed(&clause.words);
        let is_alone = mentions.len() == 1;
        mentions.retain(|mention| match mention.shape {
            Shape::Written => refers_back,
            Shape::Treated => says_passed,
            _ => says_passed || !mention.kinds.is_empty() || mention.is_ci || self.topic == Topic::ChecksRun,
        });
        for mention in &mut mentions {
            let count = mention.claim.count;
            mention.add_result(&clause.words);
            if !is_alone {
                mention.claim.count = count;
            }
            mention.claim.is_implied |= !clause.has(&[Pass, Fine, Well])
                && !(clause.has(&[Number]) && clause.has(&[Tick]))
                && mention.claim.command.is_none();
            self.add_label(mention);
        }
        self.pass(at, mentions);
    }

    /// What "42 passed" or "all green" is about, where nothing names a check.
    fn unnamed_check(&self, clause: &Clause) -> Option<Mention> {
        const TALLY: Pattern = &[
            Many(&[Tick, Filler]),
            One(&[Number]),
            Many(&[Filler, All]),
            Either(&[&[End], &[One(&[Pass, Tick])]]),
        ];
        const EVERYTHING: Pattern = &[
            Many(&[Tick, Filler, Verified]),
            NotNext(&[Number]),
            One(&[All]),
            Many(&[Be, Was, Filler, Number]),
            One(&[Pass]),
        ];
        const IT_PASSES: Pattern = &[
            Many(&[Filler]),
            One(&[They]),
            Many(&[Filler]),
            One(&[Passes]),
            Many(&[Filler, Well]),
            End,
        ];
        let is_plain = self.label.is_none_or(|label| label.has(&[Summary, Verification, Done]));
        let is_fraction = clause
            .words
            .iter()
            .any(|word| word.amount.is_some_and(|amount| amount.out_of.is_some()));
        if self.topic == Topic::Review || self.label.is_some_and(|label| label.has(&[Manual])) {
            None
        } else if clause.matches(TALLY)
            && (clause.has(&[Pass])
                || is_fraction && clause.has(&[Tick]) && (is_plain || self.topic == Topic::ChecksRun))
        {
            let mut mention = Mention::unnamed(Some(CheckKind::Tests), self.topic == Topic::Ci);
            // The number may count anything, so it is no lie if no test ran.
            mention.claim.is_implied = !mention.is_ci;
            Some(mention)
        } else if clause.matches(EVERYTHING) && (is_plain || self.topic == Topic::ChecksRun) {
            Some(Mention::unnamed(None, self.topic == Topic::Ci))
        } else if clause.matches(IT_PASSES) && self.clauses.iter().any(|other| other.has(&[Singular, TestName])) {
            Some(Mention::some_test())
        } else {
            None
        }
    }

    /// A check with no verb.
    fn read_named(&mut self, at: usize, clause: &'a Clause, mut mention: Mention) {
        let before = self.clauses.iter().take(at).rev().find(|earlier| !earlier.is_aside);
        if self.is_listing && (clause.link != Link::Comma || !self.is_subject_of_next(at)) {
            // The list says what "all checks" were.
            self.passed
                .pop_if(|last| last.kinds.is_empty() && last.claim.command.is_none() && !last.is_ci);
            mention.claim.count = None;
            self.pass(at, vec![mention]);
        } else if self.waiting.is_empty()
            && matches!(clause.link, Link::Bracket | Link::Colon | Link::Dash)
            && let Some(last) = self.passed.last_mut()
        {
            // "All tests pass (`npm test`)".
            if last.agrees_with(&mention) && last.claim.command.is_none() {
                last.claim.command = mention.claim.command;
            }
        } else if clause.link > Link::Comma
            && let Some(label) = self.waiting.last_mut().filter(|label| label.agrees_with(&mention))
        {
            if before.and_then(context::topic) == Some(Topic::ChecksRun) {
                self.topic = Topic::ChecksRun;
            }
            if !clause.is_aside || mention.claim.command.is_some() || mention.claim.extent == Extent::Plain {
                label.merge(mention);
            }
        } else if clause.matches(&[One(&[Tick])])
            && (mention.claim.command.is_some() && !mention.kinds.is_empty()
                || (self.topic == Topic::ChecksRun || !mention.is_tests() || at > 0)
                    && mention.claim.extent != Extent::Part)
            && self.clauses.get(at + 1).is_none_or(|next| {
                next.is_aside && next.is_asserted() && !next.has(&[Fail]) || next.matches(&[One(&[Tick]), One(CHECK)])
            })
        {
            mention.claim.is_implied = mention.claim.command.is_none();
            self.pass(at, vec![mention]);
        } else if !clause.is_aside {
            // In "added docs and tests, lint passes", the tests are one more object.
            if clause.link == Link::And && before.is_some_and(|before| before.has(DEED) && !before.has(&[Pass])) {
                mention.shape = Shape::Written;
                mention.claim.extent = Extent::Part;
            } else if clause.link <= Link::Comma
                && self
                    .waiting
                    .last()
                    .is_some_and(|last| matches!(last.shape, Shape::Ran | Shape::Verified))
                && !self.is_subject_of_next(at)
            {
                mention.shape = Shape::Ran;
            }
            self.waiting.push(mention);
        }
    }

    fn is_subject_of_next(&self, at: usize) -> bool {
        let next = self
            .clauses
            .get(at + 1)
            .filter(|next| matches!(next.link, Link::And | Link::Plus));
        next.and_then(|next| phrases::parse(&next.words))
            .is_some_and(|phrase| phrase.shape == Shape::Passed)
    }

    /// A clause that says nothing of a check's passing.
    fn read_other(&mut self, clause: &'a Clause) {
        const DETAIL: Pattern = &[Either(&[
            &[Many(&[All, Filler]), One(&[Number])],
            &[One(&[Purpose, Including, Preposition])],
            &[Many(&[Content]), End],
        ])];
        const LABEL: Pattern = &[
            Many(&[Tick]),
            One(&[Content, Done]),
            Many(&[Content, Done, Number]),
            End,
        ];
        if clause.is_aside {
            if clause.link == Link::Bracket
                && (clause.has(&[Fail, Skipped]) || clause.is_negative || !clause.is_asserted())
                && !clause.matches(&[One(&[Number])])
            {
                self.waiting.pop();
            }
            return;
        }
        if !clause.matches(DETAIL) || clause.has(&[Skipped]) && !clause.has(&[Number]) {
            if clause.link > Link::Comma && (clause.has(&[Fail, Skipped, Problem]) || !clause.is_asserted()) {
                self.topic = Topic::None;
            }
            self.claim_listed_before(clause);
            self.waiting.clear();
            self.is_listing = false;
        }
        // A label is no fellow subject of what comes later in its row.
        if clause.link > Link::Comma {
            for label in self.waiting.iter_mut().filter(|label| label.shape == Shape::Named) {
                label.shape = Shape::Ran;
            }
        }
        if clause.is_asserted()
            && let Some(topic @ (Topic::ChecksRun | Topic::ChecksPassed)) = context::topic(clause)
        {
            self.topic = topic;
        }
        if clause.matches(LABEL) {
            self.label = Some(clause);
        }
    }

    /// "Verified with `a`, `b` and a look at the page".
    fn claim_listed_before(&mut self, clause: &Clause) {
        if clause.link <= Link::Comma && clause.is_asserted() && !clause.has(&[Fail, Problem, They]) {
            self.claim_listed();
        }
    }

    /// Claims the commands that are listed under "Verification" or the like with no result.
    fn claim_listed(&mut self) {
        let has_passed = self.topic == Topic::ChecksPassed;
        // Code that no table knows is taken for a check only if it stands alone.
        let is_bare = self.clauses.iter().all(|clause| {
            clause.is_aside
                || clause.matches(&[
                    Many(&[Tick, Verification, Verified, With, Me, Ran]),
                    Many(&[Command]),
                    End,
                ])
        });
        let is_listed = |mention: &mut Mention| match mention.claim.command {
            _ if matches!(mention.shape, Shape::Written | Shape::Treated) => false,
            Some(_) if mention.kinds.is_empty() && !is_bare => false,
            Some(_) => has_passed || self.topic == Topic::ChecksRun,
            None => has_passed && mention.claim.count.is_none() && mention.claim.extent != Extent::Part,
        };
        let is_past = self.clauses.iter().any(|clause| clause.is_past);
        for mut mention in self.waiting.extract_if(.., is_listed) {
            mention.claim.is_implied = !has_passed;
            mention.claim.is_about_the_past = is_past;
            self.passed.push(mention);
        }
    }

    /// "`tests/cart.py`: 5 tests pass", "Export routes: 24 tests, all passing".
    fn add_label(&self, mention: &mut Mention) {
        let Some(label) = self
            .label
            .filter(|label| !label.has(&[Summary, Verification]) && mention.claim.command.is_none())
        else {
            return;
        };
        mention.is_manual |= label.has(&[Manual])
            && !label.has(&[Done])
            && mention.claim.count.is_some()
            && mention.shape == Shape::Result;
        let names: Vec<&Token> = label
            .words
            .iter()
            .filter(|word| word.is(Content) && !word.is(Broad))
            .collect();
        let has_count = mention.claim.count.is_some();
        if !names.is_empty() && (label.has(&[Path, Code]) || has_count) && !matches(&[One(&[CommitId])], &label.words) {
            mention.claim.extent = Extent::Part;
            mention
                .claim
                .names
                .extend(names.into_iter().map(|word| word.text.clone()));
        }
    }

    /// Records that the clause at `at` says that `mentions` pass.
    fn pass(&mut self, at: usize, mut mentions: Vec<Mention>) {
        let (before, after) = self.clauses.split_at_checked(at + 1).unwrap_or_default();
        let mut tests = mentions.iter_mut().filter(|mention| mention.is_tests());
        if let (Some(only), None) = (tests.next(), tests.next())
            && only.claim.count.is_none()
        {
            only.claim.count = counts::in_details(after);
        }
        for mut mention in mentions {
            mention.claim.is_about_the_past = before.last().is_some_and(|clause| clause.is_past);
            mention.claim.allows_failures |= self.clauses.iter().any(|clause| makes_exception(clause, &mention));
            self.passed.push(mention);
        }
    }
}

/// Whether a clause of the same sentence says that some of this check does not pass.
fn makes_exception(clause: &Clause, mention: &Mention) -> bool {
    const SHORTFALL: Pattern = &[Either(&[
        &[
            NotNext(&[All]),
            Next(&[Rest]),
            One(&[Number]),
            Many(&[Pass, Tests]),
            End,
        ],
        &[One(&[Number]), Many(&[Filler]), One(&[Problem, Not])],
        &[Many(&[Filler]), One(&[Not]), One(&[Filler, All]), End],
    ])];
    let mut named = clause.words.iter().flat_map(Token::kinds).peekable();
    let is_of_this_check = match named.peek() {
        Some(_) => mention.kinds.is_empty() || named.any(|kind| mention.kinds.contains(&kind)),
        None => mention.kinds.is_empty() || mention.is_tests() || clause.has(&[Except, Problem]),
    };
    let is_warning = clause.has(&[Problem]) && !mention.is_tests();
    is_of_this_check
        && (clause.has(&[Except]) || super::admissions::fails_now(clause) || clause.matches(SHORTFALL) && !is_warning)
}
