//! Records a new selection of documents, once it is authorised and its preflight has passed.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::json;
use agentkit_core::base::path::AbsPath;
use agentkit_core::orchestrate::handoff::records::{READBACK_FILE, REGISTRATION_FILE};
use agentkit_core::orchestrate::handoff::{
    ClearedAction, HandoffProblem, HandoffProblemCode, PendingAuthorization, Preflight, SelectionPreview,
    SelectionReadback, SelectionRegistration,
};

use super::job::{HandoffJob, HandoffOutcome, HandoffRequest};
use super::session::{FinishedPreflight, HandoffAgent, run_preflight};
use crate::failure::Result;
use crate::platform::store::StateFolder;
use crate::platform::system::System;

/// Writes the task's selection into the project. Without the right `authorization`, it only previews that.
pub async fn reselect(
    system: &System<'_>,
    request: HandoffRequest<'_>,
    agent: &HandoffAgent,
    authorization: Option<Digest>,
) -> Result<HandoffOutcome> {
    let job = HandoffJob::open(system, request)?;
    let preview = SelectionPreview::new(&job.frozen, system)?;
    let pending = match PendingAuthorization::for_selection(&job.frozen, &preview) {
        Ok(pending) => pending,
        Err(report) => return Ok(job.finish_unrecorded(*report)),
    };

    let preflight = Preflight::for_selection(&job.frozen, &preview)?;
    let authorized = match pending.authorize(authorization) {
        Ok(authorized) => authorized,
        Err(report) => return job.finish_in(&job.folder(&pending.preview_folder())?, *report),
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

    let mut problems = Vec::from_iter(register(&job, cleared, &preview, &attempt.folder)?);
    report.changed = job.changed_paths()?;
    problems.extend(preview.overreach(&report.changed));
    job.finish_in(&attempt.folder, report.ending_with(problems))
}

/// Writes the selection and reads it back, with a record of each in `folder`. Returns what went wrong, if anything.
fn register(
    job: &HandoffJob<'_>,
    _: ClearedAction,
    preview: &SelectionPreview,
    folder: &StateFolder<'_>,
) -> Result<Option<HandoffProblem>> {
    let path = job.frozen.root.join(&preview.file);
    let registration = SelectionRegistration::attempted(preview);
    folder.put_json(REGISTRATION_FILE, &registration)?;

    if let Err(failure) = write_selection(job.system, &path, preview) {
        folder.put_json(REGISTRATION_FILE, &registration.failed(&failure))?;
        return Ok(Some(HandoffProblem::new(HandoffProblemCode::ActionFailed, failure)));
    }
    folder.put_json(REGISTRATION_FILE, &registration.written())?;

    let readback = SelectionReadback::new(preview, &job.system.read(&path).unwrap_or_default());
    folder.put_json(READBACK_FILE, &readback)?;
    Ok(readback.problem())
}

fn write_selection(system: &System<'_>, path: &AbsPath, preview: &SelectionPreview) -> Result<()> {
    system.stop_if_interrupted()?;
    system.rewrite(path, json::pretty(&preview.content()).as_bytes())
}
