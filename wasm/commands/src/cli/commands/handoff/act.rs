//! `act`.

use std::collections::BTreeMap;

use agentkit_core::base::json::json;
use agentkit_core::invalid;
use agentkit_core::orchestrate::handoff::{ClearedAction, Grant, HandoffProblem, HandoffProblemCode, Preflight};
use agentkit_core::protocol::check::CheckLog;

use super::AUTHORIZE;
use super::job::HandoffJob;
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::platform::host::Program;
use crate::platform::store::StateFolder;
use crate::platform::system::{ChildExit, LaunchPurpose, System};
use crate::services::checks::argument_files;

const ACTION_LOG: &str = "action.log";
const MAX_LOG_BYTES: u64 = 1 << 20;

pub async fn act(system: &System<'_>, args: &Args) -> Result<Reply> {
    let mut job = HandoffJob::open(system, args)?;
    let action = job
        .task
        .action
        .clone()
        .ok_or_else(|| invalid!("the task has no [action]"))?;
    let (name, path) = (action.command.program(), system.variable("PATH").unwrap_or_default());
    let program = system
        .find_program(name, path, &job.root)
        .ok_or_else(|| invalid!("found no program `{name}`"))?;
    let arguments = argument_files(system, &job.root, action.command.words())
        .into_iter()
        .map(|(_, file)| file);
    let mut programs = BTreeMap::new();
    for file in arguments.chain([program.clone()]) {
        programs.extend(job.pin(&file)?.map(|digest| (file, digest)));
    }
    let program = Program::command(
        &program,
        action.command.words(),
        &job.root,
        system.environment().to_vec(),
    );

    let deed = format!(
        "the command {} runs, and may change {}.",
        json!(action.command),
        json!(action.writes)
    );
    let preflight = Preflight::new(&job.task, &job.root, &job.before, &job.task.documents(), &deed)?;
    let grant = Grant::to_act(&job.task, &action, &job.root, &job.before, &programs);
    let authorized = match grant.authorize(args.parsed(&AUTHORIZE)?) {
        Ok(authorized) => authorized,
        Err(request) => return job.conclude(*request, None),
    };
    let mut report = grant.report();
    let (folder, clearance) = job.clear(&preflight, &grant, authorized, &mut report).await?;
    let problems = match clearance {
        Ok(cleared) => {
            let failure = run(&job, cleared, &program, &folder).await?;
            report.changed = job.changes()?;
            failure.into_iter().chain(action.overreach(&report.changed)).collect()
        }
        Err(problems) => problems,
    };
    job.conclude(report.ending_with(problems), Some(&folder))
}

/// However the command ends, even by Ctrl-C, that is a result: what it changed must still be reported.
async fn run(
    job: &HandoffJob<'_>,
    _: ClearedAction,
    program: &Program,
    folder: &StateFolder<'_>,
) -> Result<Option<HandoffProblem>> {
    let mut log = CheckLog::new(MAX_LOG_BYTES);
    let ending = async {
        job.system
            .launch(LaunchPurpose::Action, program)?
            .finish_into(job.task.timeout_ms(), &mut log)
            .await
    }
    .await;
    folder.put(ACTION_LOG, log.finish(&job.redactor()).as_bytes())?;
    let failure = match ending {
        Ok(ending) if ending.is_success() => return Ok(None),
        Ok(ChildExit::TimedOut) => "it ran past the task's timeout".to_owned(),
        Ok(ending) => format!("it {ending}; see {ACTION_LOG}"),
        Err(_) if job.system.host.interrupted() => "it was interrupted".to_owned(),
        Err(failure) => failure.to_string(),
    };
    Ok(Some(HandoffProblem::new(HandoffProblemCode::ActionFailed, failure)))
}
