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

#[derive(Debug, Serialize)]
pub struct AcceptanceReport {
    pub id: String,
    pub requirement: String,
    /// The plan gave it to a node.
    pub is_assigned: bool,
    /// The nodes that passed for it, the strongest proof first.
    pub rests_on: Vec<Support>,
    /// The tasks that answer for it, and have not shown it.
    pub outstanding: Vec<NodeId>,
}

#[derive(Debug, Serialize)]
pub struct Support {
    pub node: NodeId,
    pub assurance: NodeAssurance,
}

pub fn items(
    contract: &Contract,
    plan: Option<&LedgerPlan>,
    tasks: &[LedgerTask<'_>],
    gate: &NodeGate<'_>,
    doubts: &[DoubtfulNode],
) -> Vec<AcceptanceReport> {
    let mut items: IndexMap<&str, AcceptanceReport> = IndexMap::new();
    for item in contract.acceptance.iter() {
        let (id, requirement) = (item.contract_item_id.to_string(), item.requirement.to_string());
        let row = AcceptanceReport {
            id,
            requirement,
            is_assigned: false,
            rests_on: Vec::new(),
            outstanding: Vec::new(),
        };
        items.insert(&item.contract_item_id, row);
    }
    let planned: HashMap<_, _> = plan
        .iter()
        .flat_map(|plan| plan.nodes.iter())
        .map(|it| (&it.id, &it.items))
        .collect();
    for LedgerTask {
        first, current: node, ..
    } in tasks
    {
        let assigned = planned.get(&first.node_id).into_iter().copied().flatten();
        let assigned = distinct(assigned.map(ToString::to_string));
        let holds = node.state == NodeState::Passed && doubts.iter().all(|doubt| doubt.node != node.node_id);
        let shown = match node.verification_assurance {
            _ if !holds => Vec::new(),
            NodeAssurance::IndependentEvidence => verified_items(node, contract, gate).unwrap_or_default(),
            _ => assigned.clone(),
        };
        for id in &shown {
            let support = Support {
                node: node.node_id.clone(),
                assurance: node.verification_assurance,
            };
            if let Some(item) = items.get_mut(id.as_str()) {
                item.rests_on.push(support);
            }
        }
        for id in &assigned {
            if let Some(item) = items.get_mut(id.as_str()) {
                item.is_assigned = true;
                item.outstanding
                    .extend((!shown.contains(id)).then(|| first.node_id.clone()));
            }
        }
    }
    items
        .values_mut()
        .for_each(|item| item.rests_on.sort_by_key(|support| Reverse(support.assurance)));
    items.into_values().collect()
}

/// Evidence speaks for the items of the contract that it was made under, whatever the plan hoped for.
fn verified_items(node: &Node, whole: &Contract, gate: &NodeGate<'_>) -> Option<Vec<String>> {
    let entry = node.evidence.iter().find(|entry| Some(entry.digest) == node.proof())?;
    let contract = gate.contract_of(node, &gate.stored_evidence(entry).ok()?, whole)?;
    Some(
        contract
            .acceptance
            .iter()
            .map(|item| item.contract_item_id.to_string())
            .collect(),
    )
}
