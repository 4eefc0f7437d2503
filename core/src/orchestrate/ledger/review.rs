//! Independent verification of a node: the contract that it is held to, the budget, and what the result does to it.

use std::collections::HashSet;

use super::plan::Budgets;
use super::{AttachmentKind, LedgerDraft, NodeState, Transition, VerificationRequirement};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, Version, word};
use crate::base::json::{self, Value};
use crate::base::terminal::some_of;
use crate::protocol::artifact::{ArtifactRef, ObjectId};
use crate::protocol::contract::Contract;
use crate::protocol::evidence::Evidence;
use crate::protocol::inputs::Inputs;
use crate::protocol::outcome::Outcome;
use crate::protocol::profile::HumanGate;
use crate::protocol::review_budget::{self, BudgetRequest, PastReview, ReviewKind};
use crate::{invalid, require};

impl LedgerDraft<'_> {
    /// What a node that can be verified now is held to: its own projection, its items, or else the whole contract.
    pub fn contract_for(&self, id: &str) -> Result<Contract, Invalid> {
        let node = self.ledger.live_node(id)?;
        require!(
            node.requirement() == Some(VerificationRequirement::IndependentEvidence),
            "`{id}` was not promised independent_evidence; finish it with `ledger done` or `ledger recheck`"
        );
        self.ledger.expect_unblocked(node)?;
        if let Some(projection) = self.gate().projection(node)? {
            return Ok(projection);
        }
        let (plan, first) = (self.plan()?, self.ledger.task_of(node).map_or(node, |task| task.first));
        let planned = plan.and_then(|plan| plan.node(&first.node_id));
        let items: Vec<&str> = planned
            .iter()
            .flat_map(|planned| &planned.items)
            .map(|item| &**item)
            .collect();
        if items.is_empty() {
            return Ok(self.contract.clone());
        }
        self.contract
            .project(&items, &format!("{}--{}", self.contract.contract_id, first.node_id))
    }

    /// Refuses a review of `commit` that the contract's policy does not allow, given the Evidence in this ledger.
    pub fn ask_review_budget(&self, contract: &Contract, commit: &ObjectId, input_tokens: u64) -> Result<(), Invalid> {
        let policy = self
            .contract
            .extensions
            .review_policy
            .clone()
            .unwrap_or_else(|| Budgets::default().review_policy());
        let request = BudgetRequest {
            schema_version: Version,
            artifact_digest: subject(commit),
            lens: lens(contract).parse()?,
            decision_impact: "Whether the node passes".parse()?,
            kind: ReviewKind::Primary,
            // A run starts no reviewer unless it has.
            smoke_passed: true,
            estimated_input_tokens: AtLeast::new(input_tokens).ok_or_else(|| invalid!("the change is too large"))?,
            escalation_trigger: None,
        };
        let decision = review_budget::evaluate(&policy, &self.past_reviews()?, &request)?;
        require!(
            decision.allowed,
            "the review budget says {} ({}). Commit {commit:.12} has had {} of {} reviews, and each may take {} input \
             tokens{}",
            word(&decision.code),
            decision.next_action,
            decision.counts.primary,
            policy.max_primary_reviews_per_artifact.get(),
            policy.max_review_input_tokens.get(),
            if input_tokens == 0 {
                String::new()
            } else {
                format!("; this one would take about {input_tokens}")
            }
        );
        Ok(())
    }

    /// Refuses inputs on which a run could not pass the node, or would pass it for more than was reviewed.
    pub fn expect_fit_for(&self, id: &str, Inputs { contract, profile }: &Inputs) -> Result<(), Invalid> {
        require!(
            self.contract_for(id)?.contract_digest == contract.contract_digest,
            "that run was not begun for `{id}` of this ledger"
        );
        for item in contract.acceptance.iter().map(|item| &item.contract_item_id) {
            let is_reviewed = profile
                .l1_review
                .iter()
                .any(|reviewed| reviewed.contract_item_id == *item);
            require!(
                is_reviewed,
                "the profile's l1_review leaves out `{item}`, which `{id}` answers for"
            );
        }
        require!(
            profile.human_gate == HumanGate::None,
            "the profile has a human_gate, and such Evidence passes no node; give that decision a node of its own"
        );
        Ok(())
    }

    /// Gives a node the contract and the Artifact of a run, unless it has them.
    pub fn bind_to_run(&mut self, id: &str, inputs: &Inputs, artifact: &ArtifactRef) -> Result<(), Invalid> {
        self.expect_fit_for(id, inputs)?;
        let (contract, digest) = (&inputs.contract, inputs.contract.contract_digest);
        if digest != self.contract.contract_digest && self.gate().projection(self.ledger.node(id)?)?.is_none() {
            self.attach(id, AttachmentKind::Contract, contract.json())?;
        }
        let artifact = json::to_value(artifact);
        let digest = Digest::of_json(&artifact);
        let is_attached = self
            .ledger
            .node(id)?
            .outputs(AttachmentKind::Artifact)
            .any(|entry| entry.digest == digest);
        if is_attached {
            Ok(())
        } else {
            self.attach(id, AttachmentKind::Artifact, &artifact).map(drop)
        }
    }

    /// Attaches a run's Evidence, and passes or fails the node by it.
    pub fn record_evidence(&mut self, id: &str, inputs: &Inputs, json: &Value) -> Result<(), Invalid> {
        let evidence: Evidence = Evidence::parse(json)?;
        self.bind_to_run(id, inputs, &evidence.artifact_ref)?;
        if evidence.terminal_outcome == Outcome::Pass {
            // Another review of this commit may have been recorded since the run began. A failure always counts.
            self.ask_review_budget(&inputs.contract, &evidence.artifact_ref.artifact_sha, 0)?;
            let proof = self.attach(id, AttachmentKind::Evidence, json)?;
            return self.pass(id, Some(proof), None);
        }
        self.take_up(id)?;
        self.attach(id, AttachmentKind::Evidence, json)?;
        let (outcome, failures) = (word(&evidence.terminal_outcome), some_of(evidence.stages.failures()));
        let reason = format!("independent verification ended in {outcome} ({failures})");
        self.conclude(
            id,
            Transition {
                reason: reason.into(),
                ..NodeState::Failed.into()
            },
            None,
        )
    }

    fn past_reviews(&self) -> Result<Vec<PastReview>, Invalid> {
        let (gate, mut seen, mut reviews) = (self.gate(), HashSet::new(), Vec::new());
        for entry in self.ledger.nodes.values().flat_map(|node| &node.evidence) {
            let evidence = gate.stored_evidence(entry)?;
            if evidence.stages.was_reviewed() && seen.insert(entry.digest) {
                let contract = gate.contract_of(self.ledger.node(&entry.node_id)?, &evidence, &self.contract);
                reviews.push(PastReview {
                    review_id: entry.attachment_id.parse()?,
                    artifact_digest: subject(&evidence.artifact_ref.artifact_sha),
                    lens: lens(contract.as_ref().unwrap_or(&self.contract)).parse()?,
                    kind: ReviewKind::Primary,
                    outcome: evidence.terminal_outcome,
                });
            }
        }
        Ok(reviews)
    }
}

/// Reviews are counted by the commit alone, so that naming another base buys no second one.
fn subject(commit: &ObjectId) -> Digest {
    Digest::of_bytes(commit.as_bytes())
}

/// Two reviews look through the same lens if they judge the same items.
fn lens(contract: &Contract) -> String {
    let mut items: Vec<_> = contract.acceptance.iter().map(|item| &*item.contract_item_id).collect();
    items.sort();
    Value::from(items).to_string()
}
