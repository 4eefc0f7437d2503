//! Finding a ledger, and the one way to write to it.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::some_of;
use agentkit_core::base::time::Timestamp;
use agentkit_core::orchestrate::ledger::{Ledger, LedgerDraft, LedgerUpdate, PendingWrite};

use super::brief::LedgerBrief;
use super::flags::LEDGER;
use super::pointers;
use crate::cli::Args;
use crate::cli::commands::EXPECTED_REVISION;
use crate::failure::{Result, fail};
use crate::platform::store::{self, Stored, Writer};
use crate::platform::system::System;

/// The folder, in a state root, that holds the ledgers.
pub const LEDGERS: &str = "ledgers";

/// How long a writer waits for the others.
pub const PATIENCE_MS: u64 = 60_000;

pub async fn read<'a>(system: &'a System<'a>, args: &Args) -> Result<Stored<'a, Ledger>> {
    Stored::read_even_if_shortened(system, &locate(system, args).await?)
}

/// Like [`read`], for a caller that would be misled by a journal that has lost events.
pub async fn read_whole<'a>(system: &'a System<'a>, args: &Args) -> Result<Stored<'a, Ledger>> {
    Stored::read(system, &locate(system, args).await?)
}

pub async fn lock<'a>(system: &'a System<'a>, args: &Args) -> Result<Writer<'a, Ledger>> {
    let expected = args.number(&EXPECTED_REVISION)?;
    let writer = Writer::open(system, &locate(system, args).await?, PATIENCE_MS).await?;
    writer.expect_revision(expected)?;
    Ok(writer)
}

/// Stores the files that `work` makes, and returns the event that will account for them.
pub fn prepare(
    writer: &Writer<'_, Ledger>,
    work: impl FnOnce(&mut LedgerDraft<'_>) -> Result<(), Invalid>,
) -> Result<(LedgerUpdate, Timestamp)> {
    let mut draft = open_draft(writer)?;
    work(&mut draft)?;
    let PendingWrite { files, update, at } = draft.finish();
    files
        .iter()
        .try_for_each(|(path, text)| writer.folder.put(path, text.as_bytes()))?;
    Ok((update, at))
}

/// Does `work` on a draft, and stores nothing.
pub fn rehearse<T>(
    stored: &Stored<'_, Ledger>,
    work: impl FnOnce(&mut LedgerDraft<'_>) -> Result<T, Invalid>,
) -> Result<T> {
    Ok(work(&mut open_draft(stored)?)?)
}

fn open_draft<'a>(stored: &'a Stored<'_, Ledger>) -> Result<LedgerDraft<'a>, Invalid> {
    // The protocol counts drift as bad input here, though not in a run.
    stored.expect_continuable().map_err(Invalid::from)?;
    let system = stored.folder.system;
    LedgerDraft::open(
        stored.state(),
        &stored.folder,
        system.now(),
        Box::new(|| system.new_id()),
    )
}

pub fn commit_briefly(
    writer: &mut Writer<'_, Ledger>,
    args: &Args,
    update: &LedgerUpdate,
    at: Timestamp,
) -> Result<LedgerBrief> {
    writer.commit(update, at)?;
    Ok(LedgerBrief::new(writer.state(), update.in_words(), args))
}

async fn locate(system: &System<'_>, args: &Args) -> Result<AbsPath> {
    let Some(named) = args.get(&LEDGER).or_else(|| system.variable("AGENTKIT_LEDGER")) else {
        return pointers::usual_ledger(system).await;
    };
    let dir = system.resolve(named)?;
    if store::exists(system, &dir) {
        return Ok(dir);
    }
    system.real_path(&dir)?;
    let ledgers = dir.join(LEDGERS);
    let Ok(mut ids) = system.list(&ledgers) else {
        fail!(RuntimeError, "{dir} is no ledger: it has no journal")
    };
    ids.retain(|id| store::exists(system, &ledgers.join(id)));
    match ids.as_slice() {
        [] => fail!(InvalidInput, "{dir} is a state root, and holds no ledger yet"),
        [id] => fail!(
            InvalidInput,
            "{dir} is a state root; give {LEDGER} {}",
            ledgers.join(id)
        ),
        _ => fail!(
            InvalidInput,
            "{dir} is a state root; give {LEDGER} {ledgers}/ID, with one of {}",
            some_of(&ids)
        ),
    }
}
