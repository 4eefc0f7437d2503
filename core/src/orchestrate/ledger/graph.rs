//! The graph: which node waits for which.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Ledger, Node, NodeId, NodeState};
use crate::base::error::Invalid;
use crate::base::terminal::some_of;
use crate::require;

/// An edge of the graph: `to` waits for `from`, whatever the kind.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    pub kind: EdgeKind,
}

crate::words! {
    /// A label for an edge. Both kinds are enforced alike.
    pub enum EdgeKind { Dependency, Barrier }
}

impl Ledger {
    /// The nodes that nobody need wait for: those that passed, and the failures that a retry of like proof made good.
    pub fn satisfied(&self) -> HashSet<&str> {
        let mut failed_by_attempt = HashMap::new();
        for node in self.nodes.values() {
            if node.state == NodeState::Failed
                && let Some(dispatch) = node.dispatched()
            {
                failed_by_attempt.insert(&*dispatch.attempt_id, node);
            }
        }

        let mut satisfied = HashSet::new();
        for passed in self.nodes.values().filter(|node| node.state == NodeState::Passed) {
            let mut node = passed;
            // The walk ends at a node that is known already, so even a ring of retries ends it.
            while satisfied.insert(&*node.node_id) {
                match failure_made_good_by(node, &failed_by_attempt) {
                    Some(failed) => node = failed,
                    None => break,
                }
            }
        }
        satisfied
    }

    /// The nodes that could start now.
    pub fn ready(&self) -> Vec<&Node> {
        if !self.is_open() {
            return Vec::new();
        }
        let satisfied = self.satisfied();
        let pending = self.nodes.values().filter(|node| node.state == NodeState::Pending);
        pending.filter(|node| node.awaited(&satisfied).is_empty()).collect()
    }

    /// The required nodes that are not satisfied.
    pub fn unfinished(&self) -> Vec<&Node> {
        let satisfied = self.satisfied();
        let required = self.nodes.values().filter(|node| node.required);
        required.filter(|node| !satisfied.contains(&*node.node_id)).collect()
    }

    /// Whether there is a required node, and every required node is satisfied.
    pub fn is_complete(&self) -> bool {
        self.nodes.values().any(|node| node.required) && self.unfinished().is_empty()
    }

    /// Refuses while `node` waits for another.
    pub(super) fn expect_unblocked(&self, node: &Node) -> Result<(), Invalid> {
        // This is the usual case, and it spares a walk over every node.
        if node.dependencies.iter().all(|id| self.has_passed(id)) {
            return Ok(());
        }
        let awaited = node.awaited(&self.satisfied());
        require!(
            awaited.is_empty(),
            "`{}` waits for dependencies that have not passed: {}",
            node.node_id,
            some_of(&awaited)
        );
        Ok(())
    }

    /// Checks that `edge` may be added.
    pub(super) fn check_edge(&self, edge: &Edge) -> Result<(), Invalid> {
        let Edge { from, to, .. } = edge;
        let earlier = self.node(from).map_err(|problem| problem.within("from"))?;
        let later = self.node(to).map_err(|problem| problem.within("to"))?;
        require!(
            from != to,
            "from and to are both `{from}`, but a node cannot wait for itself"
        );
        require!(
            !self.waits_for(earlier, to),
            "`{to}` cannot wait for `{from}`, which waits for it: that is a cycle"
        );
        if later.state == NodeState::Passed {
            require!(
                self.satisfied().contains(&**from),
                "to: `{to}` has passed, so it cannot wait for `{from}`, which has not"
            );
        }
        Ok(())
    }

    /// Whether the edges form a cycle. It takes away the edges of each node that none leads to, and sees what remains.
    pub(super) fn has_cycle(&self) -> bool {
        let mut outgoing: HashMap<&NodeId, Vec<&NodeId>> = HashMap::new();
        let mut incoming_count: HashMap<&NodeId, usize> = HashMap::new();
        for edge in &self.edges {
            outgoing.entry(&edge.from).or_default().push(&edge.to);
            *incoming_count.entry(&edge.to).or_default() += 1;
        }

        let mut sources: Vec<&NodeId> = outgoing.keys().copied().collect();
        sources.retain(|id| !incoming_count.contains_key(id));
        while let Some(source) = sources.pop() {
            for target in outgoing.remove(source).unwrap_or_default() {
                let count = incoming_count.entry(target).or_default();
                *count -= 1;
                if *count == 0 {
                    sources.push(target);
                }
            }
        }
        !outgoing.is_empty()
    }

    fn has_passed(&self, id: &NodeId) -> bool {
        self.nodes.get(id).is_some_and(|node| node.state == NodeState::Passed)
    }

    /// Whether `node` waits for `other`, directly or through further nodes.
    fn waits_for(&self, node: &Node, other: &NodeId) -> bool {
        // While a graph is built from its start nothing waits for `other` yet, which spares a search for each edge.
        if self.edges.iter().all(|edge| edge.from != *other) {
            return false;
        }
        let mut seen = HashSet::new();
        let mut unvisited = vec![node];
        while let Some(node) = unvisited.pop() {
            for id in &node.dependencies {
                if seen.insert(id) {
                    unvisited.extend(self.nodes.get(id));
                }
            }
        }
        seen.contains(other)
    }
}

impl Node {
    /// The node's dependencies that are not among the `satisfied`.
    pub(super) fn awaited(&self, satisfied: &HashSet<&str>) -> Vec<NodeId> {
        let open = self.dependencies.iter().filter(|id| !satisfied.contains::<str>(id));
        open.cloned().collect()
    }
}

/// The failed node that `retry` follows, unless the retry was promised another kind of proof.
fn failure_made_good_by<'a>(retry: &Node, failed_by_attempt: &HashMap<&str, &'a Node>) -> Option<&'a Node> {
    let previous_attempt = retry.dispatched()?.previous_attempt_id.as_deref()?;
    let failed = *failed_by_attempt.get(previous_attempt)?;
    (failed.requirement() == retry.requirement()).then_some(failed)
}
