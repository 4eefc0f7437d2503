//! The commands that add no event. They need only the ledger's folder, whoever wrote it.

use agentkit_core::base::json::{Joined, json};
use agentkit_core::orchestrate::ledger::JournalFacts;

use super::flags::BATCH;
use super::session;
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::installation::orchestrate_skill;
use crate::platform::system::System;

pub async fn status(system: &System<'_>, args: &Args) -> Result<Reply> {
    let stored = session::read(system, args).await?;
    let ledger = stored.state();
    let more = json!({
        "recovery_needed": stored.needs_recovery(),
        "skill_drift": ledger.skill_provenance.content_digest != orchestrate_skill().content_digest,
        "summary": ledger.summary(),
    });
    Ok(Reply::json(&Joined {
        first: ledger,
        second: more,
    }))
}

pub async fn doctor(system: &System<'_>, args: &Args) -> Result<Reply> {
    let stored = session::read(system, args).await?;
    let surroundings = JournalFacts {
        installed: orchestrate_skill().content_digest,
        has_lost_events: stored.has_lost_events(),
        needs_recovery: stored.needs_recovery(),
        is_locked: stored.is_locked(),
    };
    Ok(Reply::json(&stored.state().doctor(&stored.folder, &surroundings)))
}

pub async fn rebuild(system: &System<'_>, args: &Args) -> Result<Reply> {
    let mut writer = session::lock(system, args).await?;
    writer.repair()?;
    Ok(Reply::json(
        &json!({"rebuilt": true, "revision": writer.state().revision}),
    ))
}

pub async fn batch_status(system: &System<'_>, args: &Args) -> Result<Reply> {
    Ok(Reply::json(
        session::read(system, args).await?.state().batch(args.text(&BATCH)?)?,
    ))
}

pub async fn batch_fuse(system: &System<'_>, args: &Args) -> Result<Reply> {
    let stored = session::read(system, args).await?;
    let batch = stored.state().batch(args.text(&BATCH)?)?;
    Ok(Reply::json(
        &json!({"batch_id": batch.batch_id, "state": batch.state, "fuse": batch.fuse}),
    ))
}
