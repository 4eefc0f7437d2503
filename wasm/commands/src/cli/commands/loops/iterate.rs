//! The commands of one iteration, from its Artifact to its verdict.

use agentkit_core::base::error::Invalid;
use agentkit_core::orchestrate::loops::{CheckedOnce, LoopStep, Reviewer, VerdictProvider};
use agentkit_core::protocol::artifact::ArtifactRef;
use agentkit_core::protocol::check::Identities;

use super::flags::{ARTIFACT, REVIEW};
use super::flags::{ASSURANCE, EVIDENCE, REVIEWER_RUN_ID, VERIFICATION_RUN_ID};
use super::session::LockedLoop;
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::platform::git::GatedWorkdir;
use crate::platform::system::System;
use crate::services::checks::{CheckEnvironment, CheckRunner};

pub async fn record_artifact(system: &System<'_>, args: &Args) -> Result<Reply> {
    let artifact = ArtifactRef::examine(&system.input_object(args.text(&ARTIFACT)?)?)
        .map_err(|breaches| Invalid::all(breaches).within(ARTIFACT))?;
    artifact
        .commits()
        .into_iter()
        .try_for_each(|(field, id)| artifact.object_format.fits(field, id))?;
    let session = LockedLoop::open(system, args).await?;
    session.state().awaiting_artifact()?;
    let run_id = match session.state().provider {
        VerdictProvider::VerifyAgentOutput => Some(args.text(&VERIFICATION_RUN_ID)?.parse()?),
        VerdictProvider::Embedded => None,
    };
    let attempt = admit(&session, &artifact)
        .await
        .map(|repository_identity| LoopStep::Open {
            artifact: Box::new(artifact),
            run_id,
            nonce: system.new_id(),
            repository_identity,
        });
    session.conclude(attempt)
}

/// Passes the gates of a loop that has a workdir, and returns the identity of its repository.
async fn admit(session: &LockedLoop<'_>, artifact: &ArtifactRef) -> Result<Option<String>> {
    if session.state().workdir.is_none() {
        return Ok(None);
    }
    let (gate, profile) = (session.gate(artifact).await?, &session.inputs.profile);
    for base in session.state().guarded_bases(artifact)? {
        gate.check_protected_paths(profile, &base).await?;
    }
    Ok(Some(gate.repository_identity))
}

pub async fn run_checks(system: &System<'_>, args: &Args) -> Result<Reply> {
    let session = LockedLoop::open(system, args).await?;
    let artifact = session.state().awaiting_checks()?.artifact_ref.get()?;
    let attempt = check_once(&session, &artifact).await;
    session.conclude(attempt.map(LoopStep::Check))
}

async fn check_once(session: &LockedLoop<'_>, artifact: &ArtifactRef) -> Result<CheckedOnce> {
    let (mut gate, profile) = (session.gate(artifact).await?, &session.inputs.profile);
    let mut runner = CheckRunner {
        argument_files: &still_frozen(session, &gate).await?,
        gate: &mut gate,
        profile,
        surroundings: CheckEnvironment::new(session.writer.folder.system, profile),
        executables: &session.state().executable_identities,
        folder: &session.writer.folder,
        lock: &session.writer.lock,
    };
    let mut results = Vec::new();
    for check in profile.l0_checks.iter() {
        results.push(runner.run(check).await?.0);
    }
    Ok(CheckedOnce::new(results))
}

/// The frozen argument files, but for those that the profile lets an Artifact change. The Git gate pins those.
async fn still_frozen(session: &LockedLoop<'_>, gate: &GatedWorkdir<'_>) -> Result<Identities> {
    let mut frozen = Identities::new();
    for (key, file) in &session.state().argv_file_identities {
        // A link is no such file: the commit says nothing of what it leads to.
        let named = file
            .argument_path
            .as_ref()
            .filter(|named| session.writer.folder.system.real_path_so_far(named) == **named);
        let is_free = match named.and_then(|named| named.below(&gate.git.dir)) {
            Some(path) => session.inputs.profile.allows_change(path) && gate.tracks(path).await?,
            None => false,
        };
        if !is_free {
            frozen.insert(key.clone(), file.clone());
        }
    }
    Ok(frozen)
}

pub async fn record_review(system: &System<'_>, args: &Args) -> Result<Reply> {
    let review = system.input_object(args.text(&REVIEW)?)?;
    let reviewer = Reviewer {
        assurance: args.choice(&ASSURANCE)?,
        reviewer_run_id: args.text(&REVIEWER_RUN_ID)?.parse()?,
    };
    let session = LockedLoop::open(system, args).await?;
    let (state, contract) = (session.state(), &session.inputs.contract);
    let artifact = state.awaiting_review()?.0.artifact_ref.get()?;
    state.admit_reviewer(&reviewer)?;
    let gate = session.gate(&artifact).await;
    let attempt = gate.and_then(|_| session.file(state.judge_review(&review, reviewer, contract, system.new_id())?));
    session.conclude(attempt)
}

pub async fn record_evidence(system: &System<'_>, args: &Args) -> Result<Reply> {
    let evidence = system.input_object(args.text(&EVIDENCE)?)?;
    let session = LockedLoop::open(system, args).await?;
    let state = session.state();
    let ruling = state.judge_evidence(evidence, &session.inputs)?;
    for run_id in state
        .current_iteration
        .iter()
        .flat_map(|open| &open.verification_run_id)
    {
        session.root.consume(run_id, state)?;
    }
    let attempt = session.file(ruling);
    session.conclude(attempt)
}
