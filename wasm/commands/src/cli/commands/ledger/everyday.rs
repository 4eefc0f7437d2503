//! The everyday writes: a few flags in place of several JSON files.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::field::{AtLeast, NonBlank};
use agentkit_core::base::json;
use agentkit_core::orchestrate::ledger::{Adoption, FailureKind, ModelChoice, NodeId, OneLine, Tokens, parse_report};
use agentkit_core::{invalid, require};

use crate::cli::flags::ledger::{LedgerWriteFlags, NodeArgument};
use crate::cli::flags::{json_word, whole_number};
use crate::cli::render::ledger::write_reply;
use crate::cli::{Command, Reply};
use crate::failure::{Result, fail};
use crate::platform::system::System;
use crate::services::ledger;

/// Record that a worker was sent to a node; of several callers, one wins.
#[derive(clap::Args)]
pub struct Start {
    #[command(flatten)]
    node: NodeArgument,

    /// The agent that does the work.
    #[arg(long, value_name = "NAME")]
    worker: OneLine,

    #[command(flatten)]
    model: ModelFlags,

    #[command(flatten)]
    flags: LedgerWriteFlags,
}

impl Command for Start {
    const NAME: &str = "start";
    const EXAMPLE: &str = "api --worker agent-2";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let node = &self.node.id;
        let choice = self.model.into_choice();
        let target = self.flags.target();
        let report = ledger::write(system, target, |draft| draft.start(node, &self.worker, choice)).await?;
        Ok(write_reply(&report, Some(node), &self.flags))
    }
}

/// Hand in a node's report, and pass the node if its gate allows.
#[derive(clap::Args)]
pub struct Done {
    #[command(flatten)]
    node: NodeArgument,

    /// The worker's report, in JSON or as text; `-` is stdin.
    #[arg(long, value_name = "FILE")]
    report: String,

    #[command(flatten)]
    tokens: TokenFlags,

    #[command(flatten)]
    flags: LedgerWriteFlags,
}

impl Command for Done {
    const NAME: &str = "done";
    const EXAMPLE: &str = "api --report api.md --tokens 41000";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let node = &self.node.id;
        let worker_report = system.input(&self.report, parse_report)?;
        let tokens = self.tokens.count(system)?;

        let target = self.flags.target();
        let report = ledger::write(system, target, |draft| draft.deliver(node, &worker_report, tokens)).await?;
        Ok(write_reply(&report, Some(node), &self.flags))
    }
}

/// Record that you checked a node's outputs yourself, and pass it.
#[derive(clap::Args)]
pub struct Recheck {
    #[command(flatten)]
    node: NodeArgument,

    #[command(flatten)]
    flags: LedgerWriteFlags,
}

impl Command for Recheck {
    const NAME: &str = "recheck";
    const EXAMPLE: &str = "api";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let node = &self.node.id;
        let report = ledger::write(system, self.flags.target(), |draft| draft.recheck(node)).await?;
        Ok(write_reply(&report, Some(node), &self.flags))
    }
}

/// Record why a node failed.
#[derive(clap::Args)]
pub struct Fail {
    #[command(flatten)]
    node: NodeArgument,

    /// Why.
    #[arg(long, value_name = "TEXT")]
    reason: NonBlank,

    /// The worker's report, in JSON or as text; `-` is stdin.
    #[arg(long, value_name = "FILE")]
    report: Option<String>,

    #[command(flatten)]
    tokens: TokenFlags,

    #[command(flatten)]
    flags: LedgerWriteFlags,
}

impl Command for Fail {
    const NAME: &str = "fail";
    const EXAMPLE: &str = "ui --reason 'The total ignores the coupon'";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let node = &self.node.id;
        let worker_report = match &self.report {
            Some(file) => Some(system.input(file, parse_report)?),
            None => None,
        };
        let tokens = self.tokens.count(system)?;

        let report = ledger::write(system, self.flags.target(), |draft| {
            draft.fail(node, &self.reason, worker_report.as_ref(), tokens)
        })
        .await?;
        Ok(write_reply(&report, Some(node), &self.flags))
    }
}

/// Add the next attempt at a failed node, and with --worker start it.
#[derive(clap::Args)]
pub struct Retry {
    #[command(flatten)]
    node: NodeArgument,

    /// implementation_defect, reasoning_gap, context_gap or strategy_gap.
    #[arg(long, value_name = "KIND", value_parser = json_word::<FailureKind>)]
    kind: FailureKind,

    /// The agent that does the work.
    #[arg(long, value_name = "NAME")]
    worker: Option<OneLine>,

    #[command(flatten)]
    model: ModelFlags,

    #[command(flatten)]
    flags: LedgerWriteFlags,
}

impl Command for Retry {
    const NAME: &str = "retry";
    const EXAMPLE: &str = "ui --kind reasoning_gap --worker agent-4 --tier top";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        if self.worker.is_none()
            && let Some(flag) = self.model.first_given()
        {
            fail!(InvalidInput, "{flag} needs --worker", hint = "or give it to `start`");
        }
        let node = &self.node.id;
        let choice = self.model.into_choice();

        let report = ledger::write(system, self.flags.target(), |draft| {
            let retry: NodeId = draft.retry(node, self.kind)?;
            if let Some(worker) = &self.worker {
                draft.start(&retry, worker, choice)?;
            }
            Ok(())
        })
        .await?;
        Ok(write_reply(&report, Some(node), &self.flags))
    }
}

/// Take in the nodes, dispatches and outputs of work that began without a ledger.
#[derive(clap::Args)]
pub struct Adopt {
    /// The lightweight snapshot; `-` is stdin.
    #[arg(value_name = "FILE")]
    snapshot: String,

    #[command(flatten)]
    flags: LedgerWriteFlags,
}

impl Command for Adopt {
    const NAME: &str = "adopt";
    const EXAMPLE: &str = "snapshot.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let adoption: Adoption = system.input(&self.snapshot, |bytes| json::decode(&json::parse(bytes)?))?;
        let report = ledger::write(system, self.flags.target(), |draft| draft.adopt(&adoption)).await?;
        Ok(write_reply(&report, None, &self.flags))
    }
}

/// Freeze a ledger whose work is done, or give it up.
#[derive(clap::Args)]
pub struct Close {
    /// Give the work up unfinished; needs --reason.
    #[arg(long)]
    abandon: bool,

    /// Why.
    #[arg(long, value_name = "TEXT")]
    reason: Option<NonBlank>,

    #[command(flatten)]
    flags: LedgerWriteFlags,
}

impl Command for Close {
    const NAME: &str = "close";
    const EXAMPLE: &str = "";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        require!(
            self.abandon == self.reason.is_some(),
            "--abandon and --reason go together"
        );
        let target = self.flags.target();
        let report = match &self.reason {
            Some(reason) => ledger::abandon(system, target, reason).await?,
            None => ledger::write(system, target, |draft| draft.close()).await?,
        };
        Ok(write_reply(&report, None, &self.flags))
    }
}

/// What a worker runs on.
#[derive(clap::Args)]
struct ModelFlags {
    /// Its model [default: the last attempt's, or the plan's].
    #[arg(long, value_name = "NAME")]
    model: Option<OneLine>,

    /// Its tier [default: likewise].
    #[arg(long, value_name = "NAME")]
    tier: Option<OneLine>,

    /// Its reasoning effort [default: likewise].
    #[arg(long, value_name = "LEVEL")]
    effort: Option<OneLine>,
}

impl ModelFlags {
    fn first_given(&self) -> Option<&'static str> {
        if self.model.is_some() {
            Some("--model")
        } else if self.tier.is_some() {
            Some("--tier")
        } else if self.effort.is_some() {
            Some("--effort")
        } else {
            None
        }
    }

    fn into_choice(self) -> ModelChoice {
        ModelChoice {
            tier: self.tier,
            model: self.model,
            effort: self.effort,
        }
    }
}

/// What an attempt cost.
#[derive(clap::Args)]
struct TokenFlags {
    /// How many tokens the attempt used.
    #[arg(long, value_name = "N", value_parser = token_total)]
    tokens: Option<Tokens>,

    /// Take that number from the worker's trace.
    #[arg(long, value_name = "TRACE")]
    tokens_from: Option<String>,
}

impl TokenFlags {
    fn count(&self, system: &System<'_>) -> Result<Option<Tokens>> {
        let Some(trace) = &self.tokens_from else {
            return Ok(self.tokens);
        };
        require!(self.tokens.is_none(), "give --tokens or --tokens-from, not both");

        let Some(tokens) = ledger::tokens_in_trace(system, trace)? else {
            fail!(
                InvalidInput,
                "{trace} holds no count of tokens",
                hint = "give --tokens, or neither"
            );
        };
        Ok(Some(tokens))
    }
}

fn token_total(text: &str) -> Result<Tokens, Invalid> {
    let total = AtLeast::new(whole_number(text)?).ok_or_else(|| invalid!("is too large"))?;
    Ok(Tokens::Total(total))
}
