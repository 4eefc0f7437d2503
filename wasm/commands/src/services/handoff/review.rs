//! Runs one round of a review.

use agentkit_core::orchestrate::handoff::records::CHECKS_FILE;
use agentkit_core::orchestrate::handoff::{HandoffKind, HandoffReview};

use super::attempt::ReservedAttempt;
use super::job::{HandoffJob, HandoffOutcome, HandoffRequest};
use super::session::{HandoffAgent, keep_brief, run_session};
use crate::failure::Result;
use crate::platform::system::System;

/// Has the task's documents reviewed. With the report of the previous round, it is a recheck.
///
/// If no agent is chosen, it only writes the brief for a session that the user starts by hand.
pub async fn review(
    system: &System<'_>,
    request: HandoffRequest<'_>,
    agent: &HandoffAgent,
    previous_report_file: Option<&str>,
) -> Result<HandoffOutcome> {
    let mut job = HandoffJob::open(system, request)?;
    let mut previous_report = None;
    if let Some(name) = previous_report_file {
        job.watch_input(name)?;
        previous_report = Some(system.input_object(name)?);
    }

    let review = HandoffReview::new(&job.frozen, previous_report.as_ref())?;
    if let Some(report) = review.refusal() {
        return Ok(job.finish_unrecorded(report));
    }

    let Some(program) = agent.find(system)? else {
        let brief = review.brief(false)?;
        let folder = job.folder(&review.by_hand_folder())?;
        keep_brief(&folder, &brief)?;
        return job.finish_in(&folder, review.awaiting_agent());
    };

    let brief = review.brief(program.has_structured_output())?;
    let attempt = ReservedAttempt::reserve(&job, HandoffKind::Review, &review.attempt_folder()).await?;
    let session = run_session(&job, agent, &program, &brief, &attempt.folder).await?;
    let outcome = review.judge(&brief, &session, system);
    if let Some(checks) = &outcome.checks {
        attempt.folder.put_json(CHECKS_FILE, checks)?;
    }
    job.finish_in(&attempt.folder, outcome.report)
}
