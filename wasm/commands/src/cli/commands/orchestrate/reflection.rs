//! `agentkit orchestrate reflection`: reflections and proposals for work that has no ledger.

use agentkit_core::base::json::{Joined, json};

use crate::cli::flags::{AlwaysJsonFlag, InputFlag, ReflectionFlag};
use crate::cli::{Command, Group, Reply, command, error_format};
use crate::failure::{Failure, Result};
use crate::installation::{ORCHESTRATE_PROTOCOL, ORCHESTRATE_SKILL, VERSION, orchestrate_skill};
use crate::platform::system::System;
use crate::services::worker::reflections;

pub static REFLECTIONS: Group = Group {
    name: "reflection",
    about: "Record observations and proposals about work that has no ledger",
    members: &[command::<Record>(), command::<Propose>(), command::<Capabilities>()],
    helps_when_bare: true,
    error_format: as_reflection_error,
};

fn as_reflection_error(failure: &Failure, _words: &[String]) -> Reply {
    error_format::line("orchestration reflection error", failure, 2)
}

/// Record an observation, tied to files in the state root.
#[derive(clap::Args)]
struct Record {
    #[command(flatten)]
    state_root: StateRootFlag,

    #[command(flatten)]
    input: InputFlag,
}

impl Command for Record {
    const NAME: &str = "record";
    const EXAMPLE: &str = "--state-root ../state --input reflection.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let state_root = system.resolve(&self.state_root.dir)?;
        let input = system.input_object(&self.input.file)?;
        let reflection = reflections::record(system, state_root, &input)?;
        Ok(Reply::json(&reflection))
    }
}

/// Record a proposal that rests on a reflection.
#[derive(clap::Args)]
struct Propose {
    #[command(flatten)]
    state_root: StateRootFlag,

    #[command(flatten)]
    reflection: ReflectionFlag,

    #[command(flatten)]
    input: InputFlag,
}

impl Command for Propose {
    const NAME: &str = "propose";
    const EXAMPLE: &str = "--state-root ../state --reflection reflections/ID.json --input proposal.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let state_root = system.resolve(&self.state_root.dir)?;
        let input = system.input_object(&self.input.file)?;
        let proposal = reflections::propose(system, state_root, &self.reflection.reference, &input)?;
        Ok(Reply::json(&Joined {
            first: proposal,
            second: json!({"lifecycle": "proposed"}),
        }))
    }
}

/// Print this skill's versions and content digest.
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
            "skill": ORCHESTRATE_SKILL,
            "protocol_version": ORCHESTRATE_PROTOCOL,
            "runtime_version": VERSION,
            "contracts": {"reflection_record": [1], "improvement_proposal": [1]},
            "modes": ["lightweight", "full-reference"],
            "content_digest": orchestrate_skill().content_digest,
        })))
    }
}

#[derive(clap::Args)]
struct StateRootFlag {
    /// The folder that holds the evidence and the records.
    #[arg(id = "state-root", long, value_name = "DIR")]
    dir: String,
}
