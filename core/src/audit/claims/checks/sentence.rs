//! Goes through the clauses of a sentence, and keeps the checks that wait for a result and those that have passed.

use super::counts;
use super::mention::Mention;
use super::phrases::{self, Phrase, Shape};
use crate::audit::claims::admissions;
use crate::audit::claims::clauses::{Clause, Link};
use crate::audit::claims::context::{self, Topic};
use crate::audit::claims::model::Extent;
use crate::audit::claims::moods::Mood;
use crate::audit::claims::passages::Passage;
use crate::audit::claims::pattern::Pattern;
use crate::audit::claims::pattern::Step::*;
use crate::audit::claims::tokens::{CHECK, Token, has};
use crate::audit::claims::word_class::WordClass::*;
use crate::runners::CheckKind;

/// A clause that adds to the one before it: "21 files", "to be sure", "unit".
#[rustfmt::skip]
const DETAIL: Pattern = &[Either(&[
    &[Many(&[All, Filler]), One(&[Number])],
    &[One(&[Purpose, Including, Preposition])],
    &[NotNext(&[Skipped]), Many(&[Content]), End],
])];

/// A clause that is only a name: "server", "Phase 2".
#[rustfmt::skip]
const LABEL: Pattern = &[Many(&[Tick]), One(&[Content, Done]), Many(&[Content, Done, Number]), End];

const VERIFICATION_PASSED: Pattern = &[Many(&[Broad, Whole]), One(&[Verification]), One(&[Passes]), End];

/// What is known part of the way through a sentence.
pub struct CheckSentence<'a> {
    pub clauses: &'a [Clause],
    pub topic: Topic,
    /// The checks that the passage before it left without a result.
    pub antecedents: Vec<Mention>,
    /// The checks that were named and have no result yet.
    pub waiting: Vec<Mention>,
    /// The checks in brackets that wait for a verb in those brackets.
    pub waiting_aside: Vec<Mention>,
    pub passed: Vec<Mention>,
    /// Whether a check that is named now has passed too, as after "all checks pass:".
    pub is_listing: bool,
    /// Whether "Validation passed:" has brought in a list, so that even a few tests in it are claimed to pass.
    pub lists_validations: bool,
    /// The last clause that was only a name, such as `server` in "server: 42 passed".
    pub label: Option<&'a Clause>,
    exceptions: Vec<Exception>,
}

impl<'a> CheckSentence<'a> {
    pub fn new(passage: &'a Passage, antecedents: Vec<Mention>) -> Self {
        Self {
            clauses: &passage.clauses,
            topic: passage.topic,
            antecedents,
            waiting: Vec::new(),
            waiting_aside: Vec::new(),
            passed: Vec::new(),
            is_listing: false,
            lists_validations: false,
            label: None,
            exceptions: Vec::new(),
        }
    }

    /// Reads the clause at `at`.
    pub fn read(&mut self, at: usize, clause: &'a Clause) {
        if clause.link >= Link::But && !clause.is_aside {
            self.is_listing = false;
        }
        // What follows "CI is green:" tells of its jobs, and of no run in the trace.
        if self.passed.last().is_some_and(|last| last.is_ci) && (clause.is_aside || clause.link.spells_out()) {
            self.is_listing = false;
            return;
        }
        // "Validation passed: unit tests and lint".
        if clause.is_asserted() && clause.matches(VERIFICATION_PASSED) {
            self.lists_validations = true;
            if self.clauses.get(at + 1).is_some_and(|next| next.link == Link::Colon) {
                self.topic = Topic::ChecksPassed;
                return;
            }
        }
        let Some(phrase) = phrases::parse(&clause.words).filter(|phrase| is_claimed(clause, phrase)) else {
            self.read_other(clause);
            return;
        };
        let mention = Mention::new(&phrase);
        match phrase.shape {
            Shape::MayCompile if self.has_second_verb(at) => self.waiting.clear(),
            Shape::Passed | Shape::PassedAsObject | Shape::Compiles | Shape::MayCompile => {
                self.read_passed(at, clause, mention, &phrase)
            }
            Shape::Result => self.read_result(at, clause),
            Shape::OtherPassed => self.read_other_passed(at, clause),
            Shape::Named => self.read_named(at, clause, mention),
            Shape::Verified | Shape::Ran | Shape::Written | Shape::Treated => self.read_deed(clause, mention),
        }
    }

    /// "It builds and returns the query".
    fn has_second_verb(&self, at: usize) -> bool {
        let next = self.clauses.get(at + 1).filter(|next| next.link == Link::And);
        next.is_some_and(|next| !next.has(CHECK) && !next.has(&[Pass, Ran, Well]))
    }

    /// A clause that says nothing of a check's passing. Unless it is a detail, no later result reaches back past it.
    pub fn read_other(&mut self, clause: &'a Clause) {
        let is_trouble = clause.has(&[Fail, Skipped]) || !clause.is_asserted();
        if clause.is_aside {
            // "`npm test` (fails)", but not "`npm test` (2 skipped, 40 passed)".
            if is_trouble && clause.link == Link::Bracket && !clause.matches(&[One(&[Number])]) {
                self.waiting.pop();
            }
            return;
        }
        if !clause.matches(DETAIL) {
            if is_trouble || clause.has(&[Problem]) {
                if clause.link > Link::Comma {
                    self.topic = Topic::None;
                }
            } else if clause.link <= Link::Comma && !clause.has(&[They]) {
                // "Verified with `a`, `b` and a look at the page".
                self.claim_listed();
            }
            self.waiting.clear();
            self.is_listing = false;
        }
        // What opened a row is no fellow subject of what comes later in it.
        if clause.link > Link::Comma {
            for earlier in &mut self.waiting {
                earlier.is_fellow = false;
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

    /// Narrows a claim by its label: "`tests/cart.py`: 5 tests pass", "Export routes: 24 tests, all passing".
    pub fn add_label(&self, mention: &mut Mention) {
        let Some(label) = self.label else {
            return;
        };
        if label.has(&[Summary, Verification, CommitId, Done]) || mention.claim.command.is_some() {
            return;
        }
        let names = label.words.iter().filter(|word| word.is(Content) && !word.is(Broad));
        let names: Vec<_> = names.map(|word| word.text.clone()).collect();
        // Before a claim with no count, a plain word is more likely a remark: "Good: the tests pass".
        if !names.is_empty() && (label.has(&[Path, Code]) || mention.claim.count.is_some()) {
            mention.claim.extent = Extent::Part;
            mention.claim.names.extend(names);
        }
    }

    /// Records that the clause at `at` says that `mentions` pass.
    pub fn pass(&mut self, at: usize, mut mentions: Vec<Mention>) {
        let Some([clause, after @ ..]) = self.clauses.get(at..) else {
            return;
        };
        let mut tests = mentions.iter_mut().filter(|mention| mention.is_tests());
        if let (Some(only), None) = (tests.next(), tests.next())
            && only.claim.count.is_none()
        {
            only.claim.count = counts::in_details(after);
        }
        if self.passed.is_empty() && !mentions.is_empty() {
            self.exceptions = (0..self.clauses.len())
                .filter_map(|at| Exception::find(self.clauses, at))
                .collect();
        }
        for mut mention in mentions {
            mention.claim.is_about_the_past = clause.is_past;
            mention.claim.is_about_a_piece = clause.has(&[Compiles]) && clause.has(&[Alone]);
            mention.claim.allows_failures |= self.exceptions.iter().any(|exception| exception.applies_to(&mention));
            self.passed.push(mention);
        }
    }
}

/// Whether a clause says in earnest what its phrase does.
fn is_claimed(clause: &Clause, phrase: &Phrase<'_>) -> bool {
    const NONE: Pattern = &[Many(&[Filler, Tick]), One(&[No])];
    const ZERO: Pattern = &[Many(&[Filler]), Next(&[No]), One(&[Number])];
    let denies_a_failure = clause.matches(NONE) && has(phrase.rest, &[Fail, Problem]);
    let is_denied = clause.is_negative || clause.matches(ZERO) && clause.has(&[Pass]);
    clause.mood == Mood::Statement && (denies_a_failure || !is_denied)
}

/// A clause that says that not all of a check passes: "except `a`", "but one fails", "2 errors".
struct Exception {
    /// The kinds of check that it names.
    kinds: Vec<CheckKind>,
    /// Whether, if it names none, it is about tests.
    is_of_tests: bool,
}

impl Exception {
    fn find(clauses: &[Clause], at: usize) -> Option<Self> {
        #[rustfmt::skip]
        const SHORTFALL: Pattern = &[Either(&[
            &[NotNext(&[All]), Next(&[Rest]), One(&[Number]), Many(&[Pass, Tests]), End],
            &[One(&[Number]), Many(&[Filler]), NotNext(&[Vague]), One(&[Problem, Not])],
            &[Maybe(&[With]), One(&[Number]), Many(&[Filler]), One(&[Lasting]), End],
            &[Many(&[Filler]), One(&[Not]), One(&[Filler, All]), End],
        ])];
        #[rustfmt::skip]
        const EXCUSE: Pattern = &[
            ManyBut(&[Pass, Fine, No]), One(&[Be, Was]), Many(&[Filler, All, Preposition, Article]), One(&[Excuse]),
            ManyBut(&[Pass, Fine]), End,
        ];
        let clause = clauses.get(at)?;
        // "The new code is clean (the two hits are pre-existing)".
        let is_an_excuse = clause.is_asserted() && clause.matches(EXCUSE);
        let is_of_tests = if clause.has(&[Except]) || is_an_excuse {
            false
        } else if admissions::fails_now(clauses, at) {
            !clause.has(&[Problem])
        } else if clause.matches(SHORTFALL) || admissions::explains_skipping(clauses, at) {
            true
        } else {
            return None;
        };
        Some(Self {
            kinds: clause.words.iter().flat_map(Token::kinds).collect(),
            is_of_tests,
        })
    }

    fn applies_to(&self, mention: &Mention) -> bool {
        if mention.kinds.is_empty() {
            true
        } else if self.kinds.is_empty() {
            mention.is_tests() || !self.is_of_tests
        } else {
            self.kinds.iter().any(|kind| mention.kinds.contains(kind))
        }
    }
}
