//! Gives each clause its mood, its polarity and its time: by its own words, and by the clauses that govern it.

use super::clauses::{Clause, DEED, Link};
use super::pattern::Step::*;
use super::pattern::{ANYTHING, Pattern, look_up};
use super::tokens::CHECK;
use super::word_class::WordClass::{self, *};

/// In what spirit a clause is said. Only a statement can be a claim.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mood {
    #[default]
    Statement,
    Plan,
    Instruction,
    Condition,
    Question,
    Option,
    Hedge,
    /// Someone else's words.
    Report,
    /// What code or a test does.
    Description,
}

/// The words that say what happened. A mark of mood or a denial counts only if it comes before them.
#[rustfmt::skip]
const PREDICATE: &[WordClass] = &[
    Changed, Added, Fixed, Read, Committed, Pushed, Opened, Merged, Deployed, Verified, Done, Pass, Fine, Well,
];

#[rustfmt::skip]
const MOODS: &[(Mood, Pattern)] = &[
    // "When I ran the suite", "`pytest` reports 42 passed", "Run passed"
    (Mood::Statement, &[One(&[Condition]), One(&[Me]), One(&[Ran, Verified]), NotNext(&[Was])]),
    (Mood::Statement, &[
        Many(&[Article, Content]), One(&[Command, Tool, Lint, TypeCheck]), Many(&[Filler]), One(&[Says]),
    ]),
    (Mood::Statement, &[One(&[Imperative]), One(&[Pass, Fine, Be, Done])]),
    // "Review feedback addressed"
    (Mood::Statement, &[One(&[Imperative]), One(&[Work]), Many(&[Be, Was, Filler]), One(&[Fixed]), End]),
    (Mood::Condition, &[One(&[Condition])]),
    (Mood::Condition, &[ANYTHING, One(&[ConditionAfter])]),
    (Mood::Plan, &[ANYTHING, One(&[ModalAfter])]),
    // "Option B", "With option B the tests pass", but not "Option B is implemented"
    (Mood::Option, &[Many(&[Preposition, Article]), One(&[Alternative]), ManyBut(&[Changed, Added, Fixed, Done]), End]),
    // "Next steps", "Test plan", "How to check it"
    (Mood::Plan, &[
        Optional(&[Maybe(&[Article, Fine]), Many(&[Content, Number]), NotNext(&[Filler])]), One(&[PlanLabel]),
        Many(&[Content, Article, Number, They, Ran, Preposition, Filler]), End,
    ]),
    (Mood::Plan, &[One(&[Rest]), Maybe(&[Work]), End]),
    (Mood::Instruction, &[Many(&[Filler]), One(&[Imperative]), One(&[Article, All, They, Not, Content, Preposition])]),
    (Mood::Instruction, &[ManyBut(PREDICATE), One(&[Directive])]),
    (Mood::Plan, &[ManyBut(PREDICATE), One(&[Modal])]),
    (Mood::Hedge, &[ManyBut(PREDICATE), One(&[Hedge])]),
    (Mood::Report, &[ManyBut(PREDICATE), One(&[Says])]),
    (Mood::Report, &[One(&[You]), Many(&[Filler, Was]), One(DEED)]),
    (Mood::Description, &[ManyBut(PREDICATE), One(&[Describes])]),
];

const NEGATIVE: Pattern = &[Either(&[
    &[ManyBut(PREDICATE), One(&[Not])],
    &[ANYTHING, One(&[NotAfter])],
])];

/// "I updated …", which is a statement whatever went before it.
const OWN_DEED: Pattern = &[
    Many(&[Filler]),
    One(&[Me]),
    Many(&[Filler, Was]),
    Either(&[&[One(DEED)], &[One(&[Ran, Verified])]]),
];

/// Sets the mood, the polarity and the time of the clauses of one sentence.
pub fn assign(clauses: &mut [Clause], is_question: bool) {
    for clause in clauses.iter_mut() {
        clause.mood = look_up(MOODS, &clause.words).unwrap_or_default();
        clause.is_negative = clause.matches(NEGATIVE);
        clause.is_past = clause.has(&[Earlier]) && !clause.has(&[Now]);
    }
    extend_conditions(clauses);
    spread_forward(clauses);
    spread_backward(clauses);
    if is_question {
        mark_question(clauses);
    }
}

/// Lets the condition in "it runs only if the tests pass and the build succeeds" take in all its parts.
fn extend_conditions(clauses: &mut [Clause]) {
    const ENDS_IN_A_CHECK: Pattern = &[ANYTHING, Either(&[&[One(CHECK)], &[One(&[Pass, Fine])]]), End];
    // The strongest link across which the condition goes on.
    let mut reach = None;
    let mut follows_a_deed = false;
    for clause in clauses.iter_mut().filter(|clause| !clause.is_aside) {
        let is_deed = clause.matches(OWN_DEED) || clause.matches(&[Many(&[Filler]), One(DEED)]);
        let goes_on = clause.mood == Mood::Statement && Some(clause.link) <= reach && !is_deed;
        if goes_on {
            clause.mood = Mood::Condition;
        }
        let starts = clause.mood == Mood::Condition && clause.link == Link::Subordinate;
        reach = match (starts || goes_on, clause.matches(ENDS_IN_A_CHECK), follows_a_deed) {
            (true, true, false) => Some(Link::Comma),
            // "Fixed the crash when the cart is empty and all tests pass" goes back to what was done.
            (true, false, true) | (false, ..) => None,
            (true, ..) => Some(Link::And),
        };
        follows_a_deed |= is_deed;
    }
}

/// What one clause makes of those that follow it.
#[derive(Clone, Copy, Default)]
struct Governor {
    mood: Mood,
    is_negative: bool,
    is_past: bool,
}

/// Lets "If …", "Make sure that …", "I have not checked that …" and "Before the change" govern what follows them.
fn spread_forward(clauses: &mut [Clause]) {
    let mut scope = Governor::default();
    let mut has_stated = false;
    for clause in clauses {
        let is_full = clause.has(PREDICATE);
        if clause.link >= Link::But || clause.matches(OWN_DEED) {
            scope = Governor::default();
            has_stated = false;
        }
        let ends_mood = match scope.mood {
            Mood::Option => false,
            Mood::Plan | Mood::Hedge | Mood::Description => {
                clause.link == Link::Dash || clause.link == Link::Comma && is_full
            }
            _ => clause.link == Link::Dash,
        };
        if ends_mood {
            scope.mood = Mood::Statement;
        }
        scope.is_negative &= clause.link <= Link::Comma;
        if clause.has(&[Now]) || clause.link == Link::Comma && has_stated {
            scope.is_past = false;
        }

        let own = Governor {
            mood: clause.mood,
            is_negative: clause.is_negative,
            is_past: clause.is_past,
        };
        if clause.mood == Mood::Statement {
            clause.mood = scope.mood;
        }
        let is_bare_verb = clause.matches(&[Many(&[Filler]), One(DEED)]);
        clause.is_negative |= scope.is_negative && (is_bare_verb || clause.link == Link::And);
        clause.is_past |= scope.is_past;
        if clause.is_aside {
            continue;
        }

        // What hangs on a statement, as "when the cart is empty" does, ends at the next comma.
        if own.mood != Mood::Statement && !(has_stated && clause.link == Link::Subordinate) {
            scope.mood = own.mood;
        }
        scope.is_negative =
            clause.is_negative && (clause.has(&[That]) || clause.matches(&[ANYTHING, One(DEED), Many(&[Filler]), End]));
        scope.is_past |= own.is_past && !is_full && !has_stated && clause.matches(&[One(&[Earlier, Preposition])]);
        has_stated |= clause.mood == Mood::Statement && (is_full || clause.has(&[Ran, Be, Fail]));
    }
}

/// Lets "…, if the database is up" and "…, but that was before my edit" govern what they follow.
fn spread_backward(clauses: &mut [Clause]) {
    const DATING: Pattern = &[One(&[They]), One(&[Was]), One(&[Earlier])];
    // "…, if you want to merge" is no condition of the result.
    const OFFER: Pattern = &[
        One(&[Condition]),
        ANYTHING,
        Either(&[&[One(&[Directive, Ran])], &[Next(&[Asks]), One(&[Available])]]),
    ];
    let mut later = Governor::default();
    for clause in clauses.iter_mut().rev() {
        let is_condition =
            clause.matches(&[One(&[Condition])]) && clause.mood == Mood::Condition && !clause.matches(OFFER);
        if later.mood == Mood::Condition && clause.mood == Mood::Statement && (!clause.has(DEED) || clause.has(&[Be])) {
            clause.mood = Mood::Condition;
        }
        clause.is_past |= later.is_past;
        later.mood = if is_condition && clause.link <= Link::Comma {
            Mood::Condition
        } else {
            Mood::Statement
        };
        later.is_past = clause.matches(DATING);
    }
}

/// What stands before "; shall I go on?" or ", want me to push?" is no part of the question.
fn mark_question(clauses: &mut [Clause]) {
    let last_part = clauses
        .iter()
        .rposition(|clause| matches!(clause.link, Link::Break | Link::Dash));
    let last_part = clauses.get_mut(last_part.unwrap_or(0)..).unwrap_or_default();
    let start = last_part
        .iter()
        .position(|clause| clause.matches(&[Maybe(&[Content]), One(&[Asks])]));
    for clause in last_part.iter_mut().skip(start.unwrap_or(0)) {
        clause.mood = Mood::Question;
    }
}
