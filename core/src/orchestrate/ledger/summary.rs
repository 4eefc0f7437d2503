//! A ledger in a few figures.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;

use super::{Ledger, Node, NodeAssurance, NodeState, Role};

#[derive(Debug, Serialize)]
pub struct LedgerSummary {
    pub pending: usize,
    pub active: usize,
    pub terminal: usize,
    /// There is a required node, and every required node is satisfied.
    pub completion_ready: bool,
    pub verification_assurance: IndexMap<NodeAssurance, usize>,
    pub token_accounting: TokenAccounting,
}

#[derive(Debug, Default, Serialize)]
pub struct TokenAccounting {
    pub total_tokens: u64,
    pub by_role: BTreeMap<Role, u64>,
}

impl Ledger {
    pub fn summary(&self) -> LedgerSummary {
        use NodeAssurance::{ControllerRecheck, IndependentEvidence, NotApplicable, WorkerSelfCheck};
        let count = |counts: &dyn Fn(&Node) -> bool| self.nodes.values().filter(|node| counts(node)).count();
        let levels = [
            NodeAssurance::None,
            NotApplicable,
            WorkerSelfCheck,
            ControllerRecheck,
            IndependentEvidence,
        ];
        let mut tokens = TokenAccounting::default();
        for node in self.nodes.values() {
            for sum in [&mut tokens.total_tokens, tokens.by_role.entry(node.role).or_default()] {
                *sum = sum.saturating_add(node.tokens_used().unwrap_or_default());
            }
        }
        LedgerSummary {
            pending: count(&|node| node.state == NodeState::Pending),
            active: count(&|node| node.state.is_active()),
            terminal: count(&|node| node.state.is_terminal()),
            completion_ready: self.is_complete(),
            verification_assurance: levels
                .map(|it| (it, count(&|node| node.verification_assurance == it)))
                .into(),
            token_accounting: tokens,
        }
    }

    /// Whether there is a required node, and every required node is satisfied.
    pub fn is_complete(&self) -> bool {
        self.nodes.values().any(|node| node.required) && self.unfinished().is_empty()
    }

    /// The required nodes that are not satisfied.
    pub fn unfinished(&self) -> Vec<&Node> {
        let satisfied = self.satisfied();
        self.nodes
            .values()
            .filter(|node| node.required && !satisfied.contains(&*node.node_id))
            .collect()
    }

    /// The nodes that could start now.
    pub fn ready(&self) -> Vec<&Node> {
        let satisfied = self.satisfied();
        let is_ready = |node: &&Node| node.state == NodeState::Pending && node.awaited(&satisfied).count() == 0;
        self.nodes
            .values()
            .filter(|_| self.lifecycle.is_none())
            .filter(is_ready)
            .collect()
    }
}
