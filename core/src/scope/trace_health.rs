//! What is wrong with a trace itself, whatever the run did.

use super::TraceFailure;
use crate::base::error::Invalid;
use crate::invalid;
use crate::trace::{RecordFault, Trace};

/// Refuses a damaged trace, except one whose writer was stopped in its last line.
pub fn refuse_damage(trace: &Trace) -> Result<(), Invalid> {
    match trace.damage.iter().find(|damage| damage.fault != RecordFault::Torn) {
        Some(damage) => Err(invalid!(
            "{damage}",
            hint = "a check needs the trace just as the agent wrote it, without its stderr"
        )),
        None => Ok(()),
    }
}

/// What keeps a trace from showing all of a run that ended well.
pub(super) fn trace_failures(trace: &Trace) -> Vec<TraceFailure> {
    let mut failures = Vec::new();
    if trace.final_answer().is_none() {
        failures.push(TraceFailure::NativeFinalNotProven);
    }
    if !trace.damage.is_empty() {
        failures.push(TraceFailure::TraceTruncated);
    }
    if !trace.unpaired.is_empty() {
        failures.push(TraceFailure::TraceInconsistent);
    }
    if !trace.format.proves_lines() {
        failures.push(TraceFailure::TraceFormatInsufficient);
    }
    failures
}

/// Which file to check instead of a trace that has [`TraceFailure::TraceFormatInsufficient`].
pub(super) fn format_advice(trace: &Trace) -> Option<String> {
    let better = trace.format.better_source()?;
    let format = trace.format.name();
    Some(format!(
        "a {format} does not show what the model was sent, nor every call; check {better}"
    ))
}
