//! `status`, `inspect`, `validate` and `doctor`, which change nothing.

use crate::cli::flags::verification::RunFlag;
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::verification::audit;

/// Print a run's whole state.
#[derive(clap::Args)]
pub struct PrintRunStatus {
    #[command(flatten)]
    run: RunFlag,
}

impl Command for PrintRunStatus {
    const NAME: &str = "status";
    const EXAMPLE: &str = "--run $RUN";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        Ok(Reply::json(&audit::status(system, &self.run.resolve(system)?)?))
    }
}

/// The same as status.
#[derive(clap::Args)]
pub struct InspectRun {
    #[command(flatten)]
    status: PrintRunStatus,
}

impl Command for InspectRun {
    const NAME: &str = "inspect";
    const EXAMPLE: &str = PrintRunStatus::EXAMPLE;

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        self.status.run(system).await
    }
}

/// Check a run's files and Evidence against its journal.
#[derive(clap::Args)]
pub struct ValidateRun {
    #[command(flatten)]
    run: RunFlag,
}

impl Command for ValidateRun {
    const NAME: &str = "validate";
    const EXAMPLE: &str = "--run $RUN";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        Ok(Reply::json(&audit::validate(system, &self.run.resolve(system)?)?))
    }
}

/// Say whether a run is sound, free and this installation's.
#[derive(clap::Args)]
pub struct DiagnoseRun {
    #[command(flatten)]
    run: RunFlag,
}

impl Command for DiagnoseRun {
    const NAME: &str = "doctor";
    const EXAMPLE: &str = "--run $RUN";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        Ok(Reply::json(&audit::doctor(system, &self.run.resolve(system)?)?))
    }
}
