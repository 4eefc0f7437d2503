//! The stages of Evidence that another program may have written.

use serde::Deserialize;

use super::stages::{HasOutcome, Staged, confirm_passed};
use crate::base::error::Invalid;
use crate::base::json::{self, Value, json};
use crate::protocol::check::StageResult;
use crate::protocol::profile::Stage;
use crate::protocol::review::{Review, ReviewFinding, ReviewVerdict};

/// The stages of Evidence that a ledger stores, which may have any shape.
///
/// Only two shapes decide anything: a stage as a verifier writes it, and the protocol's short form, which is
/// `{"passed": true}` for checks and `{"verdict": "pass"}` for a review.
#[derive(Deserialize)]
pub struct AnyStages {
    smoke_l0: Value,
    l1_review: Value,
    final_l0: Value,
}

impl AnyStages {
    /// Whether the review took place, whatever its verdict.
    pub fn was_reviewed(&self) -> bool {
        self.l1_review.get("status").is_none_or(|status| status != "not_run")
    }

    /// Each stage with its key.
    pub fn all(&self) -> [(&'static str, &Value); 3] {
        [
            ("smoke_l0", &self.smoke_l0),
            ("l1_review", &self.l1_review),
            ("final_l0", &self.final_l0),
        ]
    }
}

impl HasOutcome for AnyStages {
    fn has_passed(&self, stage: Stage) -> Result<Option<bool>, Invalid> {
        let (key, json) = match stage {
            Stage::Smoke => ("stages.smoke_l0", &self.smoke_l0),
            Stage::Final => ("stages.final_l0", &self.final_l0),
        };
        for passed in [true, false] {
            if *json == json!({"passed": passed}) {
                return Ok(Some(passed));
            }
        }
        let Staged::<StageResult>(result) = json::decode(json).map_err(|problem| problem.within(key))?;
        confirm_passed(stage, result.as_ref())
    }

    fn verdict_and_findings(&self) -> Result<(Option<ReviewVerdict>, Vec<ReviewFinding>), Invalid> {
        if self.l1_review == json!({"verdict": "pass"}) {
            return Ok((Some(ReviewVerdict::NoDefectFound), Vec::new()));
        }
        let Staged::<Review>(review) =
            json::decode(&self.l1_review).map_err(|problem| problem.within("stages.l1_review"))?;
        match review {
            Some(review) => Ok((Some(review.verdict), review.findings)),
            None => Ok((None, Vec::new())),
        }
    }
}
