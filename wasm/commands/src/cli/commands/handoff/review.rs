//! `review` and `recheck`.

use agentkit_core::orchestrate::handoff::{HandoffKind, HandoffReview, HandoffStatus, SessionRecord};

use super::PREVIOUS;
use super::claim::ReservedFolder;
use super::job::{self, HandoffJob};
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::agent::Agent;

pub async fn review(system: &System<'_>, args: &Args) -> Result<Reply> {
    let mut job = HandoffJob::open(system, args)?;
    let previous = args
        .get(&PREVIOUS)
        .map(|name| job.pin(name).and_then(|_| system.input_object(name)))
        .transpose()?;
    let review = HandoffReview::new(&job.task, &job.root, &job.before, previous.as_ref())?;
    if let Some(report) = review.refusal() {
        return job.conclude(report, None);
    }
    let (agent, name) = (job.agent()?, format!("round-{}", review.round.number));
    let brief = review.brief(agent.as_ref().is_some_and(Agent::has_structured_output))?;
    let Some(agent) = agent else {
        let folder = job.place(&format!("{name}-by-hand"))?;
        job::keep_brief(&folder, &brief)?;
        return job.conclude(review.report(HandoffStatus::AwaitingAgent), Some(&folder));
    };
    let advice = "recheck its report.json, or take a new --out-dir for another review";
    let folder = ReservedFolder::take(job.place(&name)?, HandoffKind::Review, advice).await?;
    let judge = |session: &SessionRecord<'_>, seen| review.judge(&brief, session, seen);
    let (report, checks) = job.session(&agent, &brief, &folder, judge).await?;
    job::keep_checks(&folder, checks)?;
    job.conclude(report, Some(&folder))
}
