//! The check of a review report: whether it has the agreed shape, and whether its quotes are true and were read.
//!
//! Nothing is repaired. The check stops at the first step that fails, up to the references, which are all checked.

mod carrier;
mod issue;
mod references;
mod report;
mod roles;
mod shape;

use std::collections::BTreeSet;

use carrier::{CarriedReport, Carrier};
pub use issue::ReviewIssue;
use references::ReportQuote;
use report::{ParseError, ReviewReport};
pub use roles::SourceRoles;
use serde::Serialize;

use super::{TraceFailure, TracedRun};
use crate::base::field::word;
use crate::base::json::{self, Value};
use crate::trace::Trace;
use crate::trace::event::without_lone_surrogates;

const CONTRACT: &str = "i3-enterprise-sop-review-output/v1";

const PROOF_SCOPE: &str = "Shows that each quote is in its file and that those lines were read. \
    It does not show that the conclusions are right, nor that anyone approved them.";

/// What was found of a review report. The keys of a step are there only if that step was reached.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReviewCheck {
    pub passed: bool,
    contract: &'static str,
    pub issues: Vec<ReviewIssue>,
    errors: Vec<String>,
    pub(super) error_codes: Vec<TraceFailure>,
    quotes: Vec<ReportQuote>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parse_error: Option<ParseError>,
    #[serde(skip_serializing_if = "Option::is_none")]
    carrier: Option<Carrier>,
    #[serde(skip_serializing_if = "Option::is_none")]
    native_carrier_proven: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_role_evidence: Option<BTreeSet<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<&'static str>,
}

impl ReviewCheck {
    /// Checks the report in the run's own answer. `scope` is the scope's JSON, which has the review's keys.
    pub fn from_answer(run: &TracedRun<'_>, scope: &Value) -> Self {
        match CarriedReport::find(run.trace, scope) {
            Ok(report) => Self::new(run, scope, report),
            Err(issue) => Self::default().ending_with(vec![issue]),
        }
    }

    /// Checks a report that was corrected after the run, against that run's reads.
    pub fn from_corrected(run: &TracedRun<'_>, scope: &Value, text: &str) -> Self {
        let carrier = Carrier::ReportObject;
        Self::new(run, scope, CarriedReport { carrier, text })
    }

    fn new(run: &TracedRun<'_>, scope: &Value, carried: CarriedReport<'_>) -> Self {
        let mut check = Self::default();

        let text = without_lone_surrogates(carried.text);
        if let Err(error) = json::check_syntax(&text) {
            check.parse_error = Some(ParseError::new(&error, &text));
            let detail = format!("the report is not valid JSON: {error}");
            return check.ending_with(vec![ReviewIssue::new(TraceFailure::ReviewJsonInvalid, detail)]);
        }
        check.carrier = Some(carried.carrier);
        check.native_carrier_proven = carried.carrier.is_proven_native();

        let report = match ReviewReport::parse(&text) {
            Ok(report) => report,
            Err(issues) => return check.ending_with(issues),
        };
        let roles = match SourceRoles::parse(scope) {
            Ok(roles) => roles,
            Err(problem) => {
                return check.ending_with(vec![ReviewIssue::new(TraceFailure::ReviewRoleScopeInvalid, problem)]);
            }
        };

        let references = references::check(run, &roles, &report);
        check.quotes = references.quotes;
        check.verdict = Some(report.verdict);
        check.source_role_evidence = Some(references.proven_roles);
        check.scope = Some(PROOF_SCOPE);
        check.ending_with(references.issues)
    }

    fn ending_with(self, issues: Vec<ReviewIssue>) -> Self {
        let distinct_codes: BTreeSet<TraceFailure> = issues.iter().map(|issue| issue.code).collect();
        let mut error_codes = Vec::from_iter(distinct_codes);
        error_codes.sort_by_key(word);
        Self {
            passed: issues.is_empty(),
            contract: CONTRACT,
            errors: issues.iter().map(|issue| issue.detail.clone()).collect(),
            error_codes,
            issues,
            ..self
        }
    }
}

/// The text of the report that [`ReviewCheck::from_answer`] checks.
pub fn report_text<'a>(trace: &'a Trace, scope: &Value) -> Option<&'a str> {
    let report = CarriedReport::find(trace, scope).ok()?;
    Some(report.text)
}
