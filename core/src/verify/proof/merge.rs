//! Whether a proof is enough for a merge: it must cover all that the merge brings, with the target's own checks.

use super::{Contents, ProofFinding, ProofProblem};
use crate::base::lists::distinct;
use crate::base::terminal::some_of;
use crate::protocol::artifact::ObjectId;
use crate::verify::change::{FileChange, hidden_paths};
use crate::verify::config::{self, Config};

/// The branch that a proof's commit is to be merged into.
pub struct MergeTarget {
    pub commit: ObjectId,
    pub config: Config,
    pub ancestry: Ancestry,
}

/// How the proof's base stands to the target.
pub enum Ancestry {
    /// It is the merge base.
    Exact,
    /// It is not in the target's history.
    Foreign,
    /// The clone shows no merge base, as a shallow one may not.
    Unknown,
    /// There are several merge bases, so no diff from one of them says what a merge brings.
    Ambiguous,
    Older(OlderBase),
}

pub struct OlderBase {
    pub merge_base: ObjectId,
    /// From the merge base to the commit.
    pub real: Vec<FileChange>,
    /// From the proof's base to the commit.
    pub shown: Vec<FileChange>,
    /// The paths that differ between the two bases.
    pub between: Vec<String>,
}

impl MergeTarget {
    pub fn objections(&self, proof: &Contents) -> impl Iterator<Item = ProofFinding> {
        let unmet = self.config.unmet_by(&proof.inputs.profile);
        let unmet = (!unmet.is_empty()).then(|| {
            format!(
                "the {} of {:.12} asks for {}",
                config::FILE,
                self.commit,
                unmet.join(", ")
            )
        });
        let uncovered = self
            .uncovered(proof)
            .map(|reason| ProofProblem::WrongBase.because(reason));
        uncovered
            .into_iter()
            .chain(unmet.map(|reason| ProofProblem::WrongChecks.because(reason)))
    }

    fn uncovered(&self, proof: &Contents) -> Option<String> {
        let (base, target) = (&proof.evidence.artifact_ref.base_sha, &self.commit);
        match &self.ancestry {
            Ancestry::Exact => None,
            Ancestry::Foreign => Some(format!(
                "it covers only what came after {base}, which is not in the history of {target}"
            )),
            Ancestry::Unknown => Some(format!(
                "this clone shows no merge base of its commit and {target:.12}; run `git fetch --unshallow`"
            )),
            Ancestry::Ambiguous => Some(format!(
                "its commit has several merge bases with {target:.12}, so a merge could bring more than its diff shows; \
                 merge or rebase on that, and verify again"
            )),
            Ancestry::Older(older) => {
                let (hidden, fork) = (older.hidden_from(proof), &older.merge_base);
                (!hidden.is_empty()).then(|| {
                    let hidden = some_of(&hidden);
                    format!(
                        "its base {base:.12} is so old that it hides the change to {hidden}; verify from {fork:.12}"
                    )
                })
            }
        }
    }
}

impl OlderBase {
    fn hidden_from(&self, proof: &Contents) -> Vec<String> {
        let mut hidden = hidden_paths(&self.real, &self.shown);
        // The reviewer could skip what the older base marks as generated, and the merge base may no longer do so.
        if self
            .between
            .iter()
            .any(|path| path.rsplit('/').next() == Some(".gitattributes"))
        {
            let skipped = proof
                .observations
                .accepted()
                .into_iter()
                .flat_map(|attempt| &attempt.setting.generated);
            hidden.extend(
                skipped
                    .filter(|path| self.real.iter().any(|real| real.path() == *path))
                    .cloned(),
            );
        }
        distinct(hidden.into_iter())
    }
}
