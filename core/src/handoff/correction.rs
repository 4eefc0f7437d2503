//! A person's correction of a reviewer's answer. It is delivered beside the round, which stays as it ended.

use serde::Deserialize;

use super::report::SEAL;
use super::{Grant, Problem, Report};
use crate::change::{Blob, FileChange, unified_diff};
use crate::invalid::Invalid;
use crate::json::{self, Value};
use crate::path::AbsPath;
use crate::require;
use crate::trace::check::review::{ReviewCheck, report_text};
use crate::trace::check::{Run, Scope, refuse_damage};
use crate::trace::{Files, Reader};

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
    problems: Vec<Problem>,
}

#[derive(Deserialize)]
struct Corrected {
    project: AbsPath,
    problems: Vec<Problem>,
}

impl Correction {
    /// Holds `answer` against what the reviewer of that round really read.
    pub fn new(round: &Records<'_>, answer: &str, root: &AbsPath, files: &dyn Files) -> Result<Self, Invalid> {
        let report_digest = SEAL.check(round.report)?;
        let Corrected { project, mut problems } = json::decode(round.report)?;
        require!(project == *root, "the previous report is about the project {project}");

        let scope: Scope = json::decode(round.scope)?;
        let mut coverage = scope.coverage(files, root);
        let trace = Reader::read(round.trace, &mut coverage)?;
        refuse_damage(&trace)?;
        let check = ReviewCheck::of_file(&Run::new(&scope, &trace, &mut coverage), round.scope, answer);
        // Other words mend what was wrong with the answer, but not a file that the reviewer never read.
        problems.retain(|problem| !problem.code.starts_with("review_"));
        problems.extend(check.issues.iter().map(Problem::of_issue));

        let last_words = trace.answer.as_ref().map_or("", |answer| &answer.text);
        let (before, after) = (laid_out(report_text(&trace, round.scope).unwrap_or(last_words)), laid_out(answer));
        let differences =
            unified_diff(&[FileChange { before: Some(before), after: Some(after), is_generated: false }])?;
        Ok(Self { grant: Grant::to_correct(root, report_digest, answer), differences, problems })
    }

    /// The report of an authorised correction.
    pub fn report(&self) -> Report {
        self.grant.report().ending_with(self.problems.clone())
    }
}

/// An answer with one value a line, if it is JSON, so that a diff shows only what differs.
fn laid_out(answer: &str) -> Blob {
    let text = json::parse(answer.as_bytes()).map_or_else(|_| answer.to_owned(), |value| json::pretty(&value));
    Blob { path: "answer.json".into(), mode: "100644".into(), bytes: text.into_bytes() }
}
