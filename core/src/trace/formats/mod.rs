//! The formats that agents write, and the signs by which they are told apart.
//!
//! A new vendor needs a file here with a [`Vendor`], a [`Format`], and a sign in [`recognise`].

mod claude;
mod codebuddy;
mod codex;
mod gemini;
mod messages;
mod opencode;
mod tasks;
mod tools;
mod user_shell;

use serde::{Deserialize, Serialize};

use super::RecordFault;
use super::blocks::split_at;
use super::event::{Field, parse};
use super::recorder::Recorder;

/// A *stream* is what a headless run prints. A *session* is the transcript that an agent keeps on disk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema, ts_rs::TS),
    schemars(rename = "TraceFormat")
)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    #[default]
    ClaudeCodeStream,
    ClaudeCodeSession,
    CodebuddyStream,
    CodebuddySession,
    CodexStream,
    CodexSession,
    GeminiStream,
    GeminiSession,
    OpencodeStream,
}

impl Format {
    pub const ALL: [Self; 9] = [
        Self::ClaudeCodeStream,
        Self::ClaudeCodeSession,
        Self::CodebuddyStream,
        Self::CodebuddySession,
        Self::CodexStream,
        Self::CodexSession,
        Self::GeminiStream,
        Self::GeminiSession,
        Self::OpencodeStream,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCodeStream => "claude-code-stream",
            Self::ClaudeCodeSession => "claude-code-session",
            Self::CodebuddyStream => "codebuddy-stream",
            Self::CodebuddySession => "codebuddy-session",
            Self::CodexStream => "codex-stream",
            Self::CodexSession => "codex-session",
            Self::GeminiStream => "gemini-stream",
            Self::GeminiSession => "gemini-session",
            Self::OpencodeStream => "opencode-stream",
        }
    }

    pub fn is_stream(self) -> bool {
        self.name().ends_with("-stream")
    }

    /// If it cannot prove which lines the model was sent: the file that can.
    pub fn better_source(self) -> Option<&'static str> {
        match self {
            Self::CodexStream => Some("the session's rollout, ~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl"),
            Self::GeminiStream => Some("the session file, ~/.gemini/tmp/PROJECT/chats/session-*.jsonl"),
            _ => None,
        }
    }

    pub fn proves_lines(self) -> bool {
        self.better_source().is_none()
    }

    /// Gemini CLI takes the HTML comments out of an answer before it stores it.
    pub fn keeps_comments(self) -> bool {
        self != Self::GeminiSession
    }

    /// Without one, the agent reads through the shell.
    pub fn has_read_tool(self) -> bool {
        !matches!(self, Self::CodexStream | Self::CodexSession)
    }

    /// Its read tool shows an empty line after a file's final line feed.
    pub(super) fn shows_line_past_end(self) -> bool {
        matches!(
            self,
            Self::ClaudeCodeStream | Self::ClaudeCodeSession | Self::GeminiSession
        )
    }

    pub(super) fn vendor(self) -> Box<dyn Vendor> {
        match self {
            Self::ClaudeCodeStream => Box::new(claude::stream()),
            Self::ClaudeCodeSession => Box::new(claude::session()),
            Self::CodebuddyStream => Box::new(codebuddy::stream()),
            Self::CodebuddySession => Box::<codebuddy::CodeBuddySession>::default(),
            Self::CodexStream => Box::<codex::CodexStream>::default(),
            Self::CodexSession => Box::<codex::CodexSession>::default(),
            Self::GeminiStream => Box::<gemini::GeminiStream>::default(),
            Self::GeminiSession => Box::<gemini::GeminiSession>::default(),
            Self::OpencodeStream => Box::<opencode::OpencodeStream>::default(),
        }
    }
}

/// Reads the records of one file.
pub(super) trait Vendor {
    /// Tells the recorder what the record says. `None` if it is no JSON object.
    fn record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind>;

    fn finish(&mut self, _: &mut Recorder<'_>) {}
}

#[derive(PartialEq, Eq)]
pub(super) enum RecordKind {
    Known,
    /// Bookkeeping, or another format's.
    Unknown,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Signs<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    subtype: Field<'a>,
    claude_code_version: Field<'a>,
    __timestamp: Field<'a>,
    message: Field<'a>,
    payload: Field<'a>,
    item: Field<'a>,
    session_id: Field<'a>,
    tool_id: Field<'a>,
    #[serde(rename = "sessionId")]
    kept_session_id: Field<'a>,
    #[serde(rename = "sessionID")]
    opencode_session_id: Field<'a>,
    #[serde(rename = "projectHash")]
    project_hash: Field<'a>,
}

/// The format that a record shows signs of. Later records bear signs too, in case the first is damaged.
pub(super) fn recognise(json: &str) -> Result<Option<Format>, RecordFault> {
    let signs: Signs = parse(json).ok_or(RecordFault::Garbled)?;
    if signs.r#type.is_unusable_text() {
        return Err(RecordFault::Unusable("type"));
    }
    let is_kept = signs.kept_session_id.is_present();
    let stream = if signs.__timestamp.is_present() {
        Format::CodebuddyStream
    } else {
        Format::ClaudeCodeStream
    };
    Ok(Some(match &*signs.r#type.word() {
        _ if signs.opencode_session_id.is_present() => Format::OpencodeStream,
        "system" if signs.subtype.word() == "init" && signs.claude_code_version.is_present() => {
            Format::ClaudeCodeStream
        }
        "system" if signs.subtype.word() == "init" => Format::CodebuddyStream,
        "user" | "assistant" if signs.message.is_present() && is_kept => Format::ClaudeCodeSession,
        "user" | "assistant" if signs.message.is_present() => stream,
        "result" if signs.subtype.is_present() => stream,
        "message" | "function_call" | "function_call_result" if is_kept => Format::CodebuddySession,
        "thread.started" | "turn.started" => Format::CodexStream,
        "item.started" | "item.completed" if signs.item.is_present() => Format::CodexStream,
        "session_meta" | "response_item" | "event_msg" if signs.payload.is_present() => Format::CodexSession,
        "init" if signs.session_id.is_present() => Format::GeminiStream,
        "tool_use" | "tool_result" if signs.tool_id.is_present() => Format::GeminiStream,
        "" if is_kept && signs.project_hash.is_present() => Format::GeminiSession,
        "gemini" => Format::GeminiSession,
        _ => return Ok(None),
    }))
}

/// The text between the first `open` and the next `close`.
fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(split_at(split_at(text, open)?.1, close)?.0)
}

/// The hits of a search that lists them under a heading for each file, as `PATH:7:text`.
fn hits_by_file(text: &str, file_of: impl Fn(&str) -> Option<String>, hit_prefix: &str) -> String {
    let (mut hits, mut file) = (String::new(), String::new());
    for line in text.split('\n') {
        if let Some((number, text)) = line.strip_prefix(hit_prefix).and_then(|hit| hit.split_once(' ')) {
            hits.extend([&file, ":", number.trim_end_matches([':', '-']), ":", text, "\n"]);
        } else if let Some(next) = file_of(line) {
            file = next;
        }
    }
    hits
}

/// The whole number that `text` starts with.
fn leading_number<N: std::str::FromStr>(text: &str) -> Option<N> {
    text.split(|next: char| !next.is_ascii_digit() && next != '-')
        .next()?
        .parse()
        .ok()
}
