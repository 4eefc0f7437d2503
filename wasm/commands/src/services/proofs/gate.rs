//! Judges the proof that is attached to a commit, before a merge.

use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::verify::proof::merge::{Ancestry, AncestryStep, HistoryFacts, MergeTarget, OlderBase};
use agentkit_core::verify::proof::{Expectations, ProofProblem, ProofVerdict, Signers, VerifiedProof};

use super::notes::{NOTES_REF, attached_blob, verify_blob};
use super::repository;
use crate::failure::Result;
use crate::platform::git::Git;
use crate::platform::system::System;

/// A commit that is to be merged.
pub struct GateRequest<'a> {
    /// A folder of the repository. By default it is the current one.
    pub workdir: Option<&'a str>,
    /// The commit, by any name that Git knows.
    pub revision: &'a str,
    /// The branch to merge into. By default it is the repository's main one.
    pub target: Option<&'a str>,
    /// The keys to trust. Without them, signatures are disregarded.
    pub signers: Option<&'a Signers>,
}

/// Judges the commit's proof, and whether it is enough for the merge.
pub async fn gate(system: &System<'_>, request: GateRequest<'_>) -> Result<ProofVerdict> {
    let git = repository(system, request.workdir).await?;
    let commit = git.commit(request.revision).await?;
    let VerifiedProof { mut verdict, proof } = verify_attached(&git, &commit, request.signers).await?;
    let Some(proof) = proof else {
        return Ok(verdict);
    };

    let base = &proof.contents.evidence.artifact_ref.base_sha;
    let tip = git.target_commit(request.target).await?;
    let target = MergeTarget {
        ancestry: ancestry(&git, base, &commit, &tip).await?,
        config: git.config(&tip).await?,
        commit: tip,
    };
    for objection in target.objections(&proof.contents) {
        verdict.add(objection);
    }
    Ok(verdict)
}

async fn verify_attached(git: &Git<'_>, commit: &ObjectId, signers: Option<&Signers>) -> Result<VerifiedProof> {
    let Some(blob) = attached_blob(git, commit).await? else {
        let fetch = format!("git fetch origin {NOTES_REF}:{NOTES_REF}");
        let reason = format!("none is attached to {commit}; fetch them with `{fetch}`");
        return Ok(ProofProblem::NoProof.because(reason).into());
    };
    let expected = Expectations {
        signers,
        commit: Some(commit),
        contract_digest: None,
    };
    verify_blob(git, &blob, &expected).await
}

/// Asks Git what the core needs to say how the proof's `base` stands to the `target`.
async fn ancestry(git: &Git<'_>, base: &ObjectId, commit: &ObjectId, target: &ObjectId) -> Result<Ancestry> {
    let listing = git.line(&["merge-base", "--all", target, commit]).await?;
    let mut merge_bases = Vec::new();
    for line in listing.unwrap_or_default().lines() {
        merge_bases.push(line.parse()?);
    }
    let facts = HistoryFacts {
        base,
        target,
        is_base_in_target: git.is_ancestor(base, target).await?,
        merge_bases: &merge_bases,
    };

    match facts.ancestry() {
        AncestryStep::Decided(ancestry) => Ok(ancestry),
        AncestryStep::CompareWith(merge_base) => Ok(Ancestry::Older(OlderBase {
            merge_base: merge_base.clone(),
            real: git.changes(merge_base, commit).await?,
            shown: git.changes(base, commit).await?,
            between: git.changed_paths(base, merge_base).await?,
        })),
    }
}
