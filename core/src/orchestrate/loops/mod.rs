//! A loop follows one goal through a bounded series of iterations, each of which binds one Artifact to one verdict.
//!
//! It starts no agent and changes no repository. It only decides whether there may be another iteration.

mod admission;
mod audit;
mod iteration;
mod report;
mod root;
mod steps;
mod verdict;

pub use admission::changeable_argument;
pub use iteration::{CheckedOnce, Iteration, OpenIteration, RecordedArtifact, VerificationAbort};
pub use report::{LoopReport, ReportRef};
pub use root::RootIdentity;
use serde::{Deserialize, Serialize};
pub use steps::{LoopStep, LoopUpdate};
pub use verdict::{BackedVerdict, EmbeddedRecord, IterationVerdict, Reviewer, failure_signature};

use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, Version, word};
use crate::base::id::Id;
use crate::base::json::Value;
use crate::base::path::AbsPath;
use crate::base::time::Timestamp;
use crate::protocol::check::Identities;
use crate::protocol::inputs::Inputs;
use crate::protocol::outcome::Outcome;
use crate::protocol::reflection::{ProposalRef, ReflectionRef, ReflectionScope};
use crate::protocol::skill::Skill;
use crate::verify::run::{Abort, NetworkAssurance};
use crate::{invalid, require};

/// The whole state of a loop.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(title = "Loop State v1"))]
pub struct Loop {
    pub schema_version: Version<1>,
    /// The version that began the loop.
    pub runtime_version: String,
    pub loop_id: Id,
    /// The caller's own name for the goal.
    pub goal_ref: Option<String>,
    pub revision: u64,
    pub state: LoopState,
    pub contract_digest: Digest,
    pub verification_profile_digest: Digest,
    pub provider: VerdictProvider,
    pub limits: LoopLimits,
    pub policy: LoopPolicy,
    /// The Git worktree. Without one, Git is never consulted.
    pub workdir: Option<AbsPath>,
    pub network_isolation_assurance: NetworkAssurance,
    /// The repository's identity, frozen with the first Artifact.
    pub runtime_repository_identity: Option<String>,
    pub executable_identities: Identities,
    pub argv_file_identities: Identities,
    pub current_iteration: Option<OpenIteration>,
    pub iterations: Vec<Iteration>,
    pub consumed_verification_run_ids: Vec<String>,
    /// Every abort so far, whether the loop was resumed after it or not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub verification_aborts: Vec<VerificationAbort>,
    pub human_gate: LoopHumanGate,
    pub skill_provenance: Skill,
    pub reflection_refs: Vec<ReflectionRef>,
    pub improvement_proposal_refs: Vec<ProposalRef>,
    pub convergence_report_ref: Option<ReportRef>,
    pub terminal: Option<LoopEnding>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Absent until the first Artifact. It means nothing once the loop has ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_action: Option<NextAction>,
}

crate::words! {
    in "kebab-case":

    /// Where verdicts come from.
    pub enum VerdictProvider { VerifyAgentOutput, Embedded }
}

impl VerdictProvider {
    /// Whether a loop with this provider runs the checks itself.
    pub fn runs_checks(self) -> bool {
        self == Self::Embedded
    }
}

/// How many failures a loop puts up with.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LoopLimits {
    /// So many failures stop the loop.
    pub max_iterations: AtLeast<1>,
    /// So many failures in a row with one signature stop the loop.
    pub consecutive_identical_signature: AtLeast<1>,
}

impl LoopLimits {
    /// The limits of a loop that is given none.
    pub const DEFAULT: Self = Self {
        max_iterations: AtLeast::constant::<3>(),
        consecutive_identical_signature: AtLeast::constant::<2>(),
    };
}

/// What a loop does after a failure.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LoopPolicy {
    pub on_failure: OnFailure,
    /// Reserved, and always empty.
    pub escalation: Vec<Value>,
}

/// Whether a pass needs the approval of a person, and whether it has it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LoopHumanGate {
    pub required: bool,
    pub status: GateStatus,
}

crate::words! {
    /// How far a loop has come.
    pub enum LoopState { Active, WaitingHuman, Completed, Stopped }

    /// What follows a failure. All but `stop` are only advice to the caller.
    pub enum OnFailure { Retry, Rollback, ChangeStrategy, Stop }

    /// What the caller is to do next.
    pub enum NextAction { RecordArtifact, Verify, Retry, Rollback, ChangeStrategy }

    /// What has become of the approval of a person.
    pub enum GateStatus { NotRequired, Pending, Approved, Rejected }

    /// A person's answer to a pass that waits for one.
    pub enum HumanDecision { Approved, Rejected }
}

/// Why a loop ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum LoopEnding {
    Completed {
        outcome: Outcome,
    },
    Undecidable {
        outcome: Outcome,
    },
    BlockedSafety {
        outcome: Outcome,
    },
    MaxIterations {
        failure_signature: Digest,
    },
    IdenticalFailureFuse {
        failure_signature: Digest,
        consecutive: u64,
    },
    PolicyStop {
        failure_signature: Digest,
    },
    HumanGateRejected,
    ControllerStop {
        reason: String,
    },
    VerificationAbort(VerificationAbort),
    OperationalAbort(Abort),
}

/// What is frozen at the start, besides the inputs.
pub struct LoopStart {
    pub loop_id: Id,
    pub goal_ref: Option<String>,
    pub skill: Skill,
    pub provider: VerdictProvider,
    pub limits: LoopLimits,
    pub on_failure: OnFailure,
    pub workdir: Option<AbsPath>,
    pub network: NetworkAssurance,
    pub executables: Identities,
    pub argument_files: Identities,
}

impl Loop {
    /// A loop that awaits its first Artifact.
    pub fn begin(inputs: &Inputs, start: LoopStart, at: Timestamp) -> Result<Self, Invalid> {
        require!(
            start.workdir.is_some() || !start.provider.runs_checks(),
            "the embedded provider needs a workdir to run its checks in"
        );
        let required = inputs.profile.needs_human_approval();
        let status = if required {
            GateStatus::Pending
        } else {
            GateStatus::NotRequired
        };

        Ok(Self {
            schema_version: Version,
            runtime_version: start.skill.version.clone(),
            loop_id: start.loop_id,
            goal_ref: start.goal_ref,
            revision: 0,
            state: LoopState::Active,
            contract_digest: inputs.contract.contract_digest,
            verification_profile_digest: inputs.profile.verification_profile_digest,
            provider: start.provider,
            limits: start.limits,
            policy: LoopPolicy {
                on_failure: start.on_failure,
                escalation: Vec::new(),
            },
            workdir: start.workdir,
            network_isolation_assurance: start.network,
            runtime_repository_identity: None,
            executable_identities: start.executables,
            argv_file_identities: start.argument_files,
            current_iteration: None,
            iterations: Vec::new(),
            consumed_verification_run_ids: Vec::new(),
            verification_aborts: Vec::new(),
            human_gate: LoopHumanGate { required, status },
            skill_provenance: start.skill,
            reflection_refs: Vec::new(),
            improvement_proposal_refs: Vec::new(),
            convergence_report_ref: None,
            terminal: None,
            created_at: at,
            updated_at: at,
            next_action: None,
        })
    }

    /// Refuses unless an iteration can be opened.
    pub fn awaiting_artifact(&self) -> Result<(), Invalid> {
        self.expect(LoopState::Active)?;
        require!(
            self.current_iteration.is_none(),
            "iteration {} has no verdict yet",
            self.iterations.len() + 1
        );
        Ok(())
    }

    /// The open iteration, if its embedded checks are yet to run.
    pub fn awaiting_checks(&self) -> Result<&OpenIteration, Invalid> {
        let open = self.awaiting_verdict(VerdictProvider::Embedded)?;
        require!(
            open.embedded_l0.is_none(),
            "the checks of iteration {} have run; its review comes next",
            open.index
        );
        Ok(open)
    }

    /// The open iteration and the results of its embedded checks, if only its review is missing.
    pub fn awaiting_review(&self) -> Result<(&OpenIteration, &CheckedOnce), Invalid> {
        let open = self.awaiting_verdict(VerdictProvider::Embedded)?;
        match &open.embedded_l0 {
            Some(checked) => Ok((open, checked)),
            None => Err(invalid!(
                "the checks of iteration {} come before its review",
                open.index
            )),
        }
    }

    /// What a reflection that is recorded now is about.
    pub fn reflection_scope(&self) -> ReflectionScope {
        let iteration = match &self.current_iteration {
            Some(open) => Some(open.index),
            None => self.iterations.last().map(|last| last.index),
        };
        ReflectionScope {
            loop_id: Some(self.loop_id.clone()),
            iteration: Some(iteration),
            ..ReflectionScope::contract(self.contract_digest)
        }
    }

    /// The open iteration, if the loop is active and takes its verdicts from `provider`.
    fn awaiting_verdict(&self, provider: VerdictProvider) -> Result<&OpenIteration, Invalid> {
        let id = &self.loop_id;
        require!(
            self.provider == provider,
            "loop {id} has the provider {}, and this step is for {}",
            word(&self.provider),
            word(&provider)
        );
        self.expect(LoopState::Active)?;
        let Some(open) = &self.current_iteration else {
            return Err(invalid!("loop {id} has no open iteration", hint = "record an Artifact"));
        };
        Ok(open)
    }

    fn expect(&self, state: LoopState) -> Result<(), Invalid> {
        require!(
            self.state == state,
            "loop {} is {}, not {}",
            self.loop_id,
            word(&self.state),
            word(&state)
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests;
