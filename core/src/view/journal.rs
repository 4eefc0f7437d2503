//! The view of a folder with a journal: a run's or a ledger's.

use super::model::{Badge, Tone, View};
use super::source::TrackedFolder;
use super::{ledger, verification};
use crate::base::error::Invalid;
use crate::base::folder::{Damage, Folder};
use crate::base::journal::{CACHE, FILE, Journal, Journaled};
use crate::base::json::Value;
use crate::{invalid, require};

/// A function that audits a replayed state against its folder, and shows it.
type ShowState<S> = fn(&S, &dyn Folder) -> Result<View, Damage>;

/// Replays the folder's journal, and shows the run or the ledger that it is of.
pub fn view(folder: &TrackedFolder<'_>) -> Result<View, Invalid> {
    let bytes = folder.file(FILE)?;
    let first_event = first_value(&bytes).unwrap_or_default();
    let (kind, replayed) = if first_event.pointer("/snapshot/ledger_id").is_some() {
        ("Ledger", replay(folder, &bytes, ledger::view))
    } else if first_event.pointer("/snapshot/run_id").is_some() {
        ("Run", replay(folder, &bytes, verification::run_view))
    } else {
        return Err(invalid!("{FILE} does not begin like the journal of a run or a ledger"));
    };

    Ok(match replayed {
        Ok(view) => view,
        Err(Damage::Altered(problem)) => View::altered(kind, &[problem.to_string()]),
        Err(Damage::Unavailable(problem)) => {
            let mut view = View::new(
                kind,
                Badge::new(Tone::Bad, "incomplete", "Incomplete: it cannot be checked"),
            );
            view.alarms.push(problem.to_string());
            view
        }
    })
}

fn first_value(bytes: &[u8]) -> Option<Value> {
    serde_json::Deserializer::from_slice(bytes).into_iter().next()?.ok()
}

fn replay<S: Journaled>(folder: &TrackedFolder<'_>, bytes: &[u8], show: ShowState<S>) -> Result<View, Damage> {
    let journal = Journal::<S>::read(bytes).map_err(|problem| problem.within(FILE))?;
    let cache = folder.file(CACHE).unwrap_or_default();
    let health = journal.health_facts(&cache);
    require!(
        !health.has_lost_events,
        "{FILE} has lost events: {CACHE} is ahead of it"
    );

    let mut view = show(&journal.state, folder)?;
    if health.needs_recovery {
        if view.verdict.tone != Tone::Bad {
            view.verdict.tone = Tone::Doubt;
        }
        view.alarms.push(format!(
            "It needs recovery: {FILE} ends in a torn line, or {CACHE} disagrees with it."
        ));
    }
    Ok(view)
}
