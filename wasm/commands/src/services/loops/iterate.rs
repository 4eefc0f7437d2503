//! One iteration of a loop, from its Artifact to its verdict. Each step returns the loop's new state.

use agentkit_core::base::field::Text;
use agentkit_core::base::json::Value;
use agentkit_core::orchestrate::loops::{CheckedOnce, Loop, LoopStep, Reviewer, VerdictProvider, changeable_argument};
use agentkit_core::protocol::artifact::ArtifactRef;
use agentkit_core::protocol::check::{FileIdentity, Identities, confirm_inherited_passes};
use agentkit_core::require;

use super::session::{LockedLoop, LoopTarget};
use crate::failure::{ErrorKind, Result};
use crate::platform::git::GatedWorkdir;
use crate::platform::system::System;
use crate::services::checks::{CheckEnvironment, CheckRunner};

/// Opens an iteration on `artifact`. Unless the loop is embedded, `run_id` names the run that will give the verdict.
pub async fn record_artifact(
    system: &System<'_>,
    target: &LoopTarget,
    artifact: ArtifactRef,
    run_id: Option<Text>,
) -> Result<Loop> {
    artifact.check_commit_ids()?;
    let locked = LockedLoop::open(system, target).await?;
    locked.state().awaiting_artifact()?;
    let run_id = match locked.state().provider {
        VerdictProvider::VerifyAgentOutput => {
            require!(run_id.is_some(), "--verification-run-id is required");
            run_id
        }
        VerdictProvider::Embedded => None,
    };

    let attempt = open_iteration(&locked, artifact, run_id).await;
    locked.conclude(attempt)
}

/// A loop that has a workdir first takes the Artifact through the Git gate, and guards the protected paths.
async fn open_iteration(locked: &LockedLoop<'_>, artifact: ArtifactRef, run_id: Option<Text>) -> Result<LoopStep> {
    let mut repository_identity = None;
    if locked.state().workdir.is_some() {
        let gate = locked.pass_gate(&artifact).await?;
        for base in locked.state().guarded_bases(&artifact)? {
            gate.check_protected_paths(&locked.inputs.profile, &base).await?;
        }
        repository_identity = Some(gate.repository_identity);
    }
    Ok(LoopStep::Open {
        artifact: Box::new(artifact),
        run_id,
        nonce: locked.system().new_id(),
        repository_identity,
    })
}

/// Runs every check of an embedded loop once, whatever its stage.
pub async fn run_checks(system: &System<'_>, target: &LoopTarget) -> Result<Loop> {
    let locked = LockedLoop::open(system, target).await?;
    let artifact = locked.state().awaiting_checks()?.artifact_ref.decode()?;
    let attempt = check_once(&locked, &artifact).await;
    locked.conclude(attempt)
}

async fn check_once(locked: &LockedLoop<'_>, artifact: &ArtifactRef) -> Result<LoopStep> {
    let profile = &locked.inputs.profile;
    let mut gate = locked.pass_gate(artifact).await?;

    let mut argument_files = Identities::new();
    for (key, file) in &locked.state().argv_file_identities {
        if !may_have_changed(locked, &gate, file).await? {
            argument_files.insert(key.clone(), file.clone());
        }
    }

    let mut runner = CheckRunner {
        gate: &mut gate,
        profile,
        environment: CheckEnvironment::new(locked.system(), profile),
        executables: &locked.state().executable_identities,
        argument_files: &argument_files,
        folder: &locked.writer.folder,
        lock: &locked.writer.lock,
    };
    let mut results = Vec::new();
    for check in profile.l0_checks.iter() {
        results.push(runner.run(check).await?.result);
    }
    Ok(LoopStep::Check(CheckedOnce::new(results)))
}

/// Whether a frozen argument file need not be as it was. It must be tracked, so that the Git gate pins it instead.
async fn may_have_changed(locked: &LockedLoop<'_>, gate: &GatedWorkdir<'_>, file: &FileIdentity) -> Result<bool> {
    let Some(named) = &file.argument_path else {
        return Ok(false);
    };
    let real = locked.system().real_path_so_far(named);
    match changeable_argument(named, &real, &gate.git.dir, &locked.inputs.profile) {
        Some(path) => gate.tracks(path).await,
        None => Ok(false),
    }
}

/// Closes the iteration of an embedded loop with a sealed Review Result.
pub async fn record_review(
    system: &System<'_>,
    target: &LoopTarget,
    review: &Value,
    reviewer: Reviewer,
) -> Result<Loop> {
    let locked = LockedLoop::open(system, target).await?;
    let (iteration, _) = locked.state().awaiting_review()?;
    let artifact = iteration.artifact_ref.decode()?;
    locked.state().admit_reviewer(&reviewer)?;

    let attempt = judge_review(&locked, &artifact, review, reviewer).await;
    locked.conclude(attempt)
}

async fn judge_review(
    locked: &LockedLoop<'_>,
    artifact: &ArtifactRef,
    review: &Value,
    reviewer: Reviewer,
) -> Result<LoopStep> {
    locked.pass_gate(artifact).await?;
    let record_id = locked.system().new_id();
    let backed = locked
        .state()
        .judge_review(review, reviewer, &locked.inputs.contract, record_id)?;

    if backed.verdict.is_pass() && locked.writer.continuing_build().is_some() {
        let (_, checked) = locked.state().awaiting_review()?;
        confirm_inherited_passes(&checked.checks, &locked.inputs.profile, &locked.writer.folder)
            .map_err(|problem| ErrorKind::StalePrecondition.because(problem))?;
    }
    locked.store_verdict(backed)
}

/// Closes the iteration with a run's Evidence, which no other loop of the state root may then use.
pub async fn record_evidence(system: &System<'_>, target: &LoopTarget, evidence: Value) -> Result<Loop> {
    let locked = LockedLoop::open(system, target).await?;
    let state = locked.state();
    let verdict = state.judge_evidence(evidence, &locked.inputs)?;
    if let Some(iteration) = &state.current_iteration
        && let Some(run_id) = &iteration.verification_run_id
    {
        locked.root.consume(run_id, state)?;
    }

    let step = locked.store_verdict(verdict)?;
    locked.record(step)
}
