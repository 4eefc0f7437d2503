//! `record-reflection` and `propose-improvement`.

use agentkit_core::protocol::reflection::{ReflectionScope, UnknownKeys};
use agentkit_core::verify::run::RunUpdate;

use super::session;
use crate::cli::commands::{INPUT, REFLECTION};
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::reflections::ReflectionStore;

pub async fn record_reflection(system: &System<'_>, args: &Args) -> Result<Reply> {
    let input = system.input_object(args.text(&INPUT)?)?;
    let mut writer = session::open(system, args).await?;
    let run = writer.state();
    let scope = ReflectionScope {
        run_id: Some(run.run_id.clone()),
        ..ReflectionScope::contract(run.contract_digest)
    };
    let listed =
        ReflectionStore::new(&writer.folder, &run.skill_provenance, UnknownKeys::Dropped).reflect(&input, scope)?;
    writer.commit(&RunUpdate::Reflected(listed), system.now())?;
    Ok(Reply::json(writer.state()))
}

pub async fn propose_improvement(system: &System<'_>, args: &Args) -> Result<Reply> {
    let input = system.input_object(args.text(&INPUT)?)?;
    let mut writer = session::open(system, args).await?;
    let run = writer.state();
    let notebook = ReflectionStore::new(&writer.folder, &run.skill_provenance, UnknownKeys::Dropped);
    let listed = notebook.propose(
        &input,
        notebook.listed_at(args.text(&REFLECTION)?, &run.reflection_refs)?,
    )?;
    writer.commit(&RunUpdate::Proposed(listed), system.now())?;
    Ok(Reply::json(writer.state()))
}
