//! The proof that a node is promised to have, and which nodes may be promised which.

use serde::{Deserialize, Serialize};

use super::Role;
use crate::base::error::Invalid;
use crate::base::field::word;
use crate::protocol::contract::{Contract, PermissionMode, VerificationProvider};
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
    /// The kind of proof that a node is promised.
    pub enum VerificationRequirement { NotApplicable, WorkerSelfCheck, ControllerRecheck, IndependentEvidence }

    /// What a node passed on, from the weakest to the strongest.
    #[derive(Hash)]
    pub enum NodeAssurance { None, NotApplicable, WorkerSelfCheck, ControllerRecheck, IndependentEvidence }

    /// What a node's proof is about: its own output, a merge of several, or nothing.
    pub enum ArtifactScope { NodeOutput, IntegrationCandidate, NotApplicable }
}

impl NodeVerification {
    /// The usual verification with that requirement.
    pub(super) fn new(requirement: VerificationRequirement) -> Self {
        let artifact_scope = match requirement {
            VerificationRequirement::NotApplicable => ArtifactScope::NotApplicable,
            _ => ArtifactScope::NodeOutput,
        };
        Self {
            requirement,
            provider: requirement.provider(),
            artifact_scope,
        }
    }

    /// Checks that a node of that role may be promised this. Without a contract, only the rules that need none apply.
    pub(super) fn check(self, role: Role, contract: Option<&Contract>) -> Result<(), Invalid> {
        let requirement = word(&self.requirement);
        let provider = self.requirement.provider();
        require!(
            self.provider == provider,
            "verification.provider must be {} for {requirement}",
            word(&provider)
        );

        let has_scope = self.artifact_scope != ArtifactScope::NotApplicable;
        match self.requirement {
            VerificationRequirement::WorkerSelfCheck | VerificationRequirement::ControllerRecheck => {}
            VerificationRequirement::NotApplicable => {
                require!(
                    !has_scope,
                    "verification.artifact_scope must be not_applicable for {requirement}"
                );
                require!(
                    matches!(role, Role::Critic | Role::Scout),
                    "verification.requirement can be {requirement} only for a critic or a scout, not a {}",
                    word(&role)
                );
            }
            VerificationRequirement::IndependentEvidence => {
                require!(
                    has_scope,
                    "verification.artifact_scope must be node_output or integration_candidate for {requirement}"
                );
                require!(
                    contract.is_none_or(|contract| has_provider(contract, provider)),
                    "verification.requirement can be {requirement} only if the contract has {} as \
                     extensions.verification.provider and in its skill_set",
                    word(&provider)
                );
            }
        }
        Ok(())
    }
}

impl VerificationRequirement {
    /// The weakest requirement that such a node may have, which is the one that it gets by default.
    pub(super) fn least_for(role: Option<Role>, mode: PermissionMode) -> Self {
        let only_reports = mode == PermissionMode::ReadOnly && matches!(role, Some(Role::Scout | Role::Critic));
        if only_reports {
            Self::NotApplicable
        } else {
            Self::WorkerSelfCheck
        }
    }

    /// Whether a pass must name the one attachment that proves it.
    pub(super) fn must_cite_proof(self) -> bool {
        match self {
            Self::NotApplicable | Self::WorkerSelfCheck => false,
            Self::ControllerRecheck | Self::IndependentEvidence => true,
        }
    }

    fn provider(self) -> VerificationProvider {
        match self {
            Self::IndependentEvidence => VerificationProvider::VerifyAgentOutput,
            Self::NotApplicable | Self::WorkerSelfCheck | Self::ControllerRecheck => VerificationProvider::None,
        }
    }
}

impl NodeAssurance {
    /// Every assurance, from the weakest to the strongest.
    pub const ALL: [Self; 5] = [
        Self::None,
        Self::NotApplicable,
        Self::WorkerSelfCheck,
        Self::ControllerRecheck,
        Self::IndependentEvidence,
    ];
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

/// Whether a contract both declares `provider` and has it among its skills.
fn has_provider(contract: &Contract, provider: VerificationProvider) -> bool {
    let declared = contract.extensions.verification.as_ref();
    let is_declared = declared.is_some_and(|verification| verification.provider == provider);
    let name = word(&provider);
    is_declared && contract.skill_set.iter().any(|skill| *skill.name == name)
}
