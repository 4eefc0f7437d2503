//! JSON as agentkit reads, decodes, digests and writes it.

mod canonical;
mod count;
mod decode;
mod fault;
mod parse;
mod rewrite;

pub use canonical::{canonical, canonical_without, equal, utf16_order};
pub use decode::{decode, decode_all, decode_exactly, present};
pub use parse::{MAX_DEPTH, check_syntax, parse, parse_object, parse_stored, utf8};
pub use rewrite::canonical_of_text;
use serde::Serialize;
pub use serde_json::{Value, json};

pub type Object = serde_json::Map<String, Value>;

/// The largest integer that every JSON reader keeps exact.
pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

const INFALLIBLE: &str = "our types have string keys and no failing serializer";

/// Indented by two, with a final LF: the form of results and of stored files.
#[expect(clippy::expect_used, reason = "see INFALLIBLE")]
pub fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect(INFALLIBLE) + "\n"
}

#[expect(clippy::expect_used, reason = "see INFALLIBLE")]
pub fn to_value(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect(INFALLIBLE)
}

/// JSON, which begins with a brace, or else TOML, which cannot.
pub fn from_json_or_toml(bytes: &[u8]) -> Result<Value, crate::base::error::Invalid> {
    if utf8(bytes)?.trim_start().starts_with('{') {
        parse(bytes)
    } else {
        from_toml(bytes)
    }
}

/// A TOML document, as the JSON that says the same.
pub fn from_toml(bytes: &[u8]) -> Result<Value, crate::base::error::Invalid> {
    let text = utf8(bytes)?;
    count::admit_toml(text)?;
    toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        crate::invalid!(
            "it is not TOML: {}, on line {}",
            error.message(),
            before.matches('\n').count() + 1
        )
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
