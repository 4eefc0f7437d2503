//! Delivers a person's correction of a reviewer's answer.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::folder::Folder;
use agentkit_core::orchestrate::handoff::records::{ANSWER_FILE, SCOPE_FILE, TRACE_FILE, UNREDACTED_TRACE_FILE};
use agentkit_core::orchestrate::handoff::{Correction, HandoffKind, RoundRecords};

use super::attempt::ReservedAttempt;
use super::job::{HandoffJob, HandoffOutcome, HandoffRequest};
use crate::failure::Result;
use crate::platform::store::StateFolder;
use crate::platform::system::System;
use crate::services::scope::read_text;

/// What [`correct`] needs.
pub struct CorrectRequest<'a> {
    pub handoff: HandoffRequest<'a>,
    /// The report of the round to correct, in that round's folder.
    pub previous_report_file: &'a str,
    pub answer_file: &'a str,
    /// The user's consent.
    pub authorization: Option<Digest>,
}

/// Shows how a corrected answer differs from the reviewer's. Once that is authorised, it checks and keeps the answer.
pub async fn correct(system: &System<'_>, request: CorrectRequest<'_>) -> Result<HandoffOutcome> {
    let job = HandoffJob::open(system, request.handoff)?;
    let answer = read_text(system, request.answer_file)?;
    let records = read_round(system, request.previous_report_file)?;

    let correction = Correction::new(&records, &answer, &job.frozen.root, system)?;
    let authorized = match correction.authorization.authorize(request.authorization) {
        Ok(authorized) => authorized,
        Err(report) => return Ok(job.finish_unrecorded(*report)),
    };

    let folder_name = correction.authorization.attempt_folder();
    let attempt = ReservedAttempt::reserve(&job, HandoffKind::Correct, &folder_name).await?;
    attempt.folder.put(ANSWER_FILE, answer.as_bytes())?;
    job.finish_in(&attempt.folder, correction.into_report(authorized))
}

fn read_round(system: &System<'_>, report_file: &str) -> Result<RoundRecords> {
    let path = system.resolve(report_file)?.join("..");
    let trace_file = if system.exists(&path.join(UNREDACTED_TRACE_FILE)) {
        UNREDACTED_TRACE_FILE
    } else {
        TRACE_FILE
    };
    let folder: &dyn Folder = &StateFolder { system, path };
    Ok(RoundRecords {
        report: system.input_object(report_file)?,
        scope: folder.json(SCOPE_FILE)?,
        trace: folder.read(&trace_file.parse()?)?,
    })
}
