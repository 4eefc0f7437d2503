//! The identity of a state root. Evidence counts once under each root, so a copy must not pass for the original.

use serde::{Deserialize, Serialize};

use crate::base::digest::{Digest, Seal};
use crate::base::error::Invalid;
use crate::base::field::Version;
use crate::base::id::Id;
use crate::base::json::{self, Object, Value};
use crate::base::path::AbsPath;
use crate::base::time::Timestamp;
use crate::require;

const SEAL: Seal = Seal("identity_digest");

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
    pub const FILE: &str = ".state-root-identity.json";

    /// `root` is a real path.
    pub fn new(state_root_id: Id, root: &AbsPath) -> Self {
        let (canonical_path, identity_digest) = (root.clone(), Digest::PENDING);
        Self {
            schema_version: Version,
            state_root_id,
            canonical_path,
            adopted_at: None,
            adopted_from: None,
            identity_digest,
        }
        .sealed()
    }

    /// Says that it takes the place of the file with these bytes, if there was one.
    pub fn adopted(self, previous: Option<&[u8]>, at: Timestamp) -> Self {
        let summary = previous.map(|bytes| {
            let old = json::parse(bytes).unwrap_or_default();
            let field = |key: &str| (key.to_owned(), old.get(key).and_then(Value::as_str).into());
            Object::from_iter(["state_root_id", "canonical_path", SEAL.0].map(field))
        });
        Self {
            adopted_at: Some(at),
            adopted_from: Some(summary.into()),
            ..self
        }
        .sealed()
    }

    /// Whether `json` is the identity of the folder whose real path is `root`.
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
