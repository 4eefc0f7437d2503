//! Whether a report's references quote their files truly, from lines that the reviewer read.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::issue::ReviewIssue;
use super::report::{ReportReference, ReviewReport};
use super::roles::SourceRoles;
use crate::scope::{TraceFailure, TracedRun};
use crate::trace::{LineSet, ProjectPath, Quotation, QuoteMatching};

/// What was found of all the references of a report.
#[derive(Default)]
pub struct CheckedReferences {
    pub quotes: Vec<ReportQuote>,
    pub issues: Vec<ReviewIssue>,
    /// The roles that have a sound reference.
    pub proven_roles: BTreeSet<String>,
}

/// What was found of one reference.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReportQuote {
    group: &'static str,
    index: usize,
    /// `target` or `source`.
    #[serde(rename = "role")]
    side: &'static str,
    path: ProjectPath,
    source_role: Option<String>,
    quote_matches: bool,
    cited_lines_actually_read: bool,
    source_role_matches: bool,
}

/// Checks each reference of the report, and that each required role has a sound one.
pub fn check(run: &TracedRun<'_>, roles: &SourceRoles, report: &ReviewReport<'_>) -> CheckedReferences {
    let mut checker = ReferenceChecker {
        run,
        roles,
        required: run.required.iter().collect(),
        lines_read: BTreeMap::new(),
        checked: CheckedReferences::default(),
    };
    for (group, items) in report.groups() {
        for (index, item) in items.iter().enumerate() {
            checker.check(group, index, "target", &item.target);
            checker.check(group, index, "source", &item.source);
        }
    }

    let mut checked = checker.checked;
    for role in &roles.required {
        if !checked.proven_roles.contains(role) {
            let detail = format!("no sound reference has the required role `{role}`");
            checked
                .issues
                .push(ReviewIssue::new(TraceFailure::ReviewSourceRoleMissing, detail));
        }
    }
    checked
}

struct ReferenceChecker<'a> {
    run: &'a TracedRun<'a>,
    roles: &'a SourceRoles,
    required: BTreeSet<&'a ProjectPath>,
    /// The lines that were read of each file cited so far. Many references cite one file.
    lines_read: BTreeMap<ProjectPath, LineSet>,
    checked: CheckedReferences,
}

/// How the role of a reference fits the file that it cites.
#[derive(Clone, Copy, PartialEq, Eq)]
enum RoleFit {
    /// It has no role, or the role of that file.
    Fits,
    UnknownRole,
    OtherFile,
}

/// The first and the last line of a reference, as the digits that the report has.
#[derive(Clone, Copy)]
struct CitedLines<'a> {
    start: &'a str,
    end: &'a str,
}

impl ReferenceChecker<'_> {
    fn check(&mut self, group: &'static str, index: usize, side: &'static str, reference: &ReportReference<'_>) {
        let path = self.run.project().path(&reference.path);
        let lines = CitedLines::new(reference);
        let role_fit = self.role_fit(reference, &path);
        let quote_matches = self.holds_quote(&path, lines, &reference.quote);
        let was_read = self.was_read(&path, lines);

        let mut report = |failure, what: &str| {
            let detail = format!(
                "{group}[{index}].{side}, {}:{}-{}: {what}",
                &*path, lines.start, lines.end
            );
            self.checked.issues.push(ReviewIssue::new(failure, detail));
        };
        match role_fit {
            RoleFit::Fits => {}
            RoleFit::UnknownRole => report(
                TraceFailure::ReviewSourceRoleUnbound,
                "its role is not one of the scope's sourceRoles",
            ),
            RoleFit::OtherFile => report(
                TraceFailure::ReviewSourceRoleMismatch,
                "its role is bound to another file",
            ),
        }
        if lines.are_reversed() {
            report(TraceFailure::ReviewReferenceRangeInvalid, "endLine is before startLine");
        } else if !quote_matches {
            report(TraceFailure::ReviewQuoteMismatch, "those lines do not hold the quote");
        }
        if !was_read {
            report(
                TraceFailure::ReviewReferenceNotRead,
                "those lines were not read as they are now",
            );
        }

        let is_sound = role_fit == RoleFit::Fits && quote_matches && was_read;
        if is_sound && let Some(role) = &reference.role {
            self.checked.proven_roles.insert(role.clone());
        }
        self.checked.quotes.push(ReportQuote {
            group,
            index,
            side,
            path,
            source_role: reference.role.clone(),
            quote_matches,
            cited_lines_actually_read: was_read,
            source_role_matches: role_fit == RoleFit::Fits,
        });
    }

    fn role_fit(&self, reference: &ReportReference<'_>, path: &ProjectPath) -> RoleFit {
        let Some(role) = &reference.role else {
            return RoleFit::Fits;
        };
        match self.roles.paths.get(role) {
            None => RoleFit::UnknownRole,
            Some(bound) if self.run.project().path(bound) == *path => RoleFit::Fits,
            Some(_) => RoleFit::OtherFile,
        }
    }

    fn holds_quote(&self, path: &ProjectPath, lines: CitedLines<'_>, quote: &str) -> bool {
        // A report must not be able to probe files outside the project.
        if !path.is_inside() && !self.required.contains(path) {
            return false;
        }
        let Some(file) = self.run.project().text(path) else {
            return false;
        };
        let Some((start_line, end_line)) = lines.numbers() else {
            return false;
        };
        let quotation = Quotation {
            text: quote,
            start_line,
            end_line: Some(end_line),
        };
        quotation.locate(&file, QuoteMatching::Exact).is_some()
    }

    fn was_read(&mut self, path: &ProjectPath, lines: CitedLines<'_>) -> bool {
        let Some((start_line, end_line)) = lines.numbers() else {
            return false;
        };
        let read = self
            .lines_read
            .entry(path.clone())
            .or_insert_with(|| self.run.lines_read(path));
        read.covers(start_line, end_line)
    }
}

impl<'a> CitedLines<'a> {
    fn new(reference: &ReportReference<'a>) -> Self {
        let start = reference.start_line.json().unwrap_or_default();
        let end = reference.end_line.json().unwrap_or(start);
        Self { start, end }
    }

    /// Whether the end is before the start. JSON has no leading zeros, so the longer number is the larger.
    fn are_reversed(self) -> bool {
        (self.end.len(), self.end) < (self.start.len(), self.start)
    }

    /// The two numbers, if they are in order and a file could have such lines.
    fn numbers(self) -> Option<(u32, u32)> {
        if self.are_reversed() {
            return None;
        }
        Some((self.start.parse().ok()?, self.end.parse().ok()?))
    }
}
