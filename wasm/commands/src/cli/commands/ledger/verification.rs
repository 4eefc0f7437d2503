//! `ledger record`: tells a ledger of a run that ended without its hearing of it.

use crate::cli::flags::ledger::{LedgerWriteFlags, NodeArgument};
use crate::cli::flags::verification::RunFlag;
use crate::cli::render::ledger::write_reply;
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::node_verification;

/// Pass or fail a node by a verification run that has ended.
#[derive(clap::Args)]
pub struct RecordNodeRun {
    #[command(flatten)]
    node: NodeArgument,

    #[command(flatten)]
    run: RunFlag,

    #[command(flatten)]
    write: LedgerWriteFlags,
}

impl Command for RecordNodeRun {
    const NAME: &str = "record";
    const EXAMPLE: &str = "merge --run $RUN";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let node = &self.node.id;
        let run_dir = self.run.resolve(system)?;
        let report = node_verification::record(system, self.write.target(), node, &run_dir).await?;
        Ok(write_reply(&report, Some(node), &self.write))
    }
}
