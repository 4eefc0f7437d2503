//! Tokens against their budgets, and what the choice of tiers saved.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;

use crate::base::field::AtLeast;
use crate::orchestrate::ledger::plan::Budgets;
use crate::orchestrate::ledger::{HOST_DEFAULT, LedgerPlan, LedgerTask, Node, NodeId, NodeState, Role};

/// A plan's prices are those of this many tokens.
const TOKENS_PER_PRICE: f64 = 1e6;

/// The tokens that a ledger's attempts have used.
#[derive(Debug, Default, Serialize)]
pub struct Spending {
    pub total: BudgetUsage,
    pub by_role: BTreeMap<Role, BudgetUsage>,
    pub by_tier: IndexMap<String, BudgetUsage>,
    /// The nodes that used more than their own budget.
    pub overruns: IndexMap<NodeId, BudgetUsage>,
    /// How many attempts ended with no count, so that the sums are too low.
    pub uncounted: usize,
    pub cost: Option<TokenCost>,
}

/// A number of tokens, and their budget if they have one.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct BudgetUsage {
    pub tokens: u64,
    pub budget: Option<u64>,
}

/// The cost of the tokens whose tier has a price, in the currency of the prices.
#[derive(Debug, Serialize)]
pub struct TokenCost {
    pub priced_tokens: u64,
    pub actual: f64,
    /// The name of the dearest tier.
    pub top_tier: String,
    /// What the same tokens would have cost on the dearest tier.
    pub all_on_top_tier: f64,
}

impl Spending {
    pub(super) fn new(plan: Option<&LedgerPlan>, tasks: &[LedgerTask<'_>]) -> Self {
        let mut spending = Self::default();
        if let Some(plan) = plan {
            spending.set_budgets(&plan.budgets);
        }
        for node in tasks.iter().flat_map(|task| &task.attempts) {
            spending.add(node, plan);
        }
        if let Some(plan) = plan {
            spending.cost = spending.cost_by(plan);
        }
        spending
    }

    fn set_budgets(&mut self, budgets: &Budgets) {
        self.total = BudgetUsage::unused(budgets.tokens);
        for (role, budget) in &budgets.by_role {
            self.by_role.insert(*role, BudgetUsage::unused(Some(*budget)));
        }
        for (tier, budget) in &budgets.by_tier {
            let usage = BudgetUsage::unused(Some(*budget));
            self.by_tier.insert(tier.to_string(), usage);
        }
    }

    fn add(&mut self, node: &Node, plan: Option<&LedgerPlan>) {
        let Some(tokens) = node.tokens_used() else {
            if matches!(node.state, NodeState::Passed | NodeState::Failed) {
                self.uncounted += 1;
            }
            return;
        };
        self.total.add(tokens);
        self.by_role.entry(node.role).or_default().add(tokens);
        self.by_tier.entry(tier_of(node, plan)).or_default().add(tokens);

        let own_budget = node.dispatched().and_then(|dispatch| dispatch.token_budget.limit());
        let own_usage = BudgetUsage {
            tokens,
            budget: own_budget.map(AtLeast::get),
        };
        if own_usage.is_over() {
            self.overruns.insert(node.node_id.clone(), own_usage);
        }
    }

    /// What the tokens cost at the plan's prices, unless that is nothing even on its dearest tier.
    fn cost_by(&self, plan: &LedgerPlan) -> Option<TokenCost> {
        let mut token_prices: Vec<(&str, f64)> = Vec::new();
        for (name, tier) in &plan.tiers {
            if let Some(price) = tier.price {
                token_prices.push((name, price / TOKENS_PER_PRICE));
            }
        }
        let (top_tier, top_price) = token_prices
            .iter()
            .max_by(|(_, left), (_, right)| left.total_cmp(right))?;

        let mut priced_tokens = 0;
        let mut actual = 0.0;
        for (name, price) in &token_prices {
            if let Some(usage) = self.by_tier.get(*name) {
                priced_tokens += usage.tokens;
                actual += usage.tokens as f64 * price;
            }
        }

        let all_on_top_tier = priced_tokens as f64 * top_price;
        (all_on_top_tier > 0.0).then(|| TokenCost {
            priced_tokens,
            actual,
            top_tier: top_tier.to_string(),
            all_on_top_tier,
        })
    }
}

impl BudgetUsage {
    /// Whether there is a budget, and more than that was used.
    pub fn is_over(self) -> bool {
        self.budget.is_some_and(|budget| self.tokens > budget)
    }

    fn unused(budget: Option<AtLeast<0>>) -> Self {
        Self {
            tokens: 0,
            budget: budget.map(AtLeast::get),
        }
    }

    fn add(&mut self, tokens: u64) {
        self.tokens = self.tokens.saturating_add(tokens);
    }
}

/// The tier that a node ran on or, if nobody was sent to it, the one that it was planned for.
fn tier_of(node: &Node, plan: Option<&LedgerPlan>) -> String {
    if let Some(dispatch) = node.dispatched() {
        return dispatch.tier.to_string();
    }
    let planned = plan.and_then(|plan| plan.choice_for(plan.node(&node.node_id)).tier);
    planned.as_deref().unwrap_or(HOST_DEFAULT).to_owned()
}
