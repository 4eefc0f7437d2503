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

/// What the controller asks for.
#[derive(Clone, Debug, Deserialize)]
pub struct RoutingRequest {
    pub tier: String,
    pub selection_reason: OneLine,
    /// In place of the tier's.
    pub model: Option<String>,
    pub effort: Option<String>,
    /// The user named both the model and the effort just now.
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
    pub dispatch_record_patch: Patch,
}

/// A part of a ledger's dispatch record.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Patch {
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

    pub enum RoutingRecordType { ModelPolicyResolution }

    pub enum SelectionSource { UserExplicit, LocalConfig }
}

impl ModelPolicy {
    /// `source` says where the policy was read from.
    pub fn resolve(&self, request: &RoutingRequest, source: &str) -> Result<Routing, Invalid> {
        let RoutingRequest {
            tier: name,
            retry,
            user_explicit,
            ..
        } = request;
        let (tier_rank, tier) = self.tier_rank(name).zip(self.tiers.get(name)).ok_or_else(|| {
            invalid!(
                "the tier `{name}` is not configured; the tiers are {}",
                self.tier_order.join(", ")
            )
        })?;
        let choice = self.choose(tier, request)?;
        require!(
            retry.is_some() == (request.attempt.get() > 1),
            "every attempt but the first needs the previous dispatch, an action, a failure kind and a failure ref"
        );
        retry.iter().try_for_each(|retry| self.check_retry(retry, &choice))?;
        let retry = retry.as_ref();
        Ok(Routing {
            schema_version: Version,
            record_type: RoutingRecordType::ModelPolicyResolution,
            host: self.host.clone(),
            tier_rank,
            channel: tier.channel.to_string(),
            selection_source: if *user_explicit {
                SelectionSource::UserExplicit
            } else {
                SelectionSource::LocalConfig
            },
            dispatch_record_patch: Patch {
                choice,
                previous_attempt_id: retry.map(|retry| retry.previous.dispatch_record_patch.attempt_id.clone()),
                adjustment_action: retry.map_or(Adjustment::Initial, |retry| retry.action),
                failure_kind: retry.map(|retry| retry.failure_kind),
                failure_ref: retry.map(|retry| retry.failure_ref),
                selection_reason: request.selection_reason.clone(),
                config_source: [source.to_owned()],
                configuration_state: if *user_explicit {
                    ConfigurationState::UserExplicit
                } else {
                    ConfigurationState::PersistedConfig
                },
                model_resolution_state: match request.live.models.is_empty() {
                    true => ModelResolutionState::UserExplicitUnverifiable,
                    false => ModelResolutionState::DiscoveredAndValidated,
                },
                dispatch_provenance: tier.dispatch,
                max_attempts: self.dynamic_adjustment.max_attempts,
            },
        })
    }

    fn choose(&self, tier: &ModelTier, request: &RoutingRequest) -> Result<RoutedAttempt, Invalid> {
        let RoutingRequest {
            tier: name,
            model,
            effort,
            user_explicit,
            live,
            ..
        } = request;
        if *user_explicit {
            require!(
                model.is_some() && effort.is_some(),
                "a user's explicit choice needs both a model and an effort"
            );
        } else {
            require!(
                !live.models.is_empty() && !live.efforts.is_empty(),
                "the available models and efforts are needed, unless the user named both explicitly"
            );
        }
        let mut models = tier.models.iter().map(|model| &**model);
        let model = match model {
            Some(model) if *user_explicit => Some(&**model),
            Some(model) => models.find(|known| known == model),
            None => models.find(|known| live.models.iter().any(|offered| offered == known)),
        };
        let model = model.ok_or_else(|| {
            invalid!(
                "the model must be an available one of the tier `{name}`: {}",
                tier.models.join(", ")
            )
        })?;
        let (effort, range) = (effort.as_deref().unwrap_or(&tier.effort.default), &tier.effort);
        require!(
            self.allows(range, effort),
            "the effort of `{name}` is {} to {}, not {effort}",
            range.min,
            range.max
        );
        for (what, chosen, offered) in [
            ("model", model, &live.models),
            ("effort", effort, &live.efforts),
            ("channel", &tier.channel, &live.channels),
        ] {
            require!(
                offered.is_empty() || offered.iter().any(|offered| offered == chosen),
                "the {what} `{chosen}` is not among the available ones: {}",
                offered.join(", ")
            );
        }
        Ok(RoutedAttempt {
            attempt_id: request.attempt_id.parse()?,
            attempt: request.attempt,
            tier: name.parse()?,
            model: model.parse()?,
            reasoning_effort: effort.parse()?,
        })
    }

    fn check_retry(
        &self,
        RetryRequest { previous, action, .. }: &RetryRequest,
        new: &RoutedAttempt,
    ) -> Result<(), Invalid> {
        let (rules, old, name) = (&self.dynamic_adjustment, &previous.dispatch_record_patch, word(action));
        require!(
            rules.enabled,
            "the policy allows no retry: dynamic_adjustment.enabled is false"
        );
        require!(
            new.attempt <= rules.max_attempts,
            "max_attempts is {}; escalate to a person",
            rules.max_attempts.get()
        );
        require!(
            rules.allowed_actions.contains(action),
            "the action {name} is not among the policy's allowed_actions"
        );
        require!(
            previous.host == self.host,
            "the previous dispatch was for the host {}",
            previous.host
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

        let rises = |from: Option<usize>, to: Option<usize>| from.is_some() && from < to;
        let keeps_model = old.tier == new.tier && old.model == new.model;
        let (fits, need) = match action {
            Adjustment::RetrySame | Adjustment::FreshContext => (
                keeps_model && old.reasoning_effort == new.reasoning_effort,
                "the same tier, model and effort as",
            ),
            Adjustment::RaiseEffort => (
                keeps_model
                    && rises(
                        self.effort_rank(&old.reasoning_effort),
                        self.effort_rank(&new.reasoning_effort),
                    ),
                "the same tier and model at a higher effort than",
            ),
            Adjustment::SwitchModel => (old.model != new.model, "another model than"),
            Adjustment::PromoteTier => (
                rises(self.tier_rank(&old.tier), self.tier_rank(&new.tier)),
                "a higher tier than",
            ),
            Adjustment::ChangeStrategy | Adjustment::Initial => return Ok(()),
        };
        require!(
            fits,
            "{name} needs {need} the previous attempt: {}, {}, {}",
            old.tier,
            old.model,
            old.reasoning_effort
        );
        Ok(())
    }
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
                .map(|it| it.dispatch_record_patch.choice.model.to_string())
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
