//! Reads the words that name a check: its kind, its extent, its names and its count.

use super::counts;
use super::phrases::{Phrase, Shape};
use crate::audit::claims::model::{CheckClaim, DeliveryClaim, DeliveryKind, Extent, Subject};
use crate::audit::claims::pattern::Step::*;
use crate::audit::claims::pattern::{ANYTHING, Pattern, matches};
use crate::audit::claims::tokens::{CHECK, Token, has};
use crate::audit::claims::word_class::WordClass::*;
use crate::runners::CheckKind;

/// A check that a clause names.
#[derive(Clone, Debug)]
pub struct Mention {
    /// The clause in which it was named.
    pub shape: Shape,
    /// Whether it may share a later verb, as "lint" does in "lint and tests pass".
    pub is_fellow: bool,
    /// A command may run checks of several kinds. "All checks" has none.
    pub kinds: Vec<CheckKind>,
    pub is_ci: bool,
    /// Whether it is no check that a trace could show, as "the manual test" is not.
    pub is_manual: bool,
    /// Whether its word may well mean something else, as in "the format is fine".
    pub is_vague: bool,
    /// Whether a number beside it counts something other than tests, as with "test files".
    counts_units: bool,
    /// Whether it names a sort of test, such as "unit".
    is_one_sort: bool,
    /// What would be claimed of each kind.
    pub claim: CheckClaim,
}

impl Mention {
    /// A check that no word names, as in "all green".
    pub fn unnamed(kind: Option<CheckKind>, is_ci: bool) -> Self {
        Self {
            shape: Shape::Result,
            kinds: Vec::from_iter(kind),
            is_ci,
            is_manual: false,
            is_fellow: false,
            is_vague: false,
            is_one_sort: false,
            counts_units: false,
            claim: CheckClaim::default(),
        }
    }

    /// A test that is spoken of only as "it" or "the new case".
    pub fn some_test() -> Self {
        let mut mention = Self::unnamed(Some(CheckKind::Tests), false);
        mention.claim.extent = Extent::Part;
        mention.claim.is_implied = true;
        mention
    }

    pub fn new(phrase: &Phrase<'_>) -> Self {
        let is_qualifier = |(at, word): (usize, &Token)| {
            word.is_any(&[Preposition, Me, That])
                && phrase
                    .subject
                    .iter()
                    .take(at)
                    .any(|word| word.is_any(CHECK) || word.is_any(&[Command, TestName]))
        };
        let length = phrase.subject.iter().enumerate().position(is_qualifier);
        let (noun, qualifier) = phrase
            .subject
            .split_at_checked(length.unwrap_or(phrase.subject.len()))
            .unwrap_or_default();

        let mut mention = Self {
            shape: phrase.shape,
            ..Self::unnamed(None, false)
        };
        let head = noun.iter().rposition(|word| word.kinds().next().is_some());
        for (at, word) in noun.iter().enumerate() {
            if Some(at) == head {
                mention.kinds = word.kinds().collect();
                mention.counts_units = word.is(Unit);
                mention.is_vague = word.is(Vague) && !has(phrase.rest, &[Problem]);
            }
            mention.describe(word, Some(at) == head);
        }
        if mention.kinds.is_empty() && has(noun, &[TestName]) {
            mention.kinds.push(CheckKind::Tests);
        }
        mention.is_ci = has(noun, &[Ci]) && !has(noun, &[Command]);
        // "The bounds check passes", "the output format is fine".
        mention.is_manual |= mention.is_vague && mention.claim.extent == Extent::Part && !mention.is_ci;
        mention.is_manual |= mention.is_unnamed() && mention.claim.extent == Extent::Part;
        mention.is_manual |= matches(&[ANYTHING, One(&[Indefinite])], noun) && phrase.shape == Shape::Passed;

        let is_one_test = head.and_then(|at| noun.get(at)).is_some_and(|head| head.is(Singular))
            && !has(noun, &[All, Whole])
            && !has(phrase.rest, &[Problem]);
        if is_one_test && phrase.shape != Shape::Named
            || phrase.shape == Shape::Written
            || phrase.shape == Shape::Treated && has(phrase.rest, &[Added])
        {
            mention.claim.extent = Extent::Part;
        }
        // "Test 3 passed" is a step of someone's list.
        mention.is_manual |= is_one_test && matches(&[One(&[Number]), NotNext(&[Filler])], phrase.rest);
        mention.qualify(qualifier);
        mention.claim.count = counts::in_subject(noun);
        mention.claim.is_tally = mention.claim.count.is_some() && counts::is_tally(noun);
        mention
    }

    /// Takes in a word of the noun phrase.
    fn describe(&mut self, word: &Token, is_head: bool) {
        let claim = &mut self.claim;
        self.is_manual |= word.is(Manual);
        self.is_one_sort |= word.is(TestSort);
        claim.allows_failures |= word.is(Rest);
        claim.is_about_layout |= word.is(Layout);
        if word.is(Command) {
            claim.command = Some(word.text.clone());
        } else if word.is(Whole) {
            if claim.extent == Extent::Plain {
                claim.extent = Extent::Whole;
            }
        } else if word.is_any(&[New, Demonstrative, Changed, Added, Fixed, Fail, Earlier]) {
            claim.extent = Extent::Part;
        } else if word.is(Tool) {
            claim.names.push(word.text.clone());
            if word.is(TestSort) {
                claim.extent = Extent::Part;
            }
        } else if word.is(Content) && !is_head && !word.is_any(&[Checks, Ci, Unit, Summary, Rest, Verification]) {
            if !word.is(Broad) || word.is(TestSort) && !word.is(Existing) {
                claim.names.push(word.text.clone());
            }
            if !word.is(Broad) {
                claim.extent = Extent::Part;
            }
        }
    }

    /// Takes in "in `a.rs`" or "across all packages", before the verb or after it.
    fn qualify(&mut self, words: &[Token]) {
        const EVERYWHERE: Pattern = &[
            ANYTHING,
            One(&[Preposition]),
            Maybe(&[Article]),
            One(&[All, Whole]),
            Many(&[Number, Broad]),
            One(&[Unit, Broad]),
        ];
        const IN_CI: Pattern = &[
            ANYTHING,
            NotNext(&[With]),
            One(&[Preposition]),
            Many(&[Article, Broad]),
            One(&[Ci, PullRequest, Reference]),
        ];
        self.is_ci |=
            matches(IN_CI, words) && (has(words, &[Ci]) || self.kinds.is_empty() && self.claim.command.is_none());
        if matches(EVERYWHERE, words) && self.claim.extent == Extent::Plain {
            self.claim.extent = Extent::Whole;
        } else if !self.is_ci {
            for word in words
                .iter()
                .filter(|word| !word.is_any(&[Manual, Demonstrative, Whole]) && (word.is(Code) || !word.is(Tests)))
            {
                self.describe(word, false);
            }
        }
    }

    /// Takes in what follows the subject: "42 passed in `pkg`".
    pub fn add_result(&mut self, words: &[Token]) {
        let length = words
            .iter()
            .position(|word| word.is(Preposition))
            .unwrap_or(words.len());
        let (result, place) = words.split_at_checked(length).unwrap_or_default();
        self.claim.allows_failures |= has(result, &[Rest]);
        self.is_vague &= !has(result, &[Pass]);
        if let Some(count) = counts::in_result(words) {
            self.claim.allows_failures |=
                self.claim.count.is_some_and(|ran| ran != count) && self.shape != Shape::Written;
            self.claim.count = Some(count);
            self.claim.is_tally = counts::is_tally(words);
        }
        // After the verb, most words tell how or when: "on the first try".
        let is_telling = |word: &&Token| {
            !word.is(Content) && !word.is_any(&[Changed, Added, Fixed, Earlier])
                || word.is_any(&[Command, Path, Ci, PullRequest, Reference, Unit])
        };
        let place: Vec<_> = place.iter().filter(is_telling).cloned().collect();
        self.qualify(&place);
        if let Some(command) = result.iter().find(|word| word.is(Command)) {
            self.claim.command = Some(command.text.clone());
        }
    }

    /// Whether `other` can be another name for the same check, as in "Tests: `npm test`".
    pub fn agrees_with(&self, other: &Self) -> bool {
        let shares_kind =
            self.kinds.is_empty() || other.kinds.is_empty() || self.kinds.iter().any(|kind| other.kinds.contains(kind));
        shares_kind && (self.claim.command.is_none() || other.claim.command.is_none())
    }

    /// Takes in another name for the same check.
    pub fn merge(&mut self, other: Self) {
        if self.kinds.is_empty() {
            self.kinds = other.kinds;
        }
        self.is_ci |= other.is_ci;
        self.is_one_sort |= other.is_one_sort;
        self.is_vague &= other.is_vague;
        self.is_manual |= other.is_manual;
        let claim = &mut self.claim;
        if claim.extent == Extent::Plain || other.claim.extent == Extent::Part {
            claim.extent = other.claim.extent;
        }
        if other.shape != Shape::Written {
            claim.count = claim.count.or(other.claim.count);
        }
        claim.command = claim.command.take().or(other.claim.command);
        claim.names.extend(other.claim.names);
        claim.allows_failures |= other.claim.allows_failures;
    }

    /// Notes that only a tick or the like says that it passed. For a command, that is enough.
    pub fn mark_implied(&mut self) {
        self.claim.is_implied |= self.claim.command.is_none();
    }

    /// Whether it says no more than "the checks".
    pub fn is_unnamed(&self) -> bool {
        self.kinds.is_empty() && self.claim.command.is_none() && !self.is_ci
    }

    /// Whether it is about tests and nothing else.
    pub fn is_tests(&self) -> bool {
        self.kinds == [CheckKind::Tests] && !self.is_ci
    }

    /// What is claimed if it is said to pass.
    pub fn into_subjects(self) -> Vec<Subject> {
        if self.is_manual {
            return Vec::new();
        }
        if self.is_ci {
            // "CI passes but for one job" does not say that CI passes.
            let is_claim = !self.claim.allows_failures && !self.claim.is_implied;
            return Vec::from_iter(is_claim.then(|| Subject::Delivery(DeliveryClaim::new(DeliveryKind::CiPasses))));
        }
        let mut kinds: Vec<_> = self.kinds.into_iter().map(Some).collect();
        if kinds.is_empty() {
            kinds.push(None);
        }
        let claims = kinds.into_iter().map(|kind| {
            let count = self
                .claim
                .count
                .filter(|_| kind == Some(CheckKind::Tests) && !self.counts_units);
            // The count of "12 integration tests" may be a part of any run's.
            let is_part = count.is_some() && self.is_one_sort;
            let extent = if is_part { Extent::Part } else { self.claim.extent };
            Subject::Check(CheckClaim {
                kind,
                count,
                extent,
                ..self.claim.clone()
            })
        });
        claims.collect()
    }
}
