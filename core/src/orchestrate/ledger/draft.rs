//! The draft through which every write goes, and the protocol's own steps.
//!
//! Each step sees the ones before it, and nothing is stored until all have been allowed.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use serde::Serialize;

use super::change::LedgerChange;
use super::gate::NodeGate;
use super::{
    Attachment, AttachmentKind, Dispatch, Edge, Ledger, LedgerPlan, LedgerUpdate, LoopResult, NewBatch, NewNode,
    NodeState,
};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::word;
use crate::base::folder::Folder;
use crate::base::id::Id;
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
    id_source: IdSource<'a>,
    /// The contract's plan. It is decoded once, since one command may dispatch every node of it.
    plan: OnceCell<Result<Option<LedgerPlan>, Invalid>>,
    changes: Vec<LedgerChange>,
}

/// A function that gives a new id at each call.
pub type IdSource<'a> = Box<dyn Fn() -> Id + 'a>;

/// What to store for a finished draft: first the files, by their paths in the ledger's folder, then the event.
pub struct PendingWrite {
    pub files: BTreeMap<String, String>,
    pub update: LedgerUpdate,
    pub at: Timestamp,
}

/// The ledger's folder as it will be once the draft is stored.
pub(super) struct DraftFolder<'a> {
    stored: &'a dyn Folder,
    added: BTreeMap<String, String>,
}

impl<'a> LedgerDraft<'a> {
    /// A draft of a stored ledger, if the ledger is open and its contract is intact.
    pub fn open(ledger: &Ledger, folder: &'a dyn Folder, now: Timestamp, ids: IdSource<'a>) -> Result<Self, Invalid> {
        ledger.expect_open()?;
        let contract = ledger.contract(folder)?;
        Ok(Self::with_contract(contract, ledger, folder, now, ids))
    }

    /// A draft of a ledger that was begun under `contract` just now, and has no files yet.
    pub fn with_contract(
        contract: Contract,
        ledger: &Ledger,
        folder: &'a dyn Folder,
        now: Timestamp,
        ids: IdSource<'a>,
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
            id_source: ids,
            plan: OnceCell::new(),
            changes: Vec::new(),
        }
    }

    /// The ledger, with the changes so far.
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// Adds a pending node.
    pub fn add_node(&mut self, new: NewNode) -> Result<(), Invalid> {
        let id = &new.node_id;
        require!(
            !self.ledger.nodes.contains_key(id),
            "node_id `{id}` is taken",
            hint = "choose another"
        );
        new.check(&self.contract)?;
        self.apply(LedgerChange::NodeAdded(Box::new(new)))
    }

    /// Makes one node wait for another.
    pub fn add_edge(&mut self, edge: Edge) -> Result<(), Invalid> {
        self.ledger.check_edge(&edge)?;
        self.apply(LedgerChange::EdgeAdded(edge))
    }

    /// Records who was sent to a pending node, which is then running.
    pub fn dispatch(&mut self, id: &str, dispatch: Dispatch) -> Result<(), Invalid> {
        let node = self.ledger.node(id)?;
        dispatch.check()?;
        if node.state != NodeState::Pending {
            let mut state = word(&node.state);
            if let Some(earlier) = node.dispatched() {
                state += &format!(" ({} was sent to it)", earlier.worker_id);
            }
            return Err(invalid!("`{id}` is {state}; only a pending node can start"));
        }
        self.ledger.expect_unblocked(node)?;
        dispatch.check_earlier_attempts(&self.ledger)?;
        self.apply(LedgerChange::NodeDispatched(node.node_id.clone(), Box::new(dispatch)))
    }

    /// Stores something that a node produced. Returns the digest by which it is cited.
    pub fn attach(&mut self, id: &str, kind: AttachmentKind, value: &Value) -> Result<Digest, Invalid> {
        let node = self.ledger.node(id)?;
        self.gate().check_attachment(node, kind, value)?;

        let attachment = Attachment::new(&self.new_id(), node.node_id.clone(), kind, value);
        let digest = attachment.digest;
        self.files.add(&attachment.path, value);
        self.apply(LedgerChange::AttachmentAdded(attachment))?;
        Ok(digest)
    }

    /// Adds a batch with no records.
    pub fn begin_batch(&mut self, new: NewBatch) -> Result<(), Invalid> {
        let id: &str = &new.batch_id;
        require!(
            !self.ledger.batches.contains_key(id),
            "batch_id `{id}` is taken",
            hint = "choose another"
        );
        self.apply(LedgerChange::BatchInitialized(new))
    }

    /// Records how one loop of a batch ended.
    pub fn record_loop(&mut self, batch: &str, result: LoopResult) -> Result<(), Invalid> {
        self.ledger.batch(batch)?.check(&result)?;
        self.apply(LedgerChange::BatchRecorded(batch.to_owned(), Box::new(result)))
    }

    /// Ends the draft, and returns what to store.
    pub fn finish(self) -> PendingWrite {
        PendingWrite {
            files: self.files.added,
            update: LedgerUpdate(self.changes),
            at: self.now,
        }
    }

    /// The plan from which the contract was made, if there was one.
    pub(super) fn plan(&self) -> Result<Option<&LedgerPlan>, Invalid> {
        match self.plan.get_or_init(|| LedgerPlan::from_contract(&self.contract)) {
            Ok(plan) => Ok(plan.as_ref()),
            Err(problem) => Err(problem.clone()),
        }
    }

    pub(super) fn gate(&self) -> NodeGate<'_> {
        NodeGate::new(&self.ledger, Some(&self.contract), &self.files)
    }

    pub(super) fn new_id(&self) -> Id {
        (self.id_source)()
    }

    /// Carries out a change that has been allowed, and keeps it for the journal.
    pub(super) fn apply(&mut self, change: LedgerChange) -> Result<(), Invalid> {
        self.ledger.apply_change(change.clone(), self.now)?;
        self.changes.push(change);
        Ok(())
    }
}

impl DraftFolder<'_> {
    /// Adds a file of indented JSON.
    pub fn add(&mut self, path: &str, value: &impl Serialize) {
        self.added.insert(path.to_owned(), json::pretty(value));
    }
}

impl Folder for DraftFolder<'_> {
    fn read(&self, path: &SafePath) -> Result<Vec<u8>, Invalid> {
        match self.added.get(&**path) {
            Some(text) => Ok(text.clone().into_bytes()),
            None => self.stored.read(path),
        }
    }
}
