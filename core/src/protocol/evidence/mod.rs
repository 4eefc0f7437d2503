//! The Evidence Package: the sealed record of one verification.

mod any_stages;
mod stages;

pub use any_stages::AnyStages;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub use stages::{HasOutcome, Staged, Stages};

use crate::base::digest::{Digest, Seal};
use crate::base::error::Invalid;
use crate::base::field::{Text, Version, word};
use crate::base::json::{self, Value};
use crate::protocol::artifact::ArtifactRef;
use crate::protocol::contract::Contract;
use crate::protocol::inputs::Inputs;
use crate::protocol::outcome::Outcome;
use crate::protocol::profile::Stage;
use crate::protocol::review::{IsolationAssurance, Review, ReviewBindings};
use crate::protocol::skill::Skill;
use crate::{checked_string, invalid, require};

/// The key under which Evidence holds its own digest.
pub const SEAL: Seal = Seal("evidence_digest");
/// The Evidence's name in the folder of a run.
pub const FILE: &str = "evidence.json";

/// The sealed record of one verification. Further keys are allowed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Evidence Package v1")
)]
pub struct Evidence<S = Stages> {
    pub schema_version: Version<1>,
    pub run_id: Text,
    pub protocol_version: Version<1>,
    pub runtime_version: Semver,
    pub contract_digest: Digest,
    pub verification_profile_digest: Digest,
    pub artifact_ref: ArtifactRef,
    pub stages: S,
    pub terminal_outcome: Outcome,
    pub completion_scope: CompletionScope,
    pub human_gate_required: bool,
    pub provenance: EvidenceProvenance,
    pub evidence_digest: Digest,
}

crate::words! {
    /// A pass covers the verification, and says nothing of the rest of the task.
    pub enum CompletionScope { VerificationOnly }
}

/// Who reached the outcome, when, and what the Evidence cannot show.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct EvidenceProvenance {
    pub provider: EvidenceProvider,
    /// When the outcome was reached.
    pub verified_at: Text,
    /// The reviewer's id, or `not_run`.
    pub verifier_run_id: Text,
    pub isolation_assurance: IsolationAssurance,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skill: Option<Skill>,
    pub limitations: Vec<String>,
}

crate::words! {
    in "kebab-case":

    /// The skill that wrote the Evidence.
    pub enum EvidenceProvider { VerifyAgentOutput }
}

checked_string!(
    /// A version such as `1.3.0`.
    Semver, is_semver, { "pattern": "^\\d+\\.\\d+\\.\\d+(?:[-+][0-9A-Za-z.-]+)?$" }
);

fn is_semver(text: &str) -> Result<(), Invalid> {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_label_byte = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-');
    let (numbers, has_valid_label) = match text.split_once(['-', '+']) {
        Some((numbers, label)) => (numbers, !label.is_empty() && label.bytes().all(is_label_byte)),
        None => (text, true),
    };
    let has_three_numbers = numbers.split('.').count() == 3 && numbers.split('.').all(is_number);
    require!(
        has_three_numbers && has_valid_label,
        "must be a version such as 1.3.0, not `{text}`"
    );
    Ok(())
}

impl<S: DeserializeOwned> Evidence<S> {
    /// Decodes a package that is rightly sealed.
    pub fn parse(json: &Value) -> Result<Self, Invalid> {
        let evidence = json::decode(json)?;
        SEAL.check(json)?;
        Ok(evidence)
    }
}

impl Evidence {
    /// Refuses a package that is not about these inputs, or whose outcome does not follow from its own parts.
    pub fn check_against(&self, Inputs { contract, profile }: &Inputs) -> Result<(), Invalid> {
        require!(
            self.contract_digest == contract.contract_digest,
            "it is about another contract"
        );
        require!(
            self.verification_profile_digest == profile.verification_profile_digest,
            "it is about another profile"
        );
        require!(
            self.human_gate_required == profile.needs_human_approval(),
            "human_gate_required is not what the profile says"
        );

        for stage in Stage::BOTH {
            if let Some(result) = self.stages.result(stage) {
                require!(
                    result.follows_from(profile, stage),
                    "its {} stage does not follow from the profile's checks and their exit codes",
                    word(&stage)
                );
            }
        }
        if let Some(review) = self.stages.review() {
            self.check_review(review, contract)
                .map_err(|problem| problem.within("its review"))?;
        }
        self.check_alone()
    }

    fn check_review(&self, review: &Review, contract: &Contract) -> Result<(), Invalid> {
        let bindings = ReviewBindings {
            contract_digest: self.contract_digest,
            verification_profile_digest: self.verification_profile_digest,
            artifact_ref: self.artifact_ref.clone(),
            // Only the run knows its nonce, so here the review's own is taken.
            challenge_nonce: review.challenge_nonce.to_string(),
        };
        Review::accept(&json::to_value(review), &bindings, contract)?;
        Ok(())
    }
}

impl<S: HasOutcome> Evidence<S> {
    /// Refuses a package whose outcome does not follow from its exit codes and its review. This needs no inputs.
    pub fn check_alone(&self) -> Result<(), Invalid> {
        let smoke = self.stages.has_passed(Stage::Smoke)?;
        let last = self.stages.has_passed(Stage::Final)?;
        let (verdict, findings) = self.stages.verdict_and_findings()?;

        let Some(outcome) = Outcome::decide(&[smoke, last], verdict, &findings) else {
            return Err(invalid!(
                "terminal_outcome is not what its stages give: the checks or the review did not run"
            ));
        };
        require!(
            outcome == self.terminal_outcome,
            "terminal_outcome is not what its stages give: {}",
            word(&outcome)
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests;
