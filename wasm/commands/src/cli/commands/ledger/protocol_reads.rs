//! The protocol's commands that change nothing. Their answer is JSON under both names.

use agentkit_core::base::json::json;

use super::style::LedgerStyle;
use crate::cli::flags::AlwaysJsonFlag;
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::{capabilities, ledger};

/// Print the whole state, with a summary.
#[derive(clap::Args)]
pub struct Status<S: LedgerStyle> {
    #[command(flatten)]
    ledger: S::LedgerFlag,

    #[command(flatten)]
    json: S::JsonFlag,
}

impl<S: LedgerStyle> Command for Status<S> {
    const NAME: &str = "status";
    const EXAMPLE: &str = "--ledger $LEDGER";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let status = ledger::status(system, S::named(&self.ledger)).await?;
        Ok(Reply::json(&status))
    }
}

/// The same as status.
#[derive(clap::Args)]
pub struct Inspect<S: LedgerStyle> {
    #[command(flatten)]
    status: Status<S>,
}

impl<S: LedgerStyle> Command for Inspect<S> {
    const NAME: &str = "inspect";
    const EXAMPLE: &str = "--ledger $LEDGER";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        self.status.run(system).await
    }
}

/// Check every file and gate against the journal.
#[derive(clap::Args)]
pub struct LedgerDoctor<S: LedgerStyle> {
    #[command(flatten)]
    ledger: S::LedgerFlag,

    #[command(flatten)]
    json: S::JsonFlag,
}

impl<S: LedgerStyle> Command for LedgerDoctor<S> {
    const NAME: &str = "doctor";
    const EXAMPLE: &str = "--ledger $LEDGER";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let health = ledger::doctor(system, S::named(&self.ledger)).await?;
        Ok(Reply::json(&health))
    }
}

/// Print a batch.
#[derive(clap::Args)]
pub struct BatchStatus<S: LedgerStyle> {
    #[command(flatten)]
    ledger: S::LedgerFlag,

    /// The batch's id.
    #[arg(long, value_name = "ID")]
    batch: String,

    #[command(flatten)]
    json: S::JsonFlag,
}

impl<S: LedgerStyle> Command for BatchStatus<S> {
    const NAME: &str = "batch-status";
    const EXAMPLE: &str = "--ledger $LEDGER --batch night";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let batch = ledger::batch(system, S::named(&self.ledger), &self.batch).await?;
        Ok(Reply::json(&batch))
    }
}

/// Say whether too many loops of a batch have failed.
#[derive(clap::Args)]
pub struct BatchFuse<S: LedgerStyle> {
    #[command(flatten)]
    ledger: S::LedgerFlag,

    /// The batch's id.
    #[arg(long, value_name = "ID")]
    batch: String,

    #[command(flatten)]
    json: S::JsonFlag,
}

impl<S: LedgerStyle> Command for BatchFuse<S> {
    const NAME: &str = "batch-fuse";
    const EXAMPLE: &str = "--ledger $LEDGER --batch night";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let batch = ledger::batch(system, S::named(&self.ledger), &self.batch).await?;
        let verdict = json!({"batch_id": batch.batch_id, "state": batch.state, "fuse": batch.fuse});
        Ok(Reply::json(&verdict))
    }
}

/// Print this skill's versions, features and content digest.
#[derive(clap::Args)]
pub struct Capabilities {
    #[command(flatten)]
    json: AlwaysJsonFlag,
}

impl Command for Capabilities {
    const NAME: &str = "capabilities";
    const EXAMPLE: &str = "";

    async fn run(self, _: &System<'_>) -> Result<Reply> {
        Ok(Reply::json(&capabilities::orchestrate_capabilities()))
    }
}
