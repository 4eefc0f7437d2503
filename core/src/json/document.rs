//! A typed value together with the JSON that it came from.

use std::ops::Deref;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Value, decode, decode_all};
use crate::invalid::Invalid;

/// For documents whose unknown keys must survive or be digested. It reads as `T`, and is written as it came.
#[derive(Clone, Debug)]
pub struct Document<T> {
    typed: T,
    json: Value,
}

impl<T: DeserializeOwned> Document<T> {
    /// Decodes `json`, or names all its faults.
    pub fn new(json: Value) -> Result<Self, Vec<Invalid>> {
        Ok(Self { typed: decode_all(&json)?, json })
    }
}

impl<T> Document<T> {
    pub fn json(&self) -> &Value {
        &self.json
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
        let json = Value::deserialize(deserializer)?;
        Ok(Self { typed: decode(&json).map_err(D::Error::custom)?, json })
    }
}
