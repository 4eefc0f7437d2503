//! Plans: one file from which a contract, a graph and the defaults of every dispatch follow.
//!
//! The contract keeps the plan as an extension, so its digest freezes the plan too.

mod choice;

pub use choice::Choice;
use indexmap::IndexMap;
use serde::Deserialize;

use super::{Draft, Edge, EdgeKind, Line, NewNode, NodeId, Requirement, Role, Verification};
use crate::contract::{Contract, Isolation, PermissionMode, Permissions, ReviewPolicy};
use crate::digest::Digest;
use crate::field::{AtLeast, NonBlank, NonEmpty, Text};
use crate::id::Id;
use crate::invalid::Invalid;
use crate::json::{self, Document, Value, json};
use crate::skill::Skill;
use crate::terminal::some_of;
use crate::{invalid, order, require};

const EXTENSION: &str = "ledger_plan";
const MAX_NODES: usize = 2000;

/// A job for a team of agents.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(title = "Ledger Plan v1"))]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub objective: NonBlank,
    /// A path, or `none`. By default, the Git repository of the working directory.
    pub repository: Option<Text>,
    pub isolation: Option<Isolation>,
    #[serde(default)]
    pub scope: Scope,
    #[serde(default)]
    pub stop_conditions: Vec<Text>,
    /// What must hold in the end, by the item's id.
    pub acceptance: IndexMap<Text, NonBlank>,
    #[serde(default)]
    pub budgets: Budgets,
    #[serde(default)]
    pub dispatch: Defaults,
    #[serde(default)]
    pub tiers: IndexMap<Line, Tier>,
    pub nodes: NonEmpty<PlannedNode>,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Scope {
    pub include: Vec<Text>,
    pub exclude: Vec<Text>,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Budgets {
    pub tokens: Option<AtLeast<0>>,
    pub by_role: IndexMap<Role, AtLeast<0>>,
    pub by_tier: IndexMap<Line, AtLeast<0>>,
    pub reviews_per_commit: Option<AtLeast<0>>,
    pub review_input_tokens: Option<AtLeast<1>>,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Defaults {
    pub tier: Option<Line>,
    pub model: Option<Line>,
    pub effort: Option<Line>,
    pub max_attempts: Option<AtLeast<1>>,
    pub token_budget: Option<AtLeast<0>>,
    /// As `host cache` gives it. With one, dispatches are recorded in `full` mode.
    pub capability_fingerprint: Option<Digest>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Tier {
    pub model: Option<Line>,
    pub effort: Option<Line>,
    /// Of a million tokens, in any one currency.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    pub price: Option<f64>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct PlannedNode {
    pub id: NodeId,
    pub objective: Text,
    pub role: Option<Role>,
    #[serde(default)]
    pub after: Vec<NodeId>,
    /// The acceptance items that it answers for.
    #[serde(default)]
    pub items: Vec<Text>,
    pub verification: Option<Requirement>,
    pub required: Option<bool>,
    /// By default a worker may write what the scope includes, and the other roles nothing.
    pub writes: Option<Vec<Text>>,
    pub tier: Option<Line>,
    pub model: Option<Line>,
    pub effort: Option<Line>,
    pub max_attempts: Option<AtLeast<1>>,
    pub token_budget: Option<AtLeast<0>>,
}

/// What a contract needs besides its plan.
pub struct Setting<'a> {
    pub contract_id: &'a Id,
    pub repository: &'a str,
    pub orchestrator: &'a Skill,
    pub verifier: &'a Skill,
}

crate::words! {
    /// A plan to start from.
    pub enum Playbook { Migration, Audit, Research, Docs }
}

impl Plan {
    pub fn parse(bytes: &[u8]) -> Result<Document<Self>, Invalid> {
        let plan = Document::<Self>::read(json::from_json_or_toml(bytes)?)?;
        plan.check().map(|()| plan)
    }

    /// The plan from which `contract` was made, if there was one.
    pub fn of(contract: &Contract) -> Result<Option<Self>, Invalid> {
        let plan = contract.field("extensions").get(EXTENSION).map(json::decode).transpose();
        plan.map_err(|problem| problem.within(format_args!("the contract's extensions.{EXTENSION}")))
    }

    pub fn node(&self, id: &str) -> Option<&PlannedNode> {
        self.nodes.iter().find(|node| *node.id == *id)
    }

    /// The acceptance items that no node answers for.
    pub fn unassigned_items(&self) -> Vec<String> {
        let is_unassigned = |id: &&Text| self.nodes.iter().all(|node| !node.items.contains(id));
        self.acceptance.keys().filter(is_unassigned).map(Text::to_string).collect()
    }

    /// The policy that these budgets, or none, amount to. Its tokens are counted as characters, hence the large default.
    pub(super) fn review_policy(budgets: Option<&Budgets>) -> Result<ReviewPolicy, Invalid> {
        json::decode(&json!({
            "schema_version": 1,
            "max_primary_reviews_per_artifact": budgets.and_then(|it| it.reviews_per_commit).map_or(1, AtLeast::get),
            "max_escalation_reviews_per_artifact": 1,
            "max_review_input_tokens": budgets.and_then(|it| it.review_input_tokens).map_or(200_000, AtLeast::get),
            "require_distinct_lens": true,
            "review_only_after_smoke_pass": true,
        }))
    }

    fn check(&self) -> Result<(), Invalid> {
        require!(!self.acceptance.is_empty(), "acceptance needs at least one item, as `id = \"what must hold\"`");
        require!(self.nodes.len() <= MAX_NODES, "nodes has more than the limit of {MAX_NODES}; split the job");
        for (name, tier) in &self.tiers {
            require!(tier.price.is_none_or(|price| price >= 0.0), "tiers.{name}.price must not be negative");
        }
        self.check_tier("dispatch.tier", self.dispatch.tier.as_ref())?;
        self.budgets.by_tier.keys().try_for_each(|tier| self.check_tier("budgets.by_tier", Some(tier)))?;
        for node in self.nodes.iter() {
            self.check_tier(&format!("node `{}`: tier", node.id), node.tier.as_ref())?;
            if let Some(item) = node.items.iter().find(|item| !self.acceptance.contains_key(*item)) {
                let known = some_of(self.acceptance.keys());
                return Err(invalid!("node `{}`: items has `{item}`, but acceptance has only {known}", node.id));
            }
        }
        Ok(())
    }

    /// A plan that lists no tiers may use any name.
    fn check_tier(&self, field: &str, tier: Option<&Line>) -> Result<(), Invalid> {
        match tier.filter(|tier| !self.tiers.is_empty() && !self.tiers.contains_key(*tier)) {
            Some(tier) => Err(invalid!("{field} names `{tier}`, but tiers has only {}", some_of(self.tiers.keys()))),
            None => Ok(()),
        }
    }

    fn writable_by<'a>(&'a self, node: &'a PlannedNode) -> &'a [Text] {
        let usual = if node.role.is_none_or(|role| role == Role::Worker) { &*self.scope.include } else { &[] };
        node.writes.as_deref().unwrap_or(usual)
    }
}

impl Document<Plan> {
    pub fn to_contract(&self, setting: &Setting<'_>) -> Result<Contract, Invalid> {
        let entry = |skill: &Skill, mode| json::with(json::to_value(skill), json!({"provider_mode": mode}));
        let mut skills = vec![entry(setting.orchestrator, "primary")];
        let mut extensions =
            json!({EXTENSION: self.json(), "review_policy": Plan::review_policy(Some(&self.budgets))?});
        if self.nodes.iter().any(|node| node.verification == Some(Requirement::IndependentEvidence)) {
            skills.push(entry(setting.verifier, "primary"));
            extensions = json::with(extensions, json!({"verification": {"provider": setting.verifier.name}}));
        }
        let mut writable: Vec<_> = self.nodes.iter().flat_map(|node| self.writable_by(node)).cloned().collect();
        order::sort(&mut writable);
        writable.dedup();
        let included = if self.scope.include.is_empty() { json!(["."]) } else { json!(self.scope.include) };
        let items = self.acceptance.iter().map(|(id, text)| json!({"contract_item_id": id, "requirement": text}));
        Contract::seal(json!({
            "schema_version": 1,
            "contract_id": setting.contract_id,
            "objective": self.objective,
            "scope": {"include": included, "exclude": self.scope.exclude},
            "acceptance": Value::from_iter(items),
            "permissions": permissions(writable),
            "environment": {"repository": setting.repository, "isolation": self.isolation.unwrap_or(Isolation::SharedTree)},
            "skill_set": skills,
            "stop_conditions": self.stop_conditions,
            "extensions": extensions,
        }))
    }
}

impl Draft<'_> {
    /// Adds a plan's nodes, then its edges.
    pub fn lay_out(&mut self, plan: &Plan) -> Result<(), Invalid> {
        for node in plan.nodes.iter() {
            let writable = plan.writable_by(node);
            let new = NewNode {
                node_id: node.id.clone(),
                objective: node.objective.clone(),
                role: node.role,
                required: node.required,
                permissions: Some(Document::of(permissions(writable.to_vec()))),
                verification: Verification::usual(node.verification, node.role, !writable.is_empty(), node.after.len()),
            };
            self.add_node(new).map_err(|problem| problem.within(format_args!("node `{}`", node.id)))?;
        }
        for node in plan.nodes.iter() {
            let at_fault = |problem: Invalid| problem.within(format_args!("node `{}`: after", node.id));
            for earlier in &node.after {
                self.ledger.node(earlier).map_err(at_fault)?;
                let edge = Edge { from: earlier.clone(), to: node.id.clone(), kind: EdgeKind::Dependency };
                self.add_edge(edge).map_err(at_fault)?;
            }
        }
        Ok(())
    }
}

fn permissions(writable_paths: Vec<Text>) -> Permissions {
    let mode = if writable_paths.is_empty() { PermissionMode::ReadOnly } else { PermissionMode::Write };
    Permissions { mode, writable_paths }
}

impl Playbook {
    /// A plan in TOML, to edit.
    pub fn text(self) -> String {
        let stages = match self {
            Self::Migration => include_str!("playbooks/migration.toml"),
            Self::Audit => include_str!("playbooks/audit.toml"),
            Self::Research => include_str!("playbooks/research.toml"),
            Self::Docs => include_str!("playbooks/docs.toml"),
        };
        [stages, include_str!("playbooks/tiers.toml")].join("\n")
    }
}
