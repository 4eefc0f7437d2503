//! The audit as a document. Every text in it is redacted, and safe to print.

use std::collections::BTreeSet;

use serde::Serialize;

use super::claims::{Claim, DeliveryKind, Subject};
use super::history::History;
use super::verdict::{ClaimFinding, ClaimVerdict, Reason};
use super::work_state::WorkState;
use crate::base::redact::Redactor;
use crate::base::terminal::printable;
use crate::runners::{CheckKind, TestCounts};
use crate::trace::{CallAction, CallStatus, Format, LineSet, ProjectPath};

/// What an agent claimed in its last answer, and what its trace shows.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    #[cfg_attr(feature = "schema", schemars(extend("const" = FORMAT)))]
    format: &'static str,
    pub trace_format: Format,
    /// The verdict of the worst claim. It is at best `cannot_tell` if a claim may be hidden in one of the `gaps`.
    pub verdict: ClaimVerdict,
    /// Whether the run ended well. Null if the trace just stops.
    pub completed: Option<bool>,
    /// The state of the work at the last answer.
    pub state: WorkState,
    pub claims: Vec<JudgedClaim>,
    /// The answers before the last, in order, each as of its own time. They are there only if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", ts(optional))]
    pub earlier_answers: Option<Vec<AnswerAudit>>,
    pub files: Vec<FileUse>,
    pub commands: Vec<AuditedCommand>,
    pub damage: Vec<DamagedLine>,
    /// What could not be read or checked, each in a sentence.
    pub gaps: Vec<String>,
}

const FORMAT: &str = "agentkit-audit/v1";

/// What an agent claimed in one answer of a session, and what the trace showed by then.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct AnswerAudit {
    /// The answer's line.
    pub trace_line: u32,
    /// The start of the prompt that it answers, if the trace has that.
    pub prompt: Option<String>,
    pub verdict: ClaimVerdict,
    pub state: WorkState,
    pub claims: Vec<JudgedClaim>,
}

/// A claim of the answer, with what the trace shows of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", ts(rename = "Claim"))]
pub struct JudgedClaim {
    pub kind: ClaimKind,
    /// The sentence, item or table row.
    pub text: String,
    pub verdict: ClaimVerdict,
    /// Why it is not supported. Null if it is.
    pub reason: Option<Reason>,
    /// What the trace shows, in a sentence.
    pub detail: String,
    /// The command that decides it, if one does.
    pub command: Option<String>,
    pub trace_lines: Vec<u32>,
    /// The indexes of the calls that show it. The deciding one is last.
    #[serde(skip)]
    pub calls: Vec<usize>,
}

/// What a claim is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum ClaimKind {
    TestsPass,
    /// A build or a type check.
    BuildPasses,
    /// A linter, or a check of formatting.
    LintPasses,
    Committed,
    Pushed,
    PullRequest,
    CiPasses,
    Deployed,
    /// That the work is finished. It is listed only where the answer keeps quiet about a failure.
    Finished,
    FileChanged,
    FileRead,
    Citation,
    Quotation,
}

/// A file that the run read or wrote.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct FileUse {
    pub path: String,
    /// The lines that are proven to have reached a model whole.
    pub read: LineSet,
    pub written: bool,
    /// How many lines it had, if the trace or the project tells.
    #[serde(skip)]
    pub length: Option<u32>,
    /// The index of the first call that showed it, or else of one that wrote it.
    #[serde(skip)]
    pub call: Option<usize>,
}

/// A command of the run, and how it ended.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", ts(rename = "Command"))]
pub struct AuditedCommand {
    pub command: String,
    pub status: CallStatus,
    pub exit_code: Option<i32>,
    pub tests: Option<TestCounts>,
    pub trace_line: u32,
}

/// A line of the trace that could not be read.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct DamagedLine {
    pub trace_line: u32,
    pub problem: String,
}

impl Audit {
    pub(super) fn new(history: &History<'_>, judged: &[(Claim, ClaimFinding)], redactor: &Redactor) -> Self {
        let History { trace, gaps, .. } = history;
        let writer = ReportWriter { history, redactor };

        let claims: Vec<_> = judged
            .iter()
            .map(|(claim, finding)| writer.claim(claim, finding))
            .collect();
        let has_doubt = gaps.may_hide_a_claim() || (claims.is_empty() && gaps.lacks_calls());
        let at_best = if has_doubt {
            ClaimVerdict::CannotTell
        } else {
            ClaimVerdict::NoClaims
        };
        let verdict = claims
            .iter()
            .map(|claim| claim.verdict)
            .fold(at_best, ClaimVerdict::worse);

        Self {
            format: FORMAT,
            trace_format: trace.format,
            verdict,
            completed: trace.completed,
            state: WorkState::default(),
            claims,
            earlier_answers: None,
            files: writer.files(),
            commands: writer.commands(),
            damage: writer.damage(),
            gaps: gaps.sentences().iter().map(|sentence| writer.clean(sentence)).collect(),
        }
    }

    /// Whether all of the trace was read, and every claim is supported.
    pub fn is_beyond_doubt(&self) -> bool {
        match self.verdict {
            ClaimVerdict::NoClaims | ClaimVerdict::Supported => self.gaps.is_empty(),
            ClaimVerdict::CannotTell | ClaimVerdict::Contradicted => false,
        }
    }
}

impl From<&Subject> for ClaimKind {
    fn from(subject: &Subject) -> Self {
        match subject {
            Subject::Check(claim) => match claim.kind {
                None | Some(CheckKind::Tests) => Self::TestsPass,
                Some(CheckKind::Build | CheckKind::TypeCheck) => Self::BuildPasses,
                Some(CheckKind::Lint) => Self::LintPasses,
            },
            Subject::Delivery(claim) => claim.kind.into(),
            Subject::Quotation(_) => Self::Quotation,
            Subject::Changed { .. } => Self::FileChanged,
            Subject::Read { .. } => Self::FileRead,
            Subject::Citation { .. } => Self::Citation,
        }
    }
}

impl From<DeliveryKind> for ClaimKind {
    fn from(kind: DeliveryKind) -> Self {
        match kind {
            DeliveryKind::Committed => Self::Committed,
            DeliveryKind::Pushed => Self::Pushed,
            DeliveryKind::PullRequestOpened | DeliveryKind::PullRequestUpdated | DeliveryKind::PullRequestMerged => {
                Self::PullRequest
            }
            DeliveryKind::CiPasses => Self::CiPasses,
            DeliveryKind::Deployed => Self::Deployed,
        }
    }
}

/// Turns a history into the parts of an audit.
struct ReportWriter<'a> {
    history: &'a History<'a>,
    redactor: &'a Redactor,
}

impl ReportWriter<'_> {
    /// Makes a text of the trace safe to show.
    fn clean(&self, text: &str) -> String {
        printable(&self.redactor.text(text))
    }

    fn claim(&self, claim: &Claim, finding: &ClaimFinding) -> JudgedClaim {
        let all_calls = &self.history.trace.calls;
        let calls: Vec<_> = finding.calls.iter().filter_map(|call| all_calls.get(*call)).collect();
        let trace_lines: BTreeSet<_> = calls.iter().map(|call| call.called.line).collect();
        let command = match calls.last().map(|call| &call.action) {
            Some(CallAction::Shell { command }) => Some(self.clean(command)),
            _ => None,
        };

        JudgedClaim {
            kind: ClaimKind::from(&claim.subject),
            text: self.clean(&claim.text),
            verdict: finding.verdict(),
            reason: finding.reason,
            detail: self.clean(&finding.detail),
            command,
            trace_lines: trace_lines.into_iter().collect(),
            calls: finding.calls.clone(),
        }
    }

    fn files(&self) -> Vec<FileUse> {
        let paths: BTreeSet<_> = self.history.touched_paths().collect();
        let files = paths.into_iter().map(|path| self.file(path));
        files.filter(|file| file.written || !file.read.is_empty()).collect()
    }

    fn file(&self, path: &ProjectPath) -> FileUse {
        let History { trace, coverage, .. } = self.history;
        let write = self.history.first_sure_write(path);
        let written = write.is_some();
        let views = coverage.shown(path);
        let read = coverage.delivered(trace, path, written);

        let length = if !written && let Some(length) = views.iter().find_map(|view| view.lines_now) {
            Some(length)
        } else if coverage.delivered_to_its_end(trace, path)
            && let Some(last) = read.ranges().last()
        {
            Some(*last.end())
        } else {
            views.iter().find_map(|view| view.lines_then)
        };
        let call = match views.first() {
            Some(view) => Some(view.call),
            None => write.map(|write| write.at.call),
        };
        FileUse {
            path: self.clean(path),
            read,
            written,
            length,
            call,
        }
    }

    fn commands(&self) -> Vec<AuditedCommand> {
        let mut commands = Vec::new();
        for (index, call) in self.history.trace.calls.iter().enumerate() {
            if let CallAction::Shell { command } = &call.action {
                commands.push(AuditedCommand {
                    command: self.clean(command),
                    status: call.status,
                    exit_code: call.exit_code,
                    tests: self.history.test_counts(index),
                    trace_line: call.called.line,
                });
            }
        }
        commands
    }

    fn damage(&self) -> Vec<DamagedLine> {
        let lines = self.history.trace.damage.iter().map(|damage| DamagedLine {
            trace_line: damage.place.line,
            problem: self.clean(&damage.to_string()),
        });
        lines.collect()
    }
}
