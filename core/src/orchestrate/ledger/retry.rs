//! Retries: a failed node stays as it is, and a new node takes its place in the graph.

use serde::{Deserialize, Serialize};

use super::everyday::text_report;
use super::{AttachmentKind, Edge, FailureKind, Ledger, LedgerDraft, NewNode, Node, NodeId, NodeState, Transition};
use crate::base::error::Invalid;
use crate::base::field::word;
use crate::base::json::{self, json};
use crate::{invalid, require};

/// The failure that a retry was made to answer, while that retry has not started.
pub(super) struct UnstartedRetry<'a> {
    pub failed: &'a Node,
    pub failure_kind: FailureKind,
}

/// A retry's `checkpoint` until it starts. From then on its dispatch says the same.
#[derive(Serialize, Deserialize)]
struct RetryCheckpoint {
    retry_of: NodeId,
    failure_kind: FailureKind,
}

impl LedgerDraft<'_> {
    /// Adds the next attempt at a failed node, in its place in the graph, and returns its id.
    pub fn retry(&mut self, id: &str, failure_kind: FailureKind) -> Result<NodeId, Invalid> {
        let failed = self.ledger.node(id)?.clone();
        let retry_id = self.ledger.next_attempt_id(&failed)?;

        // The retry's dispatch will have to cite a report of the failure.
        if failed.failure_reports().next().is_none() {
            let reason = failed.stated_reason();
            let report = text_report(reason.as_deref().unwrap_or("It failed with no report"));
            self.attach(id, AttachmentKind::Report, &report)?;
        }

        // A node's JSON has every key of a new node's, and decoding it refuses what is unsound.
        let copy = json::with(json::to_value(&failed), json!({"node_id": retry_id}));
        self.add_node(json::decode::<NewNode>(&copy)?)?;
        for edge in self.ledger.edges_moved(&failed.node_id, &retry_id) {
            self.add_edge(edge)?;
        }

        let mut transition = Transition::to(NodeState::Pending);
        transition.checkpoint = json::to_value(&RetryCheckpoint {
            retry_of: failed.node_id,
            failure_kind,
        });
        self.update(&retry_id, transition)?;
        Ok(retry_id)
    }
}

impl Ledger {
    /// The failure that `node` was made to answer, if it is a retry that has not started yet.
    pub(super) fn unstarted_retry(&self, node: &Node) -> Option<UnstartedRetry<'_>> {
        let checkpoint = node.checkpoint.as_ref()?;
        if node.dispatch.is_some() || !checkpoint.is_object() {
            return None;
        }
        let checkpoint: RetryCheckpoint = json::decode(checkpoint).ok()?;
        let failed = self.nodes.get(&checkpoint.retry_of)?;
        if failed.state != NodeState::Failed {
            return None;
        }
        Some(UnstartedRetry {
            failed,
            failure_kind: checkpoint.failure_kind,
        })
    }

    /// The id for the node after `failed`, such as `api.2`, if there may be one.
    fn next_attempt_id(&self, failed: &Node) -> Result<NodeId, Invalid> {
        let id = &failed.node_id;
        require!(
            failed.state == NodeState::Failed,
            "`{id}` is {}; only a failed node is retried",
            word(&failed.state)
        );
        let Some(dispatch) = failed.dispatched() else {
            return Err(invalid!("`{id}` was never started, so it has no attempt to retry"));
        };
        let Some(task) = self.task_of(failed) else {
            return Err(invalid!("`{id}` belongs to no task"));
        };
        let current = &task.current.node_id;
        require!(current == id, "`{id}` was retried already, as `{current}`");

        let attempt = dispatch.attempt.get();
        let max_attempts = dispatch.max_attempts.get();
        require!(
            attempt < max_attempts,
            "`{id}` was attempt {attempt} of max_attempts {max_attempts}",
            hint = "a person must decide what follows"
        );

        let mut name = format!("{}.{}", task.first.node_id, attempt + 1);
        while self.nodes.contains_key(name.as_str()) {
            name.push('_');
        }
        name.parse()
    }

    /// Copies of the edges at the node `old`, with the node `new` in its place.
    fn edges_moved(&self, old: &NodeId, new: &NodeId) -> Vec<Edge> {
        let mut copies = Vec::new();
        for edge in self.edges.iter().filter(|edge| edge.from == *old || edge.to == *old) {
            let mut copy = edge.clone();
            if copy.from == *old {
                copy.from = new.clone();
            }
            if copy.to == *old {
                copy.to = new.clone();
            }
            copies.push(copy);
        }
        copies
    }
}

impl Node {
    /// Whether an `update` has touched the node, other than the one that marked it as a retry.
    pub(super) fn was_updated_since_dispatch(&self) -> bool {
        match &self.checkpoint {
            Some(checkpoint) => json::decode::<RetryCheckpoint>(checkpoint).is_err(),
            None => false,
        }
    }
}
