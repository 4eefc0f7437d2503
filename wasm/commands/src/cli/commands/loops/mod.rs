//! `agentkit loop`: bounded rounds of implementing and verifying one goal.

mod audit;
mod control;
mod flags;
mod iterate;
mod start;

use crate::cli::flags::AlwaysJsonFlag;
use crate::cli::{Command, Group, Reply, command, error_format};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::capabilities;

pub static LOOPS: Group = Group {
    name: "loop",
    about: "Keep the books of bounded rounds of fixing and verifying one goal",
    members: &[
        command::<start::InitLoop>(),
        command::<iterate::RecordArtifact>(),
        command::<iterate::RunEmbeddedChecks>(),
        command::<iterate::RecordEmbeddedReview>(),
        command::<iterate::RecordEvidence>(),
        command::<control::NextIteration>(),
        command::<control::RecordVerificationAbort>(),
        command::<control::ResumeLoop>(),
        command::<control::StopLoop>(),
        command::<control::DecideHumanGate>(),
        command::<audit::PrintLoopStatus>(),
        command::<audit::InspectLoop>(),
        command::<audit::PrintConvergenceReport>(),
        command::<audit::ValidateLoop>(),
        command::<audit::DiagnoseLoop>(),
        command::<start::AdoptRoot>(),
        command::<control::RecordLoopReflection>(),
        command::<control::ProposeLoopImprovement>(),
        command::<LoopCapabilities>(),
    ],
    helps_when_bare: false,
    error_format: error_format::coded,
};

/// Print this skill's versions, features and content digest.
#[derive(clap::Args)]
struct LoopCapabilities {
    #[command(flatten)]
    json: AlwaysJsonFlag,
}

impl Command for LoopCapabilities {
    const NAME: &str = "capabilities";
    const EXAMPLE: &str = "";

    async fn run(self, _: &System<'_>) -> Result<Reply> {
        Ok(Reply::json(&capabilities::loop_capabilities()))
    }
}
