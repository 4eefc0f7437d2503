//! `run-smoke` and `run-final`.

use agentkit_core::check::{Stage, StageResult};
use agentkit_core::profile::{Outline, Profile};
use agentkit_core::run::{Run, Step};

use super::{readiness, session};
use crate::checks::Runner;
use crate::cli::{Args, Reply};
use crate::failure::{Result, fail};
use crate::git::Gate;
use crate::store::Writer;
use crate::system::System;

pub async fn run_smoke(system: &System<'_>, args: &Args) -> Result<Reply> {
    stage_command(system, args, Stage::Smoke).await
}

pub async fn run_final(system: &System<'_>, args: &Args) -> Result<Reply> {
    stage_command(system, args, Stage::Final).await
}

async fn stage_command(system: &System<'_>, args: &Args, stage: Stage) -> Result<Reply> {
    let mut writer = session::open(system, args).await?;
    run_stage(&mut writer, stage).await?;
    Ok(session::reply(writer.state(), args))
}

pub async fn run_stage(writer: &mut Writer<'_, Run>, stage: Stage) -> Result<()> {
    writer.state().expect(stage.awaited_in())?;
    let profile = writer.state().inputs(&writer.folder)?.profile;
    let attempt = run_checks(writer, &profile, stage).await;
    session::conclude(writer, &profile, attempt)
}

async fn run_checks<'a>(writer: &Writer<'a, Run>, profile: &Profile, stage: Stage) -> Result<(Step, Gate<'a>)> {
    let (system, run) = (writer.folder.system, writer.state());
    if stage == Stage::Smoke {
        let outline = Outline::of(profile.json());
        let folders = outline.checks.iter().map(|check| readiness::check_folder(system, &run.workdir, check));
        let state_root = readiness::state_root_writable(system, &session::runs_folder(writer));
        if let Some(blocker) = std::iter::once(state_root).chain(folders).find(|probe| !probe.ok) {
            fail!(StalePrecondition, "{}: {}", blocker.check_id, blocker.detail);
        }
    }
    let mut gate = session::gate(writer).await?;
    let mut runner = Runner {
        gate: &mut gate,
        profile,
        executables: &run.executable_identities,
        argument_files: &run.argv_file_identities,
        folder: &writer.folder,
        lock: &writer.lock,
    };
    let mut results = Vec::new();
    for check in profile.checks(stage) {
        results.push(runner.run(check).await?);
    }
    Ok((Step::checks(StageResult::new(stage, results)), gate))
}
