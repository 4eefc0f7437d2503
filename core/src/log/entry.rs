//! One entry of the log.

use serde::{Deserialize, Serialize};

use super::id::short_id;
use crate::agents::AgentName;
use crate::base::path::AbsPath;
use crate::base::redact::Redactor;
use crate::base::terminal::{one_line, printable};
use crate::base::time::Timestamp;

/// How many problems an entry lists. The rest are counted.
const MAX_PROBLEMS: usize = 5;

/// The most characters that an entry keeps of any text.
const MAX_TEXT: usize = 200;

/// A session or a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LogEntry {
    /// The short id that `agentkit view` takes, and for a session `agentkit trace audit` too.
    pub id: String,
    pub kind: EntryKind,
    /// When it ended, or else when its file was last written.
    pub time: Timestamp,
    /// The agent that held the session. Null for a run.
    pub agent: Option<AgentName>,
    /// The agent's own id of the session, or the run's id.
    pub own_id: Option<String>,
    /// The session's file, or the run's folder.
    pub path: AbsPath,
    /// The folder in which the work was done.
    pub folder: Option<String>,
    /// The Git branch that a session names last.
    pub branch: Option<String>,
    /// The commit that a run verified.
    pub commit: Option<String>,
    /// The start of a session's first prompt, or of a run's objective.
    pub prompt: Option<String>,
    pub status: EntryStatus,
    /// The claims of all the answers of a session. Null for a run, and for what could not be read.
    pub claims: Option<ClaimCounts>,
    /// The first few things that did not hold. Those of a session are in order from the newest.
    pub problems: Vec<LogProblem>,
    /// How many more there are.
    pub more_problems: usize,
}

crate::words! {
    /// Whether an entry is an agent's session, or a run of `agentkit verify`.
    pub enum EntryKind { Session, Run }

    /// For a session, the worst verdict on any of its answers. For a run, its outcome, or why it has none.
    pub enum EntryStatus {
        NoClaims, Supported, CannotTell, Contradicted,
        Pass, Fail, Undecidable, BlockedSafety, Unfinished, Aborted,
        Unreadable,
    }
}

/// How many claims got each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ClaimCounts {
    pub supported: usize,
    pub cannot_tell: usize,
    pub contradicted: usize,
}

/// Something that did not hold: a contradicted claim, a check that stands failed, or what could not be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LogProblem {
    /// What the agent said, if the problem is a claim.
    pub claim: Option<String>,
    /// What is wrong.
    pub detail: String,
    /// Whether something is shown to be false or to fail, and is not only in doubt.
    pub is_proven: bool,
}

/// Where a session or a run is stored.
pub struct EntrySource {
    /// `None` for a run.
    pub agent: Option<AgentName>,
    pub path: AbsPath,
    pub modified: Timestamp,
}

impl LogEntry {
    /// An entry that says no more than its source does.
    pub(super) fn new(source: &EntrySource, status: EntryStatus) -> Self {
        Self {
            id: short_id(&source.path),
            kind: match source.agent {
                Some(_) => EntryKind::Session,
                None => EntryKind::Run,
            },
            time: source.modified,
            agent: source.agent,
            own_id: None,
            path: source.path.clone(),
            folder: None,
            branch: None,
            commit: None,
            prompt: None,
            status,
            claims: None,
            problems: Vec::new(),
            more_problems: 0,
        }
    }

    /// The entry of a session or a run that cannot be read, for that `reason`.
    pub fn unreadable(source: &EntrySource, reason: &str) -> Self {
        // The entry has the path already, and a long one would crowd out the reason.
        let reason = reason.strip_prefix(&format!("{}: ", source.path)).unwrap_or(reason);
        let reason = reason.replace(&*source.path, "it");

        let mut entry = Self::new(source, EntryStatus::Unreadable);
        entry.add_problem(LogProblem::doubt(reason));
        entry
    }

    /// Lists a problem, or counts it if the list is full.
    pub(super) fn add_problem(&mut self, problem: LogProblem) {
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.push(problem);
        } else {
            self.more_problems += 1;
        }
    }

    /// Takes secrets and terminal escapes out of each text, and cuts it to one short line. The paths stay as they are.
    pub fn cleaned(mut self, redactor: &Redactor) -> Self {
        let clean = |text: &mut String| *text = one_line(&printable(&redactor.text(text)), MAX_TEXT);

        let texts = [&mut self.own_id, &mut self.branch, &mut self.prompt];
        texts.into_iter().flatten().for_each(clean);
        for problem in &mut self.problems {
            problem.claim.iter_mut().for_each(clean);
            clean(&mut problem.detail);
        }
        self
    }
}

impl LogProblem {
    /// Something that failed.
    pub(super) fn failure(detail: impl Into<String>) -> Self {
        Self {
            claim: None,
            detail: detail.into(),
            is_proven: true,
        }
    }

    /// Something that keeps a verdict from being sure.
    pub(super) fn doubt(detail: impl Into<String>) -> Self {
        Self {
            is_proven: false,
            ..Self::failure(detail)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unreadable(reason: &str) -> LogEntry {
        let source = EntrySource {
            agent: Some(AgentName::Codex),
            path: AbsPath::root().join("a.jsonl"),
            modified: Timestamp::from_millis(0),
        };
        LogEntry::unreadable(&source, reason)
    }

    #[test]
    fn a_secret_is_taken_out_before_a_text_is_cut() {
        let padding = "x".repeat(MAX_TEXT - 20);
        let redactor = Redactor::for_environment(&[("API_TOKEN".to_owned(), "walnut-77-".repeat(4))]);
        let entry = unreadable(&format!("{padding}\n{}", "walnut-77-".repeat(4))).cleaned(&redactor);
        assert_eq!(entry.problems, [LogProblem::doubt(format!("{padding} [REDACTED]"))]);
    }

    #[test]
    fn problems_past_the_fifth_are_counted() {
        let mut entry = unreadable("first");
        for _ in 0..6 {
            entry.add_problem(LogProblem::failure("another"));
        }
        assert_eq!((entry.problems.len(), entry.more_problems), (5, 2));
    }
}
