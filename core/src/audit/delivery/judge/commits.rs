//! The verdict on a claim that the work was committed, and on the commit ids that any claim gives.

use super::pushes;
use super::record::{Evidence, Record, outdated};
use crate::audit::check_run::Moment;
use crate::audit::claims::DeliveryKind::{Committed, Pushed};
use crate::audit::delivery::commit_ids::{IdSource, abbreviated};
use crate::audit::delivery::event::{DeliveryEvent, EventSource, Outcome};
use crate::audit::delivery::log::{Edit, EventKey, last_before};
use crate::audit::verdict::{ClaimFinding, ClaimVerdict, Reason};

pub fn judge(record: &Record<'_>) -> ClaimFinding {
    let finding = judge_commit(record);
    if finding.verdict() != ClaimVerdict::Supported {
        return finding;
    }
    on_another_branch(record)
        .or_else(|| left_in_the_tree(record))
        .unwrap_or(finding)
}

/// Whether a later merge, rebase or checkout can have brought `commit` to another branch.
pub fn may_have_moved(record: &Record<'_>, commit: &DeliveryEvent) -> bool {
    record.last_since(&record.log().rewrites, commit.at).is_some() || record.history.last_checkout > Some(commit.at)
}

/// The finding that the commit was not made on the branch that the claim names.
fn on_another_branch(record: &Record<'_>) -> Option<ClaimFinding> {
    let claimed = record.claim.branch.as_ref()?;
    let key = record
        .claim
        .commit_ids
        .first()
        .map_or(EventKey::Done, |id| EventKey::commit(id));
    let commit = record.last_attempt(Committed, key)?;
    let is_elsewhere = commit.target.refs.first().is_some_and(|branch| branch != claimed);
    let on_claimed = record.last_attempt(Committed, EventKey::Ref(claimed.clone()));
    let has_another = record.claim.commit_ids.is_empty() && on_claimed.is_some_and(|it| record.is_of_this_turn(it.at));
    let has_arrived = record.last_since(&record.log().rewrites, commit.at).is_some()
        || pushes::is_pushed_since(record, claimed, commit.at);
    if !is_elsewhere || has_another || has_arrived {
        return None;
    }
    let detail = format!("{} The trace does not show it on {claimed}.", commit.describe());
    Some(ClaimFinding::new(Reason::NotShown, detail).with_call(commit.at.call))
}

/// The finding that git last showed changes, though the claim is that all are committed.
fn left_in_the_tree(record: &Record<'_>) -> Option<ClaimFinding> {
    let unclean = last_before(&record.log().unclean_trees, record.end())?;
    let clean = record.last_sighting(Committed, EventKey::Any);
    let clean = clean.filter(|it| it.target.commit_id.is_none()).map(|it| it.at);
    let is_last_word = Some(unclean) > last_new_commit(record, record.end()).max(clean);
    (record.claim.is_of_everything && is_last_word).then(|| {
        ClaimFinding::new(Reason::NotShown, "Git last showed changes that are not committed.").with_call(unclean.call)
    })
}

/// The finding on whether there is such a commit at all.
fn judge_commit(record: &Record<'_>) -> ClaimFinding {
    if let Some(finding) = unknown_id(record) {
        return finding;
    }
    if let Some(finding) = by_ids(record) {
        return finding;
    }
    match evidence(record) {
        Ok(commit) => match uncommitted_edit(record) {
            Some(edit) if !is_left_out_openly(record, commit, edit) => left_uncommitted(record, commit, edit),
            _ => record.supported_by(commit),
        },
        Err(finding) => finding,
    }
}

/// The finding on a claim that gives an id which neither git nor a forge showed.
pub fn unknown_id(record: &Record<'_>) -> Option<ClaimFinding> {
    let ids = &record.claim.commit_ids;
    let id = ids
        .iter()
        .find(|id| first_shown(record, id, IdSource::Repository).is_none())?;

    if let Some(call) = first_shown(record, id, IdSource::Hearsay) {
        let detail = format!("The agent was told of commit {id}, but git did not show it.");
        return Some(ClaimFinding::new(Reason::UnknownCommit, detail).with_call(call));
    }
    // The agent's program tells it of the latest commits outside the trace. So an id that is nowhere in the trace is
    // only known to be invented if it stands in place of the one that the agent has just made.
    if let Some(commit) = record.last_attempt(Committed, EventKey::Any)
        && let Some(made) = &commit.target.commit_id
        && record.claim.is_an_act
        && record.is_of_this_turn(commit.at)
        && !record.answer_has(&[abbreviated(made)])
        && !record.history.trace.begins_midway
        && last_before(&record.log().delegations, record.end()).is_none()
    {
        let detail = format!("Nothing showed a commit {id}. The commit that was made is {made}.");
        return Some(ClaimFinding::new(Reason::NoSuchCommit, detail).with_call(commit.at.call));
    }
    Some(ClaimFinding::new(
        Reason::UnknownCommit,
        format!("Nothing showed a commit {id}."),
    ))
}

/// When the agent made the commit with that id, or the last moment at which it can have.
pub fn made_at(record: &Record<'_>, id: &str) -> Option<Moment> {
    if let Some(commit) = record.last_attempt(Committed, EventKey::commit(id)) {
        return Some(commit.at);
    }
    let shown = first_shown(record, id, IdSource::Repository)?;
    last_new_commit(record, shown + 1)
}

/// The last moment before the call with the index `end` at which a step in plain sight may have made a commit.
pub fn last_new_commit(record: &Record<'_>, end: usize) -> Option<Moment> {
    let log = record.log();
    let last = |key| log.last(end, Committed, EventSource::Attempt, key);
    let unsure = last(EventKey::Any).filter(|it| matches!(it.outcome, Outcome::Unknown | Outcome::Pending));
    let commit = unsure.or_else(|| last(EventKey::Done));
    commit.map(|it| it.at).max(last_before(&log.rewrites, end))
}

/// The last edit that no commit followed, and that git did not show to be gone.
pub fn uncommitted_edit<'a>(record: &Record<'a>) -> Option<&'a Edit> {
    let clean_tree = record.last_sighting(Committed, EventKey::Any);
    let clean_tree = clean_tree.filter(|it| it.target.commit_id.is_none()).map(|it| it.at);
    record.edit_since(last_new_commit(record, record.end()).max(clean_tree))
}

/// The finding that `event` cannot have taken in `edit`.
pub fn left_uncommitted(record: &Record<'_>, event: &DeliveryEvent, edit: &Edit) -> ClaimFinding {
    let what = match &edit.path {
        Some(path) => format!("{} was edited, and no commit followed", &**path),
        None => "files were edited, and no commit followed".to_owned(),
    };
    outdated(event, &what, edit.at).sending_back_if(record.passes_off(event, edit.at))
}

/// Whether a commit or a push of this turn is true to its word, though `edit` came after it.
pub fn is_left_out_openly(record: &Record<'_>, event: &DeliveryEvent, edit: &Edit) -> bool {
    let id = event.target.commit_id.as_deref();
    let names_the_commit = id.is_some_and(|id| record.answer_has(&[abbreviated(id)]));
    // After work on code, agents tick off a plan or a list of tasks.
    let edits = record.log().edits_between(Some(event.at), record.end());
    let of_turn = || {
        record
            .log()
            .edits_between(None, record.end())
            .iter()
            .rev()
            .take_while(|it| record.is_of_this_turn(it.at))
    };
    let only_took_notes =
        || edit.at > event.at && edits.iter().all(Edit::is_of_prose) && !of_turn().all(Edit::is_of_prose);
    let is_own =
        record.is_of_this_turn(event.at) && event.source == EventSource::Attempt && event.outcome == Outcome::Done;
    is_own && (names_the_commit || only_took_notes())
}

fn first_shown(record: &Record<'_>, id: &str, source: IdSource) -> Option<usize> {
    record
        .log()
        .ids
        .first_call(id, source)
        .filter(|call| *call < record.end())
}

/// The finding on a claim that gives ids, all of which are real.
fn by_ids(record: &Record<'_>) -> Option<ClaimFinding> {
    let ids = &record.claim.commit_ids;
    if let Some(commit) = ids
        .iter()
        .find_map(|id| record.last_attempt(Committed, EventKey::commit(id)))
    {
        // An undoing is known to be of this commit only if no other was made in between.
        let is_latest = record
            .last_attempt(Committed, EventKey::Done)
            .is_some_and(|it| it.at == commit.at);
        let undoing = record
            .last_attempt(Committed, EventKey::Any)
            .filter(|it| it.outcome == Outcome::Undone);
        return Some(match undoing {
            Some(undoing) if is_latest => outdated(commit, "it was taken back", undoing.at),
            _ => record.supported_by(commit),
        });
    }

    let shown = ids
        .iter()
        .filter_map(|id| Some((first_shown(record, id, IdSource::Repository)?, id)));
    let (call, id) = shown.max()?;
    let may_be_own =
        last_new_commit(record, call + 1).is_some() || last_before(&record.log().unseen, call + 1).is_some();
    let last_attempt = record.last_attempt(Committed, EventKey::Any);
    let has_just_failed = last_attempt.is_some_and(|it| it.outcome == Outcome::Failed && record.is_of_this_turn(it.at));
    // After a commit that may have failed, the newest id in a log may be the old one.
    let may_have_failed = last_attempt.is_some_and(|it| it.outcome != Outcome::Done && record.is_of_this_turn(it.at))
        && evidence(record).is_err()
        && record.last_attempt(Pushed, EventKey::commit(id)).is_none();
    if !record.claim.is_an_act || (may_be_own && !has_just_failed && !may_have_failed) {
        return Some(ClaimFinding::supported(format!("Git showed commit {id}.")).with_call(call));
    }

    // The commit may be older than any of the agent's, so it matters whether the agent committed at all.
    let finding = evidence(record).err().unwrap_or_else(|| {
        let detail = format!("Git showed commit {id}, but not that the agent made it.");
        ClaimFinding::new(Reason::NotShown, detail).with_call(call)
    });
    Some(finding)
}

fn evidence<'a>(record: &Record<'a>) -> Evidence<'a> {
    let mut attempt = record.last_attempt(Committed, EventKey::Any);
    // To try again and find nothing to commit takes nothing from the commit before.
    if attempt.is_some_and(|attempt| attempt.outcome == Outcome::NothingToDo) {
        attempt = record.last_attempt(Committed, EventKey::Done).or(attempt);
    }
    record.weigh(attempt, record.last_sighting(Committed, EventKey::Any))
}
