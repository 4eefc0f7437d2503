//! Runs a task's action, once it is authorised and its preflight has passed.

use std::collections::BTreeMap;

use agentkit_core::base::digest::Digest;
use agentkit_core::base::path::AbsPath;
use agentkit_core::invalid;
use agentkit_core::orchestrate::handoff::records::ACTION_LOG_FILE;
use agentkit_core::orchestrate::handoff::{
    ClearedAction, HandoffAction, HandoffProblem, HandoffProblemCode, PendingAuthorization, Preflight,
};
use agentkit_core::protocol::check::CheckLog;

use super::job::{HandoffJob, HandoffOutcome, HandoffRequest};
use super::session::{FinishedPreflight, HandoffAgent, run_preflight};
use crate::failure::Result;
use crate::platform::host::Program;
use crate::platform::system::{ChildExit, System};
use crate::services::checks::argument_files;

const MAX_LOG_BYTES: u64 = 1 << 20;

/// Runs the task's command and checks what it changed. Without the right `authorization`, it only asks for that.
pub async fn act(
    system: &System<'_>,
    request: HandoffRequest<'_>,
    agent: &HandoffAgent,
    authorization: Option<Digest>,
) -> Result<HandoffOutcome> {
    let mut job = HandoffJob::open(system, request)?;
    let Some(action) = job.frozen.task.action.clone() else {
        return Err(invalid!("the task has no [action]").into());
    };
    let executable = find_executable(&job, &action)?;
    let program_digests = watch_program_files(&mut job, &action, &executable)?;

    let preflight = Preflight::for_action(&job.frozen, &action)?;
    let pending = PendingAuthorization::for_action(&job.frozen, &action, &program_digests);
    let authorized = match pending.authorize(authorization) {
        Ok(authorized) => authorized,
        Err(report) => return Ok(job.finish_unrecorded(*report)),
    };

    let FinishedPreflight {
        attempt,
        mut report,
        clearance,
    } = run_preflight(&job, agent, &preflight, &pending, authorized).await?;
    let cleared = match clearance {
        Ok(cleared) => cleared,
        Err(problems) => return job.finish_in(&attempt.folder, report.ending_with(problems)),
    };

    // However the command ends, even by Ctrl-C, that is a result: what it changed must still be reported.
    let mut log = CheckLog::new(MAX_LOG_BYTES);
    let ending = run_command(&job, cleared, &action, &executable, &mut log).await;
    attempt
        .folder
        .put(ACTION_LOG_FILE, log.finish(&agent.redactor(system)).as_bytes())?;

    let mut problems = Vec::from_iter(problem_with_ending(system, ending));
    report.changed = job.changed_paths()?;
    problems.extend(action.overreach(&report.changed));
    job.finish_in(&attempt.folder, report.ending_with(problems))
}

fn find_executable(job: &HandoffJob<'_>, action: &HandoffAction) -> Result<AbsPath> {
    let name = action.command.program();
    let search_path = job.system.variable("PATH").unwrap_or_default();
    let found = job.system.find_program(name, search_path, &job.frozen.root);
    found.ok_or_else(|| invalid!("found no program `{name}`").into())
}

/// Has the executable watched, and the files that its arguments name. Returns their digests.
fn watch_program_files(
    job: &mut HandoffJob<'_>,
    action: &HandoffAction,
    executable: &AbsPath,
) -> Result<BTreeMap<AbsPath, Digest>> {
    let arguments = argument_files(job.system, &job.frozen.root, action.command.words());
    let mut files: Vec<AbsPath> = arguments.into_iter().map(|(_, file)| file).collect();
    files.push(executable.clone());

    let mut digests = BTreeMap::new();
    for file in files {
        if let Some(digest) = job.watch_input(&file)? {
            digests.insert(file, digest);
        }
    }
    Ok(digests)
}

async fn run_command(
    job: &HandoffJob<'_>,
    _: ClearedAction,
    action: &HandoffAction,
    executable: &AbsPath,
    log: &mut CheckLog,
) -> Result<ChildExit> {
    let environment = job.system.environment().to_vec();
    let program = Program::command(executable, action.command.words(), &job.frozen.root, environment);
    let child = job.system.launch(&program, None)?;
    child.finish_into(job.frozen.task.timeout_ms(), log).await
}

fn problem_with_ending(system: &System<'_>, ending: Result<ChildExit>) -> Option<HandoffProblem> {
    let detail = match ending {
        Ok(exit) if exit.is_success() => return None,
        Ok(ChildExit::TimedOut) => "it ran past the task's timeout".to_owned(),
        Ok(exit) => format!("it {exit}; see {ACTION_LOG_FILE}"),
        Err(_) if system.host.interrupted() => "it was interrupted".to_owned(),
        Err(failure) => failure.to_string(),
    };
    Some(HandoffProblem::new(HandoffProblemCode::ActionFailed, detail))
}
