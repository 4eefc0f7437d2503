//! Tokens against their budgets, and what the choice of tiers saved.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;

use crate::base::field::AtLeast;
use crate::orchestrate::ledger::{HOST_DEFAULT, LedgerPlan, LedgerTask, NodeId, NodeState, Role};

#[derive(Debug, Default, Serialize)]
pub struct Spending {
    pub total: BudgetUsage,
    pub by_role: BTreeMap<Role, BudgetUsage>,
    pub by_tier: IndexMap<String, BudgetUsage>,
    /// The nodes that used more than their own budget.
    pub overruns: IndexMap<NodeId, BudgetUsage>,
    /// How many attempts ended with no count, so that the sums are too low.
    pub uncounted: usize,
    pub cost: Option<Cost>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct BudgetUsage {
    pub tokens: u64,
    pub budget: Option<u64>,
}

/// Of the tokens whose tier has a price, in the currency of the prices.
#[derive(Debug, Serialize)]
pub struct Cost {
    pub priced_tokens: u64,
    pub actual: f64,
    /// The dearest tier.
    pub top_tier: String,
    pub all_on_top_tier: f64,
}

impl Spending {
    pub(super) fn of(plan: Option<&LedgerPlan>, tasks: &[LedgerTask<'_>]) -> Self {
        let mut spending = plan.map(Self::budgeted).unwrap_or_default();
        for node in tasks.iter().flat_map(|task| &task.attempts) {
            let Some(tokens) = node.tokens_used() else {
                spending.uncounted += usize::from(matches!(node.state, NodeState::Passed | NodeState::Failed));
                continue;
            };
            let planned = || plan.and_then(|plan| plan.choice_for(plan.node(&node.node_id)).tier);
            let tier = node.dispatched().map(|dispatch| dispatch.tier.clone()).or_else(planned);
            let of_tier = spending
                .by_tier
                .entry(tier.as_deref().unwrap_or(HOST_DEFAULT).to_owned())
                .or_default();
            for usage in [
                &mut spending.total,
                spending.by_role.entry(node.role).or_default(),
                of_tier,
            ] {
                usage.tokens = usage.tokens.saturating_add(tokens);
            }
            let own = BudgetUsage {
                tokens,
                budget: node
                    .dispatched()
                    .and_then(|it| it.token_budget.limit())
                    .map(AtLeast::get),
            };
            spending
                .overruns
                .extend(own.is_over().then(|| (node.node_id.clone(), own)));
        }
        spending.cost = plan.and_then(|plan| spending.cost(plan));
        spending
    }

    fn budgeted(LedgerPlan { budgets, .. }: &LedgerPlan) -> Self {
        let unused = |budget: &AtLeast<0>| BudgetUsage {
            tokens: 0,
            budget: Some(budget.get()),
        };
        Self {
            total: budgets.tokens.as_ref().map(unused).unwrap_or_default(),
            by_role: budgets
                .by_role
                .iter()
                .map(|(role, budget)| (*role, unused(budget)))
                .collect(),
            by_tier: budgets
                .by_tier
                .iter()
                .map(|(tier, budget)| (tier.to_string(), unused(budget)))
                .collect(),
            ..Self::default()
        }
    }

    fn cost(&self, plan: &LedgerPlan) -> Option<Cost> {
        let prices = || {
            plan.tiers
                .iter()
                .filter_map(|(name, tier)| Some((name, tier.price? / 1e6)))
        };
        let (top_tier, top_price) = prices().max_by(|left, right| left.1.total_cmp(&right.1))?;
        let priced = || prices().filter_map(|(name, price)| Some((self.by_tier.get(&**name)?.tokens, price)));
        let priced_tokens = priced().map(|(tokens, _)| tokens).sum();
        let all_on_top_tier = priced_tokens as f64 * top_price;
        let actual = priced().map(|(tokens, price)| tokens as f64 * price).sum();
        (all_on_top_tier > 0.0).then(|| Cost {
            priced_tokens,
            actual,
            top_tier: top_tier.to_string(),
            all_on_top_tier,
        })
    }
}

impl BudgetUsage {
    pub fn is_over(self) -> bool {
        self.budget.is_some_and(|budget| self.tokens > budget)
    }
}
