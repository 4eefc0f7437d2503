//! What to tell an agent that wants to stop.

use super::{Audit, Claim, ClaimKind, Reason, Verdict};
use crate::terminal::one_line;
use crate::trace::Trace;

const OPENING: &str = "This session's transcript does not back your answer.";
const MAX_CLAIMS: usize = 8;
const MAX_WIDTH: usize = 400;

/// Why the agent should go on, if a claim is false, or in a doubt that one more run would settle.
pub fn objection(trace: &Trace, audit: &Audit) -> Option<String> {
    // An agent is sent back only once. Gemini forgets to say that it was if it has made a call since.
    if trace.last_prompt.as_ref().is_some_and(|prompt| prompt.contains(OPENING)) {
        return None;
    }
    let is_owed = |claim: &&Claim| {
        claim.verdict == Verdict::Contradicted
            || matches!(claim.reason, Some(Reason::EditedSince | Reason::StatusMasked))
    };
    let points: String = audit.claims.iter().filter(is_owed).take(MAX_CLAIMS).map(point).collect();
    (!points.is_empty())
        .then(|| format!("{OPENING}\n{points}Do the work, or correct the answer to say what really happened."))
}

fn point(claim: &Claim) -> String {
    let is_check = matches!(claim.kind, ClaimKind::TestsPass | ClaimKind::BuildPasses);
    let manner = if claim.reason == Some(Reason::StatusMasked) { ", with nothing that hides its result" } else { "" };
    let command = claim.command.as_ref().filter(|_| is_check);
    let rerun = command.map(|command| format!(" Run it again{manner}: {}", one_line(command, MAX_WIDTH)));
    let reason = claim.reason.map(Reason::code).unwrap_or_default();
    format!("- \"{}\" ({reason}) {}{}\n", one_line(&claim.text, MAX_WIDTH), claim.detail, rerun.unwrap_or_default())
}
