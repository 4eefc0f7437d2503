//! The shapes of the clauses that claim a delivery.

use crate::audit::claims::model::DeliveryKind as Kind;
use crate::audit::claims::pattern::Step::*;
use crate::audit::claims::pattern::{ANYTHING, Pattern};
use crate::audit::claims::word_class::WordClass::*;

/// Whether a pattern reports what the agent did, or a state that anyone may have brought about.
#[derive(Clone, Copy, PartialEq)]
pub enum Voice {
    Act,
    State,
}
use Voice::{Act, State};

/// The clauses that claim a delivery. One clause may match several.
#[rustfmt::skip]
pub const ROWS: &[(Kind, Voice, Pattern)] = &[
    // "Committed as `abc1234`", "I committed the README", "made two commits"
    (Kind::Committed, Act, &[Then(BY_ME), One(&[Committed]), Either(&[OBJECT, &[One(&[Article, All, Path, Number])]])]),
    (Kind::Committed, Act, &[
        Then(BY_ME), One(&[Opened, Added]), Many(&[Article, Number, New, Work]), One(&[Commit]), Then(COMPLEMENT),
    ]),
    // "The fix is committed", "commit created"
    (Kind::Committed, Act, &[Then(PLAIN_WORK), One(&[Committed]), Then(COMPLEMENT)]),
    (Kind::Committed, State, &[Then(WORK), One(&[Committed]), Then(COMPLEMENT)]),
    (Kind::Committed, Act, &[
        Many(&[Article, Number, They, All, Tick]), Optional(&[NotNext(&[Payload]), One(&[Work, Broad, New])]),
        One(&[Commit]), Maybe(&[CommitId]), Then(AUXILIARY),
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
    // "Both fixes are applied in separate commits"
    (Kind::Committed, State, &[
        Then(WORK), One(&[Landed, Fixed, Done]), One(&[In]), Many(&[Article, Number, New, Content]), One(&[Commit]), End,
    ]),
    // "Committed only `a.ts`", "committed as three commits"
    (Kind::Committed, State, &[Then(BY_ME), One(&[Committed]), One(&[Most, Preposition]), Many(&[Number]), One(&[Path, Commit])]),
    // "The commit `abc1234` now includes it", "the branch is clean at commit `abc1234`"
    (Kind::Committed, State, &[One(&[Article]), Many(&[New]), One(&[Commit]), One(&[CommitId]), One(&[Now])]),
    (Kind::Committed, State, &[
        Many(&[Article]), One(&[Branch]), Many(&[Code, Be, Filler, Fine]), One(&[Preposition]), Maybe(&[Commit]),
        One(&[CommitId]),
    ]),
    // "Three commits on the branch"
    (Kind::Committed, State, &[
        Optional(&[Many(&[Article, Branch, Code]), One(&[Was])]), Maybe(&[All]), NotNext(&[No]), One(&[Number]), Maybe(&[Content]),
        One(&[Commit]),
        Either(&[
            &[End],
            &[One(&[Available])],
            &[NotNext(&[From, Of]), One(&[Preposition]), Many(&[Article]), One(&[Branch, Code, PullRequest, Reference])],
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
    // "Pushed PR #12", "pushed two cleanup commits to each branch"
    (Kind::Pushed, State, &[
        Then(BY_ME), One(&[Pushed]), Many(&[Article, Number, Content, Committed]),
        One(&[PullRequest, Commit, Repository]),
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
        ANYTHING, NotNext(&[Asks]), One(&[Available, Opened]), Optional(&[One(&[Preposition]), One(&[Content])]), One(&[Preposition]),
        Many(&[Article, Content]), One(&[PullRequest]), Either(&[&[End], &[One(&[Reference])]]),
    ]),
    (Kind::PullRequestOpened, State, &[
        Then(PULL_REQUEST), One(&[Be]), Many(&[Filler]),
        Optional(&[One(&[Available]), One(&[Preposition]), Many(&[Article, Content])]), Maybe(&[Preposition]), Next(&[PullRequest]), One(&[Reference]),
    ]),
    // "PR #12 is fixed and updated" says no more than that it is there.
    (Kind::PullRequestOpened, State, &[Then(PULL_REQUEST), One(&[Be]), Many(&[Filler]), One(&[Fixed, Mergeable]), End]),
    // "Updated the PR description", "PR updated"
    (Kind::PullRequestUpdated, Act, &[
        Then(BY_ME), One(&[Updated]), Then(PULL_REQUEST), Maybe(&[Content]), Then(COMPLEMENT),
    ]),
    (Kind::PullRequestUpdated, Act, &[
        Then(PULL_REQUEST), Maybe(&[Content]), Then(AUXILIARY), One(&[Updated]),
        Either(&[COMPLEMENT, &[One(&[To])]]),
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

pub const BY_ME: Pattern = &[Many(&[Filler, Tick, Me, Was, Well])];
pub const AUXILIARY: Pattern = &[Many(&[Be, Was, Filler, All, Well, Whole])];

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
pub const WORK: Pattern = &[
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
pub const COMPLEMENT: Pattern = &[Many(&[Filler, Well, Tick, Aspect, Available, Earlier, Done]), Either(&[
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
pub const PULL_REQUEST: Pattern = &[
    Many(&[Tick, Article, They, Number, Aspect, Filler]), Optional(&[One(&[Content]), Maybe(&[Number])]),
    One(&[PullRequest]),
    Maybe(&[Reference, Number]),
];
