//! Who waits for whom.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Ledger, Node, NodeId, NodeState};
use crate::base::error::Invalid;
use crate::base::terminal::some_of;
use crate::require;

/// `to` waits for `from`, whatever the kind.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    pub kind: EdgeKind,
}

crate::words! {
    pub enum EdgeKind { Dependency, Barrier }
}

impl Ledger {
    /// The nodes that nobody need wait for: those that passed, and the failures that a retry of like proof made good.
    pub fn satisfied(&self) -> HashSet<&str> {
        let failed = self.nodes.values().filter(|node| node.state == NodeState::Failed);
        let failed: HashMap<&str, &Node> = failed
            .filter_map(|it| Some((&*it.dispatched()?.attempt_id, it)))
            .collect();
        let retried_by = |retry: &Node| {
            let previous = *failed.get(retry.dispatched()?.previous_attempt_id.as_deref()?)?;
            (previous.requirement() == retry.requirement()).then_some(previous)
        };
        let mut satisfied = HashSet::new();
        for passed in self.nodes.values().filter(|node| node.state == NodeState::Passed) {
            let mut next = Some(passed);
            while let Some(node) = next.filter(|node| satisfied.insert(&*node.node_id)) {
                next = retried_by(node);
            }
        }
        satisfied
    }

    /// Refuses while `node` waits for another.
    pub(super) fn expect_unblocked(&self, node: &Node) -> Result<(), Invalid> {
        if node
            .dependencies
            .iter()
            .all(|id| self.nodes.get(id).is_some_and(|it| it.state == NodeState::Passed))
        {
            return Ok(());
        }
        let satisfied = self.satisfied();
        let open: Vec<_> = node.awaited(&satisfied).collect();
        require!(
            open.is_empty(),
            "`{}` waits for dependencies that have not passed: {}",
            node.node_id,
            some_of(&open)
        );
        Ok(())
    }

    pub(super) fn check_edge(&self, Edge { from, to, .. }: &Edge) -> Result<(), Invalid> {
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
        require!(
            later.state != NodeState::Passed || self.satisfied().contains(&**from),
            "to: `{to}` has passed, so it cannot wait for `{from}`, which has not"
        );
        Ok(())
    }

    fn waits_for(&self, node: &Node, other: &NodeId) -> bool {
        // So it is while a graph is built from its start, which spares a search for each edge.
        if self.edges.iter().all(|edge| edge.from != *other) {
            return false;
        }
        let (mut seen, mut unvisited) = (HashSet::new(), vec![node]);
        while let Some(node) = unvisited.pop() {
            unvisited.extend(
                node.dependencies
                    .iter()
                    .filter(|id| seen.insert(*id))
                    .filter_map(|id| self.nodes.get(id)),
            );
        }
        seen.contains(other)
    }

    /// Takes away the edges from each node that none leads to. What remains holds a cycle.
    pub(super) fn has_cycle(&self) -> bool {
        let (mut outgoing, mut incoming) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, usize>::new());
        for Edge { from, to, .. } in &self.edges {
            outgoing.entry(from).or_default().push(to);
            *incoming.entry(to).or_default() += 1;
        }
        let mut free: Vec<_> = outgoing
            .keys()
            .copied()
            .filter(|id| !incoming.contains_key(id))
            .collect();
        while let Some(id) = free.pop() {
            for to in outgoing.remove(id).unwrap_or_default() {
                if *incoming.entry(to).and_modify(|count| *count -= 1).or_default() == 0 {
                    free.push(to);
                }
            }
        }
        !outgoing.is_empty()
    }
}

impl Node {
    /// Its dependencies that are not among the `satisfied`.
    pub fn awaited<'a>(&'a self, satisfied: &HashSet<&str>) -> impl Iterator<Item = &'a NodeId> {
        self.dependencies.iter().filter(|id| !satisfied.contains::<str>(id))
    }
}
