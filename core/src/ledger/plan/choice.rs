//! From a plan's defaults and a few flags to a whole dispatch record.

use super::{Plan, PlannedNode};
use crate::field::{AtLeast, word};
use crate::invalid::Invalid;
use crate::json::{self, json};
use crate::ledger::{Adjustment, Dispatch, Draft, FailureKind, HOST_DEFAULT, Line, Node};

const DEFAULT_MAX_ATTEMPTS: u64 = 3;

/// What a node runs on. Whatever is left open is up to the agent's host.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub tier: Option<Line>,
    pub model: Option<Line>,
    pub effort: Option<Line>,
}

impl Choice {
    fn or(self, other: Self) -> Self {
        Self { tier: self.tier.or(other.tier), model: self.model.or(other.model), effort: self.effort.or(other.effort) }
    }

    fn of(dispatch: &Dispatch) -> Self {
        let [tier, model, effort] = [&dispatch.tier, &dispatch.model, &dispatch.reasoning_effort].map(Line::clone);
        Self { tier: Some(tier), model: Some(model), effort: Some(effort) }
    }

    /// The tier, the model and the effort.
    fn spelled(&self) -> [&str; 3] {
        [&self.tier, &self.model, &self.effort].map(|setting| setting.as_deref().unwrap_or(HOST_DEFAULT))
    }

    /// What a retry on this choice does differently.
    fn adjustment(&self, previous: &Dispatch, kind: FailureKind) -> Adjustment {
        let [tier, model, effort] = self.spelled();
        match kind {
            _ if *tier != *previous.tier => Adjustment::PromoteTier,
            _ if *model != *previous.model => Adjustment::SwitchModel,
            _ if *effort != *previous.reasoning_effort => Adjustment::RaiseEffort,
            FailureKind::ContextGap => Adjustment::FreshContext,
            FailureKind::StrategyGap => Adjustment::ChangeStrategy,
            FailureKind::ImplementationDefect | FailureKind::ReasoningGap => Adjustment::RetrySame,
        }
    }
}

impl Plan {
    pub fn choice_for(&self, node: Option<&PlannedNode>) -> Choice {
        let own = node.map(|it| Choice { tier: it.tier.clone(), model: it.model.clone(), effort: it.effort.clone() });
        let own = own.unwrap_or_default();
        let of_tier = self.choice_on(own.tier.as_ref().or(self.dispatch.tier.as_ref()));
        own.or(of_tier)
    }

    fn choice_on(&self, name: Option<&Line>) -> Choice {
        let tier = name.and_then(|name| self.tiers.get(name));
        Choice {
            tier: name.cloned(),
            model: tier.and_then(|tier| tier.model.clone()).or_else(|| self.dispatch.model.clone()),
            effort: tier.and_then(|tier| tier.effort.clone()).or_else(|| self.dispatch.effort.clone()),
        }
    }
}

impl Draft<'_> {
    /// The record of sending `worker` to `node`. What was not `asked` comes from the attempt before, or from the plan.
    pub(in crate::ledger) fn dispatch_for(
        &self,
        node: &Node,
        worker: &str,
        asked: Choice,
    ) -> Result<Dispatch, Invalid> {
        let plan = Plan::of(&self.contract)?;
        let planned = plan.as_ref().and_then(|plan| plan.node(&node.node_id));
        let retry =
            self.ledger.awaited_retry(node).and_then(|(failed, kind)| Some((failed, failed.dispatched()?, kind)));
        let previous = retry.map(|(_, previous, _)| previous);

        let mut usual =
            previous.map(Choice::of).or_else(|| Some(plan.as_ref()?.choice_for(planned))).unwrap_or_default();
        if let Some(plan) = plan.as_ref().filter(|_| asked.tier.is_some() && asked.tier != usual.tier) {
            plan.check_tier("the tier", asked.tier.as_ref())?;
            usual = plan.choice_on(asked.tier.as_ref());
        }
        let source = if asked.spelled() == [HOST_DEFAULT; 3] && plan.is_some() { "plan" } else { "controller" };
        let choice = asked.or(usual);
        let [tier, model, effort] = choice.spelled();
        let [resolution, configuration, provenance] = match model {
            HOST_DEFAULT => ["host-default-unexposed", HOST_DEFAULT, HOST_DEFAULT],
            _ => ["user-explicit-unverifiable", "user-explicit", "explicit"],
        };
        let defaults = plan.as_ref().map(|plan| &plan.dispatch);
        let fingerprint = defaults.and_then(|it| it.capability_fingerprint);
        let (max_attempts, token_budget) = match previous {
            Some(previous) => (Some(previous.max_attempts), previous.token_budget.limit()),
            None => (
                planned.and_then(|it| it.max_attempts).or(defaults.and_then(|it| it.max_attempts)),
                planned.and_then(|it| it.token_budget).or(defaults.and_then(|it| it.token_budget)),
            ),
        };
        json::decode(&json!({
            "schema_version": 2,
            "worker_id": worker,
            "orchestration_mode": fingerprint.map_or("lightweight", |_| "full"),
            "attempt_id": (self.new_id)(),
            "attempt": previous.map_or(1, |previous| previous.attempt.get() + 1),
            "previous_attempt_id": previous.map(|previous| &previous.attempt_id),
            "tier": tier,
            "model": model,
            "reasoning_effort": effort,
            "adjustment_action": retry.map_or(Adjustment::Initial, |(_, it, kind)| choice.adjustment(it, kind)),
            "failure_kind": retry.map(|(.., kind)| word(&kind)),
            "failure_ref": retry.and_then(|(failed, ..)| Some(failed.failure_accounts().last()?.digest)),
            "selection_reason": format!("Chosen by the {source}"),
            "config_source": [source],
            "configuration_state": configuration,
            "model_resolution_state": resolution,
            "capability_source": fingerprint.map_or("not-checked", |_| "plan"),
            "capability_fingerprint": fingerprint,
            "dispatch_provenance": provenance,
            "token_budget": token_budget.map_or_else(|| json!("unsupported"), |limit| json!(limit)),
            "max_attempts": max_attempts.map_or(DEFAULT_MAX_ATTEMPTS, AtLeast::get),
        }))
    }
}
