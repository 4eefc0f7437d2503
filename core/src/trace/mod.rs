//! What an agent run did, read from its trace.
//!
//! A [`Reader`] takes the bytes of any supported format and builds one [`Trace`]. The text of each result goes by an
//! [`Observer`] and is then dropped. Nothing outside `formats` knows how a vendor writes its events.

mod answer_json;
mod coverage;
mod encoding;
/// Public only for its fuzz target.
#[doc(hidden)]
pub mod event;
mod formats;
mod lines;
mod model;
mod project;
mod quotation;
mod reader;
mod recorder;
mod salvage;
mod subagents;
mod write_rules;

pub(crate) use crate::base::blocks; // BRIDGE
pub use answer_json::{BareJson, WrongBlockCount, json_blocks, json_in_answer};
pub use coverage::{Coverage, ReadMethod, ShownLines};
pub use formats::Format;
pub use lines::{FileText, LineSet};
pub use model::{
    Call, CallAction, CallStatus, DamagedRecord, FinalAnswer, RecordFault, ResultText, TextLayout, TokenUsage, Trace,
    TracePosition,
};
pub use project::{MAX_FILE, Project, ProjectFiles, ProjectPath};
pub use quotation::{Quotation, QuoteMatching};
pub use reader::{MAX_LINE_BYTES, Observer, Reader};
pub use subagents::{SubAgents, is_transcript_of, transcript_folders};
pub use write_rules::{TrustedCommands, WriteRules};
