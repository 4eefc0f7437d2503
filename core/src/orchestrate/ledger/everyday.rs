//! The everyday steps. Each is a few of the protocol's own, so it passes the same gates and stores the same records.

use super::{
    AttachmentKind, ControllerRecheck, LedgerDraft, ModelChoice, Node, NodeState, OneLine, Tokens, Transition,
};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, is_blank};
use crate::base::json::{self, Value, json};
use crate::require;

/// The worker of record for what nobody was sent to do.
pub const CONTROLLER: &str = "controller";

/// A worker's report as an attachment: JSON as it is, and any other text as `{"text": …}`.
pub fn parse_report(bytes: &[u8]) -> Result<Value, Invalid> {
    let text = json::utf8(bytes)?.replace("\r\n", "\n");
    let text = text.trim();
    require!(!is_blank(text), "the report is empty");
    match json::parse(bytes) {
        Ok(json) if !json.is_null() => Ok(json),
        _ => Ok(text_report(text)),
    }
}

/// Plain text as a report.
pub(super) fn text_report(text: &str) -> Value {
    json!({"text": text})
}

impl LedgerDraft<'_> {
    /// Records that `worker` was sent to a node. What `choice` leaves open comes from the last attempt, or the plan.
    pub fn start(&mut self, id: &str, worker: &OneLine, choice: ModelChoice) -> Result<(), Invalid> {
        let node = self.ledger.live_node(id)?;
        let dispatch = self.dispatch_for(node, worker, choice)?;
        self.dispatch(id, dispatch)
    }

    /// Attaches a worker's report, then passes the node if no more is asked of it.
    pub fn deliver(&mut self, id: &str, report: &Value, tokens: Option<Tokens>) -> Result<(), Invalid> {
        let node = self.ledger.live_node(id)?;
        self.ledger.expect_unblocked(node)?;
        self.attach(id, AttachmentKind::Report, report)?;
        self.pass_or_await_verification(id, tokens)
    }

    /// Records that the controller has checked all the node's outputs, and passes it.
    pub fn recheck(&mut self, id: &str) -> Result<(), Invalid> {
        let node = self.ledger.live_node(id)?;
        require!(
            !node.needs_evidence(),
            "`{id}` needs independent_evidence, for which a recheck is no substitute",
            hint = "use `verify run`"
        );
        let record = ControllerRecheck::new(node, self.ledger.contract_digest, &self.files, self.now)?;
        let proof = self.attach(id, AttachmentKind::Report, &json::to_value(&record))?;
        self.pass(id, Some(proof), None)
    }

    /// Fails a node. Its `report`, or else the `reason`, is attached for a retry to cite.
    pub fn fail(
        &mut self,
        id: &str,
        reason: &str,
        report: Option<&Value>,
        tokens: Option<Tokens>,
    ) -> Result<(), Invalid> {
        self.ensure_dispatched(id)?;
        self.attach(id, AttachmentKind::Report, report.unwrap_or(&text_report(reason)))?;
        self.update_with_cost(id, Transition::to(NodeState::Failed).because(reason), tokens)
    }

    /// Passes a node on the outputs that it has, or leaves it awaiting the verification that it lacks.
    pub(super) fn pass_or_await_verification(&mut self, id: &str, tokens: Option<Tokens>) -> Result<(), Invalid> {
        let node = self.ledger.node(id)?;
        if !node.must_cite_proof() {
            return self.pass(id, None, tokens);
        }
        let mut digests = node.evidence.iter().map(|attachment| attachment.digest);
        let latest_admitted = digests.rfind(|digest| self.gate().admit(node, Some(*digest)).is_ok());
        match latest_admitted {
            Some(proof) => self.pass(id, Some(proof), tokens),
            None => self.update_with_cost(id, Transition::to(NodeState::AwaitingVerification), tokens),
        }
    }

    /// Passes a node on the attachment with the digest `proof`, if its gate allows.
    pub(super) fn pass(&mut self, id: &str, proof: Option<Digest>, tokens: Option<Tokens>) -> Result<(), Invalid> {
        let mut transition = Transition::to(NodeState::Passed);
        transition.verification_ref = json::to_value(&proof);
        self.update_with_cost(id, transition, tokens)
    }

    /// Moves a node on, with the tokens and the time that it took.
    pub(super) fn update_with_cost(
        &mut self,
        id: &str,
        mut transition: Transition,
        tokens: Option<Tokens>,
    ) -> Result<(), Invalid> {
        // The move overwrites the checkpoint that marks an unstarted retry, so a dispatch must say so first.
        if self.ledger.unstarted_retry(self.ledger.node(id)?).is_some() {
            self.ensure_dispatched(id)?;
        }
        transition.tokens = tokens.map(Some);
        transition.duration_ms = self.time_since_start(self.ledger.node(id)?).map(Some);
        self.update(id, transition)
    }

    /// Dispatches a node to the controller if nobody was sent to it. Only a dispatch can be retried, or be a retry.
    pub(super) fn ensure_dispatched(&mut self, id: &str) -> Result<(), Invalid> {
        let node = self.ledger.live_node(id)?;
        if node.dispatch.is_some() {
            return Ok(());
        }
        let dispatch = self.dispatch_for(node, CONTROLLER, ModelChoice::default())?;
        if node.state != NodeState::Pending {
            self.update(id, Transition::to(NodeState::Pending))?;
        }
        self.dispatch(id, dispatch)
    }

    /// The milliseconds for which a node has been running, if they are known and it has no duration yet.
    fn time_since_start(&self, node: &Node) -> Option<AtLeast<0>> {
        // After an `update`, `updated_at` is no longer the time of its start.
        if node.state != NodeState::Running || node.duration_ms.is_some() || node.was_updated_since_dispatch() {
            return None;
        }
        let elapsed_ms = self.now.millis() - node.updated_at.millis();
        if elapsed_ms <= 0 {
            return None;
        }
        AtLeast::new(elapsed_ms.unsigned_abs())
    }
}
