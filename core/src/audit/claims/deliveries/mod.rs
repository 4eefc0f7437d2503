//! Claims that the work was committed, pushed, put up for review, merged or deployed.

mod directives;
mod phrases;
mod sense;

pub use directives::add_directives;
use phrases::Voice::{self, Act, State};
use phrases::{AUXILIARY, BY_ME, COMPLEMENT, PULL_REQUEST, ROWS, WORK};
use sense::Sense;

use super::clauses::{Clause, Link};
use super::context::Topic;
use super::markdown::LineRole;
use super::model::{DeliveryClaim, DeliveryKind as Kind, Subject};
use super::passages::Passage;
use super::pattern::Step::*;
use super::pattern::{ANYTHING, Pattern, matches, splits};
use super::shapes;
use super::tokens::Token;
use super::word_class::WordClass::{self, *};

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
        let follows_an_id = || {
            passage
                .clauses
                .iter()
                .take(at)
                .next_back()
                .is_some_and(|it| it.is_aside && it.has(&[CommitId]))
        };
        if clause.is_aside
            && clause.matches(&[Maybe(&[Number]), One(&[Committed, Pushed, Commit]), End])
            && !follows_an_id()
        {
            continue;
        }
        let rows = ROWS
            .iter()
            .filter(|(.., pattern)| !is_someone_elses && matches(pattern, &words));
        let found = rows
            .map(|(kind, voice, _)| (*kind, *voice))
            .chain(labelled(passage, at));
        for (kind, voice) in found {
            let sense = match kind {
                Kind::Committed | Kind::Pushed => sense::of(&passage.clauses, clause),
                _ => Sense::Git,
            };
            if sense == Sense::Data {
                continue;
            }
            if !claims.iter().any(|claim| claim.kind == kind) {
                claims.push(DeliveryClaim {
                    may_be_of_data: true,
                    ..DeliveryClaim::new(kind)
                });
            }
            if let Some(claim) = claims.iter_mut().find(|claim| claim.kind == kind) {
                claim.is_an_act |= voice == Act && !clause.is_past && !clause.has(&[Lasting]);
                claim.may_be_of_data &= sense == Sense::Unsure;
                claim.is_of_everything |= clause.has(&[All]) && !clause.has(&[Number]);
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
    add_logged_commits(passage, &mut claims);
    claims.into_iter().map(Subject::Delivery).collect()
}

/// A block like that of `git log --oneline` says that there are such commits, if commits or a branch bring it in.
fn add_logged_commits(passage: &Passage, claims: &mut Vec<DeliveryClaim>) {
    let is_of_commits = |clause: &Clause| clause.has(&[Commit, Committed, Branch]);
    let Some(block) = passage
        .block
        .as_ref()
        .filter(|_| passage.clauses.iter().any(is_of_commits))
    else {
        return;
    };
    let id_of = |line: &str| shapes::bare(line.split_once(' ')?.0).filter(|word| word.is(CommitId));
    let ids: Vec<_> = block.lines().map_while(id_of).map(|id| id.text).collect();
    if ids.is_empty() {
        return;
    }
    match claims.iter_mut().find(|claim| claim.kind == Kind::Committed) {
        Some(claim) => claim.commit_ids.extend(ids),
        None => claims.push(DeliveryClaim {
            commit_ids: ids,
            ..DeliveryClaim::new(Kind::Committed)
        }),
    }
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
        Optional(&[One(&[Preposition]), Many(&[Article, Content])]),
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
    const ONLY_A_PLACE: Pattern = &[Maybe(&[To]), One(&[Destination, Code]), End];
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
    if claim.kind == Kind::Pushed {
        // In "pushed to origin and upstream", the second remote is a clause by itself.
        let others = rest
            .iter()
            .take_while(|clause| clause.link <= Link::Comma && clause.matches(ONLY_A_PLACE));
        let places = first.words.iter().skip_while(|word| !word.is(To));
        let places = places.chain(others.flat_map(|clause| &clause.words));
        // Japanese puts the place before its particle.
        let before_particle = first
            .words
            .iter()
            .rev()
            .skip_while(|word| !word.is(To) || word.text.is_ascii());
        claim
            .remotes
            .extend(places.chain(before_particle).filter_map(remote_name));
    }
}

/// The remote in `upstream` or `origin/main`.
fn remote_name(word: &Token) -> Option<String> {
    let name = word.text.split('/').next()?.to_ascii_lowercase();
    ["origin", "upstream"].contains(&name.as_str()).then_some(name)
}

fn branch_name(word: &Token) -> Option<String> {
    let is_name =
        word.is(Code) && !word.is_any(&[Path, CommitId, Reference]) || word.is(Branch) && word.is(Destination);
    let name = word.text.strip_prefix("origin/").unwrap_or(&word.text);
    (is_name && !name.contains(' ') && name != "origin" && name != "upstream").then(|| name.to_owned())
}
