//! Pieces of work as a person counts them: a node and its retries are one task.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{FailureKind, Ledger, Node, NodeId, NodeState, VerificationRequirement};
use crate::base::error::Invalid;
use crate::base::field::word;
use crate::base::json;
use crate::invalid;

pub struct LedgerTask<'a> {
    /// The node that the task is named after.
    pub first: &'a Node,
    /// The attempt that speaks for it: the one that made it good, or else the latest.
    pub current: &'a Node,
    pub attempts: Vec<&'a Node>,
    pub step: TaskStep,
}

/// What is to be done about a task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case", tag = "step", content = "waits_for")]
pub enum TaskStep {
    Wait(Vec<NodeId>),
    Start,
    /// Hand in the worker's report.
    Deliver,
    Recheck,
    Verify,
    Retry,
    /// It cannot pass any more: a person must decide.
    Escalate,
    Nothing,
}

/// A retry's `checkpoint` until it starts. From then on its dispatch says the same.
#[derive(Serialize, Deserialize)]
pub(super) struct AwaitedRetry {
    pub retry_of: NodeId,
    pub failure_kind: FailureKind,
}

impl Ledger {
    /// In the order in which they were added.
    pub fn tasks(&self) -> Vec<LedgerTask<'_>> {
        let by_attempt: HashMap<&str, &Node> = self
            .nodes
            .values()
            .filter_map(|node| Some((&*node.dispatched()?.attempt_id, node)))
            .collect();
        let before = |node: &&Node| match node.dispatched() {
            Some(dispatch) => by_attempt.get(dispatch.previous_attempt_id.as_deref()?).copied(),
            None => self.awaited_retry(node).map(|(failed, _)| failed),
        };
        let mut lineages = IndexMap::<&NodeId, (&Node, Vec<&Node>)>::new();
        for node in self.nodes.values() {
            // The limit matters only in a damaged ledger, whose retries could form a ring.
            let first = std::iter::successors(Some(node), before)
                .take(self.nodes.len())
                .last()
                .unwrap_or(node);
            lineages
                .entry(&first.node_id)
                .or_insert((first, Vec::new()))
                .1
                .push(node);
        }
        let satisfied = self.satisfied();
        let tasks = lineages.into_values().map(|(first, mut attempts)| {
            attempts.sort_by_key(|node| node.dispatched().map_or(u64::MAX, |dispatch| dispatch.attempt.get()));
            let is_good = satisfied.contains(&*first.node_id);
            let speaks = |node: &&Node| !is_good || node.state == NodeState::Passed;
            let current = attempts.iter().copied().rfind(speaks).unwrap_or(first);
            let awaited: Vec<_> = current.awaited(&satisfied).cloned().collect();
            let step = match current.state {
                _ if is_good => TaskStep::Nothing,
                state if !state.is_terminal() && !awaited.is_empty() => TaskStep::Wait(awaited),
                _ => current.step(),
            };
            LedgerTask {
                first,
                current,
                attempts,
                step,
            }
        });
        tasks.collect()
    }

    /// The tasks about which something is still to be done. A ledger that has ended has none.
    pub fn open_tasks(&self) -> Vec<LedgerTask<'_>> {
        if !self.is_open() {
            return Vec::new();
        }
        let mut tasks = self.tasks();
        tasks.retain(|task| task.step != TaskStep::Nothing);
        tasks
    }

    /// The task of which `node` is an attempt.
    pub fn task_of(&self, node: &Node) -> Option<LedgerTask<'_>> {
        self.tasks()
            .into_iter()
            .find(|task| task.attempts.iter().any(|attempt| attempt.node_id == node.node_id))
    }

    /// The step that a node needs after it was handed in unverified or has failed, unless it has been retried.
    pub fn follow_up(&self, id: &str) -> Option<TaskStep> {
        let node = self.nodes.get(id)?;
        if !matches!(node.state, NodeState::AwaitingVerification | NodeState::Failed) {
            return None;
        }
        let task = self.task_of(node)?;
        (task.current.node_id == node.node_id).then_some(task.step)
    }

    /// A node that has not ended. If it has, the refusal names the retry that was probably meant.
    pub fn live_node(&self, id: &str) -> Result<&Node, Invalid> {
        let node = self.node(id)?;
        if !node.state.is_terminal() {
            return Ok(node);
        }
        let retry = self
            .task_of(node)
            .map(|task| &task.current.node_id)
            .filter(|current| ***current != *id);
        let hint = retry
            .map(|retry| format!("; its retry is `{retry}`"))
            .unwrap_or_default();
        Err(invalid!("`{id}` is {}, and that is final{hint}", word(&node.state)))
    }

    /// The failure that `node` was made to answer, if it has not started yet.
    pub(super) fn awaited_retry(&self, node: &Node) -> Option<(&Node, FailureKind)> {
        let checkpoint = node
            .checkpoint
            .as_ref()
            .filter(|it| node.dispatch.is_none() && it.is_object())?;
        let AwaitedRetry { retry_of, failure_kind } = json::decode(checkpoint).ok()?;
        Some((
            self.nodes
                .get(&retry_of)
                .filter(|failed| failed.state == NodeState::Failed)?,
            failure_kind,
        ))
    }
}

impl Node {
    pub(super) fn was_updated_since_dispatch(&self) -> bool {
        self.checkpoint
            .as_ref()
            .is_some_and(|checkpoint| json::decode::<AwaitedRetry>(checkpoint).is_err())
    }

    /// What it needs next, if it waits for no other node.
    pub fn step(&self) -> TaskStep {
        let has_attempts_left = self.dispatched().is_some_and(|it| it.attempt < it.max_attempts);
        match (self.state, self.requirement()) {
            (NodeState::Pending, _) => TaskStep::Start,
            (NodeState::AwaitingVerification, Some(VerificationRequirement::IndependentEvidence)) => TaskStep::Verify,
            (NodeState::AwaitingVerification, _) if !self.stable_outputs.is_empty() => TaskStep::Recheck,
            (NodeState::Running | NodeState::Blocked | NodeState::AwaitingVerification, _) => TaskStep::Deliver,
            (NodeState::Failed, _) if has_attempts_left => TaskStep::Retry,
            (NodeState::Passed | NodeState::Failed | NodeState::Cancelled, _) => TaskStep::Escalate,
        }
    }
}
