//! What each acceptance item rests on.

use std::cmp::Reverse;
use std::collections::HashMap;

use indexmap::IndexMap;
use serde::Serialize;

use super::DoubtfulNode;
use crate::base::lists::distinct;
use crate::orchestrate::ledger::gate::NodeGate;
use crate::orchestrate::ledger::{LedgerPlan, LedgerTask, Node, NodeAssurance, NodeId, NodeState};
use crate::protocol::contract::Contract;

/// One acceptance item of the contract, and the nodes that show it or should.
#[derive(Debug, Serialize)]
pub struct AcceptanceReport {
    pub id: String,
    pub requirement: String,
    /// Whether the plan gave the item to a node.
    pub is_assigned: bool,
    /// The nodes that passed for the item, the strongest proof first.
    pub rests_on: Vec<SupportingNode>,
    /// The tasks that answer for the item, and have not shown it.
    pub outstanding: Vec<NodeId>,
}

/// A node that passed for an acceptance item.
#[derive(Debug, Serialize)]
pub struct SupportingNode {
    pub node: NodeId,
    pub assurance: NodeAssurance,
}

impl AcceptanceReport {
    /// Whether a node has passed for the item, and no task still owes it.
    pub fn is_covered(&self) -> bool {
        !self.rests_on.is_empty() && self.outstanding.is_empty()
    }
}

/// A report for each acceptance item, in the contract's order. A node in `doubts` shows nothing.
pub fn report_items(
    contract: &Contract,
    plan: Option<&LedgerPlan>,
    tasks: &[LedgerTask<'_>],
    gate: &NodeGate<'_>,
    doubts: &[DoubtfulNode],
) -> Vec<AcceptanceReport> {
    let mut items = empty_reports(contract);
    let mut assignments = plan.map(assignments).unwrap_or_default();

    for task in tasks {
        let node = task.current;
        let assigned = assignments.remove(&task.first.node_id).unwrap_or_default();
        let is_doubted = doubts.iter().any(|doubt| doubt.node == node.node_id);
        let shown = if node.state != NodeState::Passed || is_doubted {
            Vec::new()
        } else if node.verification_assurance == NodeAssurance::IndependentEvidence {
            verified_items(node, contract, gate).unwrap_or_default()
        } else {
            assigned.clone()
        };

        for id in &shown {
            let Some(item) = items.get_mut(id) else { continue };
            item.rests_on.push(SupportingNode {
                node: node.node_id.clone(),
                assurance: node.verification_assurance,
            });
        }
        for id in &assigned {
            let Some(item) = items.get_mut(id) else { continue };
            item.is_assigned = true;
            if !shown.contains(id) {
                item.outstanding.push(task.first.node_id.clone());
            }
        }
    }

    for item in items.values_mut() {
        item.rests_on.sort_by_key(|support| Reverse(support.assurance));
    }
    items.into_values().collect()
}

/// A report with no nodes for each item, by the item's id.
fn empty_reports(contract: &Contract) -> IndexMap<String, AcceptanceReport> {
    let mut items = IndexMap::new();
    for item in contract.acceptance.iter() {
        let report = AcceptanceReport {
            id: item.contract_item_id.to_string(),
            requirement: item.requirement.to_string(),
            is_assigned: false,
            rests_on: Vec::new(),
            outstanding: Vec::new(),
        };
        items.insert(report.id.clone(), report);
    }
    items
}

/// The ids of the items that the plan gives to each node.
fn assignments(plan: &LedgerPlan) -> HashMap<&NodeId, Vec<String>> {
    let mut items_by_node = HashMap::new();
    for node in plan.nodes.iter() {
        items_by_node.insert(&node.id, distinct(node.items.iter().map(ToString::to_string)));
    }
    items_by_node
}

/// The items of the contract that a node's Evidence was made under. It speaks for those, whatever the plan hoped for.
fn verified_items(node: &Node, whole: &Contract, gate: &NodeGate<'_>) -> Option<Vec<String>> {
    let proof = node.proof()?;
    let attachment = node.evidence.iter().find(|attachment| attachment.digest == proof)?;
    let evidence = gate.stored_evidence(attachment).ok()?;
    let contract = gate.contract_of(node, &evidence, whole)?;
    let ids = contract.acceptance.iter().map(|item| item.contract_item_id.to_string());
    Some(ids.collect())
}
