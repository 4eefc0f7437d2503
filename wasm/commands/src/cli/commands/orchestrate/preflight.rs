//! `agentkit orchestrate preflight`.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::json::{self, Value, json};
use agentkit_core::orchestrate::worker::preflight::{Access, CapabilityRequirements, EffectiveCapabilities};

use crate::cli::commands::{ALWAYS_JSON, INPUT};
use crate::cli::{Args, Flag, Group, Reply, error_format};
use crate::command;
use crate::failure::{ErrorKind, Result};
use crate::installation::{ORCHESTRATE_PROTOCOL, VERSION};
use crate::platform::system::System;

const REQUIREMENTS: Flag = Flag::value("requirements", "FILE", "What the node needs of its worker").required();
const EFFECTIVE: Flag = Flag::value("effective", "FILE", "What such a worker was seen to be able to do");

pub static PREFLIGHT: Group = Group {
    name: "preflight",
    about: "Decide whether a worker can do what its node requires",
    members: &[
        command!("check" => check,
            about: "Print the decision; exit 0 whether the worker is ready or not",
            example: "--requirements requirements.json --effective effective.json",
            flags: [REQUIREMENTS, EFFECTIVE],
        ),
        command!("normalize" => normalize,
            about: "Check an Effective record, and print it in its normal form",
            example: "--input effective.json",
            flags: [INPUT],
        ),
        command!("capabilities" => capabilities,
            about: "Print this tool's versions and the outcomes that it knows",
            example: "",
            flags: [ALWAYS_JSON],
        ),
    ],
    helps_when_bare: true,
    error_format: |failure, _| {
        error_format::line(
            "worker capability preflight error",
            failure,
            error_format::exit_code(failure),
        )
    },
};

/// In this tool, a file that is not JSON counts as one that cannot be read.
fn read(system: &System<'_>, name: &str) -> Result<Value> {
    system
        .input(name, json::parse)
        .map_err(|failure| failure.with_kind(ErrorKind::RuntimeError))
}

async fn check(system: &System<'_>, args: &Args) -> Result<Reply> {
    let requirements = read(system, args.text(&REQUIREMENTS)?)?;
    let effective = args.get(&EFFECTIVE).map(|name| read(system, name)).transpose()?;
    let requirements: CapabilityRequirements =
        json::decode_all(&requirements).map_err(|faults| Invalid::all(faults).within(REQUIREMENTS))?;
    let decision = requirements
        .check(effective.as_ref(), system.now())
        .map_err(|fault| fault.within(EFFECTIVE))?;
    Ok(Reply::json(&decision))
}

async fn normalize(system: &System<'_>, args: &Args) -> Result<Reply> {
    Ok(Reply::json(&EffectiveCapabilities::parse(&read(
        system,
        args.text(&INPUT)?,
    )?)?))
}

async fn capabilities(_: &System<'_>, _: &Args) -> Result<Reply> {
    Ok(Reply::json(&json!({
        "protocol_version": ORCHESTRATE_PROTOCOL,
        "runtime_version": VERSION,
        "schemas": {"effective_worker_capability": [1], "worker_capability_requirements": [1]},
        "outcomes": Access::ALL,
    })))
}
