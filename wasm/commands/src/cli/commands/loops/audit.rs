//! `status`, `inspect`, `convergence-report`, `validate` and `doctor`, which change nothing.

use super::flags::LoopFlag;
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::loops::audit;

/// Print a loop's whole state.
#[derive(clap::Args)]
pub struct PrintLoopStatus {
    #[command(flatten)]
    folder: LoopFlag,
}

impl Command for PrintLoopStatus {
    const NAME: &str = "status";
    const EXAMPLE: &str = "--loop $LOOP";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let dir = self.folder.resolve(system)?;
        Ok(Reply::json(&audit::status(system, &dir)?))
    }
}

/// The same as status.
#[derive(clap::Args)]
pub struct InspectLoop {
    #[command(flatten)]
    status: PrintLoopStatus,
}

impl Command for InspectLoop {
    const NAME: &str = "inspect";
    const EXAMPLE: &str = "--loop $LOOP";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        self.status.run(system).await
    }
}

/// Print how a loop that has ended went.
#[derive(clap::Args)]
pub struct PrintConvergenceReport {
    #[command(flatten)]
    folder: LoopFlag,
}

impl Command for PrintConvergenceReport {
    const NAME: &str = "convergence-report";
    const EXAMPLE: &str = "--loop $LOOP";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let dir = self.folder.resolve(system)?;
        Ok(Reply::json(&audit::convergence_report(system, &dir)?))
    }
}

/// Check a loop's files against its journal.
#[derive(clap::Args)]
pub struct ValidateLoop {
    #[command(flatten)]
    folder: LoopFlag,
}

impl Command for ValidateLoop {
    const NAME: &str = "validate";
    const EXAMPLE: &str = "--loop $LOOP";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let dir = self.folder.resolve(system)?;
        Ok(Reply::json(&audit::validate(system, &dir)?))
    }
}

/// Say whether a loop is sound, free, in its place and this installation's.
#[derive(clap::Args)]
pub struct DiagnoseLoop {
    #[command(flatten)]
    folder: LoopFlag,
}

impl Command for DiagnoseLoop {
    const NAME: &str = "doctor";
    const EXAMPLE: &str = "--loop $LOOP";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let dir = self.folder.resolve(system)?;
        Ok(Reply::json(&audit::doctor(system, &dir)?))
    }
}
