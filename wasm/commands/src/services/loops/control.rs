//! The steps of a loop that record only the caller's word. Each returns the loop's new state.

use agentkit_core::base::field::Text;
use agentkit_core::base::json::Value;
use agentkit_core::orchestrate::loops::{HumanDecision, Loop, LoopStep, VerificationAbort};
use agentkit_core::protocol::reflection::UnknownKeys;

use super::session::{LockedLoop, LoopTarget};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::reflections::ReflectionStore;

/// Says, after a failure, that the next Artifact is due.
pub async fn next(system: &System<'_>, target: &LoopTarget) -> Result<Loop> {
    record(system, target, LoopStep::Next).await
}

/// Stops the loop because its verification run gave no verdict.
pub async fn abort_verification(system: &System<'_>, target: &LoopTarget, abort: VerificationAbort) -> Result<Loop> {
    record(system, target, LoopStep::AbortVerification(abort)).await
}

/// Awaits another run on the same Artifact, after a verification abort.
pub async fn resume(system: &System<'_>, target: &LoopTarget, run_id: Text) -> Result<Loop> {
    record(system, target, LoopStep::Resume(run_id)).await
}

/// Ends the loop for good.
pub async fn stop(system: &System<'_>, target: &LoopTarget, reason: String) -> Result<Loop> {
    record(system, target, LoopStep::Stop(reason)).await
}

/// Records a person's decision on a pass that waits for one.
pub async fn decide(system: &System<'_>, target: &LoopTarget, decision: HumanDecision) -> Result<Loop> {
    record(system, target, LoopStep::Decide(decision)).await
}

/// Records an observation about the loop.
pub async fn record_reflection(system: &System<'_>, target: &LoopTarget, input: &Value) -> Result<Loop> {
    let locked = LockedLoop::open(system, target).await?;
    let reflection = reflection_store(&locked).reflect(input, locked.state().reflection_scope())?;
    locked.record(LoopStep::Reflect(reflection))
}

/// Records a proposal that rests on the loop's reflection at `reflection_path`.
pub async fn propose_improvement(
    system: &System<'_>,
    target: &LoopTarget,
    reflection_path: &str,
    input: &Value,
) -> Result<Loop> {
    let locked = LockedLoop::open(system, target).await?;
    let store = reflection_store(&locked);
    let source = store.listed_at(reflection_path, &locked.state().reflection_refs)?;
    let proposal = store.propose(input, source)?;
    locked.record(LoopStep::Propose(proposal))
}

async fn record(system: &System<'_>, target: &LoopTarget, step: LoopStep) -> Result<Loop> {
    LockedLoop::open(system, target).await?.record(step)
}

fn reflection_store<'s>(locked: &'s LockedLoop<'_>) -> ReflectionStore<'s> {
    ReflectionStore::new(
        &locked.writer.folder,
        &locked.state().skill_provenance,
        UnknownKeys::Dropped,
    )
}
