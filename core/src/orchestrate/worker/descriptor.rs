//! What a host says of its own tools, in a normal form.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};

use super::{FactName, HostName};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::{Text, Version, repeats};
use crate::base::json::{self, Value, json};
use crate::{checked_string, invalid, json_schema, require};

/// A host's tool interface, as the controller sees it now.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema, ts_rs::TS),
    schemars(title = "Host Descriptor v1")
)]
#[serde(deny_unknown_fields)]
pub struct Descriptor {
    pub schema_version: Version<1>,
    pub host: HostName,
    #[serde(default = "unknown_version", deserialize_with = "text_or_unknown")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<Text>"))]
    pub host_version: String,
    pub tools: Vec<Tool>,
    #[serde(default)]
    pub capabilities: HostFacts,
    #[serde(default)]
    pub limits: HostFacts,
    /// The names of the facts that could not be found out.
    #[serde(default)]
    pub unknown: SortedTexts,
}

/// One tool of a host, with the names of its parameters and of its results.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct Tool {
    pub name: ToolName,
    #[serde(default)]
    pub parameters: SortedTexts,
    #[serde(default)]
    pub returns: SortedTexts,
}

checked_string!(
    /// The name of a host's tool.
    ToolName, is_a_tool_name, { "pattern": "^[^\\u0000-\\u001f]{1,256}$" }
);

/// Texts, sorted and without repeats.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[cfg_attr(feature = "schema", ts(rename = "Set"))]
#[serde(from = "Vec<Text>")]
pub struct SortedTexts(Vec<Text>);

/// Facts about a host, by their names.
pub type HostFacts = BTreeMap<FactName, HostFact>;

/// One fact about a host: a string, a number, a boolean, null or a sorted list of texts.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Value")]
#[cfg_attr(
    feature = "schema",
    derive(ts_rs::TS),
    ts(type = "string | number | boolean | null | string[]")
)]
#[cfg_attr(feature = "schema", ts(rename = "Fact"))]
pub struct HostFact(Value);

json_schema!([] HostFact, |generator| {
    "type": ["string", "number", "boolean", "null", "array"], "items": generator.subschema_for::<Text>()
});

impl Descriptor {
    /// Reads a descriptor of `host`, and sorts its tools.
    pub fn parse(json: &Value, host: &HostName) -> Result<Self, Invalid> {
        let mut descriptor: Self = json::decode(json)?;
        require!(descriptor.host == *host, "host must be {host}, not {}", descriptor.host);
        if let Some(name) = repeats(descriptor.tools.iter().map(|tool| &*tool.name)).next() {
            return Err(invalid!("tools has two entries named `{name}`"));
        }
        if let Some(HostFact(discovery)) = descriptor.capabilities.get("model.discovery") {
            require!(
                discovery == "available" || discovery == "unavailable",
                "capabilities.model.discovery must be `available` or `unavailable`"
            );
        }
        descriptor
            .tools
            .sort_by(|left, right| dictionary_order(&left.name, &right.name));
        Ok(descriptor)
    }

    /// The digest of the tools alone, since the rest is the controller's reading of them.
    pub fn fingerprint(&self) -> Digest {
        Digest::of_json(&json!({"tools": self.tools}))
    }
}

impl From<Vec<Text>> for SortedTexts {
    fn from(mut texts: Vec<Text>) -> Self {
        texts.sort_by(|left, right| json::utf16_order(left, right));
        texts.dedup();
        Self(texts)
    }
}

impl TryFrom<Value> for HostFact {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        if !value.is_object() && !value.is_array() {
            return Ok(Self(value));
        }
        match json::decode::<SortedTexts>(&value) {
            Ok(texts) => Ok(Self(json::to_value(&texts))),
            Err(_) => Err("must be a string, a number, a boolean, null or a list of texts"),
        }
    }
}

/// English dictionary order, which the original's fingerprints have, spelled out so that no locale can change it.
fn dictionary_order(left: &str, right: &str) -> Ordering {
    let ignoring_case = left
        .chars()
        .map(dictionary_rank)
        .cmp(right.chars().map(dictionary_rank));
    let is_capital = |character: char| character.is_ascii_uppercase();
    ignoring_case.then_with(|| left.chars().map(is_capital).cmp(right.chars().map(is_capital)))
}

/// A character's place in dictionary order: punctuation comes first, and the rest goes by its lower case.
fn dictionary_rank(character: char) -> (usize, char) {
    const PUNCTUATION: &str = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    let place_in_punctuation = PUNCTUATION.find(character).unwrap_or(usize::MAX);
    (place_in_punctuation, character.to_ascii_lowercase())
}

fn is_a_tool_name(text: &str) -> Result<(), Invalid> {
    require!(
        (1..=256).contains(&text.encode_utf16().count()) && !text.contains(|character| character < ' '),
        "must be 1 to 256 characters, none of them a control character"
    );
    Ok(())
}

fn unknown_version() -> String {
    "unknown".to_owned()
}

fn text_or_unknown<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    match Option::<Text>::deserialize(deserializer)? {
        Some(version) => Ok(version.to_string()),
        None => Ok(unknown_version()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tools_are_put_in_dictionary_order() {
        let sorted = [
            "a", "bash", "Bash", "mcp", "mcp__x", "mcp-x", "mcp.x", "mcp2", "mcpa", "Z", "é",
        ];
        let tools: Vec<_> = sorted.iter().rev().map(|name| json!({"name": name})).collect();
        let parsed = Descriptor::parse(
            &json!({"schema_version": 1, "host": "h", "tools": tools}),
            &"h".parse().unwrap(),
        );
        assert_eq!(
            parsed.unwrap().tools.iter().map(|tool| &*tool.name).collect::<Vec<_>>(),
            sorted
        );
    }
}
