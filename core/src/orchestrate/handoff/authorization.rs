//! What a user authorises: one step, on the very files that it depends on.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::problem::{HandoffProblem, HandoffProblemCode};
use super::report::{HandoffKind, HandoffReport, HandoffStatus};
use super::selection::SelectionPreview;
use super::task::{FrozenTask, HandoffAction};
use crate::base::digest::Digest;
use crate::base::field::word;
use crate::base::json::{self, Value, json};
use crate::base::path::AbsPath;

/// A step that awaits the user's consent, which is given by naming its digest.
///
/// The digest covers what the step changes too, so a consent is spent once that has changed.
pub struct PendingAuthorization {
    digest: Digest,
    /// The report that shows the step to the user.
    report: HandoffReport,
}

/// The proof that the user has consented. Only [`PendingAuthorization::authorize`] makes one.
pub struct Authorized(());

impl PendingAuthorization {
    /// To run the task's action. `programs` has the digests of its program, and of the files that its arguments name.
    pub fn for_action(frozen: &FrozenTask, action: &HandoffAction, programs: &BTreeMap<AbsPath, Digest>) -> Self {
        let depends_on = |path: &str| action.may_change(path) || frozen.task.has_document(path);
        let digest = digest_of_step(HandoffKind::Act, frozen, json::to_value(programs), depends_on);
        Self::new(HandoffKind::Act, &frozen.root, digest)
    }

    /// To record a new selection. Nobody can authorise one of which a part is not known: the error is then the report.
    pub fn for_selection(frozen: &FrozenTask, preview: &SelectionPreview) -> Result<Self, Box<HandoffReport>> {
        let problems = preview.unknown_companions(frozen);
        if !problems.is_empty() {
            let mut report = HandoffReport::new(HandoffKind::Reselect, &frozen.root, HandoffStatus::Failed);
            report.problems = problems;
            report.preview = Some(preview.clone());
            return Err(Box::new(report));
        }

        let dependencies = preview.dependencies(&frozen.task);
        let depends_on = |path: &str| dependencies.contains(path);
        let digest = digest_of_step(HandoffKind::Reselect, frozen, json::to_value(preview), depends_on);

        let mut pending = Self::new(HandoffKind::Reselect, &frozen.root, digest);
        pending.report.preview = Some(preview.clone());
        Ok(pending)
    }

    /// To deliver `answer` in place of the one in the round whose report has that digest.
    pub(super) fn for_correction(root: &AbsPath, report: Digest, answer: &str, differences: String) -> Self {
        let digest = Digest::of_json(&json!({"handoff": HandoffKind::Correct, "report": report, "answer": answer}));
        let mut pending = Self::new(HandoffKind::Correct, root, digest);
        pending.report.differences = Some(differences);
        pending
    }

    /// Accepts the digest that the user has `given`. Otherwise the error is the report that asks for the right one.
    pub fn authorize(&self, given: Option<Digest>) -> Result<Authorized, Box<HandoffReport>> {
        if given == Some(self.digest) {
            return Ok(Authorized(()));
        }
        let mut report = self.report();
        if given.is_some() {
            report.problems.push(HandoffProblem::new(
                HandoffProblemCode::AuthorizationStale,
                "that digest is not of this task and its files as they are now; look at them again",
            ));
        }
        Err(Box::new(report))
    }

    /// The report of the step before it is taken.
    pub fn report(&self) -> HandoffReport {
        self.report.clone()
    }

    /// The name of the folder for the attempt at this step. One consent gives one attempt.
    pub fn attempt_folder(&self) -> String {
        format!("{}-{:.12}", word(&self.report.handoff), self.digest.hex())
    }

    /// The name of the folder for a report that only shows this step.
    pub fn preview_folder(&self) -> String {
        format!("preview-{:.12}", self.digest.hex())
    }

    fn new(kind: HandoffKind, root: &AbsPath, digest: Digest) -> Self {
        let mut report = HandoffReport::new(kind, root, HandoffStatus::AwaitingAuthorization);
        report.authorization = Some(digest);
        Self { digest, report }
    }
}

/// The digest of a step, of its task, and of the files of the project that it `depends_on`.
fn digest_of_step(kind: HandoffKind, frozen: &FrozenTask, step: Value, depends_on: impl Fn(&str) -> bool) -> Digest {
    let FrozenTask { task, root, inventory } = frozen;
    let files: IndexMap<_, _> = inventory.iter().filter(|(path, _)| depends_on(path)).collect();
    Digest::of_json(&json!({"handoff": kind, "project": root, "task": task, "deed": step, "files": files}))
}
