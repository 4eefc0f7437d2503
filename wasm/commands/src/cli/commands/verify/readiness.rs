//! `readiness`: whether this machine can run the checks.

use crate::cli::flags::verification::{ContractAndProfileFlags, RunStateRootFlag};
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::verification::readiness::{self, ReadinessRequest};

/// Check that this machine can run the checks.
#[derive(clap::Args)]
pub struct CheckReadiness {
    #[command(flatten)]
    inputs: ContractAndProfileFlags,

    /// The top of the Git worktree.
    #[arg(long, value_name = "DIR")]
    workdir: String,

    #[command(flatten)]
    state_root: RunStateRootFlag,
}

impl Command for CheckReadiness {
    const NAME: &str = "readiness";
    const EXAMPLE: &str = "--contract contract.json --profile profile.json --workdir .";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let request = ReadinessRequest {
            contract: &self.inputs.read_contract(system),
            profile: &self.inputs.read_profile(system),
            workdir: system.resolve(&self.workdir)?,
            state_root: self.state_root.resolve(system)?,
        };
        let report = readiness::check(system, request).await;
        Ok(Reply::json(&report).exit_unless(report.ready, 2))
    }
}
