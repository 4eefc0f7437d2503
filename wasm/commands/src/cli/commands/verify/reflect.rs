//! `record-reflection` and `propose-improvement`, for a run.

use crate::cli::flags::verification::RunFlag;
use crate::cli::flags::{ExpectedRevisionFlag, InputFlag, ReflectionFlag};
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::verification::reflect;

/// Record an observation about a run.
#[derive(clap::Args)]
pub struct RecordRunReflection {
    #[command(flatten)]
    run: RunFlag,

    #[command(flatten)]
    input: InputFlag,

    #[command(flatten)]
    expected_revision: ExpectedRevisionFlag,
}

impl Command for RecordRunReflection {
    const NAME: &str = "record-reflection";
    const EXAMPLE: &str = "--run $RUN --input reflection.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let input = system.input_object(&self.input.file)?;
        let target = self.run.target(system, &self.expected_revision)?;
        let run = reflect::record_reflection(system, &target, &input).await?;
        Ok(Reply::json(&run))
    }
}

/// Record a proposal that rests on a reflection.
#[derive(clap::Args)]
pub struct ProposeRunImprovement {
    #[command(flatten)]
    run: RunFlag,

    #[command(flatten)]
    reflection: ReflectionFlag,

    #[command(flatten)]
    input: InputFlag,

    #[command(flatten)]
    expected_revision: ExpectedRevisionFlag,
}

impl Command for ProposeRunImprovement {
    const NAME: &str = "propose-improvement";
    const EXAMPLE: &str = "--run $RUN --reflection reflections/ID.json --input proposal.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let input = system.input_object(&self.input.file)?;
        let target = self.run.target(system, &self.expected_revision)?;
        let run = reflect::propose_improvement(system, &target, &self.reflection.reference, &input).await?;
        Ok(Reply::json(&run))
    }
}
