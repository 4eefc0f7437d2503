//! Stores reflections and proposals about work that has no ledger, in a folder that the caller names.

use agentkit_core::base::folder::Folder;
use agentkit_core::base::json::{self, Value};
use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::reflection::{ProposalRef, Reflection, ReflectionRef, ReflectionScope, UnknownKeys};

use crate::failure::Result;
use crate::installation::orchestrate_skill;
use crate::platform::store::StateFolder;
use crate::platform::system::System;
use crate::services::reflections::ReflectionStore;

/// Records an observation whose evidence is files in `state_root`.
pub fn record(system: &System<'_>, state_root: AbsPath, input: &Value) -> Result<ReflectionRef> {
    let folder = StateFolder {
        system,
        path: state_root,
    };
    // Of a scope, such work has only a contract.
    let given: ReflectionScope = json::decode(input)?;
    let scope = ReflectionScope::contract(given.contract_digest);

    let skill = orchestrate_skill();
    ReflectionStore::new(&folder, &skill, UnknownKeys::Refused).reflect(input, scope)
}

/// Records a proposal that rests on the reflection at `reflection_path`, from `state_root`.
pub fn propose(system: &System<'_>, state_root: AbsPath, reflection_path: &str, input: &Value) -> Result<ProposalRef> {
    let folder = StateFolder {
        system,
        path: state_root,
    };
    let stored = <dyn Folder>::json(&folder, reflection_path)?;
    let source = Reflection::parse(&stored).map_err(|problem| problem.within(reflection_path))?;

    let skill = orchestrate_skill();
    ReflectionStore::new(&folder, &skill, UnknownKeys::Refused).propose(input, source)
}
