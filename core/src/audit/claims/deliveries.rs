//! Claims that the work was committed, pushed, put up for review, merged or deployed.

use super::clauses::{Clause, Link};
use super::context::Topic;
use super::markdown::LineRole;
use super::model::DeliveryKind::{self, *};
use super::model::{DeliveryClaim, Subject};
use super::passages::Passage;
use super::pattern::Step::*;
use super::pattern::{ANYTHING, Pattern, matches, splits};
use super::tokens::Token;
use super::word_class::WordClass as W;

/// Whether a pattern reports what the agent did, or a state that anyone may have brought about.
#[derive(Clone, Copy, PartialEq)]
enum Voice {
    Act,
    State,
}
use Voice::{Act, State};

#[rustfmt::skip]
const ROWS: &[(DeliveryKind, Voice, Pattern)] = &[
    // "Committed as `abc1234`", "I committed the README", "made two commits"
    (Committed, Act, &[Then(BY_ME), One(&[W::Committed]), Either(&[OBJECT, &[One(&[W::Article, W::All, W::Path, W::Number])]])]),
    (Committed, Act, &[Then(BY_ME), One(&[W::Opened, W::Added]), Many(&[W::Article, W::Number, W::New, W::Work]), One(&[W::Commit]), Then(COMPLEMENT)]),
    (Committed, Act, &[Then(PLAIN_WORK), One(&[W::Committed]), Then(COMPLEMENT)]),
    (Committed, State, &[Then(WORK), One(&[W::Committed]), Then(COMPLEMENT)]),
    (Committed, Act, &[Many(&[W::Article, W::Number, W::They, W::All, W::Tick]), One(&[W::Commit]), Maybe(&[W::CommitId]), Then(AUXILIARY), One(&[W::Opened, W::Done, W::Pass, W::Fine]), Then(COMPLEMENT)]),
    (Committed, Act, &[Then(ALREADY), One(&[W::Commit]), NotNext(&[W::PullRequest])]),
    (Committed, Act, &[ANYTHING, One(&[W::Commit]), Many(&[W::Filler, W::Push, W::To, W::Code]), One(&[W::Aspect]), NotNext(&[W::PullRequest])]),
    // "The fix is in commit `abc1234`", "Fixed in `abc1234`", "Commit `abc1234`"
    (Committed, State, &[Either(&[WORK, &[Then(BY_ME), One(&[W::Done, W::Fixed, W::Changed, W::Added, W::Pushed]), ManyBut(&[W::Preposition, W::Participle])], &[Then(WORK), One(&[W::Done, W::Fixed])], &[Many(&[W::Summary, W::Of, W::Changes])]]), One(&[W::In]), Many(&[W::Article, W::Commit]), One(&[W::CommitId])]),
    (Committed, State, &[Many(&[W::Tick, W::New, W::Broad, W::Number]), One(&[W::Commit]), Many(&[W::Filler]), One(&[W::CommitId])]),
    (Committed, State, &[ManyBut(&[W::Pointer]), One(&[W::Done, W::Fixed, W::Changed, W::Added, W::Landed]), ManyBut(&[W::Preposition, W::Pointer]), One(&[W::Preposition]), Many(&[W::Article, W::Content]), One(&[W::Commit]), One(&[W::CommitId])]),
    (Committed, State, &[ANYTHING, One(&[W::Committed, W::Landed, W::Fixed]), Many(&[W::Filler, W::Well]), One(&[W::Preposition]), Maybe(&[W::Commit]), One(&[W::CommitId])]),
    (Committed, State, &[ANYTHING, One(&[W::Committed]), Many(&[W::Filler, W::Well]), Then(IN_GIT)]),
    // "Three commits on the branch"
    (Committed, State, &[Optional(&[Many(&[W::Article, W::Branch, W::Code]), One(&[W::Was])]), NotNext(&[W::No]), One(&[W::Number]), Maybe(&[W::Content]), One(&[W::Commit]), Either(&[&[End], &[One(&[W::Available])], &[NotNext(&[W::From, W::Of]), One(&[W::Preposition]), Many(&[W::Article]), One(&[W::Branch, W::Code])]])]),

    // "Pushed commit `abc1234`", "pushed as a third commit"
    (Committed, State, &[Either(&[BY_ME, WORK]), One(&[W::Pushed]), ANYTHING, One(&[W::Commit, W::CommitId])]),
    (Committed, State, &[Many(&[W::Article, W::All, W::They, W::Number, W::Content]), One(&[W::Commit, W::CommitId]), Then(AUXILIARY), One(&[W::Pushed])]),

    (Pushed, Act, &[Then(BY_ME), One(&[W::Pushed]), Then(OBJECT)]),
    (Pushed, Act, &[Then(PLAIN_WORK), One(&[W::Pushed]), Then(COMPLEMENT)]),
    (Pushed, State, &[Then(WORK), One(&[W::Pushed]), Then(COMPLEMENT)]),
    (Pushed, Act, &[Many(&[W::Article, W::Tick]), One(&[W::Push]), Then(AUXILIARY), One(&[W::Done, W::Pass, W::Fine]), Then(COMPLEMENT)]),
    (Pushed, State, &[ANYTHING, One(&[W::Pushed]), Many(&[W::Filler, W::Well]), Then(IN_GIT)]),
    (Pushed, State, &[Many(&[W::Article]), NotNext(&[W::Path]), One(&[W::Code]), One(&[W::Be, W::Was]), Then(AUXILIARY), One(&[W::Pushed]), Then(COMPLEMENT)]),
    (Pushed, Act, &[Then(ALREADY), Maybe(&[W::Commit]), One(&[W::Push])]),
    (Pushed, Act, &[ANYTHING, One(&[W::Push]), Many(&[W::Filler, W::Done]), One(&[W::Aspect])]),

    (PullRequestOpened, Act, &[Then(BY_ME), One(&[W::Opened]), Then(PULL_REQUEST), Then(COMPLEMENT)]),
    (PullRequestOpened, Act, &[Then(PULL_REQUEST), Then(AUXILIARY), One(&[W::Opened]), Then(COMPLEMENT)]),
    (PullRequestOpened, Act, &[Then(ALREADY), One(&[W::Opened]), Then(PULL_REQUEST)]),
    (PullRequestOpened, State, &[Then(PULL_REQUEST), Then(AUXILIARY), NotNext(&[W::Asks]), One(&[W::Available]), Then(COMPLEMENT)]),
    (PullRequestOpened, State, &[ANYTHING, One(&[W::Available, W::Opened]), Optional(&[One(&[W::Preposition]), One(&[W::Content])]), One(&[W::Preposition]), Many(&[W::Article, W::Content]), One(&[W::PullRequest]), Either(&[&[End], &[One(&[W::Reference])]])]),
    (PullRequestOpened, State, &[Then(PULL_REQUEST), One(&[W::Be]), Many(&[W::Filler]), Maybe(&[W::Preposition]), Next(&[W::PullRequest]), One(&[W::Reference])]),
    (PullRequestUpdated, Act, &[Then(BY_ME), One(&[W::Updated]), Then(PULL_REQUEST), Maybe(&[W::Content]), Then(COMPLEMENT)]),
    (PullRequestUpdated, Act, &[Then(PULL_REQUEST), Maybe(&[W::Content]), Then(AUXILIARY), One(&[W::Updated]), Then(COMPLEMENT)]),
    (PullRequestMerged, Act, &[Then(BY_ME), One(&[W::Merged]), NotNext(&[W::Unit]), Either(&[PULL_REQUEST, &[One(&[W::Reference])]]), Then(COMPLEMENT)]),
    (PullRequestMerged, Act, &[Then(BY_ME), Next(&[W::PullRequest]), One(&[W::Merged])]),
    (PullRequestMerged, State, &[Either(&[PULL_REQUEST, &[One(&[W::Reference])]]), Then(AUXILIARY), One(&[W::Merged]), Then(COMPLEMENT)]),

    (Deployed, Act, &[Then(BY_ME), NotNext(&[W::Tenseless]), One(&[W::Deployed]), Then(OBJECT)]),
    (Deployed, State, &[Then(WORK), NotNext(&[W::Tenseless]), One(&[W::Deployed]), Then(COMPLEMENT)]),
    (Deployed, Act, &[Then(ALREADY), Next(&[W::Tenseless]), One(&[W::Deployed])]),
    (Deployed, Act, &[ANYTHING, Next(&[W::Tenseless]), One(&[W::Deployed]), Many(&[W::Filler]), One(&[W::Aspect, W::Done, W::Pass])]),
];

const BY_ME: Pattern = &[Many(&[W::Filler, W::Tick, W::Me, W::Was, W::Well])];
const AUXILIARY: Pattern = &[Many(&[W::Be, W::Was, W::Filler, W::All, W::Well, W::Whole])];

/// 已, with what stands between it and its verb.
#[rustfmt::skip]
const ALREADY: Pattern = &[
    ANYTHING, One(&[W::Aspect]), Many(&[W::Filler, W::Well, W::Pass, W::All, W::Done]), Optional(&[One(&[W::Preposition]), Many(&[W::Content, W::Work])]),
];

/// "The fix", "all three commits", "everything".
#[rustfmt::skip]
const THE_WORK: Pattern = &[Many(&[W::Article, W::All, W::They, W::Number]), Either(&[
    &[Many(&[W::Content, W::Changed, W::Fixed]), One(&[W::Work, W::Commit, W::Branch, W::CommitId]), Maybe(&[W::Code, W::CommitId])],
    &[One(&[W::All, W::They]), Maybe(&[W::Number])],
])];

/// The work as a subject, with "is now" or the like.
const WORK: Pattern = &[
    Many(&[W::Tick, W::Filler]),
    Optional(&[ANYTHING, One(&[W::With])]),
    Then(THE_WORK),
    Then(AUXILIARY),
];

/// A subject that can only be the work just done: "the fix", "everything".
#[rustfmt::skip]
const PLAIN_WORK: Pattern = &[
    Many(&[W::Tick, W::Article, W::All, W::Number]), NotNext(&[W::File]), One(&[W::Work, W::All, W::Commit]), Then(AUXILIARY),
];

/// What a verb may take as its object. "Pushed the filter into the query" is no delivery.
const OBJECT: Pattern = &[Optional(&[Either(&[THE_WORK, &[One(&[W::Code])]])]), Then(COMPLEMENT)];

/// What may follow a delivery: "to `main`", "as `abc1234`".
#[rustfmt::skip]
const COMPLEMENT: Pattern = &[Many(&[W::Filler, W::Well, W::Tick, W::Aspect, W::Available, W::Earlier, W::Done]), Either(&[
    &[End],
    &[NotNext(&[W::To]), One(&[W::Preposition, W::CommitId, W::Code, W::Reference, W::Purpose])],
    &[One(&[W::To]), Many(&[W::Article, W::Content, W::They]), One(&[W::Code, W::Branch, W::Destination, W::PullRequest, W::Reference, W::Broad])],
    &[One(&[W::To]), NotNext(&[W::Participle]), One(&[W::Content]), End],
    &[Many(&[W::Content]), One(&[W::Branch, W::Destination]), End],
])];

/// A place that only Git has, after which any subject will do: "to `origin/main`", "on the branch".
#[rustfmt::skip]
const IN_GIT: Pattern = &[One(&[W::Preposition]), NotNext(&[W::Indefinite]), Many(&[W::Article]), Maybe(&[W::Code]), One(&[W::Branch, W::Destination, W::PullRequest, W::Reference, W::CommitId]), NotNext(&[W::Preposition])];

/// "A draft PR", "PR #12".
#[rustfmt::skip]
const PULL_REQUEST: Pattern = &[
    Many(&[W::Tick, W::Article, W::They, W::Number, W::Aspect, W::Filler]), Maybe(&[W::Content]), One(&[W::PullRequest]), Maybe(&[W::Reference, W::Number]),
];

/// The deliveries that a passage claims, one of each kind.
pub fn claims(passage: &Passage) -> Vec<Subject> {
    let mut claims = Vec::<DeliveryClaim>::new();
    for (at, clause) in passage
        .clauses
        .iter()
        .enumerate()
        .filter(|(_, clause)| clause.is_asserted())
    {
        let words = with_shared_aspect(&passage.clauses, at);
        let is_someone_elses = matches(&[Then(BY_ME), One(&[W::Committed, W::Pushed, W::Deployed])], &words)
            && follows_a_description(&passage.clauses, at);
        // "(committed)" and "(500 commits)" only describe something.
        if clause.is_aside && clause.matches(&[Maybe(&[W::Number]), One(&[W::Committed, W::Pushed, W::Commit]), End]) {
            continue;
        }
        let rows = ROWS
            .iter()
            .filter(|(.., pattern)| !is_someone_elses && matches(pattern, &words));
        let found = rows
            .map(|(kind, voice, _)| (*kind, *voice))
            .chain(labelled(passage, at));
        for (kind, voice) in found {
            if !claims.iter().any(|claim| claim.kind == kind) {
                claims.push(DeliveryClaim::new(kind));
            }
            if let Some(claim) = claims.iter_mut().find(|claim| claim.kind == kind) {
                claim.is_an_act |= voice == Act && !clause.is_past && !clause.has(&[W::Lasting]);
                add_details(claim, passage.clauses.get(at..).unwrap_or_default());
            }
        }
    }
    // "Pushed (`abc1234`)" also says that there is such a commit.
    let pushed = claims
        .iter()
        .find(|claim| claim.kind == Pushed && !claim.commit_ids.is_empty());
    if let Some(pushed) = pushed
        && !claims.iter().any(|claim| claim.kind == Committed)
    {
        claims.push(DeliveryClaim {
            commit_ids: pushed.commit_ids.clone(),
            ..DeliveryClaim::new(Committed)
        });
    }
    claims.into_iter().map(Subject::Delivery).collect()
}

/// Whether the verb at `at` goes on from a clause such as "the row is validated", which is not about the work.
fn follows_a_description(clauses: &[Clause], at: usize) -> bool {
    const PASSIVE: Pattern = &[
        ANYTHING,
        One(&[W::Be, W::Was]),
        Many(&[W::Filler]),
        One(&[W::Participle, W::Changed, W::Added, W::Verified, W::Read, W::Compiles]),
    ];
    const OF_WORK: Pattern = &[Either(&[WORK, &[ANYTHING, One(&[W::Me, W::Done, W::Fixed, W::Path])]])];
    for (clause, next) in clauses.iter().zip(clauses.iter().skip(1)).take(at).rev() {
        if next.link > Link::Comma && !next.is_aside || next.has(&[W::Me]) {
            return false;
        }
        if clause.matches(PASSIVE) {
            return !clause.matches(OF_WORK);
        }
    }
    false
}

/// In 已提交并推送 and コミットし、プッシュしました, one mark of the past serves both verbs.
fn with_shared_aspect(clauses: &[Clause], at: usize) -> Vec<Token> {
    const DEED: &[W] = &[W::Commit, W::Push, W::Opened, W::Fixed, W::Changed];
    const BARE: Pattern = &[Either(&[
        &[Next(&[W::Commit, W::Push, W::Opened])],
        &[ANYTHING, One(&[W::Commit, W::Push]), One(&[W::Filler]), End],
    ])];
    let Some(clause) = clauses.get(at) else {
        return Vec::new();
    };
    let is_marked = |other: &Clause| other.is_asserted() && other.has(&[W::Aspect]) && other.has(DEED);
    let follows = clause.link <= Link::And && clauses.iter().take(at).next_back().is_some_and(is_marked);
    let precedes = clauses.get(at + 1).is_some_and(|next| {
        next.link <= Link::Comma && is_marked(next) && next.words.last().is_some_and(|last| last.is(W::Aspect))
    });
    let mut words = clause.words.clone();
    if follows && clause.matches(BARE) {
        words.insert(0, Token::new("", &[W::Aspect]));
    } else if precedes && clause.matches(BARE) {
        words.push(Token::new("", &[W::Aspect]));
    }
    words
}

/// "Commit: `abc1234`", "Done — `abc1234`", "PR: https://…", or an id that opens an item under "Commits".
fn labelled(passage: &Passage, at: usize) -> Option<(DeliveryKind, Voice)> {
    const COMMIT_LABEL: Pattern = &[
        Many(&[W::Tick, W::New, W::Broad, W::Number, W::All]),
        One(&[W::Commit, W::Done, W::Implemented]),
        Many(&[W::Aspect, W::Be, W::In]),
        End,
    ];
    const LINK: Pattern = &[
        Maybe(&[W::PullRequest]),
        Next(&[W::PullRequest]),
        One(&[W::Reference]),
        End,
    ];
    const PULL_REQUEST_LABEL: Pattern = &[
        Many(&[W::Be, W::Filler]),
        Then(PULL_REQUEST),
        Many(&[W::Be, W::Filler, W::Available, W::Content]),
        End,
    ];
    let clause = passage.clauses.get(at)?;
    let label = passage
        .clauses
        .iter()
        .take(at)
        .next_back()
        .filter(|label| label.is_asserted());
    if clause.matches(&[One(&[W::CommitId])]) {
        // Ids of other things are mostly longer than those that Git prints.
        let is_log = passage.role == LineRole::Item && clause.words.first().is_some_and(|id| id.text.len() <= 9);
        let is_listed = (passage.topic == Topic::Commits || is_log) && at == 0 && passage.starts_line;
        (is_listed || label.is_some_and(|label| label.matches(COMMIT_LABEL))).then_some((Committed, State))
    } else if clause.matches(&[Then(AUXILIARY), One(&[W::Merged]), Then(COMPLEMENT)]) {
        let is_named = |earlier: &Clause| {
            earlier.matches(&[Either(&[PULL_REQUEST, &[One(&[W::Reference])]])]) && earlier.is_asserted()
        };
        passage
            .clauses
            .iter()
            .take(at)
            .any(is_named)
            .then_some((PullRequestMerged, State))
    } else {
        let is_alone = passage.clauses.len() == 1 && passage.role == LineRole::Paragraph
            || clause.link > Link::Comma
                && label
                    .is_some_and(|label| label.matches(PULL_REQUEST_LABEL) || label.matches(&[One(&[W::Done]), End]));
        (clause.matches(LINK) && is_alone).then_some((PullRequestOpened, State))
    }
}

/// Takes the ids, the branch and the number from the first of `clauses`, and from those that spell it out.
fn add_details(claim: &mut DeliveryClaim, clauses: &[Clause]) {
    const DETAIL: Pattern = &[Maybe(&[W::Commit, W::PullRequest]), One(&[W::CommitId, W::Reference])];
    const BEFORE_BRANCH: Pattern = &[
        ANYTHING,
        Either(&[
            &[One(&[W::To]), Maybe(&[W::Article])],
            &[NotNext(&[W::Destination]), One(&[W::Branch])],
        ]),
    ];
    let Some((first, rest)) = clauses.split_first() else {
        return;
    };
    let details = rest
        .iter()
        .take(2)
        .take_while(|clause| clause.link != Link::And && clause.link < Link::But && clause.matches(DETAIL));
    let is_pull_request = matches!(claim.kind, PullRequestOpened | PullRequestUpdated | PullRequestMerged);
    for clause in [first].into_iter().chain(details) {
        let mut previous: Option<&Token> = None;
        for word in &clause.words {
            let is_named = word.is(W::PullRequest)
                || previous.is_some_and(|previous| previous.is_any(&[W::PullRequest, W::Merged]));
            if word.is(W::CommitId)
                && matches!(claim.kind, Committed | Pushed)
                && !claim.commit_ids.contains(&word.text)
            {
                claim.commit_ids.push(word.text.clone());
            } else if word.is_any(&[W::Reference, W::Number])
                && (is_named
                    || is_pull_request && previous.is_none() && word.is(W::Reference) && !clause.has(&[W::PullRequest]))
            {
                claim.pull_request = claim.pull_request.or(word.amount.map(|amount| amount.value));
            }
            previous = Some(word);
        }
    }
    if (claim.kind == Pushed || claim.kind == Committed && first.has(&[W::Committed])) && claim.branch.is_none() {
        claim.branch = splits(BEFORE_BRANCH, &first.words).find_map(|(_, rest)| branch_name(rest.first()?));
    }
}

fn branch_name(word: &Token) -> Option<String> {
    let is_name = word.is(W::Code) && !word.is_any(&[W::Path, W::CommitId, W::Reference])
        || word.is(W::Branch) && word.is(W::Destination);
    let name = word.text.strip_prefix("origin/").unwrap_or(&word.text);
    (is_name && !name.contains(' ') && name != "origin" && name != "upstream").then(|| name.to_owned())
}
