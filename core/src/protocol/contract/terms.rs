//! The shape of a Task Contract. Further keys are allowed everywhere but in the review policy.

use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, NonEmpty, Text, Version};
use crate::base::json::{Value, present};
use crate::base::state_protocol::StateProtocol;
use crate::require;

/// A task's goal, scope and acceptance items, frozen under a digest.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema, ts_rs::TS),
    schemars(title = "Task Contract v1")
)]
#[cfg_attr(feature = "schema", ts(rename = "Terms"))]
pub struct ContractTerms {
    pub schema_version: Version<1>,
    pub contract_id: Text,
    pub objective: Text,
    pub scope: ContractScope,
    pub acceptance: NonEmpty<AcceptanceItem>,
    pub permissions: Permissions,
    pub environment: Environment,
    pub skill_set: Vec<SkillEntry>,
    pub stop_conditions: Vec<Value>,
    pub extensions: Extensions,
    pub contract_digest: Digest,
}

/// What belongs to the task, and what does not.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[cfg_attr(feature = "schema", ts(rename = "Scope"))]
pub struct ContractScope {
    pub include: Vec<Text>,
    pub exclude: Vec<Text>,
}

/// One thing that must be true of the finished work.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct AcceptanceItem {
    pub contract_item_id: Text,
    pub requirement: Text,
}

/// What may be changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct Permissions {
    pub mode: PermissionMode,
    pub writable_paths: Vec<Text>,
}

impl Permissions {
    /// The permissions of someone who may change nothing.
    pub const READ_ONLY: Self = Self {
        mode: PermissionMode::ReadOnly,
        writable_paths: Vec::new(),
    };

    /// Refuses writable paths in the mode `read_only`.
    pub fn check(&self) -> Result<(), Invalid> {
        require!(
            self.mode == PermissionMode::Write || self.writable_paths.is_empty(),
            "permissions.writable_paths must be empty when the mode is read_only"
        );
        Ok(())
    }
}

crate::words! {
    /// Whether anything may be written.
    pub enum PermissionMode { ReadOnly, Write }
}

/// Where the work is done.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct Environment {
    /// A path, or `none`.
    pub repository: Text,
    pub isolation: Isolation,
}

crate::words! {
    /// How the work is kept apart from other work in the same repository.
    pub enum Isolation { SharedTree, Worktree, CallerSupplied }
}

/// A skill for which the contract is sealed.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct SkillEntry {
    pub name: Text,
    pub content_digest: Digest,
    /// With it, every build that supports this protocol takes the contract. Without it, the digest pins one build.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", ts(optional))]
    pub state_protocol: Option<StateProtocol>,
    pub provider_mode: ProviderMode,
}

crate::words! {
    /// Whether the task needs a skill, or only may use it.
    pub enum ProviderMode { Primary, Optional }
}

/// The extensions that agentkit reads. Others are allowed, and are kept.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct Extensions {
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", ts(optional))]
    pub verification: Option<ContractVerification>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", ts(optional))]
    pub review_policy: Option<ReviewPolicy>,
    /// Set by `contract project`, and checked by whoever holds the parent.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub projection: Option<Value>,
}

/// How the work is to be verified.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[cfg_attr(feature = "schema", ts(rename = "Verification"))]
pub struct ContractVerification {
    pub provider: VerificationProvider,
}

crate::words! {
    in "kebab-case":

    /// The skill that verifies the work, if any does.
    pub enum VerificationProvider { None, VerifyAgentOutput, RunAgentVerifyLoop }
}

/// How much reviewing one Artifact may get.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct ReviewPolicy {
    pub schema_version: Version<1>,
    pub max_primary_reviews_per_artifact: AtLeast<0>,
    pub max_escalation_reviews_per_artifact: AtLeast<0>,
    pub max_review_input_tokens: AtLeast<1>,
    pub require_distinct_lens: bool,
    pub review_only_after_smoke_pass: bool,
}
