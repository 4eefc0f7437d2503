//! The flags that name a ledger and its nodes.

use agentkit_core::orchestrate::ledger::NodeId;

use super::ExpectedRevisionFlag;
use crate::services::ledger::WriteTarget;

/// `--ledger`, for a command that can find the ledger without it.
#[derive(clap::Args)]
pub struct LedgerFlag {
    /// The ledger's folder [default: $AGENTKIT_LEDGER, or this repository's open one].
    #[arg(id = "ledger", long, value_name = "DIR")]
    pub dir: Option<String>,
}

/// The node that a command is about, as a bare word.
#[derive(clap::Args)]
pub struct NodeArgument {
    /// The node's id.
    #[arg(id = "node", value_name = "NODE")]
    pub id: NodeId,
}

/// `--json`, for a command that otherwise answers in words.
#[derive(clap::Args)]
pub struct AnswerInJsonFlag {
    /// Answer in JSON.
    #[arg(id = "json", long)]
    pub is_given: bool,
}

/// The flags with which every everyday write ends: `--ledger`, `--expected-revision` and `--json`.
#[derive(clap::Args)]
pub struct LedgerWriteFlags {
    #[command(flatten)]
    pub ledger: LedgerFlag,

    #[command(flatten)]
    pub expected_revision: ExpectedRevisionFlag,

    #[command(flatten)]
    pub json: AnswerInJsonFlag,
}

impl LedgerFlag {
    /// The folder as the user wrote it, if the flag was given.
    pub fn named(&self) -> Option<&str> {
        self.dir.as_deref()
    }
}

impl LedgerWriteFlags {
    /// The ledger to write to.
    pub fn target(&self) -> WriteTarget<'_> {
        WriteTarget {
            named: self.ledger.named(),
            expected_revision: self.expected_revision.number,
        }
    }
}
