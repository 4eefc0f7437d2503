//! The independent review: a Review Result, and the rules by which one is accepted.

mod answer;

pub use answer::answer_schema;
pub(crate) use answer::{Citation, ReviewerAnswer, review_schema};
use serde::{Deserialize, Serialize};

use crate::base::digest::{Digest, Seal};
use crate::base::error::Invalid;
use crate::base::field::{NonBlank, Text, Version, word};
use crate::base::json::{self, Value};
use crate::protocol::artifact::ArtifactRef;
use crate::protocol::contract::Contract;
use crate::protocol::profile::Lens;
use crate::require;

/// The key under which a review holds its own digest.
pub const SEAL: Seal = Seal("review_result_digest");

/// A reviewer's verdict on one Artifact, bound to one run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Review Result v1")
)]
#[serde(deny_unknown_fields)]
pub struct Review {
    pub schema_version: Version<1>,
    pub review_result_id: Text,
    pub contract_digest: Digest,
    pub verification_profile_digest: Digest,
    pub artifact_ref: ArtifactRef,
    pub challenge_nonce: Text,
    pub verdict: ReviewVerdict,
    /// `fail` and `undecidable` need one; `no_defect_found` has none.
    pub findings: Vec<ReviewFinding>,
    /// What the reviewer really did. `no_defect_found` needs at least one entry.
    pub forensics: Vec<NonBlank>,
    pub review_result_digest: Digest,
}

crate::words! {
    /// What the reviewer concludes.
    pub enum ReviewVerdict { Fail, NoDefectFound, Undecidable }
}

/// One way in which the Artifact misses an acceptance item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", ts(rename = "Finding"))]
pub struct ReviewFinding {
    pub contract_item_id: Text,
    pub class: Lens,
    pub evidence: NonBlank,
    pub expected: NonBlank,
    pub actual: NonBlank,
}

crate::words! {
    /// Who vouches that the reviewer had a fresh context. Either way it is only the caller's word.
    pub enum IsolationAssurance { HostReported, UserRelayed }
}

/// What ties a review to one run, so that it cannot be used for another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReviewBindings {
    pub contract_digest: Digest,
    pub verification_profile_digest: Digest,
    pub artifact_ref: ArtifactRef,
    pub challenge_nonce: String,
}

impl ReviewBindings {
    /// The bindings that a review says it has.
    pub fn claimed_by(review: &Review) -> Self {
        Self {
            contract_digest: review.contract_digest,
            verification_profile_digest: review.verification_profile_digest,
            artifact_ref: review.artifact_ref.clone(),
            challenge_nonce: review.challenge_nonce.to_string(),
        }
    }
}

/// A review that has passed [`Review::accept`], the only way to make one.
pub struct AcceptedReview(Review);

impl Review {
    /// Accepts a review that is sealed, is bound as `bindings` say, and backs its verdict.
    pub fn accept(json: &Value, bindings: &ReviewBindings, contract: &Contract) -> Result<AcceptedReview, Invalid> {
        let review: Self = json::decode_all(json).map_err(Invalid::all)?;
        review.check_bindings(bindings)?;
        SEAL.check(json)?;
        for finding in &review.findings {
            let id = &finding.contract_item_id;
            require!(
                contract.item(id).is_some(),
                "findings names `{id}`, which is no acceptance item of the contract"
            );
        }
        review.check_verdict_is_backed()?;
        Ok(AcceptedReview(review))
    }

    fn check_bindings(&self, bindings: &ReviewBindings) -> Result<(), Invalid> {
        let is_same_profile = self.verification_profile_digest == bindings.verification_profile_digest;
        for (field, is_bound) in [
            ("contract_digest", self.contract_digest == bindings.contract_digest),
            ("verification_profile_digest", is_same_profile),
            ("artifact_ref", self.artifact_ref == bindings.artifact_ref),
            ("challenge_nonce", *self.challenge_nonce == *bindings.challenge_nonce),
        ] {
            require!(
                is_bound,
                "{field} is not this run's",
                hint = "copy it unchanged from the review input"
            );
        }
        Ok(())
    }

    fn check_verdict_is_backed(&self) -> Result<(), Invalid> {
        match self.verdict {
            ReviewVerdict::NoDefectFound => {
                require!(
                    self.findings.is_empty(),
                    "findings must be empty when the verdict is no_defect_found"
                );
                require!(
                    !self.forensics.is_empty(),
                    "forensics must say what was examined when no defect was found"
                );
            }
            ReviewVerdict::Fail | ReviewVerdict::Undecidable => {
                require!(
                    !self.findings.is_empty(),
                    "findings must back the verdict {}",
                    word(&self.verdict)
                );
            }
        }
        Ok(())
    }
}

impl AcceptedReview {
    /// The review itself.
    pub fn into_review(self) -> Review {
        self.0
    }
}

#[cfg(test)]
mod tests;
