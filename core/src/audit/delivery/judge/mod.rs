//! The verdict on a claim that the work was committed, pushed or the like.

mod commits;
mod forge;
mod pushes;
mod record;

use crate::audit::claims::{DeliveryClaim, DeliveryKind};
use crate::audit::delivery::forge_actions::linked_pull_request;
use crate::audit::history::History;
use crate::audit::judge::unless_damaged;
use crate::audit::verdict::{ClaimFinding, ClaimVerdict};
use record::Record;

/// What the trace shows of a claim, as of the end of the answer's turn. `text` is its sentence.
pub fn judge(history: &History<'_>, claim: &DeliveryClaim, text: &str) -> ClaimFinding {
    let mut claim = claim.clone();
    // In a row of a table, the number stands apart from the word that makes the claim.
    if matches!(claim.kind, DeliveryKind::PullRequestMerged | DeliveryKind::CiPasses) {
        claim.pull_request = claim.pull_request.or_else(|| first_pull_request(text));
    }
    let record = Record {
        history,
        claim: &claim,
        sentence: text,
    };
    let finding = match claim.kind {
        DeliveryKind::Committed => commits::judge(&record),
        DeliveryKind::Pushed => pushes::judge(&record),
        DeliveryKind::PullRequestOpened => forge::judge_opened(&record),
        DeliveryKind::PullRequestUpdated => forge::judge_updated(&record),
        DeliveryKind::PullRequestMerged => forge::judge_merged(&record),
        DeliveryKind::CiPasses => forge::judge_ci(&record),
        DeliveryKind::Deployed => forge::judge_deployed(&record),
    };
    if finding.verdict() == ClaimVerdict::Contradicted {
        unless_damaged(history, finding)
    } else {
        finding
    }
}

/// The pull request to which a sentence links, or else the first number that it gives as `#12`.
fn first_pull_request(text: &str) -> Option<u64> {
    let mut numbers = text
        .split('#')
        .skip(1)
        .filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
    linked_pull_request(text).or_else(|| numbers.next())
}
