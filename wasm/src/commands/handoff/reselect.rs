//! `reselect`.

use agentkit_core::digest::Digest;
use agentkit_core::handoff::{Cleared, Fault, Grant, Kind, Preflight, Preview, Problem, Report, Status};
use agentkit_core::invalid;
use agentkit_core::json::{self, json};

use super::AUTHORIZE;
use super::job::Job;
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::store::StateFolder;
use crate::system::System;

pub async fn reselect(system: &System<'_>, args: &Args) -> Result<Reply> {
    let job = Job::open(system, args)?;
    let (task, root) = (&job.task, &job.root);
    let selection = task.selection.as_ref().ok_or_else(|| invalid!("the task has no [selection]"))?;
    let preview = Preview::new(task, selection, root, &job.before, system)?;
    let with_preview = |report| Report { preview: Some(preview.clone()), ..report };
    let unknown = preview.unknown_companions(&job.before);
    if !unknown.is_empty() {
        return job
            .conclude(with_preview(Report::new(Kind::Reselect, root, Status::Failed).ending_with(unknown)), None);
    }

    let documents = task.documents().into_iter().chain(selection.documents.values()).collect();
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
    let (folder, clearance) = job.clear(&preflight, (&grant, authorized), &mut report).await?;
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

/// Writes the selection and reads it back. Both are recorded as agentkit's own acts: no model did either.
fn register(job: &Job<'_>, _: Cleared, preview: &Preview, folder: &StateFolder<'_>) -> Result<Option<Problem>> {
    let (system, path, content) = (job.system, job.root.join(&preview.file), preview.content());
    let record =
        |name, fields| folder.put_json(name, &json::with(json!({"actor": "agentkit", "file": preview.file}), fields));
    let register = |outcome: &str, error: Option<&str>| {
        record("selection-registration.json", json!({"selection": content, "outcome": outcome, "error": error}))
    };
    register("attempted", None)?;
    if let Err(failure) =
        system.stop_if_interrupted().and_then(|()| system.rewrite(&path, json::pretty(&content).as_bytes()))
    {
        register("failed", Some(&failure.message))?;
        return Ok(Some(Problem::new(Fault::ActionFailed, failure.message)));
    }
    register("written", None)?;

    let bytes = system.read(&path).unwrap_or_default();
    let found = json::parse(&bytes).ok();
    let matches = found.as_ref() == Some(&content);
    record(
        "selection-readback.json",
        json!({"selection": found, "digest": Digest::of_bytes(&bytes), "matches": matches}),
    )?;
    Ok((!matches)
        .then(|| Problem::new(Fault::ReadbackMismatch, format!("{} does not hold what was written", preview.file))))
}
