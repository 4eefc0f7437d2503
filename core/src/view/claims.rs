//! The findings of an audit: the state of the work, the claims, and the verdicts on them.

use serde::Deserialize;

use super::model::{AuditView, Badge, ClaimView, StateView, Tone, in_words};
use crate::audit::{ClaimVerdict, JudgedClaim, Standing, StateLine};
use crate::base::error::Invalid;
use crate::base::json;
use crate::verify::proof::{TraceAudit, trace_member};

/// What is shown of an audit that a proof or a run has recorded.
#[derive(Deserialize)]
struct RecordedAudit {
    verdict: ClaimVerdict,
    claims: Vec<RecordedClaim>,
}

#[derive(Deserialize)]
struct RecordedClaim {
    text: String,
    verdict: ClaimVerdict,
    detail: String,
    command: Option<String>,
}

/// The badge of a verdict on one claim, or on all.
pub fn verdict_badge(verdict: ClaimVerdict) -> Badge {
    let tone = match verdict {
        ClaimVerdict::NoClaims => Tone::Plain,
        ClaimVerdict::Supported => Tone::Good,
        ClaimVerdict::CannotTell => Tone::Doubt,
        ClaimVerdict::Contradicted => Tone::Bad,
    };
    Badge::from_code(tone, verdict)
}

/// Shows how a check or a delivery stands.
pub fn state_view(line: StateLine<'_>) -> StateView {
    let standing = match line.standing {
        Standing::Passed => Badge::from_code(Tone::Good, "succeeded"),
        Standing::Outdated => Badge::from_code(Tone::Doubt, "edited_since"),
        Standing::Failed => Badge::from_code(Tone::Bad, "failed"),
        Standing::Unknown => Badge::from_code(Tone::Doubt, "unknown"),
    };
    let mut topic = in_words(line.topic);
    if !line.is_of_this_turn {
        topic.push_str(", in an earlier turn");
    }
    StateView {
        topic,
        standing,
        detail: line.detail.to_owned(),
        remarks: line.remarks,
        command: line.command.map(str::to_owned),
        call: line.call,
    }
}

/// Shows a claim that has just been judged.
pub fn claim_view(claim: &JudgedClaim) -> ClaimView {
    ClaimView {
        topic: Some(in_words(claim.kind.topic())),
        text: claim.text.clone(),
        verdict: verdict_badge(claim.verdict),
        detail: claim.detail.clone(),
        command: claim.command.clone(),
        calls: claim.calls.clone(),
    }
}

/// Shows the recorded audit of an implementer's trace.
pub fn recorded_audit_view(recorded: &TraceAudit) -> Result<AuditView, Invalid> {
    let audit: RecordedAudit = json::decode(&recorded.audit).map_err(|problem| problem.within("a trace's audit"))?;
    let claims = audit.claims.into_iter().map(|claim| ClaimView {
        topic: None,
        text: claim.text,
        verdict: verdict_badge(claim.verdict),
        detail: claim.detail,
        command: claim.command,
        calls: Vec::new(),
    });
    Ok(AuditView {
        verdict: verdict_badge(audit.verdict),
        claims: claims.collect(),
        trace: recorded.trace.map(trace_member),
    })
}
