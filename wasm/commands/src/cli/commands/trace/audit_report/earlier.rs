//! The answers before the last, each under its prompt, with what did not hold.

use agentkit_core::audit::{AnswerAudit, ClaimVerdict, Standing};
use agentkit_core::base::terminal::{counted, one_line};

use super::claims::{finding_lines, lacking_files, only_lacks_a_file, verdict_label};
use super::layout::{WIDTH, labelled};
use crate::cli::paint::{Paint, Style};

/// Past this many doubts of one answer, the rest are only counted.
const MAX_DOUBTS: usize = 2;

/// The block with a row for each answer.
pub fn block(answers: &[AnswerAudit], paint: Paint) -> String {
    let mut rows = vec![paint.apply(Style::Strong, "Earlier answers, by their prompts")];
    rows.extend(answers.iter().map(|answer| row(answer, paint)));
    rows.join("\n")
}

fn row(answer: &AnswerAudit, paint: Paint) -> String {
    let prompt = answer.prompt.as_deref().unwrap_or("(no prompt in the trace)");
    let mut lines = vec![one_line(prompt, WIDTH)];
    lines.extend(failure_lines(answer, paint));
    lines.extend(claim_lines(answer, paint));

    let (_, style) = verdict_label(answer.verdict);
    labelled(paint, style, &format!("line {}", answer.trace_line), &lines)
}

/// The checks and deliveries that the turn left failing, unless a contradicted claim shows them.
fn failure_lines(answer: &AnswerAudit, paint: Paint) -> Vec<String> {
    let mut lines = Vec::new();
    for line in answer.state.lines() {
        if line.standing == Standing::Failed && line.is_of_this_turn && !line.contradicts_one_of(&answer.claims) {
            lines.push(marked(Style::Bad, &line.to_string(), paint));
        }
    }
    lines
}

/// Each contradicted claim, and the first few doubts.
fn claim_lines(answer: &AnswerAudit, paint: Paint) -> Vec<String> {
    let (folded, unfolded): (Vec<_>, Vec<_>) = answer.claims.iter().partition(|claim| only_lacks_a_file(claim));
    let with_verdict = |verdict| unfolded.iter().filter(move |claim| claim.verdict == verdict);
    let mut doubts = with_verdict(ClaimVerdict::CannotTell);

    let mut lines = Vec::new();
    for claim in with_verdict(ClaimVerdict::Contradicted).chain(doubts.by_ref().take(MAX_DOUBTS)) {
        let (_, style) = verdict_label(claim.verdict);
        lines.push(marked(style, &format!("\"{}\"", claim.text), paint));
        lines.extend(finding_lines(claim, paint).iter().map(|line| format!("  {line}")));
    }

    let more = doubts.count();
    if more > 0 {
        let remark = format!("{} in doubt; --json lists them all.", counted(more, "more claim"));
        lines.push(marked(Style::Doubt, &remark, paint));
    }
    if !folded.is_empty() {
        lines.push(marked(Style::Doubt, &lacking_files(folded.len()), paint));
    }
    lines
}

fn marked(style: Style, text: &str, paint: Paint) -> String {
    format!("{} {}", paint.apply(style, style.mark()), one_line(text, WIDTH - 2))
}
