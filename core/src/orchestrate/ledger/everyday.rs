//! The everyday steps. Each is a few of the protocol's own, so it passes the same gates and stores the same records.

use std::collections::HashSet;

use super::change::LedgerChange;
use super::task::AwaitedRetry;
use super::{
    AttachmentKind, Closure, ClosureKind, ControllerRecheck, Edge, FailureKind, LedgerDraft, LedgerReport, ModelChoice,
    NewNode, Node, NodeId, NodeState, OneLine, Tokens, Transition, VerificationRequirement,
};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, NonBlank, word};
use crate::base::json::{self, Value, json};
use crate::base::terminal::some_of;
use crate::{invalid, require};

/// The worker of record for what nobody was sent to do.
pub const CONTROLLER: &str = "controller";

/// A worker's report as an attachment: JSON as it is, and any other text as `{"text": …}`.
pub fn parse_report(bytes: &[u8]) -> Result<Value, Invalid> {
    let text = json::utf8(bytes)?;
    let text = text
        .replace("\r\n", "\n")
        .trim()
        .parse::<NonBlank>()
        .map_err(|_| invalid!("the report is empty"))?;
    Ok(json::parse(bytes)
        .ok()
        .filter(|json| !json.is_null())
        .unwrap_or_else(|| json!({"text": text})))
}

impl LedgerDraft<'_> {
    pub fn start(&mut self, id: &str, worker: &OneLine, choice: ModelChoice) -> Result<(), Invalid> {
        let dispatch = self.dispatch_for(self.ledger.live_node(id)?, worker, choice)?;
        self.dispatch(id, dispatch)
    }

    /// Attaches the report, then passes the node if no more is asked of it.
    pub fn deliver(&mut self, id: &str, report: &Value, tokens: Option<Tokens>) -> Result<(), Invalid> {
        self.ledger.expect_unblocked(self.ledger.live_node(id)?)?;
        self.attach(id, AttachmentKind::Report, report)?;
        self.settle(id, tokens)
    }

    /// Records that the controller has checked all the node's outputs, and passes it.
    pub fn recheck(&mut self, id: &str) -> Result<(), Invalid> {
        let node = self.ledger.live_node(id)?;
        require!(
            node.requirement() != Some(VerificationRequirement::IndependentEvidence),
            "`{id}` needs independent_evidence, for which a recheck is no substitute; use `verify run`"
        );
        let record = ControllerRecheck::of(node, self.ledger.contract_digest, &self.files, self.now)?;
        let proof = self.attach(id, AttachmentKind::Report, &json::to_value(&record))?;
        self.pass(id, Some(proof), None)
    }

    /// Attaches the report, or else the reason, as the account that a retry will cite.
    pub fn fail(
        &mut self,
        id: &str,
        reason: &str,
        report: Option<&Value>,
        tokens: Option<Tokens>,
    ) -> Result<(), Invalid> {
        self.take_up(id)?;
        self.attach(id, AttachmentKind::Report, report.unwrap_or(&json!({"text": reason})))?;
        self.conclude(
            id,
            Transition {
                reason: reason.into(),
                ..NodeState::Failed.into()
            },
            tokens,
        )
    }

    /// Adds the next attempt at a failed node, in its place in the graph, and returns its id.
    pub fn retry(&mut self, id: &str, failure_kind: FailureKind) -> Result<NodeId, Invalid> {
        let failed = self.ledger.node(id)?.clone();
        let retry_id = self.name_retry(&failed)?;
        if failed.failure_accounts().count() == 0 {
            let reason = failed
                .stated_reason()
                .unwrap_or_else(|| "It failed with no report".to_owned());
            self.attach(id, AttachmentKind::Report, &json!({"text": reason}))?;
        }
        let like_failed = json::with(json::to_value(&failed), json!({"node_id": retry_id}));
        self.add_node(json::decode::<NewNode>(&like_failed)?)?;
        let moved = |end: &NodeId| {
            if *end == failed.node_id {
                retry_id.clone()
            } else {
                end.clone()
            }
        };
        let touching = self
            .ledger
            .edges
            .iter()
            .filter(|edge| [&edge.from, &edge.to].contains(&&failed.node_id));
        let edges: Vec<_> = touching
            .map(|it| Edge {
                from: moved(&it.from),
                to: moved(&it.to),
                kind: it.kind,
            })
            .collect();
        edges.into_iter().try_for_each(|edge| self.add_edge(edge))?;
        let checkpoint = json::to_value(&AwaitedRetry {
            retry_of: failed.node_id,
            failure_kind,
        });
        self.update(
            &retry_id,
            Transition {
                checkpoint,
                ..NodeState::Pending.into()
            },
        )
        .map(|()| retry_id)
    }

    /// Freezes a ledger whose work is all done, on proof that still holds.
    pub fn close(&mut self) -> Result<(), Invalid> {
        let open: Vec<_> = self
            .ledger
            .unfinished()
            .iter()
            .map(|node| node.node_id.to_string())
            .collect();
        require!(
            open.is_empty(),
            "these required nodes have not passed: {}",
            some_of(&open)
        );
        require!(
            self.ledger.summary().completion_ready,
            "the ledger has no required node, so nothing is complete"
        );
        let report = LedgerReport::new(&self.ledger, &self.files)?;
        if let Some(doubt) = report.doubts.first() {
            return Err(invalid!("the pass of `{}` no longer holds: {}", doubt.node, doubt.why));
        }
        let uncovered = report
            .acceptance
            .iter()
            .filter(|item| item.is_assigned && item.rests_on.is_empty());
        let uncovered: Vec<_> = uncovered.map(|item| item.id.clone()).collect();
        require!(
            uncovered.is_empty(),
            "no node has passed for these acceptance items: {}",
            some_of(&uncovered)
        );
        // Its Evidence was made under a narrower contract, and another node's weaker proof does not make up for that.
        let passed = report
            .progress
            .iter()
            .filter(|task| task.required && task.state == NodeState::Passed);
        let passed: HashSet<_> = passed.map(|task| &task.task).collect();
        for item in &report.acceptance {
            if let Some(task) = item.outstanding.iter().find(|task| passed.contains(task)) {
                return Err(invalid!(
                    "the plan gave `{}` to `{task}`, but its Evidence leaves that item out",
                    item.id
                ));
            }
        }
        self.make(LedgerChange::Ended(Closure {
            state: ClosureKind::Closed,
            reason: None,
        }))
    }

    /// Passes a node on the outputs that it has, or leaves it awaiting the verification that it lacks.
    pub(super) fn settle(&mut self, id: &str, tokens: Option<Tokens>) -> Result<(), Invalid> {
        let node = self.ledger.node(id)?;
        if node.requirement() < Some(VerificationRequirement::ControllerRecheck) {
            return self.pass(id, None, tokens);
        }
        let mut evidence = node.evidence.iter().map(|entry| entry.digest);
        match evidence.rfind(|proof| self.gate().admit(node, Some(*proof)).is_ok()) {
            Some(proof) => self.pass(id, Some(proof), tokens),
            None => self.conclude(id, NodeState::AwaitingVerification.into(), tokens),
        }
    }

    pub(super) fn pass(&mut self, id: &str, proof: Option<Digest>, tokens: Option<Tokens>) -> Result<(), Invalid> {
        self.conclude(
            id,
            Transition {
                verification_ref: json::to_value(&proof),
                ..NodeState::Passed.into()
            },
            tokens,
        )
    }

    /// Moves a node on, with what it cost.
    pub(super) fn conclude(&mut self, id: &str, to: Transition, tokens: Option<Tokens>) -> Result<(), Invalid> {
        if self.ledger.awaited_retry(self.ledger.node(id)?).is_some() {
            self.take_up(id)?;
        }
        let node = self.ledger.node(id)?;
        // After an `update`, `updated_at` is no longer the time of its start.
        let ran_unbroken =
            node.state == NodeState::Running && node.duration_ms.is_none() && !node.was_updated_since_dispatch();
        let elapsed = u64::try_from(self.now.millis() - node.updated_at.millis()).ok();
        let duration = elapsed.filter(|ms| ran_unbroken && *ms > 0).and_then(AtLeast::new);
        self.update(
            id,
            Transition {
                tokens: tokens.map(Some),
                duration_ms: duration.map(Some),
                ..to
            },
        )
    }

    /// Puts a node that nobody was sent to down to the controller: only a dispatch can be retried, or be a retry.
    pub(super) fn take_up(&mut self, id: &str) -> Result<(), Invalid> {
        let node = self.ledger.live_node(id)?;
        if node.dispatch.is_some() {
            return Ok(());
        }
        let dispatch = self.dispatch_for(node, CONTROLLER, ModelChoice::default())?;
        if node.state != NodeState::Pending {
            self.update(id, NodeState::Pending.into())?;
        }
        self.dispatch(id, dispatch)
    }

    fn name_retry(&self, failed: &Node) -> Result<NodeId, Invalid> {
        let id = &failed.node_id;
        require!(
            failed.state == NodeState::Failed,
            "`{id}` is {}; only a failed node is retried",
            word(&failed.state)
        );
        let dispatch = failed
            .dispatched()
            .ok_or_else(|| invalid!("`{id}` was never started, so it has no attempt to retry"))?;
        let task = self
            .ledger
            .task_of(failed)
            .ok_or_else(|| invalid!("`{id}` belongs to no task"))?;
        require!(
            task.current.node_id == *id,
            "`{id}` was retried already, as `{}`",
            task.current.node_id
        );
        let (attempt, most) = (dispatch.attempt.get(), dispatch.max_attempts.get());
        require!(
            attempt < most,
            "`{id}` was attempt {attempt} of max_attempts {most}; a person must decide what follows"
        );
        let mut name = format!("{}.{}", task.first.node_id, attempt + 1);
        while self.ledger.nodes.contains_key(name.as_str()) {
            name.push('_');
        }
        name.parse()
    }
}
