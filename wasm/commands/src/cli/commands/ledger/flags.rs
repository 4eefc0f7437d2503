//! The flags of the ledger's commands.

use crate::cli::Flag;

pub const LEDGER: Flag = Flag::value("ledger", "DIR", "The ledger's folder, as `init` printed it").required();
pub const CONTRACT: Flag = Flag::value("contract", "FILE", "The sealed Task Contract").required();
pub const STATE_ROOT: Flag = Flag::value(
    "state-root",
    "DIR",
    "Where ledgers are kept [default: ~/.local/state/agentkit/orchestrate]",
);
pub const LEDGER_ID: Flag = Flag::value("ledger-id", "ID", "The new ledger's id [default: a random one]");
pub const NODE: Flag = Flag::value("node", "ID", "The node's id").required();
pub const TYPE: Flag = Flag::value("type", "TYPE", "report, artifact, evidence, contract, loop or worktree").required();
pub const BATCH: Flag = Flag::value("batch", "ID", "The batch's id").required();
pub const REFLECTION_ID: Flag = Flag::value("reflection", "ID", "The source's reflection_id").required();

pub const USUAL_LEDGER: Flag = Flag::value(
    "ledger",
    "DIR",
    "The ledger's folder [default: $AGENTKIT_LEDGER, or this repository's open one]",
);
pub const JSON: Flag = Flag::switch("json", "Answer in JSON");
pub const PLAN: Flag = Flag::positional("FILE", "The plan, in TOML or JSON; `-` is stdin");
pub const PLAYBOOK: Flag = Flag::value(
    "playbook",
    "NAME",
    "Print a plan to edit: migration, audit, research or docs",
);
pub const DRY_RUN: Flag = Flag::switch("dry-run", "Check the plan, and make nothing");
pub const THE_NODE: Flag = Flag::positional("NODE", "The node's id").required();
pub const WORKER: Flag = Flag::value("worker", "NAME", "The agent that does the work");
pub const MODEL: Flag = Flag::value(
    "model",
    "NAME",
    "Its model [default: the last attempt's, or the plan's]",
);
pub const TIER: Flag = Flag::value("tier", "NAME", "Its tier [default: likewise]");
pub const EFFORT: Flag = Flag::value("effort", "LEVEL", "Its reasoning effort [default: likewise]");
pub const REPORT: Flag = Flag::value(
    "report",
    "FILE",
    "The worker's report, in JSON or as text; `-` is stdin",
);
pub const TOKENS: Flag = Flag::value("tokens", "N", "How many tokens the attempt used");
pub const TOKENS_FROM: Flag = Flag::value("tokens-from", "TRACE", "Take that number from the worker's trace");
pub const REASON: Flag = Flag::value("reason", "TEXT", "Why");
pub const KIND: Flag = Flag::value(
    "kind",
    "KIND",
    "implementation_defect, reasoning_gap, context_gap or strategy_gap",
)
.required();
pub const SNAPSHOT: Flag = Flag::positional("FILE", "The lightweight snapshot; `-` is stdin").required();
pub const MARKDOWN: Flag = Flag::switch("markdown", "Write Markdown");
pub const ABANDON: Flag = Flag::switch("abandon", "Give the work up unfinished; needs --reason");
pub const NODE_TO_VERIFY: Flag = Flag::value(
    "node",
    "ID",
    "Take the contract from this node of a ledger, and pass or fail the node",
);
