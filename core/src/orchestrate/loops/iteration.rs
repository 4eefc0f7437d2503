//! One Artifact, on its way to one verdict.

use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::Text;
use crate::base::json::{self, Value};
use crate::base::time::Timestamp;
use crate::protocol::artifact::ArtifactRef;
use crate::protocol::check::CheckResult;
use crate::protocol::outcome::Outcome;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct OpenIteration {
    /// From 1.
    pub index: u64,
    pub artifact_ref: RecordedArtifact,
    /// The run whose Evidence is awaited. An embedded loop has none.
    pub verification_run_id: Option<Text>,
    pub review_challenge_nonce: String,
    pub embedded_l0: Option<CheckedOnce>,
    pub verification_abort: Option<VerificationAbort>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Iteration {
    pub index: u64,
    pub artifact_ref: RecordedArtifact,
    pub verification_run_id: Option<Text>,
    pub outcome: Outcome,
    /// Only `fail` has one.
    pub failure_signature: Option<Digest>,
    pub evidence_digest: Option<Digest>,
    pub embedded_record_digest: Option<Digest>,
    pub completed_at: Timestamp,
}

/// An Artifact Ref as it was recorded. The original took some that break the schema, and those must stay auditable.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "ArtifactRef"))]
pub struct RecordedArtifact(Value);

/// Every check of the profile, run once whatever its stage.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CheckedOnce {
    pub checks: Vec<CheckResult>,
    pub passed: bool,
}

/// The caller's word that a verification run gave no verdict.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct VerificationAbort {
    pub run_id: Text,
    pub code: Text,
    pub diagnostics_ref: Text,
}

impl RecordedArtifact {
    pub fn new(artifact: &ArtifactRef) -> Self {
        Self(json::to_value(artifact))
    }

    pub fn decode(&self) -> Result<ArtifactRef, Invalid> {
        json::decode(&self.0)
    }
}

impl CheckedOnce {
    pub fn new(mut checks: Vec<CheckResult>) -> Self {
        // The format leaves it to the frozen profile to say what each check ran.
        checks.iter_mut().for_each(|check| check.argv.clear());
        Self {
            passed: checks.iter().all(|check| check.passed),
            checks,
        }
    }
}

pub(super) fn evidence_file(index: u64) -> String {
    format!("evidence-{index}.json")
}

pub(super) fn record_file(index: u64) -> String {
    format!("embedded-{index}.json")
}
