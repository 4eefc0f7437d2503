//! What a reviewer that agentkit started must answer: a Review Result, and the lines that it cites.

use serde::Deserialize;

use super::SEAL;
use crate::base::error::Invalid;
use crate::base::json::{self, Object, Value, json};
use crate::invalid;
use crate::trace::{BareJson, FileText, Quotation, QuoteMatching, Trace, WrongBlockCount, json_in_answer};

/// The answer of a reviewer, before any of it is checked.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ReviewerAnswer {
    pub review: Value,
    pub citations: Vec<Citation>,
}

/// A quote from the commit, and the lines that the reviewer says it is in.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Citation {
    pub path: String,
    pub start_line: i64,
    end_line: Option<i64>,
    pub quote: String,
}

impl ReviewerAnswer {
    /// Reads the run's structured output, or else its last message: all of it if it is JSON, or its one `json` block.
    pub fn from_trace(trace: &Trace) -> Result<Self, Invalid> {
        let answer = trace.final_answer().ok_or_else(|| invalid!("there is none"))?;
        let text = answer.structured.as_deref().unwrap_or(&answer.text).trim();
        let text = json_in_answer(text, BareJson::IfItBeginsWithBrace)
            .map_err(|WrongBlockCount(count)| invalid!("it must hold one JSON block, not {count}"))?;
        json::decode(&json::parse(text.as_bytes())?)
    }
}

impl Citation {
    /// The first and the last of the cited lines, if they hold the quote.
    pub fn lines_in(&self, file: &FileText) -> Option<(u32, u32)> {
        let quotation = Quotation {
            text: &self.quote,
            start_line: u32::try_from(self.start_line).ok()?,
            end_line: self.end_line.map(u32::try_from).transpose().ok()?,
        };
        let lines = quotation.locate(file, QuoteMatching::Lenient)?;
        Some(lines.into_inner())
    }
}

/// The schema of the answer, in the subset that every vendor's structured output takes: each key is required.
pub fn answer_schema() -> Value {
    let mut review = review_schema();
    if let Some(required) = review.get_mut("required").and_then(Value::as_array_mut) {
        required.retain(|key| key != SEAL.0);
    }
    keep_what_is_required(&mut review);

    let citation = closed_object(&[
        ("path", json!({"type": "string"})),
        ("startLine", json!({"type": "integer"})),
        ("quote", json!({"type": "string"})),
    ]);
    closed_object(&[
        ("review", review),
        ("citations", json!({"type": "array", "items": citation})),
    ])
}

/// The schema of a Review Result.
pub(crate) fn review_schema() -> Value {
    json::parse(include_bytes!("../../../../schemas/review-result-v1.schema.json")).unwrap_or_default()
}

/// The schema of an object that has all of these keys, and no other.
fn closed_object(properties: &[(&str, Value)]) -> Value {
    let keys: Vec<&str> = properties.iter().map(|(key, _)| *key).collect();
    let schemas: Object = properties
        .iter()
        .map(|(key, schema)| (key.to_string(), schema.clone()))
        .collect();
    json!({"type": "object", "required": keys, "additionalProperties": false, "properties": schemas})
}

/// Takes the optional properties out of a schema, at every depth.
fn keep_what_is_required(schema: &mut Value) {
    let Some(schema) = schema.as_object_mut() else {
        return;
    };
    schema.shift_remove("$schema");
    if let Some(Value::Array(required)) = schema.get("required").cloned()
        && let Some(Value::Object(properties)) = schema.get_mut("properties")
    {
        properties.retain(|key, _| required.iter().any(|name| name == key));
    }
    for inner in schema.values_mut() {
        keep_what_is_required(inner);
    }
}
