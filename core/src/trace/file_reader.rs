//! Reading one file of a trace: bytes into lines, lines into records, and each record by its format's reader.

use std::collections::BTreeSet;
use std::mem;

use super::event::{self, Field};
use super::formats::{self, Format, FormatReader, RecordKind};
use super::lines::decode;
use super::recorder::{QueuedSubagent, Recorder};
use super::salvage::salvage;
use super::{MAX_LINE_BYTES, RecordFault, SubAgents};
use crate::base::error::Invalid;
use crate::require;

/// Past this, the input is refused, so that a huge file of something else costs neither time nor memory.
pub const MAX_DAMAGED_LINES: usize = 10_000;

/// How deep sub-agents of sub-agents are followed.
const MAX_AGENT_DEPTH: usize = 8;

/// What the main agent's file and those of its sub-agents share.
pub struct SharedState<'a> {
    pub recorder: Recorder<'a>,
    subagents: &'a dyn SubAgents,
    /// The sub-agents whose files have been asked for.
    followed: BTreeSet<String>,
}

impl<'a> SharedState<'a> {
    pub fn new(recorder: Recorder<'a>, subagents: &'a dyn SubAgents) -> Self {
        Self {
            recorder,
            subagents,
            followed: BTreeSet::new(),
        }
    }

    pub fn is_too_damaged(&self) -> bool {
        self.recorder.trace().damage.len() > MAX_DAMAGED_LINES
    }

    /// Reads the files of the sub-agents that the last record named, so that their calls fall into place.
    fn follow_subagents(&mut self, depth: usize) {
        for subagent in self.recorder.take_queued_subagents() {
            if depth == MAX_AGENT_DEPTH {
                continue;
            }
            let is_new = self.followed.insert(subagent.name.clone());
            if is_new {
                self.read_subagent(&subagent, depth + 1);
            }
        }
    }

    fn read_subagent(&mut self, subagent: &QueuedSubagent, depth: usize) {
        let mut file = FileReader {
            depth,
            ..FileReader::default()
        };
        let subagents = self.subagents;
        let header = self.recorder.header();

        let outer_owner = self.recorder.switch_file(Some(subagent.name.clone()));
        let exists = subagents.transcript(&header, &subagent.name, &mut |chunk| file.push(chunk, self));
        file.finish(self);
        self.recorder.switch_file(outer_owner);

        if exists && file.is_recognised() {
            self.recorder.mark_followed(subagent.call);
        }
    }
}

/// The reader of one file: the main agent's, or a sub-agent's.
#[derive(Default)]
pub struct FileReader {
    /// The file's format and the reader of its records, once a record has shown them.
    format: Option<(Format, Box<dyn FormatReader>)>,
    /// The start of a line whose end has not come yet.
    partial_line: Vec<u8>,
    /// Whether that line is past the limit, and so is not kept.
    is_too_long: bool,
    line_count: u32,
    /// The number of lines that were not blank.
    event_count: u32,
    /// How many sub-agents lie between the main agent and this file. It is 0 for the main agent's.
    depth: usize,
}

impl FileReader {
    pub fn is_recognised(&self) -> bool {
        self.format.is_some()
    }

    fn is_main_file(&self) -> bool {
        self.depth == 0
    }

    pub fn push(&mut self, mut chunk: &[u8], shared: &mut SharedState<'_>) {
        while let Some((line, rest)) = split_first_line(chunk) {
            if shared.is_too_damaged() {
                return;
            }
            let is_whole_line = self.partial_line.is_empty() && !self.is_too_long;
            if is_whole_line && line.len() <= MAX_LINE_BYTES {
                self.read_line(line, shared);
            } else {
                self.buffer(line);
                self.read_buffered_line(shared);
            }
            chunk = rest;
        }
        self.buffer(chunk);
    }

    pub fn finish(&mut self, shared: &mut SharedState<'_>) {
        self.read_buffered_line(shared);
        let Some((_, reader)) = &mut self.format else {
            return;
        };
        reader.finish(&mut shared.recorder);
        if let Some(field) = shared.recorder.take_unusable_field() {
            shared
                .recorder
                .note_damage(RecordFault::Unusable(field), self.line_count);
        }
        shared.follow_subagents(self.depth);
    }

    /// Reads a file that is one record on many lines.
    pub fn read_document(&mut self, bytes: &[u8], shared: &mut SharedState<'_>) -> Result<(), Invalid> {
        let decoded = decode(bytes);
        shared.recorder.start_line(1, 0);
        match self.read_record(decoded.trim_start_matches('\u{feff}'), shared) {
            Ok(()) => {}
            // It may be lines after all, of which the first is torn.
            Err(RecordFault::Garbled) => {
                self.push(bytes, shared);
                require!(
                    self.is_recognised(),
                    "it begins as one JSON document, but is cut short or is not valid JSON",
                    hint = "export it again; if it has several documents, put each on one line with `jq -c`"
                );
            }
            Err(fault) => shared.recorder.note_damage(fault, 1),
        }
        Ok(())
    }

    fn buffer(&mut self, bytes: &[u8]) {
        if self.partial_line.len() + bytes.len() > MAX_LINE_BYTES {
            self.is_too_long = true;
        }
        if self.is_too_long {
            self.partial_line = Vec::new();
        } else {
            self.partial_line.extend_from_slice(bytes);
        }
    }

    fn read_buffered_line(&mut self, shared: &mut SharedState<'_>) {
        let mut line = mem::take(&mut self.partial_line);
        self.read_line(&line, shared);

        // The next line reuses the memory.
        line.clear();
        self.partial_line = line;
        self.is_too_long = false;
    }

    fn read_line(&mut self, bytes: &[u8], shared: &mut SharedState<'_>) {
        self.line_count = self.line_count.saturating_add(1);
        let decoded = decode(bytes);
        let text = decoded.trim_start_matches('\u{feff}').trim_ascii();
        if text.is_empty() && !self.is_too_long {
            return;
        }

        if self.is_main_file() {
            shared.recorder.start_line(self.line_count, self.event_count);
        }
        self.event_count = self.event_count.saturating_add(1);

        let outcome = if self.is_too_long {
            Err(RecordFault::TooLong)
        } else {
            self.read_records(text, shared)
        };
        let fault = match outcome {
            Ok(()) => return,
            Err(RecordFault::Garbled) if is_torn(bytes, text) => RecordFault::Torn,
            Err(fault) => fault,
        };
        shared.recorder.note_damage(fault, self.line_count);
    }

    /// Reads the record that a line is, or else the whole records that can be found in it.
    fn read_records(&mut self, line: &str, shared: &mut SharedState<'_>) -> Result<(), RecordFault> {
        let outcome = self.read_record(line, shared);
        if outcome != Err(RecordFault::Garbled) {
            return outcome;
        }

        let found = salvage(line);
        let mut is_all_read = found.is_complete;
        for record in found.records {
            if self.read_record(record, shared).is_err() {
                is_all_read = false;
            }
        }
        if is_all_read {
            Err(RecordFault::Spliced)
        } else {
            Err(RecordFault::Garbled)
        }
    }

    fn read_record(&mut self, json: &str, shared: &mut SharedState<'_>) -> Result<(), RecordFault> {
        let recorder = &mut shared.recorder;
        recorder.start_record();
        if !self.is_recognised()
            && let Some(format) = formats::recognise(json)?
        {
            self.format = Some((format, (format.spec().new_reader)()));
            if self.is_main_file() {
                recorder.set_format(format);
            }
        }
        // Sessions begin with bookkeeping that bears no sign of its format.
        let Some((format, reader)) = &mut self.format else {
            return Ok(());
        };

        let kind = reader.read_record(json, recorder).ok_or(RecordFault::Garbled)?;
        let unusable_field = recorder.take_unusable_field();
        if kind == RecordKind::Unknown && formats::recognise(json)?.is_some_and(|other| other != *format) {
            return Err(RecordFault::Foreign);
        }

        shared.follow_subagents(self.depth);
        match unusable_field {
            Some(field) => Err(RecordFault::Unusable(field)),
            None => Ok(()),
        }
    }
}

/// The first line of `bytes` with its line feed, and the rest. `None` if there is no line feed.
fn split_first_line(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let line_feed = memchr::memchr(b'\n', bytes)?;
    bytes.split_at_checked(line_feed + 1)
}

/// Whether a line, of which `text` is the decoded form, is the file's last and stops in the middle of a value.
fn is_torn(line: &[u8], text: &str) -> bool {
    !line.ends_with(b"\n") && event::read::<Field>(text).is_none()
}
