//! `agentkit orchestrate reflection`: reflections and proposals for work that has no ledger.

use agentkit_core::base::folder::Folder;
use agentkit_core::base::json::{self, Joined, json};
use agentkit_core::protocol::reflection::{Reflection, ReflectionScope, UnknownKeys};

use crate::cli::commands::{ALWAYS_JSON, INPUT, REFLECTION};
use crate::cli::{Args, Flag, Group, Reply, error_format};
use crate::command;
use crate::failure::Result;
use crate::installation::{ORCHESTRATE_PROTOCOL, ORCHESTRATE_SKILL, VERSION, orchestrate_skill};
use crate::platform::store::StateFolder;
use crate::platform::system::System;
use crate::services::reflections::ReflectionStore;

const STATE_ROOT: Flag = Flag::value(
    "state-root",
    "DIR",
    "The folder that holds the evidence and the records",
)
.required();

pub static REFLECTIONS: Group = Group {
    name: "reflection",
    about: "Record observations and proposals about work that has no ledger",
    members: &[
        command!("record" => record,
            about: "Record an observation, tied to files in the state root",
            example: "--state-root ../state --input reflection.json",
            flags: [STATE_ROOT, INPUT],
        ),
        command!("propose" => propose,
            about: "Record a proposal that rests on a reflection",
            example: "--state-root ../state --reflection reflections/ID.json --input proposal.json",
            flags: [STATE_ROOT, REFLECTION, INPUT],
        ),
        command!("capabilities" => capabilities,
            about: "Print this skill's versions and content digest",
            example: "",
            flags: [ALWAYS_JSON],
        ),
    ],
    helps_when_bare: true,
    error_format: |failure, _| error_format::line("orchestration reflection error", failure, 2),
};

fn state_root<'a>(system: &'a System<'a>, args: &Args) -> Result<StateFolder<'a>> {
    Ok(StateFolder {
        system,
        path: system.resolve(args.text(&STATE_ROOT)?)?,
    })
}

async fn record(system: &System<'_>, args: &Args) -> Result<Reply> {
    let (root, input) = (state_root(system, args)?, system.input_object(args.text(&INPUT)?)?);
    let scope = ReflectionScope::contract(json::decode::<ReflectionScope>(&input)?.contract_digest);
    Ok(Reply::json(
        &ReflectionStore::new(&root, &orchestrate_skill(), UnknownKeys::Refused).reflect(&input, scope)?,
    ))
}

async fn propose(system: &System<'_>, args: &Args) -> Result<Reply> {
    let (root, input) = (state_root(system, args)?, system.input_object(args.text(&INPUT)?)?);
    let path = args.text(&REFLECTION)?;
    let source = Reflection::parse(&<dyn Folder>::json(&root, path)?).map_err(|problem| problem.within(path))?;
    let listed = ReflectionStore::new(&root, &orchestrate_skill(), UnknownKeys::Refused).propose(&input, source)?;
    Ok(Reply::json(&Joined {
        first: listed,
        second: json!({"lifecycle": "proposed"}),
    }))
}

async fn capabilities(_: &System<'_>, _: &Args) -> Result<Reply> {
    Ok(Reply::json(&json!({
        "skill": ORCHESTRATE_SKILL,
        "protocol_version": ORCHESTRATE_PROTOCOL,
        "runtime_version": VERSION,
        "contracts": {"reflection_record": [1], "improvement_proposal": [1]},
        "modes": ["lightweight", "full-reference"],
        "content_digest": orchestrate_skill().content_digest,
    })))
}
