//! Records reflections about a run, and the proposals that rest on them.

use agentkit_core::base::json::Value;
use agentkit_core::protocol::reflection::{ReflectionScope, UnknownKeys};
use agentkit_core::verify::run::{Run, RunUpdate};

use super::session::{self, RunTarget};
use crate::failure::Result;
use crate::platform::store::Stored;
use crate::platform::system::System;
use crate::services::reflections::ReflectionStore;

/// Records an observation about a run, and returns the new state.
pub async fn record_reflection(system: &System<'_>, target: &RunTarget, input: &Value) -> Result<Run> {
    let mut writer = session::open(system, target).await?;
    let run = writer.state();
    let scope = ReflectionScope {
        run_id: Some(run.run_id.clone()),
        ..ReflectionScope::contract(run.contract_digest)
    };
    let reflection = reflection_store(&writer).reflect(input, scope)?;

    writer.commit(&RunUpdate::Reflected(reflection), system.now())?;
    Ok(writer.state().clone())
}

/// Records a proposal that rests on the run's reflection at `reflection_path`, and returns the new state.
pub async fn propose_improvement(
    system: &System<'_>,
    target: &RunTarget,
    reflection_path: &str,
    input: &Value,
) -> Result<Run> {
    let mut writer = session::open(system, target).await?;
    let store = reflection_store(&writer);
    let source = store.listed_at(reflection_path, &writer.state().reflection_refs)?;
    let proposal = store.propose(input, source)?;

    writer.commit(&RunUpdate::Proposed(proposal), system.now())?;
    Ok(writer.state().clone())
}

fn reflection_store<'s>(stored: &'s Stored<'_, Run>) -> ReflectionStore<'s> {
    ReflectionStore::new(&stored.folder, &stored.state().skill_provenance, UnknownKeys::Dropped)
}
