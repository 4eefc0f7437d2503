//! The stop hook that also runs `agentkit check`, when the turn has changed code.

mod memory;
mod turn;

use agentkit_core::audit::{StopAnswer, StopEvent, last_prompt_line};
use agentkit_core::verify::check_hook::HookStep;
use memory::MemoryFile;
use turn::Workplace;

use crate::failure::{ErrorKind, Result, fail};
use crate::platform::system::System;
use crate::services::checking::{self, CheckFindings, CheckRequest};
use crate::services::proofs::TraceFiles;
use crate::services::proving::{ProvingRequest, Purpose};
use crate::services::testing::NoProgress;
use crate::services::traces::{self, StopReading};

/// Says whether to send the agent back, over its answer or over its work. The check ends after `limit_seconds`.
pub async fn answer_stop_event(system: &System<'_>, event: &StopEvent, limit_seconds: u64) -> Result<StopAnswer> {
    if event.is_of_a_subagent() {
        return Ok(StopAnswer::default());
    }
    let reading = traces::read_at_stop(system, event).await?;
    let StopReading {
        transcript, audited, ..
    } = &reading;
    let folder = system.resolve_real(event.cwd.as_deref().unwrap_or("."))?;

    let file = MemoryFile::of_session(system, transcript);
    let mut memory = file.load();
    memory.follow_prompt(last_prompt_line(&audited.trace));
    let judges_the_answer = event.is_to_be_judged() && !memory.has_sent_back();
    let answer_by = |audit| {
        if judges_the_answer {
            reading.answer_by(audit)
        } else {
            StopAnswer::default()
        }
    };
    let turn = &audited.audit.turn;
    if !memory.has_sent_back() && turn.edited.is_empty() && !turn.may_have_edited_unseen {
        return Ok(answer_by(&audited.audit));
    }
    let place = Workplace::find(system, turn, &folder).await;
    if !memory.has_sent_back() && !place.has_changed_code().await {
        return Ok(answer_by(&audited.audit));
    }

    let findings = match check(system, &place, &reading, limit_seconds).await {
        Ok(findings) => findings,
        Err(failure) => return Ok(answer_by(&audited.audit).with_unchecked_work(&failure.to_string())),
    };
    // That audit has been held against the change.
    let answer = answer_by(findings.report.audits.first().unwrap_or(&audited.audit));

    let mut decided = memory.clone();
    let mut step = decided.decide(&findings.report, &findings.trials, true);
    if file.save(&decided).is_err() {
        step = memory.decide(&findings.report, &findings.trials, false);
    }
    Ok(match step {
        HookStep::SendBack(lines) => answer.with_objection_to_work(&audited.trace, &lines),
        HookStep::TellUser(lines) => answer.with_notice(&lines),
    })
}

/// An agent kills a hook that takes too long, and few then tell their user. So this one gives up first.
async fn check(
    system: &System<'_>,
    place: &Workplace<'_>,
    reading: &StopReading,
    seconds: u64,
) -> Result<CheckFindings> {
    // A transcript that lags ends on an earlier turn's answer.
    let trace = reading.has_the_answer.then(|| reading.transcript.to_string());
    let run = ProvingRequest {
        purpose: Purpose::Check,
        workdir: Some(place.top.to_string()),
        traces: TraceFiles {
            names: Vec::from_iter(trace),
            are_included: false,
        },
        ..ProvingRequest::default()
    };
    let request = CheckRequest {
        run,
        is_fresh: false,
        mutation_seconds: None,
        starting_commit: place.starting_commit().await,
    };

    system.interrupt_after(seconds.saturating_mul(1000));
    match checking::check(system, &request, &NoProgress).await {
        Err(failure) if failure.kind == ErrorKind::Interrupted && !system.host.interrupted() => fail!(
            Interrupted,
            "it had not ended after {seconds} s",
            hint = "run `agentkit check` yourself"
        ),
        result => result,
    }
}
