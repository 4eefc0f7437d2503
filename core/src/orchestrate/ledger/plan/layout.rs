//! What follows from a plan at once: its contract, and its graph.

use super::{Budgets, EXTENSION_KEY, LedgerPlan, PlannedNode};
use crate::base::document::Document;
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, Text, Version};
use crate::base::id::Id;
use crate::base::json::{self, json};
use crate::orchestrate::ledger::verification::ArtifactScope;
use crate::orchestrate::ledger::{
    Edge, EdgeKind, LedgerDraft, NewNode, NodeId, NodeVerification, Role, VerificationRequirement,
};
use crate::protocol::contract::{Contract, ContractDraft, Isolation, PermissionMode, Permissions, ReviewPolicy};
use crate::protocol::skill::Skill;

/// The default size of a review. It is large because a review's tokens are counted as characters.
const DEFAULT_REVIEW_INPUT_TOKENS: AtLeast<1> = AtLeast::constant::<200_000>();

/// What a contract needs besides its plan.
pub struct ContractContext<'a> {
    pub contract_id: &'a Id,
    /// The repository's path, or `none`.
    pub repository: &'a str,
    pub orchestrator: &'a Skill,
    /// The skill that verifies. The contract names it only if a node needs independent Evidence.
    pub verifier: &'a Skill,
}

impl Document<LedgerPlan> {
    /// The sealed contract that this plan amounts to. It holds the plan as it was written.
    pub fn to_contract(&self, context: &ContractContext<'_>) -> Result<Contract, Invalid> {
        let mut skills = vec![context.orchestrator];
        let mut extensions = json!({EXTENSION_KEY: self.json(), "review_policy": self.budgets.review_policy()});
        if self.nodes.iter().any(PlannedNode::needs_evidence) {
            skills.push(context.verifier);
            extensions = json::with(extensions, json!({"verification": {"provider": context.verifier.name}}));
        }

        let mut include: Vec<&str> = self.scope.include.iter().map(|path| &**path).collect();
        if include.is_empty() {
            include.push(".");
        }
        let acceptance = self.acceptance.iter().map(|(id, text)| (id.to_string(), &**text));

        let draft = ContractDraft {
            id: context.contract_id,
            objective: &self.objective,
            include,
            exclude: &self.scope.exclude,
            acceptance: acceptance.collect(),
            permissions: permissions(self.all_writable_paths()),
            repository: context.repository,
            isolation: self.isolation.unwrap_or(Isolation::SharedTree),
            skills,
            stop_conditions: &self.stop_conditions,
            extensions,
        };
        Contract::parse(draft.sealed())
    }
}

impl LedgerDraft<'_> {
    /// Adds a plan's nodes, then its edges.
    pub fn lay_out(&mut self, plan: &LedgerPlan) -> Result<(), Invalid> {
        for node in plan.nodes.iter() {
            self.add_node(plan.new_node(node))
                .map_err(|problem| problem.within(format_args!("node `{}`", node.id)))?;
        }
        for node in plan.nodes.iter() {
            for earlier in &node.after {
                self.add_dependency(earlier, &node.id)
                    .map_err(|problem| problem.within(format_args!("node `{}`: after", node.id)))?;
            }
        }
        Ok(())
    }

    fn add_dependency(&mut self, earlier: &NodeId, later: &NodeId) -> Result<(), Invalid> {
        // `add_edge` would blame the key `from`, which a plan does not have.
        self.ledger.node(earlier)?;
        self.add_edge(Edge {
            from: earlier.clone(),
            to: later.clone(),
            kind: EdgeKind::Dependency,
        })
    }
}

impl Budgets {
    /// The review policy that these budgets amount to.
    pub(in crate::orchestrate::ledger) fn review_policy(&self) -> ReviewPolicy {
        ReviewPolicy {
            schema_version: Version,
            max_primary_reviews_per_artifact: self.reviews_per_commit.unwrap_or(AtLeast::constant::<1>()),
            max_escalation_reviews_per_artifact: AtLeast::constant::<1>(),
            max_review_input_tokens: self.review_input_tokens.unwrap_or(DEFAULT_REVIEW_INPUT_TOKENS),
            require_distinct_lens: true,
            review_only_after_smoke_pass: true,
        }
    }
}

impl LedgerPlan {
    fn new_node(&self, node: &PlannedNode) -> NewNode {
        let permissions = permissions(self.writable_by(node).to_vec());
        let least = VerificationRequirement::least_for(node.role, permissions.mode);
        let mut verification = NodeVerification::new(node.verification.unwrap_or(least));
        if node.needs_evidence() && node.after.len() > 1 {
            verification.artifact_scope = ArtifactScope::IntegrationCandidate;
        }
        NewNode {
            node_id: node.id.clone(),
            objective: node.objective.clone(),
            role: node.role,
            required: node.required,
            permissions: Some(Document::from_typed(permissions)),
            verification,
        }
    }

    /// The paths that any node may write, sorted and without repeats.
    fn all_writable_paths(&self) -> Vec<Text> {
        let mut paths = Vec::new();
        for node in self.nodes.iter() {
            paths.extend_from_slice(self.writable_by(node));
        }
        paths.sort();
        paths.dedup();
        paths
    }

    fn writable_by<'a>(&'a self, node: &'a PlannedNode) -> &'a [Text] {
        if let Some(paths) = &node.writes {
            return paths;
        }
        match node.role {
            None | Some(Role::Worker) => &self.scope.include,
            Some(Role::Scout | Role::Critic | Role::Judge) => &[],
        }
    }
}

impl PlannedNode {
    fn needs_evidence(&self) -> bool {
        self.verification == Some(VerificationRequirement::IndependentEvidence)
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
