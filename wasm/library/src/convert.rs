//! Converts arguments, results and errors between JavaScript and the core.
//!
//! Documents travel as JSON text. That is faster than a call into JavaScript for each value, and goes through the
//! strict reader, as a file does.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::json;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;

/// What an export returns, or throws.
pub type JsResult<T> = Result<T, ThrownInvalid>;

/// Bad input. It is thrown as a string, by which `npm/lib/core.js` tells it from a trap.
pub struct ThrownInvalid(Invalid);

impl From<Invalid> for ThrownInvalid {
    fn from(invalid: Invalid) -> Self {
        Self(invalid)
    }
}

impl From<ThrownInvalid> for JsValue {
    fn from(ThrownInvalid(invalid): ThrownInvalid) -> Self {
        invalid.to_string().into()
    }
}

/// Decodes the argument `name` from its JSON text, or names its first fault.
pub fn decode_argument<T: DeserializeOwned>(name: &str, text: &[u8]) -> Result<T, Invalid> {
    let decoded = json::parse(text).and_then(|value| json::decode(&value));
    decoded.map_err(|invalid| invalid.within(name))
}

/// Returns a value to JavaScript as JSON text.
pub fn to_json(value: &impl Serialize) -> JsResult<String> {
    Ok(json::pretty(value))
}
