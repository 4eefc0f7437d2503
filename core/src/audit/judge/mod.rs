//! Holds each claim against the history of its trace.

mod changes;
mod citations;
mod damage;
mod named_path;
mod quotations;
mod reads;

pub use changes::{innocent_reading, possible_writer};
pub use damage::{unless_check_is_damaged, unless_damaged};
pub use named_path::{NamedPath, PathsByName};

use super::checks;
use super::claims::{Claim, DeliveryClaim, DeliveryKind, Statements, Subject};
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
    /// What it says. `None` for the word that the work is finished, and for a claim past the limit.
    pub subject: Option<&'a Subject>,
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
        let subject = (position < MAX_CLAIMS).then_some(&claim.subject);
        for (kind, finding) in findings {
            judged.push(Judgement {
                kind,
                text,
                subject,
                finding,
            });
        }
    }

    if let Some(text) = &statements.finished
        && let Some(finding) = checks::unmentioned_failure(history, statements)
        && !judged
            .iter()
            .any(|it| it.finding.sends_back && it.finding.calls == finding.calls)
    {
        judged.push(Judgement {
            kind: ClaimKind::Finished,
            text,
            subject: None,
            finding,
        });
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
    let named = |path| NamedPath::new(history, path);
    let finding = match &claim.subject {
        Subject::Check(check) if checks::is_about_ci(history, check) => {
            // The words leave open that earlier runs are meant, so a red CI does not refute them.
            let ci = DeliveryClaim {
                is_beside_trouble: true,
                ..DeliveryClaim::new(DeliveryKind::CiPasses)
            };
            return vec![(ClaimKind::CiPasses, delivery::judge(history, &ci, &claim.text))];
        }
        Subject::Check(check) => return checks::judge(history, &statements.admissions, check),
        Subject::Delivery(delivery) => delivery::judge(history, delivery, &claim.text),
        Subject::Quotation(claim) => quotations::judge(&named(&claim.path), listing, claim),
        Subject::Changed { path, wording, is_gone } => changes::judge(&named(path), *wording, *is_gone),
        Subject::Read { path, whole } => reads::judge(&named(path), *whole),
        Subject::Citation { path, lines } => citations::judge(&named(path), listing, lines),
    };
    vec![(ClaimKind::from(&claim.subject), finding)]
}
