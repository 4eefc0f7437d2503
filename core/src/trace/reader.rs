//! The [`Reader`], which turns chunks of bytes into a [`Trace`].

use std::mem;

use super::encoding::{self, SIGNATURE_BYTES};
use super::file_reader::{FileReader, MAX_DAMAGED_LINES, SharedState};
use super::recorder::Recorder;
use super::{Format, MAX_LINE_BYTES, Observer, SubAgents, Trace};
use crate::base::error::Invalid;
use crate::invalid;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The reader of one trace, in any format, from chunks of its bytes.
///
/// ```
/// use agentkit_core::trace::{Format, Reader};
///
/// let bytes = br#"{"type": "result", "subtype": "success", "result": "Done."}"#;
/// let trace = Reader::read(bytes, &mut ())?;
/// assert_eq!(trace.format, Format::ClaudeCodeStream);
/// assert_eq!(trace.final_answer().map(|answer| answer.text.as_str()), Some("Done."));
/// # Ok::<(), agentkit_core::base::error::Invalid>(())
/// ```
pub struct Reader<'a> {
    main_file: FileReader,
    shared: SharedState<'a>,
    /// The first bytes, which show whether the file is compressed or in another encoding.
    signature: Vec<u8>,
    layout: Layout,
}

/// How a trace is laid out.
enum Layout {
    /// These are its bytes so far, which do not show it yet.
    Undecided(Vec<u8>),
    /// Each line is a record.
    Lines,
    /// It is one JSON document on many lines, of which these are the bytes so far.
    Document(Vec<u8>),
}

impl Layout {
    /// How many bytes at the start of a trace decide its layout.
    const DECIDING_BYTES: usize = 4096;

    /// Whether a trace that begins with these bytes is a document. `None` if it is too early to say.
    ///
    /// The first line of a document opens an object, and breaks off where a line of JSON usually does.
    fn is_document(start: &[u8]) -> Option<bool> {
        let deciding = start.get(..Self::DECIDING_BYTES).unwrap_or(start);
        let text = deciding
            .strip_prefix(BYTE_ORDER_MARK)
            .unwrap_or(deciding)
            .trim_ascii_start();
        let Some(first_line) = memchr::memchr(b'\n', text).and_then(|end| text.get(..end)) else {
            return (start.len() >= Self::DECIDING_BYTES).then_some(false);
        };
        Some(matches!(
            first_line.trim_ascii_end(),
            [b'{'] | [b'{', .., b'{' | b'[' | b',']
        ))
    }
}

impl<'a> Reader<'a> {
    /// A reader that shows each result to `observer`, and asks `subagents` for the files of sub-agents.
    pub fn new(observer: &'a mut dyn Observer, subagents: &'a dyn SubAgents) -> Self {
        Self {
            main_file: FileReader::default(),
            shared: SharedState::new(Recorder::new(observer), subagents),
            signature: Vec::new(),
            layout: Layout::Undecided(Vec::new()),
        }
    }

    /// Reads a trace that is all in memory, without the files of its sub-agents.
    pub fn read(bytes: &[u8], observer: &mut dyn Observer) -> Result<Trace, Invalid> {
        let mut reader = Reader::new(observer, &());
        reader.push(bytes)?;
        reader.finish()
    }

    /// Sets the folder in which the run began, for a format that does not name it.
    pub fn assume_folder(&mut self, folder: String) {
        self.shared.recorder.note_session(None, Some(folder));
    }

    /// Takes the next bytes, which may end anywhere.
    pub fn push(&mut self, chunk: &[u8]) -> Result<(), Invalid> {
        let missing = SIGNATURE_BYTES - self.signature.len();
        self.signature.extend(chunk.iter().take(missing));
        encoding::require_plain_utf8(&self.signature)?;

        match &mut self.layout {
            Layout::Lines => self.main_file.push(chunk, &mut self.shared),
            Layout::Undecided(start) => {
                start.extend_from_slice(chunk);
                let start = mem::take(start);
                self.decide_layout(start);
            }
            Layout::Document(bytes) => bytes.extend_from_slice(chunk),
        }
        if matches!(&self.layout, Layout::Document(bytes) if bytes.len() > MAX_LINE_BYTES) {
            let limit = MAX_LINE_BYTES >> 20;
            return Err(invalid!(
                "it is one JSON document, and is larger than the limit of {limit} MiB for those"
            ));
        }
        self.refuse_if_too_damaged()
    }

    fn decide_layout(&mut self, start: Vec<u8>) {
        self.layout = match Layout::is_document(&start) {
            None => Layout::Undecided(start),
            Some(true) => Layout::Document(start),
            Some(false) => {
                self.main_file.push(&start, &mut self.shared);
                Layout::Lines
            }
        };
    }

    /// What has been read so far.
    pub fn so_far(&self) -> &Trace {
        self.shared.recorder.trace()
    }

    /// Reads the last line, and returns the trace. It is an error if no record was of a known format.
    pub fn finish(mut self) -> Result<Trace, Invalid> {
        match &self.layout {
            Layout::Lines => {}
            Layout::Undecided(start) => self.main_file.push(start, &mut self.shared),
            Layout::Document(bytes) => self.main_file.read_document(bytes, &mut self.shared)?,
        }
        self.main_file.finish(&mut self.shared);
        encoding::require_plain_utf8(&self.signature)?;
        self.refuse_if_too_damaged()?;

        let trace = self.shared.recorder.into_trace();
        if self.main_file.is_recognised() {
            return Ok(trace);
        }
        match trace.damage.first() {
            Some(damage) => Err(invalid!("{damage}, so {}", not_a_trace())),
            None => Err(not_a_trace()),
        }
    }

    fn refuse_if_too_damaged(&self) -> Result<(), Invalid> {
        if !self.shared.is_too_damaged() {
            return Ok(());
        }
        if !self.main_file.is_recognised() {
            return Err(not_a_trace());
        }
        Err(invalid!(
            "more than {MAX_DAMAGED_LINES} of its lines are damaged",
            hint = "record it again, without stderr"
        ))
    }
}

fn not_a_trace() -> Invalid {
    let names = Format::ALL.map(Format::name).join(", ");
    invalid!("it is not an agent's trace; that is JSON in UTF-8, in one of these formats: {names}")
}
