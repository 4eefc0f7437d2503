//! `proof gate`, and the Git note in which a proof travels.

use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::verify::proof::merge::{Ancestry, MergeTarget, OlderBase};
use agentkit_core::verify::proof::{self, Expectations, Proof, ProofProblem, VerifiedProof};

use super::flags::{BASE, REVISION, WORKDIR};
use super::judge;
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::platform::git::Git;
use crate::platform::system::System;

pub(super) const NOTES: &str = "refs/notes/agentkit";

pub async fn gate(system: &System<'_>, args: &Args) -> Result<Reply> {
    let (signers, revision) = (judge::signers(system, args)?, args.get(&REVISION).unwrap_or("HEAD"));
    let git = repository(system, args).await?;
    let commit = git.commit(revision).await?;
    let expected = Expectations {
        signers: signers.as_ref(),
        commit: Some(&commit),
        contract_digest: None,
    };
    let VerifiedProof { mut verdict, proof } = attached(&git, &commit, &expected).await?;

    if let Some(Proof { contents, .. }) = &proof {
        let tip = git.target_commit(args.get(&BASE)).await?;
        let ancestry = ancestry(&git, &contents.evidence.artifact_ref.base_sha, &commit, &tip).await?;
        let target = MergeTarget {
            config: git.config(&tip).await?,
            commit: tip,
            ancestry,
        };
        target.objections(contents).for_each(|finding| verdict.add(finding));
    }
    Ok(judge::reply(system, args, &[(revision, verdict)]))
}

async fn ancestry(git: &Git<'_>, base: &ObjectId, commit: &ObjectId, target: &ObjectId) -> Result<Ancestry> {
    // A proof's base is an ancestor of its commit, so this holds in a shallow clone too.
    if base == target {
        return Ok(Ancestry::Exact);
    }
    if !git.is_ancestor(base, target).await? {
        return Ok(Ancestry::Foreign);
    }
    let merge_bases = git
        .line(&["merge-base", "--all", target, commit])
        .await?
        .unwrap_or_default();
    Ok(
        match merge_bases
            .lines()
            .map(str::parse)
            .collect::<Result<Vec<ObjectId>, _>>()?
            .as_slice()
        {
            [] => Ancestry::Unknown,
            [only] if only == base => Ancestry::Exact,
            [only] => Ancestry::Older(OlderBase {
                merge_base: only.clone(),
                real: git.changes(only, commit).await?,
                shown: git.changes(base, commit).await?,
                between: git.changed_paths(base, only).await?,
            }),
            _ => Ancestry::Ambiguous,
        },
    )
}

async fn attached(git: &Git<'_>, commit: &ObjectId, expected: &Expectations<'_>) -> Result<VerifiedProof> {
    let Some(blob) = note_of(git, commit).await? else {
        let reason = format!("none is attached to {commit}; fetch them with `git fetch origin {NOTES}:{NOTES}`");
        return Ok(ProofProblem::NoProof.because(reason).into());
    };
    verify_blob(git, &blob, expected).await
}

/// The id of the blob that is attached to a commit.
pub(super) async fn note_of(git: &Git<'_>, commit: &ObjectId) -> Result<Option<String>> {
    git.line(&["notes", "--ref", NOTES, "list", commit]).await
}

pub(super) async fn verify_blob(git: &Git<'_>, blob: &str, expected: &Expectations<'_>) -> Result<VerifiedProof> {
    let size = git.start(&["cat-file", "-s", blob])?.text().await?;
    if let Err(oversized) = proof::MAX_SIZE.admit("it", size.trim().parse().unwrap_or(u64::MAX)) {
        return Ok(ProofProblem::NotAProof.because(oversized).into());
    }
    Ok(proof::verify(
        &git.start(&["cat-file", "blob", blob])?.bytes().await?,
        expected,
    ))
}

/// The one that `--workdir` names, or this one.
pub async fn repository<'a>(system: &'a System<'a>, args: &Args) -> Result<Git<'a>> {
    Git::discover(system, &system.resolve(args.get(&WORKDIR).unwrap_or("."))?).await
}
