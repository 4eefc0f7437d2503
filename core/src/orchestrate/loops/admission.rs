//! What a loop holds a new Artifact against, and which Evidence it may take.

use super::Loop;
use crate::base::error::Invalid;
use crate::base::path::AbsPath;
use crate::protocol::artifact::{ArtifactRef, ObjectId};
use crate::protocol::profile::Profile;
use crate::require;

impl Loop {
    /// The bases from which `artifact` may change no protected path: its own, and the loop's first.
    ///
    /// Without the first, a later base could hide the commit that weakened the tests.
    pub fn guarded_bases(&self, artifact: &ArtifactRef) -> Result<Vec<ObjectId>, Invalid> {
        let mut bases = vec![artifact.base_sha.clone()];
        if let Some(first) = self.iterations.first() {
            let first_base = first.artifact_ref.decode()?.base_sha;
            if first_base != artifact.base_sha {
                bases.push(first_base);
            }
        }
        Ok(bases)
    }

    /// The name under which the loop consumes Evidence. The time tells it from a deleted loop of the same id.
    pub fn consumer_name(&self) -> String {
        format!("{}@{}", self.loop_id, self.created_at.millis())
    }

    /// Refuses a run's Evidence unless this loop is the only one of its state root that has taken it.
    pub fn expect_sole_consumer(&self, run_id: &str, consumers: &[String]) -> Result<(), Invalid> {
        require!(
            consumers == [self.consumer_name()],
            "the Evidence of run `{run_id}` has been used by the loop {}",
            consumers.join(", ")
        );
        Ok(())
    }
}

/// The path, in the repository, of a frozen argument file that `profile` lets an iteration's Artifact change.
///
/// The check names the file as `named`, and with links followed it is at `real`. The file may change only if the
/// Artifact also tracks the path that is returned, since then the Git gate pins what it holds.
pub fn changeable_argument<'p>(
    named: &'p AbsPath,
    real: &AbsPath,
    workdir: &AbsPath,
    profile: &Profile,
) -> Option<&'p str> {
    // A commit says nothing of what a link leads to.
    if named != real {
        return None;
    }
    let path = named.below(workdir)?;
    profile.allows_change(path).then_some(path)
}
