//! How a handoff ended.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::{Preview, Round, SessionRecord};
use crate::base::digest::{Digest, Seal};
use crate::base::error::Invalid;
use crate::base::field::{Version, word};
use crate::base::json::{self, Value};
use crate::base::path::AbsPath;
use crate::base::terminal::some_of;
use crate::scope::review::Issue;
use crate::scope::{IssueCode, ReadCoverage};
use crate::trace::{ProjectPath, Trace};

pub(super) const SEAL: Seal = Seal("report_digest");

/// How a handoff ended. It is never a person's approval.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Handoff Report v1")
)]
pub struct HandoffReport {
    pub schema_version: Version<1>,
    pub handoff: HandoffKind,
    pub project: AbsPath,
    pub status: HandoffStatus,
    pub problems: Vec<HandoffProblem>,
    /// Where the trace, the checks and this report are kept, if anything is.
    pub folder: Option<AbsPath>,
    pub session_id: Option<String>,
    /// For `review` and `recheck`.
    pub review: Option<Round>,
    /// For `correct`, `act` and `reselect`: the digest that authorises it.
    pub authorization: Option<Digest>,
    /// For `correct`: a diff from the reviewer's answer to the corrected one.
    pub differences: Option<String>,
    /// For `reselect`.
    pub preview: Option<Preview>,
    /// The paths that the action or the new selection changed.
    pub changed: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "HandoffProblem")
)]
pub struct HandoffProblem {
    /// A failure of the trace checks, or one of the handoff's own.
    pub code: String,
    pub detail: String,
}

crate::words! {
    in "kebab-case":

    #[cfg_attr(feature = "schema", schemars(rename = "HandoffKind"))]
    pub enum HandoffKind { Review, Recheck, Correct, Act, Reselect }

    /// `passed` is about the session's evidence: a review that passes can have findings.
    #[cfg_attr(feature = "schema", schemars(rename = "HandoffStatus"))]
    pub enum HandoffStatus { Passed, Failed, NeedsHumanReview, AwaitingAgent, AwaitingAuthorization }
}

crate::words! {
    pub enum HandoffProblemCode {
        ProcessFailed, SessionNotFresh, ReferenceOutsideTask, EarlierFindingMismatch, RoundsExhausted,
        UnexpectedChange, InputChanged, AuthorizationStale, CompanionUnknown, ActionFailed, ReadbackMismatch,
    }
}

impl HandoffReport {
    pub fn new(handoff: HandoffKind, project: &AbsPath, status: HandoffStatus) -> Self {
        Self {
            schema_version: Version,
            handoff,
            project: project.clone(),
            status,
            problems: Vec::new(),
            folder: None,
            session_id: None,
            review: None,
            authorization: None,
            differences: None,
            preview: None,
            changed: Vec::new(),
        }
    }

    /// It passes only if there is no problem.
    pub fn ending_with(self, problems: Vec<HandoffProblem>) -> Self {
        Self {
            status: if problems.is_empty() {
                HandoffStatus::Passed
            } else {
                HandoffStatus::Failed
            },
            problems,
            ..self
        }
    }

    /// With its `report_digest`, so that a recheck can tell if it was edited.
    pub fn sealed(&self) -> Value {
        SEAL.applied(json::to_value(self))
    }
}

impl HandoffProblem {
    pub fn new(fault: HandoffProblemCode, detail: impl ToString) -> Self {
        Self {
            code: word(&fault),
            detail: detail.to_string(),
        }
    }

    /// A trace that cannot be judged. If the agent's process failed, that is the better explanation.
    pub(super) fn of_unusable(session: &SessionRecord<'_>, why: Invalid) -> Self {
        let unusable = || Self {
            code: word(&IssueCode::InvalidOrUnsupportedEvidence),
            detail: why.to_string(),
        };
        session.failure.map_or_else(unusable, |failure| {
            Self::new(HandoffProblemCode::ProcessFailed, failure)
        })
    }

    /// A failure of a trace check, with the paths that it is about.
    pub(super) fn of_trace(code: IssueCode, reads: &[ReadCoverage], forbidden: &[ProjectPath]) -> Self {
        let is_meant = |read: &&ReadCoverage| match code {
            IssueCode::RequiredReadMissing => !read.successful_read,
            IssueCode::RequiredReadIncomplete => read.successful_read && !read.full_read,
            IssueCode::ReadContentMismatch => read.has_mismatch,
            _ => false,
        };
        let seen = forbidden.iter().filter(|_| code == IssueCode::ForbiddenSourceRead);
        let paths = reads.iter().filter(is_meant).map(|read| &read.path).chain(seen);
        Self {
            code: word(&code),
            detail: some_of(paths.map(|path| &**path)),
        }
    }

    pub(super) fn of_issue(Issue { code, detail }: &Issue) -> Self {
        Self {
            code: word(code),
            detail: detail.clone(),
        }
    }

    /// What is wrong with a session whatever it was for: its process, its id, and a project that it left changed.
    pub(super) fn of_session(failure: Option<&str>, trace: &Trace, earlier: &[String], changed: &[&str]) -> Vec<Self> {
        let stale = match trace.session_id.as_ref().filter(|id| !id.is_empty()) {
            Some(id) => earlier
                .contains(id)
                .then(|| format!("{id} is the session of an earlier round")),
            None => Some("the trace names no session".to_owned()),
        };
        let failed = failure.map(|failure| Self::new(HandoffProblemCode::ProcessFailed, failure));
        let stale = stale.map(|detail| Self::new(HandoffProblemCode::SessionNotFresh, detail));
        [failed, stale, Self::of_changes(changed, "while the agent ran")]
            .into_iter()
            .flatten()
            .collect()
    }

    pub(super) fn of_changes(paths: impl IntoIterator<Item: Display>, circumstance: &str) -> Option<Self> {
        let mut paths = paths.into_iter().peekable();
        paths.peek()?;
        Some(Self::new(
            HandoffProblemCode::UnexpectedChange,
            format!("changed {}, {circumstance}", some_of(paths)),
        ))
    }
}
