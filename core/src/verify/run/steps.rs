//! How a run moves on, and the Evidence that ends it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Abort, ReviewProvenance, Run, RunEnding, RunState};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::{Version, word};
use crate::base::journal::Journaled;
use crate::base::json;
use crate::base::time::Timestamp;
use crate::invalid;
use crate::protocol::check::StageResult;
use crate::protocol::evidence::{self, CompletionScope, Evidence, EvidenceProvenance, EvidenceProvider, Staged};
use crate::protocol::outcome::Outcome;
use crate::protocol::profile::{CachePolicy, HumanGate, Profile, Stage};
use crate::protocol::reflection::{ProposalRef, ReflectionRef};
use crate::protocol::review::{AcceptedReview, Review};

/// One event of a run's journal.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunUpdate {
    Advanced(Box<RunTransition>),
    Aborted(Abort),
    Reflected(ReflectionRef),
    Proposed(ProposalRef),
}

/// A step, with the Evidence's digest if it was the last. Only [`Run::advance`] makes one.
#[derive(Serialize, Deserialize)]
pub struct RunTransition {
    step: RunStep,
    evidence_digest: Option<Digest>,
    /// The files that it added to a checkout of our own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    untracked: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RunStep(Work);

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Work {
    Checks(StageResult),
    Review(Box<Review>, ReviewProvenance),
}

/// What Evidence says besides the run's own state.
pub struct EvidenceContext<'a> {
    pub profile: &'a Profile,
    pub is_shallow: bool,
    /// Whether the build that takes this step is not the one that began the run.
    pub is_by_another_build: bool,
    /// The untracked files that the Git gate tolerates by now.
    pub untracked: Option<&'a BTreeSet<String>>,
    pub now: Timestamp,
}

impl RunStep {
    pub fn checks(result: StageResult) -> Self {
        Self(Work::Checks(result))
    }

    pub fn review(review: AcceptedReview, provenance: ReviewProvenance) -> Self {
        Self(Work::Review(Box::new(review.into_review()), provenance))
    }
}

impl Stage {
    /// The status in which a run awaits this stage.
    pub fn awaited_in(self) -> RunState {
        if self == Self::Smoke {
            RunState::Initialized
        } else {
            RunState::ReviewRecorded
        }
    }
}

impl Run {
    /// The update that records `step`, and the Evidence if that decides the run.
    pub fn advance(
        &self,
        step: RunStep,
        circumstances: &EvidenceContext<'_>,
    ) -> Result<(RunUpdate, Option<Evidence>), Invalid> {
        let mut after = self.clone();
        let evidence = after
            .take(step.clone())?
            .map(|outcome| after.evidence(outcome, circumstances))
            .transpose()?;
        let evidence_digest = evidence.as_ref().map(|evidence| evidence.evidence_digest);
        let tolerated = circumstances.untracked.zip(self.checkout.as_ref());
        let untracked = tolerated
            .iter()
            .flat_map(|(now, before)| now.difference(&before.untracked))
            .cloned()
            .collect();
        Ok((
            RunUpdate::Advanced(Box::new(RunTransition {
                step,
                evidence_digest,
                untracked,
            })),
            evidence,
        ))
    }

    fn take(&mut self, RunStep(work): RunStep) -> Result<Option<Outcome>, Invalid> {
        match work {
            Work::Checks(result) => {
                self.expect(result.stage.awaited_in())?;
                let slot = if result.stage == Stage::Smoke {
                    &mut self.stages.smoke_l0
                } else {
                    &mut self.stages.final_l0
                };
                *slot = Some(Staged(Some(result)));
                self.status = RunState::SmokePassed;
            }
            Work::Review(review, provenance) => {
                self.expect(RunState::SmokePassed)?;
                (self.review_result, self.review_provenance) = (Some(*review), Some(provenance));
                self.status = RunState::ReviewRecorded;
            }
        }
        let outcome = self.all_stages().outcome();
        if outcome.is_some() {
            self.stages.final_l0.get_or_insert(Staged(None));
            self.status = RunState::Terminal;
        }
        Ok(outcome)
    }

    fn evidence(
        &self,
        outcome: Outcome,
        EvidenceContext {
            profile,
            is_shallow,
            is_by_another_build,
            now,
            ..
        }: &EvidenceContext<'_>,
    ) -> Result<Evidence, Invalid> {
        let limitations = [
            (
                "generic_runtime_cannot_prove_all_tool_caches_disabled",
                profile.runtime.cache_policy == CachePolicy::Disabled,
            ),
            ("l1_not_run", self.review_result.is_none()),
            ("shallow_repository", *is_shallow),
            ("continued_by_another_build", *is_by_another_build),
        ];
        let reviewer = self.review_provenance.as_ref();
        let mut evidence = Evidence {
            schema_version: Version,
            run_id: self.run_id.parse()?,
            protocol_version: Version,
            runtime_version: self.runtime_version.parse()?,
            contract_digest: self.contract_digest,
            verification_profile_digest: self.verification_profile_digest,
            artifact_ref: self.artifact_ref.clone(),
            stages: self.all_stages(),
            terminal_outcome: outcome,
            completion_scope: CompletionScope::VerificationOnly,
            human_gate_required: profile.human_gate != HumanGate::None,
            provenance: EvidenceProvenance {
                provider: EvidenceProvider::VerifyAgentOutput,
                verified_at: now.to_string().parse()?,
                verifier_run_id: reviewer
                    .map_or("not_run", |reviewer| &reviewer.verifier_run_id)
                    .parse()?,
                isolation_assurance: self.planned_isolation_assurance,
                skill: Some(self.skill_provenance.clone()),
                limitations: limitations
                    .into_iter()
                    .filter(|(_, holds)| *holds)
                    .map(|(name, _)| name.into())
                    .collect(),
            },
            evidence_digest: Digest::PENDING,
        };
        evidence.evidence_digest = evidence::SEAL.digest(&json::to_value(&evidence));
        Ok(evidence)
    }
}

impl Journaled for Run {
    type Update = RunUpdate;

    fn apply(&mut self, update: RunUpdate, revision: u64, at: Timestamp) -> Result<(), Invalid> {
        match update {
            RunUpdate::Advanced(progress) => {
                if let Some(checkout) = &mut self.checkout {
                    checkout.untracked.extend(progress.untracked);
                }
                if let Some(outcome) = self.take(progress.step)? {
                    let evidence_digest = progress
                        .evidence_digest
                        .ok_or_else(|| invalid!("an outcome needs Evidence"))?;
                    self.terminal = Some(RunEnding {
                        outcome,
                        evidence_ref: evidence::FILE.into(),
                        evidence_digest,
                    });
                }
            }
            RunUpdate::Aborted(abort) => (self.status, self.operational_abort) = (RunState::Aborted, Some(abort)),
            RunUpdate::Reflected(reflection) => self.reflection_refs.push(reflection),
            RunUpdate::Proposed(proposal) => self.improvement_proposal_refs.push(proposal),
        }
        (self.revision, self.updated_at) = (revision, at);
        Ok(())
    }

    fn kind(&self, update: &RunUpdate) -> String {
        match update {
            RunUpdate::Advanced(progress) => match &progress.step.0 {
                Work::Checks(result) => {
                    format!(
                        "{}_{}",
                        word(&result.stage),
                        if result.passed { "passed" } else { "failed" }
                    )
                }
                Work::Review(review, _) => match Outcome::decide(&[None], Some(review.verdict), &review.findings) {
                    Some(outcome) => format!("review_{}", word(&outcome)),
                    None => "review_recorded".into(),
                },
            },
            RunUpdate::Aborted(_) => "operational_abort".into(),
            RunUpdate::Reflected(_) => "reflection_recorded".into(),
            RunUpdate::Proposed(_) => "improvement_proposed".into(),
        }
    }
}
