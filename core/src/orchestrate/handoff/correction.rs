//! A person's correction of a reviewer's answer. It is delivered beside the round, which stays as it ended.

use serde::Deserialize;

use super::answer::HandoffAnswer;
use super::report::SEAL;
use super::{Grant, HandoffProblem, HandoffProblemCode, HandoffReport, Round};
use crate::base::error::Invalid;
use crate::base::field::word;
use crate::base::json::{self, Value};
use crate::base::path::AbsPath;
use crate::scope::review::{ReviewCheck, report_text};
use crate::scope::{ReadScope, TracedRun, refuse_damage};
use crate::trace::{ProjectFiles, Reader};
use crate::verify::change::{Blob, FileChange, unified_diff};
use crate::{invalid, require};

/// What a round left in its folder.
pub struct Records<'a> {
    pub report: &'a Value,
    pub scope: &'a Value,
    pub trace: &'a [u8],
}

pub struct Correction {
    pub grant: Grant,
    /// From the reviewer's answer to the corrected one, as a unified diff.
    pub differences: String,
    problems: Vec<HandoffProblem>,
}

#[derive(Deserialize)]
struct Corrected {
    project: AbsPath,
    problems: Vec<HandoffProblem>,
    review: Option<Round>,
}

impl Correction {
    /// Holds `answer` against what the reviewer of that round really read.
    pub fn new(round: &Records<'_>, answer: &str, root: &AbsPath, files: &dyn ProjectFiles) -> Result<Self, Invalid> {
        let report_digest = SEAL.check(round.report)?;
        let Corrected {
            project,
            mut problems,
            review,
        } = json::decode(round.report)?;
        require!(project == *root, "the previous report is about the project {project}");
        let mut review = review.ok_or_else(|| invalid!("the previous report is not that of a review"))?;
        // Those of a first round are its own, and no earlier ones.
        review.findings.retain(|_| review.number > 1);

        let scope: ReadScope = json::decode(round.scope)?;
        let mut coverage = scope.coverage(files, root);
        let trace = Reader::read(round.trace, &mut coverage)?;
        refuse_damage(&trace)?;
        let run = TracedRun::new(&scope, &trace, &mut coverage);
        let check = ReviewCheck::of_file(&run, round.scope, answer);
        // Other words mend what was wrong with the answer, but not a file that the reviewer never read.
        problems.retain(|problem| !is_of_the_answer(problem));
        problems.extend(check.issues.iter().map(HandoffProblem::of_issue));
        if check.passed {
            problems.extend(HandoffAnswer::parse(answer, run.project())?.problems(&review, &scope));
        }

        let last_words = trace.answer.as_ref().map_or("", |answer| &answer.text);
        let (before, after) = (
            laid_out(report_text(&trace, round.scope).unwrap_or(last_words)),
            laid_out(answer),
        );
        let differences = unified_diff(&[FileChange {
            before: Some(before),
            after: Some(after),
            is_generated: false,
        }])?;
        Ok(Self {
            grant: Grant::to_correct(root, report_digest, answer),
            differences,
            problems,
        })
    }

    /// The report of an authorised correction.
    pub fn report(&self) -> HandoffReport {
        self.grant.report().ending_with(self.problems.clone())
    }
}

fn is_of_the_answer(HandoffProblem { code, .. }: &HandoffProblem) -> bool {
    code.starts_with("review_")
        || [
            HandoffProblemCode::ReferenceOutsideTask,
            HandoffProblemCode::EarlierFindingMismatch,
        ]
        .iter()
        .any(|fault| word(fault) == *code)
}

/// An answer with one value a line, if it is JSON, so that a diff shows only what differs.
fn laid_out(answer: &str) -> Blob {
    let text = json::parse(answer.as_bytes()).map_or_else(|_| answer.to_owned(), |value| json::pretty(&value));
    Blob {
        path: "answer.json".into(),
        mode: "100644".into(),
        bytes: text.into_bytes(),
    }
}
