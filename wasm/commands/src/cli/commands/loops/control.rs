//! The commands that record only the caller's word.

use agentkit_core::orchestrate::loops::{LoopStep, VerificationAbort};
use agentkit_core::protocol::reflection::UnknownKeys;

use super::flags::{CODE, DECISION, DIAGNOSTICS_REF, REASON, RUN_ID, VERIFICATION_RUN_ID};
use super::session::LockedLoop;
use crate::cli::commands::{INPUT, REFLECTION};
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::reflections::ReflectionStore;

async fn take(system: &System<'_>, args: &Args, step: LoopStep) -> Result<Reply> {
    LockedLoop::open(system, args).await?.conclude(Ok(step))
}

pub async fn next(system: &System<'_>, args: &Args) -> Result<Reply> {
    take(system, args, LoopStep::Next).await
}

pub async fn record_abort(system: &System<'_>, args: &Args) -> Result<Reply> {
    let text = |flag| args.text(flag)?.parse();
    let abort = VerificationAbort {
        run_id: text(&RUN_ID)?,
        code: text(&CODE)?,
        diagnostics_ref: text(&DIAGNOSTICS_REF)?,
    };
    take(system, args, LoopStep::AbortVerification(abort)).await
}

pub async fn resume(system: &System<'_>, args: &Args) -> Result<Reply> {
    take(
        system,
        args,
        LoopStep::Resume(args.text(&VERIFICATION_RUN_ID)?.parse()?),
    )
    .await
}

pub async fn stop(system: &System<'_>, args: &Args) -> Result<Reply> {
    take(
        system,
        args,
        LoopStep::Stop(args.get(&REASON).unwrap_or("explicit stop").to_owned()),
    )
    .await
}

pub async fn human_gate(system: &System<'_>, args: &Args) -> Result<Reply> {
    take(system, args, LoopStep::Decide(args.choice(&DECISION)?)).await
}

pub async fn record_reflection(system: &System<'_>, args: &Args) -> Result<Reply> {
    let input = system.input_object(args.text(&INPUT)?)?;
    let session = LockedLoop::open(system, args).await?;
    let listed = notebook(&session).reflect(&input, session.state().scope())?;
    session.conclude(Ok(LoopStep::Reflect(listed)))
}

pub async fn propose_improvement(system: &System<'_>, args: &Args) -> Result<Reply> {
    let input = system.input_object(args.text(&INPUT)?)?;
    let session = LockedLoop::open(system, args).await?;
    let source = notebook(&session).listed_at(args.text(&REFLECTION)?, &session.state().reflection_refs)?;
    let listed = notebook(&session).propose(&input, source)?;
    session.conclude(Ok(LoopStep::Propose(listed)))
}

fn notebook<'s>(session: &'s LockedLoop<'_>) -> ReflectionStore<'s> {
    ReflectionStore::new(
        &session.writer.folder,
        &session.state().skill_provenance,
        UnknownKeys::Dropped,
    )
}
