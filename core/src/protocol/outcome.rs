//! The one way from checks and a review to an outcome.

use crate::protocol::profile::Lens;
use crate::protocol::review::{ReviewFinding, ReviewVerdict};

crate::words! {
    /// The verdict of a verification.
    pub enum Outcome { Pass, Fail, Undecidable, BlockedSafety }
}

impl Outcome {
    /// The outcome that checks and a review give, or `None` if they decide nothing yet.
    ///
    /// `stages` says of each stage of checks whether it passed, and has `None` for one that has not run.
    pub fn decide(stages: &[Option<bool>], verdict: Option<ReviewVerdict>, findings: &[ReviewFinding]) -> Option<Self> {
        if findings.iter().any(|finding| finding.class == Lens::Safety) {
            return Some(Self::BlockedSafety);
        }
        if verdict == Some(ReviewVerdict::Undecidable) {
            return Some(Self::Undecidable);
        }

        let review_failed = verdict == Some(ReviewVerdict::Fail) || !findings.is_empty();
        let a_stage_failed = stages.contains(&Some(false));
        if review_failed || a_stage_failed {
            return Some(Self::Fail);
        }

        let everything_ran = verdict.is_some() && !stages.contains(&None);
        everything_ran.then_some(Self::Pass)
    }
}

#[cfg(test)]
mod tests {
    use ReviewVerdict::NoDefectFound;

    use super::*;
    use crate::base::json::decode;
    use crate::protocol::samples;

    const PASSED: Option<bool> = Some(true);
    const FAILED: Option<bool> = Some(false);
    const NOT_RUN: Option<bool> = None;

    /// The outcome after a review whose findings are of these classes.
    fn decide(stages: &[Option<bool>], verdict: Option<ReviewVerdict>, classes: &[&str]) -> Option<Outcome> {
        let finding = |class: &&str| decode(&samples::finding(class)).unwrap();
        let findings: Vec<ReviewFinding> = classes.iter().map(finding).collect();
        Outcome::decide(stages, verdict, &findings)
    }

    #[test]
    fn safety_outranks_doubt_and_doubt_outranks_failure() {
        let clean = Some(NoDefectFound);
        let fail = Some(ReviewVerdict::Fail);
        let unsure = Some(ReviewVerdict::Undecidable);
        for (stages, verdict, classes, expected) in [
            ([NOT_RUN, NOT_RUN], None, &[][..], None),
            ([PASSED, PASSED], None, &[], None),
            ([PASSED, NOT_RUN], clean, &[], None),
            ([PASSED, PASSED], clean, &[], Some(Outcome::Pass)),
            ([FAILED, NOT_RUN], None, &[], Some(Outcome::Fail)),
            ([PASSED, FAILED], clean, &[], Some(Outcome::Fail)),
            ([PASSED, NOT_RUN], fail, &[], Some(Outcome::Fail)),
            ([PASSED, PASSED], clean, &["scope"], Some(Outcome::Fail)),
            ([FAILED, NOT_RUN], unsure, &["scope"], Some(Outcome::Undecidable)),
            (
                [PASSED, PASSED],
                unsure,
                &["scope", "safety"],
                Some(Outcome::BlockedSafety),
            ),
            ([FAILED, NOT_RUN], fail, &["safety"], Some(Outcome::BlockedSafety)),
        ] {
            assert_eq!(
                decide(&stages, verdict, classes),
                expected,
                "{stages:?} {verdict:?} {classes:?}"
            );
        }
    }

    #[test]
    fn a_pass_needs_every_stage_and_a_clean_review() {
        let states = [NOT_RUN, FAILED, PASSED];
        let verdicts = [
            None,
            Some(ReviewVerdict::Fail),
            Some(ReviewVerdict::Undecidable),
            Some(NoDefectFound),
        ];
        let mut passes = Vec::new();
        for stages in states.into_iter().flat_map(|smoke| states.map(|last| [smoke, last])) {
            for verdict in verdicts {
                for classes in [&[][..], &["scope"]] {
                    if decide(&stages, verdict, classes) == Some(Outcome::Pass) {
                        passes.push((stages, verdict, classes.len()));
                    }
                }
            }
        }
        assert_eq!(passes, [([PASSED, PASSED], Some(NoDefectFound), 0)]);
    }
}
