//! A run verifies one Artifact once: smoke checks, an independent review, final checks, then Evidence.

mod audit;
mod recipe;
mod steps;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
pub use steps::{EvidenceContext, RunStep, RunTransition, RunUpdate};

use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::{Text, Version, word};
use crate::base::id::Id;
use crate::base::path::AbsPath;
use crate::base::time::Timestamp;
use crate::protocol::artifact::ArtifactRef;
use crate::protocol::check::{Identities, StageResult};
use crate::protocol::evidence::{Staged, Stages};
use crate::protocol::inputs::Inputs;
use crate::protocol::outcome::Outcome;
use crate::protocol::reflection::{ProposalRef, ReflectionRef};
use crate::protocol::review::{IsolationAssurance, Review, ReviewBindings};
use crate::protocol::skill::Skill;
use crate::require;

/// The Artifact Ref's name in the folder of a run.
pub const ARTIFACT_FILE: &str = "artifact.json";
/// The Review Result's name in the folder of a run.
pub const REVIEW_FILE: &str = "review-result.json";

/// The whole state of a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Verification Run v1")
)]
pub struct Run {
    pub schema_version: Version<1>,
    /// The version that began the run.
    pub runtime_version: String,
    pub run_id: Id,
    pub revision: u64,
    pub status: RunState,
    pub contract_digest: Digest,
    pub verification_profile_digest: Digest,
    pub artifact_ref: ArtifactRef,
    pub runtime_repository_identity: String,
    /// Whether the repository was whole at the start. Its identity then follows from the Artifact's id.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_whole_history: bool,
    pub executable_identities: Identities,
    pub argv_file_identities: Identities,
    pub workdir: AbsPath,
    /// Present if the workdir is a checkout that `verify run` made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkout: Option<OwnCheckout>,
    pub network_isolation_assurance: NetworkAssurance,
    pub planned_isolation_assurance: IsolationAssurance,
    pub review_challenge_nonce: String,
    pub skill_provenance: Skill,
    pub stages: CheckStages,
    pub review_result: Option<Review>,
    pub review_provenance: Option<ReviewProvenance>,
    pub reflection_refs: Vec<ReflectionRef>,
    pub improvement_proposal_refs: Vec<ProposalRef>,
    pub terminal: Option<RunEnding>,
    pub operational_abort: Option<Abort>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

crate::words! {
    /// How far a run has come. `terminal` has a verdict, and `aborted` has none.
    pub enum RunState { Initialized, SmokePassed, ReviewRecorded, Terminal, Aborted }

    /// Whether the caller vouched that checks cannot reach the network.
    pub enum NetworkAssurance { HostReported, NotRequired }
}

/// A workdir that agentkit checked out for one run.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct OwnCheckout {
    /// The user's repository, of which the checks may use nothing.
    pub origin: AbsPath,
    /// What set-up and checks have made there. The Git gate tolerates these files, and no others.
    pub untracked: BTreeSet<String>,
}

/// The two stages of checks. Each appears once it has run, or once the run has ended without it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CheckStages {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub smoke_l0: Option<Staged<StageResult>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub final_l0: Option<Staged<StageResult>>,
}

/// Who reviewed, and who vouches for the reviewer's fresh context.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReviewProvenance {
    pub verifier_run_id: Text,
    pub isolation_assurance: IsolationAssurance,
    pub challenge_nonce: String,
}

/// The verdict of a run, and the Evidence for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RunEnding {
    pub outcome: Outcome,
    pub evidence_ref: String,
    pub evidence_digest: Digest,
}

/// Why a run can go no further. It is no verdict on the Artifact.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Abort {
    pub code: String,
    pub diagnostics: String,
}

/// What is frozen at the start, besides the inputs.
pub struct RunStart {
    pub run_id: Id,
    /// A random value that the review must repeat.
    pub nonce: Id,
    pub skill: Skill,
    pub artifact: ArtifactRef,
    pub workdir: AbsPath,
    pub checkout: Option<OwnCheckout>,
    pub repository_identity: String,
    pub is_shallow: bool,
    pub executables: Identities,
    pub argument_files: Identities,
    pub network: NetworkAssurance,
    pub assurance: IsolationAssurance,
}

impl From<bool> for NetworkAssurance {
    fn from(is_vouched_for: bool) -> Self {
        if is_vouched_for {
            Self::HostReported
        } else {
            Self::NotRequired
        }
    }
}

impl Run {
    /// A run that awaits its smoke checks.
    pub fn begin(inputs: &Inputs, start: RunStart, at: Timestamp) -> Self {
        Self {
            schema_version: Version,
            runtime_version: start.skill.version.clone(),
            run_id: start.run_id,
            revision: 0,
            status: RunState::Initialized,
            contract_digest: inputs.contract.contract_digest,
            verification_profile_digest: inputs.profile.verification_profile_digest,
            artifact_ref: start.artifact,
            runtime_repository_identity: start.repository_identity,
            has_whole_history: !start.is_shallow,
            executable_identities: start.executables,
            argv_file_identities: start.argument_files,
            workdir: start.workdir,
            checkout: start.checkout,
            network_isolation_assurance: start.network,
            planned_isolation_assurance: start.assurance,
            review_challenge_nonce: start.nonce.to_string(),
            skill_provenance: start.skill,
            stages: CheckStages::default(),
            review_result: None,
            review_provenance: None,
            reflection_refs: Vec::new(),
            improvement_proposal_refs: Vec::new(),
            terminal: None,
            operational_abort: None,
            created_at: at,
            updated_at: at,
        }
    }

    /// Whether the run has ended, with or without a verdict.
    pub fn is_over(&self) -> bool {
        matches!(self.status, RunState::Terminal | RunState::Aborted)
    }

    /// Refuses a step unless the run has that status. The refusal says what comes next.
    pub fn expect(&self, status: RunState) -> Result<(), Invalid> {
        let next = match self.status {
            RunState::Initialized => "its smoke checks come next",
            RunState::SmokePassed => "its review comes next",
            RunState::ReviewRecorded => "its final checks come next",
            RunState::Terminal | RunState::Aborted => "it is over, so start a new one",
        };
        require!(
            self.status == status,
            "run {} is {}, not {}: {next}",
            self.run_id,
            word(&self.status),
            word(&status)
        );
        Ok(())
    }

    /// What a review must repeat to count for this run.
    pub fn bindings(&self) -> ReviewBindings {
        ReviewBindings {
            contract_digest: self.contract_digest,
            verification_profile_digest: self.verification_profile_digest,
            artifact_ref: self.artifact_ref.clone(),
            challenge_nonce: self.review_challenge_nonce.clone(),
        }
    }

    /// The provenance of a review by that reviewer, if this run may take one from it.
    pub fn admit_reviewer(
        &self,
        verifier_run_id: Text,
        assurance: IsolationAssurance,
    ) -> Result<ReviewProvenance, Invalid> {
        require!(
            *verifier_run_id != *self.run_id,
            "verifier-run-id must name the reviewer, not the run itself"
        );
        require!(
            assurance == self.planned_isolation_assurance,
            "isolation-assurance must be {}, as planned when the run began",
            word(&self.planned_isolation_assurance)
        );
        Ok(ReviewProvenance {
            verifier_run_id,
            isolation_assurance: assurance,
            challenge_nonce: self.review_challenge_nonce.clone(),
        })
    }

    /// The three stages, as Evidence has them.
    pub fn all_stages(&self) -> Stages {
        let checks = |stage: &Option<Staged<StageResult>>| stage.clone().unwrap_or(Staged(None));
        Stages {
            smoke_l0: checks(&self.stages.smoke_l0),
            l1_review: Staged(self.review_result.clone()),
            final_l0: checks(&self.stages.final_l0),
        }
    }

    /// The digest of the Evidence, once the run has a verdict.
    pub fn evidence_digest(&self) -> Option<Digest> {
        self.terminal.as_ref().map(|terminal| terminal.evidence_digest)
    }
}

#[cfg(test)]
mod tests;
