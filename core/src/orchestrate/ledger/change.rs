//! The events of a ledger's journal. Each holds only what changed, and was checked before it was written.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::gate::Admission;
use super::recorded::given;
use super::{
    Attachment, AttachmentKind, Batch, Closure, ClosureKind, Dispatch, Edge, Ledger, LoopResult, NewBatch, NewNode,
    Node, NodeId, NodeState, Recorded, Tokens,
};
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, NonBlank, word};
use crate::base::journal::Journaled;
use crate::base::json::Value;
use crate::base::time::Timestamp;
use crate::invalid;
use crate::protocol::reflection::{ProposalRef, ReflectionRef};

/// All that one command changed. It is one line of the journal, so it is stored whole or not at all.
#[derive(Serialize, Deserialize)]
pub struct LedgerUpdate(pub(super) Vec<LedgerChange>);

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum LedgerChange {
    NodeAdded(Box<NewNode>),
    EdgeAdded(Edge),
    NodeDispatched(NodeId, Box<Dispatch>),
    AttachmentAdded(Attachment),
    NodeMoved(NodeId, Box<StateChange>),
    BatchInitialized(NewBatch),
    BatchRecorded(String, Box<LoopResult>),
    ReflectionRecorded(ReflectionRef),
    ImprovementProposed(ProposalRef),
    Ended(Closure),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct StateChange {
    pub to: TargetState,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub checkpoint: Value,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub reason: Value,
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Option<Tokens>>,
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<Option<AtLeast<0>>>,
}

/// A [`NodeState`], but for the one that cannot be named without the gate's leave.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum TargetState {
    Pending,
    Running,
    Blocked,
    AwaitingVerification,
    Passed(Admission),
    Failed,
    Cancelled,
}

impl LedgerUpdate {
    /// Gives a ledger up. That claims nothing, so it needs neither the contract nor the installation that began it.
    pub fn abandon(ledger: &Ledger, reason: &NonBlank) -> Result<Self, Invalid> {
        ledger.expect_open()?;
        Ok(Self(vec![LedgerChange::Ended(Closure {
            state: ClosureKind::Abandoned,
            reason: Some(reason.to_string()),
        })]))
    }

    /// Each change in a few words, but for a move to `pending` that only prepares another change.
    pub fn in_words(&self) -> Vec<String> {
        let is_news = |change: &&LedgerChange| match change {
            LedgerChange::NodeMoved(_, step) => self.0.len() == 1 || step.to.state() != NodeState::Pending,
            _ => true,
        };
        self.0.iter().filter(is_news).map(LedgerChange::to_string).collect()
    }
}

impl Journaled for Ledger {
    type Update = LedgerUpdate;

    fn apply(&mut self, update: LedgerUpdate, revision: u64, at: Timestamp) -> Result<(), Invalid> {
        (self.revision, self.updated_at) = (revision, at);
        update.0.into_iter().try_for_each(|change| self.carry_out(change, at))
    }

    fn kind(&self, update: &LedgerUpdate) -> String {
        let kind = match update.0.last() {
            None => "nothing",
            Some(LedgerChange::NodeAdded(_)) => "node_added",
            Some(LedgerChange::EdgeAdded(_)) => "edge_added",
            Some(LedgerChange::NodeDispatched(..)) => "node_dispatched",
            Some(LedgerChange::AttachmentAdded(_)) => "attachment_added",
            Some(LedgerChange::NodeMoved(_, step)) => return format!("node_{}", word(&step.to.state())),
            Some(LedgerChange::BatchInitialized(_)) => "batch_initialized",
            Some(LedgerChange::BatchRecorded(..)) => "batch_recorded",
            Some(LedgerChange::ReflectionRecorded(_)) => "reflection_recorded",
            Some(LedgerChange::ImprovementProposed(_)) => "improvement_proposed",
            Some(LedgerChange::Ended(closure)) => return word(&closure.state),
        };
        kind.to_owned()
    }
}

impl Ledger {
    pub(super) fn carry_out(&mut self, change: LedgerChange, at: Timestamp) -> Result<(), Invalid> {
        match change {
            LedgerChange::NodeAdded(new) => drop(self.nodes.insert(new.node_id.clone(), Node::new(*new, at))),
            LedgerChange::EdgeAdded(edge) => {
                let dependencies = &mut self.node_mut(&edge.to)?.dependencies;
                if !dependencies.contains(&edge.from) {
                    dependencies.push(edge.from.clone());
                }
                self.edges.push(edge);
            }
            LedgerChange::NodeDispatched(id, dispatch) => {
                let node = self.node_mut(&id)?;
                (node.state, node.dispatch, node.updated_at) =
                    (NodeState::Running, Some(Recorded::Sound(dispatch)), at);
            }
            LedgerChange::AttachmentAdded(attachment) => {
                self.node_mut(&attachment.node_id)?.receive(&attachment);
                self.attachments.push(attachment);
            }
            LedgerChange::NodeMoved(id, step) => self.node_mut(&id)?.take(*step, at),
            LedgerChange::BatchInitialized(new) => {
                drop(self.batches.insert(new.batch_id.to_string(), Batch::new(new, at)))
            }
            LedgerChange::BatchRecorded(id, result) => {
                self.batches
                    .get_mut(&id)
                    .ok_or_else(|| invalid!("there is no batch `{id}`"))?
                    .record(*result, at);
            }
            LedgerChange::ReflectionRecorded(listed) => self.reflection_refs.push(listed),
            LedgerChange::ImprovementProposed(listed) => self.improvement_proposal_refs.push(listed),
            LedgerChange::Ended(closure) => self.lifecycle = Some(closure),
        }
        Ok(())
    }

    fn node_mut(&mut self, id: &NodeId) -> Result<&mut Node, Invalid> {
        self.nodes
            .get_mut(id)
            .ok_or_else(|| invalid!("there is no node `{id}`"))
    }
}

impl Node {
    fn receive(&mut self, attachment: &Attachment) {
        if attachment.kind.is_stable_output() {
            self.stable_outputs.push(attachment.clone());
        }
        if attachment.kind == AttachmentKind::Evidence {
            self.evidence.push(attachment.clone());
        }
    }

    fn take(&mut self, step: StateChange, at: Timestamp) {
        (self.state, self.updated_at) = (step.to.state(), at);
        (self.checkpoint, self.reason) = (Some(step.checkpoint), Some(step.reason));
        if let TargetState::Passed(admission) = step.to {
            let (requirement, proof) = admission.into_parts();
            (self.verification_assurance, self.verification_ref) = (requirement.into(), proof.map(Recorded::Sound));
        }
        if let Some(tokens) = step.tokens {
            self.tokens = tokens.map(Recorded::Sound);
        }
        if let Some(duration) = step.duration_ms {
            self.duration_ms = duration.map(Recorded::Sound);
        }
    }
}

impl TargetState {
    fn state(self) -> NodeState {
        match self {
            Self::Pending => NodeState::Pending,
            Self::Running => NodeState::Running,
            Self::Blocked => NodeState::Blocked,
            Self::AwaitingVerification => NodeState::AwaitingVerification,
            Self::Passed(_) => NodeState::Passed,
            Self::Failed => NodeState::Failed,
            Self::Cancelled => NodeState::Cancelled,
        }
    }
}

impl fmt::Display for LedgerChange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NodeAdded(new) => write!(formatter, "{} added", new.node_id),
            Self::EdgeAdded(Edge { from, to, .. }) => write!(formatter, "{to} waits for {from}"),
            Self::NodeDispatched(id, dispatch) => write!(formatter, "{id} started by {}", dispatch.worker_id),
            Self::AttachmentAdded(it) => write!(formatter, "{} attached to {}", word(&it.kind), it.node_id),
            Self::NodeMoved(id, step) => write!(formatter, "{id} {}", word(&step.to.state()).replace('_', " ")),
            Self::BatchInitialized(new) => write!(formatter, "batch {} begun", new.batch_id),
            Self::BatchRecorded(id, result) => write!(formatter, "{} recorded in batch {id}", result.loop_id),
            Self::ReflectionRecorded(listed) => write!(formatter, "reflection {} recorded", listed.reflection_id),
            Self::ImprovementProposed(listed) => write!(formatter, "proposal {} recorded", listed.proposal_id),
            Self::Ended(closure) => formatter.write_str(&word(&closure.state)),
        }
    }
}
