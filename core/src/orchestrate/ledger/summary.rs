//! A ledger in a few figures.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;

use super::{Ledger, NodeAssurance, NodeState, Role};

/// The counts of a ledger's nodes, and of their tokens.
#[derive(Debug, Serialize)]
pub struct LedgerSummary {
    pub pending: usize,
    pub active: usize,
    pub terminal: usize,
    /// Whether there is a required node, and every required node is satisfied.
    pub completion_ready: bool,
    /// How many nodes have each assurance, from the weakest to the strongest.
    pub verification_assurance: IndexMap<NodeAssurance, usize>,
    pub token_accounting: TokenAccounting,
}

/// The tokens that the nodes have used.
#[derive(Debug, Default, Serialize)]
pub struct TokenAccounting {
    pub total_tokens: u64,
    pub by_role: BTreeMap<Role, u64>,
}

impl Ledger {
    /// Counts the nodes by their state and their assurance, and adds up their tokens.
    pub fn summary(&self) -> LedgerSummary {
        let mut summary = LedgerSummary {
            pending: 0,
            active: 0,
            terminal: 0,
            completion_ready: self.is_complete(),
            verification_assurance: NodeAssurance::ALL.map(|assurance| (assurance, 0)).into(),
            token_accounting: TokenAccounting::default(),
        };
        for node in self.nodes.values() {
            if node.state == NodeState::Pending {
                summary.pending += 1;
            } else if node.state.is_terminal() {
                summary.terminal += 1;
            } else {
                summary.active += 1;
            }
            let assurances = &mut summary.verification_assurance;
            *assurances.entry(node.verification_assurance).or_default() += 1;

            let tokens = node.tokens_used().unwrap_or_default();
            summary.token_accounting.add(node.role, tokens);
        }
        summary
    }
}

impl TokenAccounting {
    fn add(&mut self, role: Role, tokens: u64) {
        self.total_tokens = self.total_tokens.saturating_add(tokens);
        let of_role = self.by_role.entry(role).or_default();
        *of_role = of_role.saturating_add(tokens);
    }
}
