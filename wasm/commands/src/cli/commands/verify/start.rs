//! `preflight`, `init` and `prepare-run`: from three files to a run.

use std::collections::BTreeMap;

use agentkit_core::base::id::Id;
use agentkit_core::base::json::{self, Value, json};
use agentkit_core::invalid;
use agentkit_core::protocol::review::IsolationAssurance;

use crate::cli::flags::verification::{
    ArtifactFlag, ContractAndProfileFlags, NetworkIsolatedFlag, RunStateRootFlag, VerboseFlag,
};
use crate::cli::flags::{AllowRepositoryStateFlag, json_word};
use crate::cli::render::verification::RunSummary;
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::verification::preflight::{self, InputDocuments};
use crate::services::verification::start::{self, Placement, RunPreparation, StartedRun};

/// List all that is wrong with the three inputs.
#[derive(clap::Args)]
pub struct PreflightInputs {
    /// The Task Contract.
    #[arg(long, value_name = "FILE")]
    contract: Option<String>,

    /// The Verification Profile.
    #[arg(long, value_name = "FILE")]
    profile: Option<String>,

    /// The Artifact Ref.
    #[arg(long, value_name = "FILE")]
    artifact: Option<String>,

    #[command(flatten)]
    network: NetworkIsolatedFlag,
}

impl Command for PreflightInputs {
    const NAME: &str = "preflight";
    const EXAMPLE: &str = "--contract contract.json --profile profile.json --artifact artifact.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        // A missing flag is listed with the other faults, so the parser does not require any.
        let read = |flag: &str, file: Option<String>| match file {
            Some(file) => system.input_object(&file),
            None => Err(invalid!("{flag} is required").into()),
        };
        let documents = InputDocuments {
            contract: read("--contract", self.contract),
            profile: read("--profile", self.profile),
            artifact: read("--artifact", self.artifact),
        };
        let report = preflight::preflight(system, &documents, self.network.assurance());
        Ok(Reply::json(&report).exit_unless(report.valid, 2))
    }
}

/// Freeze the sealed inputs and start a run.
#[derive(clap::Args)]
pub struct InitRun {
    #[command(flatten)]
    inputs: ContractAndProfileFlags,

    #[command(flatten)]
    artifact: ArtifactFlag,

    /// The top of the Git worktree.
    #[arg(long, value_name = "DIR")]
    workdir: String,

    /// Who vouches for the reviewer's fresh context: host_reported or user_relayed.
    #[arg(long, value_name = "WHO", value_parser = json_word::<IsolationAssurance>)]
    isolation_assurance: IsolationAssurance,

    #[command(flatten)]
    state_root: RunStateRootFlag,

    /// The run's name [default: a UUID].
    #[arg(long, value_name = "ID")]
    run_id: Option<Id>,

    #[command(flatten)]
    network: NetworkIsolatedFlag,

    #[command(flatten)]
    allow_repository_state: AllowRepositoryStateFlag,
}

impl Command for InitRun {
    const NAME: &str = "init";
    const EXAMPLE: &str = "--contract contract.json --profile profile.json --artifact artifact.json --workdir . \
                           --isolation-assurance user_relayed";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let started = start::init(system, &self.documents(system), self.placement(system)?).await?;
        Ok(Reply::json(&started_json(&started)))
    }
}

impl InitRun {
    fn documents(&self, system: &System<'_>) -> InputDocuments {
        InputDocuments {
            contract: self.inputs.read_contract(system),
            profile: self.inputs.read_profile(system),
            artifact: self.artifact.read(system),
        }
    }

    fn placement(&self, system: &System<'_>) -> Result<Placement> {
        Ok(Placement {
            workdir: system.resolve(&self.workdir)?,
            checkout: None,
            state_root: self.state_root.resolve(system)?,
            may_keep_state_in_workdir: self.allow_repository_state.is_given,
            run_id: self.run_id.clone().unwrap_or_else(|| system.new_id()),
            assurance: self.isolation_assurance,
            network: self.network.assurance(),
            files: BTreeMap::new(),
        })
    }
}

/// Seal edited inputs, then do readiness, preflight and init.
#[derive(clap::Args)]
pub struct PrepareRun {
    #[command(flatten)]
    init: InitRun,

    #[command(flatten)]
    verbose: VerboseFlag,
}

impl Command for PrepareRun {
    const NAME: &str = "prepare-run";
    const EXAMPLE: &str = InitRun::EXAMPLE;

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let preparation = start::prepare(system, self.init.documents(system), self.init.placement(system)?).await?;
        let output = match &preparation.started {
            Some(started) if self.verbose.is_given => prepared_in_full(&preparation, started),
            Some(started) => prepared_briefly(started),
            None => not_prepared(&preparation, &self.verbose),
        };
        Ok(Reply::json(&output).exit_unless(preparation.started.is_some(), 2))
    }
}

fn started_json(StartedRun { dir, run }: &StartedRun) -> Value {
    json!({
        "run_id": run.run_id,
        "run_dir": dir,
        "revision": run.revision,
        "status": run.status,
        "review_challenge_nonce": run.review_challenge_nonce,
    })
}

fn prepared_briefly(started: &StartedRun) -> Value {
    let summary = json::to_value(&RunSummary::new(&started.run));
    json::with(summary, json!({"prepared": true, "run_dir": started.dir}))
}

fn prepared_in_full(preparation: &RunPreparation, started: &StartedRun) -> Value {
    let detail = json!({
        "prepared": true,
        "readiness": preparation.readiness,
        "preflight": preparation.preflight,
        "normalized_digests": {
            "contract_digest": started.run.contract_digest,
            "verification_profile_digest": started.run.verification_profile_digest,
        },
        "evidence_digest": null,
    });
    json::with(started_json(started), detail)
}

fn not_prepared(preparation: &RunPreparation, verbose: &VerboseFlag) -> Value {
    let status = match preparation.preflight {
        None => "blocked_precondition",
        Some(_) => "invalid_input",
    };
    let common =
        json!({"prepared": false, "status": status, "run_id": null, "revision": null, "evidence_digest": null});
    let detail = match &preparation.preflight {
        preflight if verbose.is_given => json!({"readiness": preparation.readiness, "preflight": preflight}),
        None => json!({"failed_checks": [], "blockers": preparation.readiness.blockers}),
        Some(preflight) => json!({"failed_checks": [], "errors": preflight.errors}),
    };
    json::with(common, detail)
}
