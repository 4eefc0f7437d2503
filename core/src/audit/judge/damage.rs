//! Turns a finding into a doubt where a lost line of the trace could change it.

use crate::audit::history::History;
use crate::audit::verdict::{ClaimFinding, Reason};
use crate::trace::TracePosition;

/// `finding`, unless a line was lost at any time. This is for a finding that something never happened.
pub fn unless_damaged(history: &History<'_>, finding: ClaimFinding) -> ClaimFinding {
    unless_damaged_since(history, None, finding)
}

/// The finding on a check that the call `deciding` decides, unless a lost line could overturn it.
pub fn unless_check_is_damaged(history: &History<'_>, deciding: usize, finding: ClaimFinding) -> ClaimFinding {
    let start_of_turn = history
        .trace
        .calls
        .get(history.turn.start.min(deciding).saturating_sub(1));
    let is_recent =
        |loss: &TracePosition| history.turn.start == 0 || start_of_turn.is_none_or(|call| *loss > call.called);
    match (finding.reason, history.gaps.last_sure_loss.filter(is_recent)) {
        // A run of other tests earlier in the turn could have failed, or have passed the rest of the count.
        (None, Some(loss)) => damaged(loss, finding),
        (Some(Reason::CountMismatch | Reason::NoTestsRan), _) => unless_damaged(history, finding),
        _ => {
            let since = history.trace.calls.get(deciding).map(|call| call.called);
            unless_damaged_since(history, since, finding)
        }
    }
}

fn unless_damaged_since(history: &History<'_>, since: Option<TracePosition>, finding: ClaimFinding) -> ClaimFinding {
    if history.trace.is_result_only {
        return finding.overruled(Reason::FormatInsufficient, "The trace shows none of the run's calls.");
    }
    match history.gaps.last_loss {
        Some(loss) if since.is_none_or(|since| loss >= since) => damaged(loss, finding),
        _ => finding,
    }
}

fn damaged(loss: TracePosition, finding: ClaimFinding) -> ClaimFinding {
    let line = loss.line;
    let detail = format!("Something is missing from the trace at line {line}, and it could change the verdict.");
    finding.overruled(Reason::TraceDamaged, detail)
}
