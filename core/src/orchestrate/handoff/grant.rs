//! What a user authorises: one deed, on the very files that it depends on.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use indexmap::IndexMap;

use super::{
    Document, HandoffAction, HandoffKind, HandoffProblem, HandoffProblemCode, HandoffReport, HandoffStatus,
    HandoffTask, Preview,
};
use crate::base::digest::Digest;
use crate::base::json::{self, Value, json};
use crate::base::path::AbsPath;
use crate::scope::inventory::Entries;

/// A deed that can be authorised. Its digest covers what the deed changes too, so it is spent once that has changed.
pub struct Grant {
    handoff: HandoffKind,
    project: AbsPath,
    pub digest: Digest,
}

/// Only [`Grant::authorize`] makes one.
pub struct Authorized(());

impl Grant {
    /// `programs` are the digests of the program, and of the files that its arguments name.
    pub fn to_act(
        task: &HandoffTask,
        action: &HandoffAction,
        root: &AbsPath,
        files: &Entries,
        programs: &BTreeMap<AbsPath, Digest>,
    ) -> Self {
        let matters = |path: &str| action.may_change(path) || task.has_document(path);
        Self::new(HandoffKind::Act, task, root, json::to_value(programs), files, &matters)
    }

    pub fn to_reselect(
        task: &HandoffTask,
        preview: &Preview,
        root: &AbsPath,
        files: &Entries,
        documents: &BTreeSet<&Document>,
    ) -> Self {
        let paths: HashSet<_> = documents.iter().map(|it| &***it).chain(preview.paths()).collect();
        Self::new(
            HandoffKind::Reselect,
            task,
            root,
            json::to_value(preview),
            files,
            &|path| paths.contains(path),
        )
    }

    /// To deliver `answer` in place of the one in the round that has this report.
    pub fn to_correct(root: &AbsPath, report: Digest, answer: &str) -> Self {
        let digest = Digest::of_json(&json!({"handoff": HandoffKind::Correct, "report": report, "answer": answer}));
        Self {
            handoff: HandoffKind::Correct,
            project: root.clone(),
            digest,
        }
    }

    fn new(
        handoff: HandoffKind,
        task: &HandoffTask,
        root: &AbsPath,
        deed: Value,
        files: &Entries,
        matters: &dyn Fn(&str) -> bool,
    ) -> Self {
        let files: IndexMap<_, _> = files.iter().filter(|(path, _)| matters(path)).collect();
        let digest =
            Digest::of_json(&json!({"handoff": handoff, "project": root, "task": task, "deed": deed, "files": files}));
        Self {
            handoff,
            project: root.clone(),
            digest,
        }
    }

    /// Or else the report that asks for the right digest.
    pub fn authorize(&self, given: Option<Digest>) -> Result<Authorized, Box<HandoffReport>> {
        if given == Some(self.digest) {
            return Ok(Authorized(()));
        }
        let stale = "that digest is not of this task and its files as they are now; look at them again";
        let problems = given
            .map(|_| HandoffProblem::new(HandoffProblemCode::AuthorizationStale, stale))
            .into_iter()
            .collect();
        Err(Box::new(HandoffReport {
            problems,
            ..self.report()
        }))
    }

    pub fn report(&self) -> HandoffReport {
        HandoffReport {
            authorization: Some(self.digest),
            ..HandoffReport::new(self.handoff, &self.project, HandoffStatus::AwaitingAuthorization)
        }
    }
}
