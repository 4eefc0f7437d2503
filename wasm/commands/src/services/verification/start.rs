//! Starts a run: passes the gates, freezes what the checks depend on, and makes the run's folder.

use std::collections::BTreeMap;

use agentkit_core::base::error::Invalid;
use agentkit_core::base::id::Id;
use agentkit_core::base::json;
use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::artifact::ArtifactRef;
use agentkit_core::protocol::inputs::{CONTRACT_FILE, Inputs, PROFILE_FILE};
use agentkit_core::protocol::readiness::Readiness;
use agentkit_core::protocol::review::IsolationAssurance;
use agentkit_core::protocol::{contract, profile};
use agentkit_core::verify::run::{ARTIFACT_FILE, NetworkAssurance, OwnCheckout, Run, RunStart};

use super::preflight::{InputDocuments, InputsReport, ValidInputs};
use super::readiness::{self, ReadinessRequest};
use super::session::RUNS;
use crate::failure::{Result, fail};
use crate::installation::{self, VERIFY_SKILL};
use crate::platform::git::GatedWorkdir;
use crate::platform::store;
use crate::platform::system::System;
use crate::services::{checks, state_root};

/// Where and how a run is to start.
pub struct Placement {
    pub workdir: AbsPath,
    /// Set if the workdir is a checkout that agentkit made.
    pub checkout: Option<OwnCheckout>,
    pub state_root: AbsPath,
    pub may_keep_state_in_workdir: bool,
    pub run_id: Id,
    pub assurance: IsolationAssurance,
    pub network: NetworkAssurance,
    /// Further texts, by their names, that the run's folder holds from the start.
    pub files: BTreeMap<String, String>,
}

/// A run that has just begun.
pub struct StartedRun {
    pub dir: AbsPath,
    pub run: Run,
}

/// How far [`prepare`] got. Each part is there only if the one before it found nothing wrong.
pub struct RunPreparation {
    pub readiness: Readiness,
    pub preflight: Option<InputsReport>,
    pub started: Option<StartedRun>,
}

/// Starts a run from sealed inputs.
pub async fn init(system: &System<'_>, documents: &InputDocuments, placement: Placement) -> Result<StartedRun> {
    let valid = documents.examine(system, placement.network).map_err(Invalid::all)?;
    begin_in_users_workdir(system, valid, placement).await
}

/// Seals edited inputs, checks this machine and then the inputs, and starts a run if all is well.
pub async fn prepare(system: &System<'_>, drafts: InputDocuments, placement: Placement) -> Result<RunPreparation> {
    let documents = InputDocuments {
        contract: Ok(contract::SEAL.applied(drafts.contract?)),
        profile: Ok(profile::SEAL.applied(drafts.profile?)),
        artifact: Ok(drafts.artifact?),
    };
    let request = ReadinessRequest {
        contract: &documents.contract,
        profile: &documents.profile,
        workdir: placement.workdir.clone(),
        state_root: placement.state_root.clone(),
    };
    let mut preparation = RunPreparation {
        readiness: readiness::check(system, request).await,
        preflight: None,
        started: None,
    };
    if !preparation.readiness.ready {
        return Ok(preparation);
    }

    match documents.examine(system, placement.network) {
        Ok(valid) => {
            preparation.preflight = Some(documents.report(&[]));
            preparation.started = Some(begin_in_users_workdir(system, valid, placement).await?);
        }
        Err(breaches) => preparation.preflight = Some(documents.report(&breaches)),
    }
    Ok(preparation)
}

async fn begin_in_users_workdir(
    system: &System<'_>,
    valid: ValidInputs,
    mut placement: Placement,
) -> Result<StartedRun> {
    placement.workdir = system.real_path(&placement.workdir)?;
    begin(system, &valid.inputs, valid.artifact, placement).await
}

/// Starts a run from inputs that have been judged, in a workdir given by its real path. A refusal leaves nothing.
pub async fn begin(
    system: &System<'_>,
    inputs: &Inputs,
    artifact: ArtifactRef,
    placement: Placement,
) -> Result<StartedRun> {
    let profile = &inputs.profile;
    let workdir = placement.workdir;
    let runs = placement.state_root.join(RUNS);
    let gate = GatedWorkdir::pass_in(system, &workdir, &artifact, Some(&runs), placement.checkout).await?;
    gate.check_protected_paths(profile, &artifact.base_sha).await?;

    if !placement.may_keep_state_in_workdir {
        state_root::expect_outside(system, &placement.state_root, &workdir)?;
    }
    let run_id = placement.run_id;
    let dir = runs.join(&run_id);
    if system.exists(&dir) {
        fail!(
            RuntimeError,
            "the run id {run_id} is taken: {dir} exists",
            hint = "choose another"
        );
    }

    let start = RunStart {
        run_id,
        nonce: system.new_id(),
        skill: installation::skill(VERIFY_SKILL),
        artifact,
        repository_identity: gate.repository_identity,
        is_shallow: gate.is_shallow,
        executables: checks::freeze_executables(system, profile)?,
        argument_files: checks::freeze_argument_files(system, profile, &workdir)?,
        workdir,
        checkout: gate.checkout,
        network: placement.network,
        assurance: placement.assurance,
    };
    let run = Run::begin(inputs, start, system.now());

    let mut files = vec![
        (CONTRACT_FILE, json::pretty(inputs.contract.json())),
        (PROFILE_FILE, json::pretty(profile.json())),
        (ARTIFACT_FILE, json::pretty(&run.artifact_ref)),
    ];
    for (name, text) in &placement.files {
        files.push((name, text.clone()));
    }
    store::create(system, &dir, &run, run.created_at, &files)?;
    Ok(StartedRun { dir, run })
}
