//! `agentkit orchestrate review-budget`: decides whether one more reviewer may be started.

use agentkit_core::base::json::json;
use agentkit_core::protocol::contract::ReviewPolicy;
use agentkit_core::protocol::review_budget::{self, BudgetRequest, PastReview};

use crate::cli::flags::AlwaysJsonFlag;
use crate::cli::{Command, Group, Reply, command, error_format};
use crate::failure::{ErrorKind, Failure, Result};
use crate::installation::VERSION;
use crate::platform::system::System;

pub static REVIEW_BUDGET: Group = Group {
    name: "review-budget",
    about: "Decide whether one more reviewer may be started",
    members: &[command::<EvaluateBudget>(), command::<BudgetCapabilities>()],
    helps_when_bare: true,
    error_format: as_invalid_input,
};

/// The protocol has one error code for every failure of this tool.
fn as_invalid_input(failure: &Failure, words: &[String]) -> Reply {
    error_format::coded(&failure.clone().with_kind(ErrorKind::InvalidInput), words)
}

/// Print the decision; exit 2 if the review is not allowed.
#[derive(clap::Args)]
struct EvaluateBudget {
    /// The limits: a contract's extensions.review_policy.
    #[arg(long, value_name = "FILE")]
    policy: String,

    /// The list of the reviews so far.
    #[arg(long, value_name = "FILE")]
    history: String,

    /// The review that is wanted.
    #[arg(long, value_name = "FILE")]
    request: String,
}

impl Command for EvaluateBudget {
    const NAME: &str = "evaluate";
    const EXAMPLE: &str = "--policy policy.json --history history.json --request request.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let policy: ReviewPolicy = system.input_as(&self.policy)?;
        let history: Vec<PastReview> = system.input_as(&self.history)?;
        let request: BudgetRequest = system.input_as(&self.request)?;

        let decision = review_budget::evaluate(&policy, &history, &request)?;
        Ok(Reply::json(&decision).exit_unless(decision.allowed, 2))
    }
}

/// Print this tool's version and features.
#[derive(clap::Args)]
struct BudgetCapabilities {
    #[command(flatten)]
    json: AlwaysJsonFlag,
}

impl Command for BudgetCapabilities {
    const NAME: &str = "capabilities";
    const EXAMPLE: &str = "";

    async fn run(self, _: &System<'_>) -> Result<Reply> {
        Ok(Reply::json(&json!({
            "runtime": "review-budget",
            "runtime_version": VERSION,
            "contracts": {"review_policy": [1], "review_budget_request": [1]},
            "features": [
                "per-artifact-review-limit", "distinct-lens-gate", "smoke-first-gate", "review-input-token-limit",
                "safety-stop",
            ],
        })))
    }
}
