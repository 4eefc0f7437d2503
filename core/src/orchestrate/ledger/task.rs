//! Pieces of work as a person counts them: a node and its retries are one task.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde::Serialize;

use super::{Ledger, Node, NodeId, NodeState};
use crate::base::error::Invalid;
use crate::base::field::word;
use crate::invalid;

/// A node and its retries.
pub struct LedgerTask<'a> {
    /// The node that the task is named after.
    pub first: &'a Node,
    /// The attempt that speaks for the task: the one that made it good, or else the latest.
    pub current: &'a Node,
    /// Every attempt, in order.
    pub attempts: Vec<&'a Node>,
    pub step: TaskStep,
}

/// What is to be done about a task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case", tag = "step", content = "waits_for")]
pub enum TaskStep {
    /// Wait until these nodes have passed.
    Wait(Vec<NodeId>),
    /// Send a worker to it.
    Start,
    /// Hand in the worker's report.
    Deliver,
    /// Have the controller check its outputs.
    Recheck,
    /// Have it verified independently.
    Verify,
    /// Add the next attempt.
    Retry,
    /// Ask a person, since it cannot pass any more.
    Escalate,
    /// Leave it, since it is done.
    Nothing,
}

impl Ledger {
    /// The ledger's tasks, in the order in which they were added.
    pub fn tasks(&self) -> Vec<LedgerTask<'_>> {
        let mut by_attempt_id = HashMap::new();
        for node in self.nodes.values() {
            if let Some(dispatch) = node.dispatched() {
                by_attempt_id.insert(&*dispatch.attempt_id, node);
            }
        }

        let mut by_first_node: IndexMap<&NodeId, (&Node, Vec<&Node>)> = IndexMap::new();
        for node in self.nodes.values() {
            let first = self.first_attempt(node, &by_attempt_id);
            let (_, attempts) = by_first_node.entry(&first.node_id).or_insert((first, Vec::new()));
            attempts.push(node);
        }

        let satisfied = self.satisfied();
        by_first_node
            .into_values()
            .map(|(first, attempts)| LedgerTask::new(first, attempts, &satisfied))
            .collect()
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
        let mut tasks = self.tasks().into_iter();
        tasks.find(|task| task.attempts.iter().any(|attempt| attempt.node_id == node.node_id))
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

    /// The node of that id, if it has not ended. If it has, the refusal names the retry that was probably meant.
    pub fn live_node(&self, id: &str) -> Result<&Node, Invalid> {
        let node = self.node(id)?;
        if !node.state.is_terminal() {
            return Ok(node);
        }
        let refusal = invalid!("`{id}` is {}, and that is final", word(&node.state));
        if let Some(task) = self.task_of(node)
            && task.current.node_id != node.node_id
        {
            return Err(refusal.with_hint(format_args!("its retry is `{}`", task.current.node_id)));
        }
        Err(refusal)
    }

    /// Follows the retries back from `node` to the attempt with which they began.
    fn first_attempt<'a>(&'a self, node: &'a Node, by_attempt_id: &HashMap<&str, &'a Node>) -> &'a Node {
        let mut first = node;
        // The limit matters only in a damaged ledger, whose retries could form a ring.
        for _ in 1..self.nodes.len() {
            match self.previous_attempt(first, by_attempt_id) {
                Some(previous) => first = previous,
                None => break,
            }
        }
        first
    }

    fn previous_attempt<'a>(&'a self, node: &Node, by_attempt_id: &HashMap<&str, &'a Node>) -> Option<&'a Node> {
        match node.dispatched() {
            Some(dispatch) => by_attempt_id.get(dispatch.previous_attempt_id.as_deref()?).copied(),
            None => self.unstarted_retry(node).map(|retry| retry.failed),
        }
    }
}

impl<'a> LedgerTask<'a> {
    fn new(first: &'a Node, mut attempts: Vec<&'a Node>, satisfied: &HashSet<&str>) -> Self {
        // A retry that has not started has no number yet, and comes last.
        attempts.sort_by_key(|node| node.dispatched().map_or(u64::MAX, |dispatch| dispatch.attempt.get()));

        let is_done = satisfied.contains(&*first.node_id);
        let current = if is_done {
            attempts.iter().rfind(|node| node.state == NodeState::Passed)
        } else {
            attempts.last()
        };
        let current = current.copied().unwrap_or(first);
        let step = if is_done {
            TaskStep::Nothing
        } else {
            next_step(current, satisfied)
        };
        Self {
            first,
            current,
            attempts,
            step,
        }
    }
}

/// What the latest attempt at a task that is not done needs next.
fn next_step(node: &Node, satisfied: &HashSet<&str>) -> TaskStep {
    let awaited = node.awaited(satisfied);
    if !node.state.is_terminal() && !awaited.is_empty() {
        return TaskStep::Wait(awaited);
    }
    let has_attempts_left = node
        .dispatched()
        .is_some_and(|dispatch| dispatch.attempt < dispatch.max_attempts);
    match node.state {
        NodeState::Pending => TaskStep::Start,
        NodeState::AwaitingVerification if node.needs_evidence() => TaskStep::Verify,
        NodeState::AwaitingVerification if !node.stable_outputs.is_empty() => TaskStep::Recheck,
        NodeState::Running | NodeState::Blocked | NodeState::AwaitingVerification => TaskStep::Deliver,
        NodeState::Failed if has_attempts_left => TaskStep::Retry,
        // A pass leaves its task undone if it was a retry that was promised another kind of proof.
        NodeState::Passed | NodeState::Failed | NodeState::Cancelled => TaskStep::Escalate,
    }
}
