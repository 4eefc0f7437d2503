//! `agentkit orchestrate review-budget`.

use agentkit_core::base::json::json;
use agentkit_core::protocol::review::budget::{self, PastReview};

use crate::cli::commands::ALWAYS_JSON;
use crate::cli::{Args, Flag, Group, Reply, error_format};
use crate::command;
use crate::failure::{ErrorKind, Result};
use crate::installation::VERSION;
use crate::platform::system::System;

const POLICY: Flag = Flag::value("policy", "FILE", "The limits: a contract's extensions.review_policy").required();
const HISTORY: Flag = Flag::value("history", "FILE", "The list of the reviews so far").required();
const REQUEST: Flag = Flag::value("request", "FILE", "The review that is wanted").required();

pub static REVIEW_BUDGET: Group = Group {
    name: "review-budget",
    about: "Decide whether one more reviewer may be started",
    members: &[
        command!("evaluate" => evaluate,
            about: "Print the decision; exit 2 if the review is not allowed",
            example: "--policy policy.json --history history.json --request request.json",
            flags: [POLICY, HISTORY, REQUEST],
        ),
        command!("capabilities" => capabilities,
            about: "Print this tool's version and features",
            example: "",
            flags: [ALWAYS_JSON],
        ),
    ],
    helps_when_bare: true,
    error_format: |failure, words| error_format::coded(&failure.clone().with_kind(ErrorKind::InvalidInput), words),
};

async fn evaluate(system: &System<'_>, args: &Args) -> Result<Reply> {
    let policy = system.input_as(args.text(&POLICY)?)?;
    let history: Vec<PastReview> = system.input_as(args.text(&HISTORY)?)?;
    let decision = budget::evaluate(&policy, &history, &system.input_as(args.text(&REQUEST)?)?)?;
    Ok(Reply::json(&decision).exit_unless(decision.allowed, 2))
}

async fn capabilities(_: &System<'_>, _: &Args) -> Result<Reply> {
    Ok(Reply::json(&json!({
        "runtime": "review-budget",
        "runtime_version": VERSION,
        "contracts": {"review_policy": [1], "review_budget_request": [1]},
        "features": ([
            "per-artifact-review-limit", "distinct-lens-gate", "smoke-first-gate", "review-input-token-limit",
            "safety-stop",
        ]),
    })))
}
