//! The model of a run, which is the same for every format.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Format;
use crate::base::time::Timestamp;

/// The longest line that is read, and the largest trace that is one JSON document. A few images weigh several MB.
pub const MAX_LINE_BYTES: usize = 64 << 20;

/// What one run of an agent did, without the text of its results.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    pub format: Format,
    pub session_id: Option<String>,
    /// Whether the session is a sub-agent's, in a format that keeps those among the others.
    pub is_delegated: bool,
    /// The folder in which the run began, if the format names it.
    pub cwd: Option<String>,
    /// The calls, in the order in which they were made. A sub-agent's follow the call that started it.
    pub calls: Vec<Call>,
    /// The Git branch that the trace names last.
    pub branch: Option<String>,
    /// The first time that the trace names, if that is before any call.
    pub started_at: Option<Timestamp>,
    /// The last time that the trace had named when a person last gave a prompt.
    pub prompted_at: Option<Timestamp>,
    /// The last time that the trace names, if its format has any.
    pub ended_at: Option<Timestamp>,
    /// Whether the session carries on from another, or from a summary, so that earlier calls may not be in the file.
    pub begins_midway: bool,
    /// What the main agent was told, in order. Most streams do not show it.
    pub prompts: Vec<Prompt>,
    /// The answers before [`Self::answer`], in order. Each is what the agent said last before it stopped for the user.
    pub earlier_answers: Vec<FinalAnswer>,
    /// What the main agent said between its calls, in order.
    pub remarks: Vec<Remark>,
    /// What the agent said last, unless it went on to make a call.
    pub answer: Option<FinalAnswer>,
    /// Whether the run ended well, with nothing after its answer. `None` if the trace just stops.
    pub completed: Option<bool>,
    pub usage: TokenUsage,
    /// The lines that could not be read as they are.
    pub damage: Vec<DamagedRecord>,
    /// The places of the results that answer no call, or could answer several.
    pub unpaired: Vec<TracePosition>,
    /// Whether it begins with the run's closing event, as the output of `--output-format json` does. It then shows no calls.
    pub is_result_only: bool,
}

impl Trace {
    /// The answer of a run that is proven to have ended well.
    pub fn final_answer(&self) -> Option<&FinalAnswer> {
        if self.completed == Some(true) {
            self.answer.as_ref()
        } else {
            None
        }
    }
}

/// A place in a trace. What a sub-agent's own file holds stands at the line that names that sub-agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TracePosition {
    /// A number that grows with every record, a sub-agent's too, so that places compare by time.
    pub order: u32,
    /// The line's number among those that are not blank, from 0.
    pub event: u32,
    /// The line's number, from 1.
    pub line: u32,
}

/// One use of a tool, and how it ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub id: String,
    /// The agent's own name for the tool.
    pub tool: String,
    pub action: CallAction,
    /// Where its relative paths start, if the trace says so for this call. It may itself be relative to the run's.
    pub cwd: Option<String>,
    /// The sub-agent that made it.
    pub subagent: Option<String>,
    /// Whether it is a command that the user ran in the agent's prompt, as `!npm test`.
    pub is_by_user: bool,
    /// Whether it is known to change none of the project's files, although its action does not say so. That holds of
    /// a tool that only looks something up or drives a browser, and of a sub-agent that can only explore.
    pub leaves_files_alone: bool,
    /// Where the call stands.
    pub called: TracePosition,
    /// Where its last result stands.
    pub answered: Option<TracePosition>,
    pub status: CallStatus,
    pub exit_code: Option<i32>,
    /// Whether it was left running, and the trace does not show its end.
    pub running: bool,
    /// The file that takes the output of a command in the background.
    pub output_file: Option<String>,
    /// Whether a turn of the model followed the result, so that the model got it.
    pub delivered: bool,
}

impl Call {
    /// The file or folder that it names, or the first of several.
    pub fn path(&self) -> Option<&str> {
        match &self.action {
            CallAction::Read { path }
            | CallAction::Search { path, .. }
            | CallAction::Harmless { path }
            | CallAction::Other { path } => path.as_deref(),
            CallAction::Write { paths } => paths.first().map(String::as_str),
            CallAction::Shell { .. }
            | CallAction::Skill { .. }
            | CallAction::Delegate { .. }
            | CallAction::Report { .. } => None,
        }
    }

    /// Whether the trace shows that it succeeded.
    pub fn succeeded(&self) -> bool {
        self.status == CallStatus::Succeeded
    }

    /// Whether it succeeded, or the trace does not show how it ended.
    pub fn may_have_succeeded(&self) -> bool {
        matches!(self.status, CallStatus::Succeeded | CallStatus::Unconfirmed)
    }
}

/// What a call does. Paths and commands are as the model wrote them, but that `C:\src` becomes `/c/src`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CallAction {
    /// Shows a file.
    Read { path: Option<String> },
    /// Searches the text of files. One that only counts shows none of it.
    Search { path: Option<String>, counts_only: bool },
    /// Creates, edits, moves or deletes files. A patch can name several.
    Write { paths: Vec<String> },
    /// Runs a command.
    Shell { command: String },
    /// Loads a skill.
    Skill { name: String },
    /// Starts a sub-agent. If `followed`, that agent's calls are in the trace.
    Delegate { followed: bool },
    /// Hands in the structured answer, which is this JSON text.
    Report { json: String },
    /// Neither shows a file's text nor changes anything.
    Harmless { path: Option<String> },
    /// May have done anything.
    Other { path: Option<String> },
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", ts(rename = "Status"))]
pub enum CallStatus {
    Succeeded,
    Failed,
    /// Refused, so it did not run.
    Blocked,
    /// The trace does not show how it ended.
    Unconfirmed,
}

/// The text of a result. A command that runs on, and a skill, can have several.
#[derive(Clone, Copy, Debug, Default)]
pub struct ResultText<'a> {
    /// What the model was sent, without the agent's wrapping. It is empty if the format cannot prove that.
    /// The hits of a search tool are set out as `grep -n` does it.
    pub shown: &'a str,
    /// The most that the trace holds of what the tool printed, which can be more than the model was sent.
    pub printed: &'a str,
    /// Whether the agent says that `shown` is only a part of what was printed.
    pub cut: bool,
    /// How much of `printed` is standard output, if the agent keeps that apart from standard error.
    pub stdout_length: Option<usize>,
    pub layout: TextLayout,
}

impl<'a> ResultText<'a> {
    /// Text that the model was sent just as it was printed.
    pub fn plain(text: &'a str) -> Self {
        Self {
            shown: text,
            printed: text,
            ..Self::default()
        }
    }

    /// Text that the model was sent, and that is only a part of what was printed.
    pub fn partial(text: &'a str) -> Self {
        Self {
            cut: true,
            ..Self::plain(text)
        }
    }

    /// Text that the model may or may not have been sent.
    pub fn unproven(printed: &'a str) -> Self {
        Self {
            printed,
            cut: true,
            ..Self::default()
        }
    }

    /// What a search tool `printed`, with its `hits` rewritten as `grep -n` sets them out.
    pub fn search_hits(hits: &'a str, printed: &'a str) -> Self {
        Self {
            shown: hits,
            ..Self::plain(printed)
        }
    }

    /// A command's standard output, with its standard error if the agent mixes them.
    pub fn stdout(&self) -> &'a str {
        let stdout = self.stdout_length.and_then(|length| self.printed.get(..length));
        stdout.unwrap_or(self.printed)
    }
}

/// How a read tool sets out a file's lines. `total` is the number of lines that the tool says the file has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TextLayout {
    /// The text is not a file's lines.
    #[default]
    Text,
    /// Each line follows its number and one of the `separators`. What stands between the `notes` tags is no line.
    Numbered {
        separators: &'static [&'static str],
        notes: &'static NoteTags,
        total: Option<u32>,
    },
    /// The lines are as they are, from line `first` on.
    Bare { first: u32, total: Option<u32> },
}

/// The tags around a note that an agent adds to a result. Such a note can quote numbered lines of any file.
#[derive(Debug, PartialEq, Eq)]
pub struct NoteTags {
    /// What the note's first line starts with.
    pub open: &'static str,
    /// What its last line has in it.
    pub close: &'static str,
}

/// One message that sets the main agent to work, and so begins a turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prompt {
    /// Its first few hundred bytes, without what the agent's program wraps around it.
    pub text: String,
    pub source: PromptSource,
    pub place: TracePosition,
}

/// Who a prompt is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PromptSource {
    Person,
    /// A stop hook, which sent the agent back.
    Hook,
    /// A task in the background or another agent, whose news woke the agent.
    Notification,
}

/// What the main agent said last in a turn.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FinalAnswer {
    pub text: String,
    /// The structured output, as JSON text.
    pub structured: Option<String>,
    /// Whether the user has spoken or run a command since, so that another answer may be on its way.
    pub is_followed_by_user: bool,
    /// The last time that the trace had named by then. Only the last answer has it.
    pub time: Option<Timestamp>,
    pub place: TracePosition,
}

/// What the main agent said before it went on with its work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub text: String,
    pub place: TracePosition,
}

/// The main agent's tokens. `input` includes `cached`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TokenUsage {
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

impl std::ops::Add for TokenUsage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            cached: self.cached.saturating_add(other.cached),
            output: self.output.saturating_add(other.output),
        }
    }
}

/// A line that is not one record of the trace's format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DamagedRecord {
    pub place: TracePosition,
    pub fault: RecordFault,
    /// The sub-agent, and the line in its own file, if the damage is there.
    pub within: Option<(String, u32)>,
}

/// What is wrong with a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordFault {
    /// It is the last, and stops in mid-record, with no line feed.
    Torn,
    /// It holds several whole records, which were all read.
    Spliced,
    /// It is no JSON object.
    Garbled,
    /// It is a record of another format.
    Foreign,
    /// Its record was read, but this field, which a reader needs, holds a value of another type.
    Unusable(&'static str),
    /// It is longer than [`MAX_LINE_BYTES`].
    TooLong,
}

impl DamagedRecord {
    /// Whether a call, a result or an answer may be missing because of it.
    pub fn lost_something(&self) -> bool {
        self.fault != RecordFault::Spliced
    }
}

impl fmt::Display for DamagedRecord {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.within {
            Some((agent, line)) => write!(formatter, "line {line} of the transcript of sub-agent {agent} ")?,
            None => write!(formatter, "line {} ", self.place.line)?,
        }
        match self.fault {
            RecordFault::Torn => formatter.write_str("stops in mid-record"),
            RecordFault::Spliced => formatter.write_str("holds several records"),
            RecordFault::Garbled => formatter.write_str("is not a JSON object"),
            RecordFault::Foreign => formatter.write_str("is in another agent's format"),
            RecordFault::Unusable(field) => write!(formatter, "has a `{field}` that cannot be read"),
            RecordFault::TooLong => write!(formatter, "is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20),
        }
    }
}
