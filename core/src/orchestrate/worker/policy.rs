//! The user's model policy for one host. It alone knows the names of models, and what "higher" means.

use std::collections::{BTreeMap, BTreeSet};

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
    /// The names of the efforts, lowest first.
    pub effort_order: NonEmpty<NonBlank>,
    /// The names of the tiers, lowest first.
    pub tier_order: NonEmpty<NonBlank>,
    pub tiers: BTreeMap<String, ModelTier>,
    pub dynamic_adjustment: RetryPolicy,
}

/// The models and efforts of one tier.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ModelTier {
    /// The tier's models, the preferred one first.
    pub models: NonEmpty<NonBlank>,
    pub effort: EffortRange,
    pub channel: NonBlank,
    pub dispatch: ModelProvenance,
}

/// The efforts that a tier allows, and its usual one.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct EffortRange {
    pub default: NonBlank,
    pub min: NonBlank,
    pub max: NonBlank,
}

/// Whether and how a failed attempt may be repeated.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct RetryPolicy {
    pub enabled: bool,
    /// The most attempts at one task, with the first.
    pub max_attempts: AtLeast<1>,
    /// What a retry may do differently. `initial` cannot be among them.
    pub allowed_actions: Vec<Adjustment>,
}

impl ModelPolicy {
    /// Reads the policy for `host`, and checks that it agrees with itself.
    pub fn parse(json: &Value, host: &str) -> Result<Self, Invalid> {
        let policy: Self = json::decode_all(json).map_err(Invalid::all)?;
        require!(policy.host == host, "host must be {host}, not {}", policy.host);
        expect_distinct("effort_order", &policy.effort_order)?;
        expect_distinct("tier_order", &policy.tier_order)?;
        require!(
            policy.tiers.len() == policy.tier_order.len()
                && policy.tier_order.iter().all(|name| policy.tiers.contains_key(&**name)),
            "tiers must have exactly the keys that tier_order lists"
        );
        for (name, tier) in &policy.tiers {
            expect_distinct(&format!("tiers.{name}.models"), &tier.models)?;
            require!(
                policy.allows(&tier.effort, &tier.effort.default),
                "tiers.{name}.effort must have min, default and max from effort_order, and in that order"
            );
        }

        let actions = &policy.dynamic_adjustment.allowed_actions;
        let distinct_actions: BTreeSet<_> = actions.iter().collect();
        require!(
            distinct_actions.len() == actions.len() && !actions.contains(&Adjustment::Initial),
            "dynamic_adjustment.allowed_actions must be distinct, and not `initial`"
        );
        Ok(policy)
    }

    /// A tier's index in `tier_order`.
    pub(super) fn tier_rank(&self, tier: &str) -> Option<usize> {
        self.tier_order.iter().position(|name| **name == *tier)
    }

    /// An effort's index in `effort_order`.
    pub(super) fn effort_rank(&self, effort: &str) -> Option<usize> {
        self.effort_order.iter().position(|name| **name == *effort)
    }

    /// Whether `effort` lies within `range`. An effort that `effort_order` lacks does not.
    pub(super) fn allows(&self, range: &EffortRange, effort: &str) -> bool {
        let ranks = [&*range.min, effort, &*range.max].map(|name| self.effort_rank(name));
        let [Some(min), Some(rank), Some(max)] = ranks else {
            return false;
        };
        (min..=max).contains(&rank)
    }
}

fn expect_distinct(field: &str, names: &[NonBlank]) -> Result<(), Invalid> {
    if let Some(name) = repeats(names.iter().map(|name| &**name)).next() {
        return Err(invalid!("{field} lists `{name}` twice"));
    }
    Ok(())
}
