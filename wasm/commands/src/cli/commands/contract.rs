//! `agentkit contract`: reads files and prints one JSON value.

use agentkit_core::base::json::json;
use agentkit_core::protocol::contract::{self, Contract};

use super::{ALWAYS_JSON, INPUT};
use crate::cli::{Args, Flag, Group, Reply};
use crate::command;
use crate::failure::{Failure, Result};
use crate::installation::VERSION;
use crate::platform::system::System;

const LEFT: Flag = Flag::value("left", "FILE", "The earlier contract").required();
const RIGHT: Flag = Flag::value("right", "FILE", "The later contract").required();
const ITEMS: Flag = Flag::value("items", "A,B", "The ids of the acceptance items to keep").required();
const CONTRACT_ID: Flag = Flag::value("contract-id", "ID", "The projection's id [default: a new one]");

pub static CONTRACT: Group = Group {
    name: "contract",
    about: "Seal, check, compare and narrow Task Contracts",
    members: &[
        command!("normalize" => normalize,
            about: "Check a draft, and print it with a fresh contract_digest",
            example: "--input draft.json > contract.json",
            flags: [INPUT],
        ),
        command!("validate" => validate,
            about: "Check a contract and its digest",
            example: "--input contract.json",
            flags: [INPUT],
        ),
        command!("digest" => digest,
            about: "Print the envelope digest of any JSON object",
            example: "--input draft.json",
            flags: [INPUT],
        ),
        command!("review-view" => review_view,
            about: "Print the part of a contract that a reviewer may see",
            example: "--input contract.json",
            flags: [INPUT],
        ),
        command!("diff" => diff,
            about: "List the top-level fields in which two contracts differ",
            example: "--left old.json --right new.json",
            flags: [LEFT, RIGHT],
        ),
        command!("project" => project,
            about: "Cut a contract down to some of its acceptance items",
            example: "--input contract.json --items api,docs",
            flags: [INPUT, ITEMS, CONTRACT_ID],
        ),
        command!("capabilities" => capabilities,
            about: "Print this tool's version and features",
            example: "",
            flags: [ALWAYS_JSON],
        ),
    ],
    helps_when_bare: true,
    error_format: invalid_contract,
};

fn invalid_contract(failure: &Failure, _words: &[String]) -> Reply {
    Reply::error(
        &json!({"error": "invalid_contract", "message": failure.to_string()}).to_string(),
        2,
    )
}

fn sealed_input(system: &System<'_>, args: &Args) -> Result<Contract> {
    Ok(Contract::parse(system.input_object(args.text(&INPUT)?)?)?)
}

async fn normalize(system: &System<'_>, args: &Args) -> Result<Reply> {
    Ok(Reply::json(
        Contract::seal(system.input_object(args.text(&INPUT)?)?)?.json(),
    ))
}

async fn validate(system: &System<'_>, args: &Args) -> Result<Reply> {
    let contract = sealed_input(system, args)?;
    let (id, digest) = (&contract.contract_id, contract.contract_digest);
    Ok(Reply::json(
        &json!({"valid": true, "contract_id": id, "contract_digest": digest}),
    ))
}

async fn digest(system: &System<'_>, args: &Args) -> Result<Reply> {
    let digest = contract::SEAL.digest(&system.input_object(args.text(&INPUT)?)?);
    Ok(Reply::json(&json!({"contract_digest": digest})))
}

async fn review_view(system: &System<'_>, args: &Args) -> Result<Reply> {
    Ok(Reply::json(&sealed_input(system, args)?.review_view()))
}

async fn diff(system: &System<'_>, args: &Args) -> Result<Reply> {
    let (left, right) = (
        system.input_object(args.text(&LEFT)?)?,
        system.input_object(args.text(&RIGHT)?)?,
    );
    Ok(Reply::json(&contract::diff(&left, &right)))
}

async fn project(system: &System<'_>, args: &Args) -> Result<Reply> {
    let parent = sealed_input(system, args)?;
    let items: Vec<_> = args
        .text(&ITEMS)?
        .split(',')
        .map(str::trim)
        .filter(|id| !id.is_empty())
        .collect();
    let id = args
        .get(&CONTRACT_ID)
        .map_or_else(|| parent.projection_id(&system.new_id()), str::to_owned);
    Ok(Reply::json(parent.project(&items, &id)?.json()))
}

async fn capabilities(_: &System<'_>, _: &Args) -> Result<Reply> {
    Ok(Reply::json(&json!({
        "tool": "contract-tool",
        "runtime_version": VERSION,
        "task_contract_versions": [1],
        "features": ["strict-json", "canonical-digest", "review-view", "resign-diff", "contract-projection"],
    })))
}
