//! Documents cross as JSON text. That is faster than a call into JavaScript for each value, and goes through the strict
//! reader, as a file does.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::json;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;

pub type Answer<T = String> = Result<T, Refusal>;

/// It is thrown as a string, which tells it from a trap.
pub struct Refusal(Invalid);

impl From<Invalid> for Refusal {
    fn from(problem: Invalid) -> Self {
        Self(problem)
    }
}

impl From<Refusal> for JsValue {
    fn from(Refusal(problem): Refusal) -> Self {
        problem.to_string().into()
    }
}

/// Decodes the argument `name`, or names its first fault.
pub fn argument<T: DeserializeOwned>(name: &str, text: &[u8]) -> Result<T, Invalid> {
    json::parse(text)
        .and_then(|value| json::decode(&value))
        .map_err(|why| why.within(name))
}

pub fn answer(value: &impl Serialize) -> Answer {
    Ok(json::pretty(value))
}
