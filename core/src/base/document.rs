//! A typed value together with the JSON that it came from.

use std::ops::Deref;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::digest::Seal;
use crate::base::error::Invalid;
use crate::base::json::{self, Value, decode, decode_all};

/// A typed value with the JSON that it came from, for documents whose unknown keys must survive or be digested.
///
/// It reads as `T`, and is written as it came.
///
/// ```
/// use agentkit_core::base::document::Document;
/// use agentkit_core::base::json::{self, json};
///
/// #[derive(serde::Deserialize)]
/// struct Task {
///     objective: String,
/// }
///
/// let written = json!({"objective": "Add", "team": "billing"});
/// let task = Document::<Task>::read(written.clone()).unwrap();
/// assert_eq!(task.objective, "Add");
/// assert_eq!(json::to_value(&task), written);
/// ```
#[derive(Clone, Debug)]
pub struct Document<T> {
    typed: T,
    json: Value,
}

impl<T: DeserializeOwned> Document<T> {
    /// Decodes `json`, or names all its faults.
    pub fn new(json: Value) -> Result<Self, Vec<Invalid>> {
        Ok(Self {
            typed: decode_all(&json)?,
            json,
        })
    }

    /// Decodes `json`, or names its first fault. Unlike [`Self::new`], it lets `T` have keys with defaults.
    pub fn read(json: Value) -> Result<Self, Invalid> {
        Ok(Self {
            typed: decode(&json)?,
            json,
        })
    }

    /// Decodes `json` if it keeps `rules`, the caller knows of no breach, and its seal, if it has one, is right.
    /// Otherwise it names all that is wrong.
    pub fn sealed(
        json: Value,
        seal: Seal,
        rules: fn(&Self) -> Vec<Invalid>,
        known: Vec<Invalid>,
    ) -> Result<Self, Vec<Invalid>> {
        let broken_seal = match json.get(seal.0) {
            Some(_) => seal.check(&json).err(),
            None => None,
        };
        let other_breaches = known.into_iter().chain(broken_seal);

        let document = match Self::new(json) {
            Ok(document) => document,
            Err(faults) => return Err(faults.into_iter().chain(other_breaches).collect()),
        };
        let mut breaches = rules(&document);
        breaches.extend(other_breaches);
        if breaches.is_empty() {
            Ok(document)
        } else {
            Err(breaches)
        }
    }
}

impl<T: Serialize> Document<T> {
    /// The document that says just what `typed` does.
    pub fn from_typed(typed: T) -> Self {
        Self {
            json: json::to_value(&typed),
            typed,
        }
    }
}

impl<T> Document<T> {
    /// The whole document as it was written.
    pub fn json(&self) -> &Value {
        &self.json
    }

    /// One top-level field as it was written, unknown keys included.
    pub fn field(&self, name: &str) -> &Value {
        self.json.get(name).unwrap_or(&Value::Null)
    }
}

impl<T> Deref for Document<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.typed
    }
}

impl<T> Serialize for Document<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(serializer)
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Document<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(Value::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}
