//! The description of a format: all that the rest of agentkit needs to know of it.

use super::FormatReader;
use super::recognition::Recognition;
use crate::base::path::AbsPath;
use crate::trace::Trace;

/// One trace format: how it is recognised and read, and what it can prove.
pub struct FormatSpec {
    /// Its name in reports and messages, in kebab case.
    pub name: &'static str,
    pub kind: FormatKind,
    /// How its records are told from those of other formats.
    pub(super) recognition: Recognition,
    /// Makes the reader for one file.
    pub(in crate::trace) new_reader: fn() -> Box<dyn FormatReader>,
    pub line_proof: LineProof,
    /// The agent's tool for reading files. Without one, what its commands print always counts as read.
    pub read_tool: Option<ReadTool>,
    /// The longest line that the agent can be shown whole. A reviewer need not read a longer one. If you do not know
    /// it, give `Bytes(usize::MAX)`, which exempts no line.
    pub longest_line: LongestLine,
    /// Whether an answer is stored with its HTML comments.
    pub keeps_comments: bool,
    /// Where the agent keeps the files of sub-agents, if that is not `NAME/subagents` beside `NAME.jsonl`.
    pub subagent_folder: Option<SubagentFolder>,
    /// The `decision` with which a stop hook sends the agent back to work. Give `block` if the agent has no hook.
    pub send_back_decision: &'static str,
    /// Whether the agent calls its stop hook before it has stored its answer, and does not tell the hook that answer.
    pub is_written_late: bool,
}

/// Who wrote a trace down.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FormatKind {
    /// A headless run printed it. A stream always marks its end, so one that just stops is of a run that failed.
    Stream,
    /// The agent kept it on disk, and may still be adding to it.
    Session,
}

/// Whether a format proves which lines the model was sent.
#[derive(Clone, Copy)]
pub enum LineProof {
    /// It holds each result as the model got it.
    Included,
    /// It does not. The text tells the user what to audit instead: a file of the same agent, or, if it keeps none,
    /// "a trace of another agent".
    OnlyIn(&'static str),
}

/// The habits of an agent's tool for reading files.
#[derive(Clone, Copy)]
pub struct ReadTool {
    /// Whether its result shows an empty line after a file's final line feed.
    pub shows_line_past_end: bool,
    /// What it ends a line with, if the line is too long for it.
    pub shortened_line_mark: Option<&'static str>,
}

/// The length of the longest line that an agent's tools show whole, in the unit in which they measure it.
#[derive(Clone, Copy)]
pub enum LongestLine {
    Bytes(usize),
    Utf16Units(usize),
}

/// A function from the folder that holds a session's file, and the session's header, to the folder of its sub-agents.
pub type SubagentFolder = fn(&AbsPath, &Trace) -> Option<AbsPath>;
