//! The review budget: whether one more reviewer may be started for an Artifact.

use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, NonBlank, Text, Version, repeats};
use crate::protocol::contract::ReviewPolicy;
use crate::protocol::outcome::Outcome;
use crate::{invalid, require};

/// A review that someone wants to start.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema, ts_rs::TS),
    schemars(title = "Review Budget Request v1")
)]
#[cfg_attr(feature = "schema", ts(rename = "Request"))]
pub struct BudgetRequest {
    pub schema_version: Version<1>,
    pub artifact_digest: Digest,
    pub lens: NonBlank,
    /// Which decision the review could change.
    pub decision_impact: NonBlank,
    pub kind: ReviewKind,
    pub smoke_passed: bool,
    pub estimated_input_tokens: AtLeast<0>,
    /// Given for an escalation, and only for one.
    #[cfg_attr(feature = "schema", ts(optional = nullable))]
    pub escalation_trigger: Option<EscalationTrigger>,
}

/// A review that has taken place.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct PastReview {
    pub review_id: Text,
    pub artifact_digest: Digest,
    pub lens: Text,
    pub kind: ReviewKind,
    pub outcome: Outcome,
}

/// Whether a review may be started, and what to do next.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[cfg_attr(feature = "schema", ts(rename = "Decision"))]
pub struct BudgetDecision {
    pub allowed: bool,
    pub code: BudgetCode,
    pub next_action: &'static str,
    pub artifact_digest: Digest,
    /// How many reviews this Artifact has had.
    pub counts: ReviewCounts,
    pub remaining: Remaining,
}

/// How many reviews of each kind an Artifact has had.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[cfg_attr(feature = "schema", ts(rename = "Counts"))]
pub struct ReviewCounts {
    pub primary: u64,
    pub escalation: u64,
    pub total: u64,
}

/// How many more reviews of each kind an Artifact may have.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct Remaining {
    pub primary: u64,
    pub escalation: u64,
}

crate::words! {
    /// Whether a review is the usual one, or a further one that needs a reason.
    #[cfg_attr(feature = "schema", ts(rename = "Kind"))]
    pub enum ReviewKind { Primary, Escalation }

    /// The reason for a further review.
    pub enum EscalationTrigger { Undecidable, EvidenceConflict, ProtocolAmbiguity }
}

crate::words! {
    in "SCREAMING_SNAKE_CASE":

    /// The rule that decided a request.
    #[cfg_attr(feature = "schema", ts(rename = "Ruling"))]
    pub enum BudgetCode {
        SmokeRequired, ReviewInputBudgetExceeded, SafetyStop, DuplicateReviewLens, PrimaryReviewLimit, AllowedPrimary,
        PrimaryReviewMissing, EscalationReviewLimit, UndecidableEvidenceMissing, AllowedEscalation,
    }
}

/// Decides a request under `policy`. Only the reviews of the same Artifact count against it.
pub fn evaluate(
    policy: &ReviewPolicy,
    history: &[PastReview],
    request: &BudgetRequest,
) -> Result<BudgetDecision, Invalid> {
    if let Some(id) = repeats(history.iter().map(|review| &*review.review_id)).next() {
        return Err(invalid!("the history has two reviews with the review_id `{id}`"));
    }
    require!(
        (request.kind == ReviewKind::Escalation) == request.escalation_trigger.is_some(),
        "escalation_trigger must be given for an escalation, and left out for a primary review"
    );

    let earlier: Vec<_> = history
        .iter()
        .filter(|review| review.artifact_digest == request.artifact_digest)
        .collect();
    let count = |kind| earlier.iter().filter(|review| review.kind == kind).count() as u64;
    let primary = count(ReviewKind::Primary);
    let escalation = count(ReviewKind::Escalation);
    let max_primary = policy.max_primary_reviews_per_artifact.get();
    let max_escalation = policy.max_escalation_reviews_per_artifact.get();
    let remaining = Remaining {
        primary: max_primary.saturating_sub(primary),
        escalation: max_escalation.saturating_sub(escalation),
    };

    let code = BudgetCode::decide(request, policy, &earlier, remaining);
    Ok(BudgetDecision {
        allowed: matches!(code, BudgetCode::AllowedPrimary | BudgetCode::AllowedEscalation),
        code,
        next_action: code.next_action(),
        artifact_digest: request.artifact_digest,
        counts: ReviewCounts {
            primary,
            escalation,
            total: primary + escalation,
        },
        remaining,
    })
}

impl BudgetCode {
    /// The first rule that applies decides.
    fn decide(request: &BudgetRequest, policy: &ReviewPolicy, earlier: &[&PastReview], remaining: Remaining) -> Self {
        if policy.review_only_after_smoke_pass && !request.smoke_passed {
            return Self::SmokeRequired;
        }
        if request.estimated_input_tokens.get() > policy.max_review_input_tokens.get() {
            return Self::ReviewInputBudgetExceeded;
        }
        if earlier.iter().any(|review| review.outcome == Outcome::BlockedSafety) {
            return Self::SafetyStop;
        }
        if policy.require_distinct_lens && earlier.iter().any(|review| *review.lens == *request.lens) {
            return Self::DuplicateReviewLens;
        }
        match request.kind {
            ReviewKind::Primary if remaining.primary == 0 => Self::PrimaryReviewLimit,
            ReviewKind::Primary => Self::AllowedPrimary,
            ReviewKind::Escalation => Self::decide_escalation(request, earlier, remaining),
        }
    }

    fn decide_escalation(request: &BudgetRequest, earlier: &[&PastReview], remaining: Remaining) -> Self {
        if !earlier.iter().any(|review| review.kind == ReviewKind::Primary) {
            return Self::PrimaryReviewMissing;
        }
        if remaining.escalation == 0 {
            return Self::EscalationReviewLimit;
        }
        let was_undecidable = earlier.iter().any(|review| review.outcome == Outcome::Undecidable);
        if request.escalation_trigger == Some(EscalationTrigger::Undecidable) && !was_undecidable {
            return Self::UndecidableEvidenceMissing;
        }
        Self::AllowedEscalation
    }

    fn next_action(self) -> &'static str {
        match self {
            Self::SmokeRequired => "run_smoke_first",
            Self::ReviewInputBudgetExceeded => "project_contract_or_reduce_scope",
            Self::SafetyStop => "escalate_to_human",
            Self::DuplicateReviewLens => "reuse_existing_review_or_choose_decision_changing_lens",
            Self::PrimaryReviewLimit => "reuse_existing_review",
            Self::AllowedPrimary => "dispatch_one_reviewer",
            Self::PrimaryReviewMissing => "run_primary_review_first",
            Self::EscalationReviewLimit => "stop_or_escalate_to_human",
            Self::UndecidableEvidenceMissing => "reuse_primary_result",
            Self::AllowedEscalation => "dispatch_distinct_escalation_reviewer",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::BudgetCode::*;
    use super::*;
    use crate::base::json::{Value, decode, json, with};

    /// Each earlier review is `KIND OUTCOME`, and its place in the list is its id and its lens.
    fn decide(earlier: &[&str], changes: Value) -> Result<BudgetCode, Invalid> {
        let policy = json!({
            "schema_version": 1, "max_primary_reviews_per_artifact": 1, "max_escalation_reviews_per_artifact": 1,
            "max_review_input_tokens": 100, "require_distinct_lens": true, "review_only_after_smoke_pass": true,
        });
        let history = earlier.iter().enumerate().map(|(place, review)| {
            let id = place.to_string();
            let (kind, outcome) = review.split_once(' ').unwrap();
            json!({"review_id": id, "lens": id, "artifact_digest": Digest::PENDING, "kind": kind, "outcome": outcome})
        });
        let request = json!({
            "schema_version": 1, "artifact_digest": Digest::PENDING, "lens": "new", "decision_impact": "ship",
            "kind": "primary", "smoke_passed": true, "estimated_input_tokens": 100,
        });
        let history: Vec<_> = decode(&history.collect())?;
        Ok(evaluate(&decode(&policy)?, &history, &decode(&with(request, changes))?)?.code)
    }

    #[test]
    fn the_first_rule_that_holds_decides() {
        let escalation = |trigger| json!({"kind": "escalation", "escalation_trigger": trigger});
        for (earlier, changes, expected) in [
            (&[][..], json!({}), AllowedPrimary),
            (
                &[],
                json!({"smoke_passed": false, "estimated_input_tokens": 101}),
                SmokeRequired,
            ),
            (
                &["primary blocked_safety"],
                json!({"estimated_input_tokens": 101}),
                ReviewInputBudgetExceeded,
            ),
            (&["primary blocked_safety"], json!({"lens": "0"}), SafetyStop),
            (
                &["primary blocked_safety"],
                json!({"artifact_digest": Digest::of_bytes(b"other")}),
                AllowedPrimary,
            ),
            (&["primary pass"], json!({"lens": "0"}), DuplicateReviewLens),
            (&["primary fail"], json!({}), PrimaryReviewLimit),
            (
                &["escalation pass"],
                escalation("evidence_conflict"),
                PrimaryReviewMissing,
            ),
            (
                &["primary pass", "escalation pass"],
                escalation("undecidable"),
                EscalationReviewLimit,
            ),
            (&["primary pass"], escalation("undecidable"), UndecidableEvidenceMissing),
            (&["primary undecidable"], escalation("undecidable"), AllowedEscalation),
            (&["primary pass"], escalation("protocol_ambiguity"), AllowedEscalation),
        ] {
            assert_eq!(decide(earlier, changes), Ok(expected));
        }
    }

    #[test]
    fn only_an_escalation_has_a_trigger() {
        for changes in [
            json!({"kind": "escalation"}),
            json!({"escalation_trigger": "undecidable"}),
        ] {
            assert!(
                decide(&[], changes)
                    .unwrap_err()
                    .to_string()
                    .starts_with("escalation_trigger must be")
            );
        }
    }
}
