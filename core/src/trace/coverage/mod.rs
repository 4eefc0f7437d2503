//! Which lines of which files reached the model. Every check that asks this asks it here.
//!
//! A result is held against the file as it is now, line by line, so text that is stale, forged or cut short earns
//! nothing. Only the numbers are kept.

mod listing;
mod search;
mod shell;

use std::collections::BTreeMap;

use super::{Call, CallAction, Format, LineSet, Observer, Project, ProjectPath, ResultText, Trace};

/// Watches a trace go by. Call [`Coverage::finish`] when it has.
pub struct Coverage<'a> {
    pub project: Project<'a>,
    /// Each file or folder whose text was shown, with the times that it was, in order.
    pub sightings: BTreeMap<ProjectPath, Vec<ShownLines>>,
    shell_reads: bool,
}

/// What one result showed of one file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ShownLines {
    /// An index into the trace's calls.
    pub call: usize,
    pub via: ReadMethod,
    /// The numbers under which lines came, whatever their text.
    pub returned: LineSet,
    /// Those of them that are lines of the file, and that the tool did not say it shortened.
    pub intact: LineSet,
    /// The lines that came with the text that the file has now. An empty line just past its end is one.
    pub matched: LineSet,
    /// The lines that a shell command printed in full, as far as the file had them.
    pub asked: LineSet,
    /// The file's length then, if the result tells it.
    pub lines_then: Option<u32>,
    /// Its length now, if it could be opened.
    pub lines_now: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReadMethod {
    #[default]
    ReadTool,
    /// A command that prints a file's lines.
    Shell,
    /// A search, by tool or command, or a command that prints a file in some other form.
    Search,
}

impl<'a> Coverage<'a> {
    pub fn new(project: Project<'a>) -> Self {
        Self {
            project,
            sightings: BTreeMap::new(),
            shell_reads: true,
        }
    }

    /// Without `shell_reads`, what commands print counts only for an agent that has no read tool.
    pub(crate) fn with_shell_reads(self, shell_reads: bool) -> Self {
        Self { shell_reads, ..self }
    }

    pub(crate) fn counts_commands(&self, format: Format) -> bool {
        self.shell_reads || !format.has_read_tool()
    }

    /// Makes the project ready for use, even if the trace had no result in it.
    pub fn finish(&mut self, trace: &Trace) {
        self.project.anchor(trace);
    }

    pub fn of(&self, path: &ProjectPath) -> &[ShownLines] {
        self.sightings.get(path).map_or(&[], Vec::as_slice)
    }

    /// The lines of a file that a model got whole, at any time, sub-agents included. `changed` says whether the run
    /// changed the file, so that its text at the time is unknown.
    pub fn delivered(&self, trace: &Trace, path: &ProjectPath, changed: bool) -> LineSet {
        let lines: Vec<_> = self
            .delivered_sightings(trace, path)
            .map(|sighting| sighting.proven(changed))
            .collect();
        LineSet::union(&lines)
    }

    /// Whether the results themselves show that a model got all of a file as it was then, whatever it holds now.
    pub fn delivered_to_its_end(&self, trace: &Trace, path: &ProjectPath) -> bool {
        let ranges = self.delivered_sightings(trace, path).flat_map(|sighting| {
            let past_the_end = sighting.lines_then.map(|count| count.saturating_add(1)..=u32::MAX);
            sighting
                .intact
                .ranges()
                .chain(sighting.asked.ranges())
                .chain(past_the_end)
        });
        ranges.collect::<LineSet>().covers(1, u32::MAX)
    }

    fn delivered_sightings(&self, trace: &Trace, path: &ProjectPath) -> impl Iterator<Item = &ShownLines> {
        self.of(path)
            .iter()
            .filter(|sighting| trace.calls.get(sighting.call).is_some_and(|call| call.delivered))
    }
}

impl ShownLines {
    /// The lines that it is proven to have shown whole. Where their text cannot be compared, the numbers decide.
    pub fn proven(&self, changed: bool) -> LineSet {
        let matched = self
            .matched
            .shared_with(&LineSet::first(self.lines_now.unwrap_or_default()));
        if changed || self.lines_now.is_none() {
            LineSet::union([&self.intact, &matched])
        } else {
            matched
        }
    }
}

impl Observer for Coverage<'_> {
    fn output(&mut self, trace: &Trace, index: usize, output: &ResultText<'_>) {
        let Some(call) = trace.calls.get(index) else { return };
        self.project.anchor(trace);
        let scene = Scene {
            project: &self.project,
            call,
            output,
        };
        let found = match &call.action {
            CallAction::Read { path: Some(path) } if call.succeeded() => {
                vec![listing::read(&scene, path, trace.format)]
            }
            CallAction::Search { path, counts_only } if call.succeeded() => {
                search::by_tool(&scene, path.as_deref(), *counts_only)
            }
            CallAction::Shell { command } if self.counts_commands(trace.format) => shell::reads(&scene, command),
            _ => return,
        };
        for (path, sighting) in found {
            // Most files are seen once, and an empty list would grow to four.
            self.sightings
                .entry(path)
                .or_insert_with(|| Vec::with_capacity(1))
                .push(ShownLines {
                    call: index,
                    ..sighting
                });
        }
    }
}

/// One result, and where it took place.
struct Scene<'a> {
    project: &'a Project<'a>,
    call: &'a Call,
    output: &'a ResultText<'a>,
}

type Found = (ProjectPath, ShownLines);

impl Scene<'_> {
    fn path(&self, written: &str) -> ProjectPath {
        self.project.path_of(self.call, written)
    }
}

/// The number that `line` starts with, after any spaces, and the rest.
fn numbered(line: &str) -> Option<(u32, &str)> {
    let digits = line.trim_ascii_start();
    let (number, rest) = digits.split_at_checked(digits.bytes().take_while(u8::is_ascii_digit).count())?;
    Some((number.parse().ok()?, rest))
}
