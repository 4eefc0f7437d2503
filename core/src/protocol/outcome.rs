//! The one way from checks and a review to an outcome.

use crate::protocol::profile::Lens;
use crate::protocol::review::{ReviewFinding, ReviewVerdict};

crate::words! {
    pub enum Outcome { Pass, Fail, Undecidable, BlockedSafety }
}

impl Outcome {
    /// `stages` says of each stage of checks whether it passed, if it ran. `None` means that nothing is decided yet.
    pub fn decide(stages: &[Option<bool>], verdict: Option<ReviewVerdict>, findings: &[ReviewFinding]) -> Option<Self> {
        if findings.iter().any(|finding| finding.class == Lens::Safety) {
            Some(Self::BlockedSafety)
        } else if verdict == Some(ReviewVerdict::Undecidable) {
            Some(Self::Undecidable)
        } else if verdict == Some(ReviewVerdict::Fail) || !findings.is_empty() || stages.contains(&Some(false)) {
            Some(Self::Fail)
        } else {
            (verdict.is_some() && !stages.contains(&None)).then_some(Self::Pass)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::{decode, json};

    fn finding(class: &str) -> ReviewFinding {
        decode(&json!({"contract_item_id": "a", "class": class, "evidence": "e", "expected": "x", "actual": "y"}))
            .unwrap()
    }

    #[test]
    fn a_pass_needs_every_stage_and_a_clean_review() {
        let states = [None, Some(false), Some(true)];
        let verdicts = [
            None,
            Some(ReviewVerdict::Fail),
            Some(ReviewVerdict::Undecidable),
            Some(ReviewVerdict::NoDefectFound),
        ];
        let mut passes = Vec::new();
        for stages in states.into_iter().flat_map(|smoke| states.map(|last| [smoke, last])) {
            for (verdict, findings) in verdicts
                .into_iter()
                .flat_map(|it| [(it, vec![]), (it, vec![finding("scope")])])
            {
                if Outcome::decide(&stages, verdict, &findings) == Some(Outcome::Pass) {
                    passes.push((stages, verdict, findings.len()));
                }
            }
        }
        assert_eq!(passes, [([Some(true); 2], Some(ReviewVerdict::NoDefectFound), 0)]);
    }

    #[test]
    fn safety_outranks_the_verdict() {
        let findings = [finding("functional"), finding("safety")];
        assert_eq!(
            Outcome::decide(&[Some(true)], Some(ReviewVerdict::Undecidable), &findings),
            Some(Outcome::BlockedSafety)
        );
    }
}
