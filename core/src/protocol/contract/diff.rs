//! How two contracts, or drafts of them, differ.

use serde::Serialize;

use super::SEAL;
use crate::base::json::{self, Object, Value};

/// How two contracts differ.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", ts(rename = "Diff"))]
pub struct ContractDiff {
    /// The top-level keys that are unequal or on one side only, in canonical order.
    pub changed_fields: Vec<String>,
    /// Whether anything but the digest has changed.
    pub requires_resign: bool,
    pub old_digest: Option<Value>,
    pub new_digest: Option<Value>,
}

/// Compares two objects key by key. Neither needs to be a valid contract.
pub fn diff(old: &Value, new: &Value) -> ContractDiff {
    let mut changed_fields = Vec::new();
    for key in [old, new]
        .into_iter()
        .filter_map(Value::as_object)
        .flat_map(Object::keys)
    {
        if old.get(key).map(json::canonical) != new.get(key).map(json::canonical) {
            changed_fields.push(key.clone());
        }
    }
    changed_fields.sort_by(|left, right| json::utf16_order(left, right));
    changed_fields.dedup();

    ContractDiff {
        requires_resign: changed_fields.iter().any(|key| key != SEAL.0),
        changed_fields,
        old_digest: old.get(SEAL.0).cloned(),
        new_digest: new.get(SEAL.0).cloned(),
    }
}
