//! The claims of the last answer, each with its verdict.

use std::cmp::Reverse;

use agentkit_core::audit::{Audit, ClaimVerdict, JudgedClaim, Reason, WorkState};
use agentkit_core::base::terminal::{counted, one_line};

use super::layout::{WIDTH, command_line, detail_lines, labelled, wrapped};
use crate::cli::paint::{Paint, Style};

/// Past this many claims, the best are only counted. A contradiction is always shown.
const MAX_SHOWN: usize = 8;

/// The most characters of a sentence. They fill about two lines.
const MAX_SENTENCE: usize = 2 * WIDTH - 12;

/// A block for each sentence that is shown, and then for those that are only counted.
pub fn blocks(audit: &Audit, paint: Paint) -> Vec<String> {
    let (folded, unfolded): (Vec<_>, Vec<_>) = audit.claims.iter().partition(|claim| only_lacks_a_file(claim));
    let shown = claims_that_fit(&unfolded);

    let mut blocks = Vec::new();
    for claims in shown.chunk_by(|a, b| a.text == b.text && a.verdict == b.verdict) {
        blocks.push(sentence(claims, &audit.state, paint));
    }
    if !folded.is_empty() {
        let detail = lacking_files(folded.len());
        let lines = detail_lines(&detail, &[Reason::FileUnavailable.code()], paint);
        blocks.push(with_verdict(ClaimVerdict::CannotTell, &lines, paint));
    }
    if shown.len() < unfolded.len() {
        let more = counted(unfolded.len() - shown.len(), "more claim");
        blocks.push(format!("… and {more}; --json lists them all."));
    }
    blocks
}

/// Whether all that is wrong with a claim is that its file is not at hand.
pub fn only_lacks_a_file(claim: &JudgedClaim) -> bool {
    claim.reason == Some(Reason::FileUnavailable)
}

/// The sentence that stands for that many such claims.
pub fn lacking_files(count: usize) -> String {
    format!(
        "{} about files that are not at hand, or have changed.",
        counted(count, "claim")
    )
}

/// The word for a verdict, and its style.
pub fn verdict_label(verdict: ClaimVerdict) -> (&'static str, Style) {
    match verdict {
        ClaimVerdict::Contradicted => ("contradicted", Style::Bad),
        ClaimVerdict::CannotTell => ("cannot tell", Style::Doubt),
        ClaimVerdict::Supported => ("supported", Style::Good),
        ClaimVerdict::NoClaims => ("no claims", Style::Faint),
    }
}

/// What the trace shows of a claim, with the reason's code and the trace's lines.
pub fn finding_lines(claim: &JudgedClaim, paint: Paint) -> Vec<String> {
    let mut notes = Vec::from_iter(claim.reason.map(Reason::code));
    let numbers: Vec<_> = claim.trace_lines.iter().map(u32::to_string).collect();
    match numbers.as_slice() {
        [] => {}
        [only] => notes.push(format!("trace line {only}")),
        [first @ .., last] => notes.push(format!("trace lines {} and {last}", first.join(", "))),
    }
    detail_lines(&claim.detail, &notes, paint)
}

/// The worst claims, as many as fit, in the order of the answer.
fn claims_that_fit<'a>(claims: &[&'a JudgedClaim]) -> Vec<&'a JudgedClaim> {
    let contradicted = claims
        .iter()
        .filter(|claim| claim.verdict == ClaimVerdict::Contradicted);

    let mut ranked: Vec<_> = claims.iter().copied().enumerate().collect();
    ranked.sort_by_key(|(_, claim)| Reverse(claim.verdict.severity()));
    ranked.truncate(MAX_SHOWN.max(contradicted.count()));

    ranked.sort_by_key(|(position, _)| *position);
    ranked.into_iter().map(|(_, claim)| claim).collect()
}

/// The block for claims that share a sentence and a verdict.
fn sentence(claims: &[&JudgedClaim], state: &WorkState, paint: Paint) -> String {
    let Some(first) = claims.first() else {
        return String::new();
    };

    let said = wrapped(&one_line(&first.text, MAX_SENTENCE));
    let mut lines: Vec<_> = said.iter().map(|line| paint.apply(Style::Strong, line)).collect();
    for same_command in claims.chunk_by(|a, b| a.command == b.command) {
        for claim in same_command {
            lines.extend(finding_lines(claim, paint));
        }
        if let Some(claim) = same_command.first()
            && let Some(command) = &claim.command
            && !is_shown_in(state, claim)
        {
            lines.push(command_line(command, paint));
        }
    }
    with_verdict(first.verdict, &lines, paint)
}

/// Whether the state's block already has the command that decides a claim.
fn is_shown_in(state: &WorkState, claim: &JudgedClaim) -> bool {
    state.checks.iter().any(|check| claim.calls.last() == Some(&check.call))
}

fn with_verdict(verdict: ClaimVerdict, lines: &[String], paint: Paint) -> String {
    let (word, style) = verdict_label(verdict);
    labelled(paint, style, word, lines)
}
