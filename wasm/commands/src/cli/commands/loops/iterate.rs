//! The commands of one iteration, from its Artifact to its verdict.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::field::Text;
use agentkit_core::orchestrate::loops::Reviewer;
use agentkit_core::protocol::artifact::ArtifactRef;
use agentkit_core::protocol::review::IsolationAssurance;

use super::flags::LoopFlag;
use crate::cli::flags::verification::ArtifactFlag;
use crate::cli::flags::{ExpectedRevisionFlag, json_word};
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::loops::iterate;

/// Open an iteration on one frozen commit.
#[derive(clap::Args)]
pub struct RecordArtifact {
    #[command(flatten)]
    folder: LoopFlag,

    #[command(flatten)]
    artifact: ArtifactFlag,

    /// Unless the loop is embedded: the verify run that will give the verdict.
    #[arg(long, value_name = "ID")]
    verification_run_id: Option<Text>,

    #[command(flatten)]
    expected_revision: ExpectedRevisionFlag,
}

impl Command for RecordArtifact {
    const NAME: &str = "record-artifact";
    const EXAMPLE: &str = "--loop $LOOP --artifact artifact.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let document = self.artifact.read(system)?;
        let artifact =
            ArtifactRef::examine(&document).map_err(|breaches| Invalid::all(breaches).within("--artifact"))?;
        let target = self.folder.target(system, &self.expected_revision)?;
        let state = iterate::record_artifact(system, &target, artifact, self.verification_run_id).await?;
        Ok(Reply::json(&state))
    }
}

/// Embedded: run every check once.
#[derive(clap::Args)]
pub struct RunEmbeddedChecks {
    #[command(flatten)]
    folder: LoopFlag,

    #[command(flatten)]
    expected_revision: ExpectedRevisionFlag,
}

impl Command for RunEmbeddedChecks {
    const NAME: &str = "run-embedded-l0";
    const EXAMPLE: &str = "--loop $LOOP";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let target = self.folder.target(system, &self.expected_revision)?;
        let state = iterate::run_checks(system, &target).await?;
        Ok(Reply::json(&state))
    }
}

/// Embedded: close the iteration with an independent review.
#[derive(clap::Args)]
pub struct RecordEmbeddedReview {
    #[command(flatten)]
    folder: LoopFlag,

    /// The sealed Review Result.
    #[arg(long, value_name = "FILE")]
    review: String,

    /// Who vouches for the reviewer's fresh context: host_reported or user_relayed.
    #[arg(long, value_name = "WHO", value_parser = json_word::<IsolationAssurance>)]
    assurance: IsolationAssurance,

    /// The reviewer's own id.
    #[arg(long, value_name = "ID")]
    reviewer_run_id: Text,

    #[command(flatten)]
    expected_revision: ExpectedRevisionFlag,
}

impl Command for RecordEmbeddedReview {
    const NAME: &str = "record-embedded-review";
    const EXAMPLE: &str = "--loop $LOOP --review review.json --assurance user_relayed --reviewer-run-id reviewer-1";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let review = system.input_object(&self.review)?;
        let reviewer = Reviewer {
            assurance: self.assurance,
            reviewer_run_id: self.reviewer_run_id,
        };
        let target = self.folder.target(system, &self.expected_revision)?;
        let state = iterate::record_review(system, &target, &review, reviewer).await?;
        Ok(Reply::json(&state))
    }
}

/// Close the iteration with the Evidence of a verify run.
#[derive(clap::Args)]
pub struct RecordEvidence {
    #[command(flatten)]
    folder: LoopFlag,

    /// The run's evidence.json.
    #[arg(long, value_name = "FILE")]
    evidence: String,

    #[command(flatten)]
    expected_revision: ExpectedRevisionFlag,
}

impl Command for RecordEvidence {
    const NAME: &str = "record-evidence";
    const EXAMPLE: &str = "--loop $LOOP --evidence $RUN/evidence.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let evidence = system.input_object(&self.evidence)?;
        let target = self.folder.target(system, &self.expected_revision)?;
        let state = iterate::record_evidence(system, &target, evidence).await?;
        Ok(Reply::json(&state))
    }
}
