//! `proof attach`: makes a proof its commit's Git note, and loses no other.

use agentkit_core::base::terminal::printable;
use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::verify::proof::{self, Expectations, Proof};
use serde::Serialize;

use super::Written;
use super::flags::{JSON, PROOF, REPLACE};
use super::notes::{NOTES, note_of, repository, verify_blob};
use crate::cli::{Args, Reply};
use crate::failure::{Result, fail};
use crate::platform::git::Git;
use crate::platform::store::Lock;
use crate::platform::system::System;

/// By default Git flushes neither, and an object that a power cut has emptied is never written again.
const DURABLY: &str = "core.fsync=loose-object,reference";

/// For a CI job that has no Git identity. It only labels the commit that holds the notes.
const STAND_IN: [(&str, &str); 4] = [
    ("GIT_AUTHOR_NAME", "agentkit"),
    ("GIT_AUTHOR_EMAIL", "agentkit@localhost"),
    ("GIT_COMMITTER_NAME", "agentkit"),
    ("GIT_COMMITTER_EMAIL", "agentkit@localhost"),
];

/// The folder, in the repository's own, that holds the lock on the notes.
const LOCK_HOME: &str = "agentkit";
const LOCK_PATIENCE_MS: u64 = 120_000;

#[derive(Serialize)]
struct Attached<'a> {
    #[serde(flatten)]
    written: Written<'a>,
    /// The Git blob of the note that was there before. The history of the notes keeps it.
    replaced: Option<String>,
}

pub async fn attach(system: &System<'_>, args: &Args) -> Result<Reply> {
    let name = args.text(&PROOF)?;
    let bytes = system.open_input(name)?.read_to_end(proof::MAX_SIZE)?;
    let proof = Proof::open(&bytes).map_err(|problem| problem.within(name))?;
    let git = repository(system, args).await?;
    let commit = git.commit(&proof.contents.evidence.artifact_ref.artifact_sha).await?;
    let store = ["-c", DURABLY, "hash-object", "-w", "--no-filters", "--stdin"];
    let blob = git.start_with(&store, &[], bytes)?.text().await?.trim().to_owned();
    let has_identity = git.line(&["var", "GIT_COMMITTER_IDENT"]).await?.is_some();

    let _lock = lock_notes(system, &git).await?;
    let replaced = note_of(&git, &commit).await?.filter(|earlier| *earlier != blob);
    if let Some(earlier) = &replaced
        && !args.has(&REPLACE)
    {
        expect_no_loss(&git, earlier, &proof, &commit).await?;
    }
    let add = [
        "-c",
        DURABLY,
        "notes",
        "--ref",
        NOTES,
        "add",
        "--force",
        "--reuse-message",
        &blob,
        &commit,
    ];
    git.start_with(&add, if has_identity { &[] } else { &STAND_IN }, Vec::new())?
        .bytes()
        .await?;

    if args.has(&JSON) {
        return Ok(Reply::json(&Attached {
            written: Written::of(&proof, name),
            replaced,
        }));
    }
    let mut text = format!("Attached to {commit}. Share it with `git push origin {NOTES}`\n");
    if let Some(earlier) = replaced {
        text +=
            &format!("It replaces an earlier proof, which `git cat-file blob {earlier} > earlier.zip` brings back\n");
    }
    Ok(Reply::text(printable(&text)))
}

/// `git notes add` moves the ref without looking whether another has moved it, so writers must take turns.
async fn lock_notes<'a>(system: &'a System<'a>, git: &Git<'_>) -> Result<Lock<'a>> {
    let home = git.common_dir()?.await?.join(LOCK_HOME);
    system.make_dirs(&home)?;
    Lock::acquire(system, &home, LOCK_PATIENCE_MS).await
}

async fn expect_no_loss(git: &Git<'_>, earlier: &str, proof: &Proof, commit: &ObjectId) -> Result<()> {
    let expected = Expectations {
        commit: Some(commit),
        ..Expectations::default()
    };
    let earlier = verify_blob(git, earlier, &expected).await?;
    if let Some(loss) = proof.loss_in_replacing(&earlier) {
        fail!(
            InvalidInput,
            "{commit:.12} already has {loss}; give {REPLACE} to put this one in its place"
        );
    }
    Ok(())
}
