//! Which lines of which files reached the model. Every check that asks this asks it here.
//!
//! A result is held against the file as it is now, line by line, so text that is stale, forged or cut short earns
//! nothing. Only the numbers are kept.

mod listing;
mod search;
mod shell;

use std::collections::BTreeMap;

use super::{Call, CallAction, Format, LineSet, Observer, Project, ProjectPath, ResultText, Trace};

/// The [`Observer`] that notes which lines each result showed. Call [`Coverage::finish`] once the trace is read.
pub struct Coverage<'a> {
    pub project: Project<'a>,
    /// Each file or folder whose text was shown, with what each result showed of it, in order.
    pub shown_by_path: BTreeMap<ProjectPath, Vec<ShownLines>>,
    /// Whether what commands print counts even for an agent that has a read tool.
    counts_shell_reads: bool,
}

/// What one result showed of one file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ShownLines {
    /// The result's call, as an index into the trace's calls.
    pub call: usize,
    pub via: ReadMethod,
    /// The numbers under which lines came, whatever their text.
    pub returned: LineSet,
    /// The returned lines that are lines of the file, and that the tool did not say it shortened.
    pub intact: LineSet,
    /// The lines that came with the text that the file has now. An empty line just past its end is one.
    pub matched: LineSet,
    /// The lines that a shell command printed in full, as far as the file had them.
    pub asked: LineSet,
    /// The file's length at the time, if the result tells it.
    pub lines_then: Option<u32>,
    /// The file's length now, if it could be opened.
    pub lines_now: Option<u32>,
}

/// The way in which a file's text was shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReadMethod {
    /// The agent's own tool for reading files.
    #[default]
    ReadTool,
    /// A command that prints a file's lines.
    Shell,
    /// A search, by tool or command, or a command that prints a file in some other form.
    Search,
}

impl<'a> Coverage<'a> {
    /// An observer that holds results against the files of `project`.
    pub fn new(project: Project<'a>) -> Self {
        Self {
            project,
            shown_by_path: BTreeMap::new(),
            counts_shell_reads: true,
        }
    }

    /// Sets whether what commands print counts even for an agent that has a read tool. By default it does.
    pub(crate) fn with_shell_reads(mut self, counts_shell_reads: bool) -> Self {
        self.counts_shell_reads = counts_shell_reads;
        self
    }

    /// Whether what commands print counts as read, in a trace of this format.
    pub(crate) fn counts_commands(&self, format: Format) -> bool {
        self.counts_shell_reads || !format.has_read_tool()
    }

    /// Makes the project ready for use, even if the trace had no result in it.
    pub fn finish(&mut self, trace: &Trace) {
        self.project.anchor(trace);
    }

    /// What each result showed of one file, in order.
    pub fn shown(&self, path: &ProjectPath) -> &[ShownLines] {
        self.shown_by_path.get(path).map_or(&[], Vec::as_slice)
    }

    /// The lines of a file that a model got whole, at any time, sub-agents included.
    ///
    /// `changed` says whether the run changed the file, so that its text at the time is unknown.
    pub fn delivered(&self, trace: &Trace, path: &ProjectPath, changed: bool) -> LineSet {
        let results = self.delivered_results(trace, path);
        let proven: Vec<_> = results.map(|shown| shown.proven(changed)).collect();
        LineSet::union(&proven)
    }

    /// Whether the results themselves show that a model got all of a file as it was then, whatever it holds now.
    pub fn delivered_to_its_end(&self, trace: &Trace, path: &ProjectPath) -> bool {
        ShownLines::reach_the_end(self.delivered_results(trace, path))
    }

    fn delivered_results(&self, trace: &Trace, path: &ProjectPath) -> impl Iterator<Item = &ShownLines> {
        let is_delivered = |shown: &&ShownLines| trace.calls.get(shown.call).is_some_and(|call| call.delivered);
        self.shown(path).iter().filter(is_delivered)
    }
}

impl ShownLines {
    /// Whether these results together show all of a file as it was then.
    pub fn reach_the_end<'a>(results: impl Iterator<Item = &'a Self>) -> bool {
        let ranges = results.flat_map(|shown| {
            let past_the_end = shown.lines_then.map(|count| count.saturating_add(1)..=u32::MAX);
            shown.intact.ranges().chain(shown.asked.ranges()).chain(past_the_end)
        });
        ranges.collect::<LineSet>().covers(1, u32::MAX)
    }

    /// The lines that it is proven to have shown whole.
    ///
    /// If the file has `changed` or is gone, their text cannot be compared, and the numbers decide.
    pub fn proven(&self, changed: bool) -> LineSet {
        let lines_of_file = LineSet::first(self.lines_now.unwrap_or_default());
        let matched = self.matched.shared_with(&lines_of_file);
        if changed || self.lines_now.is_none() {
            LineSet::union([&self.intact, &matched])
        } else {
            matched
        }
    }
}

impl Observer for Coverage<'_> {
    fn output(&mut self, trace: &Trace, index: usize, output: &ResultText<'_>) {
        let Some(call) = trace.calls.get(index) else {
            return;
        };
        self.project.anchor(trace);

        let result = CallResult {
            project: &self.project,
            call,
            output,
        };
        let shown_files = match &call.action {
            CallAction::Read { path: Some(path) } if call.succeeded() => {
                vec![listing::shown_by_read(&result, path, trace.format)]
            }
            CallAction::Search { path, counts_only } if call.succeeded() => {
                search::shown_by_search_tool(&result, path.as_deref(), *counts_only)
            }
            CallAction::Shell { command } if self.counts_commands(trace.format) => {
                shell::shown_by_command(&result, command)
            }
            _ => return,
        };

        for (path, lines) in shown_files {
            // Most files are seen once, and an empty list would grow to four.
            let results = self.shown_by_path.entry(path).or_insert_with(|| Vec::with_capacity(1));
            results.push(ShownLines { call: index, ..lines });
        }
    }
}

/// One result, with its call and the project that it is held against.
struct CallResult<'a> {
    project: &'a Project<'a>,
    call: &'a Call,
    output: &'a ResultText<'a>,
}

impl CallResult<'_> {
    /// Where a path leads that the call or its result names.
    fn resolve(&self, written: &str) -> ProjectPath {
        self.project.path_of(self.call, written)
    }
}

/// A file or a folder, and what one result showed of it.
type ShownFile = (ProjectPath, ShownLines);

/// The number that `line` starts with, after any spaces, and the rest.
fn split_line_number(line: &str) -> Option<(u32, &str)> {
    let line = line.trim_ascii_start();
    let digit_count = line.bytes().take_while(u8::is_ascii_digit).count();
    let (number, rest) = line.split_at_checked(digit_count)?;
    Some((number.parse().ok()?, rest))
}
