//! `agentkit contract`: reads Task Contracts, and prints one JSON value.

use agentkit_core::base::json::json;
use agentkit_core::protocol::contract::{self, Contract};

use crate::cli::flags::{AlwaysJsonFlag, InputFlag};
use crate::cli::{Command, Group, Reply, command};
use crate::failure::{Failure, Result};
use crate::installation::VERSION;
use crate::platform::system::System;
use crate::services::contracts;

pub static CONTRACT: Group = Group {
    name: "contract",
    about: "Seal, check, compare and narrow Task Contracts",
    members: &[
        command::<NormalizeContract>(),
        command::<ValidateContract>(),
        command::<DigestContract>(),
        command::<PrintReviewView>(),
        command::<DiffContracts>(),
        command::<ProjectContract>(),
        command::<ContractCapabilities>(),
    ],
    helps_when_bare: true,
    error_format: as_invalid_contract,
};

/// The protocol has one error code for every failure of this tool.
fn as_invalid_contract(failure: &Failure, _words: &[String]) -> Reply {
    let error = json!({"error": "invalid_contract", "message": failure.to_string()});
    Reply::error(&error.to_string(), 2)
}

fn read_sealed_contract(system: &System<'_>, input: &InputFlag) -> Result<Contract> {
    let document = system.input_object(&input.file)?;
    Ok(Contract::parse(document)?)
}

/// Check a draft, and print it with a fresh contract_digest.
#[derive(clap::Args)]
struct NormalizeContract {
    #[command(flatten)]
    input: InputFlag,
}

impl Command for NormalizeContract {
    const NAME: &str = "normalize";
    const EXAMPLE: &str = "--input draft.json > contract.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let draft = system.input_object(&self.input.file)?;
        Ok(Reply::json(Contract::seal(draft)?.json()))
    }
}

/// Check a contract and its digest.
#[derive(clap::Args)]
struct ValidateContract {
    #[command(flatten)]
    input: InputFlag,
}

impl Command for ValidateContract {
    const NAME: &str = "validate";
    const EXAMPLE: &str = "--input contract.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let contract = read_sealed_contract(system, &self.input)?;
        Ok(Reply::json(&json!({
            "valid": true,
            "contract_id": contract.contract_id,
            "contract_digest": contract.contract_digest,
        })))
    }
}

/// Print the envelope digest of any JSON object.
#[derive(clap::Args)]
struct DigestContract {
    #[command(flatten)]
    input: InputFlag,
}

impl Command for DigestContract {
    const NAME: &str = "digest";
    const EXAMPLE: &str = "--input draft.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let document = system.input_object(&self.input.file)?;
        Ok(Reply::json(
            &json!({"contract_digest": contract::SEAL.digest(&document)}),
        ))
    }
}

/// Print the part of a contract that a reviewer may see.
#[derive(clap::Args)]
struct PrintReviewView {
    #[command(flatten)]
    input: InputFlag,
}

impl Command for PrintReviewView {
    const NAME: &str = "review-view";
    const EXAMPLE: &str = "--input contract.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let contract = read_sealed_contract(system, &self.input)?;
        Ok(Reply::json(&contract.review_view()))
    }
}

/// List the top-level fields in which two contracts differ.
#[derive(clap::Args)]
struct DiffContracts {
    /// The earlier contract.
    #[arg(long, value_name = "FILE")]
    left: String,

    /// The later contract.
    #[arg(long, value_name = "FILE")]
    right: String,
}

impl Command for DiffContracts {
    const NAME: &str = "diff";
    const EXAMPLE: &str = "--left old.json --right new.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let left = system.input_object(&self.left)?;
        let right = system.input_object(&self.right)?;
        Ok(Reply::json(&contract::diff(&left, &right)))
    }
}

/// Cut a contract down to some of its acceptance items.
#[derive(clap::Args)]
struct ProjectContract {
    #[command(flatten)]
    input: InputFlag,

    /// The ids of the acceptance items to keep.
    #[arg(long, value_name = "A,B")]
    items: String,

    /// The projection's id [default: a new one].
    #[arg(long, value_name = "ID")]
    contract_id: Option<String>,
}

impl Command for ProjectContract {
    const NAME: &str = "project";
    const EXAMPLE: &str = "--input contract.json --items api,docs";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let parent = read_sealed_contract(system, &self.input)?;
        let item_ids: Vec<&str> = self
            .items
            .split(',')
            .map(str::trim)
            .filter(|id| !id.is_empty())
            .collect();
        let projection = contracts::project(system, &parent, &item_ids, self.contract_id)?;
        Ok(Reply::json(projection.json()))
    }
}

/// Print this tool's version and features.
#[derive(clap::Args)]
struct ContractCapabilities {
    #[command(flatten)]
    json: AlwaysJsonFlag,
}

impl Command for ContractCapabilities {
    const NAME: &str = "capabilities";
    const EXAMPLE: &str = "";

    async fn run(self, _: &System<'_>) -> Result<Reply> {
        Ok(Reply::json(&json!({
            "tool": "contract-tool",
            "runtime_version": VERSION,
            "task_contract_versions": [1],
            "features": ["strict-json", "canonical-digest", "review-view", "resign-diff", "contract-projection"],
        })))
    }
}
