//! What an agent run did, read from its trace.
//!
//! A [`Reader`] takes the bytes of any supported format and builds one [`Trace`]. The text of each result goes by an
//! [`Observer`] and is then dropped. Nothing outside [`formats`] knows how an agent writes its events, and that module
//! says how to add a format.
//!
//! ```text
//! bytes -> reader -> formats -> recorder -> Trace
//!                                  |
//!                                  +-> Observer, such as Coverage, which holds each result against the Project
//! ```

mod answer_json;
mod coverage;
mod encoding;
// It is public only for its fuzz target.
#[doc(hidden)]
pub mod event;
mod file_reader;
pub mod formats;
mod line_set;
mod lines;
mod model;
mod observer;
mod project;
mod quotation;
mod reader;
mod recorder;
mod salvage;
mod subagents;
mod write_rules;

pub use answer_json::{BareJson, WrongBlockCount, json_blocks, json_in_answer};
pub use coverage::{Coverage, ReadMethod, ShownLines};
pub use formats::Format;
pub use line_set::LineSet;
pub use lines::FileText;
pub use model::{
    Call, CallAction, CallStatus, DamagedRecord, FinalAnswer, MAX_LINE_BYTES, NoteTags, Prompt, PromptSource,
    RecordFault, Remark, ResultText, TextLayout, TokenUsage, Trace, TracePosition,
};
pub use observer::Observer;
pub use project::{MAX_FILE, Project, ProjectFiles, ProjectPath};
pub use quotation::{Quotation, QuoteMatching};
pub use reader::Reader;
pub use subagents::{SubAgents, is_transcript_of, transcript_folders};
pub use write_rules::{TrustedCommands, WriteRules};
