//! Judges a run's three inputs together, and lists all that is wrong with them.

use agentkit_core::base::digest::{Digest, Seal};
use agentkit_core::base::error::Invalid;
use agentkit_core::base::json::Value;
use agentkit_core::protocol::artifact::ArtifactRef;
use agentkit_core::protocol::inputs::Inputs;
use agentkit_core::protocol::{contract, profile};
use agentkit_core::verify::run::NetworkAssurance;
use serde::Serialize;

use crate::failure::Result;
use crate::installation::{self, VERIFY_SKILL};
use crate::platform::system::System;
use crate::services::checks;

/// The three inputs of a run. Each is its JSON, or why it could not be read.
pub struct InputDocuments {
    pub contract: Result<Value>,
    pub profile: Result<Value>,
    pub artifact: Result<Value>,
}

/// Whether a run could start from three inputs, and if not, every reason.
#[derive(Serialize)]
pub struct InputsReport {
    pub valid: bool,
    pub errors: Vec<String>,
    /// The digest of the installed skill, which the contract must name.
    pub content_digest: Digest,
    /// The contract's digest as it is written there, right or wrong.
    pub contract_digest: Option<Value>,
    /// The profile's digest as it is written there, right or wrong.
    pub verification_profile_digest: Option<Value>,
}

/// Three inputs that keep every rule.
pub(super) struct ValidInputs {
    pub inputs: Inputs,
    pub artifact: ArtifactRef,
}

/// Judges the inputs, and starts nothing.
pub fn preflight(system: &System<'_>, documents: &InputDocuments, network: NetworkAssurance) -> InputsReport {
    let breaches = documents.examine(system, network).err().unwrap_or_default();
    documents.report(&breaches)
}

impl InputDocuments {
    /// Decodes all three, or names each breach. Those that could not be read come first.
    pub(super) fn examine(&self, system: &System<'_>, network: NetworkAssurance) -> Result<ValidInputs, Vec<Invalid>> {
        let is_network_isolated = network == NetworkAssurance::HostReported;
        let contract = self.contract.as_ref().ok();
        let profile = self.profile.as_ref().ok();
        let inputs = checks::examine_inputs(system, VERIFY_SKILL, is_network_isolated, contract, profile);
        let artifact = match &self.artifact {
            Ok(json) => ArtifactRef::examine(json),
            Err(_) => Err(Vec::new()),
        };

        match (inputs, artifact) {
            (Ok(inputs), Ok(artifact)) => Ok(ValidInputs { inputs, artifact }),
            (inputs, artifact) => {
                let mut breaches = self.read_failures();
                breaches.extend(inputs.err().unwrap_or_default());
                for breach in artifact.err().unwrap_or_default() {
                    breaches.push(breach.within("artifact"));
                }
                Err(breaches)
            }
        }
    }

    pub(super) fn report(&self, breaches: &[Invalid]) -> InputsReport {
        InputsReport {
            valid: breaches.is_empty(),
            errors: breaches.iter().map(Invalid::to_string).collect(),
            content_digest: installation::skill(VERIFY_SKILL).content_digest,
            contract_digest: written_digest(&self.contract, contract::SEAL),
            verification_profile_digest: written_digest(&self.profile, profile::SEAL),
        }
    }

    fn read_failures(&self) -> Vec<Invalid> {
        let mut failures = Vec::new();
        for document in [&self.contract, &self.profile, &self.artifact] {
            if let Err(failure) = document {
                failures.push(Invalid::from(failure.clone()));
            }
        }
        failures
    }
}

fn written_digest(document: &Result<Value>, seal: Seal) -> Option<Value> {
    document.as_ref().ok()?.get(seal.0).cloned()
}
