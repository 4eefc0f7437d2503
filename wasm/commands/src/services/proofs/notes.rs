//! The Git note in which a proof travels with its commit.

use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::verify::proof::{self, Expectations, ProofProblem, VerifiedProof};

use crate::failure::Result;
use crate::platform::git::Git;

/// The ref under which proofs are attached.
pub const NOTES_REF: &str = "refs/notes/agentkit";

/// The id of the blob that is attached to a commit, if there is one.
pub async fn attached_blob(git: &Git<'_>, commit: &ObjectId) -> Result<Option<String>> {
    git.line(&["notes", "--ref", NOTES_REF, "list", commit]).await
}

/// Judges a blob as a proof. One that is too large is never read.
pub async fn verify_blob(git: &Git<'_>, blob: &str, expected: &Expectations<'_>) -> Result<VerifiedProof> {
    let size = git.start(&["cat-file", "-s", blob])?.text().await?;
    let size = size.trim().parse().unwrap_or(u64::MAX);
    if let Err(oversized) = proof::MAX_SIZE.admit("it", size) {
        return Ok(ProofProblem::NotAProof.because(oversized).into());
    }

    let bytes = git.start(&["cat-file", "blob", blob])?.bytes().await?;
    Ok(proof::verify(&bytes, expected))
}
