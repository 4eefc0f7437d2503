//! Drafts the documents that a caller fills in before a run.

use agentkit_core::base::json::{self, Value};
use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::artifact::{ArtifactRef, ObjectId};
use agentkit_core::protocol::inputs::{CONTRACT_FILE, PROFILE_FILE};
use agentkit_core::protocol::scaffold;
use agentkit_core::require;
use serde::Serialize;

use crate::failure::{Result, fail};
use crate::platform::git::{GatedWorkdir, Git};
use crate::platform::system::System;
use crate::services::contracts;

/// The name of the drafted profile until the contract has been written too.
const WAITING_PROFILE: &str = ".profile.json.tmp";

/// A contract and a profile that are sealed, but still hold placeholders.
#[derive(Serialize)]
pub struct InputDrafts {
    pub contract: Value,
    pub profile: Value,
}

/// Where the drafts were written.
#[derive(Serialize)]
pub struct WrittenDrafts {
    pub out_dir: AbsPath,
    pub contract_path: AbsPath,
    pub profile_path: AbsPath,
}

/// The commits of which an Artifact Ref is wanted.
pub struct DescribeCommitRequest {
    /// The real path of the top of the worktree.
    pub workdir: AbsPath,
    pub base: ObjectId,
    /// Without one, it is HEAD.
    pub commit: Option<ObjectId>,
}

/// Drafts a contract and a profile for the repository at `workdir`.
pub fn draft_inputs(system: &System<'_>, workdir: &AbsPath) -> InputDrafts {
    InputDrafts {
        contract: contracts::draft(system, workdir),
        profile: scaffold::profile(&system.new_id()),
    }
}

/// Writes both drafts into `out_dir`, and overwrites nothing. A new folder gets both or is not made.
pub fn write(system: &System<'_>, drafts: &InputDrafts, out_dir: AbsPath) -> Result<WrittenDrafts> {
    if system.exists(&out_dir) {
        write_into(system, drafts, &out_dir)?;
    } else {
        system.create_folder(&out_dir, &|new_folder| write_into(system, drafts, new_folder))?;
    }
    Ok(WrittenDrafts {
        contract_path: out_dir.join(CONTRACT_FILE),
        profile_path: out_dir.join(PROFILE_FILE),
        out_dir,
    })
}

/// The profile gets its name last, so the next try can tell what a crash left half done, and finish it.
fn write_into(system: &System<'_>, drafts: &InputDrafts, folder: &AbsPath) -> Result<()> {
    let contract_path = folder.join(CONTRACT_FILE);
    let profile_path = folder.join(PROFILE_FILE);
    let waiting_path = folder.join(WAITING_PROFILE);

    let is_half_done = system.exists(&waiting_path) && system.exists(&contract_path);
    if is_half_done {
        expect_absent(system, &profile_path)?;
    } else {
        expect_absent(system, &contract_path)?;
        expect_absent(system, &profile_path)?;
        system.write(&waiting_path, json::pretty(&drafts.profile).as_bytes())?;
        system.write(&contract_path, json::pretty(&drafts.contract).as_bytes())?;
    }
    system.rename(&waiting_path, &profile_path)
}

fn expect_absent(system: &System<'_>, path: &AbsPath) -> Result<()> {
    require!(
        !system.exists(path),
        "{path} exists already",
        hint = "choose another --out-dir"
    );
    Ok(())
}

/// Makes the Artifact Ref of a commit, which must be checked out in a clean workdir.
pub async fn describe_commit(system: &System<'_>, request: DescribeCommitRequest) -> Result<ArtifactRef> {
    let workdir = request.workdir;
    let repository = Git::new(system, workdir.clone()).repository(&["HEAD"]).await?;
    let commit: ObjectId = match (request.commit, repository.revisions.first()) {
        (Some(commit), _) => commit,
        (None, Some(head)) => head.parse()?,
        (None, None) => fail!(RuntimeError, "{workdir} has no commit yet"),
    };

    // Only the gate finds out the repository's identity, and the gate needs an Artifact Ref.
    let mut artifact = ArtifactRef::caller_supplied("unknown".parse()?, repository.object_format, request.base, commit);
    let gate = GatedWorkdir::pass(system, &workdir, &artifact, None).await?;
    artifact.repository_id = gate.repository_identity.parse()?;
    Ok(artifact)
}
