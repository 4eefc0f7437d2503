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
use crate::protocol::profile::{CachePolicy, Profile, Stage};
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
    /// The untracked files that the step left in a checkout of agentkit's own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    untracked: Vec<String>,
}

/// The work of one stage, done but not yet recorded.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RunStep(StepResult);

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StepResult {
    Checks(StageResult),
    Review(Box<Review>, ReviewProvenance),
}

/// What Evidence says besides the run's own state.
pub struct EvidenceContext<'a> {
    pub profile: &'a Profile,
    /// Whether the repository's history has been cut short.
    pub is_shallow: bool,
    /// Whether the build that takes this step is not the one that began the run.
    pub is_by_another_build: bool,
    /// The untracked files that the Git gate tolerates by now.
    pub untracked: Option<&'a BTreeSet<String>>,
    pub now: Timestamp,
}

impl RunStep {
    /// The step in which a stage of checks ran.
    pub fn checks(result: StageResult) -> Self {
        Self(StepResult::Checks(result))
    }

    /// The step in which a review was accepted.
    pub fn review(review: AcceptedReview, provenance: ReviewProvenance) -> Self {
        Self(StepResult::Review(Box::new(review.into_review()), provenance))
    }

    /// What the journal calls the event that records this step.
    fn event_kind(&self) -> String {
        match &self.0 {
            StepResult::Checks(result) if result.passed => format!("{}_passed", word(&result.stage)),
            StepResult::Checks(result) => format!("{}_failed", word(&result.stage)),
            StepResult::Review(review, _) => {
                let final_checks = [None];
                match Outcome::decide(&final_checks, Some(review.verdict), &review.findings) {
                    Some(outcome) => format!("review_{}", word(&outcome)),
                    None => "review_recorded".into(),
                }
            }
        }
    }
}

impl Stage {
    /// The status in which a run awaits this stage.
    pub fn awaited_in(self) -> RunState {
        match self {
            Self::Smoke => RunState::Initialized,
            Self::Final => RunState::ReviewRecorded,
        }
    }
}

impl Run {
    /// The update that records `step`, and the Evidence if that decides the run.
    pub fn advance(
        &self,
        step: RunStep,
        context: &EvidenceContext<'_>,
    ) -> Result<(RunUpdate, Option<Evidence>), Invalid> {
        let mut after = self.clone();
        let evidence = match after.take(step.clone())? {
            Some(outcome) => Some(after.evidence(outcome, context)?),
            None => None,
        };

        let untracked = match (context.untracked, &self.checkout) {
            (Some(tolerated), Some(checkout)) => tolerated.difference(&checkout.untracked).cloned().collect(),
            _ => Vec::new(),
        };
        let transition = RunTransition {
            step,
            evidence_digest: evidence.as_ref().map(|evidence| evidence.evidence_digest),
            untracked,
        };
        Ok((RunUpdate::Advanced(Box::new(transition)), evidence))
    }

    /// Changes the state as `step` says, or refuses a step that is out of turn. Returns the outcome, once there is one.
    fn take(&mut self, step: RunStep) -> Result<Option<Outcome>, Invalid> {
        match step.0 {
            StepResult::Checks(result) => {
                self.expect(result.stage.awaited_in())?;
                match result.stage {
                    Stage::Smoke => self.stages.smoke_l0 = Some(Staged(Some(result))),
                    Stage::Final => self.stages.final_l0 = Some(Staged(Some(result))),
                }
                // This lasts only after smoke checks that passed, since any other result has an outcome.
                self.status = RunState::SmokePassed;
            }
            StepResult::Review(review, provenance) => {
                self.expect(RunState::SmokePassed)?;
                self.review_result = Some(*review);
                self.review_provenance = Some(provenance);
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

    /// The sealed Evidence of a run that has reached `outcome`.
    fn evidence(&self, outcome: Outcome, context: &EvidenceContext<'_>) -> Result<Evidence, Invalid> {
        let verifier_run_id = match &self.review_provenance {
            Some(reviewer) => reviewer.verifier_run_id.clone(),
            None => "not_run".parse()?,
        };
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
            human_gate_required: context.profile.needs_human_approval(),
            provenance: EvidenceProvenance {
                provider: EvidenceProvider::VerifyAgentOutput,
                verified_at: context.now.to_string().parse()?,
                verifier_run_id,
                isolation_assurance: self.planned_isolation_assurance,
                skill: Some(self.skill_provenance.clone()),
                limitations: self.limitations(context),
            },
            evidence_digest: Digest::PENDING,
        };
        evidence.evidence_digest = evidence::SEAL.digest(&json::to_value(&evidence));
        Ok(evidence)
    }

    /// What the Evidence must admit that it cannot show.
    fn limitations(&self, context: &EvidenceContext<'_>) -> Vec<String> {
        let mut limitations = Vec::new();
        if context.profile.runtime.cache_policy == CachePolicy::Disabled {
            limitations.push("generic_runtime_cannot_prove_all_tool_caches_disabled".to_owned());
        }
        if self.review_result.is_none() {
            limitations.push("l1_not_run".to_owned());
        }
        if context.is_shallow {
            limitations.push("shallow_repository".to_owned());
        }
        if context.is_by_another_build {
            limitations.push("continued_by_another_build".to_owned());
        }
        limitations
    }

    fn apply_transition(&mut self, transition: RunTransition) -> Result<(), Invalid> {
        if let Some(checkout) = &mut self.checkout {
            checkout.untracked.extend(transition.untracked);
        }
        let Some(outcome) = self.take(transition.step)? else {
            return Ok(());
        };
        let Some(evidence_digest) = transition.evidence_digest else {
            return Err(invalid!("an outcome needs Evidence"));
        };
        self.terminal = Some(RunEnding {
            outcome,
            evidence_ref: evidence::FILE.into(),
            evidence_digest,
        });
        Ok(())
    }
}

impl Journaled for Run {
    type Update = RunUpdate;

    fn apply(&mut self, update: RunUpdate, revision: u64, at: Timestamp) -> Result<(), Invalid> {
        match update {
            RunUpdate::Advanced(transition) => self.apply_transition(*transition)?,
            RunUpdate::Aborted(abort) => {
                self.status = RunState::Aborted;
                self.operational_abort = Some(abort);
            }
            RunUpdate::Reflected(reflection) => self.reflection_refs.push(reflection),
            RunUpdate::Proposed(proposal) => self.improvement_proposal_refs.push(proposal),
        }
        self.revision = revision;
        self.updated_at = at;
        Ok(())
    }

    fn kind(&self, update: &RunUpdate) -> String {
        match update {
            RunUpdate::Advanced(transition) => transition.step.event_kind(),
            RunUpdate::Aborted(_) => "operational_abort".into(),
            RunUpdate::Reflected(_) => "reflection_recorded".into(),
            RunUpdate::Proposed(_) => "improvement_proposed".into(),
        }
    }
}
