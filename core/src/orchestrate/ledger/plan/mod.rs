//! Plans: one file from which a contract, a graph and the defaults of every dispatch follow.
//!
//! The contract keeps the plan as an extension, so its digest freezes the plan too.

mod choice;
mod layout;

pub use choice::ModelChoice;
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
use crate::{invalid, require};

const EXTENSION: &str = "ledger_plan";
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
    pub dispatch: Defaults,
    #[serde(default)]
    pub tiers: IndexMap<OneLine, PlanTier>,
    pub nodes: NonEmpty<PlannedNode>,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct PlanScope {
    pub include: Vec<Text>,
    pub exclude: Vec<Text>,
}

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

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Defaults {
    pub tier: Option<OneLine>,
    pub model: Option<OneLine>,
    pub effort: Option<OneLine>,
    pub max_attempts: Option<AtLeast<1>>,
    pub token_budget: Option<AtLeast<0>>,
    /// As `host cache` gives it. With one, dispatches are recorded in `full` mode.
    pub capability_fingerprint: Option<Digest>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct PlanTier {
    pub model: Option<OneLine>,
    pub effort: Option<OneLine>,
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
    pub verification: Option<VerificationRequirement>,
    pub required: Option<bool>,
    /// By default a worker may write what the scope includes, and the other roles nothing.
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
    pub fn parse(bytes: &[u8]) -> Result<Document<Self>, Invalid> {
        let plan = Document::<Self>::read(json::from_json_or_toml(bytes)?)?;
        plan.check().map(|()| plan)
    }

    /// The plan from which `contract` was made, if there was one.
    pub fn of(contract: &Contract) -> Result<Option<Self>, Invalid> {
        let plan = contract
            .field("extensions")
            .get(EXTENSION)
            .map(json::decode)
            .transpose();
        plan.map_err(|problem| problem.within(format_args!("the contract's extensions.{EXTENSION}")))
    }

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
            "nodes has more than the limit of {MAX_NODES}; split the job"
        );
        for (name, tier) in &self.tiers {
            require!(
                tier.price.is_none_or(|price| price >= 0.0),
                "tiers.{name}.price must not be negative"
            );
        }
        self.check_tier("dispatch.tier", self.dispatch.tier.as_ref())?;
        self.budgets
            .by_tier
            .keys()
            .try_for_each(|tier| self.check_tier("budgets.by_tier", Some(tier)))?;
        for node in self.nodes.iter() {
            self.check_tier(&format!("node `{}`: tier", node.id), node.tier.as_ref())?;
            if let Some(item) = node.items.iter().find(|item| !self.acceptance.contains_key(*item)) {
                let known = some_of(self.acceptance.keys());
                return Err(invalid!(
                    "node `{}`: items has `{item}`, but acceptance has only {known}",
                    node.id
                ));
            }
        }
        Ok(())
    }

    /// A plan that lists no tiers may use any name.
    fn check_tier(&self, field: &str, tier: Option<&OneLine>) -> Result<(), Invalid> {
        match tier.filter(|tier| !self.tiers.is_empty() && !self.tiers.contains_key(*tier)) {
            Some(tier) => Err(invalid!(
                "{field} names `{tier}`, but tiers has only {}",
                some_of(self.tiers.keys())
            )),
            None => Ok(()),
        }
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
