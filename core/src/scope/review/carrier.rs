//! Where in a run its review report is. The scope names one carrier, and the other cannot stand in for it.

use serde::{Deserialize, Serialize};

use super::issue::ReviewIssue;
use crate::base::field::is_blank;
use crate::base::json::{self, Value};
use crate::scope::TraceFailure;
use crate::trace::{BareJson, CallAction, Trace, json_in_answer};

/// The text of a review report, and how it reached us.
#[derive(Clone, Copy)]
pub struct CarriedReport<'a> {
    pub carrier: Carrier,
    pub text: &'a str,
}

/// How a report reached us.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Carrier {
    Text,
    StructuredOutput,
    // A corrected report comes from a file, so no scope can name this carrier.
    #[serde(rename = "report-object", skip_deserializing)]
    ReportObject,
}

impl<'a> CarriedReport<'a> {
    /// Finds the report in the carrier that the scope names.
    pub fn find(trace: &'a Trace, scope: &Value) -> Result<Self, ReviewIssue> {
        let carrier = Carrier::from_scope(scope)?;
        let text = if carrier == Carrier::StructuredOutput {
            structured_output(trace)?
        } else {
            json_in_last_message(trace)?
        };
        Ok(Self { carrier, text })
    }
}

impl Carrier {
    /// Whether the agent's own tool for structured output took the report. `None` if the report is not the run's.
    pub fn is_proven_native(self) -> Option<bool> {
        match self {
            Self::Text => Some(false),
            Self::StructuredOutput => Some(true),
            Self::ReportObject => None,
        }
    }

    fn from_scope(scope: &Value) -> Result<Self, ReviewIssue> {
        let Some(named) = scope.get("reviewCarrier") else {
            return Ok(Self::Text);
        };
        json::decode(named).map_err(|_| {
            ReviewIssue::new(
                TraceFailure::ReviewCarrierInvalid,
                "reviewCarrier must be text or structured_output",
            )
        })
    }
}

fn json_in_last_message(trace: &Trace) -> Result<&str, ReviewIssue> {
    let message = trace.answer.as_ref().map_or("", |answer| &answer.text);
    if is_blank(message) {
        return Err(ReviewIssue::new(
            TraceFailure::ReviewOutputMissing,
            "the run ended without an answer",
        ));
    }
    json_in_answer(message, BareJson::IfThereIsNoBlock).map_err(|_| {
        ReviewIssue::new(
            TraceFailure::ReviewJsonAmbiguous,
            "the answer has more than one json block",
        )
    })
}

fn structured_output(trace: &Trace) -> Result<&str, ReviewIssue> {
    let Some(output) = trace.answer.as_ref().and_then(|answer| answer.structured.as_deref()) else {
        return Err(ReviewIssue::new(
            TraceFailure::ReviewOutputMissing,
            "the run ended without structured output",
        ));
    };
    if !was_handed_in(trace, output) {
        return Err(ReviewIssue::new(
            TraceFailure::ReviewStructuredOutputUnproven,
            "no call that succeeded handed in this output",
        ));
    }
    Ok(output)
}

/// Whether the main agent gave this JSON, however it is laid out, to a call that succeeded.
fn was_handed_in(trace: &Trace, output: &str) -> bool {
    let parse = |text: &str| serde_json::from_str::<Value>(text).ok();
    let output_value = parse(output);
    let has_its_value = |input: &str| match (parse(input), &output_value) {
        (Some(input), Some(output)) => json::equal(&input, output),
        _ => false,
    };

    trace.calls.iter().any(|call| {
        let CallAction::Report { json: input } = &call.action else {
            return false;
        };
        call.succeeded() && call.subagent.is_none() && (input == output || has_its_value(input))
    })
}
