//! The events of a ledger's journal. Each holds only what changed, and was checked before it was written.
//!
//! The serde form of these types is a stored format.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::gate::Admission;
use super::recorded::nullable;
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

/// One change to a ledger.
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

/// A [`Transition`](super::Transition) that has been allowed.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct StateChange {
    pub to: TargetState,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub checkpoint: Value,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub reason: Value,
    #[serde(default, deserialize_with = "nullable", skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Option<Tokens>>,
    #[serde(default, deserialize_with = "nullable", skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<Option<AtLeast<0>>>,
}

/// A [`NodeState`] to move to. `Passed` cannot be written without the gate's [`Admission`].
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
        let closure = Closure {
            state: ClosureKind::Abandoned,
            reason: Some(reason.to_string()),
        };
        Ok(Self(vec![LedgerChange::Ended(closure)]))
    }

    /// Each change in a few words, but for a move to `pending` that only prepares another change.
    pub fn in_words(&self) -> Vec<String> {
        let has_several_changes = self.0.len() > 1;
        let mut words = Vec::new();
        for change in &self.0 {
            if !(has_several_changes && change.is_move_to_pending()) {
                words.push(change.to_string());
            }
        }
        words
    }
}

impl Journaled for Ledger {
    type Update = LedgerUpdate;

    fn apply(&mut self, update: LedgerUpdate, revision: u64, at: Timestamp) -> Result<(), Invalid> {
        self.revision = revision;
        self.updated_at = at;
        for change in update.0 {
            self.apply_change(change, at)?;
        }
        Ok(())
    }

    fn kind(&self, update: &LedgerUpdate) -> String {
        let kind = match update.0.last() {
            None => "nothing",
            Some(LedgerChange::NodeAdded(_)) => "node_added",
            Some(LedgerChange::EdgeAdded(_)) => "edge_added",
            Some(LedgerChange::NodeDispatched(..)) => "node_dispatched",
            Some(LedgerChange::AttachmentAdded(_)) => "attachment_added",
            Some(LedgerChange::NodeMoved(_, change)) => return format!("node_{}", word(&change.to.state())),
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
    /// Carries out a change. It asks no rule: it fails only if the change names something that is not there.
    pub(super) fn apply_change(&mut self, change: LedgerChange, at: Timestamp) -> Result<(), Invalid> {
        match change {
            LedgerChange::NodeAdded(new) => {
                self.nodes.insert(new.node_id.clone(), Node::new(*new, at));
            }
            LedgerChange::EdgeAdded(edge) => {
                let dependencies = &mut self.node_mut(&edge.to)?.dependencies;
                if !dependencies.contains(&edge.from) {
                    dependencies.push(edge.from.clone());
                }
                self.edges.push(edge);
            }
            LedgerChange::NodeDispatched(id, dispatch) => {
                let node = self.node_mut(&id)?;
                node.state = NodeState::Running;
                node.dispatch = Some(Recorded::Sound(dispatch));
                node.updated_at = at;
            }
            LedgerChange::AttachmentAdded(attachment) => {
                self.node_mut(&attachment.node_id)?.list_attachment(&attachment);
                self.attachments.push(attachment);
            }
            LedgerChange::NodeMoved(id, change) => self.node_mut(&id)?.change_state(*change, at),
            LedgerChange::BatchInitialized(new) => {
                self.batches.insert(new.batch_id.to_string(), Batch::new(new, at));
            }
            LedgerChange::BatchRecorded(id, result) => self.batch_mut(&id)?.record(*result, at),
            LedgerChange::ReflectionRecorded(reflection) => self.reflection_refs.push(reflection),
            LedgerChange::ImprovementProposed(proposal) => self.improvement_proposal_refs.push(proposal),
            LedgerChange::Ended(closure) => self.lifecycle = Some(closure),
        }
        Ok(())
    }

    fn node_mut(&mut self, id: &NodeId) -> Result<&mut Node, Invalid> {
        let node = self.nodes.get_mut(id);
        node.ok_or_else(|| invalid!("there is no node `{id}`"))
    }

    fn batch_mut(&mut self, id: &str) -> Result<&mut Batch, Invalid> {
        let batch = self.batches.get_mut(id);
        batch.ok_or_else(|| invalid!("there is no batch `{id}`"))
    }
}

impl Node {
    fn list_attachment(&mut self, attachment: &Attachment) {
        if attachment.kind.is_stable_output() {
            self.stable_outputs.push(attachment.clone());
        }
        if attachment.kind == AttachmentKind::Evidence {
            self.evidence.push(attachment.clone());
        }
    }

    fn change_state(&mut self, change: StateChange, at: Timestamp) {
        self.state = change.to.state();
        self.updated_at = at;
        self.checkpoint = Some(change.checkpoint);
        self.reason = Some(change.reason);
        if let TargetState::Passed(admission) = change.to {
            self.verification_assurance = admission.assurance();
            self.verification_ref = admission.proof().map(Recorded::Sound);
        }
        if let Some(tokens) = change.tokens {
            self.tokens = tokens.map(Recorded::Sound);
        }
        if let Some(duration) = change.duration_ms {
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

impl LedgerChange {
    fn is_move_to_pending(&self) -> bool {
        matches!(self, Self::NodeMoved(_, change) if change.to.state() == NodeState::Pending)
    }
}

impl fmt::Display for LedgerChange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NodeAdded(new) => write!(formatter, "{} added", new.node_id),
            Self::EdgeAdded(edge) => write!(formatter, "{} waits for {}", edge.to, edge.from),
            Self::NodeDispatched(id, dispatch) => write!(formatter, "{id} started by {}", dispatch.worker_id),
            Self::AttachmentAdded(added) => write!(formatter, "{} attached to {}", word(&added.kind), added.node_id),
            Self::NodeMoved(id, change) => write!(formatter, "{id} {}", word(&change.to.state()).replace('_', " ")),
            Self::BatchInitialized(new) => write!(formatter, "batch {} begun", new.batch_id),
            Self::BatchRecorded(id, result) => write!(formatter, "{} recorded in batch {id}", result.loop_id),
            Self::ReflectionRecorded(listed) => write!(formatter, "reflection {} recorded", listed.reflection_id),
            Self::ImprovementProposed(listed) => write!(formatter, "proposal {} recorded", listed.proposal_id),
            Self::Ended(closure) => formatter.write_str(&word(&closure.state)),
        }
    }
}
