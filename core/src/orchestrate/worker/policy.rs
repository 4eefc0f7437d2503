//! The user's model policy for one host. It alone knows the names of models, and what "higher" means.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::base::error::Invalid;
use crate::base::field::{AtLeast, NonBlank, NonEmpty, Version, repeats};
use crate::base::json::{self, Value};
use crate::orchestrate::ledger::{Adjustment, ModelProvenance};
use crate::{invalid, require};

/// Which models, at which efforts, the workers of one host may be given.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Model Policy v2")
)]
#[serde(deny_unknown_fields)]
pub struct ModelPolicy {
    pub schema_version: Version<2>,
    pub host: String,
    /// Lowest first.
    pub effort_order: NonEmpty<NonBlank>,
    /// Lowest first.
    pub tier_order: NonEmpty<NonBlank>,
    pub tiers: BTreeMap<String, ModelTier>,
    pub dynamic_adjustment: Retries,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ModelTier {
    /// By preference.
    pub models: NonEmpty<NonBlank>,
    pub effort: Efforts,
    pub channel: NonBlank,
    pub dispatch: ModelProvenance,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Efforts {
    pub default: NonBlank,
    pub min: NonBlank,
    pub max: NonBlank,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Retries {
    pub enabled: bool,
    /// It counts the first attempt.
    pub max_attempts: AtLeast<1>,
    /// Any but `initial`.
    pub allowed_actions: Vec<Adjustment>,
}

impl ModelPolicy {
    pub fn parse(json: &Value, host: &str) -> Result<Self, Invalid> {
        let policy: Self = json::decode_all(json).map_err(Invalid::all)?;
        require!(policy.host == host, "host must be {host}, not {}", policy.host);
        distinct("effort_order", &policy.effort_order)?;
        distinct("tier_order", &policy.tier_order)?;
        require!(
            policy.tiers.len() == policy.tier_order.len()
                && policy.tier_order.iter().all(|name| policy.tiers.contains_key(&**name)),
            "tiers must have exactly the keys that tier_order lists"
        );
        for (name, tier) in &policy.tiers {
            distinct(&format!("tiers.{name}.models"), &tier.models)?;
            require!(
                policy.allows(&tier.effort, &tier.effort.default),
                "tiers.{name}.effort must have min, default and max from effort_order, and in that order"
            );
        }
        let mut actions = policy.dynamic_adjustment.allowed_actions.clone();
        actions.push(Adjustment::Initial);
        actions.sort();
        require!(
            actions.is_sorted_by(|left, right| left < right),
            "dynamic_adjustment.allowed_actions must be distinct, and not `initial`"
        );
        Ok(policy)
    }

    pub(super) fn tier_rank(&self, tier: &str) -> Option<usize> {
        self.tier_order.iter().position(|name| **name == *tier)
    }

    pub(super) fn effort_rank(&self, effort: &str) -> Option<usize> {
        self.effort_order.iter().position(|name| **name == *effort)
    }

    pub(super) fn allows(&self, range: &Efforts, effort: &str) -> bool {
        let ranks = [&*range.min, effort, &*range.max].map(|name| self.effort_rank(name));
        !ranks.contains(&None) && ranks.is_sorted()
    }
}

fn distinct(field: &str, names: &[NonBlank]) -> Result<(), Invalid> {
    repeats(names.iter().map(|name| &**name))
        .next()
        .map_or(Ok(()), |name| Err(invalid!("{field} lists `{name}` twice")))
}
