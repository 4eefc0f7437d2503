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
pub struct NodeVerification {
    pub requirement: VerificationRequirement,
    pub provider: VerificationProvider,
    pub artifact_scope: ArtifactScope,
}

crate::words! {
    pub enum VerificationRequirement { NotApplicable, WorkerSelfCheck, ControllerRecheck, IndependentEvidence }

    /// What a node passed on, from the weakest to the strongest.
    #[derive(Hash)]
    pub enum NodeAssurance { None, NotApplicable, WorkerSelfCheck, ControllerRecheck, IndependentEvidence }

    pub enum ArtifactScope { NodeOutput, IntegrationCandidate, NotApplicable }
}

impl NodeVerification {
    /// What a plan means by a requirement, or by none, for a node that waits for `inputs` others.
    pub(super) fn usual(
        requirement: Option<VerificationRequirement>,
        role: Option<Role>,
        writes: bool,
        inputs: usize,
    ) -> Self {
        let only_reports = !writes && matches!(role, Some(Role::Scout | Role::Critic));
        let least = if only_reports {
            VerificationRequirement::NotApplicable
        } else {
            VerificationRequirement::WorkerSelfCheck
        };
        let plain = Self::of(requirement.unwrap_or(least));
        let integrates = inputs > 1 && plain.requirement == VerificationRequirement::IndependentEvidence;
        if integrates {
            Self {
                artifact_scope: ArtifactScope::IntegrationCandidate,
                ..plain
            }
        } else {
            plain
        }
    }

    fn of(requirement: VerificationRequirement) -> Self {
        let is_independent = requirement == VerificationRequirement::IndependentEvidence;
        let has_no_output = requirement == VerificationRequirement::NotApplicable;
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
            VerificationRequirement::WorkerSelfCheck | VerificationRequirement::ControllerRecheck => {}
            VerificationRequirement::NotApplicable => {
                require!(!has_scope, "verification.artifact_scope must be {name} for {name}");
                require!(
                    matches!(role, Role::Critic | Role::Scout),
                    "verification.requirement can be {name} only for a critic or a scout, not a {}",
                    word(&role)
                );
            }
            VerificationRequirement::IndependentEvidence => {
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

impl From<VerificationRequirement> for NodeAssurance {
    fn from(requirement: VerificationRequirement) -> Self {
        match requirement {
            VerificationRequirement::NotApplicable => Self::NotApplicable,
            VerificationRequirement::WorkerSelfCheck => Self::WorkerSelfCheck,
            VerificationRequirement::ControllerRecheck => Self::ControllerRecheck,
            VerificationRequirement::IndependentEvidence => Self::IndependentEvidence,
        }
    }
}
