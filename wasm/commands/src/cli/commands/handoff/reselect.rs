//! `reselect`.

use agentkit_core::base::json::{self, json};
use agentkit_core::invalid;
use agentkit_core::orchestrate::handoff::{
    ClearedAction, Grant, HandoffKind, HandoffProblem, HandoffProblemCode, HandoffReport, HandoffStatus, Preflight,
    Preview, Readback, Registration,
};

use super::AUTHORIZE;
use super::job::HandoffJob;
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::platform::store::StateFolder;
use crate::platform::system::System;

pub async fn reselect(system: &System<'_>, args: &Args) -> Result<Reply> {
    let job = HandoffJob::open(system, args)?;
    let (task, root) = (&job.task, &job.root);
    let selection = task
        .selection
        .as_ref()
        .ok_or_else(|| invalid!("the task has no [selection]"))?;
    let preview = Preview::new(task, selection, root, &job.before, system)?;
    let with_preview = |report| HandoffReport {
        preview: Some(preview.clone()),
        ..report
    };
    let unknown = preview.unknown_companions(&job.before);
    if !unknown.is_empty() {
        let report = HandoffReport::new(HandoffKind::Reselect, root, HandoffStatus::Failed).ending_with(unknown);
        return job.conclude(with_preview(report), None);
    }

    let documents = task
        .documents()
        .into_iter()
        .chain(selection.documents.values())
        .collect();
    let deed = format!("{} comes to select {}.", json!(preview.file), preview.content());
    let preflight = Preflight::new(task, root, &job.before, &documents, &deed)?;
    let grant = Grant::to_reselect(task, &preview, root, &job.before, &documents);
    let authorized = match grant.authorize(args.parsed(&AUTHORIZE)?) {
        Ok(authorized) => authorized,
        Err(request) => {
            let folder = job.place(&format!("preview-{:.12}", grant.digest.hex()))?;
            return job.conclude(with_preview(*request), Some(&folder));
        }
    };
    let mut report = with_preview(grant.report());
    let (folder, clearance) = job.clear(&preflight, &grant, authorized, &mut report).await?;
    let problems = match clearance {
        Ok(cleared) => {
            let problems = register(&job, cleared, &preview, &folder)?;
            report.changed = job.changes()?;
            problems.into_iter().chain(preview.overreach(&report.changed)).collect()
        }
        Err(problems) => problems,
    };
    job.conclude(report.ending_with(problems), Some(&folder))
}

/// Writes the selection and reads it back.
fn register(
    job: &HandoffJob<'_>,
    _: ClearedAction,
    preview: &Preview,
    folder: &StateFolder<'_>,
) -> Result<Option<HandoffProblem>> {
    let (system, path) = (job.system, job.root.join(&preview.file));
    let registration = Registration::attempted(preview);
    folder.put_json(Registration::FILE, &registration)?;
    let write = || system.rewrite(&path, json::pretty(&preview.content()).as_bytes());
    let error = system
        .stop_if_interrupted()
        .and_then(|()| write())
        .err()
        .map(|failure| failure.to_string());
    folder.put_json(Registration::FILE, &registration.ended(error.as_deref()))?;
    if let Some(error) = error {
        return Ok(Some(HandoffProblem::new(HandoffProblemCode::ActionFailed, error)));
    }
    let readback = Readback::of(preview, &system.read(&path).unwrap_or_default());
    folder.put_json(Readback::FILE, &readback)?;
    Ok(readback.problem())
}
