//! The verdict on a claim that the work was committed, pushed or the like.

mod commits;
mod forge;
mod pushes;
mod record;

use crate::audit::claims::{DeliveryClaim, DeliveryKind};
use crate::audit::history::History;
use crate::audit::judge::unless_damaged;
use crate::audit::verdict::{ClaimFinding, ClaimVerdict};
use record::Record;

/// What the trace shows of a claim, as of the end of the answer's turn.
pub fn judge(history: &History<'_>, claim: &DeliveryClaim) -> ClaimFinding {
    let record = Record { history, claim };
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
