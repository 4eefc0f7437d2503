//! The commands that record only the caller's word.

use agentkit_core::base::field::Text;
use agentkit_core::orchestrate::loops::{HumanDecision, VerificationAbort};

use super::flags::LoopFlag;
use crate::cli::flags::{ExpectedRevisionFlag, InputFlag, ReflectionFlag, json_word};
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::loops::control;

/// After a failure, say that the next Artifact is due.
#[derive(clap::Args)]
pub struct NextIteration {
    #[command(flatten)]
    folder: LoopFlag,

    #[command(flatten)]
    expected_revision: ExpectedRevisionFlag,
}

impl Command for NextIteration {
    const NAME: &str = "next";
    const EXAMPLE: &str = "--loop $LOOP";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let target = self.folder.target(system, &self.expected_revision)?;
        let state = control::next(system, &target).await?;
        Ok(Reply::json(&state))
    }
}

/// Stop because the verify run gave no verdict; it costs no iteration.
#[derive(clap::Args)]
pub struct RecordVerificationAbort {
    #[command(flatten)]
    folder: LoopFlag,

    /// The verify run that aborted.
    #[arg(long, value_name = "ID")]
    run_id: Text,

    /// Its error code.
    #[arg(long, value_name = "CODE")]
    code: Text,

    /// Where to read more.
    #[arg(long, value_name = "TEXT")]
    diagnostics_ref: Text,

    #[command(flatten)]
    expected_revision: ExpectedRevisionFlag,
}

impl Command for RecordVerificationAbort {
    const NAME: &str = "record-verification-abort";
    const EXAMPLE: &str = "--loop $LOOP --run-id run-1 --code stale_precondition --diagnostics-ref $RUN";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let abort = VerificationAbort {
            run_id: self.run_id,
            code: self.code,
            diagnostics_ref: self.diagnostics_ref,
        };
        let target = self.folder.target(system, &self.expected_revision)?;
        let state = control::abort_verification(system, &target, abort).await?;
        Ok(Reply::json(&state))
    }
}

/// After a verification abort, await another run on the same Artifact.
#[derive(clap::Args)]
pub struct ResumeLoop {
    #[command(flatten)]
    folder: LoopFlag,

    /// Unless the loop is embedded: the verify run that will give the verdict.
    #[arg(long, value_name = "ID")]
    verification_run_id: Text,

    #[command(flatten)]
    expected_revision: ExpectedRevisionFlag,
}

impl Command for ResumeLoop {
    const NAME: &str = "resume";
    const EXAMPLE: &str = "--loop $LOOP --verification-run-id run-2";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let target = self.folder.target(system, &self.expected_revision)?;
        let state = control::resume(system, &target, self.verification_run_id).await?;
        Ok(Reply::json(&state))
    }
}

/// End the loop for good.
#[derive(clap::Args)]
pub struct StopLoop {
    #[command(flatten)]
    folder: LoopFlag,

    /// Why [default: explicit stop].
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,

    #[command(flatten)]
    expected_revision: ExpectedRevisionFlag,
}

impl Command for StopLoop {
    const NAME: &str = "stop";
    const EXAMPLE: &str = "--loop $LOOP --reason 'out of budget'";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let reason = self.reason.unwrap_or_else(|| "explicit stop".to_owned());
        let target = self.folder.target(system, &self.expected_revision)?;
        let state = control::stop(system, &target, reason).await?;
        Ok(Reply::json(&state))
    }
}

/// Record a person's decision on a pass that waits for one.
#[derive(clap::Args)]
pub struct DecideHumanGate {
    #[command(flatten)]
    folder: LoopFlag,

    /// approved or rejected.
    #[arg(long, value_name = "WORD", value_parser = json_word::<HumanDecision>)]
    decision: HumanDecision,

    #[command(flatten)]
    expected_revision: ExpectedRevisionFlag,
}

impl Command for DecideHumanGate {
    const NAME: &str = "human-gate";
    const EXAMPLE: &str = "--loop $LOOP --decision approved";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let target = self.folder.target(system, &self.expected_revision)?;
        let state = control::decide(system, &target, self.decision).await?;
        Ok(Reply::json(&state))
    }
}

/// Record an observation about a loop.
#[derive(clap::Args)]
pub struct RecordLoopReflection {
    #[command(flatten)]
    folder: LoopFlag,

    #[command(flatten)]
    input: InputFlag,

    #[command(flatten)]
    expected_revision: ExpectedRevisionFlag,
}

impl Command for RecordLoopReflection {
    const NAME: &str = "record-reflection";
    const EXAMPLE: &str = "--loop $LOOP --input reflection.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let input = system.input_object(&self.input.file)?;
        let target = self.folder.target(system, &self.expected_revision)?;
        let state = control::record_reflection(system, &target, &input).await?;
        Ok(Reply::json(&state))
    }
}

/// Record a proposal that rests on a reflection.
#[derive(clap::Args)]
pub struct ProposeLoopImprovement {
    #[command(flatten)]
    folder: LoopFlag,

    #[command(flatten)]
    reflection: ReflectionFlag,

    #[command(flatten)]
    input: InputFlag,

    #[command(flatten)]
    expected_revision: ExpectedRevisionFlag,
}

impl Command for ProposeLoopImprovement {
    const NAME: &str = "propose-improvement";
    const EXAMPLE: &str = "--loop $LOOP --reflection reflections/ID.json --input proposal.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let input = system.input_object(&self.input.file)?;
        let target = self.folder.target(system, &self.expected_revision)?;
        let state = control::propose_improvement(system, &target, &self.reflection.reference, &input).await?;
        Ok(Reply::json(&state))
    }
}
