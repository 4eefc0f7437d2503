//! The Evidence Package: the sealed record of one verification.

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::digest::{Digest, Seal};
use crate::base::error::Invalid;
use crate::base::field::{Text, Version, word};
use crate::base::json::{self, Value, json};
use crate::base::lists::distinct;
use crate::protocol::artifact::ArtifactRef;
use crate::protocol::check::{CheckResult, StageResult};
use crate::protocol::inputs::Inputs;
use crate::protocol::outcome::Outcome;
use crate::protocol::profile::{HumanGate, Stage};
use crate::protocol::review::{IsolationAssurance, Review, ReviewBindings, ReviewFinding, ReviewVerdict};
use crate::protocol::skill::Skill;
use crate::{checked_string, invalid, json_schema, require};

pub const SEAL: Seal = Seal("evidence_digest");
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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Stages {
    pub smoke_l0: Staged<StageResult>,
    pub l1_review: Staged<Review>,
    pub final_l0: Staged<StageResult>,
}

/// A stage's result, written as `{"status": "not_run"}` if there is none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Staged<T>(pub Option<T>);

crate::words! {
    /// A pass covers the verification, and says nothing of the rest of the task.
    pub enum CompletionScope { VerificationOnly }
}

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

    pub enum EvidenceProvider { VerifyAgentOutput }
}

checked_string!(
    /// A version such as `1.3.0`.
    Semver, is_semver, { "pattern": "^\\d+\\.\\d+\\.\\d+(?:[-+][0-9A-Za-z.-]+)?$" }
);

fn is_semver(text: &str) -> Result<(), Invalid> {
    let (numbers, label) = text.split_once(['-', '+']).unwrap_or((text, "none"));
    let made_of = |part: &str, allowed: fn(u8) -> bool| !part.is_empty() && part.bytes().all(allowed);
    require!(
        numbers
            .split('.')
            .map(|number| made_of(number, |byte| byte.is_ascii_digit()))
            .eq([true; 3])
            && made_of(label, |byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte)),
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
    /// Whether the package is about these inputs, and its outcome follows from its own parts.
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
            self.human_gate_required == (profile.human_gate != HumanGate::None),
            "human_gate_required is not what the profile says"
        );
        for stage in Stage::BOTH {
            let Some(result) = self.stages.result(stage) else {
                continue;
            };
            require!(
                result.stage == stage
                    && result.adds_up()
                    && result.checks.len() == profile.checks(stage).count()
                    && result
                        .checks
                        .iter()
                        .zip(profile.checks(stage))
                        .all(|(result, check)| result.answers(check)),
                "its {} stage does not follow from the profile's checks and their exit codes",
                word(&stage)
            );
        }
        if let Some(review) = self.stages.review() {
            let bindings = ReviewBindings {
                contract_digest: self.contract_digest,
                verification_profile_digest: self.verification_profile_digest,
                artifact_ref: self.artifact_ref.clone(),
                challenge_nonce: review.challenge_nonce.to_string(),
            };
            Review::accept(&json::to_value(review), &bindings, contract)
                .map_err(|problem| problem.within("its review"))?;
        }
        self.check_alone()
    }
}

impl<S: HasOutcome> Evidence<S> {
    /// What can be checked without the inputs: that its outcome follows from its exit codes and its review.
    pub fn check_alone(&self) -> Result<(), Invalid> {
        let smoke = self.stages.has_passed(Stage::Smoke)?;
        let last = self.stages.has_passed(Stage::Final)?;
        let (verdict, findings) = self.stages.judgement()?;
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

/// Stages from which an outcome can be worked out.
pub trait HasOutcome {
    /// Whether a stage of checks passed, or `None` if it did not run.
    fn has_passed(&self, stage: Stage) -> Result<Option<bool>, Invalid>;

    /// The reviewer's verdict and findings. There is no verdict if the review did not run.
    fn judgement(&self) -> Result<(Option<ReviewVerdict>, Vec<ReviewFinding>), Invalid>;
}

impl HasOutcome for Stages {
    fn has_passed(&self, stage: Stage) -> Result<Option<bool>, Invalid> {
        self.result(stage).map(|result| borne_out(stage, result)).transpose()
    }

    fn judgement(&self) -> Result<(Option<ReviewVerdict>, Vec<ReviewFinding>), Invalid> {
        Ok((self.review().map(|review| review.verdict), self.findings().to_vec()))
    }
}

/// Whether `stage` passed, if its checks bear out what `result` says.
fn borne_out(stage: Stage, result: &StageResult) -> Result<bool, Invalid> {
    let name = word(&stage);
    require!(
        result.stage == stage,
        "its {name} stage holds the result of the other stage"
    );
    require!(!result.checks.is_empty(), "its {name} stage ran no check");
    require!(
        result.adds_up()
            && result
                .checks
                .iter()
                .all(|check| check.ended_as_expected() || !check.passed),
        "its {name} stage does not follow from its exit codes"
    );
    Ok(result.passed)
}

/// The stages of Evidence that a ledger stores, which may have any shape.
///
/// Only two shapes decide anything: a stage as a verifier writes it, and the protocol's short form, which is
/// `{"passed": true}` for checks and `{"verdict": "pass"}` for a review.
#[derive(Deserialize)]
pub struct AnyStages {
    smoke_l0: Value,
    l1_review: Value,
    final_l0: Value,
}

impl AnyStages {
    pub fn was_reviewed(&self) -> bool {
        self.l1_review.get("status").is_none_or(|status| status != "not_run")
    }

    /// Each stage with its key.
    pub fn all(&self) -> [(&'static str, &Value); 3] {
        [
            ("smoke_l0", &self.smoke_l0),
            ("l1_review", &self.l1_review),
            ("final_l0", &self.final_l0),
        ]
    }
}

impl HasOutcome for AnyStages {
    fn has_passed(&self, stage: Stage) -> Result<Option<bool>, Invalid> {
        let (key, json) = match stage {
            Stage::Smoke => ("stages.smoke_l0", &self.smoke_l0),
            Stage::Final => ("stages.final_l0", &self.final_l0),
        };
        for passed in [true, false] {
            if *json == json!({"passed": passed}) {
                return Ok(Some(passed));
            }
        }
        let Staged::<StageResult>(result) = json::decode(json).map_err(|problem| problem.within(key))?;
        result.map(|result| borne_out(stage, &result)).transpose()
    }

    fn judgement(&self) -> Result<(Option<ReviewVerdict>, Vec<ReviewFinding>), Invalid> {
        if self.l1_review == json!({"verdict": "pass"}) {
            return Ok((Some(ReviewVerdict::NoDefectFound), Vec::new()));
        }
        match json::decode(&self.l1_review).map_err(|problem| problem.within("stages.l1_review"))? {
            Staged::<Review>(Some(review)) => Ok((Some(review.verdict), review.findings.to_vec())),
            Staged(None) => Ok((None, Vec::new())),
        }
    }
}

impl Stages {
    /// That of the checks before the review, or after it, if they ran.
    pub fn result(&self, stage: Stage) -> Option<&StageResult> {
        match stage {
            Stage::Smoke => self.smoke_l0.0.as_ref(),
            Stage::Final => self.final_l0.0.as_ref(),
        }
    }

    pub fn checks_of(&self, stage: Stage) -> &[CheckResult] {
        self.result(stage).map_or(&[], |result| &result.checks)
    }

    pub fn checks(&self) -> impl Iterator<Item = &CheckResult> {
        self.checks_of(Stage::Smoke).iter().chain(self.checks_of(Stage::Final))
    }

    pub fn review(&self) -> Option<&Review> {
        self.l1_review.0.as_ref()
    }

    pub fn findings(&self) -> &[ReviewFinding] {
        self.review().map_or(&[], |review| &review.findings)
    }

    pub fn outcome(&self) -> Option<Outcome> {
        let passed = Stage::BOTH.map(|stage| self.result(stage).map(|result| result.passed));
        Outcome::decide(&passed, self.review().map(|review| review.verdict), self.findings())
    }

    /// The ids of the failed checks, then `l1:ITEM` for each finding, without repeats.
    pub fn failures(&self) -> Vec<String> {
        let checks = self
            .checks()
            .filter(|check| !check.passed)
            .map(|check| check.check_id.to_string());
        distinct(
            checks.chain(
                self.findings()
                    .iter()
                    .map(|finding| format!("l1:{}", finding.contract_item_id)),
            ),
        )
    }
}

fn not_run() -> Value {
    json!({"status": "not_run"})
}

impl<T: Serialize> Serialize for Staged<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Some(result) => result.serialize(serializer),
            None => not_run().serialize(serializer),
        }
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Staged<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Value::deserialize(deserializer)?;
        (json != not_run())
            .then(|| json::decode(&json))
            .transpose()
            .map(Self)
            .map_err(D::Error::custom)
    }
}

json_schema!([T: schemars::JsonSchema] Staged<T>, |generator| {
    "anyOf": [generator.subschema_for::<T>(), {"const": not_run()}]
});

#[cfg(test)]
mod tests;
