//! What a node cost, and what it may cost.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use crate::base::error::Invalid;
use crate::base::field::AtLeast;
use crate::base::json::{self, Value, json};
use crate::{invalid, require};

/// The tokens that a node has used: one number, or input and output apart.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Tokens {
    Total(AtLeast<0>),
    Split(TokenSplit),
}

/// Input and output tokens, and their sum.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct TokenSplit {
    input_tokens: AtLeast<0>,
    output_tokens: AtLeast<0>,
    total_tokens: AtLeast<0>,
}

/// The most tokens that an attempt should use.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum TokenBudget {
    Limited(AtLeast<0>),
    Unlimited(Unsupported),
}

crate::words! {
    /// The word for a budget that is not set.
    pub enum Unsupported { Unsupported }
}

impl Tokens {
    /// A count of input and output tokens, unless their sum is too large for JSON.
    pub fn split(input: u64, output: u64) -> Result<Self, Invalid> {
        let total = input.saturating_add(output);
        Self::decode(&json!({"input_tokens": input, "output_tokens": output, "total_tokens": total}))
    }

    /// The number of all tokens.
    pub fn total(self) -> u64 {
        match self {
            Self::Total(total) => total.get(),
            Self::Split(split) => split.total_tokens.get(),
        }
    }

    fn decode(json: &Value) -> Result<Self, Invalid> {
        if !json.is_object() {
            return json::decode(json).map(Self::Total).map_err(|_| {
                invalid!("must be a safe integer of at least 0, or {{input_tokens, output_tokens, total_tokens}}")
            });
        }
        let split: TokenSplit = json::decode(json).map_err(|problem| invalid!("is no count: {problem}"))?;
        let sum = split.input_tokens.get() + split.output_tokens.get();
        require!(
            split.total_tokens.get() == sum,
            "must have input_tokens + output_tokens, {sum}, as total_tokens"
        );
        Ok(Self::Split(split))
    }
}

impl<'de> Deserialize<'de> for Tokens {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::decode(&Value::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

impl TokenBudget {
    /// The budget, if one is set.
    pub fn limit(self) -> Option<AtLeast<0>> {
        match self {
            Self::Limited(limit) => Some(limit),
            Self::Unlimited(_) => None,
        }
    }
}

impl From<Option<AtLeast<0>>> for TokenBudget {
    fn from(limit: Option<AtLeast<0>>) -> Self {
        limit.map_or(Self::Unlimited(Unsupported::Unsupported), Self::Limited)
    }
}

impl<'de> Deserialize<'de> for TokenBudget {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Value::deserialize(deserializer)?;
        if json == "unsupported" {
            return Ok(Self::Unlimited(Unsupported::Unsupported));
        }
        match json::decode(&json) {
            Ok(limit) => Ok(Self::Limited(limit)),
            Err(_) => Err(D::Error::custom(
                "must be a safe integer of at least 0, or \"unsupported\"",
            )),
        }
    }
}
