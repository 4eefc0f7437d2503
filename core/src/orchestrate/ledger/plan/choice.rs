//! From a plan's defaults and a few flags to a whole dispatch record.

use super::{Defaults, LedgerPlan, PlannedNode};
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, NonEmpty, Version};
use crate::base::id::Id;
use crate::invalid;
use crate::orchestrate::ledger::dispatch::Mode;
use crate::orchestrate::ledger::{
    Adjustment, Configuration, Dispatch, FailureKind, HOST_DEFAULT, Ledger, LedgerDraft, ModelProvenance, Node,
    OneLine, Resolution,
};

const DEFAULT_MAX_ATTEMPTS: AtLeast<1> = AtLeast::constant::<3>();

/// What a node runs on. Whatever is left open is up to the agent's host.
#[derive(Clone, Debug, Default)]
pub struct ModelChoice {
    pub tier: Option<OneLine>,
    pub model: Option<OneLine>,
    pub effort: Option<OneLine>,
}

impl ModelChoice {
    fn or(self, other: Self) -> Self {
        Self {
            tier: self.tier.or(other.tier),
            model: self.model.or(other.model),
            effort: self.effort.or(other.effort),
        }
    }

    fn of(dispatch: &Dispatch) -> Self {
        let [tier, model, effort] = [&dispatch.tier, &dispatch.model, &dispatch.reasoning_effort].map(OneLine::clone);
        Self {
            tier: Some(tier),
            model: Some(model),
            effort: Some(effort),
        }
    }

    /// The tier, the model and the effort.
    fn spelled(&self) -> [&str; 3] {
        [&self.tier, &self.model, &self.effort].map(|setting| setting.as_deref().unwrap_or(HOST_DEFAULT))
    }
}

impl LedgerPlan {
    pub fn choice_for(&self, node: Option<&PlannedNode>) -> ModelChoice {
        let own = node.map(|it| ModelChoice {
            tier: it.tier.clone(),
            model: it.model.clone(),
            effort: it.effort.clone(),
        });
        let own = own.unwrap_or_default();
        let of_tier = self.choice_on(own.tier.as_ref().or(self.dispatch.tier.as_ref()));
        own.or(of_tier)
    }

    /// The plan's, but for the limits that the node sets itself.
    fn defaults_for(&self, node: Option<&PlannedNode>) -> Defaults {
        Defaults {
            max_attempts: node.and_then(|node| node.max_attempts).or(self.dispatch.max_attempts),
            token_budget: node.and_then(|node| node.token_budget).or(self.dispatch.token_budget),
            ..self.dispatch.clone()
        }
    }

    fn choice_on(&self, name: Option<&OneLine>) -> ModelChoice {
        let tier = name.and_then(|name| self.tiers.get(name));
        ModelChoice {
            tier: name.cloned(),
            model: tier
                .and_then(|tier| tier.model.clone())
                .or_else(|| self.dispatch.model.clone()),
            effort: tier
                .and_then(|tier| tier.effort.clone())
                .or_else(|| self.dispatch.effort.clone()),
        }
    }
}

impl LedgerDraft<'_> {
    /// The record of sending `worker` to `node`. What was not `asked` comes from the attempt before, or from the plan.
    pub(in crate::orchestrate::ledger) fn dispatch_for(
        &self,
        node: &Node,
        worker: &str,
        asked: ModelChoice,
    ) -> Result<Dispatch, Invalid> {
        let (plan, retry) = (self.plan()?, Retry::awaited_by(node, &self.ledger));
        let planned = plan.and_then(|plan| plan.node(&node.node_id));
        let mut usual = match &retry {
            Some(retry) => ModelChoice::of(retry.previous),
            None => plan.map(|plan| plan.choice_for(planned)).unwrap_or_default(),
        };
        if let Some(plan) = plan.filter(|_| asked.tier.is_some() && asked.tier != usual.tier) {
            plan.check_tier("the tier", asked.tier.as_ref())?;
            usual = plan.choice_on(asked.tier.as_ref());
        }
        let source = if asked.spelled() == [HOST_DEFAULT; 3] && plan.is_some() {
            "plan"
        } else {
            "controller"
        };
        let defaults = plan.map(|plan| plan.defaults_for(planned)).unwrap_or_default();
        let first = first_attempt(worker, &(self.new_id)(), &asked.or(usual), source, &defaults)?;
        match retry {
            Some(retry) => retry.answered_by(first),
            None => Ok(first),
        }
    }
}

/// `source` is who made the choice.
fn first_attempt(
    worker: &str,
    id: &Id,
    choice: &ModelChoice,
    source: &str,
    defaults: &Defaults,
) -> Result<Dispatch, Invalid> {
    let ([tier, model, effort], fingerprint) = (choice.spelled(), defaults.capability_fingerprint);
    let (model_resolution_state, configuration_state, dispatch_provenance) = match model {
        HOST_DEFAULT => (
            Resolution::HostDefaultUnexposed,
            Configuration::HostDefault,
            ModelProvenance::HostDefault,
        ),
        _ => (
            Resolution::UserExplicitUnverifiable,
            Configuration::UserExplicit,
            ModelProvenance::Explicit,
        ),
    };
    Ok(Dispatch {
        schema_version: Version,
        worker_id: worker.parse()?,
        orchestration_mode: if fingerprint.is_some() {
            Mode::Full
        } else {
            Mode::Lightweight
        },
        attempt_id: id.parse()?,
        attempt: AtLeast::constant::<1>(),
        previous_attempt_id: None,
        tier: tier.parse()?,
        model: model.parse()?,
        reasoning_effort: effort.parse()?,
        adjustment_action: Adjustment::Initial,
        failure_kind: None,
        failure_ref: None,
        selection_reason: format!("Chosen by the {source}").parse()?,
        config_source: NonEmpty::one(source.parse()?),
        configuration_state,
        model_resolution_state,
        capability_source: if fingerprint.is_some() { "plan" } else { "not-checked" }.parse()?,
        capability_fingerprint: fingerprint,
        dispatch_provenance,
        token_budget: defaults.token_budget.into(),
        max_attempts: defaults.max_attempts.unwrap_or(DEFAULT_MAX_ATTEMPTS),
    })
}

/// The failure that a node was made to answer.
struct Retry<'a> {
    failed: &'a Node,
    previous: &'a Dispatch,
    kind: FailureKind,
}

impl<'a> Retry<'a> {
    fn awaited_by(node: &Node, ledger: &'a Ledger) -> Option<Self> {
        let (failed, kind) = ledger.awaited_retry(node)?;
        Some(Self {
            failed,
            previous: failed.dispatched()?,
            kind,
        })
    }

    /// Makes `new` the attempt after the failed one, with the same limits.
    fn answered_by(&self, new: Dispatch) -> Result<Dispatch, Invalid> {
        let Self { failed, previous, kind } = self;
        let attempt = AtLeast::new(previous.attempt.get() + 1);
        Ok(Dispatch {
            attempt: attempt
                .ok_or_else(|| invalid!("`{}` was the last attempt that can be counted", failed.node_id))?,
            previous_attempt_id: Some(previous.attempt_id.parse()?),
            adjustment_action: self.adjustment(&new),
            failure_kind: Some(*kind),
            failure_ref: failed.failure_accounts().last().map(|account| account.digest),
            token_budget: previous.token_budget,
            max_attempts: previous.max_attempts,
            ..new
        })
    }

    /// What `new` does differently.
    fn adjustment(&self, new: &Dispatch) -> Adjustment {
        match self.kind {
            _ if new.tier != self.previous.tier => Adjustment::PromoteTier,
            _ if new.model != self.previous.model => Adjustment::SwitchModel,
            _ if new.reasoning_effort != self.previous.reasoning_effort => Adjustment::RaiseEffort,
            FailureKind::ContextGap => Adjustment::FreshContext,
            FailureKind::StrategyGap => Adjustment::ChangeStrategy,
            FailureKind::ImplementationDefect | FailureKind::ReasoningGap => Adjustment::RetrySame,
        }
    }
}
