//! Plans: one file from which a contract, a graph and the defaults of every dispatch follow.
//!
//! The contract keeps the plan as an extension, so its digest freezes the plan too.

mod dispatch;
mod layout;

pub use dispatch::ModelChoice;
use indexmap::IndexMap;
pub use layout::ContractContext;
use serde::Deserialize;

use super::{NodeId, OneLine, Role, VerificationRequirement};
use crate::base::digest::Digest;
use crate::base::document::Document;
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, NonBlank, NonEmpty, Text};
use crate::base::json;
use crate::base::terminal::some_of;
use crate::protocol::contract::{Contract, Isolation};
use crate::require;

/// The key of the plan in a contract's `extensions`.
const EXTENSION_KEY: &str = "ledger_plan";
const MAX_NODES: usize = 2000;

/// A job for a team of agents.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(title = "Ledger Plan v1"))]
#[serde(deny_unknown_fields)]
pub struct LedgerPlan {
    pub objective: NonBlank,
    /// A path, or `none`. By default, the Git repository of the working directory.
    pub repository: Option<Text>,
    pub isolation: Option<Isolation>,
    #[serde(default)]
    pub scope: PlanScope,
    #[serde(default)]
    pub stop_conditions: Vec<Text>,
    /// What must hold in the end, by the item's id.
    pub acceptance: IndexMap<Text, NonBlank>,
    #[serde(default)]
    pub budgets: Budgets,
    #[serde(default)]
    pub dispatch: DispatchDefaults,
    #[serde(default)]
    pub tiers: IndexMap<OneLine, PlanTier>,
    pub nodes: NonEmpty<PlannedNode>,
}

/// The paths that a job is about, and those that it is not.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct PlanScope {
    pub include: Vec<Text>,
    pub exclude: Vec<Text>,
}

/// What a job may spend. Only the limits on reviews are enforced; the others are reported.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Budgets {
    pub tokens: Option<AtLeast<0>>,
    pub by_role: IndexMap<Role, AtLeast<0>>,
    pub by_tier: IndexMap<OneLine, AtLeast<0>>,
    pub reviews_per_commit: Option<AtLeast<0>>,
    pub review_input_tokens: Option<AtLeast<1>>,
}

/// The settings of every dispatch that a node or its tier does not make itself.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct DispatchDefaults {
    pub tier: Option<OneLine>,
    pub model: Option<OneLine>,
    pub effort: Option<OneLine>,
    pub max_attempts: Option<AtLeast<1>>,
    pub token_budget: Option<AtLeast<0>>,
    /// The host's fingerprint, as `host cache` gives it. With one, dispatches are recorded in `full` mode.
    pub capability_fingerprint: Option<Digest>,
}

/// A named choice of model and effort.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct PlanTier {
    pub model: Option<OneLine>,
    pub effort: Option<OneLine>,
    /// The price of a million tokens, in any one currency.
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    pub price: Option<f64>,
}

/// One task of a plan.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct PlannedNode {
    pub id: NodeId,
    pub objective: Text,
    pub role: Option<Role>,
    /// The nodes that it waits for.
    #[serde(default)]
    pub after: Vec<NodeId>,
    /// The acceptance items that it answers for.
    #[serde(default)]
    pub items: Vec<Text>,
    pub verification: Option<VerificationRequirement>,
    pub required: Option<bool>,
    /// The paths that it may write. By default a worker may write what the scope includes, and the other roles nothing.
    pub writes: Option<Vec<Text>>,
    pub tier: Option<OneLine>,
    pub model: Option<OneLine>,
    pub effort: Option<OneLine>,
    pub max_attempts: Option<AtLeast<1>>,
    pub token_budget: Option<AtLeast<0>>,
}

crate::words! {
    /// A plan to start from.
    pub enum Playbook { Migration, Audit, Research, Docs }
}

impl LedgerPlan {
    /// Reads a plan in TOML or JSON, and checks that it agrees with itself.
    pub fn parse(bytes: &[u8]) -> Result<Document<Self>, Invalid> {
        let plan = Document::<Self>::read(json::from_json_or_toml(bytes)?)?;
        plan.check()?;
        Ok(plan)
    }

    /// The plan from which `contract` was made, if there was one.
    pub fn from_contract(contract: &Contract) -> Result<Option<Self>, Invalid> {
        let Some(json) = contract.field("extensions").get(EXTENSION_KEY) else {
            return Ok(None);
        };
        match json::decode(json) {
            Ok(plan) => Ok(Some(plan)),
            Err(problem) => Err(problem.within(format_args!("the contract's extensions.{EXTENSION_KEY}"))),
        }
    }

    /// The planned node of that id.
    pub fn node(&self, id: &str) -> Option<&PlannedNode> {
        self.nodes.iter().find(|node| *node.id == *id)
    }

    /// The acceptance items that no node answers for.
    pub fn unassigned_items(&self) -> Vec<String> {
        let is_unassigned = |id: &&Text| self.nodes.iter().all(|node| !node.items.contains(id));
        self.acceptance
            .keys()
            .filter(is_unassigned)
            .map(Text::to_string)
            .collect()
    }

    fn check(&self) -> Result<(), Invalid> {
        require!(
            !self.acceptance.is_empty(),
            "acceptance needs at least one item, as `id = \"what must hold\"`"
        );
        require!(
            self.nodes.len() <= MAX_NODES,
            "nodes has more than the limit of {MAX_NODES}",
            hint = "split the job"
        );
        for (name, tier) in &self.tiers {
            require!(
                tier.price.is_none_or(|price| price >= 0.0),
                "tiers.{name}.price must not be negative"
            );
        }

        if let Some(tier) = &self.dispatch.tier {
            self.check_tier("dispatch.tier", tier)?;
        }
        for tier in self.budgets.by_tier.keys() {
            self.check_tier("budgets.by_tier", tier)?;
        }
        for node in self.nodes.iter() {
            self.check_node(node)
                .map_err(|problem| problem.within(format_args!("node `{}`", node.id)))?;
        }
        Ok(())
    }

    fn check_node(&self, node: &PlannedNode) -> Result<(), Invalid> {
        if let Some(tier) = &node.tier {
            self.check_tier("tier", tier)?;
        }
        for item in &node.items {
            require!(
                self.acceptance.contains_key(item),
                "items has `{item}`, but acceptance has only {}",
                some_of(self.acceptance.keys())
            );
        }
        Ok(())
    }

    /// Checks that the plan has the `tier` that `field` names. A plan that lists no tiers may use any name.
    fn check_tier(&self, field: &str, tier: &OneLine) -> Result<(), Invalid> {
        require!(
            self.tiers.is_empty() || self.tiers.contains_key(tier),
            "{field} names `{tier}`, but tiers has only {}",
            some_of(self.tiers.keys())
        );
        Ok(())
    }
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
