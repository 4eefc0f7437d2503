//! `run-smoke` and `run-final`.

use agentkit_core::protocol::check::{CheckResult, Stage, StageResult};
use agentkit_core::protocol::profile::{Check, Outline, Profile};
use agentkit_core::verify::run::{Run, RunStep};

use super::{readiness, session};
use crate::cli::{Args, Reply};
use crate::failure::{Result, fail};
use crate::platform::git::{GatedWorkdir, PendingGate};
use crate::platform::store::Writer;
use crate::platform::system::System;
use crate::services::checkout::isolation::CheckoutIsolation;
use crate::services::checkout::{Checkout, ResumeState, refuse_trouble};
use crate::services::checks::{CheckEnvironment, Runner};

/// Is told of each check as a stage goes on.
pub trait Watcher {
    fn started(&self, _: &Check) {}

    fn ended(&self, _: &CheckResult, _last_lines: String) {}
}

impl Watcher for () {}

pub async fn run_smoke(system: &System<'_>, args: &Args) -> Result<Reply> {
    stage_command(system, args, Stage::Smoke).await
}

pub async fn run_final(system: &System<'_>, args: &Args) -> Result<Reply> {
    stage_command(system, args, Stage::Final).await
}

async fn stage_command(system: &System<'_>, args: &Args, stage: Stage) -> Result<Reply> {
    let mut writer = session::open(system, args).await?;
    run_stage(&mut writer, stage, &()).await?;
    Ok(session::reply(writer.state(), args))
}

pub async fn run_stage(writer: &mut Writer<'_, Run>, stage: Stage, watcher: &dyn Watcher) -> Result<()> {
    writer.state().expect(stage.awaited_in())?;
    let gate = session::approach_gate(writer);
    let profile = writer.state().inputs(&writer.folder)?.profile;
    let attempt = run_checks(writer, gate, &profile, stage, watcher).await;
    session::conclude(writer, &profile, attempt)
}

async fn run_checks<'a>(
    writer: &Writer<'a, Run>,
    gate: PendingGate<'_, 'a>,
    profile: &Profile,
    stage: Stage,
    watcher: &dyn Watcher,
) -> Result<(RunStep, GatedWorkdir<'a>)> {
    let (system, run) = (writer.folder.system, writer.state());
    if stage == Stage::Smoke {
        let outline = Outline::of(profile.json());
        let folders = outline
            .checks
            .iter()
            .map(|check| readiness::check_folder(system, &run.workdir, check));
        let state_root = readiness::state_root_writable(system, &session::runs_folder(writer));
        if let Some(blocker) = std::iter::once(state_root).chain(folders).find(|probe| !probe.ok) {
            fail!(StalePrecondition, "{}: {}", blocker.check_id, blocker.detail);
        }
    }
    let mut gate = gate.pass().await?;
    let surroundings = match &run.checkout {
        Some(_) => {
            let memo = ResumeState::read(
                system,
                &Checkout::dir_of(system, run, &writer.folder.path),
                &run.workdir,
            )
            .await?;
            CheckoutIsolation {
                system,
                memo: &memo,
                tree: &run.workdir,
            }
            .surroundings(profile)
        }
        None => CheckEnvironment::of(system, profile),
    };
    let mut runner = Runner {
        gate: &mut gate,
        profile,
        surroundings,
        executables: &run.executable_identities,
        argument_files: &run.argv_file_identities,
        folder: &writer.folder,
        lock: &writer.lock,
    };
    let mut results = Vec::new();
    for check in profile.checks(stage) {
        watcher.started(check);
        let (result, last_lines) = runner.run(check).await?;
        if run.checkout.is_some() {
            refuse_trouble(&runner, &run.artifact_ref, check, &result, &last_lines).await?;
        }
        watcher.ended(&result, last_lines);
        results.push(result);
    }
    Ok((RunStep::checks(StageResult::new(stage, results)), gate))
}
