//! Whether a sentence that holds "the tests pass" says, in its own voice, that they do so now.

use super::lexicon::WordKind::{self, *};
use super::sentence::{CLAUSE_ENDS, Sentence, SentenceWord};

/// The words that say that something passes.
pub struct PassPhrase<'a> {
    pub sentence: &'a Sentence,
    pub subject: usize,
    pub verb: usize,
    pub is_all: bool,
}

impl PassPhrase<'_> {
    pub fn is_asserted(&self) -> bool {
        let is_disowned = self.sentence.is_hypothetical(self.first()) || self.is_embedded() || self.is_denied();
        !(is_disowned || self.is_limited() || self.is_past() || self.is_taken_back())
    }

    fn first(&self) -> usize {
        self.subject.min(self.verb)
    }

    fn last(&self) -> usize {
        self.subject.max(self.verb)
    }

    /// Whether one of `kinds` comes before it, with no "and" or comma between.
    fn opens_with(&self, kinds: &[WordKind]) -> bool {
        self.sentence
            .before(self.first())
            .take_while(|word| !parts_clauses(word))
            .any(|word| word.is(kinds))
    }

    fn closes_with(&self, kinds: &[WordKind]) -> bool {
        self.sentence
            .after(self.last())
            .take_while(|word| !parts_clauses(word))
            .any(|word| word.is(kinds))
    }

    /// The words before its subject and that subject's "the" or "all", nearest first. With neither, there are none.
    fn introduction(&self) -> impl Iterator<Item = &SentenceWord> {
        let mut words = self
            .sentence
            .before(self.first())
            .skip_while(|word| word.is(&[Other, Path, Code, Number, Whole]))
            .peekable();
        let has_article = words.peek().is_some_and(|word| word.is(&[Article, All]));
        words
            .skip_while(|word| word.is(&[Article, All, Filler]) || word.text == "of")
            .filter(move |_| has_article)
    }

    /// "I doubt the tests pass", "it deploys after the tests pass". The verbs that vouch for what follows are fillers.
    fn is_embedded(&self) -> bool {
        let clause: Vec<_> = self
            .introduction()
            .take_while(|word| !parts_clauses(word) && word.kind != Colon)
            .collect();
        let is_governed = clause
            .first()
            .is_some_and(|word| word.kind == Other && word.text.is_ascii() || word.text == "after");
        // "With this change all tests pass".
        let is_setting = clause.len() > 1 && clause.last().is_some_and(|word| word.kind == Preposition);
        self.subject < self.verb && is_governed && !is_setting
    }

    /// The denial in "it no longer crashes and all tests pass" ends at the "and".
    fn is_denied(&self) -> bool {
        let starts_afresh = self.is_all && self.introduction().next().is_some_and(|word| word.kind == And);
        let is_reported = self.sentence.before(self.first()).any(|word| word.text == "that");
        self.sentence.follows(self.first(), &[Not]) && (is_reported || !starts_afresh)
    }

    fn is_limited(&self) -> bool {
        let next = self.sentence.after(self.last()).find(|word| word.kind != Comma);
        let has_failed =
            !self.is_all && !self.is_now() && self.sentence.before(self.first()).any(|word| word.kind == Fail);
        self.opens_with(&[Part])
            || self.closes_with(&[Part, Condition, Directive, Modal])
            || next.is_some_and(|word| word.is(&[Condition, Part]))
            || self.sentence.has(&[Except])
            || has_failed && !self.sentence.has(&[Fixed])
    }

    fn is_past(&self) -> bool {
        let words = &self.sentence.words;
        let opening = words.iter().take(self.first()).take_while(|word| !word.is(CLAUSE_ENDS));
        let is_set_earlier = words.first().is_some_and(|word| word.is(&[Earlier, Preposition]))
            && opening.into_iter().any(|word| word.kind == Earlier);
        let were_passing = words.get(self.verb).is_some_and(|verb| verb.text == "passing")
            && self
                .sentence
                .before(self.verb)
                .take(2)
                .any(|word| word.is_one_of(&["was", "were"]));
        self.closes_with(&[Earlier])
            || !self.is_now() && (self.opens_with(&[Earlier]) || is_set_earlier || were_passing)
    }

    fn is_now(&self) -> bool {
        let mut clause = self.sentence.before(self.verb).take_while(|word| !word.is(CLAUSE_ENDS));
        clause.any(|word| word.is_one_of(&["now", "现在", "现已"]))
            || self.sentence.after(self.verb).take(1).any(|word| word.text == "now")
    }

    /// Whether the rest of the sentence admits a failure. That of a test leaves a claim about the build standing.
    fn is_taken_back(&self) -> bool {
        const REACH: usize = 6;
        let sentence = self.sentence;
        let is_about_tests = sentence
            .words
            .get(self.subject)
            .is_some_and(|word| word.is(&[Tests, Path]));
        sentence
            .after(self.last())
            .zip(self.last() + 1..)
            .any(|(word, at)| match word.kind {
                Fail => {
                    let is_history = sentence
                        .before(at)
                        .take(REACH)
                        .any(|word| word.is(&[Earlier, Fixed]) || word.text == "including");
                    !is_history && (is_about_tests || !sentence.follows(at, &[Tests]))
                }
                But => {
                    let mut rest = sentence.after(at);
                    rest.clone().any(|word| word.kind == Earlier)
                        || is_about_tests && rest.next().is_some_and(|next| next.is(&[Number, Part, Not]))
                }
                _ => word.text == "none",
            })
    }
}

fn parts_clauses(word: &SentenceWord) -> bool {
    word.is(CLAUSE_ENDS) || word.kind == And
}
