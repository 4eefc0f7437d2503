//! Makes a whole dispatch record from a plan's defaults, the attempt before, and what the controller asked for.

use super::{DispatchDefaults, LedgerPlan, PlannedNode};
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, NonEmpty, Version};
use crate::base::id::Id;
use crate::invalid;
use crate::orchestrate::ledger::dispatch::OrchestrationMode;
use crate::orchestrate::ledger::{
    Adjustment, ConfigurationState, Dispatch, FailureKind, HOST_DEFAULT, Ledger, LedgerDraft, ModelProvenance,
    ModelResolutionState, Node, OneLine,
};

const DEFAULT_MAX_ATTEMPTS: AtLeast<1> = AtLeast::constant::<3>();

/// What a node runs on. Whatever is left open is up to the agent's host.
#[derive(Clone, Debug, Default)]
pub struct ModelChoice {
    pub tier: Option<OneLine>,
    pub model: Option<OneLine>,
    pub effort: Option<OneLine>,
}

/// The failed attempt that a new one follows.
struct FailedAttempt<'a> {
    node: &'a Node,
    dispatch: &'a Dispatch,
    failure_kind: FailureKind,
}

impl LedgerDraft<'_> {
    /// The record of sending `worker` to `node`. What was not `asked` comes from the attempt before, or from the plan.
    pub(in crate::orchestrate::ledger) fn dispatch_for(
        &self,
        node: &Node,
        worker: &str,
        asked: ModelChoice,
    ) -> Result<Dispatch, Invalid> {
        let plan = self.plan()?;
        let planned = plan.and_then(|plan| plan.node(&node.node_id));
        let failed = FailedAttempt::before(node, &self.ledger);

        let mut fallback = match (&failed, plan) {
            (Some(failed), _) => ModelChoice::from_dispatch(failed.dispatch),
            (None, Some(plan)) => plan.choice_for(planned),
            (None, None) => ModelChoice::default(),
        };
        // Another tier brings its own model and effort.
        if let Some(plan) = plan
            && let Some(tier) = &asked.tier
            && fallback.tier.as_ref() != Some(tier)
        {
            plan.check_tier("the tier", tier)?;
            fallback = plan.choice_on_tier(Some(tier));
        }

        let chosen_by = if plan.is_some() && asked.is_all_host_default() {
            "plan"
        } else {
            "controller"
        };
        let defaults = plan.map(|plan| plan.defaults_for(planned)).unwrap_or_default();
        let dispatch = first_attempt(worker, &self.new_id(), &asked.or(fallback), chosen_by, &defaults)?;
        match failed {
            Some(failed) => failed.followed_by(dispatch),
            None => Ok(dispatch),
        }
    }
}

impl ModelChoice {
    fn from_dispatch(dispatch: &Dispatch) -> Self {
        Self {
            tier: Some(dispatch.tier.clone()),
            model: Some(dispatch.model.clone()),
            effort: Some(dispatch.reasoning_effort.clone()),
        }
    }

    /// This choice, with `fallback` for what it leaves open.
    fn or(self, fallback: Self) -> Self {
        Self {
            tier: self.tier.or(fallback.tier),
            model: self.model.or(fallback.model),
            effort: self.effort.or(fallback.effort),
        }
    }

    fn is_all_host_default(&self) -> bool {
        let settings = [&self.tier, &self.model, &self.effort];
        settings.iter().all(|setting| or_host_default(setting) == HOST_DEFAULT)
    }
}

impl LedgerPlan {
    /// What a node runs on by this plan: its own settings, then its tier's, then the plan's defaults.
    pub fn choice_for(&self, node: Option<&PlannedNode>) -> ModelChoice {
        let own = match node {
            Some(node) => ModelChoice {
                tier: node.tier.clone(),
                model: node.model.clone(),
                effort: node.effort.clone(),
            },
            None => ModelChoice::default(),
        };
        let of_tier = self.choice_on_tier(own.tier.as_ref().or(self.dispatch.tier.as_ref()));
        own.or(of_tier)
    }

    /// The settings of the tier of that name, and for the rest the plan's defaults.
    fn choice_on_tier(&self, name: Option<&OneLine>) -> ModelChoice {
        let tier = name.and_then(|name| self.tiers.get(name));
        let model = tier.and_then(|tier| tier.model.as_ref());
        let effort = tier.and_then(|tier| tier.effort.as_ref());
        ModelChoice {
            tier: name.cloned(),
            model: model.or(self.dispatch.model.as_ref()).cloned(),
            effort: effort.or(self.dispatch.effort.as_ref()).cloned(),
        }
    }

    /// The plan's defaults, but for the limits that the node sets itself.
    fn defaults_for(&self, node: Option<&PlannedNode>) -> DispatchDefaults {
        let mut defaults = self.dispatch.clone();
        if let Some(node) = node {
            defaults.max_attempts = node.max_attempts.or(defaults.max_attempts);
            defaults.token_budget = node.token_budget.or(defaults.token_budget);
        }
        defaults
    }
}

impl<'a> FailedAttempt<'a> {
    /// The attempt before `node`, if that is a retry which has not started.
    fn before(node: &Node, ledger: &'a Ledger) -> Option<Self> {
        let retry = ledger.unstarted_retry(node)?;
        Some(Self {
            node: retry.failed,
            dispatch: retry.failed.dispatched()?,
            failure_kind: retry.failure_kind,
        })
    }

    /// Makes `new` the attempt after this one, with the same limits.
    fn followed_by(&self, new: Dispatch) -> Result<Dispatch, Invalid> {
        let Some(attempt) = AtLeast::new(self.dispatch.attempt.get() + 1) else {
            let id = &self.node.node_id;
            return Err(invalid!("`{id}` was the last attempt that can be counted"));
        };
        Ok(Dispatch {
            attempt,
            previous_attempt_id: Some(self.dispatch.attempt_id.parse()?),
            adjustment_action: self.adjustment(&new),
            failure_kind: Some(self.failure_kind),
            failure_ref: self.node.failure_reports().last().map(|report| report.digest),
            token_budget: self.dispatch.token_budget,
            max_attempts: self.dispatch.max_attempts,
            ..new
        })
    }

    /// What `new` does differently.
    fn adjustment(&self, new: &Dispatch) -> Adjustment {
        if new.tier != self.dispatch.tier {
            return Adjustment::PromoteTier;
        }
        if new.model != self.dispatch.model {
            return Adjustment::SwitchModel;
        }
        if new.reasoning_effort != self.dispatch.reasoning_effort {
            return Adjustment::RaiseEffort;
        }
        match self.failure_kind {
            FailureKind::ContextGap => Adjustment::FreshContext,
            FailureKind::StrategyGap => Adjustment::ChangeStrategy,
            FailureKind::ImplementationDefect | FailureKind::ReasoningGap => Adjustment::RetrySame,
        }
    }
}

/// The record of a first attempt on `choice`.
fn first_attempt(
    worker: &str,
    attempt_id: &Id,
    choice: &ModelChoice,
    chosen_by: &str,
    defaults: &DispatchDefaults,
) -> Result<Dispatch, Invalid> {
    let mut dispatch = Dispatch {
        schema_version: Version,
        worker_id: worker.parse()?,
        orchestration_mode: OrchestrationMode::Lightweight,
        attempt_id: attempt_id.parse()?,
        attempt: AtLeast::constant::<1>(),
        previous_attempt_id: None,
        tier: or_host_default(&choice.tier).parse()?,
        model: or_host_default(&choice.model).parse()?,
        reasoning_effort: or_host_default(&choice.effort).parse()?,
        adjustment_action: Adjustment::Initial,
        failure_kind: None,
        failure_ref: None,
        selection_reason: format!("Chosen by the {chosen_by}").parse()?,
        config_source: NonEmpty::one(chosen_by.parse()?),
        configuration_state: ConfigurationState::HostDefault,
        model_resolution_state: ModelResolutionState::HostDefaultUnexposed,
        capability_source: "not-checked".parse()?,
        capability_fingerprint: defaults.capability_fingerprint,
        dispatch_provenance: ModelProvenance::HostDefault,
        token_budget: defaults.token_budget.into(),
        max_attempts: defaults.max_attempts.unwrap_or(DEFAULT_MAX_ATTEMPTS),
    };
    if *dispatch.model != *HOST_DEFAULT {
        dispatch.configuration_state = ConfigurationState::UserExplicit;
        dispatch.model_resolution_state = ModelResolutionState::UserExplicitUnverifiable;
        dispatch.dispatch_provenance = ModelProvenance::Explicit;
    }
    if dispatch.capability_fingerprint.is_some() {
        dispatch.orchestration_mode = OrchestrationMode::Full;
        dispatch.capability_source = "plan".parse()?;
    }
    Ok(dispatch)
}

fn or_host_default(setting: &Option<OneLine>) -> &str {
    setting.as_deref().unwrap_or(HOST_DEFAULT)
}
