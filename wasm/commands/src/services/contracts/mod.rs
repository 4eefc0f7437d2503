//! Makes new Task Contracts: a draft to fill in, or the projection of a larger one.

use agentkit_core::base::json::Value;
use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::contract::Contract;
use agentkit_core::protocol::scaffold;

use crate::failure::Result;
use crate::installation::{self, VERIFY_SKILL};
use crate::platform::system::System;

/// Drafts a sealed contract for verifying a change in `repository` with this installation.
pub fn draft(system: &System<'_>, repository: &AbsPath) -> Value {
    scaffold::contract(&system.new_id(), repository, &installation::skill(VERIFY_SKILL))
}

/// Cuts `parent` down to some of its acceptance items. Without a `contract_id`, the projection gets a new one.
pub fn project(
    system: &System<'_>,
    parent: &Contract,
    item_ids: &[&str],
    contract_id: Option<String>,
) -> Result<Contract> {
    let contract_id = contract_id.unwrap_or_else(|| parent.projection_id(&system.new_id()));
    Ok(parent.project(item_ids, &contract_id)?)
}
