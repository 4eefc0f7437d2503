//! The proof that a node is promised to have, and which nodes may be promised which.

use serde::{Deserialize, Serialize};

use super::Role;
use crate::base::error::Invalid;
use crate::base::field::word;
use crate::protocol::contract::{Contract, VerificationProvider};
use crate::require;

/// The proof that a node must have to pass.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Verification {
    pub requirement: Requirement,
    pub provider: VerificationProvider,
    pub artifact_scope: ArtifactScope,
}

crate::words! {
    pub enum Requirement { NotApplicable, WorkerSelfCheck, ControllerRecheck, IndependentEvidence }

    /// What a node passed on, from the weakest to the strongest.
    #[derive(Hash)]
    pub enum Assurance { None, NotApplicable, WorkerSelfCheck, ControllerRecheck, IndependentEvidence }

    pub enum ArtifactScope { NodeOutput, IntegrationCandidate, NotApplicable }
}

impl Verification {
    /// What a plan means by a requirement, or by none, for a node that waits for `inputs` others.
    pub(super) fn usual(requirement: Option<Requirement>, role: Option<Role>, writes: bool, inputs: usize) -> Self {
        let only_reports = !writes && matches!(role, Some(Role::Scout | Role::Critic));
        let least = if only_reports {
            Requirement::NotApplicable
        } else {
            Requirement::WorkerSelfCheck
        };
        let plain = Self::of(requirement.unwrap_or(least));
        let integrates = inputs > 1 && plain.requirement == Requirement::IndependentEvidence;
        if integrates {
            Self {
                artifact_scope: ArtifactScope::IntegrationCandidate,
                ..plain
            }
        } else {
            plain
        }
    }

    fn of(requirement: Requirement) -> Self {
        let is_independent = requirement == Requirement::IndependentEvidence;
        let has_no_output = requirement == Requirement::NotApplicable;
        Self {
            requirement,
            provider: if is_independent {
                VerificationProvider::VerifyAgentOutput
            } else {
                VerificationProvider::None
            },
            artifact_scope: if has_no_output {
                ArtifactScope::NotApplicable
            } else {
                ArtifactScope::NodeOutput
            },
        }
    }

    /// Without a contract, only the rules that need none.
    pub(super) fn check(self, role: Role, contract: Option<&Contract>) -> Result<(), Invalid> {
        let (name, provider) = (word(&self.requirement), Self::of(self.requirement).provider);
        require!(
            self.provider == provider,
            "verification.provider must be {} for {name}",
            word(&provider)
        );
        let has_scope = self.artifact_scope != ArtifactScope::NotApplicable;
        match self.requirement {
            Requirement::WorkerSelfCheck | Requirement::ControllerRecheck => {}
            Requirement::NotApplicable => {
                require!(!has_scope, "verification.artifact_scope must be {name} for {name}");
                require!(
                    matches!(role, Role::Critic | Role::Scout),
                    "verification.requirement can be {name} only for a critic or a scout, not a {}",
                    word(&role)
                );
            }
            Requirement::IndependentEvidence => {
                require!(
                    has_scope,
                    "verification.artifact_scope must be node_output or integration_candidate for {name}"
                );
                require!(
                    contract.is_none_or(|contract| provides(contract, provider)),
                    "verification.requirement can be {name} only if the contract has {} as \
                     extensions.verification.provider and in its skill_set",
                    word(&provider)
                );
            }
        }
        Ok(())
    }
}

fn provides(contract: &Contract, provider: VerificationProvider) -> bool {
    contract
        .extensions
        .verification
        .as_ref()
        .is_some_and(|declared| declared.provider == provider)
        && contract.skill_set.iter().any(|skill| *skill.name == word(&provider))
}

impl From<Requirement> for Assurance {
    fn from(requirement: Requirement) -> Self {
        match requirement {
            Requirement::NotApplicable => Self::NotApplicable,
            Requirement::WorkerSelfCheck => Self::WorkerSelfCheck,
            Requirement::ControllerRecheck => Self::ControllerRecheck,
            Requirement::IndependentEvidence => Self::IndependentEvidence,
        }
    }
}
