//! A review report, read from its JSON text.

use serde::{Deserialize, Serialize};

use super::issue::ReviewIssue;
use super::shape;
use crate::base::field::repeats;
use crate::scope::TraceFailure;
use crate::trace::event::{self, Field};

/// A report that has the agreed shape.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReviewReport<'a> {
    pub verdict: String,
    #[serde(borrow)]
    findings: Vec<ReportItem<'a>>,
    checked_facts: Vec<ReportItem<'a>>,
}

/// A finding or a checked fact.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ReportItem<'a> {
    id: String,
    #[serde(borrow)]
    pub target: ReportReference<'a>,
    pub source: ReportReference<'a>,
}

/// A quote, and the lines that it is said to be in. A line number may have any size, so it stays JSON text.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReportReference<'a> {
    pub path: String,
    #[serde(borrow)]
    pub start_line: Field<'a>,
    pub end_line: Field<'a>,
    pub quote: String,
    pub role: Option<String>,
}

/// Where a report stops being JSON.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ParseError {
    message: String,
    line: usize,
    column: usize,
    /// The number of characters before it.
    position: usize,
}

impl<'a> ReviewReport<'a> {
    /// The report that the JSON `text` is, or each way in which it departs from the agreed shape.
    pub fn parse(text: &'a str) -> Result<Self, Vec<ReviewIssue>> {
        let report: Self = event::parse(text).unwrap_or_default();
        let mut violations = shape::violations(event::read(text).unwrap_or_default());
        if violations.is_empty() {
            violations = report.repeated_ids();
        }
        if violations.is_empty() {
            return Ok(report);
        }
        let issue = |detail| ReviewIssue::new(TraceFailure::ReviewSchemaInvalid, detail);
        Err(violations.into_iter().map(issue).collect())
    }

    /// Its two lists of items, each with its key.
    pub fn groups(&self) -> [(&'static str, &[ReportItem<'a>]); 2] {
        [("findings", &self.findings), ("checkedFacts", &self.checked_facts)]
    }

    fn repeated_ids(&self) -> Vec<String> {
        let mut violations = Vec::new();
        for (group, items) in self.groups() {
            if let Some(id) = repeats(items.iter().map(|item| item.id.as_str())).next() {
                violations.push(format!("report.{group} has the id `{id}` more than once"));
            }
        }
        violations
    }
}

impl ParseError {
    /// Places an error of `text` by characters, where serde_json counts its column in bytes.
    pub fn new(error: &serde_json::Error, text: &str) -> Self {
        let mut lines = text.split_inclusive('\n');
        let earlier_lines = lines.by_ref().take(error.line().saturating_sub(1));
        let characters_before_line: usize = earlier_lines.map(|line| line.chars().count()).sum();

        let line = lines.next().unwrap_or_default();
        let up_to_error = line.char_indices().take_while(|(offset, _)| *offset < error.column());
        let column = up_to_error.count().max(1);

        Self {
            message: error.to_string(),
            line: error.line(),
            column,
            position: characters_before_line + column - 1,
        }
    }
}
