//! `verify checkouts` and `verify clean`: the checkouts that `verify run` has kept.

use agentkit_core::base::terminal::printable;

use crate::cli::error_format::{self, ErrorFormat};
use crate::cli::flags::proofs::JsonResultFlag;
use crate::cli::flags::verification::RunStateRootFlag;
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::proving::checkouts::{self, CleanRequest, CleanResult, CleanedCheckout, KeptCheckout};

/// List the checkouts that `verify run` has kept.
#[derive(clap::Args)]
pub struct ListCheckouts {
    #[command(flatten)]
    state_root: RunStateRootFlag,

    #[command(flatten)]
    json: JsonResultFlag,
}

impl Command for ListCheckouts {
    const NAME: &str = "checkouts";
    const EXAMPLE: &str = "";
    const ERROR_FORMAT: Option<ErrorFormat> = Some(error_format::for_people);

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let kept = checkouts::list(system, &self.state_root.resolve(system)?);
        if self.json.is_given {
            return Ok(Reply::json(&kept));
        }
        if kept.is_empty() {
            return Ok(Reply::text("No checkout is kept.\n".to_owned()));
        }

        let mut text: String = kept.iter().map(kept_line).collect();
        text += "\n`agentkit verify clean` removes the finished ones; add a run's id, or --all, for the others.\n";
        Ok(Reply::text(text))
    }
}

/// Remove the kept checkouts of finished runs.
#[derive(clap::Args)]
pub struct CleanCheckouts {
    /// Remove the checkouts of these runs, which then cannot go on.
    #[arg(value_name = "RUN")]
    runs: Vec<String>,

    /// Remove those of unfinished runs too.
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    state_root: RunStateRootFlag,
}

impl Command for CleanCheckouts {
    const NAME: &str = "clean";
    const EXAMPLE: &str = "--all";
    const ERROR_FORMAT: Option<ErrorFormat> = Some(error_format::for_people);

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let request = CleanRequest {
            state_root: &self.state_root.resolve(system)?,
            runs: &self.runs,
            removes_all: self.all,
        };
        let cleaned = checkouts::clean(system, request).await?;

        if cleaned.is_empty() {
            return Ok(Reply::text("Nothing to remove.\n".to_owned()));
        }
        Ok(Reply::text(cleaned.iter().map(cleaned_line).collect()))
    }
}

fn kept_line(kept: &KeptCheckout) -> String {
    let run_id = printable(&kept.run_id);
    let state = if kept.resumable { "resumable" } else { "finished" };
    let commit = kept.commit.as_deref().unwrap_or("-");
    let repository = printable(kept.repository.as_deref().unwrap_or("-"));
    format!("{run_id}  {state:9}  {commit:12.12}  {repository}\n")
}

fn cleaned_line(cleaned: &CleanedCheckout) -> String {
    let dir = &cleaned.checkout;
    printable(&match &cleaned.result {
        CleanResult::Removed => format!("Removed {dir}\n"),
        CleanResult::PartlyRemoved => format!("Could not remove all of {dir}; see who owns what is left\n"),
        CleanResult::Left(failure) => format!("Left {dir}: {failure}\n"),
    })
}
