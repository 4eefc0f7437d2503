//! Stored values that an audit must be able to read even when they break the rules.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use crate::base::json::{self, Value};

/// A stored value that should be a `T`.
///
/// Only a snapshot that another program wrote can hold an unsound value. It is kept as it is, for `doctor` to name.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(description = ""))]
#[serde(untagged)]
pub enum Recorded<T> {
    Sound(T),
    #[cfg_attr(feature = "schema", schemars(skip))]
    Unsound(Box<Value>),
}

impl<T> Recorded<T> {
    /// The value, if it is a `T`.
    pub fn sound(&self) -> Option<&T> {
        match self {
            Self::Sound(value) => Some(value),
            Self::Unsound(_) => None,
        }
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Recorded<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Value::deserialize(deserializer)?;
        match json::decode(&json) {
            Ok(value) => Ok(Self::Sound(value)),
            Err(_) => Ok(Self::Unsound(Box::new(json))),
        }
    }
}

/// Deserializes an optional key whose absence differs from its being `null`. Use it with `#[serde(default)]`.
pub fn nullable<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}
