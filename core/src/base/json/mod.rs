//! JSON as agentkit reads, decodes, digests and writes it.
//!
//! [`parse()`] turns bytes into a [`Value`], [`decode()`] turns that into a type, and [`canonical()`] gives the bytes
//! that are digested.
//!
//! ```
//! use agentkit_core::base::json;
//!
//! let value = json::parse(br#"{"ports": [80.0, "443"], "host": "a"}"#)?;
//! assert_eq!(json::canonical(&value), br#"{"host":"a","ports":[80,"443"]}"#);
//!
//! let refusal = json::decode::<Vec<i64>>(&value["ports"]).unwrap_err();
//! assert_eq!(refusal.to_string(), "[1] must be an integer, not a string");
//! # Ok::<(), agentkit_core::base::error::Invalid>(())
//! ```

mod canonical;
mod count;
mod decode;
mod fault;
mod parse;
mod rewrite;

pub use canonical::{canonical, canonical_without, equal, utf16_order};
pub use decode::{decode, decode_all, decode_exactly, decode_word, present};
pub use parse::{MAX_DEPTH, check_syntax, parse, parse_object, parse_stored, utf8};
pub use rewrite::canonical_of_text;
use serde::Serialize;
pub use serde_json::{Value, json};

use crate::base::error::Invalid;
use crate::invalid;

/// A JSON object, with its keys in the order in which they were set.
pub type Object = serde_json::Map<String, Value>;

/// The largest integer that every JSON reader keeps exact.
pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

const INFALLIBLE: &str = "our types have string keys and no failing serializer";

/// A value as JSON that is indented by two, with a final LF: the form of results and of stored files.
#[expect(clippy::expect_used, reason = "see INFALLIBLE")]
pub fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect(INFALLIBLE) + "\n"
}

/// The JSON form of one of our own types.
#[expect(clippy::expect_used, reason = "see INFALLIBLE")]
pub fn to_value(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect(INFALLIBLE)
}

/// Parses JSON, which begins with a brace, or else TOML, which cannot.
pub fn from_json_or_toml(bytes: &[u8]) -> Result<Value, Invalid> {
    if utf8(bytes)?.trim_start().starts_with('{') {
        parse(bytes)
    } else {
        from_toml(bytes)
    }
}

/// A TOML document, as the JSON that says the same.
pub fn from_toml(bytes: &[u8]) -> Result<Value, Invalid> {
    let text = utf8(bytes)?;
    count::admit_toml(text)?;
    toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        invalid!("it is not TOML: {}, on line {line}", error.message())
    })
}

/// The object `base`, with the keys of the object `changes` set in it.
pub fn with(mut base: Value, changes: Value) -> Value {
    if let (Value::Object(base), Value::Object(changes)) = (&mut base, changes) {
        base.extend(changes);
    }
    base
}

/// The keys of `first`, then those of `second`, as one object.
#[derive(Serialize)]
pub struct Joined<A, B> {
    #[serde(flatten)]
    pub first: A,
    #[serde(flatten)]
    pub second: B,
}
