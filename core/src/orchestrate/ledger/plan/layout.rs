//! What follows from a plan at once: its contract, and its graph.

use super::{Budgets, EXTENSION, LedgerPlan, PlannedNode};
use crate::base::document::Document;
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, Text, Version};
use crate::base::id::Id;
use crate::base::json::{self, json};
use crate::orchestrate::ledger::{
    Edge, EdgeKind, LedgerDraft, NewNode, NodeVerification, Role, VerificationRequirement,
};
use crate::protocol::contract::{Contract, ContractDraft, Isolation, PermissionMode, Permissions, ReviewPolicy};
use crate::protocol::skill::Skill;

/// What a contract needs besides its plan.
pub struct ContractContext<'a> {
    pub contract_id: &'a Id,
    pub repository: &'a str,
    pub orchestrator: &'a Skill,
    pub verifier: &'a Skill,
}

impl Document<LedgerPlan> {
    pub fn to_contract(&self, setting: &ContractContext<'_>) -> Result<Contract, Invalid> {
        let mut skills = vec![setting.orchestrator];
        let mut extensions = json!({EXTENSION: self.json(), "review_policy": self.budgets.review_policy()});
        if self
            .nodes
            .iter()
            .any(|node| node.verification == Some(VerificationRequirement::IndependentEvidence))
        {
            skills.push(setting.verifier);
            extensions = json::with(extensions, json!({"verification": {"provider": setting.verifier.name}}));
        }
        let mut writable: Vec<_> = self
            .nodes
            .iter()
            .flat_map(|node| self.writable_by(node))
            .cloned()
            .collect();
        writable.sort();
        writable.dedup();
        let included = &self.scope.include;
        let sketch = ContractDraft {
            id: setting.contract_id,
            objective: &self.objective,
            include: if included.is_empty() {
                vec!["."]
            } else {
                included.iter().map(|path| &**path).collect()
            },
            exclude: &self.scope.exclude,
            acceptance: self
                .acceptance
                .iter()
                .map(|(id, text)| (id.to_string(), &**text))
                .collect(),
            permissions: permissions(writable),
            repository: setting.repository,
            isolation: self.isolation.unwrap_or(Isolation::SharedTree),
            skills,
            stop_conditions: &self.stop_conditions,
            extensions,
        };
        Contract::parse(sketch.sealed())
    }
}

impl Budgets {
    /// The policy that they amount to. Its tokens are counted as characters, hence the large default.
    pub(in crate::orchestrate::ledger) fn review_policy(&self) -> ReviewPolicy {
        ReviewPolicy {
            schema_version: Version,
            max_primary_reviews_per_artifact: self.reviews_per_commit.unwrap_or(AtLeast::constant::<1>()),
            max_escalation_reviews_per_artifact: AtLeast::constant::<1>(),
            max_review_input_tokens: self.review_input_tokens.unwrap_or(AtLeast::constant::<200_000>()),
            require_distinct_lens: true,
            review_only_after_smoke_pass: true,
        }
    }
}

impl LedgerPlan {
    fn writable_by<'a>(&'a self, node: &'a PlannedNode) -> &'a [Text] {
        let usual = if node.role.is_none_or(|role| role == Role::Worker) {
            &*self.scope.include
        } else {
            &[]
        };
        node.writes.as_deref().unwrap_or(usual)
    }
}

impl LedgerDraft<'_> {
    /// Adds a plan's nodes, then its edges.
    pub fn lay_out(&mut self, plan: &LedgerPlan) -> Result<(), Invalid> {
        for node in plan.nodes.iter() {
            let writable = plan.writable_by(node);
            let new = NewNode {
                node_id: node.id.clone(),
                objective: node.objective.clone(),
                role: node.role,
                required: node.required,
                permissions: Some(Document::from_typed(permissions(writable.to_vec()))),
                verification: NodeVerification::usual(
                    node.verification,
                    node.role,
                    !writable.is_empty(),
                    node.after.len(),
                ),
            };
            self.add_node(new)
                .map_err(|problem| problem.within(format_args!("node `{}`", node.id)))?;
        }
        for node in plan.nodes.iter() {
            let at_fault = |problem: Invalid| problem.within(format_args!("node `{}`: after", node.id));
            for earlier in &node.after {
                self.ledger.node(earlier).map_err(at_fault)?;
                let edge = Edge {
                    from: earlier.clone(),
                    to: node.id.clone(),
                    kind: EdgeKind::Dependency,
                };
                self.add_edge(edge).map_err(at_fault)?;
            }
        }
        Ok(())
    }
}

fn permissions(writable_paths: Vec<Text>) -> Permissions {
    let mode = if writable_paths.is_empty() {
        PermissionMode::ReadOnly
    } else {
        PermissionMode::Write
    };
    Permissions { mode, writable_paths }
}
