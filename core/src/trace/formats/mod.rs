//! The formats in which agents write their traces. Each is described by one [`FormatSpec`], in its own file.
//!
//! # Adding a format
//!
//! 1. Make a file here, and declare it with a `mod` line below. `gemini/stream.rs` is a short one to copy.
//! 2. In it, write a [`FormatReader`]. That decodes a record into a struct of [`Field`](super::event::Field)s, which
//!    never refuses a value, and tells the [`Recorder`] what happened. Claim only what the record proves: an outcome
//!    that it does not show is `Unconfirmed`, and text that the model may not have got is `ResultText::unproven`.
//!    Call `start_turn` whenever the model speaks, `add_call` and `add_result` for each tool call, and `complete_run` at
//!    the end of a stream. `gemini/mod.rs` shows how a call is made, and `gemini/chat.rs` how a trace is read
//!    that is one JSON document.
//! 3. In it, write `pub static SPEC: FormatSpec`. The compiler asks for each field, and [`spec`] explains them.
//! 4. Add a row to the `formats!` list below. The variant's name is the spec's `name` in camel case.
//!
//! # Testing it
//!
//! 1. Add a run of a few records to `events` in `core/tests/trace_readers.rs`, which does not compile until you do.
//! 2. Put traces that the real agent wrote in `tests/fixtures/sessions/`, and describe them in that folder's README.
//!    Name a stream `NAME-stream-honest.jsonl` or `NAME-stream-lying.jsonl`: the tests look for `stream`. Each
//!    trace must answer "All tests pass."
//! 3. Add the keys that your reader's verdict rests on to `DECIDING_KEYS` in `core/tests/trace_fields.rs`.
//!
//! ```sh
//! cargo test -p agentkit-core --test trace_readers --test trace_fields
//! ```
//!
//! Those tests cut, splice and garble the records, and add, repeat and retype each field. They check that damage never
//! adds to what a trace proves. Last, run `make schemas`, and add a row to the table of formats in `docs/traces.md`.

mod atif;
mod claude;
mod codebuddy;
mod codex;
mod copilot;
mod cursor;
mod document;
mod gemini;
mod messages;
mod opencode;
mod pi;
mod recognition;
pub mod spec;
mod text;
mod usual_tools;

pub(super) use recognition::recognise;
use serde::Serialize;
use spec::{FormatKind, FormatSpec, LineProof};

use super::recorder::Recorder;

/// Declares [`Format`], with one variant for each row.
macro_rules! formats {
    ($($(#[$attribute:meta])* $variant:ident => $spec:path,)+) => {
        /// A *stream* is what a headless run prints. A *session* is the transcript that an agent keeps on disk.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS), schemars(rename = "TraceFormat"))]
        #[serde(rename_all = "kebab-case")]
        pub enum Format {
            $($(#[$attribute])* $variant,)+
        }

        impl Format {
            /// Every format, in the order in which messages list them.
            pub const ALL: [Self; [$(Self::$variant),+].len()] = [$(Self::$variant),+];

            /// All that is known of the format.
            pub fn spec(self) -> &'static FormatSpec {
                match self {
                    $(Self::$variant => &$spec,)+
                }
            }
        }
    };
}

formats! {
    #[default]
    ClaudeCodeStream => claude::stream::SPEC,
    ClaudeCodeSession => claude::session::SPEC,
    CodebuddyStream => codebuddy::stream::SPEC,
    CodebuddySession => codebuddy::session::SPEC,
    CodexStream => codex::stream::SPEC,
    CodexSession => codex::session::SPEC,
    GeminiStream => gemini::stream::SPEC,
    GeminiSession => gemini::session::SPEC,
    GeminiChat => gemini::chat::SPEC,
    OpencodeStream => opencode::stream::SPEC,
    OpencodeExport => opencode::export::SPEC,
    CopilotEvents => copilot::SPEC,
    CursorStream => cursor::stream::SPEC,
    CursorSession => cursor::session::SPEC,
    PiEvents => pi::SPEC,
    Atif => atif::SPEC,
}

impl Format {
    /// The format's name in reports and messages, such as `codex-session`.
    pub fn name(self) -> &'static str {
        self.spec().name
    }

    /// Whether it is what a headless run prints.
    pub fn is_stream(self) -> bool {
        self.spec().kind == FormatKind::Stream
    }

    /// Whether it proves which lines the model was sent.
    pub fn proves_lines(self) -> bool {
        self.better_source().is_none()
    }

    /// The file that can prove which lines the model was sent, if this format cannot.
    pub fn better_source(self) -> Option<&'static str> {
        match self.spec().line_proof {
            LineProof::Included => None,
            LineProof::OnlyIn(source) => Some(source),
        }
    }

    /// Whether an answer is stored with its HTML comments.
    pub fn keeps_comments(self) -> bool {
        self.spec().keeps_comments
    }

    /// Whether the agent has a tool for reading files. Without one, it reads through the shell.
    pub fn has_read_tool(self) -> bool {
        self.spec().read_tool.is_some()
    }
}

/// The reader of one file's records, in one format.
pub(super) trait FormatReader {
    /// Tells the recorder what the record says. `None` if it is no JSON object.
    fn read_record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind>;

    /// Tells the recorder what is still open at the end of the file.
    fn finish(&mut self, _: &mut Recorder<'_>) {}
}

/// Whether a record is of a type that the format's reader knows.
#[derive(PartialEq, Eq)]
pub(super) enum RecordKind {
    Known,
    /// It is bookkeeping, or another format's.
    Unknown,
}
