//! A review report: whether it has the agreed shape, and whether its quotes are true and were read.
//!
//! Nothing is repaired. The check stops at the first step that fails, up to the references, which are all checked.

mod contract;
mod references;

use std::collections::{BTreeMap, BTreeSet};

use references::{References, ReportItem, ReportQuote};
use serde::{Deserialize, Serialize};

use super::{IssueCode, TracedRun};
use crate::base::error::Invalid;
use crate::base::field::{self, is_blank};
use crate::base::json::{self, Value};
use crate::require;
use crate::trace::event::{parse, read, without_lone_surrogates};
use crate::trace::{BareJson, Call, CallAction, Trace, json_in_answer};

const CONTRACT: &str = "i3-enterprise-sop-review-output/v1";

const SCOPE: &str = "Shows that each quote is in its file and that those lines were read. \
    It does not show that the conclusions are right, nor that anyone approved them.";

#[derive(Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReviewCheck {
    pub passed: bool,
    contract: &'static str,
    pub issues: Vec<Issue>,
    errors: Vec<String>,
    pub error_codes: Vec<IssueCode>,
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

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ReviewIssue"))]
pub struct Issue {
    pub code: IssueCode,
    pub detail: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct ParseError {
    message: String,
    line: usize,
    column: usize,
    /// In characters, from 0.
    position: usize,
}

/// How a report reached us.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
enum Carrier {
    Text,
    StructuredOutput,
    #[serde(rename = "report-object", skip_deserializing)]
    ReportObject,
}

/// The files that play a named part in a review, such as the task or the design.
#[derive(Debug, Deserialize)]
pub struct Roles {
    #[serde(default, rename = "sourceRoles")]
    paths: BTreeMap<String, String>,
    #[serde(default, rename = "requiredSourceRoles")]
    required: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Report<'a> {
    verdict: String,
    #[serde(borrow)]
    findings: Vec<ReportItem<'a>>,
    checked_facts: Vec<ReportItem<'a>>,
}

impl<'a> Report<'a> {
    /// The report that the JSON `text` is, or each way in which it departs from the contract.
    fn read(text: &'a str) -> Result<Self, Vec<String>> {
        let report: Self = parse(text).unwrap_or_default();
        let mut misfits = contract::misfits(read(text).unwrap_or_default());
        if misfits.is_empty() {
            misfits.extend(report.groups().into_iter().filter_map(|(group, items)| {
                let id = field::repeats(items.iter().map(|item| item.id.as_str())).next()?;
                Some(format!("report.{group} has the id `{id}` more than once"))
            }));
        }
        if misfits.is_empty() { Ok(report) } else { Err(misfits) }
    }

    fn groups(&self) -> [(&'static str, &[ReportItem<'a>]); 2] {
        [("findings", &self.findings), ("checkedFacts", &self.checked_facts)]
    }
}

impl Roles {
    pub fn of(scope: &Value) -> Result<Self, Invalid> {
        let roles: Self = json::decode(scope)?;
        for (name, path) in &roles.paths {
            require!(
                !is_blank(name) && !is_blank(path),
                "sourceRoles has a blank name or path, at `{name}`"
            );
        }
        for name in &roles.required {
            require!(
                roles.paths.contains_key(name),
                "requiredSourceRoles names `{name}`, which is not in sourceRoles"
            );
        }
        Ok(roles)
    }

    /// The JSON Schema to hand to the reviewer.
    pub fn schema(&self) -> Value {
        contract::schema(&self.paths.keys().collect::<Vec<_>>())
    }
}

impl ReviewCheck {
    /// Checks the report in the run's own answer. `scope` has the review's keys.
    pub fn of_answer(run: &TracedRun<'_>, scope: &Value) -> Self {
        match carried_report(run.trace, scope) {
            Ok((carrier, text)) => Self::of(run, scope, text, carrier),
            Err(issue) => Self::default().ending_with([issue]),
        }
    }

    /// Checks a report that was corrected after the run, against that run's reads.
    pub fn of_file(run: &TracedRun<'_>, scope: &Value, text: &str) -> Self {
        Self::of(run, scope, text, Carrier::ReportObject)
    }

    fn of(run: &TracedRun<'_>, scope: &Value, text: &str, carrier: Carrier) -> Self {
        let text = without_lone_surrogates(text);
        if let Err(error) = json::check_syntax(&text) {
            let issue = Issue {
                code: IssueCode::ReviewJsonInvalid,
                detail: format!("the report is not valid JSON: {error}"),
            };
            return Self {
                parse_error: Some(ParseError::new(&error, &text)),
                ..Self::default()
            }
            .ending_with([issue]);
        }
        let native_carrier_proven = (carrier != Carrier::ReportObject).then_some(carrier == Carrier::StructuredOutput);
        let check = Self {
            carrier: Some(carrier),
            native_carrier_proven,
            ..Self::default()
        };

        let report = match Report::read(&text) {
            Ok(report) => report,
            Err(misfits) => {
                return check.ending_with(misfits.into_iter().map(|detail| Issue {
                    code: IssueCode::ReviewSchemaInvalid,
                    detail,
                }));
            }
        };
        let roles = match Roles::of(scope) {
            Ok(roles) => roles,
            Err(detail) => {
                return check.ending_with([Issue {
                    code: IssueCode::ReviewRoleScopeInvalid,
                    detail: detail.to_string(),
                }]);
            }
        };

        let mut references = References::new(run, &roles);
        report
            .groups()
            .into_iter()
            .for_each(|(group, items)| references.check_all(group, items));
        let References {
            quotes,
            mut issues,
            proven_roles,
            ..
        } = references;
        issues.extend(
            roles
                .required
                .iter()
                .filter(|role| !proven_roles.contains(*role))
                .map(|role| Issue {
                    code: IssueCode::ReviewSourceRoleMissing,
                    detail: format!("no sound reference has the required role `{role}`"),
                }),
        );
        let (verdict, source_role_evidence) = (Some(report.verdict), Some(proven_roles));
        Self {
            quotes,
            verdict,
            source_role_evidence,
            scope: Some(SCOPE),
            ..check
        }
        .ending_with(issues)
    }

    fn ending_with(self, issues: impl IntoIterator<Item = Issue>) -> Self {
        let issues = Vec::from_iter(issues);
        let errors = issues.iter().map(|issue| issue.detail.clone()).collect();
        let by_name: BTreeMap<_, _> = issues
            .iter()
            .map(|issue| (field::word(&issue.code), issue.code))
            .collect();
        let error_codes = by_name.into_values().collect();
        Self {
            passed: issues.is_empty(),
            contract: CONTRACT,
            issues,
            errors,
            error_codes,
            ..self
        }
    }
}

/// The text of the report that [`ReviewCheck::of_answer`] checks.
pub fn report_text<'a>(trace: &'a Trace, scope: &Value) -> Option<&'a str> {
    carried_report(trace, scope).ok().map(|(_, text)| text)
}

/// The report's text, from the carrier that the scope names. Neither carrier stands in for the other.
fn carried_report<'a>(trace: &'a Trace, scope: &Value) -> Result<(Carrier, &'a str), Issue> {
    let issue = |code, detail: &str| Issue {
        code,
        detail: detail.to_owned(),
    };
    let carrier = scope.get("reviewCarrier").map_or(Ok(Carrier::Text), json::decode);
    let carrier = carrier.or(Err(issue(
        IssueCode::ReviewCarrierInvalid,
        "reviewCarrier must be text or structured_output",
    )))?;
    let answer = trace.answer.as_ref();
    if carrier == Carrier::StructuredOutput {
        let text = answer.and_then(|answer| answer.structured.as_deref());
        let text = text.ok_or_else(|| {
            issue(
                IssueCode::ReviewOutputMissing,
                "the run ended without structured output",
            )
        })?;
        let unproven = issue(
            IssueCode::ReviewStructuredOutputUnproven,
            "no call that succeeded handed in this output",
        );
        return if was_handed_in(trace, text) {
            Ok((carrier, text))
        } else {
            Err(unproven)
        };
    }
    let text = answer.map(|answer| answer.text.as_str()).filter(|text| !is_blank(text));
    let text = text.ok_or_else(|| issue(IssueCode::ReviewOutputMissing, "the run ended without an answer"))?;
    match json_in_answer(text, BareJson::IfThereIsNoBlock) {
        Ok(report) => Ok((carrier, report)),
        Err(_) => Err(issue(
            IssueCode::ReviewJsonAmbiguous,
            "the answer has more than one json block",
        )),
    }
}

fn was_handed_in(trace: &Trace, output: &str) -> bool {
    let value = |text: &str| serde_json::from_str::<Value>(text).ok();
    let expected = value(output);
    let is_output = |input: &str| {
        input == output
            || value(input)
                .zip(expected.as_ref())
                .is_some_and(|(a, b)| json::equal(&a, b))
    };
    let hands_it_in = |call: &Call| matches!(&call.action, CallAction::Report { json } if is_output(json));
    trace
        .calls
        .iter()
        .any(|call| call.succeeded() && call.subagent.is_none() && hands_it_in(call))
}

impl ParseError {
    /// serde_json counts columns in bytes.
    fn new(error: &serde_json::Error, text: &str) -> Self {
        let mut lines = text.split_inclusive('\n');
        let before: usize = lines
            .by_ref()
            .take(error.line().saturating_sub(1))
            .map(|line| line.chars().count())
            .sum();
        let characters = lines.next().unwrap_or_default().char_indices();
        let column = characters.take_while(|(at, _)| *at < error.column()).count().max(1);
        Self {
            message: error.to_string(),
            line: error.line(),
            column,
            position: before + column - 1,
        }
    }
}
