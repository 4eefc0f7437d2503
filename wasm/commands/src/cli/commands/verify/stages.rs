//! `run-smoke` and `run-final`: the checks before the review, and after it.

use agentkit_core::protocol::profile::Stage;

use crate::cli::flags::ExpectedRevisionFlag;
use crate::cli::flags::verification::{RunFlag, VerboseFlag};
use crate::cli::render::verification::step_reply;
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::verification::stages;

/// Run the checks that come before the review.
#[derive(clap::Args)]
pub struct RunSmoke {
    #[command(flatten)]
    flags: StageFlags,
}

impl Command for RunSmoke {
    const NAME: &str = "run-smoke";
    const EXAMPLE: &str = "--run $RUN";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        run_stage(system, self.flags, Stage::Smoke).await
    }
}

/// Run the checks again, and write the Evidence.
#[derive(clap::Args)]
pub struct RunFinal {
    #[command(flatten)]
    flags: StageFlags,
}

impl Command for RunFinal {
    const NAME: &str = "run-final";
    const EXAMPLE: &str = "--run $RUN";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        run_stage(system, self.flags, Stage::Final).await
    }
}

#[derive(clap::Args)]
struct StageFlags {
    #[command(flatten)]
    run: RunFlag,

    #[command(flatten)]
    expected_revision: ExpectedRevisionFlag,

    #[command(flatten)]
    verbose: VerboseFlag,
}

async fn run_stage(system: &System<'_>, flags: StageFlags, stage: Stage) -> Result<Reply> {
    let target = flags.run.target(system, &flags.expected_revision)?;
    let run = stages::run(system, &target, stage).await?;
    Ok(step_reply(&run, &flags.verbose))
}
