//! What a host says of its own tools, in a normal form.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};

use super::{HostName, Key};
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
    #[serde(default = "unknown", deserialize_with = "text_or_unknown")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<Text>"))]
    pub host_version: String,
    pub tools: Vec<Tool>,
    #[serde(default)]
    pub capabilities: FlatMap,
    #[serde(default)]
    pub limits: FlatMap,
    /// What could not be found out.
    #[serde(default)]
    pub unknown: Set,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct Tool {
    pub name: ToolName,
    #[serde(default)]
    pub parameters: Set,
    #[serde(default)]
    pub returns: Set,
}

checked_string!(ToolName, is_a_tool_name, { "pattern": "^[^\\u0000-\\u001f]{1,256}$" });

/// Texts, sorted and without repeats.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(from = "Vec<Text>")]
pub struct Set(Vec<Text>);

pub type FlatMap = BTreeMap<Key, HostFact>;

/// A string, a number, a boolean, null or a [`Set`].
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
    pub fn parse(json: &Value, host: &HostName) -> Result<Self, Invalid> {
        let mut descriptor: Self = json::decode(json)?;
        require!(descriptor.host == *host, "host must be {host}, not {}", descriptor.host);
        if let Some(name) = repeats(descriptor.tools.iter().map(|tool| &*tool.name)).next() {
            return Err(invalid!("tools has two entries named `{name}`"));
        }
        let discovery = descriptor.capabilities.get("model.discovery");
        require!(
            discovery.is_none_or(|HostFact(value)| value == "available" || value == "unavailable"),
            "capabilities.model.discovery must be `available` or `unavailable`"
        );
        descriptor
            .tools
            .sort_by(|left, right| dictionary_order(&left.name, &right.name));
        Ok(descriptor)
    }

    /// Of the tools alone: the rest is the controller's reading of them.
    pub fn fingerprint(&self) -> Digest {
        Digest::of_json(&json!({"tools": self.tools}))
    }
}

impl From<Vec<Text>> for Set {
    fn from(mut texts: Vec<Text>) -> Self {
        texts.sort_by(|left, right| json::utf16_order(left, right));
        texts.dedup();
        Self(texts)
    }
}

impl TryFrom<Value> for HostFact {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let fact = match value {
            Value::Object(_) | Value::Array(_) => json::decode::<Set>(&value).ok().map(|set| json::to_value(&set)),
            plain => Some(plain),
        };
        fact.map(Self)
            .ok_or("must be a string, a number, a boolean, null or a list of texts")
    }
}

/// English dictionary order, which the original's fingerprints have, spelled out so that no locale can change it.
fn dictionary_order(left: &str, right: &str) -> Ordering {
    const PUNCTUATION: &str = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    let rank = |character: char| {
        (
            PUNCTUATION.find(character).unwrap_or(usize::MAX),
            character.to_ascii_lowercase(),
        )
    };
    let is_capital = |character: char| character.is_ascii_uppercase();
    let by_case = || left.chars().map(is_capital).cmp(right.chars().map(is_capital));
    left.chars().map(rank).cmp(right.chars().map(rank)).then_with(by_case)
}

fn is_a_tool_name(text: &str) -> Result<(), Invalid> {
    require!(
        (1..=256).contains(&text.encode_utf16().count()) && !text.contains(|character| character < ' '),
        "must be 1 to 256 characters, none of them a control character"
    );
    Ok(())
}

fn unknown() -> String {
    "unknown".to_owned()
}

fn text_or_unknown<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(Option::<Text>::deserialize(deserializer)?.map_or_else(unknown, |text| text.to_string()))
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
