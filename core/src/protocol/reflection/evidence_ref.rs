//! What a reflection points at.

use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::folder::Folder;
use crate::base::journal;
use crate::{invalid, require};

const EVENT_PREFIX: &str = "events.ndjson#revision=";

/// A file, by its path from the root folder, or an event, as `events.ndjson#revision=N`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct EvidenceRef {
    #[serde(rename = "type")]
    pub kind: EvidenceKind,
    pub id: String,
    pub digest: Digest,
}

crate::words! {
    /// What kind of thing a reflection cites.
    pub enum EvidenceKind { Artifact, Evidence, Event, Diagnostic }
}

impl EvidenceRef {
    /// A ref to one event of the journal in `folder`.
    pub fn to_event(folder: &dyn Folder, revision: u64) -> Result<Self, Invalid> {
        let digest = journal::digest_of_event(&folder.bytes(journal::FILE)?, revision)?;
        Ok(Self {
            kind: EvidenceKind::Event,
            id: format!("{EVENT_PREFIX}{revision}"),
            digest,
        })
    }

    /// Refuses a ref unless what it points at in `folder` has its digest.
    pub fn holds(&self, folder: &dyn Folder) -> Result<(), Invalid> {
        let found = match self.revision() {
            Some(revision) => Self::to_event(folder, revision)?.digest,
            None => {
                let path = self.id.parse().map_err(|problem| invalid!("an id {problem}"))?;
                folder.digest(&path)?
            }
        };
        require!(
            found == self.digest,
            "{} has the digest {found}, not {}",
            self.id,
            self.digest
        );
        Ok(())
    }

    /// The revision of the event that it points at, if it points at one.
    pub fn revision(&self) -> Option<u64> {
        let digits = self.id.strip_prefix(EVENT_PREFIX)?;
        if self.kind != EvidenceKind::Event || digits.starts_with('+') {
            return None;
        }
        digits.parse().ok()
    }
}
