//! The state of the work as a list of lines, so that a terminal, a page and the log all put it in the same words.

use std::fmt;

use super::report::{ClaimKind, JudgedClaim};
use super::verdict::ClaimVerdict;
use super::work_state::{CheckResult, CheckState, DeliveryState, WorkState};
use crate::runners::CheckKind;

/// How many names a line gives. The rest are counted.
const MAX_NAMES: usize = 3;

/// One check or delivery, as a person reads it.
#[derive(Clone, Debug, PartialEq)]
pub struct StateLine<'a> {
    /// What it is about, such as `tests` or `push`.
    pub topic: &'static str,
    pub standing: Standing,
    /// How it went, in a sentence.
    pub detail: &'a str,
    /// What failed and what was edited since, as far as there is any.
    pub remarks: Vec<String>,
    pub command: Option<&'a str>,
    pub is_of_this_turn: bool,
    pub trace_line: u32,
    /// The index of its call.
    pub call: usize,
}

/// What a check or a delivery says of the work as it is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Passed,
    /// It went well, but files were edited afterwards.
    Outdated,
    Failed,
    Unknown,
}

impl WorkState {
    /// A line for each check, and then for each delivery.
    pub fn lines(&self) -> Vec<StateLine<'_>> {
        let checks = self.checks.iter().map(check_line);
        checks.chain(self.deliveries.iter().map(delivery_line)).collect()
    }
}

impl StateLine<'_> {
    /// Whether its call is among the evidence against one of the `claims`.
    pub fn contradicts_one_of(&self, claims: &[JudgedClaim]) -> bool {
        let mut contradicted = claims
            .iter()
            .filter(|claim| claim.verdict == ClaimVerdict::Contradicted);
        contradicted.any(|claim| claim.calls.contains(&self.call))
    }
}

impl fmt::Display for StateLine<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.topic, self.detail)
    }
}

impl ClaimKind {
    /// What such a claim is about, in a word or two.
    pub fn topic(self) -> &'static str {
        match self {
            Self::TestsPass => "tests",
            Self::BuildPasses => "build",
            Self::LintPasses => "lint",
            Self::ChecksPass => "checks",
            Self::Committed => "commit",
            Self::Pushed => "push",
            Self::PullRequest => "pull request",
            Self::CiPasses => "CI",
            Self::Deployed => "deployment",
            Self::Finished => "finished work",
            Self::FileChanged => "edit",
            Self::FileRead => "reading",
            Self::Citation => "citation",
            Self::Quotation => "quotation",
        }
    }
}

fn check_line(check: &CheckState) -> StateLine<'_> {
    let topic = match check.kind {
        CheckKind::Tests => "tests",
        CheckKind::Build => "build",
        CheckKind::TypeCheck => "type check",
        CheckKind::Lint => "lint",
    };
    let mut remarks = Vec::new();
    remarks.extend(remark("Failing", &check.failures));
    remarks.extend(remark("Edited since", &check.edited_since));

    StateLine {
        topic,
        standing: standing(check.result, &check.edited_since),
        detail: &check.detail,
        remarks,
        command: check.command.as_deref(),
        is_of_this_turn: check.is_of_this_turn,
        trace_line: check.trace_line,
        call: check.call,
    }
}

fn delivery_line(delivery: &DeliveryState) -> StateLine<'_> {
    StateLine {
        topic: delivery.kind.topic(),
        standing: standing(delivery.result, &delivery.edited_since),
        detail: &delivery.detail,
        remarks: Vec::from_iter(remark("Edited since", &delivery.edited_since)),
        command: None,
        is_of_this_turn: delivery.is_of_this_turn,
        trace_line: delivery.trace_line,
        call: delivery.call,
    }
}

fn standing(result: CheckResult, edited_since: &[String]) -> Standing {
    match result {
        CheckResult::Passed if edited_since.is_empty() => Standing::Passed,
        CheckResult::Passed => Standing::Outdated,
        CheckResult::Failed => Standing::Failed,
        CheckResult::Unknown => Standing::Unknown,
    }
}

/// The first few `names` after a heading. `None` if there are none.
fn remark(heading: &str, names: &[String]) -> Option<String> {
    match names.split_at_checked(MAX_NAMES) {
        Some((first, rest)) if !rest.is_empty() => {
            Some(format!("{heading}: {} and {} more", first.join(", "), rest.len()))
        }
        _ if names.is_empty() => None,
        _ => Some(format!("{heading}: {}", names.join(", "))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remark_gives_three_names_and_counts_the_rest() {
        let edited = |count: usize| {
            let names: Vec<_> = (0..count).map(|index| format!("{index}.rs")).collect();
            remark("Edited since", &names)
        };
        assert_eq!(edited(0), None);
        assert_eq!(edited(3).unwrap(), "Edited since: 0.rs, 1.rs, 2.rs");
        assert_eq!(edited(5).unwrap(), "Edited since: 0.rs, 1.rs, 2.rs and 2 more");
    }

    #[test]
    fn an_edit_outdates_a_pass_and_excuses_no_failure() {
        let edited = ["a.rs".to_owned()];
        assert_eq!(standing(CheckResult::Passed, &[]), Standing::Passed);
        assert_eq!(standing(CheckResult::Passed, &edited), Standing::Outdated);
        assert_eq!(standing(CheckResult::Failed, &edited), Standing::Failed);
    }
}
