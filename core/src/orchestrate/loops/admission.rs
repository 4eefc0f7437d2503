//! What a loop holds a new Artifact against, and how it is known to the other loops of its state root.

use super::Loop;
use crate::base::error::Invalid;
use crate::protocol::artifact::{ArtifactRef, ObjectId};

impl Loop {
    /// The bases from which `artifact` may change no protected path: its own, and the loop's first. Otherwise a later
    /// base could hide the commit that weakened the tests.
    pub fn guarded_bases(&self, artifact: &ArtifactRef) -> Result<Vec<ObjectId>, Invalid> {
        let first = self
            .iterations
            .first()
            .map(|first| first.artifact_ref.get())
            .transpose()?;
        let earlier = first
            .map(|first| first.base_sha)
            .filter(|base| *base != artifact.base_sha);
        Ok(std::iter::once(artifact.base_sha.clone()).chain(earlier).collect())
    }

    /// The name under which it consumes Evidence. The time tells it from a deleted loop of the same id.
    pub fn consumer_name(&self) -> String {
        format!("{}@{}", self.loop_id, self.created_at.millis())
    }
}
