//! `review-input`, `review-bundle` and `record-review`: out to the reviewer, and back.

use agentkit_core::base::field::Text;
use agentkit_core::base::json::{self, Value};
use agentkit_core::base::limit::Limit;
use agentkit_core::protocol::review::{IsolationAssurance, SEAL};

use crate::cli::flags::verification::{RunFlag, VerboseFlag};
use crate::cli::flags::{ExpectedRevisionFlag, json_word};
use crate::cli::render::verification::step_reply;
use crate::cli::{Command, Reply};
use crate::failure::{Result, fail};
use crate::platform::system::System;
use crate::services::verification::review::{self, RecordReviewRequest, ReviewableRun};

const MAX_PIPED_REVIEW: Limit = Limit::mib(1, "give the review as a file, with --review");

/// Print what the reviewer is to judge.
#[derive(clap::Args)]
pub struct PrintReviewInput {
    #[command(flatten)]
    run: RunFlag,
}

impl Command for PrintReviewInput {
    const NAME: &str = "review-input";
    const EXAMPLE: &str = "--run $RUN";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let run = ReviewableRun::read(system, &self.run.resolve(system)?).await?;
        Ok(Reply::json(&run.input()))
    }
}

/// Print all that a reviewer needs: prompt, input and schema.
#[derive(clap::Args)]
pub struct PrintReviewBundle {
    #[command(flatten)]
    run: RunFlag,

    /// Write the bundle there, in place of an earlier one.
    #[arg(long, value_name = "FILE")]
    out: Option<String>,
}

impl Command for PrintReviewBundle {
    const NAME: &str = "review-bundle";
    const EXAMPLE: &str = "--run $RUN --out bundle.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let run = ReviewableRun::read(system, &self.run.resolve(system)?).await?;
        match self.out {
            Some(out) => Ok(Reply::json(&run.write_bundle(system.resolve(&out)?)?)),
            None => Ok(Reply::json(&run.bundle())),
        }
    }
}

/// Check a reviewer's result and record it.
#[derive(clap::Args)]
pub struct RecordReview {
    #[command(flatten)]
    run: RunFlag,

    /// The sealed Review Result.
    #[arg(long, value_name = "FILE")]
    review: Option<String>,

    /// Read the Review Result from stdin, where it may lack its digest.
    #[arg(long)]
    stdin: bool,

    /// The reviewer's own id.
    #[arg(long, value_name = "ID")]
    verifier_run_id: Text,

    /// Who vouches for the reviewer's fresh context: host_reported or user_relayed.
    #[arg(long, value_name = "WHO", value_parser = json_word::<IsolationAssurance>)]
    isolation_assurance: IsolationAssurance,

    #[command(flatten)]
    expected_revision: ExpectedRevisionFlag,

    #[command(flatten)]
    verbose: VerboseFlag,
}

impl Command for RecordReview {
    const NAME: &str = "record-review";
    const EXAMPLE: &str =
        "--run $RUN --review review.json --verifier-run-id reviewer-1 --isolation-assurance user_relayed";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let review = match (&self.review, self.stdin) {
            (Some(file), false) => system.input_object(file)?,
            (None, true) => read_piped_review(system)?,
            _ => fail!(InvalidInput, "give exactly one of --review and --stdin"),
        };
        let request = RecordReviewRequest {
            target: self.run.target(system, &self.expected_revision)?,
            review,
            verifier_run_id: self.verifier_run_id,
            assurance: self.isolation_assurance,
        };
        let run = review::submit(system, request).await?;
        Ok(step_reply(&run, &self.verbose))
    }
}

/// Seals a review that has no digest. One that has a digest keeps it, right or wrong.
fn read_piped_review(system: &System<'_>) -> Result<Value> {
    let bytes = system.open_input("-")?.read_to_end(MAX_PIPED_REVIEW)?;
    let mut review = json::parse_object(&bytes).map_err(|problem| problem.within("stdin"))?;
    if review.get(SEAL.0).is_none() {
        SEAL.apply(&mut review);
    }
    Ok(review)
}
