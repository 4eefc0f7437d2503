//! Reading a ledger. It takes no lock, and needs only the ledger's folder, whoever wrote it.

use agentkit_core::orchestrate::ledger::{Batch, JournalFacts, Ledger, LedgerHealth, LedgerReport, LedgerSummary};
use serde::Serialize;

use super::locate::locate;
use crate::failure::Result;
use crate::installation::orchestrate_skill;
use crate::platform::store::Stored;
use crate::platform::system::System;

/// A ledger's whole state, with a summary.
#[derive(Serialize)]
pub struct LedgerStatus {
    #[serde(flatten)]
    pub ledger: Ledger,
    /// Whether a crash left something that the next write will repair.
    pub recovery_needed: bool,
    pub skill_drift: bool,
    pub summary: LedgerSummary,
}

/// Opens a ledger, and refuses one whose journal has lost events.
pub async fn read<'a>(system: &'a System<'a>, named: Option<&str>) -> Result<Stored<'a, Ledger>> {
    let dir = locate(system, named).await?;
    Stored::read(system, &dir)
}

/// The ledger's state, even if its journal has lost events.
pub async fn status(system: &System<'_>, named: Option<&str>) -> Result<LedgerStatus> {
    let stored = read_even_if_shortened(system, named).await?;
    let recovery_needed = stored.needs_recovery();
    let ledger = stored.into_state();
    Ok(LedgerStatus {
        recovery_needed,
        skill_drift: ledger.skill_provenance.content_digest != orchestrate_skill().content_digest,
        summary: ledger.summary(),
        ledger,
    })
}

/// Checks every file and gate of the ledger against its journal.
pub async fn doctor(system: &System<'_>, named: Option<&str>) -> Result<LedgerHealth> {
    let stored = read_even_if_shortened(system, named).await?;
    let facts = JournalFacts {
        installed: orchestrate_skill().content_digest,
        has_lost_events: stored.has_lost_events(),
        needs_recovery: stored.needs_recovery(),
        is_locked: stored.is_locked(),
    };
    Ok(stored.state().doctor(&stored.folder, &facts))
}

/// The ledger's batch of that id.
pub async fn batch(system: &System<'_>, named: Option<&str>, id: &str) -> Result<Batch> {
    let stored = read_even_if_shortened(system, named).await?;
    Ok(stored.state().batch(id)?.clone())
}

/// What is done, on what proof and at what cost.
pub async fn report(system: &System<'_>, named: Option<&str>) -> Result<LedgerReport> {
    let stored = read(system, named).await?;
    Ok(LedgerReport::new(stored.state(), &stored.folder)?)
}

async fn read_even_if_shortened<'a>(system: &'a System<'a>, named: Option<&str>) -> Result<Stored<'a, Ledger>> {
    let dir = locate(system, named).await?;
    Stored::read_even_if_shortened(system, &dir)
}
