//! Which steps of a command started, and how they ended.

use super::attribution::{Attribution, StepShare};
use super::{OutputView, silence};
use crate::audit::check_run::Exit;
use crate::audit::ended_step::why_unconfirmed;
use crate::audit::verdict::Reason;
use crate::runners::{Fact, Finding, Sign};
use crate::shell::{ShellStep, StatusSource};
use crate::trace::CallStatus;

/// The exit codes of `timeout`, and of a death by SIGINT, SIGKILL or SIGTERM.
const STOPPED_CODES: [i32; 4] = [124, 130, 137, 143];

/// The exit code of a shell that found no such program.
const NOT_FOUND_CODE: i32 = 127;

/// How far one step got.
pub struct StepEnding {
    /// Whether it succeeded, if that is known.
    pub outcome: Option<bool>,
    /// Whether it is known to have started.
    pub started: bool,
    /// Whether a step that it depends on has failed.
    pub never_started: bool,
}

/// One ending for each step of the command.
pub fn find(view: &OutputView<'_>, attribution: &Attribution<'_>) -> Vec<StepEnding> {
    let mut endings = Vec::with_capacity(view.outcomes.len());
    for (index, outcome) in view.outcomes.iter().enumerate() {
        endings.push(StepEnding {
            outcome: *outcome,
            started: *outcome == Some(true) || attribution.share(index).shows_start,
            never_started: false,
        });
    }
    prove_by_later_steps(view, attribution, &mut endings);
    follow_in_order(view, attribution, &mut endings);
    endings
}

/// How a step's process ended.
pub fn exit(view: &OutputView<'_>, step: &ShellStep, ending: &StepEnding, share: &StepShare<'_>) -> Exit {
    let has_results = share.own.iter().any(|finding| match finding.fact {
        // An error in no file may be one in the call.
        Fact::Sign(Sign::TypeError, None) => false,
        Fact::Sign(sign, _) => !matches!(sign, Sign::ScriptFailed | Sign::Noise | Sign::Problem),
        Fact::Counts { .. } => true,
        _ => false,
    });
    match ending.outcome {
        Some(true) => Exit::Success,
        _ if view.output.failed_to_start && !has_results => Exit::NotStarted,
        Some(false) => kind_of_failure(view, step),
        None if step.background => Exit::Unknown(Reason::StillRunning),
        None if view.call.status == CallStatus::Unconfirmed => Exit::Unknown(why_unconfirmed(view.call)),
        None => Exit::Unknown(Reason::StatusMasked),
    }
}

/// A step has succeeded if one that depends on it has started.
fn prove_by_later_steps(view: &OutputView<'_>, attribution: &Attribution<'_>, endings: &mut [StepEnding]) {
    let mut next_started = None;
    for (index, (step, ending)) in view.script.steps.iter().zip(endings).enumerate().rev() {
        let led_on = next_started.is_some_and(|next| step.guarded.contains(&next));
        if led_on && ending.outcome.is_none() && !attribution.share(index).may_show_failure() {
            ending.outcome = Some(true);
            ending.started = true;
        }
        // The rest of a step's own pipeline starts whatever the step does.
        if ending.started && (step.fallible || next_started.is_none()) {
            next_started = Some(index);
        }
    }
}

/// Goes through the steps as the shell did, since each outcome says whether the next step started.
fn follow_in_order(view: &OutputView<'_>, attribution: &Attribution<'_>, endings: &mut [StepEnding]) {
    let steps = &view.script.steps;
    let last_fallible = steps.iter().rposition(|step| step.fallible);
    let call_failed = view.call.status == CallStatus::Failed;
    // The steps before these indexes depend on one that has failed, may have failed, or has succeeded.
    let mut stopped_until = 0;
    let mut doubtful_until = 0;
    let mut cleared_until = 0;
    let mut has_open_suspect = false;

    for (index, (step, ending)) in steps.iter().zip(endings).enumerate() {
        let share = attribution.share(index);
        let sets_the_status = step.status_source == StatusSource::Exit;
        if index < stopped_until && !ending.started && !share.shows_failure() {
            ending.never_started = true;
            if call_failed && sets_the_status {
                ending.outcome = Some(false);
            }
            continue;
        }

        let is_reached = index >= doubtful_until && (step.unconditional || index < cleared_until);
        ending.started |= is_reached && !(call_failed && has_open_suspect);
        if ending.outcome.is_none() && step.fallible {
            let is_to_blame = share.shows_failure() || (ending.started && last_fallible == Some(index));
            if (call_failed && sets_the_status && is_to_blame) || announces_failure(step, share) {
                ending.outcome = Some(false);
            } else if announces_success(step, share)
                || (ending.started && silence::shows_success(view, attribution, index))
            {
                ending.outcome = Some(true);
            }
        }

        let end = step.guarded.end;
        match ending.outcome {
            Some(true) => cleared_until = cleared_until.max(end),
            Some(false) => stopped_until = stopped_until.max(end),
            None if share.shows_failure() => stopped_until = stopped_until.max(end),
            None if ending.started && !step.fallible => cleared_until = cleared_until.max(end),
            None => doubtful_until = doubtful_until.max(end),
        }
        has_open_suspect |= sets_the_status && step.fallible && ending.outcome != Some(true);
    }
}

/// Whether a script's own runner, or a build tool, says that it failed.
fn announces_failure(step: &ShellStep, share: &StepShare<'_>) -> bool {
    // A test may log such a line.
    let is_trusted = step
        .run()
        .is_some_and(|run| run.is_script || run.runner.ends_with_build_result || !run.tests());
    is_trusted
        && share
            .own
            .iter()
            .any(|finding| finding.sign() == Some(Sign::ScriptFailed))
}

/// Whether a build tool says that all its work is done, as by `BUILD SUCCESSFUL`, or by Cargo's `Finished` after Clippy.
fn announces_success(step: &ShellStep, share: &StepShare<'_>) -> bool {
    let Some(run) = step.run().filter(|run| !run.is_script) else {
        return false;
    };
    let is_its_last_word = run.runner.ends_with_build_result || !run.tests();
    let says_built = |finding: &&Finding| finding.sign() == Some(Sign::Built) && finding.tool == Some(run.tool());
    is_its_last_word && share.own.iter().any(says_built) && !share.may_show_failure()
}

fn kind_of_failure(view: &OutputView<'_>, step: &ShellStep) -> Exit {
    if step.status_source != StatusSource::Exit || view.call.status != CallStatus::Failed {
        return Exit::Failure;
    }
    match view.call.exit_code {
        Some(NOT_FOUND_CODE) => Exit::NotStarted,
        // A command of the user's has no exit code, however it failed.
        None if view.call.is_by_user => Exit::Failure,
        None => Exit::Stopped,
        Some(code) if STOPPED_CODES.contains(&code) => Exit::Stopped,
        Some(_) => Exit::Failure,
    }
}
