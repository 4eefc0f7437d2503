//! A typed value together with the JSON that it came from.

use std::ops::Deref;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::digest::Seal;
use crate::base::error::Invalid;
use crate::base::json::{self, Value, decode, decode_all};

/// For documents whose unknown keys must survive or be digested. It reads as `T`, and is written as it came.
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

    /// Decodes `json` if it is rightly sealed, keeps `rules` and has no `known` breach. Otherwise names all that is wrong.
    pub fn sealed(
        json: Value,
        seal: Seal,
        rules: fn(&Self) -> Vec<Invalid>,
        known: Vec<Invalid>,
    ) -> Result<Self, Vec<Invalid>> {
        let broken_seal = json.get(seal.0).and_then(|_| seal.check(&json).err());
        let document = Self::new(json);
        let mut breaches = document.as_ref().map_or_else(Vec::clone, rules);
        breaches.extend(known.into_iter().chain(broken_seal));
        document.ok().filter(|_| breaches.is_empty()).ok_or(breaches)
    }
}

impl<T: Serialize> Document<T> {
    pub fn from_typed(typed: T) -> Self {
        Self {
            json: json::to_value(&typed),
            typed,
        }
    }
}

impl<T> Document<T> {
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
