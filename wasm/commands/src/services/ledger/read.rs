//! Reading a ledger. It takes no lock, and needs only the ledger's folder, whoever wrote it.

use agentkit_core::base::error::Invalid;
use agentkit_core::orchestrate::ledger::{Batch, Ledger, LedgerHealth, LedgerReport, LedgerSummary};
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

/// Like [`read`], but refuses an open ledger whose next steps this build would refuse.
pub async fn read_to_continue<'a>(system: &'a System<'a>, named: Option<&str>) -> Result<Stored<'a, Ledger>> {
    let stored = read(system, named).await?;
    if stored.state().is_open() {
        expect_continuable(&stored)?;
    }
    Ok(stored)
}

/// Refuses a ledger that has drifted. The protocol counts that as bad input here, though not in a run.
pub(super) fn expect_continuable(stored: &Stored<'_, Ledger>) -> Result<(), Invalid> {
    stored.expect_continuable().map_err(Invalid::from)
}

/// The ledger's state, even if its journal has lost events.
pub async fn status(system: &System<'_>, named: Option<&str>) -> Result<LedgerStatus> {
    let stored = read_even_if_shortened(system, named).await?;
    let recovery_needed = stored.needs_recovery();
    let skill_drift = stored.has_drifted();
    let ledger = stored.into_state();
    Ok(LedgerStatus {
        recovery_needed,
        skill_drift,
        summary: ledger.summary(),
        ledger,
    })
}

/// Checks every file and gate of the ledger against its journal.
pub async fn doctor(system: &System<'_>, named: Option<&str>) -> Result<LedgerHealth> {
    let stored = read_even_if_shortened(system, named).await?;
    let installed = orchestrate_skill().content_digest;
    Ok(stored.state().doctor(&stored.folder, stored.health_facts(), installed))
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
