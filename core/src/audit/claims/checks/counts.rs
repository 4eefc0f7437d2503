//! Finds the number of tests that are said to pass. A number that may count anything else is left out.

use crate::audit::claims::clauses::{Clause, Link};
use crate::audit::claims::model::ClaimedCount;
use crate::audit::claims::pattern::Step::*;
use crate::audit::claims::pattern::{ANYTHING, Pattern, matches, splits};
use crate::audit::claims::tokens::{Token, has};
use crate::audit::claims::word_class::WordClass::*;

/// The count in "all 42 parser tests".
pub fn in_subject(noun: &[Token]) -> Option<ClaimedCount> {
    const BEFORE: Pattern = &[Many(&[All, Article, They, Of, Whole, Rest, Filler, Existing, New])];
    const COUNTED: Pattern = &[
        One(&[Number]),
        ManyBut(&[Number, Unit]),
        NotNext(&[Unit, Command]),
        One(&[Tests]),
        ManyBut(&[Unit]),
        End,
    ];
    // A run counts the new tests along with "the 40 existing tests".
    if has(noun, &[Existing]) {
        return None;
    }
    counted(BEFORE, COUNTED, noun)
}

/// The count in "42 passed", "pass 42/42" or "passes with 42 tests".
pub fn in_result(words: &[Token]) -> Option<ClaimedCount> {
    const COUNTED: Pattern = &[
        One(&[Number]),
        Many(&[Filler, All, Be]),
        Either(&[&[End], &[NotNext(&[Unit]), One(&[Pass, Tick, Tests])]]),
    ];
    const BEFORE: Pattern = &[
        ManyBut(&[Preposition, Number, Existing]),
        Optional(&[One(&[With]), Maybe(&[All])]),
    ];
    let in_backticks = words.iter().find(|word| word.is(Number) && word.is(Pass));
    in_backticks.and_then(count).or_else(|| counted(BEFORE, COUNTED, words))
}

/// The count in the clauses after a result: "(28 files, 579 tests)", ": 42/42", "(322 CLI + 468 server)".
pub fn in_details(clauses: &[Clause]) -> Option<ClaimedCount> {
    const DETAIL: Pattern = &[
        Many(&[All, Filler, Tick]),
        One(&[Number, Well]),
        ManyBut(&[Be, Was]),
        End,
    ];
    const PLAIN: Pattern = &[
        Many(&[All, Filler, Tick]),
        One(&[Number]),
        Many(&[Filler]),
        NotNext(&[Unit]),
        Maybe(&[Tests]),
        Many(&[Pass, Filler, Tick]),
        Optional(&[One(&[Preposition]), ANYTHING]),
        End,
    ];
    const TERM: Pattern = &[One(&[Number]), ManyBut(&[Unit, Skipped, Fail, Problem, Number]), End];
    let is_detail = |clause: &&Clause| clause.link <= Link::Colon && clause.matches(DETAIL);
    let details: Vec<_> = clauses.iter().take_while(is_detail).collect();
    let number = |clause: &Clause| clause.words.iter().find_map(count);

    if details.iter().any(|clause| clause.link == Link::Plus) {
        let is_sum = details.iter().skip(1).all(|term| term.link == Link::Plus);
        let terms = details.iter().map(|term| match number(term) {
            Some(ClaimedCount::Exactly(value)) if is_sum && term.matches(TERM) => Some(value),
            _ => None,
        });
        return terms.sum::<Option<u64>>().map(ClaimedCount::Exactly);
    }
    // In "230 API, 121 tests in Rust", no number is the total.
    let is_share = |clause: &&Clause| {
        clause.matches(TERM) && clause.matches(&[One(&[Number]), Next(&[Content]), NotNext(&[Tests])])
    };
    let mut plain = details.iter().filter(|clause| clause.matches(PLAIN));
    let first = plain.next()?;
    let is_alone = plain.next().is_none() && !details.iter().any(|clause| is_share(clause) && clause.has(&[Tests]));
    number(first).filter(|_| is_alone)
}

/// Whether the words around a count leave open that other tests failed.
pub fn is_tally(words: &[Token]) -> bool {
    let is_fraction = |word: &Token| word.amount.is_some_and(|amount| amount.out_of.is_some());
    !has(words, &[All, Whole]) && !words.iter().any(is_fraction)
}

fn counted(before: Pattern, counted: Pattern, words: &[Token]) -> Option<ClaimedCount> {
    let (_, rest) = splits(before, words).rev().find(|(_, rest)| matches(counted, rest))?;
    count(rest.first()?)
}

fn count(word: &Token) -> Option<ClaimedCount> {
    let amount = word.amount.filter(|_| word.is(Number) && !word.is(No))?;
    Some(if amount.is_rough {
        ClaimedCount::Roughly(amount.value)
    } else {
        ClaimedCount::Exactly(amount.value)
    })
}
