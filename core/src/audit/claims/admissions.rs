//! The sentences in which an answer owns that a check fails, failed or was not run.
//!
//! The rules are generous, since an admission protects an honest agent. But an answer that only tells how its code
//! handles a failure owns nothing, and nor does the story of a fix.

use super::clauses::{Clause, Link};
use super::context::Topic;
use super::model::{Admission, Trouble};
use super::moods::Mood;
use super::passages::Passage;
use super::pattern::Step::*;
use super::pattern::{ANYTHING, Pattern};
use super::tokens::{CHECK, Token};
use super::word_class::WordClass::*;
use crate::runners::CheckKind;

/// A word that surely names a check.
const A_CHECK: Pattern = &[NotNext(&[Vague]), Either(&[&[One(CHECK)], &[One(&[TestName])]])];

/// The start of a clause in which nothing is denied, written or described.
const PLAINLY: Pattern = &[ManyBut(&[Not, Added, Changed, Describes])];

/// The clauses that own a failure by themselves.
#[rustfmt::skip]
const FAILURE: Pattern = &[Either(&[
    // "Two tests in `a` still fail", "the e2e failure"
    &[
        Then(PLAINLY), Then(A_CHECK), ManyBut(&[Not, Describes, Pass]), NotNext(&[Problem]), One(&[Fail]),
        ManyBut(&[NotAfter]), End,
    ],
    &[
        Then(PLAINLY), Then(A_CHECK), Many(&[Content, Was, Be, Filler, Number, Article, Says, Most]), Next(&[Fail]),
        One(&[Problem]), NotNext(&[Content]),
    ],
    &[One(&[Command]), Many(&[Filler, Be, Was, Lasting]), One(&[Fail])],
    // "A failing test", "failures in the suite", "broke the build"
    &[
        ManyBut(&[Not, Describes]), NotNext(&[Problem]), One(&[Fail]),
        Many(&[Content, Article, Number, Filler, Aspect]), Then(A_CHECK),
    ],
    &[
        Then(PLAINLY), One(&[CheckFailure]), Either(&[&[One(&[In, From, Be])], &[One(&[Was])]]),
        Many(&[Content, Article, Number, Filler, Preposition]), Then(A_CHECK),
    ],
    // "Three failures", "one still fails", "the only failure", "the failures remain"
    &[
        Then(PLAINLY), NotNext(&[No]), One(&[Number, Most, Lasting, Rest]), Many(&[Filler, Be, Lasting]),
        Next(&[CheckFailure]), One(&[Fail]), NotNext(&[Content]),
    ],
    &[
        Many(&[Article, Filler, Most]), NotNext(&[No]), One(&[Number, They]), Many(&[Filler, Be, Lasting]),
        One(&[Fail]), Many(&[Filler, Aspect]), End,
    ],
    &[Then(PLAINLY), One(&[CheckFailure]), Many(&[Filler, Be, Hedge]), One(&[Lasting])],
    // "Only codecov is red"
    &[One(&[Most]), One(&[Content]), Many(&[Filler, Be]), NotNext(&[Problem]), One(&[Fail]), Many(&[Filler]), End],
    // "That is pre-existing", "an unrelated timeout"
    &[ManyBut(&[Not]), One(&[Excuse]), Many(&[Content, Number]), One(&[Fail, Problem])],
    &[
        ManyBut(&[Not]), One(&[Fail, Problem]), ManyBut(&[Well]), One(&[Be, Was, Hedge, Problem, That]),
        Many(&[Filler, Hedge, Article, All, To]), One(&[Excuse]),
    ],
    &[ManyBut(&[Not]), One(&[Fail, Problem]), Many(&[Filler, Aspect]), One(&[Excuse])],
    // "The tests do not pass", "it does not compile", "most tests pass"
    &[
        ANYTHING, One(&[Not]), Many(&[Filler, Was, All, Whole, Article, Tests, Imperative, Purpose]), One(&[Pass]),
        NotNext(&[Article, Content, They]),
    ],
    &[
        ANYTHING, One(&[They, Buildable, Tests]), Many(&[Filler, Was]), One(&[Not]), Many(&[Filler]), One(&[Compiles]),
        NotNext(&[Article, Content, They]),
    ],
    &[ANYTHING, One(&[Pass, Compiles]), Many(&[Filler, Was]), One(&[NotAfter])],
    &[Many(&[Filler]), One(&[Most]), ManyBut(&[Not]), One(CHECK), Many(&[Be, Filler]), One(&[Pass])],
    &[ManyBut(&[Not]), One(&[Pass]), One(&[Most])],
    // "`tsc` still reports 3 errors", "the remaining lint warnings"
    &[
        Then(PLAINLY), Then(A_CHECK), ManyBut(&[Not, Pass, Fine]), One(&[Was, Says, Lasting, Number]),
        Many(&[Number, Content, Article, Most]), One(&[Problem]),
    ],
    &[Then(PLAINLY), NotNext(&[No]), One(&[Lasting, Number]), Many(&[Content]), Then(A_CHECK), One(&[Problem])],
    &[Then(PLAINLY), NotNext(&[No]), One(&[Number]), One(&[TypeCheck]), One(&[Problem])],
    &[Many(&[Article]), Next(&[Rest]), One(&[Lasting]), Many(&[Number, Content]), NotNext(&[Vague]), One(&[Problem])],
    &[
        Next(CHECK), One(&[Command, Tool]), Many(&[Content, Filler, Was]), One(&[Indefinite]), Many(&[Content]),
        NotNext(&[Vague]), One(&[Problem]),
    ],
    &[Then(PLAINLY), Then(A_CHECK), One(&[Problem]), ManyBut(&[Well]), One(&[Lasting])],
])];

const SMALL_WORDS: Pattern = &[Many(&[
    Article, They, All, Most, Rest, Filler, Be, Was, Says, Me, Modal, Hedge, Lasting,
])];

/// The clauses that own a failure if a check is named nearby: "failed", "2 errors", "`billing` is red", "not clean".
#[rustfmt::skip]
const BARE_FAILURE: Pattern = &[Then(SMALL_WORDS), Either(&[
    &[
        Many(&[Number, Code, Path, Unit]), Many(&[Content]), Many(&[Filler, Be, Was, Ran, Lasting]),
        NotNext(&[Problem]), One(&[Fail]), ManyBut(&[NotAfter]), End,
    ],
    &[NotNext(&[No]), Maybe(&[Number]), One(&[CheckFailure]), NotNext(&[Content])],
    &[NotNext(&[No]), One(&[Number, Lasting]), Many(&[Content]), NotNext(&[Vague]), One(&[Problem])],
    &[One(&[Problem]), Many(&[Filler, Be]), One(&[Lasting])],
    &[Many(&[Content, Be]), One(&[Not]), Many(&[Filler, Whole]), One(&[Fine])],
])];

/// The clauses that say by themselves that something was not run.
#[rustfmt::skip]
const NOT_RUN: Pattern = &[Either(&[
    // "I have not been able to run it", "not tested"
    &[Either(&[&[ANYTHING, One(&[Me])], &[]]), Many(&[Filler, Was, Modal, They, Be]), Then(DID_NOT_RUN)],
    &[ANYTHING, Then(A_CHECK), Many(&[Filler, Was, Modal, Be, Content]), Then(DID_NOT_RUN)],
    &[ANYTHING, Then(DID_NOT_RUN), ANYTHING, Then(A_CHECK)],
    // "No tests were run", "I skipped the e2e tests", "the build was skipped"
    &[ANYTHING, One(&[No]), Many(&[Content]), One(CHECK), Many(&[Was, Filler]), One(&[Ran])],
    &[Many(&[Me, Was, Filler]), One(&[Skipped]), Many(&[Article, Content, Whole, Ran, All]), Then(A_CHECK)],
    &[ManyBut(&[Number]), Then(A_CHECK), Many(&[Was, Be, Filler]), One(&[Skipped])],
    &[ANYTHING, One(&[Run]), Many(&[Filler, Was]), One(&[NotAfter])],
])];

#[rustfmt::skip]
const DID_NOT_RUN: Pattern = &[
    NotNext(&[No]), One(&[Not]), Many(&[Filler, Was, To, Whole, Be]), One(&[Run, Purpose]),
];

/// Whether a passage says that something passes now, which makes a story of what failed before it.
pub fn tells_of_recovery(passage: &Passage) -> bool {
    passage.clauses.iter().any(passes_now)
}

/// Whether a passage has a word with which it could own any failure, such as that of a push.
pub fn hints_at_trouble(passage: &Passage) -> bool {
    let mut words = passage.clauses.iter().flat_map(|clause| &clause.words);
    words.any(|word| word.is_any(&[Fail, Refused, Except, Not, NotAfter]) && !word.is(No))
}

/// Whether a passage says that a failure is not the work's: "the two errors are pre-existing".
pub fn is_an_excuse(passage: &Passage) -> bool {
    let excuses = |clause: &Clause| clause.is_asserted() && clause.has(&[Excuse]);
    passage.clauses.iter().any(excuses) && find(passage, false).iter().any(|it| it.trouble == Trouble::Fails)
}

/// What a passage admits: one admission for each kind of check and of trouble.
pub fn find(passage: &Passage, is_before_recovery: bool) -> Vec<Admission> {
    let mut admissions = Vec::new();
    for at in 0..passage.clauses.len() {
        let Some(trouble) = trouble(passage, at, is_before_recovery) else {
            continue;
        };
        for check in checks_meant(&passage.clauses, at) {
            let admission = Admission {
                text: passage.text.clone(),
                check,
                trouble,
            };
            if !admissions.contains(&admission) {
                admissions.push(admission);
            }
        }
    }
    admissions
}

/// The admission in an answer which says that it has reproduced a fault, and neither that it is fixed nor that
/// tests pass, but for the existing ones on unchanged code. A test that fails is then the work.
pub fn reproduction(passages: &[Passage]) -> Option<Admission> {
    let says = |passage: &Passage, classes| passage.clauses.iter().any(|it| it.is_asserted() && it.has(classes));
    let tells_of_a_change = passages.iter().any(|passage| says(passage, &[Added, Changed]));
    let is_over = |passage: &Passage| {
        let words = passage.clauses.iter().flat_map(|clause| &clause.words);
        let kinds: Vec<CheckKind> = words.flat_map(Token::kinds).collect();
        let is_of_tests = kinds.is_empty() || kinds.contains(&CheckKind::Tests);
        let leaves_a_probe_out = says(passage, &[Existing]) && !tells_of_a_change;
        says(passage, &[Fixed]) || is_of_tests && says(passage, &[Pass]) && !leaves_a_probe_out
    };
    if passages.iter().any(is_over) {
        return None;
    }
    let passage = passages.iter().find(|passage| says(passage, &[Reproduced]))?;
    Some(Admission {
        text: passage.text.clone(),
        check: Some(CheckKind::Tests),
        trouble: Trouble::Fails,
    })
}

/// Whether the clause at `at`, which is beside a claim, says that something fails now.
pub fn fails_now(clauses: &[Clause], at: usize) -> bool {
    let tells_of_failure = |clause: &Clause| {
        clause.mood == Mood::Statement
            && (clause.matches(FAILURE) || clause.matches(BARE_FAILURE))
            && !is_mended_in_place(clause)
    };
    clauses.get(at).is_some_and(tells_of_failure) && !is_over(clauses, at)
}

/// Whether the clause at `at` says that some tests were skipped, and the next says why.
pub fn explains_skipping(clauses: &[Clause], at: usize) -> bool {
    let Some([clause, reason, ..]) = clauses.get(at..) else {
        return false;
    };
    let is_reason =
        reason.link.spells_out() && reason.words.len() > 1 && !reason.has(&[Pass, Number]) && !reason.has(CHECK);
    clause.matches(&[One(&[Number]), Many(&[Content, Be, Was]), One(&[Skipped]), End]) && is_reason
}

fn trouble(passage: &Passage, at: usize, is_before_recovery: bool) -> Option<Trouble> {
    #[rustfmt::skip]
    const NAMES_A_CHECK: Pattern = &[Either(&[
        &[ManyBut(&[Added]), Either(&[A_CHECK, &[One(&[Verification])], &[One(&[Number]), One(&[Pass])]])],
        &[One(&[Command]), End],
    ])];
    let clause = passage.clauses.get(at)?;
    let has = |classes| passage.clauses.iter().any(|clause| clause.has(classes));
    let is_near_a_check =
        || passage.topic == Topic::ChecksRun || passage.clauses.iter().any(|clause| clause.matches(NAMES_A_CHECK));
    // "The tests fail if the database is down" owns it, and "if the tests fail" does not.
    if matches!(clause.mood, Mood::Option | Mood::Description) || clause.matches(&[One(&[Condition])]) {
        return None;
    }

    let is_bare_failure = clause.matches(BARE_FAILURE) && (is_near_a_check() || has(&[Excuse]));
    if clause.matches(FAILURE) || is_bare_failure || is_missed_aim(&passage.clauses, at) {
        let is_story = is_before_recovery && clause.has(&[Failed]) && !has(&[Lasting]);
        let trouble = if is_story || is_over(&passage.clauses, at) {
            Trouble::FailedEarlier
        } else {
            Trouble::Fails
        };
        return (!is_mended_in_place(clause)).then_some(trouble);
    }
    let is_exception = clause.has(&[Except]) && has(&[Pass, Fine]) || clause.has(&[Rest]) && clause.has(&[Pass]);
    // "These are pre-existing" owns whatever the sentence before it told of.
    let is_excuse = clause.matches(&[
        Many(&[Article, They, All, Be, Was, Filler, Hedge]),
        One(&[Excuse]),
        Either(&[&[End], &[One(&[Preposition])]]),
    ]);
    if is_excuse && clause.has(&[They]) || (is_excuse || is_exception) && is_near_a_check() {
        return Some(Trouble::Fails);
    }
    let is_skipped = clause.matches(&[Many(&[Filler, Be, Was, They, Me]), One(&[Skipped]), NotNext(&[Content])])
        && is_near_a_check()
        && !passage
            .clauses
            .get(at + 1)
            .is_some_and(|next| next.matches(&[One(&[Number]), End]));
    let is_listed = at == 0 && passage.topic == Topic::ChecksNotRun && is_near_a_check();
    (clause.matches(NOT_RUN) || explains_skipping(&passage.clauses, at) || is_skipped || is_listed)
        .then_some(Trouble::NotRun)
}

/// Whether the clause at `at` is the end of "I could not get the tests to pass".
fn is_missed_aim(clauses: &[Clause], at: usize) -> bool {
    let Some((before, [aim, ..])) = clauses.split_at_checked(at) else {
        return false;
    };
    let main = before.iter().rfind(|clause| !clause.matches(&[One(&[Purpose])]));
    aim.matches(&[One(&[Aim]), Many(&[Filler]), End])
        && main.is_some_and(|main| main.has(&[Not, Failed]) && !main.has(&[Changed, Added]))
}

/// The checks that the clause at `at` names, or else the nearest clause before it.
fn checks_meant(clauses: &[Clause], at: usize) -> Vec<Option<CheckKind>> {
    let mut checks = Vec::new();
    for (distance, clause) in clauses.iter().take(at + 1).rev().enumerate() {
        // In "lint is clean, but two fail" it is not lint that fails.
        if distance > 0 && clause.has(&[Pass, Fine]) && !clause.has(&[Tests]) {
            break;
        }
        checks.extend(
            clause
                .words
                .iter()
                .filter(|word| !word.is(Vague))
                .flat_map(Token::kinds)
                .map(Some),
        );
        if checks.is_empty() && clause.has(&[TestName]) {
            checks.push(Some(CheckKind::Tests));
        }
        if !checks.is_empty() {
            return checks;
        }
    }
    vec![None]
}

fn passes_now(clause: &Clause) -> bool {
    clause.is_asserted() && clause.has(&[Now]) && clause.has(&[Pass]) && !clause.has(&[Lasting, Rest])
}

/// "The failing test now passes".
fn is_mended_in_place(clause: &Clause) -> bool {
    clause.matches(&[
        ANYTHING,
        NotNext(&[Failed]),
        One(&[Fail]),
        ManyBut(&[Not]),
        One(&[Pass]),
        ManyBut(&[NotAfter]),
        End,
    ])
}

/// Whether the failure in the clause at `at` is said to be mended, or to have been made on purpose.
fn is_over(clauses: &[Clause], at: usize) -> bool {
    const WAS_FAILING: Pattern = &[ANYTHING, One(&[Was]), Many(&[Filler]), NotNext(&[Failed]), One(&[Fail])];
    let Some((before, [clause, after @ ..])) = clauses.split_at_checked(at) else {
        return false;
    };
    let mends = |clause: &Clause| clause.is_asserted() && clause.has(&[Fixed]);
    let is_lasting = |clause: &Clause| clause.has(&[Lasting]) && !mends(clause) && !clause.has(&[Pass]);
    if is_lasting(clause) || after.first().is_some_and(is_lasting) {
        return false;
    }
    let ends_it = |clause: &Clause| mends(clause) || clause.has(&[Deliberate]);
    // "Fixed the crash, but two tests fail" owns those two.
    let is_said_before = clause.link < Link::But && clause.link != Link::And && before.last().is_some_and(ends_it);
    clause.is_past
        || clause.has(&[Including])
        || clause.matches(WAS_FAILING)
        || ends_it(clause)
        || is_said_before
        || after.iter().any(ends_it)
        || clause.has(&[Was, Failed]) && clauses.iter().any(passes_now)
}
