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

/// An iteration that has its Artifact, and awaits its verdict.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct OpenIteration {
    /// The number of the iteration, counted from 1.
    pub index: u64,
    pub artifact_ref: RecordedArtifact,
    /// The run whose Evidence is awaited. An embedded loop has none.
    pub verification_run_id: Option<Text>,
    pub review_challenge_nonce: String,
    pub embedded_l0: Option<CheckedOnce>,
    pub verification_abort: Option<VerificationAbort>,
}

/// An iteration that has its verdict.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Iteration {
    pub index: u64,
    pub artifact_ref: RecordedArtifact,
    pub verification_run_id: Option<Text>,
    pub outcome: Outcome,
    /// The digest of what failed. Only the outcome `fail` has one.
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
    /// Records a well-formed Artifact Ref.
    pub fn new(artifact: &ArtifactRef) -> Self {
        Self(json::to_value(artifact))
    }

    /// The Artifact Ref, unless it is one that breaks the schema.
    pub fn decode(&self) -> Result<ArtifactRef, Invalid> {
        json::decode(&self.0)
    }
}

impl CheckedOnce {
    /// The checks have passed if each of them has.
    pub fn new(mut checks: Vec<CheckResult>) -> Self {
        // The format leaves it to the frozen profile to say what each check ran.
        for check in &mut checks {
            check.argv.clear();
        }
        Self {
            passed: checks.iter().all(|check| check.passed),
            checks,
        }
    }
}

/// The name, in the loop's folder, of the Evidence of an iteration.
pub(super) fn evidence_file(index: u64) -> String {
    format!("evidence-{index}.json")
}

/// The name, in the loop's folder, of the record of an embedded iteration.
pub(super) fn record_file(index: u64) -> String {
    format!("embedded-{index}.json")
}
