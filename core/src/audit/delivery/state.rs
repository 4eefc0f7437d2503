//! The last commit, push, pull request, look at CI and deployment before an answer.

use super::event::{DeliveryEvent, EventSource, Outcome};
use super::log::EventKey;
use crate::audit::claims::DeliveryKind;
use crate::audit::history::History;
use crate::audit::work_state::{CheckResult, DeliveryState};

/// The kinds of events that make up each line of the state.
const LINES: &[&[DeliveryKind]] = &[
    &[DeliveryKind::Committed],
    &[DeliveryKind::Pushed],
    &[
        DeliveryKind::PullRequestOpened,
        DeliveryKind::PullRequestUpdated,
        DeliveryKind::PullRequestMerged,
    ],
    &[DeliveryKind::CiPasses],
    &[DeliveryKind::Deployed],
];

/// The files are taken from so many of the latest edits, so that an answer's cost does not grow with the session.
const MAX_EDITS: usize = 200;

/// Where the work had gone by the end of the answer's turn. The texts are not yet redacted.
pub fn state(history: &History<'_>) -> Vec<DeliveryState> {
    let lasts = LINES.iter().filter_map(|kinds| {
        let events = kinds
            .iter()
            .filter_map(|kind| last_attempt(history, *kind, EventKey::Any));
        events.max_by_key(|event| event.at)
    });
    lasts.filter_map(|event| state_after(history, event)).collect()
}

fn last_attempt<'a>(history: &History<'a>, kind: DeliveryKind, key: EventKey) -> Option<&'a DeliveryEvent> {
    history
        .deliveries
        .last(history.turn.end, kind, EventSource::Attempt, key)
}

/// What showed later that an attempt had succeeded.
fn later_sighting<'a>(history: &History<'a>, attempt: &DeliveryEvent) -> Option<&'a DeliveryEvent> {
    let key = attempt
        .target
        .pull_request
        .map_or(EventKey::Any, |number| EventKey::PullRequest(Some(number)));
    let sighting = history
        .deliveries
        .last(history.turn.end, attempt.kind, EventSource::Sighting, key)?;
    (sighting.at >= attempt.at).then_some(sighting)
}

fn state_after(history: &History<'_>, last: &DeliveryEvent) -> Option<DeliveryState> {
    // An attempt that found nothing to do says less than the one that did it.
    let event = match last.outcome {
        Outcome::NothingToDo => last_attempt(history, last.kind, EventKey::Done).unwrap_or(last),
        Outcome::Unknown | Outcome::Pending => later_sighting(history, last).unwrap_or(last),
        _ => last,
    };
    let mut state = DeliveryState {
        kind: event.kind.into(),
        result: match event.outcome {
            Outcome::Done => CheckResult::Passed,
            Outcome::Failed => CheckResult::Failed,
            Outcome::NothingToDo | Outcome::Undone | Outcome::Pending | Outcome::Unknown => CheckResult::Unknown,
        },
        detail: event.describe(),
        edited_since: Vec::new(),
        is_of_this_turn: history.turn.contains(&event.at.call),
        trace_line: history.trace.calls.get(event.at.call)?.called.line,
        call: event.at.call,
    };

    let is_followed_by = |kind| last_attempt(history, kind, EventKey::Done).is_some_and(|it| it.at > event.at);
    match event.kind {
        DeliveryKind::Committed if event.outcome == Outcome::Done => state.edited_since = edited_since(history, event),
        DeliveryKind::Pushed if is_followed_by(DeliveryKind::Committed) => {
            state.detail.push_str(" A commit was made afterwards.");
        }
        DeliveryKind::CiPasses if is_followed_by(DeliveryKind::Pushed) => {
            state.result = CheckResult::Unknown;
            state.detail.push_str(" That was before the last push.");
        }
        _ => {}
    }
    Some(state)
}

fn edited_since(history: &History<'_>, commit: &DeliveryEvent) -> Vec<String> {
    let edits = history.deliveries.edits_between(Some(commit.at), history.turn.end);
    let paths = edits
        .iter()
        .rev()
        .take(MAX_EDITS)
        .filter_map(|edit| edit.path.as_deref());
    let mut paths: Vec<_> = paths.map(str::to_owned).collect();
    paths.sort();
    paths.dedup();
    paths
}
