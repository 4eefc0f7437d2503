//! Writing to a ledger: under its lock, the files first and then one event.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::field::NonBlank;
use agentkit_core::base::time::Timestamp;
use agentkit_core::orchestrate::ledger::{Ledger, LedgerDraft, LedgerUpdate};

use super::LOCK_WAIT_MS;
use super::locate::locate;
use super::read::expect_continuable;
use crate::failure::Result;
use crate::platform::store::{Stored, Writer};
use crate::platform::system::System;

/// The ledger that a write is for. By default it is the usual one, at any revision.
#[derive(Clone, Copy, Default)]
pub struct WriteTarget<'a> {
    /// The ledger's folder, as the user wrote it.
    pub named: Option<&'a str>,
    /// The write is refused unless this is the current revision.
    pub expected_revision: Option<u64>,
}

/// What a write has done.
pub struct WriteReport {
    /// The ledger after the write.
    pub ledger: Ledger,
    /// The same ledger as indented JSON. The store has made it anyway, and making it again is slow for a large one.
    pub ledger_json: String,
    /// Each change, in a few words.
    pub changes: Vec<String>,
}

/// Has `work` change a draft of the ledger under its lock, and stores all of those changes or none.
pub async fn write(
    system: &System<'_>,
    target: WriteTarget<'_>,
    work: impl FnOnce(&mut LedgerDraft<'_>) -> Result<(), Invalid>,
) -> Result<WriteReport> {
    let writer = lock(system, target).await?;
    let mut draft = open_draft(&writer)?;
    work(&mut draft)?;

    let pending = draft.finish();
    for (path, text) in &pending.files {
        writer.folder.put(path, text.as_bytes())?;
    }
    commit(writer, &pending.update, pending.at)
}

/// Does `work` on a draft of the ledger, and stores nothing. It shows early whether a write would be refused.
pub fn rehearse<T>(
    stored: &Stored<'_, Ledger>,
    work: impl FnOnce(&mut LedgerDraft<'_>) -> Result<T, Invalid>,
) -> Result<T> {
    let mut draft = open_draft(stored)?;
    Ok(work(&mut draft)?)
}

/// Gives a ledger up unfinished. This needs no draft, so it works even if the stored contract is lost.
pub async fn abandon(system: &System<'_>, target: WriteTarget<'_>, reason: &NonBlank) -> Result<WriteReport> {
    let writer = lock(system, target).await?;
    let update = LedgerUpdate::abandon(writer.state(), reason)?;
    commit(writer, &update, system.now())
}

/// Repairs what a crash left, and returns the ledger's revision.
pub async fn rebuild(system: &System<'_>, target: WriteTarget<'_>) -> Result<u64> {
    let mut writer = lock(system, target).await?;
    writer.repair()?;
    Ok(writer.state().revision)
}

async fn lock<'a>(system: &'a System<'a>, target: WriteTarget<'_>) -> Result<Writer<'a, Ledger>> {
    let dir = locate(system, target.named).await?;
    let writer = Writer::open(system, &dir, LOCK_WAIT_MS).await?;
    writer.expect_revision(target.expected_revision)?;
    Ok(writer)
}

fn open_draft<'a>(stored: &'a Stored<'_, Ledger>) -> Result<LedgerDraft<'a>, Invalid> {
    expect_continuable(stored)?;
    let system = stored.folder.system;
    let new_id = Box::new(|| system.new_id());
    LedgerDraft::open(stored.state(), &stored.folder, system.now(), new_id)
}

fn commit(mut writer: Writer<'_, Ledger>, update: &LedgerUpdate, at: Timestamp) -> Result<WriteReport> {
    writer.commit(update, at)?;
    let (ledger, ledger_json) = writer.into_state_and_json();
    Ok(WriteReport {
        ledger,
        ledger_json,
        changes: update.in_words(),
    })
}
