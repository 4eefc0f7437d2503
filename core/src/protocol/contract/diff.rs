//! How two contracts, or drafts of them, differ.

use serde::Serialize;

use super::SEAL;
use crate::base::json::{self, Object, Value};

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(ts_rs::TS))]
pub struct Diff {
    /// The top-level keys that are unequal or on one side only, in canonical order.
    pub changed_fields: Vec<String>,
    pub requires_resign: bool,
    pub old_digest: Option<Value>,
    pub new_digest: Option<Value>,
}

pub fn diff(old: &Value, new: &Value) -> Diff {
    let keys = [old, new]
        .into_iter()
        .filter_map(Value::as_object)
        .flat_map(Object::keys);
    let differs = |key: &&String| old.get(key).map(json::canonical) != new.get(key).map(json::canonical);
    let mut changed_fields: Vec<_> = keys.filter(differs).cloned().collect();
    changed_fields.sort_by(|left, right| json::utf16_order(left, right));
    changed_fields.dedup();
    Diff {
        requires_resign: changed_fields.iter().any(|key| key != SEAL.0),
        changed_fields,
        old_digest: old.get(SEAL.0).cloned(),
        new_digest: new.get(SEAL.0).cloned(),
    }
}
