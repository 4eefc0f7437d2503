//! Which installation did a piece of work.

use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;

/// A skill as installed. Work that one installation began can be audited by any other, but not continued.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Skill {
    pub name: String,
    pub version: String,
    pub content_digest: Digest,
}
