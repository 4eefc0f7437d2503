//! The protocol's writes. Each but `rebuild` takes one JSON input, and makes one change.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::json::{self, json};
use agentkit_core::orchestrate::ledger::{AttachmentKind, LedgerDraft, NodeId};
use serde::de::DeserializeOwned;

use super::style::LedgerStyle;
use crate::cli::flags::{ExpectedRevisionFlag, InputFlag, json_word};
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::ledger::{self, WriteTarget};

/// Add a piece of work, with the proof that it needs.
#[derive(clap::Args)]
pub struct AddNode<S: LedgerStyle> {
    #[command(flatten)]
    ledger: S::LedgerFlag,

    #[command(flatten)]
    change: ChangeFlags<S>,
}

impl<S: LedgerStyle> Command for AddNode<S> {
    const NAME: &str = "add-node";
    const EXAMPLE: &str = "--ledger $LEDGER --input node.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let node = self.change.decode_input(system)?;
        let work = |draft: &mut LedgerDraft<'_>| draft.add_node(node);
        self.change.write(system, &self.ledger, None, work).await
    }
}

/// Make one node wait for another.
#[derive(clap::Args)]
pub struct AddEdge<S: LedgerStyle> {
    #[command(flatten)]
    ledger: S::LedgerFlag,

    #[command(flatten)]
    change: ChangeFlags<S>,
}

impl<S: LedgerStyle> Command for AddEdge<S> {
    const NAME: &str = "add-edge";
    const EXAMPLE: &str = "--ledger $LEDGER --input edge.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let edge = self.change.decode_input(system)?;
        let work = |draft: &mut LedgerDraft<'_>| draft.add_edge(edge);
        self.change.write(system, &self.ledger, None, work).await
    }
}

/// Record who was sent to a node, and on which model.
#[derive(clap::Args)]
pub struct RecordDispatch<S: LedgerStyle> {
    #[command(flatten)]
    ledger: S::LedgerFlag,

    /// The node's id.
    #[arg(long, value_name = "ID")]
    node: NodeId,

    #[command(flatten)]
    change: ChangeFlags<S>,
}

impl<S: LedgerStyle> Command for RecordDispatch<S> {
    const NAME: &str = "dispatch-record";
    const EXAMPLE: &str = "--ledger $LEDGER --node api --input dispatch.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let dispatch = self.change.decode_input(system)?;
        let work = |draft: &mut LedgerDraft<'_>| draft.dispatch(&self.node, dispatch);
        self.change.write(system, &self.ledger, Some(&self.node), work).await
    }
}

/// Store something that a node produced.
#[derive(clap::Args)]
pub struct Attach<S: LedgerStyle> {
    #[command(flatten)]
    ledger: S::LedgerFlag,

    /// The node's id.
    #[arg(long, value_name = "ID")]
    node: NodeId,

    /// report, artifact, evidence, contract, loop or worktree.
    #[arg(long = "type", value_name = "TYPE", value_parser = json_word::<AttachmentKind>)]
    kind: AttachmentKind,

    #[command(flatten)]
    change: ChangeFlags<S>,
}

impl<S: LedgerStyle> Command for Attach<S> {
    const NAME: &str = "attach";
    const EXAMPLE: &str = "--ledger $LEDGER --node api --type report --input report.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let value = system.input(&self.change.input.file, json::parse)?;
        let work = |draft: &mut LedgerDraft<'_>| {
            draft.attach(&self.node, self.kind, &value)?;
            Ok(())
        };
        self.change.write(system, &self.ledger, Some(&self.node), work).await
    }
}

/// Set a node's state; `passed` goes through its gate.
#[derive(clap::Args)]
pub struct Update<S: LedgerStyle> {
    #[command(flatten)]
    ledger: S::LedgerFlag,

    /// The node's id.
    #[arg(long, value_name = "ID")]
    node: NodeId,

    #[command(flatten)]
    change: ChangeFlags<S>,
}

impl<S: LedgerStyle> Command for Update<S> {
    const NAME: &str = "update";
    const EXAMPLE: &str = "--ledger $LEDGER --node api --input state.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let transition = self.change.decode_input(system)?;
        let work = |draft: &mut LedgerDraft<'_>| draft.update(&self.node, transition);
        self.change.write(system, &self.ledger, Some(&self.node), work).await
    }
}

/// Begin to count the outcomes of several loops.
#[derive(clap::Args)]
pub struct InitBatch<S: LedgerStyle> {
    #[command(flatten)]
    ledger: S::LedgerFlag,

    #[command(flatten)]
    change: ChangeFlags<S>,
}

impl<S: LedgerStyle> Command for InitBatch<S> {
    const NAME: &str = "batch-init";
    const EXAMPLE: &str = "--ledger $LEDGER --input batch.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let batch = self.change.decode_input(system)?;
        let work = |draft: &mut LedgerDraft<'_>| draft.begin_batch(batch);
        self.change.write(system, &self.ledger, None, work).await
    }
}

/// Record how one loop of a batch ended.
#[derive(clap::Args)]
pub struct RecordInBatch<S: LedgerStyle> {
    #[command(flatten)]
    ledger: S::LedgerFlag,

    /// The batch's id.
    #[arg(long, value_name = "ID")]
    batch: String,

    #[command(flatten)]
    change: ChangeFlags<S>,
}

impl<S: LedgerStyle> Command for RecordInBatch<S> {
    const NAME: &str = "batch-record";
    const EXAMPLE: &str = "--ledger $LEDGER --batch night --input result.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let result = self.change.decode_input(system)?;
        let work = |draft: &mut LedgerDraft<'_>| draft.record_loop(&self.batch, result);
        self.change.write(system, &self.ledger, None, work).await
    }
}

/// Record an observation about the work.
#[derive(clap::Args)]
pub struct RecordReflection<S: LedgerStyle> {
    #[command(flatten)]
    ledger: S::LedgerFlag,

    #[command(flatten)]
    change: ChangeFlags<S>,
}

impl<S: LedgerStyle> Command for RecordReflection<S> {
    const NAME: &str = "record-reflection";
    const EXAMPLE: &str = "--ledger $LEDGER --input reflection.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let reflection = system.input_object(&self.change.input.file)?;
        let work = |draft: &mut LedgerDraft<'_>| draft.reflect(reflection);
        self.change.write(system, &self.ledger, None, work).await
    }
}

/// Record a proposal that rests on a reflection.
#[derive(clap::Args)]
pub struct ProposeImprovement<S: LedgerStyle> {
    #[command(flatten)]
    ledger: S::LedgerFlag,

    /// The source's reflection_id.
    #[arg(long, value_name = "ID")]
    reflection: String,

    #[command(flatten)]
    change: ChangeFlags<S>,
}

impl<S: LedgerStyle> Command for ProposeImprovement<S> {
    const NAME: &str = "propose-improvement";
    const EXAMPLE: &str = "--ledger $LEDGER --reflection ID --input proposal.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let proposal = system.input_object(&self.change.input.file)?;
        let work = |draft: &mut LedgerDraft<'_>| draft.propose(&self.reflection, proposal);
        self.change.write(system, &self.ledger, None, work).await
    }
}

/// Repair what a crash left, from the journal.
#[derive(clap::Args)]
pub struct Rebuild<S: LedgerStyle> {
    #[command(flatten)]
    ledger: S::LedgerFlag,

    #[command(flatten)]
    expected_revision: ExpectedRevisionFlag,

    #[command(flatten)]
    json: S::JsonFlag,
}

impl<S: LedgerStyle> Command for Rebuild<S> {
    const NAME: &str = "rebuild";
    const EXAMPLE: &str = "--ledger $LEDGER";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let target = WriteTarget {
            named: S::named(&self.ledger),
            expected_revision: self.expected_revision.number,
        };
        let revision = ledger::rebuild(system, target).await?;
        Ok(Reply::json(&json!({"rebuilt": true, "revision": revision})))
    }
}

/// The flags with which every change ends.
#[derive(clap::Args)]
struct ChangeFlags<S: LedgerStyle> {
    #[command(flatten)]
    input: InputFlag,

    #[command(flatten)]
    expected_revision: ExpectedRevisionFlag,

    #[command(flatten)]
    json: S::JsonFlag,
}

impl<S: LedgerStyle> ChangeFlags<S> {
    fn decode_input<T: DeserializeOwned>(&self, system: &System<'_>) -> Result<T> {
        let input = system.input_object(&self.input.file)?;
        Ok(S::decode(&input).map_err(|problem| problem.within("--input"))?)
    }

    /// Has `work` change the ledger, and answers. `node` is the node that the change is about, if any.
    async fn write(
        &self,
        system: &System<'_>,
        ledger: &S::LedgerFlag,
        node: Option<&NodeId>,
        work: impl FnOnce(&mut LedgerDraft<'_>) -> Result<(), Invalid>,
    ) -> Result<Reply> {
        let target = WriteTarget {
            named: S::named(ledger),
            expected_revision: self.expected_revision.number,
        };
        let report = ledger::write(system, target, work).await?;
        Ok(S::write_reply(report, node, target.named, &self.json))
    }
}
