//! Whether a report's references quote their files truly, from lines that the reviewer read.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Issue, Roles};
use crate::scope::{IssueCode, TracedRun};
use crate::trace::event::Field;
use crate::trace::{LineSet, ProjectPath, Quotation, QuoteMatching};

/// A finding or a checked fact, in a report that fits the contract.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ReportItem<'a> {
    pub id: String,
    #[serde(borrow)]
    target: Reference<'a>,
    source: Reference<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Reference<'a> {
    path: String,
    #[serde(borrow)]
    start_line: Field<'a>,
    end_line: Field<'a>,
    quote: String,
    role: Option<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReportQuote {
    group: &'static str,
    index: usize,
    /// `target` or `source`.
    role: &'static str,
    path: ProjectPath,
    source_role: Option<String>,
    quote_matches: bool,
    cited_lines_actually_read: bool,
    source_role_matches: bool,
}

pub struct References<'a> {
    run: &'a TracedRun<'a>,
    roles: &'a Roles,
    required: BTreeSet<&'a ProjectPath>,
    lines_read: BTreeMap<ProjectPath, LineSet>,
    pub quotes: Vec<ReportQuote>,
    pub issues: Vec<Issue>,
    /// The roles that have a sound reference.
    pub proven_roles: BTreeSet<String>,
}

impl<'a> References<'a> {
    pub fn new(run: &'a TracedRun<'a>, roles: &'a Roles) -> Self {
        let (required, lines_read) = (run.required.iter().collect(), BTreeMap::new());
        Self {
            run,
            roles,
            required,
            lines_read,
            quotes: Vec::new(),
            issues: Vec::new(),
            proven_roles: BTreeSet::new(),
        }
    }

    pub fn check_all(&mut self, group: &'static str, items: &[ReportItem<'_>]) {
        for (index, item) in items.iter().enumerate() {
            self.check(group, index, "target", &item.target);
            self.check(group, index, "source", &item.source);
        }
    }

    fn check(&mut self, group: &'static str, index: usize, side: &'static str, reference: &Reference<'_>) {
        let project = self.run.project();
        let path = project.path(&reference.path);
        let start = reference.start_line.json().unwrap_or_default();
        let end = reference.end_line.json().unwrap_or(start);
        let is_ordered = (start.len(), start) <= (end.len(), end);
        let range = start
            .parse::<u32>()
            .ok()
            .zip(end.parse::<u32>().ok())
            .filter(|_| is_ordered);

        let file = (path.is_inside() || self.required.contains(&path))
            .then(|| project.text(&path))
            .flatten();
        let quote_matches = file.zip(range).is_some_and(|(file, (start_line, end_line))| {
            let quotation = Quotation {
                text: &reference.quote,
                start_line,
                end_line: Some(end_line),
            };
            quotation.locate(&file, QuoteMatching::Exact).is_some()
        });
        let read = self
            .lines_read
            .entry(path.clone())
            .or_insert_with(|| self.run.lines_read(&path));
        let was_read = range.is_some_and(|(from, to)| read.covers(from, to));
        let bound = reference
            .role
            .as_ref()
            .map(|role| self.roles.paths.get(role).map(|path| project.path(path)));
        let role_matches = bound.as_ref().is_none_or(|bound| bound.as_ref() == Some(&path));

        let faults = [
            (
                bound == Some(None),
                IssueCode::ReviewSourceRoleUnbound,
                "its role is not one of the scope's sourceRoles",
            ),
            (
                !role_matches && bound != Some(None),
                IssueCode::ReviewSourceRoleMismatch,
                "its role is bound to another file",
            ),
            (
                !is_ordered,
                IssueCode::ReviewReferenceRangeInvalid,
                "endLine is before startLine",
            ),
            (
                is_ordered && !quote_matches,
                IssueCode::ReviewQuoteMismatch,
                "those lines do not hold the quote",
            ),
            (
                !was_read,
                IssueCode::ReviewReferenceNotRead,
                "those lines were not read as they are now",
            ),
        ];
        self.issues.extend(
            faults
                .into_iter()
                .filter(|(holds, ..)| *holds)
                .map(|(_, code, what)| Issue {
                    code,
                    detail: format!("{group}[{index}].{side}, {}:{start}-{end}: {what}", &*path),
                }),
        );
        self.proven_roles.extend(
            reference
                .role
                .clone()
                .filter(|_| role_matches && quote_matches && was_read),
        );
        self.quotes.push(ReportQuote {
            group,
            index,
            role: side,
            path,
            source_role: reference.role.clone(),
            quote_matches,
            cited_lines_actually_read: was_read,
            source_role_matches: role_matches,
        });
    }
}
