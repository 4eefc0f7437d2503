//! The rules of every write. Each step sees the ones before it, and nothing is stored until all have been allowed.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::change::{LedgerChange, StateChange, TargetState};
use super::gate::NodeGate;
use super::recorded::given;
use super::{
    Attachment, AttachmentKind, Dispatch, Edge, Ledger, LedgerPlan, LedgerUpdate, LoopResult, NewBatch, NewNode, Node,
    NodeState, Tokens,
};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, word};
use crate::base::folder::Folder;
use crate::base::id::Id;
use crate::base::json::MAX_SAFE_INTEGER;
use crate::base::json::{self, Value};
use crate::base::path::SafePath;
use crate::base::time::Timestamp;
use crate::protocol::contract::Contract;
use crate::{invalid, require};

/// A ledger as one command is changing it. After a refusal it must be thrown away.
pub struct LedgerDraft<'a> {
    pub(super) ledger: Ledger,
    pub(super) contract: Contract,
    pub(super) files: DraftFolder<'a>,
    pub(super) now: Timestamp,
    pub(super) new_id: NewId<'a>,
    /// Decoded once, since one command may dispatch every node of it.
    plan: OnceCell<Result<Option<LedgerPlan>, Invalid>>,
    changes: Vec<LedgerChange>,
}

pub type NewId<'a> = Box<dyn Fn() -> Id + 'a>;

/// What to store: first the files, by their paths in the ledger's folder, then the event.
pub struct PendingWrite {
    pub files: BTreeMap<String, String>,
    pub update: LedgerUpdate,
    pub at: Timestamp,
}

/// The input of `update`.
#[derive(Clone, Debug, Deserialize)]
pub struct Transition {
    pub state: NodeState,
    /// Read only for `passed`.
    #[serde(default)]
    pub verification_ref: Value,
    #[serde(default)]
    pub checkpoint: Value,
    #[serde(default)]
    pub reason: Value,
    /// If it is absent the old figure stays, and so for the duration.
    #[serde(default, deserialize_with = "given")]
    pub tokens: Option<Option<Tokens>>,
    #[serde(default, deserialize_with = "given")]
    pub duration_ms: Option<Option<AtLeast<0>>>,
}

/// The ledger's folder as it will be.
pub(super) struct DraftFolder<'a> {
    stored: &'a dyn Folder,
    added: BTreeMap<String, String>,
}

impl<'a> LedgerDraft<'a> {
    pub fn open(ledger: &Ledger, folder: &'a dyn Folder, now: Timestamp, new_id: NewId<'a>) -> Result<Self, Invalid> {
        ledger.expect_open()?;
        Ok(Self::under(ledger.contract(folder)?, ledger, folder, now, new_id))
    }

    /// For a ledger that was begun under `contract` just now, and has no files yet.
    pub fn under(
        contract: Contract,
        ledger: &Ledger,
        folder: &'a dyn Folder,
        now: Timestamp,
        new_id: NewId<'a>,
    ) -> Self {
        let files = DraftFolder {
            stored: folder,
            added: BTreeMap::new(),
        };
        Self {
            ledger: ledger.clone(),
            contract,
            files,
            now,
            new_id,
            plan: OnceCell::new(),
            changes: Vec::new(),
        }
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub fn add_node(&mut self, new: NewNode) -> Result<(), Invalid> {
        require!(
            !self.ledger.nodes.contains_key(&new.node_id),
            "node_id `{}` is taken; choose another",
            new.node_id
        );
        new.check(&self.contract)?;
        self.make(LedgerChange::NodeAdded(Box::new(new)))
    }

    pub fn add_edge(&mut self, edge: Edge) -> Result<(), Invalid> {
        self.ledger.check_edge(&edge)?;
        self.make(LedgerChange::EdgeAdded(edge))
    }

    pub fn dispatch(&mut self, id: &str, dispatch: Dispatch) -> Result<(), Invalid> {
        let node = self.ledger.node(id)?;
        dispatch.check()?;
        let worker = node
            .dispatched()
            .map(|it| format!(" ({} was sent to it)", it.worker_id))
            .unwrap_or_default();
        require!(
            node.state == NodeState::Pending,
            "`{id}` is {}{worker}; only a pending node can start",
            word(&node.state)
        );
        self.ledger.expect_unblocked(node)?;
        dispatch.check_lineage(&self.ledger)?;
        self.make(LedgerChange::NodeDispatched(node.node_id.clone(), Box::new(dispatch)))
    }

    /// Returns the digest by which the attachment is cited.
    pub fn attach(&mut self, id: &str, kind: AttachmentKind, value: &Value) -> Result<Digest, Invalid> {
        let node = self.ledger.node(id)?;
        self.gate().check_attachment(node, kind, value)?;
        let attachment = Attachment::new(&(self.new_id)(), node.node_id.clone(), kind, value);
        let digest = attachment.digest;
        self.files.add(&attachment.path, value);
        self.make(LedgerChange::AttachmentAdded(attachment)).map(|()| digest)
    }

    pub fn update(&mut self, id: &str, transition: Transition) -> Result<(), Invalid> {
        let node = self.ledger.node(id)?;
        let Transition {
            state,
            verification_ref,
            checkpoint,
            reason,
            tokens,
            duration_ms,
        } = transition;
        let to = self.target(node, state, &verification_ref)?;
        if let Some(Some(tokens)) = tokens {
            let others = self.ledger.nodes.values().filter(|other| other.node_id != node.node_id);
            let total = others
                .filter_map(Node::tokens_used)
                .fold(tokens.total(), u64::saturating_add);
            require!(
                total <= MAX_SAFE_INTEGER,
                "tokens would take the ledger's total past {MAX_SAFE_INTEGER}"
            );
        }
        let step = StateChange {
            to,
            checkpoint,
            reason,
            tokens,
            duration_ms,
        };
        self.make(LedgerChange::NodeMoved(node.node_id.clone(), Box::new(step)))
    }

    pub fn begin_batch(&mut self, new: NewBatch) -> Result<(), Invalid> {
        let id: &str = &new.batch_id;
        require!(
            !self.ledger.batches.contains_key(id),
            "batch_id `{id}` is taken; choose another"
        );
        self.make(LedgerChange::BatchInitialized(new))
    }

    pub fn record_loop(&mut self, batch: &str, result: LoopResult) -> Result<(), Invalid> {
        self.ledger.batch(batch)?.check(&result)?;
        self.make(LedgerChange::BatchRecorded(batch.to_owned(), Box::new(result)))
    }

    pub fn finish(self) -> PendingWrite {
        PendingWrite {
            files: self.files.added,
            update: LedgerUpdate(self.changes),
            at: self.now,
        }
    }

    /// The plan from which the contract was made, if there was one.
    pub(super) fn plan(&self) -> Result<Option<&LedgerPlan>, Invalid> {
        self.plan
            .get_or_init(|| LedgerPlan::of(&self.contract))
            .as_ref()
            .map(Option::as_ref)
            .map_err(Invalid::clone)
    }

    pub(super) fn gate(&self) -> NodeGate<'_> {
        NodeGate::new(&self.ledger, Some(&self.contract), &self.files)
    }

    pub(super) fn make(&mut self, change: LedgerChange) -> Result<(), Invalid> {
        self.ledger.carry_out(change.clone(), self.now)?;
        self.changes.push(change);
        Ok(())
    }

    fn target(&self, node: &Node, state: NodeState, proof: &Value) -> Result<TargetState, Invalid> {
        let id = &node.node_id;
        require!(
            !node.state.is_terminal() || state == node.state,
            "`{id}` is {}, and that state is final; further work needs a new node",
            word(&node.state)
        );
        match state {
            NodeState::Pending if node.dispatch.is_some() => {
                Err(invalid!("state cannot be pending: `{id}` was dispatched"))
            }
            NodeState::Running if node.dispatch.is_none() => {
                Err(invalid!("state cannot be running until `{id}` is dispatched"))
            }
            NodeState::Pending => Ok(TargetState::Pending),
            NodeState::Running => Ok(TargetState::Running),
            NodeState::Blocked => Ok(TargetState::Blocked),
            NodeState::AwaitingVerification => Ok(TargetState::AwaitingVerification),
            NodeState::Failed => Ok(TargetState::Failed),
            NodeState::Cancelled => Ok(TargetState::Cancelled),
            NodeState::Passed => {
                let proof = json::decode(proof).map_err(|problem| problem.within("verification_ref"))?;
                self.gate().admit(node, proof).map(TargetState::Passed)
            }
        }
    }
}

impl From<NodeState> for Transition {
    fn from(state: NodeState) -> Self {
        let (verification_ref, checkpoint, reason) = Default::default();
        Self {
            state,
            verification_ref,
            checkpoint,
            reason,
            tokens: None,
            duration_ms: None,
        }
    }
}

impl DraftFolder<'_> {
    pub fn add(&mut self, path: &str, value: &impl Serialize) {
        self.added.insert(path.to_owned(), json::pretty(value));
    }
}

impl Folder for DraftFolder<'_> {
    fn read(&self, path: &SafePath) -> Result<Vec<u8>, Invalid> {
        self.added
            .get(&**path)
            .map_or_else(|| self.stored.read(path), |text| Ok(text.clone().into_bytes()))
    }
}
