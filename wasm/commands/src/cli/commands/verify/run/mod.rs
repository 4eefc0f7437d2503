//! `verify run`: a fresh checkout, set-up, checks, a checked review, the checks again and a proof.
//!
//! A [`RunPlan`] is all that can be refused before anything runs. A [`VerifyJob`] is a run under way: it takes the protocol's
//! own steps, and ends in a [`Conclusion`]. Another command can make a plan with its own contract, and stop between steps.

mod change;
mod delivery;
pub mod flags;
mod job;
mod notices;
mod plan;
mod progress;
mod report;
mod resume;
mod reviewing;
mod setup;
mod start;

use agentkit_core::verify::report::RunStatus;
pub use delivery::OutputOptions;
pub use job::{Conclusion, VerifyJob};
pub use plan::RunPlan;

use crate::cli::commands::ledger;
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::platform::system::System;

pub async fn run(system: &System<'_>, args: &Args) -> Result<Reply> {
    let delivery = OutputOptions::from_flags(system, args)?;
    if args.has(&flags::NODE_TO_VERIFY) || args.has(&flags::USUAL_LEDGER) {
        return ledger::verify_node(system, args, delivery).await;
    }
    let mut job = match args.get(&flags::RESUME) {
        Some(run) => VerifyJob::resume(system, run, args, &delivery).await?,
        None => VerifyJob::start(system, RunPlan::from_flags(system, args, None, &delivery).await?).await?,
    };
    job.smoke().await?;
    Ok(reply(system, args, &job.conclude(delivery).await?))
}

pub fn reply(system: &System<'_>, args: &Args, conclusion: &Conclusion) -> Reply {
    let exit = match conclusion.report.status {
        RunStatus::Pass => 0,
        RunStatus::Fail | RunStatus::Undecidable | RunStatus::BlockedSafety => 1,
        RunStatus::AwaitingReview | RunStatus::ReviewRejected => 4,
    };
    let reply = if args.has(&flags::JSON) {
        Reply::json(&conclusion.report)
    } else {
        report::render(system, conclusion)
    };
    Reply { exit, ..reply }
}
