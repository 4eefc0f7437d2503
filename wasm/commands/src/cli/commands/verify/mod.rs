//! `agentkit verify`: one frozen commit, through checks, an independent review and the checks again, to Evidence.

mod audit;
mod checkouts;
mod drafts;
mod readiness;
mod reflect;
mod review;
mod run;
mod stages;
mod start;

use crate::cli::flags::AlwaysJsonFlag;
use crate::cli::{Command, Group, Reply, command, error_format};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::capabilities;

pub static VERIFY: Group = Group {
    name: "verify",
    about: "Take one frozen commit through checks, an independent review and the checks again",
    members: &[
        command::<run::VerifyCommit>(),
        command::<checkouts::ListCheckouts>(),
        command::<checkouts::CleanCheckouts>(),
        command::<drafts::PrepareDrafts>(),
        command::<drafts::ScaffoldDocument>(),
        command::<drafts::SealDocument>(),
        command::<readiness::CheckReadiness>(),
        command::<start::PreflightInputs>(),
        command::<start::InitRun>(),
        command::<start::PrepareRun>(),
        command::<stages::RunSmoke>(),
        command::<review::PrintReviewInput>(),
        command::<review::PrintReviewBundle>(),
        command::<review::RecordReview>(),
        command::<stages::RunFinal>(),
        command::<audit::PrintRunStatus>(),
        command::<audit::InspectRun>(),
        command::<audit::ValidateRun>(),
        command::<audit::DiagnoseRun>(),
        command::<reflect::RecordRunReflection>(),
        command::<reflect::ProposeRunImprovement>(),
        command::<VerifyCapabilities>(),
    ],
    helps_when_bare: false,
    error_format: error_format::coded,
};

/// Print this skill's versions, features and content digest.
#[derive(clap::Args)]
struct VerifyCapabilities {
    #[command(flatten)]
    json: AlwaysJsonFlag,
}

impl Command for VerifyCapabilities {
    const NAME: &str = "capabilities";
    const EXAMPLE: &str = "";

    async fn run(self, _: &System<'_>) -> Result<Reply> {
        Ok(Reply::json(&capabilities::verify_capabilities()))
    }
}
