//! The flags of the ledger's commands.

use crate::cli::Flag;

pub const LEDGER: Flag = Flag::value("ledger", "DIR", "The ledger's folder, as `init` printed it").required();
pub const CONTRACT: Flag = Flag::value("contract", "FILE", "The sealed Task Contract").required();
pub const STATE_ROOT: Flag =
    Flag::value("state-root", "DIR", "Where ledgers are kept [default: ~/.local/state/agentkit/orchestrate]");
pub const LEDGER_ID: Flag = Flag::value("ledger-id", "ID", "The new ledger's id [default: a random one]");
pub const NODE: Flag = Flag::value("node", "ID", "The node's id").required();
pub const TYPE: Flag = Flag::value("type", "TYPE", "report, artifact, evidence, contract, loop or worktree").required();
pub const BATCH: Flag = Flag::value("batch", "ID", "The batch's id").required();
pub const REFLECTION_ID: Flag = Flag::value("reflection", "ID", "The source's reflection_id").required();
