//! `preflight`, `init` and `prepare-run`: from three files to a run.

use std::collections::BTreeMap;

use agentkit_core::base::error::Invalid;
use agentkit_core::base::id::Id;
use agentkit_core::base::json::{self, Value, json};
use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::artifact::ArtifactRef;
use agentkit_core::protocol::inputs::{CONTRACT_FILE, Inputs, PROFILE_FILE};
use agentkit_core::protocol::review::IsolationAssurance;
use agentkit_core::protocol::{contract, profile};
use agentkit_core::verify::run::{ARTIFACT_FILE, NetworkAssurance, OwnCheckout, Run, RunStart};

use super::flags::{ARTIFACT, ASSURANCE, CONTRACT, NETWORK_ISOLATED, PROFILE, RUN_ID, STATE_ROOT, VERBOSE, WORKDIR};
use super::readiness::Readiness;
use super::session::{self, RUNS};
use crate::cli::commands::ALLOW_REPOSITORY_STATE;
use crate::cli::{Args, Reply};
use crate::failure::{Result, fail};
use crate::installation::{self, VERIFY_SKILL};
use crate::platform::git::GatedWorkdir;
use crate::platform::store;
use crate::platform::system::System;
use crate::services::checks;
use crate::services::state_root;

/// The three input files, as far as they could be read.
struct Files {
    contract: Result<Value>,
    profile: Result<Value>,
    artifact: Result<Value>,
}

/// Where and how a run is to start.
pub struct Placement {
    /// A real path.
    pub workdir: AbsPath,
    pub checkout: Option<OwnCheckout>,
    pub state_root: AbsPath,
    pub may_keep_state_in_workdir: bool,
    pub run_id: Id,
    pub assurance: IsolationAssurance,
    pub network: NetworkAssurance,
    /// The texts, by their names, that the run must never be found without.
    pub files: BTreeMap<String, String>,
}

type Judged = Result<(Inputs, ArtifactRef), Vec<Invalid>>;

pub async fn preflight(system: &System<'_>, args: &Args) -> Result<Reply> {
    let files = Files::read(system, args);
    let judged = files.judge(system, args);
    Ok(Reply::json(&files.report(&judged)).exit_unless(judged.is_ok(), 2))
}

pub async fn init(system: &System<'_>, args: &Args) -> Result<Reply> {
    let (inputs, artifact) = Files::read(system, args).judge(system, args).map_err(Invalid::all)?;
    let (dir, run) = begin(system, &inputs, artifact, Placement::from_flags(system, args)?).await?;
    Ok(Reply::json(&started(&dir, &run)))
}

pub async fn prepare_run(system: &System<'_>, args: &Args) -> Result<Reply> {
    let read = Files::read(system, args);
    let files = Files {
        contract: Ok(contract::SEAL.applied(read.contract?)),
        profile: Ok(profile::SEAL.applied(read.profile?)),
        artifact: Ok(read.artifact?),
    };
    let readiness = Readiness::of(system, args, &files.contract, &files.profile).await?;
    let stopped = |status: &str, preflight: Option<Value>, why: Value| {
        let common =
            json!({"prepared": false, "status": status, "run_id": null, "revision": null, "evidence_digest": null});
        let detail = match args.has(&VERBOSE) {
            true => json!({"readiness": readiness, "preflight": preflight}),
            false => json::with(json!({"failed_checks": []}), why),
        };
        Ok(Reply::json(&json::with(common, detail)).exit_unless(false, 2))
    };
    if !readiness.ready {
        return stopped("blocked_precondition", None, json!({"blockers": readiness.blockers}));
    }
    let judged = files.judge(system, args);
    let preflight = files.report(&judged);
    let Ok((inputs, artifact)) = judged else {
        return stopped(
            "invalid_input",
            Some(preflight.clone()),
            json!({"errors": preflight.get("errors")}),
        );
    };

    let (dir, run) = begin(system, &inputs, artifact, Placement::from_flags(system, args)?).await?;
    if !args.has(&VERBOSE) {
        return Ok(Reply::json(&json::with(
            session::summary(&run),
            json!({"prepared": true, "run_dir": dir}),
        )));
    }
    let digests =
        json!({"contract_digest": run.contract_digest, "verification_profile_digest": run.verification_profile_digest});
    let detail = json!({
        "prepared": true, "readiness": readiness, "preflight": preflight, "normalized_digests": digests, "evidence_digest": null,
    });
    Ok(Reply::json(&json::with(started(&dir, &run), detail)))
}

/// Passes the gates, freezes what the checks depend on, and makes the run's folder. A refusal leaves nothing.
pub async fn begin(
    system: &System<'_>,
    inputs: &Inputs,
    artifact: ArtifactRef,
    at: Placement,
) -> Result<(AbsPath, Run)> {
    let (profile, runs) = (&inputs.profile, at.state_root.join(RUNS));
    let gate = GatedWorkdir::pass_in(system, &at.workdir, &artifact, Some(&runs), at.checkout).await?;
    gate.check_protected_paths(profile, &artifact.base_sha).await?;
    if !at.may_keep_state_in_workdir {
        state_root::expect_outside(system, &at.state_root, &at.workdir)?;
    }
    let dir = runs.join(&at.run_id);
    if system.exists(&dir) {
        fail!(
            RuntimeError,
            "the run id {} is taken: {dir} exists; choose another",
            at.run_id
        );
    }
    let start = RunStart {
        run_id: at.run_id,
        nonce: system.new_id(),
        skill: installation::skill(VERIFY_SKILL),
        artifact,
        repository_identity: gate.repository_identity,
        is_shallow: gate.is_shallow,
        executables: checks::freeze_executables(system, profile)?,
        argument_files: checks::freeze_argument_files(system, profile, &at.workdir)?,
        workdir: at.workdir,
        checkout: gate.checkout,
        network: at.network,
        assurance: at.assurance,
    };
    let run = Run::begin(inputs, start, system.now());
    let mut files = vec![
        (CONTRACT_FILE, json::pretty(inputs.contract.json())),
        (PROFILE_FILE, json::pretty(profile.json())),
        (ARTIFACT_FILE, json::pretty(&run.artifact_ref)),
    ];
    files.extend(at.files.iter().map(|(name, text)| (name.as_str(), text.clone())));
    store::create(system, &dir, &run, run.created_at, &files)?;
    Ok((dir, run))
}

fn started(dir: &AbsPath, run: &Run) -> Value {
    json!({
        "run_id": run.run_id,
        "run_dir": dir,
        "revision": run.revision,
        "status": run.status,
        "review_challenge_nonce": run.review_challenge_nonce,
    })
}

pub fn state_root(system: &System<'_>, args: &Args) -> Result<AbsPath> {
    system.state_root(args.get(&STATE_ROOT), "verify")
}

impl Placement {
    fn from_flags(system: &System<'_>, args: &Args) -> Result<Self> {
        Ok(Self {
            workdir: system.real_path(&system.resolve(args.text(&WORKDIR)?)?)?,
            checkout: None,
            assurance: args.choice(&ASSURANCE)?,
            state_root: state_root(system, args)?,
            may_keep_state_in_workdir: args.has(&ALLOW_REPOSITORY_STATE),
            run_id: args.parsed(&RUN_ID)?.unwrap_or_else(|| system.new_id()),
            network: NetworkAssurance::from(args.has(&NETWORK_ISOLATED)),
            files: BTreeMap::new(),
        })
    }
}

impl Files {
    fn read(system: &System<'_>, args: &Args) -> Self {
        let read = |flag| system.input_object(args.text(flag)?);
        Self {
            contract: read(&CONTRACT),
            profile: read(&PROFILE),
            artifact: read(&ARTIFACT),
        }
    }

    fn judge(&self, system: &System<'_>, args: &Args) -> Judged {
        let (contract, profile) = (self.contract.as_ref().ok(), self.profile.as_ref().ok());
        let inputs = checks::examine_inputs(system, VERIFY_SKILL, args.has(&NETWORK_ISOLATED), contract, profile);
        let artifact = self.artifact.as_ref().map_or(Err(Vec::new()), ArtifactRef::examine);
        match (inputs, artifact) {
            (Ok(inputs), Ok(artifact)) => Ok((inputs, artifact)),
            (inputs, artifact) => {
                let unread = [&self.contract, &self.profile, &self.artifact]
                    .into_iter()
                    .filter_map(|it| it.as_ref().err());
                let of_artifact = artifact
                    .err()
                    .into_iter()
                    .flatten()
                    .map(|breach| breach.within("artifact"));
                let unread = unread.map(|failure| Invalid::from(failure.clone()));
                Err(unread
                    .chain(inputs.err().into_iter().flatten())
                    .chain(of_artifact)
                    .collect())
            }
        }
    }

    fn report(&self, judged: &Judged) -> Value {
        let as_written = |file: &Result<Value>, key| file.as_ref().ok()?.get(key).cloned();
        json!({
            "valid": judged.is_ok(),
            "errors": judged.as_ref().err().into_iter().flatten().map(|breach| breach.to_string()).collect::<Vec<_>>(),
            "content_digest": installation::skill(VERIFY_SKILL).content_digest,
            "contract_digest": as_written(&self.contract, contract::SEAL.0),
            "verification_profile_digest": as_written(&self.profile, profile::SEAL.0),
        })
    }
}
