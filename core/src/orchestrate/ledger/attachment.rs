//! What nodes produce, stored under its digest.

use serde::{Deserialize, Serialize};

use super::NodeId;
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::folder::Folder;
use crate::base::id::Id;
use crate::base::json::Value;
use crate::require;

/// A ledger's entry for one stored JSON value.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Attachment {
    pub attachment_id: String,
    pub node_id: NodeId,
    #[serde(rename = "type")]
    pub kind: AttachmentKind,
    /// The digest of the whole value, so for Evidence it is not the `evidence_digest`.
    pub digest: Digest,
    /// The file that holds the value, from the ledger's folder.
    #[serde(rename = "ref")]
    pub path: String,
}

crate::words! {
    /// What an attachment holds.
    pub enum AttachmentKind { Worktree, Loop, Report, Artifact, Evidence, Contract }
}

impl Attachment {
    pub(super) fn new(id: &Id, node_id: NodeId, kind: AttachmentKind, value: &Value) -> Self {
        let digest = Digest::of_json(value);
        Self {
            attachment_id: id.to_string(),
            node_id,
            kind,
            digest,
            path: format!("attachments/{}.json", digest.hex()),
        }
    }

    /// The attached value, if its file still holds it.
    pub fn load(&self, folder: &dyn Folder) -> Result<Value, Invalid> {
        let value = folder.json(&self.path)?;
        let Self { path, node_id, .. } = self;
        require!(
            Digest::of_json(&value) == self.digest,
            "{path} was changed after it was attached to `{node_id}`",
            hint = "restore it"
        );
        Ok(value)
    }
}

impl AttachmentKind {
    /// Whether such an attachment counts as a node's work.
    pub(super) fn is_stable_output(self) -> bool {
        !matches!(self, Self::Worktree | Self::Contract)
    }
}
