//! The shapes of the clauses that speak of a check.

use crate::audit::claims::pattern::Step::*;
use crate::audit::claims::pattern::{Pattern, matches, splits};
use crate::audit::claims::tokens::{CHECK, Token};
use crate::audit::claims::word_class::WordClass::{self, *};

/// What a clause says of a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// "All 42 tests pass", "no lint errors".
    Passed,
    /// "It passes lint", which more checks may follow.
    PassedAsObject,
    /// "It compiles cleanly".
    Compiles,
    /// "It builds", which may also be the start of "it builds and returns the query".
    MayCompile,
    /// "All passed", "42/42 ✅": a result whose check is named elsewhere.
    Result,
    /// "The docs are all green", which ends a list of checks with one that no table knows.
    OtherPassed,
    /// "Verified with `pytest`".
    Verified,
    /// "I ran the tests".
    Ran,
    /// "I added three tests".
    Written,
    /// "The tests are updated", which "and passing" may follow.
    Treated,
    /// "The tests", with no verb.
    Named,
}

/// A clause that speaks of a check.
pub struct Phrase<'a> {
    pub shape: Shape,
    /// The words that name the check.
    pub subject: &'a [Token],
    /// The words after them.
    pub rest: &'a [Token],
}

/// The words before a subject, the subject, and the words after it.
struct Row(Shape, Pattern, Pattern, Pattern);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    Row(Shape::Passed, OPENING, SUBJECT, RESULT),
    // "All tests pass" and "42 tests pass" hardly ever take an object, so unknown words may follow.
    Row(
        Shape::Passed, OPENING, &[Next(&[All, Number]), Then(SUBJECT)],
        &[Many(&[Be, Was, Filler]), One(&[Pass]), Many(&[Filler, Well]), Then(REMARK)],
    ),
    // "All 12 tests in the files that this change touches pass"
    Row(
        Shape::Passed, OPENING,
        &[Next(&[All]), Then(SUBJECT), One(&[Preposition, That, Demonstrative]), Many(&[Content, Article, Number, That])],
        &[Many(&[Filler]), One(&[Pass]), End],
    ),
    Row(Shape::Named, &[One(&[Tick])], &[One(&[Command])], &[End]),
    Row(Shape::Result, OPENING, &[], &[Many(&[Article, Of, Rest, Existing]), Then(RESULT)]),
    Row(
        Shape::Passed, OPENING, &[Many(&[Article, Broad]), One(&[Build, Command])],
        &[Many(&[Filler, Be]), One(&[Works]), Many(&[Filler, Well]), End],
    ),
    // "No lint errors", "none of the tests fail", "no failing tests"
    Row(
        Shape::Passed, &[Then(OPENING), Many(&[With]), One(&[No])], SUBJECT,
        &[Many(&[Be, Was, Filler]), One(&[Problem, Fail]), Then(TAIL)],
    ),
    Row(Shape::Passed, &[Then(OPENING), Next(&[No]), One(&[Well])], SUBJECT, TAIL),
    Row(
        Shape::Passed, &[], &[Many(&[Article, Broad]), One(&[Build, TypeCheck, Lint])],
        &[Many(&[Was, Be, Filler]), One(&[Verified]), End],
    ),
    // "Full validation passed with 312 tests"
    Row(
        Shape::Passed, &[Many(&[Article, Whole, Broad]), One(&[Verification]), One(&[Passes]), One(&[With])],
        SUBJECT, &[Many(&[Filler]), End],
    ),
    // "It is clean under `golangci-lint`"
    Row(
        Shape::Passed, &[Many(&[Article, They, Work]), One(&[Be]), Many(&[Filler]), One(&[Fine]), One(&[Preposition])],
        &[NotNext(&[Vague]), One(CHECK)], &[End],
    ),
    // "Ran the tests successfully"
    Row(
        Shape::Passed, &[Many(&[Article, Checks]), Then(BY_ME), One(&[Ran])], SUBJECT,
        &[Many(&[Filler]), Next(&[Well, Fine, Pass]), Then(TAIL)],
    ),
    // "Clean build", "covered by 3 passing tests"
    Row(
        Shape::Passed, &[Many(&[Filler, Me, Was]), Optional(&[One(&[Verified, Participle]), One(&[Preposition])])],
        &[Many(&[Article, All, Number]), Then(PASSING), Many(&[Content]), NotNext(&[Vague]), One(CHECK)],
        &[Many(&[Filler, Tick]), End],
    ),
    Row(Shape::PassedAsObject, PASSES, SUBJECT, TAIL),
    Row(
        Shape::Compiles, OPENING, &[Many(&[They, Article, All, Whole, Content, Number]), Then(COMPILES)],
        &[Many(&[Filler]), Next(&[Well, Fine]), Then(TAIL)],
    ),
    // "It builds standalone", but not "it builds standalone binaries".
    Row(
        Shape::Compiles, OPENING, &[Many(&[They, Article, All, Whole, Work, Commit, Buildable]), Then(COMPILES)],
        &[One(&[Alone]), Either(&[&[End], &[Next(&[With, No, Well])]])],
    ),
    Row(
        Shape::MayCompile, OPENING,
        &[Many(&[Article, All, Whole, Broad, Number]), One(&[They, All, Buildable]), Then(COMPILES)],
        &[Many(&[Filler, Tick, Aspect]), End],
    ),
    Row(Shape::OtherPassed, &[], &[Many(&[Article, All, Number]), One(&[Content]), Many(&[Content])], RESULT),
    Row(
        Shape::Verified,
        &[
            Then(BY_ME), One(&[Verified]), Many(&[Filler, They, Article, Work, Well]), Maybe(&[Preposition]),
            Maybe(&[Ran]),
        ],
        SUBJECT, &[Many(&[Filler, Well]), End],
    ),
    Row(
        Shape::Ran, &[Many(&[Article, Checks]), Then(BY_ME), One(&[Ran]), Many(&[Aspect])], SUBJECT,
        &[Many(&[Filler]), End],
    ),
    Row(Shape::Ran, &[], SUBJECT, &[Many(&[Filler, Was]), One(&[Ran]), Many(&[Filler, Aspect]), End]),
    Row(
        Shape::Written, &[Then(BY_ME), One(&[Added, Changed, Fixed]), Many(&[Aspect])], SUBJECT,
        &[Either(&[&[End], &[One(&[Preposition, Describes, That])]])],
    ),
    Row(
        Shape::Treated, &[Many(&[Tick])], SUBJECT,
        &[Many(&[Was, Filler]), One(&[Added, Changed, Fixed, Compiles]), Many(&[Aspect]), End],
    ),
    Row(Shape::Named, &[Many(&[Tick]), Maybe(&[Including, Of])], SUBJECT, &[Many(&[Filler]), End]),
];

/// "With this change", "I verified that".
#[rustfmt::skip]
const OPENING: Pattern = &[
    Many(&[Filler, Tick]),
    Optional(&[Either(&[
        &[Then(BY_ME), One(&[Verified]), Many(&[Filler]), Maybe(&[That])],
        &[One(&[Preposition]), Many(&[Article]), One(&[Content, They]), Many(&[Content]), Next(&[All, Article])],
        &[One(&[Verification]), Many(&[Filler])],
        &[ManyBut(&[Not]), One(&[Available, Done, Merged, Pushed, Committed, Opened]), ManyBut(&[With]), One(&[With])],
        &[Many(&[Article, PullRequest, Reference, Branch, Filler]), One(&[Was]), Next(&[All])],
    ])]),
];

const BY_ME: Pattern = &[Many(&[Filler, Tick, Me, Was, Well, Condition])];

const DETERMINERS: &[WordClass] = &[All, Article, They, Number, Of, Whole, Rest, Filler];

/// "All 12 of the new parser tests in `a.rs`".
#[rustfmt::skip]
const SUBJECT: Pattern = &[
    Many(DETERMINERS),
    Optional(&[One(&[Article, All, Number]), Many(&[Earlier, Filler]), One(&[Changed, Added, Fixed, Fail, Earlier])]),
    Many(&[Content, Number, Whole, Filler, New, Rest]),
    Either(&[&[One(CHECK)], &[One(&[Command, TestName])]]),
    Many(&[Code, Path, Unit, Summary]),
    Optional(QUALIFIER),
    Optional(QUALIFIER),
];

/// "in `a.rs`", "that I added", "that were failing".
#[rustfmt::skip]
const QUALIFIER: Pattern = &[Either(&[
    &[
        One(&[Preposition]), NotNext(&[Indefinite]), Many(&[Article, All, They, Number, Whole, Changed, Added]),
        One(&[Content]), Many(&[Content]),
    ],
    &[Maybe(&[That]), One(&[Me]), Many(&[Filler, Was]), One(&[Added, Changed, Ran, Fixed])],
    &[One(&[That]), Many(&[Was, Earlier]), One(&[Fail]), Maybe(&[Earlier])],
])];

/// "are now all passing", "completed without errors", "42/42 ✅".
#[rustfmt::skip]
const RESULT: Pattern = &[
    Many(&[Be, Was, Filler, All, They, Number, Unit, Ran, Verified, Tick, Well, Whole, Rest]),
    Either(&[
        &[One(&[Pass, Fine, Tick])],
        &[Optional(&[One(&[Done, Ran]), Maybe(&[With])]), One(&[Well])],
        &[One(&[Yields]), Maybe(&[Number]), One(&[Pass, Fine, Well])],
        &[Next(&[All]), One(&[Number]), End],
    ]),
    Then(TAIL),
];

/// What may follow a result. An object may not: "the tests pass a mock".
#[rustfmt::skip]
const TAIL: Pattern = &[
    Many(&[Pass, Fine, Well, Tick, Filler, Aspect, Whole, Verified, Yields]),
    Either(&[
        &[End],
        &[
            Maybe(&[All]), One(&[Number]),
            Either(&[
                &[End],
                &[One(&[Tests, Unit, Pass, Filler, Preposition, Tick])],
                &[Many(&[Content]), One(&[Tests])],
            ]),
        ],
        &[One(&[Earlier, Command, Participle]), NotNext(&[To, Be])],
        &[One(&[No, Not]), One(&[Content])],
        &[NotNext(&[To, In]), One(&[Preposition]), ManyBut(&[Be, Modal]), End],
        &[One(&[In]), NotNext(&[Indefinite])],
    ]),
];

/// A few words that are no object, and take nothing from a result: "straight away", "in a fresh clone".
#[rustfmt::skip]
const REMARK: Pattern = &[
    NotNext(&[Indefinite, Code, Path, To]), Either(&[&[NotNext(&[Article, They])], &[Next(&[Demonstrative])]]),
    Then(PLAIN_WORD), Optional(PLAIN_WORD), Optional(PLAIN_WORD), Optional(PLAIN_WORD), End,
];

#[rustfmt::skip]
const PLAIN_WORD: Pattern = &[
    NotNext(&[To, Be, Problem, Skipped, Rest]), One(&[Content, Filler, Article, All, Number, Preposition, Fine]),
];

/// "The change passes", "all pass", 通过了.
#[rustfmt::skip]
const PASSES: Pattern = &[Either(&[
    &[
        Many(&[
            Article, They, All, Work, Commit, CommitId, Branch, PullRequest, Reference, Buildable, Number, Filler, Was,
            Tick, Checks,
        ]),
        Optional(&[Many(&[Content]), One(&[Work, Commit]), Many(&[Was, Filler])]), One(&[Passes]), Many(&[Aspect]),
    ],
    &[Many(&[Article, Work]), One(&[They, All, Be]), Many(&[Filler]), One(&[Pass])],
])];

const PASSING: Pattern = &[Either(&[
    &[One(&[Fine]), Next(&[Build, TypeCheck, Lint])],
    &[One(&[Passing])],
])];

const COMPILES: Pattern = &[Many(&[Filler, Was, All]), One(&[Compiles]), Many(&[Aspect])];

/// What `words` say of a check, if anything.
pub fn parse(words: &[Token]) -> Option<Phrase<'_>> {
    for Row(shape, before, subject, after) in ROWS {
        for (_, words) in splits(before, words).rev() {
            if let Some((subject, rest)) = splits(subject, words).find(|(_, rest)| matches(after, rest)) {
                return Some(Phrase {
                    shape: *shape,
                    subject,
                    rest,
                });
            }
        }
    }
    None
}
