//! Whether a proof is enough for a merge: it must cover all that the merge brings, with the target's own checks.

use super::{Contents, ProofFinding, ProofProblem};
use crate::base::lists::distinct;
use crate::base::path::file_name;
use crate::base::terminal::some_of;
use crate::protocol::artifact::ObjectId;
use crate::verify::change::{FileChange, hidden_paths};
use crate::verify::config::{self, Config};

/// The branch that a proof's commit is to be merged into.
pub struct MergeTarget {
    pub commit: ObjectId,
    /// The `agentkit.toml` of that commit.
    pub config: Config,
    pub ancestry: Ancestry,
}

/// How the proof's base stands to the target.
#[derive(Debug)]
pub enum Ancestry {
    /// It is the merge base.
    Exact,
    /// It is not in the target's history.
    Foreign,
    /// The clone shows no merge base, as a shallow one may not.
    Unknown,
    /// There are several merge bases, so no diff from one of them says what a merge brings.
    Ambiguous,
    /// It is older than the merge base, so its diff may hide a part of what a merge brings.
    Older(OlderBase),
}

/// What Git says of the history of a proof's commit and a target.
pub struct HistoryFacts<'a> {
    /// The base that the proof's diff starts from.
    pub base: &'a ObjectId,
    pub target: &'a ObjectId,
    /// Whether the base is an ancestor of the target.
    pub is_base_in_target: bool,
    /// All merge bases of the commit and the target.
    pub merge_bases: &'a [ObjectId],
}

/// What the history alone shows of an [`Ancestry`].
#[derive(Debug)]
pub enum AncestryStep<'a> {
    Decided(Ancestry),
    /// The base is older than this merge base. The caller gathers their diffs for [`Ancestry::Older`].
    CompareWith(&'a ObjectId),
}

impl<'a> HistoryFacts<'a> {
    /// How the base stands to the target, or what else is needed to say so.
    pub fn ancestry(&self) -> AncestryStep<'a> {
        // A proof's base is an ancestor of its commit, so this holds in a shallow clone too.
        if self.base == self.target {
            return AncestryStep::Decided(Ancestry::Exact);
        }
        if !self.is_base_in_target {
            return AncestryStep::Decided(Ancestry::Foreign);
        }
        match self.merge_bases {
            [] => AncestryStep::Decided(Ancestry::Unknown),
            [only] if only == self.base => AncestryStep::Decided(Ancestry::Exact),
            [only] => AncestryStep::CompareWith(only),
            _ => AncestryStep::Decided(Ancestry::Ambiguous),
        }
    }
}

/// The diffs that show whether a base that is older than the merge base hides anything.
#[derive(Debug)]
pub struct OlderBase {
    pub merge_base: ObjectId,
    /// The change from the merge base to the commit.
    pub real: Vec<FileChange>,
    /// The change from the proof's base to the commit.
    pub shown: Vec<FileChange>,
    /// The paths that differ between the two bases.
    pub between: Vec<String>,
}

impl MergeTarget {
    /// All that speaks against merging on the strength of that proof.
    pub fn objections(&self, proof: &Contents) -> Vec<ProofFinding> {
        let mut objections = Vec::new();
        if let Some(reason) = self.uncovered(proof) {
            objections.push(ProofProblem::WrongBase.because(reason));
        }

        let unmet = self.config.unmet_by(&proof.inputs.profile);
        if !unmet.is_empty() {
            let reason = format!(
                "the {} of {:.12} asks for {}",
                config::FILE,
                self.commit,
                unmet.join(", ")
            );
            objections.push(ProofProblem::WrongChecks.because(reason));
        }
        objections
    }

    /// Why the proof does not cover all that a merge brings, if it does not.
    fn uncovered(&self, proof: &Contents) -> Option<String> {
        let base = &proof.evidence.artifact_ref.base_sha;
        let target = &self.commit;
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
                let hidden = older.hidden_from(proof);
                if hidden.is_empty() {
                    return None;
                }
                Some(format!(
                    "its base {base:.12} is so old that it hides the change to {}; verify from {:.12}",
                    some_of(&hidden),
                    older.merge_base
                ))
            }
        }
    }
}

impl OlderBase {
    /// The paths whose change a merge brings, and that the proof's reviewer did not have to see.
    fn hidden_from(&self, proof: &Contents) -> Vec<String> {
        let mut hidden = hidden_paths(&self.real, &self.shown);

        // The reviewer could skip what the older base marks as generated, and the merge base may no longer do so.
        let has_other_attributes = self.between.iter().any(|path| file_name(path) == ".gitattributes");
        if has_other_attributes && let Some(attempt) = proof.observations.accepted() {
            for path in &attempt.context.generated {
                if self.real.iter().any(|change| change.path() == path) {
                    hidden.push(path.clone());
                }
            }
        }
        distinct(hidden.into_iter())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commit(digit: char) -> ObjectId {
        digit.to_string().repeat(40).parse().unwrap()
    }

    /// Each commit is named by the digit that its id repeats. The proof's base is `b`.
    #[test]
    fn a_base_is_exact_only_if_it_is_the_target_or_the_one_merge_base() {
        for (target, is_base_in_target, merge_bases, expected) in [
            ('b', true, "", "Exact"),
            ('f', true, "b", "Exact"),
            ('f', false, "a", "Foreign"),
            ('f', true, "", "Unknown"),
            ('f', true, "bc", "Ambiguous"),
            ('f', true, "c", "older than c"),
        ] {
            let facts = HistoryFacts {
                base: &commit('b'),
                target: &commit(target),
                is_base_in_target,
                merge_bases: &merge_bases.chars().map(commit).collect::<Vec<_>>(),
            };
            let found = match facts.ancestry() {
                AncestryStep::Decided(ancestry) => format!("{ancestry:?}"),
                AncestryStep::CompareWith(merge_base) => format!("older than {merge_base:.1}"),
            };
            assert_eq!(found, expected, "merge bases `{merge_bases}` with {target}");
        }
    }
}
