//! What a reviewer that agentkit started must answer: a Review Result, and the lines that it cites.

use serde::Deserialize;

use super::SEAL;
use crate::base::error::Invalid;
use crate::base::field::is_blank;
use crate::base::json::{self, Value, json};
use crate::scope::fenced_json;
use crate::trace::{FileText, Trace};
use crate::{invalid, require};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ReviewerAnswer {
    pub review: Value,
    pub citations: Vec<Citation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Citation {
    pub path: String,
    pub start_line: i64,
    end_line: Option<i64>,
    pub quote: String,
}

impl ReviewerAnswer {
    /// The structured output, or else the last message's one JSON block, or that message if it is all JSON.
    pub fn of(trace: &Trace) -> Result<Self, Invalid> {
        let answer = trace.final_answer().ok_or_else(|| invalid!("there is none"))?;
        let text = answer.structured.as_deref().unwrap_or(&answer.text).trim();
        let blocks = if text.starts_with('{') {
            vec![text]
        } else {
            fenced_json(text)
        };
        require!(blocks.len() == 1, "it must hold one JSON block, not {}", blocks.len());
        json::decode(&json::parse(blocks.concat().as_bytes())?)
    }
}

impl Citation {
    /// The cited lines, if they hold the quote.
    pub fn lines_in(&self, file: &FileText) -> Option<(u32, u32)> {
        let quote = self.quote.replace("\r\n", "\n");
        let quote = quote.strip_suffix('\n').unwrap_or(&quote);
        let from = u32::try_from(self.start_line).ok()?;
        let to = u32::try_from(
            self.end_line
                .unwrap_or(self.start_line + quote.matches('\n').count() as i64),
        )
        .ok()?;
        (!is_blank(quote) && file.lines(from, to)?.contains(quote)).then_some((from, to))
    }
}

/// The schema of the answer, in the subset that every vendor's structured output takes: each key is required.
pub fn answer_schema() -> Value {
    let mut review = review_schema();
    if let Some(required) = review.get_mut("required").and_then(Value::as_array_mut) {
        required.retain(|key| key != SEAL.0);
    }
    keep_what_is_required(&mut review);
    let closed = |properties: Value| {
        let keys: Vec<_> = properties
            .as_object()
            .into_iter()
            .flat_map(json::Object::keys)
            .collect();
        json!({"type": "object", "required": keys, "additionalProperties": false, "properties": properties})
    };
    let citation =
        closed(json!({"path": {"type": "string"}, "startLine": {"type": "integer"}, "quote": {"type": "string"}}));
    closed(json!({"review": review, "citations": {"type": "array", "items": citation}}))
}

/// The schema of a Review Result.
pub(crate) fn review_schema() -> Value {
    json::parse(include_bytes!("../../../../schemas/review-result-v1.schema.json")).unwrap_or_default()
}

fn keep_what_is_required(schema: &mut Value) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.shift_remove("$schema");
    if let (Some(Value::Array(required)), Some(Value::Object(properties))) =
        (schema.get("required").cloned(), schema.get_mut("properties"))
    {
        properties.retain(|key, _| required.iter().any(|name| name == key));
    }
    schema.values_mut().for_each(keep_what_is_required);
}
