//! A folder with a journal: a run's or a ledger's.

use super::model::{Tone, View};
use super::source::TrackedFolder;
use super::{ledger, trust};
use crate::base::error::Invalid;
use crate::base::folder::{Damage, Folder};
use crate::base::journal::{self, Journal, Journaled};
use crate::base::json::Value;
use crate::{invalid, require};

pub(super) fn view(folder: &TrackedFolder<'_>) -> Result<View, Invalid> {
    let bytes = folder.file(journal::FILE)?;
    let first: Option<Value> = serde_json::Deserializer::from_slice(&bytes)
        .into_iter()
        .next()
        .and_then(Result::ok);
    let has = |key: &str| {
        first
            .as_ref()
            .is_some_and(|event| event.pointer(&format!("/snapshot/{key}")).is_some())
    };
    if has("ledger_id") {
        Ok(checked("Ledger", folder, &bytes, ledger::view))
    } else if has("run_id") {
        Ok(checked("Run", folder, &bytes, trust::of_run))
    } else {
        Err(invalid!(
            "{} does not begin like the journal of a run or a ledger",
            journal::FILE
        ))
    }
}

fn checked<S: Journaled>(
    kind: &'static str,
    folder: &TrackedFolder<'_>,
    bytes: &[u8],
    view: fn(&S, &dyn Folder) -> Result<View, Damage>,
) -> View {
    let replayed = || {
        let journal = Journal::<S>::read(bytes).map_err(|problem| problem.within(journal::FILE))?;
        let cache = folder.file(journal::CACHE).unwrap_or_default();
        let health = journal.health_facts(&cache);
        require!(
            !health.has_lost_events,
            "{} has lost events: {} is ahead of it",
            journal::FILE,
            journal::CACHE
        );
        let mut view = view(&journal.state, folder)?;
        if health.needs_recovery {
            view.verdict.tone = view.verdict.tone.max(Tone::Doubt);
            let (file, cache) = (journal::FILE, journal::CACHE);
            view.alarms.push(format!(
                "It needs recovery: {file} ends in a torn line, or {cache} disagrees with it."
            ));
        }
        Ok(view)
    };
    replayed().unwrap_or_else(|damage| match damage {
        Damage::Altered(problem) => View::altered(kind, vec![problem.to_string()]),
        Damage::Unavailable(problem) => View {
            alarms: vec![problem.to_string()],
            ..View::new(kind, Tone::Bad.badge(&"incomplete", "Incomplete: it cannot be checked"))
        },
    })
}
