//! A run as a scope sees it: the questions that the checks share.

use std::collections::{BTreeMap, BTreeSet};

use super::ReadScope;
use crate::trace::{
    Call, CallAction, Coverage, LineSet, Project, ProjectPath, ReadMethod, ShownLines, Trace, TrustedCommands,
    WriteRules,
};

/// A trace and its scope, with the paths of both resolved in one project.
pub struct TracedRun<'a> {
    pub(super) trace: &'a Trace,
    pub(super) scope: &'a ReadScope,
    pub(super) coverage: &'a Coverage<'a>,
    /// The files that had to be read, in the scope's order.
    pub(super) required: Vec<ProjectPath>,
    /// The files that might be written.
    pub(super) targets: BTreeSet<ProjectPath>,
    /// How many lines each file had before the run, as far as that is known.
    pub(super) earlier_line_counts: BTreeMap<ProjectPath, u32>,
    /// The calls that tried to write each file.
    file_writes: BTreeMap<ProjectPath, Vec<&'a Call>>,
}

/// What one call of the main agent showed it of a file.
pub(super) struct FileRead<'a> {
    pub call: &'a Call,
    pub lines: &'a ShownLines,
}

impl<'a> TracedRun<'a> {
    /// Joins a trace to its scope. `coverage` must have watched all of `trace`.
    pub fn new(scope: &'a ReadScope, trace: &'a Trace, coverage: &'a mut Coverage<'_>) -> Self {
        coverage.finish(trace);
        let project = &coverage.project;
        Self {
            trace,
            scope,
            coverage,
            required: scope.required_reads.iter().map(|path| project.path(path)).collect(),
            targets: scope.allowed_writes.iter().map(|path| project.path(path)).collect(),
            earlier_line_counts: earlier_line_counts(scope, project),
            file_writes: file_writes(trace, project),
        }
    }

    /// The project that the run worked in.
    pub fn project(&self) -> &Project<'a> {
        &self.coverage.project
    }

    /// What the main agent read of a file. A search tool is no way to read one.
    pub(super) fn reads_of(&self, path: &ProjectPath) -> impl Iterator<Item = FileRead<'a>> {
        self.coverage.shown(path).iter().filter_map(|lines| {
            let call = self.trace.calls.get(lines.call)?;
            let is_search_tool = matches!(call.action, CallAction::Search { .. });
            let shows_no_line = lines.via == ReadMethod::Search && lines.matched.is_empty();
            if call.subagent.is_some() || is_search_tool || shows_no_line {
                return None;
            }
            Some(FileRead { call, lines })
        })
    }

    /// The lines that the main agent got, at any time, with the text that the file has now.
    pub(super) fn lines_read(&self, path: &ProjectPath) -> LineSet {
        LineSet::union(self.reads_of(path).map(|read| &read.lines.matched))
    }

    /// The calls that wrote something, or may have been meant to.
    pub(super) fn possible_writes(&self) -> Vec<&'a Call> {
        let commands = if !self.coverage.counts_commands(self.trace.format) {
            TrustedCommands::None
        } else if self.scope.forbidden_access_prefixes.is_empty() {
            TrustedCommands::Reads
        } else {
            TrustedCommands::ReadsOfNamedFiles
        };
        let rules = WriteRules {
            commands,
            trusts_followed_subagents: false,
            read_only_tools: &self.scope.read_only_tools,
        };
        self.trace.calls.iter().filter(|call| rules.is_write(call)).collect()
    }

    /// Whether a call is a file write, and each of its files is a target.
    pub(super) fn writes_only_targets(&self, call: &Call) -> bool {
        let CallAction::Write { paths } = &call.action else {
            return false;
        };
        let is_target = |path: &String| self.targets.contains(&self.project().path_of(call, path));
        !paths.is_empty() && paths.iter().all(is_target)
    }

    /// The calls that tried to write a file.
    pub(super) fn writes_to(&self, path: &ProjectPath) -> &[&'a Call] {
        self.file_writes.get(path).map_or(&[], Vec::as_slice)
    }

    /// Whether a write to the file succeeded, or may have.
    pub(super) fn may_have_changed(&self, path: &ProjectPath) -> bool {
        self.writes_to(path).iter().any(|call| call.may_have_succeeded())
    }
}

/// The scope's line counts. Of two spellings of one path, the larger count holds.
fn earlier_line_counts(scope: &ReadScope, project: &Project<'_>) -> BTreeMap<ProjectPath, u32> {
    let mut counts = BTreeMap::new();
    for (path, count) in &scope.before_line_counts {
        if let Some(count) = *count {
            let known = counts.entry(project.path(path)).or_default();
            *known = count.max(*known);
        }
    }
    counts
}

fn file_writes<'a>(trace: &'a Trace, project: &Project<'_>) -> BTreeMap<ProjectPath, Vec<&'a Call>> {
    let mut writes: BTreeMap<ProjectPath, Vec<&Call>> = BTreeMap::new();
    for call in &trace.calls {
        let CallAction::Write { paths } = &call.action else {
            continue;
        };
        for path in paths {
            writes.entry(project.path_of(call, path)).or_default().push(call);
        }
    }
    writes
}
