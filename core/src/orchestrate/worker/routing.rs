//! Checking a choice of model against the user's policy, what the host offers now, and the attempt before.

use serde::{Deserialize, Serialize};

use super::policy::{ModelPolicy, ModelTier};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, Text, Version, word};
use crate::orchestrate::ledger::{
    Adjustment, ConfigurationState, FailureKind, ModelProvenance, ModelResolutionState, OneLine,
};
use crate::{invalid, require};

/// The tier, and perhaps the model and the effort, that the controller asks for.
#[derive(Clone, Debug, Deserialize)]
pub struct RoutingRequest {
    pub tier: String,
    pub selection_reason: OneLine,
    /// A model in place of the tier's first available one.
    pub model: Option<String>,
    /// An effort in place of the tier's default.
    pub effort: Option<String>,
    /// Whether the user named both the model and the effort just now.
    pub user_explicit: bool,
    pub live: HostOffer,
    pub attempt: AtLeast<1>,
    pub attempt_id: OneLine,
    pub retry: Option<RetryRequest>,
}

/// What the host offers now. An empty list is one that the host does not show.
#[derive(Clone, Debug, Deserialize)]
pub struct HostOffer {
    pub models: Vec<String>,
    pub efforts: Vec<String>,
    pub channels: Vec<String>,
}

/// The failure that an attempt answers, and what the attempt does differently.
#[derive(Clone, Debug, Deserialize)]
pub struct RetryRequest {
    pub previous: PreviousRouting,
    pub action: Adjustment,
    pub failure_kind: FailureKind,
    pub failure_ref: Digest,
}

/// As much of the last [`Routing`] as a retry is compared with.
#[derive(Clone, Debug, Deserialize)]
pub struct PreviousRouting {
    pub schema_version: Version<1>,
    pub record_type: RoutingRecordType,
    pub host: String,
    pub dispatch_record_patch: RoutedAttempt,
}

/// A choice of model that the policy allows.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Model Policy Resolution v1")
)]
pub struct Routing {
    pub schema_version: Version<1>,
    pub record_type: RoutingRecordType,
    pub host: String,
    /// The tier's index in `tier_order`.
    pub tier_rank: usize,
    pub channel: String,
    pub selection_source: SelectionSource,
    pub dispatch_record_patch: DispatchPatch,
}

/// A part of a ledger's dispatch record.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DispatchPatch {
    #[serde(flatten)]
    pub choice: RoutedAttempt,
    pub previous_attempt_id: Option<Text>,
    pub adjustment_action: Adjustment,
    pub failure_kind: Option<FailureKind>,
    pub failure_ref: Option<Digest>,
    pub selection_reason: OneLine,
    pub config_source: [String; 1],
    pub configuration_state: ConfigurationState,
    pub model_resolution_state: ModelResolutionState,
    pub dispatch_provenance: ModelProvenance,
    pub max_attempts: AtLeast<1>,
}

/// An attempt, and what it runs on.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RoutedAttempt {
    pub attempt_id: Text,
    pub attempt: AtLeast<1>,
    pub tier: Text,
    pub model: Text,
    pub reasoning_effort: Text,
}

crate::words! {
    in "kebab-case":

    /// The word that marks a JSON object as a routing.
    pub enum RoutingRecordType { ModelPolicyResolution }

    /// Who chose the model: the user, or the policy.
    pub enum SelectionSource { UserExplicit, LocalConfig }
}

impl ModelPolicy {
    /// Chooses a model and an effort for `request`, or says why it may not have them. `source` names the policy's file.
    pub fn resolve(&self, request: &RoutingRequest, source: &str) -> Result<Routing, Invalid> {
        let name = &request.tier;
        let (Some(tier_rank), Some(tier)) = (self.tier_rank(name), self.tiers.get(name)) else {
            let tiers = self.tier_order.join(", ");
            return Err(invalid!(
                "the tier `{name}` is not configured",
                hint = "the tiers are {tiers}"
            ));
        };
        let choice = self.choose(tier, request)?;

        let is_first_attempt = request.attempt.get() == 1;
        require!(
            request.retry.is_none() == is_first_attempt,
            "every attempt but the first needs the previous dispatch, an action, a failure kind and a failure ref"
        );
        if let Some(retry) = &request.retry {
            self.check_retry(retry, &choice)?;
            self.check_action(retry.action, &retry.previous.dispatch_record_patch, &choice)?;
        }

        let selection_source = if request.user_explicit {
            SelectionSource::UserExplicit
        } else {
            SelectionSource::LocalConfig
        };
        Ok(Routing {
            schema_version: Version,
            record_type: RoutingRecordType::ModelPolicyResolution,
            host: self.host.clone(),
            tier_rank,
            channel: tier.channel.to_string(),
            selection_source,
            dispatch_record_patch: self.patch(request, tier, choice, source),
        })
    }

    fn choose(&self, tier: &ModelTier, request: &RoutingRequest) -> Result<RoutedAttempt, Invalid> {
        let name = &request.tier;
        let live = &request.live;
        if request.user_explicit {
            require!(
                request.model.is_some() && request.effort.is_some(),
                "a user's explicit choice needs both a model and an effort"
            );
        } else {
            require!(
                !live.models.is_empty() && !live.efforts.is_empty(),
                "the available models and efforts are needed, unless the user named both explicitly"
            );
        }

        let Some(model) = choose_model(tier, request) else {
            let models = tier.models.join(", ");
            return Err(invalid!(
                "the model must be an available one of the tier `{name}`: {models}"
            ));
        };
        let effort = request.effort.as_deref().unwrap_or(&tier.effort.default);
        require!(
            self.allows(&tier.effort, effort),
            "the effort of `{name}` is {} to {}, not {effort}",
            tier.effort.min,
            tier.effort.max
        );

        expect_offered("model", model, &live.models)?;
        expect_offered("effort", effort, &live.efforts)?;
        expect_offered("channel", &tier.channel, &live.channels)?;
        Ok(RoutedAttempt {
            attempt_id: request.attempt_id.parse()?,
            attempt: request.attempt,
            tier: name.parse()?,
            model: model.parse()?,
            reasoning_effort: effort.parse()?,
        })
    }

    /// Checks that the policy allows this retry, and that `new` is the attempt after the previous one.
    fn check_retry(&self, retry: &RetryRequest, new: &RoutedAttempt) -> Result<(), Invalid> {
        let rules = &self.dynamic_adjustment;
        require!(
            rules.enabled,
            "the policy allows no retry: dynamic_adjustment.enabled is false"
        );
        let max_attempts = rules.max_attempts.get();
        require!(
            new.attempt.get() <= max_attempts,
            "max_attempts is {max_attempts}",
            hint = "escalate to a person"
        );
        require!(
            rules.allowed_actions.contains(&retry.action),
            "the action {} is not among the policy's allowed_actions",
            word(&retry.action)
        );

        let old = &retry.previous.dispatch_record_patch;
        require!(
            retry.previous.host == self.host,
            "the previous dispatch was for the host {}",
            retry.previous.host
        );
        require!(
            old.attempt.get() + 1 == new.attempt.get(),
            "the previous dispatch is attempt {}",
            old.attempt.get()
        );
        require!(
            old.attempt_id != new.attempt_id,
            "the attempt id `{}` is the previous attempt's",
            new.attempt_id
        );
        Ok(())
    }

    /// Checks that `new` differs from `old` as `action` says.
    fn check_action(&self, action: Adjustment, old: &RoutedAttempt, new: &RoutedAttempt) -> Result<(), Invalid> {
        let keeps_model = old.tier == new.tier && old.model == new.model;
        let keeps_effort = old.reasoning_effort == new.reasoning_effort;
        let raises_effort = is_rise(
            self.effort_rank(&old.reasoning_effort),
            self.effort_rank(&new.reasoning_effort),
        );
        let raises_tier = is_rise(self.tier_rank(&old.tier), self.tier_rank(&new.tier));

        let needed = match action {
            Adjustment::RetrySame | Adjustment::FreshContext if !(keeps_model && keeps_effort) => {
                "the same tier, model and effort as"
            }
            Adjustment::RaiseEffort if !(keeps_model && raises_effort) => {
                "the same tier and model at a higher effort than"
            }
            Adjustment::SwitchModel if old.model == new.model => "another model than",
            Adjustment::PromoteTier if !raises_tier => "a higher tier than",
            _ => return Ok(()),
        };
        Err(invalid!(
            "{} needs {needed} the previous attempt: {}, {}, {}",
            word(&action),
            old.tier,
            old.model,
            old.reasoning_effort
        ))
    }

    fn patch(&self, request: &RoutingRequest, tier: &ModelTier, choice: RoutedAttempt, source: &str) -> DispatchPatch {
        let configuration_state = if request.user_explicit {
            ConfigurationState::UserExplicit
        } else {
            ConfigurationState::PersistedConfig
        };
        let model_resolution_state = if request.live.models.is_empty() {
            ModelResolutionState::UserExplicitUnverifiable
        } else {
            ModelResolutionState::DiscoveredAndValidated
        };
        let retry = request.retry.as_ref();
        DispatchPatch {
            choice,
            previous_attempt_id: retry.map(|retry| retry.previous.dispatch_record_patch.attempt_id.clone()),
            adjustment_action: retry.map_or(Adjustment::Initial, |retry| retry.action),
            failure_kind: retry.map(|retry| retry.failure_kind),
            failure_ref: retry.map(|retry| retry.failure_ref),
            selection_reason: request.selection_reason.clone(),
            config_source: [source.to_owned()],
            configuration_state,
            model_resolution_state,
            dispatch_provenance: tier.dispatch,
            max_attempts: self.dynamic_adjustment.max_attempts,
        }
    }
}

/// The model that was asked for, or else the tier's first available one. Only the user may choose outside the tier.
fn choose_model<'a>(tier: &'a ModelTier, request: &'a RoutingRequest) -> Option<&'a str> {
    let mut tier_models = tier.models.iter().map(|model| &**model);
    match request.model.as_deref() {
        Some(asked) if request.user_explicit => Some(asked),
        Some(asked) => tier_models.find(|model| *model == asked),
        None => tier_models.find(|model| request.live.models.iter().any(|offered| offered == model)),
    }
}

/// Refuses a `chosen` model, effort or channel that is not `offered`, unless the host shows no such list.
fn expect_offered(what: &str, chosen: &str, offered: &[String]) -> Result<(), Invalid> {
    require!(
        offered.is_empty() || offered.iter().any(|name| name == chosen),
        "the {what} `{chosen}` is not among the available ones: {}",
        offered.join(", ")
    );
    Ok(())
}

/// Whether both ranks are known, and the new one is higher.
fn is_rise(old_rank: Option<usize>, new_rank: Option<usize>) -> bool {
    matches!((old_rank, new_rank), (Some(old), Some(new)) if old < new)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::{Value, decode, json, to_value, with};

    fn resolve(changes: Value) -> Result<Routing, Invalid> {
        let tier = |models| {
            let effort = json!({"min": "low", "default": "low", "max": "high"});
            json!({"models": models, "effort": effort, "channel": "worker", "dispatch": "explicit"})
        };
        let actions = ["retry_same", "raise_effort", "switch_model", "promote_tier"];
        let policy = json!({
            "schema_version": 2, "host": "h", "effort_order": ["low", "high", "top"], "tier_order": ["small", "large"],
            "tiers": {"small": tier(json!(["gone", "s1", "s2"])), "large": tier(json!(["l1"]))},
            "dynamic_adjustment": {"enabled": true, "max_attempts": 2, "allowed_actions": actions},
        });
        let request = json!({
            "tier": "small", "selection_reason": "why", "user_explicit": false, "attempt": 1, "attempt_id": "one",
            "live": {"models": ["l1", "s2", "s1"], "efforts": ["low", "high", "top"], "channels": []},
        });
        ModelPolicy::parse(&policy, "h")?.resolve(&decode(&with(request, changes))?, "file")
    }

    #[test]
    fn the_choice_stays_inside_the_tier_unless_the_user_made_it() {
        let model = |changes| {
            resolve(changes)
                .ok()
                .map(|routing| routing.dispatch_record_patch.choice.model.to_string())
        };
        assert_eq!(model(json!({})).as_deref(), Some("s1"));
        assert_eq!(
            model(json!({"model": "l1", "effort": "low", "user_explicit": true})).as_deref(),
            Some("l1")
        );
        for changes in [
            json!({"model": "l1"}),
            json!({"model": "gone"}),
            json!({"model": "s1", "effort": "top", "user_explicit": true}),
            json!({"attempt": 2}),
        ] {
            assert_eq!(model(changes), None);
        }
    }

    #[test]
    fn a_retry_must_do_what_its_action_says() {
        let previous = to_value(&resolve(json!({})).unwrap());
        let choices = [
            json!({}),
            json!({"effort": "high"}),
            json!({"model": "s2"}),
            json!({"tier": "large"}),
        ];
        for (action, allowed) in [
            ("retry_same", [true, false, false, false]),
            ("raise_effort", [false, true, false, false]),
            ("switch_model", [false, false, true, true]),
            ("promote_tier", [false, false, false, true]),
            ("change_strategy", [false; 4]),
        ] {
            let retry = json!({"previous": previous, "action": action, "failure_kind": "context_gap", "failure_ref": Digest::PENDING});
            let second = json!({"attempt": 2, "attempt_id": "two", "retry": retry});
            assert_eq!(
                choices
                    .clone()
                    .map(|choice| resolve(with(second.clone(), choice)).is_ok()),
                allowed,
                "{action}"
            );
        }
    }
}
