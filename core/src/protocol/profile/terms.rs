//! The shape of a Verification Profile.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{PathRule, Stage};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, NonEmpty, Text, Version};
use crate::base::path::AbsPath;
use crate::{checked_string, require};

/// How a contract is verified: the checks to run, the items to review and the paths to protect.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Verification Profile v1")
)]
pub struct ProfileTerms {
    pub schema_version: Version<1>,
    pub profile_id: Text,
    pub l0_checks: NonEmpty<Check>,
    pub l1_review: NonEmpty<ReviewItem>,
    /// The Artifact may not change these paths, or anything below them.
    pub protected_verifier_paths: Vec<PathRule>,
    /// Exceptions: exactly this path, or with a final `/` everything below it.
    pub allowed_validation_changes: Vec<PathRule>,
    pub runtime: Runtime,
    pub human_gate: HumanGate,
    pub verification_profile_digest: Digest,
}

/// A command whose exit code says whether the Artifact is sound.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub check_id: Text,
    /// The first word is a key of `runtime.executable_paths`. No shell is involved.
    pub argv: NonEmpty<String>,
    pub cwd_rel: CheckDirectory,
    pub stage: When,
    pub timeout_ms: AtLeast<1>,
    pub expected_exit_codes: NonEmpty<i64>,
}

checked_string!(
    /// A folder inside the workdir.
    CheckDirectory, stays_in_the_workdir, { "minLength": 1 }
);

fn stays_in_the_workdir(text: &str) -> Result<(), Invalid> {
    let is_relative = !text.is_empty() && !text.starts_with('/');
    let may_climb = text.contains('\\') || text.split('/').any(|part| part == "..");
    require!(
        is_relative && !may_climb,
        "must be a relative path with no `\\` or `..`, such as `.`, not `{text}`"
    );
    Ok(())
}

crate::words! {
    /// The stage or stages at which a check runs.
    pub enum When { Smoke, Final, Both }
}

impl When {
    /// Whether a check with this setting runs at `stage`.
    pub fn includes(self, stage: Stage) -> bool {
        match self {
            Self::Smoke => stage == Stage::Smoke,
            Self::Final => stage == Stage::Final,
            Self::Both => true,
        }
    }
}

/// An acceptance item that the reviewer is to judge, and the ways of looking at it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ReviewItem {
    pub contract_item_id: Text,
    pub lenses: Vec<Lens>,
}

crate::words! {
    /// A way of looking at a change, and the class of what is found that way.
    pub enum Lens { Functional, Scope, VerificationDefinition, Safety }
}

impl Lens {
    /// Every lens.
    pub const ALL: [Self; 4] = [
        Self::Functional,
        Self::Scope,
        Self::VerificationDefinition,
        Self::Safety,
    ];
}

/// The surroundings in which checks run.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Runtime {
    /// The only variables that a check is given.
    pub env_allowlist: Vec<Text>,
    pub executable_paths: BTreeMap<String, AbsPath>,
    /// Recorded, not enforced.
    pub cache_policy: CachePolicy,
    /// `verify run` enforces a denial. The protocol's own steps take the caller's word for it.
    pub network_policy: NetworkPolicy,
    pub max_log_bytes: AtLeast<1>,
}

crate::words! {
    /// What the caller says of the caches that checks may use.
    pub enum CachePolicy { Disabled, Isolated, TrustedIdentity }

    /// What the caller says of the network that checks may reach.
    pub enum NetworkPolicy { Denied, ContractAuthorized }

    /// Why a pass needs the approval of a person, if it does.
    pub enum HumanGate { None, Release, Destructive, ExternalSideEffect }
}
