//! A run as a scope sees it: the questions that the checks share.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{IssueCode, ReadScope, codes};
use crate::trace::{
    Call, CallAction, CallStatus, Coverage, LineSet, Project, ProjectPath, ReadMethod, ShownLines, Trace,
    TrustedCommands, WriteRules,
};

pub struct TracedRun<'a> {
    pub trace: &'a Trace,
    pub(super) coverage: &'a Coverage<'a>,
    pub(super) required: Vec<ProjectPath>,
    pub(super) targets: BTreeSet<ProjectPath>,
    pub(super) before_counts: BTreeMap<ProjectPath, u32>,
    pub(super) scope: &'a ReadScope,
    /// The file writes that were tried on each path.
    file_writes: BTreeMap<ProjectPath, Vec<&'a Call>>,
}

/// How far a file was read.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReadCoverage {
    pub path: ProjectPath,
    pub exists: bool,
    pub expected_lines: Option<u32>,
    pub successful_read: bool,
    pub full_read: bool,
    pub missing_lines: LineSet,
    /// A missing line did come in time, but with other text.
    #[serde(skip)]
    pub has_mismatch: bool,
    #[serde(skip)]
    pub lacks_before_count: bool,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TargetCheck {
    pub path: ProjectPath,
    pub last_write_event: Option<u32>,
    pub final_lines: Option<u32>,
    pub full_read_after_last_edit: bool,
    #[serde(skip)]
    pub has_mismatch: bool,
}

impl<'a> TracedRun<'a> {
    /// `coverage` must have watched all of `trace`.
    pub fn new(scope: &'a ReadScope, trace: &'a Trace, coverage: &'a mut Coverage<'_>) -> Self {
        coverage.finish(trace);
        let project = &coverage.project;
        let mut file_writes = BTreeMap::<_, Vec<_>>::new();
        for call in &trace.calls {
            let CallAction::Write { paths } = &call.action else {
                continue;
            };
            paths
                .iter()
                .for_each(|path| file_writes.entry(project.path_of(call, path)).or_default().push(call));
        }
        let mut before_counts = BTreeMap::new();
        for (path, count) in scope
            .before_line_counts
            .iter()
            .filter_map(|(path, count)| Some((path, (*count)?)))
        {
            let known = before_counts.entry(project.path(path)).or_default();
            *known = count.max(*known);
        }
        let required = scope.required_reads.iter().map(|path| project.path(path)).collect();
        let targets = scope.allowed_writes.iter().map(|path| project.path(path)).collect();
        Self {
            trace,
            coverage,
            required,
            targets,
            before_counts,
            scope,
            file_writes,
        }
    }

    pub fn project(&self) -> &Project<'a> {
        &self.coverage.project
    }

    /// The lines that the main agent got, at any time, with the text that the file has now.
    pub fn lines_read(&self, path: &ProjectPath) -> LineSet {
        LineSet::union(self.reads(path).map(|(_, sighting)| &sighting.matched))
    }

    /// Whether a call wrote something, or may have been meant to.
    pub fn is_write(&self, call: &Call) -> bool {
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
        rules.is_write(call)
    }

    pub(super) fn writes_only_targets(&self, call: &Call) -> bool {
        let is_target = |path: &String| self.targets.contains(&self.project().path_of(call, path));
        matches!(&call.action, CallAction::Write { paths } if !paths.is_empty() && paths.iter().all(is_target))
    }

    /// When the first of `writes` that may have changed something was called.
    pub(super) fn cut_off<'c>(writes: impl Iterator<Item = &'c Call>) -> u32 {
        writes
            .filter(|call| call.may_have_succeeded())
            .map(|call| call.called.order)
            .min()
            .unwrap_or(u32::MAX)
    }

    pub(super) fn is_changed(&self, path: &ProjectPath) -> bool {
        self.file_writes
            .get(path)
            .is_some_and(|calls| calls.iter().any(|call| call.may_have_succeeded()))
    }

    /// What the main agent read of a file. A search tool is no way to read one.
    fn reads(&self, path: &ProjectPath) -> impl Iterator<Item = (&'a Call, &ShownLines)> {
        self.coverage.shown(path).iter().filter_map(|sighting| {
            let call = self
                .trace
                .calls
                .get(sighting.call)
                .filter(|call| call.subagent.is_none())?;
            let shows_lines = sighting.via != ReadMethod::Search || !sighting.matched.is_empty();
            (shows_lines && !matches!(call.action, CallAction::Search { .. })).then_some((call, sighting))
        })
    }

    /// How far a file was read by `cut_off`. All of it is due, unless some lines `suffice`.
    pub(super) fn read_coverage(&self, path: &ProjectPath, cut_off: u32, suffice: Option<&LineSet>) -> ReadCoverage {
        let is_in_time = |call: &Call| call.answered.is_some_and(|place| place.order < cut_off);
        let reads: Vec<_> = self
            .reads(path)
            .filter(|(call, _)| is_in_time(call))
            .map(|(_, read)| read)
            .collect();
        let (is_changed, lines_now) = (self.is_changed(path), self.project().line_count(path));
        let expected_lines = self
            .before_counts
            .get(path)
            .copied()
            .max(lines_now.filter(|_| !is_changed));
        let returned = LineSet::union(reads.iter().map(|read| &read.returned));
        // What a changed file held before is unknown, so there the numbers alone decide.
        let counted = if is_changed {
            LineSet::union(reads.iter().map(|read| &read.asked).chain([&returned]))
        } else {
            LineSet::union(reads.iter().map(|read| &read.matched))
        };
        let missing_lines = suffice
            .unwrap_or(&LineSet::first(expected_lines.unwrap_or_default()))
            .without(&counted);
        ReadCoverage {
            path: path.clone(),
            exists: self.project().is_file(path),
            expected_lines,
            successful_read: !reads.is_empty(),
            full_read: !reads.is_empty() && expected_lines.is_some() && missing_lines.is_empty(),
            has_mismatch: !missing_lines.shared_with(&returned).is_empty(),
            lacks_before_count: is_changed && expected_lines.is_none(),
            missing_lines,
        }
    }

    pub(super) fn target_checks(&self) -> Vec<TargetCheck> {
        self.targets.iter().map(|path| self.target_check(path)).collect()
    }

    fn target_check(&self, path: &ProjectPath) -> TargetCheck {
        let writes = self.file_writes.get(path).map_or(&[][..], Vec::as_slice);
        let last_write = writes
            .iter()
            .filter(|call| call.succeeded())
            .filter_map(|call| call.answered)
            .max();
        let is_after = |call: &Call| last_write.is_some_and(|write| call.called.order > write.order);
        let reads: Vec<_> = self
            .reads(path)
            .filter(|(call, _)| is_after(call))
            .map(|(_, read)| read)
            .collect();
        let final_lines = self.project().line_count(path);
        let matched = LineSet::union(reads.iter().map(|read| &read.matched));
        let missing = LineSet::first(final_lines.unwrap_or_default()).without(&matched);
        let is_settled = writes.iter().all(|call| call.status != CallStatus::Unconfirmed);
        TargetCheck {
            path: path.clone(),
            last_write_event: last_write.map(|place| place.event),
            final_lines,
            full_read_after_last_edit: is_settled && final_lines.is_some() && !reads.is_empty() && missing.is_empty(),
            has_mismatch: reads.iter().any(|read| !read.returned.shared_with(&missing).is_empty()),
        }
    }
}

impl ReadCoverage {
    pub(super) fn is_partial(&self) -> bool {
        self.successful_read && !self.full_read
    }

    pub(super) fn failures(all: &[Self]) -> Vec<IssueCode> {
        codes(&[
            (
                all.iter().any(|read| !read.successful_read),
                IssueCode::RequiredReadMissing,
            ),
            (all.iter().any(Self::is_partial), IssueCode::RequiredReadIncomplete),
            (all.iter().any(|read| read.has_mismatch), IssueCode::ReadContentMismatch),
            (
                all.iter().any(|read| read.lacks_before_count),
                IssueCode::BeforeLineCountMissing,
            ),
        ])
    }
}

impl TargetCheck {
    pub(super) fn failures(all: &[Self]) -> Vec<IssueCode> {
        codes(&[
            (
                all.iter().any(|target| !target.full_read_after_last_edit),
                IssueCode::FinalFullReadIncomplete,
            ),
            (
                all.iter().any(|target| target.has_mismatch),
                IssueCode::ReadContentMismatch,
            ),
        ])
    }
}
