//! The identity of a state root. Evidence counts once under each root, so a copy must not pass for the original.

use serde::{Deserialize, Serialize};

use crate::base::digest::{Digest, Seal};
use crate::base::error::Invalid;
use crate::base::field::Version;
use crate::base::id::Id;
use crate::base::json::{self, Value, json};
use crate::base::path::AbsPath;
use crate::base::time::Timestamp;
use crate::require;

const SEAL: Seal = Seal("identity_digest");

/// The sealed note that ties a state root to its real path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RootIdentity {
    pub schema_version: Version<1>,
    pub state_root_id: Id,
    pub canonical_path: AbsPath,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adopted_at: Option<Timestamp>,
    /// What could be read of the identity before this one; null if there was none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adopted_from: Option<Value>,
    pub identity_digest: Digest,
}

impl RootIdentity {
    /// The identity's name in the state root.
    pub const FILE: &str = ".state-root-identity.json";

    /// The identity of the state root whose real path is `root`.
    pub fn new(state_root_id: Id, root: &AbsPath) -> Self {
        Self {
            schema_version: Version,
            state_root_id,
            canonical_path: root.clone(),
            adopted_at: None,
            adopted_from: None,
            identity_digest: Digest::PENDING,
        }
        .sealed()
    }

    /// Notes that this identity takes the place of the file with the `previous` bytes, if there was one.
    pub fn adopted(self, previous: Option<&[u8]>, at: Timestamp) -> Self {
        Self {
            adopted_at: Some(at),
            adopted_from: Some(previous.map_or(Value::Null, summarise_previous)),
            ..self
        }
        .sealed()
    }

    /// Refuses `json` unless it is the identity of the folder whose real path is `root`.
    pub fn check(json: &Value, root: &AbsPath) -> Result<(), Invalid> {
        SEAL.check(json)?;
        let Self { canonical_path, .. } = json::decode(json)?;
        require!(canonical_path == *root, "it was copied or moved from {canonical_path}");
        Ok(())
    }

    fn sealed(self) -> Self {
        Self {
            identity_digest: SEAL.digest(&json::to_value(&self)),
            ..self
        }
    }
}

/// The fields of an earlier identity, each null unless it can be read as a string.
fn summarise_previous(bytes: &[u8]) -> Value {
    let previous = json::parse(bytes).unwrap_or_default();
    let text = |key: &str| previous.get(key).and_then(Value::as_str);
    json!({
        "state_root_id": text("state_root_id"),
        "canonical_path": text("canonical_path"),
        "identity_digest": text("identity_digest"),
    })
}
