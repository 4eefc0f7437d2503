//! Makes a proof its commit's Git note, and loses no other.

use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::verify::proof::{self, Expectations, Proof};
use serde::Serialize;

use super::notes::{NOTES_REF, attached_blob, verify_blob};
use super::{WrittenProof, repository};
use crate::failure::{Result, fail};
use crate::platform::git::Git;
use crate::platform::store::Lock;
use crate::platform::system::System;

/// Has Git flush objects and refs. By default it does not, and it never rewrites an object that a power cut emptied.
const FLUSH: &str = "core.fsync=loose-object,reference";

/// The identity for a CI job that has none. It only labels the commit that holds the notes.
const FALLBACK_IDENTITY: &[(&str, &str)] = &[
    ("GIT_AUTHOR_NAME", "agentkit"),
    ("GIT_AUTHOR_EMAIL", "agentkit@localhost"),
    ("GIT_COMMITTER_NAME", "agentkit"),
    ("GIT_COMMITTER_EMAIL", "agentkit@localhost"),
];

/// The folder, in the repository's own, that holds the lock on the notes.
const LOCK_FOLDER: &str = "agentkit";

const LOCK_WAIT_MS: u64 = 120_000;

/// A proof that is to be attached to its commit.
pub struct AttachRequest<'a> {
    /// The proof's file, where `-` is stdin.
    pub file: &'a str,
    /// A folder of the repository. By default it is the current one.
    pub workdir: Option<&'a str>,
    /// Whether it may take the place of a proof that says more.
    pub may_replace: bool,
}

/// A proof that was attached. Its fields are the keys of `--json`.
#[derive(Serialize)]
pub struct AttachedProof {
    #[serde(flatten)]
    pub written: WrittenProof,
    /// The Git blob of the note that was there before. The history of the notes keeps it.
    pub replaced: Option<String>,
}

/// Attaches an intact proof to the commit that it is about.
pub async fn attach(system: &System<'_>, request: AttachRequest<'_>) -> Result<AttachedProof> {
    let bytes = system.open_input(request.file)?.read_to_end(proof::MAX_SIZE)?;
    let proof = Proof::open(&bytes).map_err(|problem| problem.within(request.file))?;
    let git = repository(system, request.workdir).await?;
    let commit = git.commit(&proof.contents.evidence.artifact_ref.artifact_sha).await?;

    let blob = store_blob(&git, bytes).await?;
    let identity = match git.line(&["var", "GIT_COMMITTER_IDENT"]).await? {
        Some(_) => &[],
        None => FALLBACK_IDENTITY,
    };

    let _lock = lock_notes(system, &git).await?;
    let replaced = attached_blob(&git, &commit).await?.filter(|earlier| *earlier != blob);
    if let Some(earlier) = &replaced
        && !request.may_replace
    {
        expect_no_loss(&git, earlier, &proof, &commit).await?;
    }
    let mut add = vec!["-c", FLUSH, "notes", "--ref", NOTES_REF];
    add.extend(["add", "--force", "--reuse-message", &blob, &commit]);
    git.start_with(&add, identity, Vec::new())?.bytes().await?;

    let written = WrittenProof::new(&proof, request.file);
    Ok(AttachedProof { written, replaced })
}

/// Stores the bytes in the repository, and returns their id.
async fn store_blob(git: &Git<'_>, bytes: Vec<u8>) -> Result<String> {
    let store = ["-c", FLUSH, "hash-object", "-w", "--no-filters", "--stdin"];
    let id = git.start_with(&store, &[], bytes)?.text().await?;
    Ok(id.trim().to_owned())
}

/// Makes writers take turns, since `git notes add` moves the ref without looking whether another has moved it.
async fn lock_notes<'a>(system: &'a System<'a>, git: &Git<'_>) -> Result<Lock<'a>> {
    let folder = git.common_dir().await?.join(LOCK_FOLDER);
    system.make_dirs(&folder)?;
    Lock::acquire(system, &folder, LOCK_WAIT_MS).await
}

/// Refuses to put `proof` in the place of the blob `earlier` if that says more.
async fn expect_no_loss(git: &Git<'_>, earlier: &str, proof: &Proof, commit: &ObjectId) -> Result<()> {
    let expected = Expectations {
        commit: Some(commit),
        ..Expectations::default()
    };
    let earlier = verify_blob(git, earlier, &expected).await?;
    if let Some(loss) = proof.loss_in_replacing(&earlier) {
        fail!(
            InvalidInput,
            "{commit:.12} already has {loss}",
            hint = "give --replace to put this one in its place"
        );
    }
    Ok(())
}
