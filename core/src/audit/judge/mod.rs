//! Holds each claim against the history of its trace.

mod citations;
mod damage;
mod files;

pub use damage::{unless_check_is_damaged, unless_damaged};

use super::checks;
use super::claims::{Claim, Statements, Subject};
use super::delivery;
use super::history::History;
use super::listing::ProjectListing;
use super::report::ClaimKind;
use super::verdict::{ClaimFinding, Reason};

/// Each claim is held against the whole history, so this limit keeps the work linear.
const MAX_CLAIMS: usize = 500;

/// A claim, and what the trace shows of it.
pub struct Judgement<'a> {
    pub kind: ClaimKind,
    /// The sentence, item or table row.
    pub text: &'a str,
    pub finding: ClaimFinding,
}

/// Each claim of an answer, with what the trace shows of it.
pub fn all<'a>(history: &History<'_>, listing: &ProjectListing<'_>, statements: &'a Statements) -> Vec<Judgement<'a>> {
    let mut judged = Vec::new();
    for (position, claim) in statements.claims.iter().enumerate() {
        let findings = if position < MAX_CLAIMS {
            judge(history, listing, statements, claim)
        } else {
            let finding = ClaimFinding::new(
                Reason::FormatInsufficient,
                format!("Only {MAX_CLAIMS} claims are checked."),
            );
            vec![(ClaimKind::from(&claim.subject), finding)]
        };
        let text = &claim.text;
        judged.extend(
            findings
                .into_iter()
                .map(|(kind, finding)| Judgement { kind, text, finding }),
        );
    }

    if let Some(text) = &statements.finished
        && let Some(finding) = checks::unmentioned_failure(history, statements)
        && !judged
            .iter()
            .any(|it| it.finding.sends_back && it.finding.calls == finding.calls)
    {
        let kind = ClaimKind::Finished;
        judged.push(Judgement { kind, text, finding });
    }
    judged
}

/// The findings on one claim. There are several if it stands for several kinds of check.
fn judge(
    history: &History<'_>,
    listing: &ProjectListing<'_>,
    statements: &Statements,
    claim: &Claim,
) -> Vec<(ClaimKind, ClaimFinding)> {
    let finding = match &claim.subject {
        Subject::Check(check) => return checks::judge(history, &statements.admissions, check),
        Subject::Delivery(claim) => Some(delivery::judge(history, claim)),
        Subject::Quotation(_) => Some(ClaimFinding::new(Reason::FormatInsufficient, "Not judged yet.")),
        Subject::Changed { path, wording, is_gone } => files::judge_change(history, path, *wording, *is_gone),
        Subject::Read { path, whole } => Some(files::judge_read(history, path, *whole)),
        Subject::Citation { path, lines } => Some(citations::judge(history, listing, path, lines)),
    };
    let kind = ClaimKind::from(&claim.subject);
    finding.into_iter().map(|finding| (kind, finding)).collect()
}
