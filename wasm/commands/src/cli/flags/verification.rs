//! The flags of a verification, which `verify`, `loop`, `proof` and `ledger` share.

use agentkit_core::base::json::Value;
use agentkit_core::base::path::AbsPath;
use agentkit_core::verify::run::NetworkAssurance;

use super::ExpectedRevisionFlag;
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::verification::session::{self, RunTarget};

/// `--run`, which names a stored run.
#[derive(clap::Args)]
pub struct RunFlag {
    /// The run's folder, as `init` printed it.
    #[arg(id = "run", long, value_name = "DIR")]
    pub dir: String,
}

impl RunFlag {
    /// The run's folder.
    pub fn resolve(&self, system: &System<'_>) -> Result<AbsPath> {
        system.resolve(&self.dir)
    }

    /// The run, for a command that changes it.
    pub fn target(&self, system: &System<'_>, expected_revision: &ExpectedRevisionFlag) -> Result<RunTarget> {
        Ok(RunTarget {
            dir: self.resolve(system)?,
            expected_revision: expected_revision.number,
        })
    }
}

/// `--state-root`, for runs.
#[derive(clap::Args)]
pub struct RunStateRootFlag {
    /// Where runs are kept [default: ~/.local/state/agentkit/verify].
    #[arg(id = "state-root", long, value_name = "DIR")]
    pub dir: Option<String>,
}

impl RunStateRootFlag {
    /// The state root that was given, or else the usual one.
    pub fn resolve(&self, system: &System<'_>) -> Result<AbsPath> {
        session::state_root(system, self.dir.as_deref())
    }
}

/// `--network-isolated`.
#[derive(clap::Args)]
pub struct NetworkIsolatedFlag {
    /// You vouch that checks cannot reach the network.
    #[arg(id = "network-isolated", long)]
    pub is_given: bool,
}

impl NetworkIsolatedFlag {
    /// What the run or the loop records of it.
    pub fn assurance(&self) -> NetworkAssurance {
        NetworkAssurance::from(self.is_given)
    }
}

/// `--contract` and `--profile`, where both are needed.
#[derive(clap::Args)]
pub struct ContractAndProfileFlags {
    /// The Task Contract.
    #[arg(long, value_name = "FILE")]
    contract: String,

    /// The Verification Profile.
    #[arg(long, value_name = "FILE")]
    profile: String,
}

impl ContractAndProfileFlags {
    /// The contract's JSON, not yet judged.
    pub fn read_contract(&self, system: &System<'_>) -> Result<Value> {
        system.input_object(&self.contract)
    }

    /// The profile's JSON, not yet judged.
    pub fn read_profile(&self, system: &System<'_>) -> Result<Value> {
        system.input_object(&self.profile)
    }
}

/// `--artifact`.
#[derive(clap::Args)]
pub struct ArtifactFlag {
    /// The Artifact Ref.
    #[arg(id = "artifact", long, value_name = "FILE")]
    file: String,
}

impl ArtifactFlag {
    /// The Artifact Ref's JSON, not yet judged.
    pub fn read(&self, system: &System<'_>) -> Result<Value> {
        system.input_object(&self.file)
    }
}

/// `--verbose`, for a step of a run.
#[derive(clap::Args)]
pub struct VerboseFlag {
    /// Print the whole state, not a summary.
    #[arg(id = "verbose", long)]
    pub is_given: bool,
}
