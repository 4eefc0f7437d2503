//! How a call in a trajectory ended, as far as its converter has kept that.

use serde::Deserialize;

use crate::trace::event::{Content, Field};
use crate::trace::formats::codex::processes::Processes;
use crate::trace::formats::messages::tools::REFUSALS;
use crate::trace::formats::text::leading_number;
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, ResultText};

/// How Harbor ends the result of a call that Claude Code flagged as an error.
const CLAUDE_ERROR: &str = "[error] tool reported failure";

/// How Harbor begins the details that it adds after Claude Code's own text.
const CLAUDE_DETAILS: &[&str] = &[
    "[stdout]\n",
    "[stderr]\n",
    "[interrupted] ",
    "[metadata] {",
    CLAUDE_ERROR,
];

/// The details which show that a command of Claude Code's, although not flagged, has not simply succeeded.
const CLAUDE_DOUBTS: &[&str] = &[
    "\"backgroundTaskId\"",
    "\"returnCodeInterpretation\"",
    "[interrupted] True",
];

/// The agent whose record was converted.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Source {
    ClaudeCode,
    Codex,
    #[default]
    Other,
}

impl Source {
    /// The agent that Harbor calls `name`.
    pub fn named(name: &str) -> Self {
        match name {
            "claude-code" => Self::ClaudeCode,
            "codex" => Self::Codex,
            _ => Self::Other,
        }
    }
}

/// One of the results in a step's `observation`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Observed<'a> {
    #[serde(borrow)]
    pub source_call_id: Field<'a>,
    content: Content<'a>,
    extra: Field<'a>,
}

/// A result's `extra`, in which any converter can say how the call ended.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Extra<'a> {
    #[serde(borrow)]
    exit_code: Field<'a>,
    is_error: Field<'a>,
}

impl Observed<'_> {
    /// Records it as the result of `call`.
    pub fn record(self, call: usize, source: Source, processes: &mut Processes, recorder: &mut Recorder<'_>) {
        let text = recorder.required_content(self.content, "content").joined();
        let is_command = matches!(recorder.action(call), CallAction::Shell { .. });
        let is_write = matches!(recorder.action(call), CallAction::Write { .. });

        let (outcome, printed) = match source {
            Source::Codex if processes.read_poll(call, &text, recorder) => return,
            Source::Codex if is_command || is_write => return processes.read_result(call, &text, recorder),
            Source::ClaudeCode => split_claude_result(&text, is_command),
            Source::Codex | Source::Other => (stated_outcome(&self.extra.object(), is_command), &*text),
        };
        recorder.add_result(call, outcome, &ResultText::unproven(printed));
    }
}

/// A tool may report no error for a command that failed, so only an exit code shows that a command succeeded.
fn stated_outcome(extra: &Extra<'_>, is_command: bool) -> CallOutcome {
    match (extra.exit_code.number(), extra.is_error.json()) {
        (Some(0) | None, Some("true")) => CallOutcome::Failed,
        (Some(code), _) => CallOutcome::Exited(code),
        (None, Some("false")) if !is_command => CallOutcome::Succeeded,
        (None, _) => CallOutcome::Unconfirmed,
    }
}

/// The outcome of a call of Claude Code's, and its text without the details that repeat it.
fn split_claude_result(text: &str, is_command: bool) -> (CallOutcome, &str) {
    let starts = CLAUDE_DETAILS.iter().filter_map(|start| text.find(start));
    let (printed, details) = text
        .split_at_checked(starts.min().unwrap_or(text.len()))
        .unwrap_or_default();

    let exit_code = printed.strip_prefix("Exit code ").and_then(leading_number);
    let is_doubtful =
        CLAUDE_DOUBTS.iter().any(|doubt| details.contains(doubt)) || printed.contains("running in background with ID");
    let outcome = match exit_code {
        Some(code) if is_command && code != 0 => CallOutcome::Exited(code),
        _ if details.ends_with(CLAUDE_ERROR) => CallOutcome::from_error(printed, REFUSALS),
        _ if is_command && is_doubtful => CallOutcome::Unconfirmed,
        _ => CallOutcome::Succeeded,
    };
    (outcome, printed.trim_end())
}
