//! From chunks of bytes to a [`Trace`].

use std::collections::BTreeSet;

use super::encoding::{self, SIGNATURE_BYTES};
use super::event::{self, Field};
use super::formats::{self, Format, RecordKind, Vendor};
use super::lines::decode;
use super::recorder::Recorder;
use super::salvage::salvage;
use super::{RecordFault, ResultText, SubAgents, Trace};
use crate::base::error::Invalid;
use crate::{invalid, require};

/// A line with a few images in it weighs several MB.
pub const MAX_LINE_BYTES: usize = 64 << 20;

/// Past this, the input is refused, so that a huge file of something else costs neither time nor memory.
const MAX_DAMAGED_LINES: usize = 10_000;

/// How deep sub-agents of sub-agents are followed.
const MAX_AGENT_DEPTH: usize = 8;

/// Sees the text of each result, once, as the trace is read.
pub trait Observer {
    /// `trace` is what has been read so far, and `call` an index into its calls.
    fn output(&mut self, trace: &Trace, call: usize, output: &ResultText<'_>);

    /// What a harmless call brings proves nothing, so its text may be left out unless it is to be displayed.
    fn displays_results(&self) -> bool {
        false
    }
}

/// For a caller that needs no text.
impl Observer for () {
    fn output(&mut self, _: &Trace, _: usize, _: &ResultText<'_>) {}
}

pub struct Reader<'a> {
    transcript: Transcript,
    run: Run<'a>,
    /// The first bytes, which show whether the file is compressed or in another encoding.
    signature: Vec<u8>,
}

impl<'a> Reader<'a> {
    pub fn new(observer: &'a mut dyn Observer, subagents: &'a dyn SubAgents) -> Self {
        let run = Run {
            recorder: Recorder::new(observer),
            subagents,
            followed: BTreeSet::new(),
        };
        Self {
            transcript: Transcript::default(),
            run,
            signature: Vec::new(),
        }
    }

    /// Reads a trace that is all in memory.
    pub fn read(bytes: &[u8], observer: &mut dyn Observer) -> Result<Trace, Invalid> {
        let mut reader = Reader::new(observer, &());
        reader.push(bytes)?;
        reader.finish()
    }

    /// Takes the next bytes, which may end anywhere.
    pub fn push(&mut self, chunk: &[u8]) -> Result<(), Invalid> {
        self.signature
            .extend(chunk.iter().take(SIGNATURE_BYTES - self.signature.len()));
        encoding::refuse_other(&self.signature)?;
        self.transcript.push(chunk, &mut self.run);
        if self.run.is_hopeless() {
            require!(self.transcript.vendor.is_some(), "{}", no_trace());
            return Err(invalid!(
                "more than {MAX_DAMAGED_LINES} of its lines are damaged; record it again, without stderr"
            ));
        }
        Ok(())
    }

    pub fn so_far(&self) -> &Trace {
        self.run.recorder.trace()
    }

    pub fn finish(mut self) -> Result<Trace, Invalid> {
        self.transcript.finish(&mut self.run);
        self.push(&[])?;
        let trace = self.run.recorder.into_trace();
        match (self.transcript.vendor, trace.damage.first()) {
            (Some(_), _) => Ok(trace),
            (None, Some(damage)) => Err(invalid!("{damage}, so {}", no_trace())),
            (None, None) => Err(no_trace()),
        }
    }
}

fn no_trace() -> Invalid {
    let names = Format::ALL.map(Format::name).join(", ");
    invalid!("it is not an agent's trace; that is one JSON object a line, in UTF-8, in one of these formats: {names}")
}

/// What the main transcript and those of its sub-agents share.
struct Run<'a> {
    recorder: Recorder<'a>,
    subagents: &'a dyn SubAgents,
    followed: BTreeSet<String>,
}

impl Run<'_> {
    fn is_hopeless(&self) -> bool {
        self.recorder.trace().damage.len() > MAX_DAMAGED_LINES
    }

    /// Reads the transcripts that the last record named, so that their calls fall into place.
    fn follow_subagents(&mut self, depth: usize) {
        for (agent, call) in self.recorder.take_summons() {
            if depth == MAX_AGENT_DEPTH || !self.followed.insert(agent.clone()) {
                continue;
            }
            let outer = self.recorder.enter(Some(agent.clone()));
            let mut transcript = Transcript {
                depth: depth + 1,
                ..Transcript::default()
            };
            let (subagents, heading) = (self.subagents, self.recorder.heading());
            let is_there = subagents.transcript(&heading, &agent, &mut |chunk| transcript.push(chunk, self));
            transcript.finish(self);
            self.recorder.enter(outer);
            if is_there && transcript.vendor.is_some() {
                self.recorder.mark_followed(call);
            }
        }
    }
}

/// One file.
#[derive(Default)]
struct Transcript {
    vendor: Option<(Format, Box<dyn Vendor>)>,
    /// The start of a line whose end has not come yet.
    unfinished: Vec<u8>,
    is_too_long: bool,
    lines: u32,
    events: u32,
    /// 0 for the main agent's.
    depth: usize,
}

impl Transcript {
    fn push(&mut self, mut chunk: &[u8], run: &mut Run<'_>) {
        while let Some((line, rest)) = memchr::memchr(b'\n', chunk).and_then(|end| chunk.split_at_checked(end + 1)) {
            if run.is_hopeless() {
                return;
            }
            if self.unfinished.is_empty() && !self.is_too_long && line.len() <= MAX_LINE_BYTES {
                self.line(line, run);
            } else {
                self.keep(line);
                self.end_line(run);
            }
            chunk = rest;
        }
        self.keep(chunk);
    }

    fn keep(&mut self, bytes: &[u8]) {
        self.is_too_long |= self.unfinished.len() + bytes.len() > MAX_LINE_BYTES;
        if self.is_too_long {
            self.unfinished = Vec::new()
        } else {
            self.unfinished.extend_from_slice(bytes)
        }
    }

    fn end_line(&mut self, run: &mut Run<'_>) {
        let mut line = std::mem::take(&mut self.unfinished);
        self.line(&line, run);
        line.clear();
        (self.unfinished, self.is_too_long) = (line, false);
    }

    fn finish(&mut self, run: &mut Run<'_>) {
        self.end_line(run);
        if let Some((_, vendor)) = &mut self.vendor {
            vendor.finish(&mut run.recorder);
            if let Some(field) = run.recorder.take_unusable() {
                run.recorder.damage(RecordFault::Unusable(field), self.lines);
            }
            run.follow_subagents(self.depth);
        }
    }

    fn line(&mut self, bytes: &[u8], run: &mut Run<'_>) {
        self.lines = self.lines.saturating_add(1);
        let decoded = decode(bytes);
        let text = decoded.trim_start_matches('\u{feff}').trim_ascii();
        if text.is_empty() && !self.is_too_long {
            return;
        }
        if self.depth == 0 {
            run.recorder.move_to(self.lines, self.events);
        }
        self.events = self.events.saturating_add(1);

        let fault = if self.is_too_long {
            Some(RecordFault::TooLong)
        } else {
            self.records(text, run)
        };
        if let Some(fault) = fault {
            let is_torn =
                fault == RecordFault::Garbled && !bytes.ends_with(b"\n") && event::read::<Field>(text).is_none();
            run.recorder
                .damage(if is_torn { RecordFault::Torn } else { fault }, self.lines);
        }
    }

    fn records(&mut self, text: &str, run: &mut Run<'_>) -> Option<RecordFault> {
        let fault = self.record(text, run).err()?;
        if fault != RecordFault::Garbled {
            return Some(fault);
        }
        let found = salvage(text);
        let faults = found
            .records
            .iter()
            .filter_map(|record| self.record(record, run).err())
            .count();
        Some(if found.is_complete && faults == 0 {
            RecordFault::Spliced
        } else {
            RecordFault::Garbled
        })
    }

    fn record(&mut self, text: &str, run: &mut Run<'_>) -> Result<(), RecordFault> {
        run.recorder.advance();
        if self.vendor.is_none() {
            self.vendor = formats::recognise(text)?.map(|format| (format, format.vendor()));
            if let (Some((format, _)), 0) = (&self.vendor, self.depth) {
                run.recorder.begin(*format);
            }
        }
        // Sessions begin with bookkeeping that bears no sign of its format.
        let Some((format, vendor)) = &mut self.vendor else {
            return Ok(());
        };
        let record = vendor.record(text, &mut run.recorder).ok_or(RecordFault::Garbled)?;
        let unusable = run.recorder.take_unusable();
        if record == RecordKind::Unknown && formats::recognise(text)?.is_some_and(|other| other != *format) {
            return Err(RecordFault::Foreign);
        }
        run.follow_subagents(self.depth);
        unusable.map_or(Ok(()), |field| Err(RecordFault::Unusable(field)))
    }
}
