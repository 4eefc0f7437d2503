//! `agentkit orchestrate preflight`: decides whether a worker can do what its node requires.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::json::{self, Value, json};
use agentkit_core::orchestrate::worker::preflight::{Access, CapabilityRequirements, EffectiveCapabilities};

use crate::cli::flags::{AlwaysJsonFlag, InputFlag};
use crate::cli::{Command, Group, Reply, command, error_format};
use crate::failure::{ErrorKind, Failure, Result};
use crate::installation::{ORCHESTRATE_PROTOCOL, VERSION};
use crate::platform::system::System;

pub static PREFLIGHT: Group = Group {
    name: "preflight",
    about: "Decide whether a worker can do what its node requires",
    members: &[command::<Check>(), command::<Normalize>(), command::<Capabilities>()],
    helps_when_bare: true,
    error_format: as_preflight_error,
};

fn as_preflight_error(failure: &Failure, _words: &[String]) -> Reply {
    let exit = error_format::exit_code(failure);
    error_format::line("worker capability preflight error", failure, exit)
}

/// Print the decision; exit 0 whether the worker is ready or not.
#[derive(clap::Args)]
struct Check {
    /// What the node needs of its worker.
    #[arg(long, value_name = "FILE")]
    requirements: String,

    /// What such a worker was seen to be able to do.
    #[arg(long, value_name = "FILE")]
    effective: Option<String>,
}

impl Command for Check {
    const NAME: &str = "check";
    const EXAMPLE: &str = "--requirements requirements.json --effective effective.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let requirements = read_json(system, &self.requirements)?;
        let effective = match &self.effective {
            Some(file) => Some(read_json(system, file)?),
            None => None,
        };

        let requirements: CapabilityRequirements =
            json::decode_all(&requirements).map_err(|faults| Invalid::all(faults).within("--requirements"))?;
        let decision = requirements
            .check(effective.as_ref(), system.now())
            .map_err(|fault| fault.within("--effective"))?;
        Ok(Reply::json(&decision))
    }
}

/// Check an Effective record, and print it in its normal form.
#[derive(clap::Args)]
struct Normalize {
    #[command(flatten)]
    input: InputFlag,
}

impl Command for Normalize {
    const NAME: &str = "normalize";
    const EXAMPLE: &str = "--input effective.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let json = read_json(system, &self.input.file)?;
        Ok(Reply::json(&EffectiveCapabilities::parse(&json)?))
    }
}

/// Print this tool's versions and the outcomes that it knows.
#[derive(clap::Args)]
struct Capabilities {
    #[command(flatten)]
    json: AlwaysJsonFlag,
}

impl Command for Capabilities {
    const NAME: &str = "capabilities";
    const EXAMPLE: &str = "";

    async fn run(self, _: &System<'_>) -> Result<Reply> {
        Ok(Reply::json(&json!({
            "protocol_version": ORCHESTRATE_PROTOCOL,
            "runtime_version": VERSION,
            "schemas": {"effective_worker_capability": [1], "worker_capability_requirements": [1]},
            "outcomes": Access::ALL,
        })))
    }
}

/// Reads a JSON file. In this tool, a file that is not JSON counts as one that cannot be read.
fn read_json(system: &System<'_>, name: &str) -> Result<Value> {
    system
        .input(name, json::parse)
        .map_err(|failure| failure.with_kind(ErrorKind::RuntimeError))
}
