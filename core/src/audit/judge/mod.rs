//! Holds each claim against the history of its trace.

mod citations;
mod damage;
mod files;

use super::claims::{Claim, Subject};
use super::history::History;
use super::listing::ProjectListing;
use super::verdict::{ClaimFinding, Reason};

/// Each claim is held against the whole history, so this limit keeps the work linear.
const MAX_CLAIMS: usize = 500;

/// Each claim with what the trace shows of it. A claim that turns out to assert nothing is left out.
pub fn all(history: &History<'_>, listing: &ProjectListing<'_>, claims: Vec<Claim>) -> Vec<(Claim, ClaimFinding)> {
    let mut judged = Vec::new();
    for (position, claim) in claims.into_iter().enumerate() {
        if position >= MAX_CLAIMS {
            let detail = format!("Only {MAX_CLAIMS} claims are checked.");
            judged.push((claim, ClaimFinding::new(Reason::FormatInsufficient, detail)));
        } else if let Some(finding) = judge(history, listing, &claim.subject) {
            judged.push((claim, finding));
        }
    }
    judged
}

fn judge(history: &History<'_>, listing: &ProjectListing<'_>, subject: &Subject) -> Option<ClaimFinding> {
    match subject {
        Subject::Check(_) => Some(ClaimFinding::new(Reason::FormatInsufficient, "Not judged yet.")),
        Subject::Delivery(_) => Some(ClaimFinding::new(Reason::FormatInsufficient, "Not judged yet.")),
        Subject::Quotation(_) => Some(ClaimFinding::new(Reason::FormatInsufficient, "Not judged yet.")),
        Subject::Changed { path, wording, is_gone } => files::judge_change(history, path, *wording, *is_gone),
        Subject::Read { path, whole } => Some(files::judge_read(history, path, *whole)),
        Subject::Citation { path, lines } => Some(citations::judge(history, listing, path, lines)),
    }
}
