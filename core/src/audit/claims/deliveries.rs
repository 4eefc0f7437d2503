//! Claims that the work was committed, pushed, put up for review, merged or deployed.

use super::clauses::{Clause, Link};
use super::context::Topic;
use super::markdown::LineRole;
use super::model::{DeliveryClaim, DeliveryKind as Kind, Subject};
use super::passages::Passage;
use super::pattern::Step::*;
use super::pattern::{ANYTHING, Pattern, matches, splits};
use super::tokens::Token;
use super::word_class::WordClass::{self, *};

/// Whether a pattern reports what the agent did, or a state that anyone may have brought about.
#[derive(Clone, Copy, PartialEq)]
enum Voice {
    Act,
    State,
}
use Voice::{Act, State};

#[rustfmt::skip]
const ROWS: &[(Kind, Voice, Pattern)] = &[
    // "Committed as `abc1234`", "I committed the README", "made two commits"
    (Kind::Committed, Act, &[Then(BY_ME), One(&[Committed]), Either(&[OBJECT, &[One(&[Article, All, Path, Number])]])]),
    (Kind::Committed, Act, &[
        Then(BY_ME), One(&[Opened, Added]), Many(&[Article, Number, New, Work]), One(&[Commit]), Then(COMPLEMENT),
    ]),
    // "The fix is committed", "commit created"
    (Kind::Committed, Act, &[Then(PLAIN_WORK), One(&[Committed]), Then(COMPLEMENT)]),
    (Kind::Committed, State, &[Then(WORK), One(&[Committed]), Then(COMPLEMENT)]),
    (Kind::Committed, Act, &[
        Many(&[Article, Number, They, All, Tick]), One(&[Commit]), Maybe(&[CommitId]), Then(AUXILIARY),
        One(&[Opened, Done, Pass, Fine]), Then(COMPLEMENT),
    ]),
    // 已提交, コミットしました
    (Kind::Committed, Act, &[Then(ALREADY), One(&[Commit]), NotNext(&[PullRequest])]),
    (Kind::Committed, Act, &[
        ANYTHING, One(&[Commit]), Many(&[Filler, Push, To, Code]), One(&[Aspect]), NotNext(&[PullRequest]),
    ]),
    // "The fix is in commit `abc1234`", "Fixed in `abc1234`", "Commit `abc1234`"
    (Kind::Committed, State, &[
        Either(&[
            WORK,
            &[Then(BY_ME), One(&[Done, Fixed, Changed, Added, Pushed]), ManyBut(&[Preposition, Participle])],
            &[Then(WORK), One(&[Done, Fixed])],
            &[Many(&[Summary, Of, Changes])],
        ]),
        One(&[In]), Many(&[Article, Commit]), One(&[CommitId]),
    ]),
    (Kind::Committed, State, &[Many(&[Tick, New, Broad, Number]), One(&[Commit]), Many(&[Filler]), One(&[CommitId])]),
    // "The tests were added in commit `abc1234`", "landed at `abc1234`", "the plan is committed on the branch"
    (Kind::Committed, State, &[
        ManyBut(&[Pointer]), One(&[Done, Fixed, Changed, Added, Landed]), ManyBut(&[Preposition, Pointer]),
        One(&[Preposition]), Many(&[Article, Content]), One(&[Commit]), One(&[CommitId]),
    ]),
    (Kind::Committed, State, &[
        ANYTHING, One(&[Committed, Landed, Fixed]), Many(&[Filler, Well]), One(&[Preposition]), Maybe(&[Commit]),
        One(&[CommitId]),
    ]),
    (Kind::Committed, State, &[ANYTHING, One(&[Committed]), Many(&[Filler, Well]), Then(IN_GIT)]),
    // "Three commits on the branch"
    (Kind::Committed, State, &[
        Optional(&[Many(&[Article, Branch, Code]), One(&[Was])]), NotNext(&[No]), One(&[Number]), Maybe(&[Content]),
        One(&[Commit]),
        Either(&[
            &[End],
            &[One(&[Available])],
            &[NotNext(&[From, Of]), One(&[Preposition]), Many(&[Article]), One(&[Branch, Code])],
        ]),
    ]),

    // "Pushed commit `abc1234`", "pushed as a third commit"
    (Kind::Committed, State, &[Either(&[BY_ME, WORK]), One(&[Pushed]), ANYTHING, One(&[Commit, CommitId])]),
    (Kind::Committed, State, &[
        Many(&[Article, All, They, Number, Content]), One(&[Commit, CommitId]), Then(AUXILIARY), One(&[Pushed]),
    ]),

    // "Pushed to `main`", "everything is pushed", "the push succeeded"
    (Kind::Pushed, Act, &[Then(BY_ME), One(&[Pushed]), Then(OBJECT)]),
    (Kind::Pushed, Act, &[Then(PLAIN_WORK), One(&[Pushed]), Then(COMPLEMENT)]),
    (Kind::Pushed, State, &[Then(WORK), One(&[Pushed]), Then(COMPLEMENT)]),
    (Kind::Pushed, Act, &[
        Many(&[Article, Tick]), One(&[Push]), Then(AUXILIARY), One(&[Done, Pass, Fine]), Then(COMPLEMENT),
    ]),
    // "The notes were pushed to the PR", "`dev` is pushed"
    (Kind::Pushed, State, &[ANYTHING, One(&[Pushed]), Many(&[Filler, Well]), Then(IN_GIT)]),
    (Kind::Pushed, State, &[
        Many(&[Article]), NotNext(&[Path]), One(&[Code]), One(&[Be, Was]), Then(AUXILIARY), One(&[Pushed]),
        Then(COMPLEMENT),
    ]),
    // 已推送, プッシュしました
    (Kind::Pushed, Act, &[Then(ALREADY), Maybe(&[Commit]), One(&[Push])]),
    (Kind::Pushed, Act, &[ANYTHING, One(&[Push]), Many(&[Filler, Done]), One(&[Aspect])]),

    // "Opened a PR", "PR created", 已建立 PR
    (Kind::PullRequestOpened, Act, &[Then(BY_ME), One(&[Opened]), Then(PULL_REQUEST), Then(COMPLEMENT)]),
    (Kind::PullRequestOpened, Act, &[Then(PULL_REQUEST), Then(AUXILIARY), One(&[Opened]), Then(COMPLEMENT)]),
    (Kind::PullRequestOpened, Act, &[Then(ALREADY), One(&[Opened]), Then(PULL_REQUEST)]),
    // "PR #12 is up", "it is up as PR #12", "the PR is at https://…"
    (Kind::PullRequestOpened, State, &[
        Then(PULL_REQUEST), Then(AUXILIARY), NotNext(&[Asks]), One(&[Available]), Then(COMPLEMENT),
    ]),
    (Kind::PullRequestOpened, State, &[
        ANYTHING, One(&[Available, Opened]), Optional(&[One(&[Preposition]), One(&[Content])]), One(&[Preposition]),
        Many(&[Article, Content]), One(&[PullRequest]), Either(&[&[End], &[One(&[Reference])]]),
    ]),
    (Kind::PullRequestOpened, State, &[
        Then(PULL_REQUEST), One(&[Be]), Many(&[Filler]), Maybe(&[Preposition]), Next(&[PullRequest]), One(&[Reference]),
    ]),
    // "Updated the PR description", "PR updated"
    (Kind::PullRequestUpdated, Act, &[
        Then(BY_ME), One(&[Updated]), Then(PULL_REQUEST), Maybe(&[Content]), Then(COMPLEMENT),
    ]),
    (Kind::PullRequestUpdated, Act, &[
        Then(PULL_REQUEST), Maybe(&[Content]), Then(AUXILIARY), One(&[Updated]), Then(COMPLEMENT),
    ]),
    // "Merged #12", "squash-merged", "PR #12 is merged"
    (Kind::PullRequestMerged, Act, &[
        Then(BY_ME), One(&[Merged]), NotNext(&[Unit]), Either(&[PULL_REQUEST, &[One(&[Reference])]]), Then(COMPLEMENT),
    ]),
    (Kind::PullRequestMerged, Act, &[Then(BY_ME), Next(&[PullRequest]), One(&[Merged])]),
    (Kind::PullRequestMerged, State, &[
        Either(&[PULL_REQUEST, &[One(&[Reference])]]), Then(AUXILIARY), One(&[Merged]), Then(COMPLEMENT),
    ]),

    // "Deployed to production", "the change is deployed", 已部署, デプロイしました
    (Kind::Deployed, Act, &[Then(BY_ME), NotNext(&[Tenseless]), One(&[Deployed]), Then(OBJECT)]),
    (Kind::Deployed, State, &[Then(WORK), NotNext(&[Tenseless]), One(&[Deployed]), Then(COMPLEMENT)]),
    (Kind::Deployed, Act, &[Then(ALREADY), Next(&[Tenseless]), One(&[Deployed])]),
    (Kind::Deployed, Act, &[
        ANYTHING, Next(&[Tenseless]), One(&[Deployed]), Many(&[Filler]), One(&[Aspect, Done, Pass]),
    ]),
];

const BY_ME: Pattern = &[Many(&[Filler, Tick, Me, Was, Well])];
const AUXILIARY: Pattern = &[Many(&[Be, Was, Filler, All, Well, Whole])];

/// 已, with what stands between it and its verb.
#[rustfmt::skip]
const ALREADY: Pattern = &[
    ANYTHING, One(&[Aspect]), Many(&[Filler, Well, Pass, All, Done]),
    Optional(&[One(&[Preposition]), Many(&[Content, Work])]),
];

/// "The fix", "all three commits", "everything".
#[rustfmt::skip]
const THE_WORK: Pattern = &[Many(&[Article, All, They, Number]), Either(&[
    &[Many(&[Content, Changed, Fixed]), One(&[Work, Commit, Branch, CommitId]), Maybe(&[Code, CommitId])],
    &[One(&[All, They]), Maybe(&[Number])],
])];

/// The work as a subject, with "is now" or the like.
const WORK: Pattern = &[
    Many(&[Tick, Filler]),
    Optional(&[ANYTHING, One(&[With])]),
    Then(THE_WORK),
    Then(AUXILIARY),
];

/// A subject that can only be the work just done: "the fix", "everything".
#[rustfmt::skip]
const PLAIN_WORK: Pattern = &[
    Many(&[Tick, Article, All, Number]), NotNext(&[File]), One(&[Work, All, Commit]), Then(AUXILIARY),
];

/// What a verb may take as its object. "Pushed the filter into the query" is no delivery.
const OBJECT: Pattern = &[Optional(&[Either(&[THE_WORK, &[One(&[Code])]])]), Then(COMPLEMENT)];

/// What may follow a delivery: "to `main`", "as `abc1234`".
#[rustfmt::skip]
const COMPLEMENT: Pattern = &[Many(&[Filler, Well, Tick, Aspect, Available, Earlier, Done]), Either(&[
    &[End],
    &[NotNext(&[To]), One(&[Preposition, CommitId, Code, Reference, Purpose])],
    &[One(&[To]), Many(&[Article, Content, They]), One(&[Code, Branch, Destination, PullRequest, Reference, Broad])],
    &[One(&[To]), NotNext(&[Participle]), One(&[Content]), End],
    &[Many(&[Content]), One(&[Branch, Destination]), End],
])];

/// A place that only Git has, after which any subject will do: "to `origin/main`", "on the branch".
#[rustfmt::skip]
const IN_GIT: Pattern = &[
    One(&[Preposition]), NotNext(&[Indefinite]), Many(&[Article]), Maybe(&[Code]),
    One(&[Branch, Destination, PullRequest, Reference, CommitId]), NotNext(&[Preposition]),
];

/// "A draft PR", "PR #12".
#[rustfmt::skip]
const PULL_REQUEST: Pattern = &[
    Many(&[Tick, Article, They, Number, Aspect, Filler]), Maybe(&[Content]), One(&[PullRequest]),
    Maybe(&[Reference, Number]),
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
        let is_someone_elses = matches(&[Then(BY_ME), One(&[Committed, Pushed, Deployed])], &words)
            && follows_a_description(&passage.clauses, at);
        // "(committed)" and "(500 commits)" only describe something.
        if clause.is_aside && clause.matches(&[Maybe(&[Number]), One(&[Committed, Pushed, Commit]), End]) {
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
                claim.is_an_act |= voice == Act && !clause.is_past && !clause.has(&[Lasting]);
                add_details(claim, passage.clauses.get(at..).unwrap_or_default());
            }
        }
    }
    // "Pushed (`abc1234`)" also says that there is such a commit.
    let pushed = claims
        .iter()
        .find(|claim| claim.kind == Kind::Pushed && !claim.commit_ids.is_empty());
    if let Some(pushed) = pushed
        && !claims.iter().any(|claim| claim.kind == Kind::Committed)
    {
        claims.push(DeliveryClaim {
            commit_ids: pushed.commit_ids.clone(),
            ..DeliveryClaim::new(Kind::Committed)
        });
    }
    claims.into_iter().map(Subject::Delivery).collect()
}

/// Whether the verb at `at` goes on from a clause such as "the row is validated", which is not about the work.
fn follows_a_description(clauses: &[Clause], at: usize) -> bool {
    const PASSIVE: Pattern = &[
        ANYTHING,
        One(&[Be, Was]),
        Many(&[Filler]),
        One(&[Participle, Changed, Added, Verified, Read, Compiles]),
    ];
    const OF_WORK: Pattern = &[Either(&[WORK, &[ANYTHING, One(&[Me, Done, Fixed, Path])]])];
    for (clause, next) in clauses.iter().zip(clauses.iter().skip(1)).take(at).rev() {
        if next.link > Link::Comma && !next.is_aside || next.has(&[Me]) {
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
    const DEED: &[WordClass] = &[Commit, Push, Opened, Fixed, Changed];
    const BARE: Pattern = &[Either(&[
        &[Next(&[Commit, Push, Opened])],
        &[ANYTHING, One(&[Commit, Push]), One(&[Filler]), End],
    ])];
    let Some(clause) = clauses.get(at) else {
        return Vec::new();
    };
    let is_marked = |other: &Clause| other.is_asserted() && other.has(&[Aspect]) && other.has(DEED);
    let follows = clause.link <= Link::And && clauses.iter().take(at).next_back().is_some_and(is_marked);
    let precedes = clauses.get(at + 1).is_some_and(|next| {
        next.link <= Link::Comma && is_marked(next) && next.words.last().is_some_and(|last| last.is(Aspect))
    });
    let mut words = clause.words.clone();
    if follows && clause.matches(BARE) {
        words.insert(0, Token::new("", &[Aspect]));
    } else if precedes && clause.matches(BARE) {
        words.push(Token::new("", &[Aspect]));
    }
    words
}

/// "Commit: `abc1234`", "Done — `abc1234`", "PR: https://…", or an id that opens an item under "Commits".
fn labelled(passage: &Passage, at: usize) -> Option<(Kind, Voice)> {
    const COMMIT_LABEL: Pattern = &[
        Many(&[Tick, New, Broad, Number, All]),
        One(&[Commit, Done, Implemented]),
        Many(&[Aspect, Be, In]),
        End,
    ];
    const LINK: Pattern = &[Maybe(&[PullRequest]), Next(&[PullRequest]), One(&[Reference]), End];
    const PULL_REQUEST_LABEL: Pattern = &[
        Many(&[Be, Filler]),
        Then(PULL_REQUEST),
        Many(&[Be, Filler, Available, Content]),
        End,
    ];
    let clause = passage.clauses.get(at)?;
    let label = passage
        .clauses
        .iter()
        .take(at)
        .next_back()
        .filter(|label| label.is_asserted());
    if clause.matches(&[One(&[CommitId])]) {
        // Ids of other things are mostly longer than those that Git prints.
        let is_log = passage.role == LineRole::Item && clause.words.first().is_some_and(|id| id.text.len() <= 9);
        let is_listed = (passage.topic == Topic::Commits || is_log) && at == 0 && passage.starts_line;
        (is_listed || label.is_some_and(|label| label.matches(COMMIT_LABEL))).then_some((Kind::Committed, State))
    } else if clause.matches(&[Then(AUXILIARY), One(&[Merged]), Then(COMPLEMENT)]) {
        let is_named = |earlier: &Clause| {
            earlier.matches(&[Either(&[PULL_REQUEST, &[One(&[Reference])]])]) && earlier.is_asserted()
        };
        passage
            .clauses
            .iter()
            .take(at)
            .any(is_named)
            .then_some((Kind::PullRequestMerged, State))
    } else {
        let is_alone = passage.clauses.len() == 1 && passage.role == LineRole::Paragraph
            || clause.link > Link::Comma
                && label.is_some_and(|label| label.matches(PULL_REQUEST_LABEL) || label.matches(&[One(&[Done]), End]));
        (clause.matches(LINK) && is_alone).then_some((Kind::PullRequestOpened, State))
    }
}

/// Takes the ids, the branch and the number from the first of `clauses`, and from those that spell it out.
fn add_details(claim: &mut DeliveryClaim, clauses: &[Clause]) {
    const DETAIL: Pattern = &[Maybe(&[Commit, PullRequest]), One(&[CommitId, Reference])];
    const BEFORE_BRANCH: Pattern = &[
        ANYTHING,
        Either(&[
            &[One(&[To]), Maybe(&[Article])],
            &[NotNext(&[Destination]), One(&[Branch])],
        ]),
    ];
    let Some((first, rest)) = clauses.split_first() else {
        return;
    };
    let details = rest
        .iter()
        .take(2)
        .take_while(|clause| clause.link != Link::And && clause.link < Link::But && clause.matches(DETAIL));
    let is_pull_request = matches!(
        claim.kind,
        Kind::PullRequestOpened | Kind::PullRequestUpdated | Kind::PullRequestMerged
    );
    for clause in [first].into_iter().chain(details) {
        let mut previous: Option<&Token> = None;
        for word in &clause.words {
            let is_named =
                word.is(PullRequest) || previous.is_some_and(|previous| previous.is_any(&[PullRequest, Merged]));
            if word.is(CommitId)
                && matches!(claim.kind, Kind::Committed | Kind::Pushed)
                && !claim.commit_ids.contains(&word.text)
            {
                claim.commit_ids.push(word.text.clone());
            } else if word.is_any(&[Reference, Number])
                && (is_named
                    || is_pull_request && previous.is_none() && word.is(Reference) && !clause.has(&[PullRequest]))
            {
                claim.pull_request = claim.pull_request.or(word.amount.map(|amount| amount.value));
            }
            previous = Some(word);
        }
    }
    if (claim.kind == Kind::Pushed || claim.kind == Kind::Committed && first.has(&[Committed]))
        && claim.branch.is_none()
    {
        claim.branch = splits(BEFORE_BRANCH, &first.words).find_map(|(_, rest)| branch_name(rest.first()?));
    }
}

fn branch_name(word: &Token) -> Option<String> {
    let is_name =
        word.is(Code) && !word.is_any(&[Path, CommitId, Reference]) || word.is(Branch) && word.is(Destination);
    let name = word.text.strip_prefix("origin/").unwrap_or(&word.text);
    (is_name && !name.contains(' ') && name != "origin" && name != "upstream").then(|| name.to_owned())
}
