//! The audit as a document. Every text in it is redacted, and safe to print.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::claims::{self, Subject};
use super::history::History;
use crate::base::field;
use crate::base::redact::Redactor;
use crate::base::terminal::printable;
use crate::runners::TestCounts;
use crate::trace::{CallAction, CallStatus, Format, LineSet};

/// What an agent claimed in its last answer, and what its trace shows.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    #[cfg_attr(feature = "schema", schemars(extend("const" = FORMAT)))]
    format: &'static str,
    pub trace_format: Format,
    /// The worst claim's. It is at best `cannot_tell` if a claim may be hidden in one of the `gaps`.
    pub verdict: ClaimVerdict,
    /// Whether the run ended well. Null if the trace just stops.
    pub completed: Option<bool>,
    pub claims: Vec<JudgedClaim>,
    pub files: Vec<FileUse>,
    pub commands: Vec<AuditedCommand>,
    pub damage: Vec<DamagedLine>,
    /// What could not be read or checked, each in a sentence.
    pub gaps: Vec<String>,
}

const FORMAT: &str = "agentkit-audit/v1";

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", ts(rename = "Verdict"))]
pub enum ClaimVerdict {
    NoClaims,
    Supported,
    CannotTell,
    Contradicted,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", ts(rename = "Claim"))]
pub struct JudgedClaim {
    pub kind: ClaimKind,
    /// The sentence, item or table row.
    pub text: String,
    pub verdict: ClaimVerdict,
    /// Null if it is supported.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum ClaimKind {
    TestsPass,
    BuildPasses,
    FileChanged,
    FileRead,
    Citation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    NoTestsRan,
    TestsFailed,
    CountMismatch,
    NeverRan,
    BuildFailed,
    NotWritten,
    NotRead,
    PartlyRead,
    LineOutOfRange,
    NoSuchFile,
    // Those from here on are doubts, and those above contradictions.
    StatusMasked,
    StillRunning,
    EditedSince,
    PartlyRun,
    OpaqueCommand,
    TraceDamaged,
    FormatInsufficient,
    FileUnavailable,
}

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

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct DamagedLine {
    pub trace_line: u32,
    pub problem: String,
}

impl Reason {
    /// As it is spelled in JSON.
    pub fn code(self) -> String {
        field::word(&self)
    }
}

/// What the trace shows about one claim.
pub(super) struct ClaimFinding {
    pub reason: Option<Reason>,
    pub detail: String,
    /// The calls that show it. The deciding one is last.
    pub calls: Vec<usize>,
}

impl ClaimFinding {
    pub fn new(reason: Reason, detail: impl Into<String>) -> Self {
        Self {
            reason: Some(reason),
            detail: detail.into(),
            calls: Vec::new(),
        }
    }

    pub fn supported(detail: String) -> Self {
        Self {
            reason: None,
            detail,
            calls: Vec::new(),
        }
    }

    pub fn with(mut self, call: usize) -> Self {
        self.calls.push(call);
        self
    }

    pub fn verdict(&self) -> ClaimVerdict {
        match self.reason {
            None => ClaimVerdict::Supported,
            Some(reason) if reason >= Reason::StatusMasked => ClaimVerdict::CannotTell,
            Some(_) => ClaimVerdict::Contradicted,
        }
    }
}

type Clean<'a> = &'a dyn Fn(&str) -> String;

impl Audit {
    pub(super) fn new(history: &History<'_>, judged: Vec<(claims::Claim, ClaimFinding)>, redactor: &Redactor) -> Self {
        let (trace, clean) = (history.trace, |text: &str| printable(&redactor.text(text)));
        let claims: Vec<_> = judged
            .iter()
            .map(|(claim, finding)| JudgedClaim::new(history, claim, finding, &clean))
            .collect();
        let damage = trace.damage.iter().map(|damage| DamagedLine {
            trace_line: damage.place.line,
            problem: clean(&damage.to_string()),
        });
        let at_best = if history.gaps.leave_doubt(!claims.is_empty()) {
            ClaimVerdict::CannotTell
        } else {
            ClaimVerdict::NoClaims
        };
        Self {
            format: FORMAT,
            trace_format: trace.format,
            verdict: claims
                .iter()
                .map(|claim| claim.verdict)
                .fold(at_best, ClaimVerdict::max),
            completed: trace.completed,
            claims,
            files: files(history, &clean),
            commands: commands(history, &clean),
            damage: damage.collect(),
            gaps: history
                .gaps
                .sentences()
                .iter()
                .map(|sentence| clean(sentence))
                .collect(),
        }
    }

    /// Whether all of the trace was read, and every claim is supported.
    pub fn is_beyond_doubt(&self) -> bool {
        self.verdict <= ClaimVerdict::Supported && self.gaps.is_empty()
    }
}

impl JudgedClaim {
    fn new(history: &History<'_>, claim: &claims::Claim, finding: &ClaimFinding, clean: Clean<'_>) -> Self {
        let calls = || finding.calls.iter().filter_map(|call| history.trace.calls.get(*call));
        Self {
            kind: match claim.subject {
                Subject::Tests(_) => ClaimKind::TestsPass,
                Subject::Build(_) => ClaimKind::BuildPasses,
                Subject::Changed { .. } => ClaimKind::FileChanged,
                Subject::Read { .. } => ClaimKind::FileRead,
                Subject::Citation { .. } => ClaimKind::Citation,
            },
            text: clean(&claim.text),
            verdict: finding.verdict(),
            reason: finding.reason,
            detail: clean(&finding.detail),
            command: calls().next_back().and_then(|call| match &call.action {
                CallAction::Shell { command } => Some(clean(command)),
                _ => None,
            }),
            trace_lines: calls()
                .map(|call| call.called.line)
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect(),
            calls: finding.calls.clone(),
        }
    }
}

fn files(history: &History<'_>, clean: Clean<'_>) -> Vec<FileUse> {
    let paths: BTreeSet<_> = history
        .coverage
        .shown_by_path
        .keys()
        .chain(history.writes.keys())
        .collect();
    let uses = paths.into_iter().map(|path| {
        let (write, sightings) = (history.written(path), history.coverage.shown(path));
        let read = history.coverage.delivered(history.trace, path, write.is_some());
        let now = sightings
            .iter()
            .find_map(|sighting| sighting.lines_now)
            .filter(|_| write.is_none());
        let whole = read
            .ranges()
            .last()
            .filter(|_| history.coverage.delivered_to_its_end(history.trace, path));
        FileUse {
            path: clean(path),
            read,
            written: write.is_some(),
            length: now
                .or(whole.map(|last| *last.end()))
                .or(sightings.iter().find_map(|it| it.lines_then)),
            call: sightings
                .first()
                .map(|sighting| sighting.call)
                .or(write.map(|write| write.at.call)),
        }
    });
    uses.filter(|file| file.written || !file.read.is_empty()).collect()
}

fn commands(history: &History<'_>, clean: Clean<'_>) -> Vec<AuditedCommand> {
    let commands = history.trace.calls.iter().enumerate().filter_map(|(index, call)| {
        let CallAction::Shell { command } = &call.action else {
            return None;
        };
        let (status, exit_code, trace_line) = (call.status, call.exit_code, call.called.line);
        Some(AuditedCommand {
            command: clean(command),
            status,
            exit_code,
            tests: history.counts(index),
            trace_line,
        })
    });
    commands.collect()
}
