//! A person's correction of a reviewer's answer. It is delivered beside the round, which stays as it ended.

use serde::Deserialize;

use super::answer::HandoffAnswer;
use super::authorization::{Authorized, PendingAuthorization};
use super::problem::HandoffProblem;
use super::records::ANSWER_FILE;
use super::report::{HandoffReport, SEAL};
use super::round::HandoffRound;
use crate::base::error::Invalid;
use crate::base::json::{self, Value};
use crate::base::path::AbsPath;
use crate::scope::review::{ReviewCheck, report_text};
use crate::scope::{ReadScope, TracedRun, refuse_damage};
use crate::trace::{ProjectFiles, Reader};
use crate::verify::change::{Blob, FileChange, unified_diff};
use crate::{invalid, require};

/// A corrected answer that has been checked, and awaits the user's consent.
pub struct Correction {
    pub authorization: PendingAuthorization,
    problems: Vec<HandoffProblem>,
}

/// What a round left in its folder.
pub struct RoundRecords {
    pub report: Value,
    pub scope: Value,
    pub trace: Vec<u8>,
}

/// What a correction needs of the report of its round.
#[derive(Deserialize)]
struct RoundReport {
    project: AbsPath,
    problems: Vec<HandoffProblem>,
    review: Option<HandoffRound>,
}

impl Correction {
    /// Holds `answer` against what the reviewer of that round really read.
    pub fn new(
        records: &RoundRecords,
        answer: &str,
        root: &AbsPath,
        files: &dyn ProjectFiles,
    ) -> Result<Self, Invalid> {
        let report_digest = SEAL.check(&records.report)?;
        let report: RoundReport = json::decode(&records.report)?;
        require!(
            report.project == *root,
            "the previous report is about the project {}",
            report.project
        );
        let mut round = report
            .review
            .ok_or_else(|| invalid!("the previous report is not that of a review"))?;
        if round.number <= 1 {
            // The findings of a first round are its own, so there are no earlier ones to answer.
            round.findings.clear();
        }

        let scope: ReadScope = json::decode(&records.scope)?;
        let mut coverage = scope.coverage(files, root);
        let trace = Reader::read(&records.trace, &mut coverage)?;
        refuse_damage(&trace)?;
        let run = TracedRun::new(&scope, &trace, &mut coverage);
        let check = ReviewCheck::from_corrected(&run, &records.scope, answer);

        // Other words mend what was wrong with the answer, but not a file that the reviewer never read.
        let mut problems = report.problems;
        problems.retain(|problem| !problem.is_about_the_answer());
        problems.extend(check.issues.iter().map(HandoffProblem::from_issue));
        if check.passed {
            problems.extend(HandoffAnswer::parse(answer, run.project())?.problems(&round, &scope));
        }

        let last_message = trace.answer.as_ref().map_or("", |answer| &answer.text);
        let original = report_text(&trace, &records.scope).unwrap_or(last_message);
        let differences = diff(original, answer)?;
        Ok(Self {
            authorization: PendingAuthorization::for_correction(root, report_digest, answer, differences),
            problems,
        })
    }

    /// The report of the correction, once the user has consented to it.
    pub fn into_report(self, _: Authorized) -> HandoffReport {
        self.authorization.report().ending_with(self.problems)
    }
}

/// A unified diff from the reviewer's answer to the corrected one.
fn diff(original: &str, corrected: &str) -> Result<String, Invalid> {
    unified_diff(&[FileChange {
        before: Some(as_file(original)),
        after: Some(as_file(corrected)),
        is_generated: false,
    }])
}

/// An answer as a file. JSON gets one value a line, so that a diff shows only what differs.
fn as_file(answer: &str) -> Blob {
    let text = match json::parse(answer.as_bytes()) {
        Ok(value) => json::pretty(&value),
        Err(_) => answer.to_owned(),
    };
    Blob {
        path: ANSWER_FILE.into(),
        mode: "100644".into(),
        bytes: text.into_bytes(),
    }
}
