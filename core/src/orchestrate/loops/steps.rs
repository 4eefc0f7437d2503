//! How a loop moves on, and what stops it.

use serde::{Deserialize, Serialize};

use super::{
    CheckedOnce, GateStatus, HumanDecision, Iteration, IterationVerdict, Loop, LoopEnding, LoopReport, LoopState,
    NextAction, OnFailure, OpenIteration, RecordedArtifact, ReportRef, VerdictProvider, VerificationAbort,
};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::{Text, word};
use crate::base::id::Id;
use crate::base::journal::Journaled;
use crate::base::time::Timestamp;
use crate::protocol::artifact::ArtifactRef;
use crate::protocol::contract::Contract;
use crate::protocol::outcome::Outcome;
use crate::protocol::reflection::{ProposalRef, ReflectionRef};
use crate::verify::run::Abort;
use crate::{invalid, require};

/// One event of a loop's journal: a step, and the report if it ended the loop. Only [`Loop::advance`] makes one.
#[derive(Serialize, Deserialize)]
pub struct LoopUpdate {
    step: LoopStep,
    #[serde(skip_serializing_if = "Option::is_none")]
    report: Option<ReportRef>,
}

/// One thing that happens to a loop.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LoopStep {
    /// Opens an iteration on an Artifact.
    Open {
        artifact: Box<ArtifactRef>,
        run_id: Option<Text>,
        nonce: Id,
        repository_identity: Option<String>,
    },
    /// Records the embedded checks.
    Check(CheckedOnce),
    /// Closes the open iteration with its verdict.
    Judge(IterationVerdict),
    /// Says that the next Artifact is due.
    Next,
    /// Stops the loop because its verification run gave no verdict.
    AbortVerification(VerificationAbort),
    /// Awaits the run with this id, in place of the one that aborted.
    Resume(Text),
    /// Ends the loop for this reason.
    Stop(String),
    /// Records a person's decision on a pass.
    Decide(HumanDecision),
    /// Ends the loop because one of its own steps could give no result.
    Abort(Abort),
    /// Lists a reflection.
    Reflect(ReflectionRef),
    /// Lists a proposal.
    Propose(ProposalRef),
}

impl Loop {
    /// The update that records `step`, and the report if that ends the loop.
    pub fn advance(
        &self,
        step: LoopStep,
        contract: &Contract,
        report_id: Id,
        now: Timestamp,
    ) -> Result<(LoopUpdate, Option<LoopReport>), Invalid> {
        let mut after = self.clone();
        after.take(step.clone(), now)?;

        let is_the_end = self.terminal.is_none() && after.terminal.is_some();
        let report = is_the_end.then(|| LoopReport::new(&after, contract, report_id, now));
        let update = LoopUpdate {
            step,
            report: report.as_ref().map(LoopReport::to_ref),
        };
        Ok((update, report))
    }

    /// Changes the state as `step` says, or refuses a step that is out of turn.
    fn take(&mut self, step: LoopStep, at: Timestamp) -> Result<(), Invalid> {
        match step {
            LoopStep::Open {
                artifact,
                run_id,
                nonce,
                repository_identity,
            } => {
                self.open(&artifact, run_id, &nonce)?;
                if self.runtime_repository_identity.is_none() {
                    self.runtime_repository_identity = repository_identity;
                }
            }
            LoopStep::Check(checked) => self.record_checks(checked)?,
            LoopStep::Judge(verdict) => self.close(&verdict, at)?,
            LoopStep::Next => self.ask_for_next_artifact()?,
            LoopStep::AbortVerification(abort) => self.abort_verification(abort)?,
            LoopStep::Resume(run_id) => self.resume(run_id)?,
            LoopStep::Stop(reason) => self.stop(reason)?,
            LoopStep::Decide(decision) => self.decide(decision)?,
            LoopStep::Abort(abort) => {
                self.expect(LoopState::Active)?;
                self.end(LoopEnding::OperationalAbort(abort));
            }
            LoopStep::Reflect(reflection) => self.reflection_refs.push(reflection),
            LoopStep::Propose(proposal) => self.improvement_proposal_refs.push(proposal),
        }
        Ok(())
    }

    fn open(&mut self, artifact: &ArtifactRef, run_id: Option<Text>, nonce: &Id) -> Result<(), Invalid> {
        self.awaiting_artifact()?;
        self.current_iteration = Some(OpenIteration {
            index: self.iterations.len() as u64 + 1,
            artifact_ref: RecordedArtifact::new(artifact),
            verification_run_id: run_id,
            review_challenge_nonce: nonce.to_string(),
            embedded_l0: None,
            verification_abort: None,
        });
        self.next_action = Some(NextAction::Verify);
        Ok(())
    }

    fn record_checks(&mut self, checked: CheckedOnce) -> Result<(), Invalid> {
        let mut open = self.awaiting_checks()?.clone();
        open.embedded_l0 = Some(checked);
        self.current_iteration = Some(open);
        Ok(())
    }

    fn close(&mut self, verdict: &IterationVerdict, at: Timestamp) -> Result<(), Invalid> {
        let open = self.awaiting_verdict(self.provider)?.clone();
        self.current_iteration = None;
        if let Some(run_id) = &open.verification_run_id {
            self.consumed_verification_run_ids.push(run_id.to_string());
        }

        let outcome = verdict.outcome;
        let is_embedded = self.provider == VerdictProvider::Embedded;
        self.iterations.push(Iteration {
            index: open.index,
            artifact_ref: open.artifact_ref,
            verification_run_id: open.verification_run_id,
            outcome,
            failure_signature: verdict.failure_signature,
            evidence_digest: (!is_embedded).then_some(verdict.digest),
            embedded_record_digest: is_embedded.then_some(verdict.digest),
            completed_at: at,
        });

        match outcome {
            Outcome::Pass if self.human_gate.required => self.state = LoopState::WaitingHuman,
            Outcome::Pass => self.end(LoopEnding::Completed { outcome }),
            Outcome::Undecidable => self.end(LoopEnding::Undecidable { outcome }),
            Outcome::BlockedSafety => self.end(LoopEnding::BlockedSafety { outcome }),
            Outcome::Fail => {
                let Some(signature) = verdict.failure_signature else {
                    return Err(invalid!("a failure needs a signature"));
                };
                self.follow_up_failure(signature);
            }
        }
        Ok(())
    }

    /// Ends the loop if the last iteration has reached a limit, and otherwise does as the policy says.
    fn follow_up_failure(&mut self, failure_signature: Digest) {
        let is_alike = |iteration: &&Iteration| iteration.failure_signature == Some(failure_signature);
        let consecutive = self.iterations.iter().rev().take_while(is_alike).count() as u64;

        if self.iterations.len() as u64 >= self.limits.max_iterations.get() {
            self.end(LoopEnding::MaxIterations { failure_signature });
        } else if consecutive >= self.limits.consecutive_identical_signature.get() {
            self.end(LoopEnding::IdenticalFailureFuse {
                failure_signature,
                consecutive,
            });
        } else {
            match self.policy.on_failure {
                OnFailure::Stop => self.end(LoopEnding::PolicyStop { failure_signature }),
                OnFailure::Retry => self.next_action = Some(NextAction::Retry),
                OnFailure::Rollback => self.next_action = Some(NextAction::Rollback),
                OnFailure::ChangeStrategy => self.next_action = Some(NextAction::ChangeStrategy),
            }
        }
    }

    fn ask_for_next_artifact(&mut self) -> Result<(), Invalid> {
        self.awaiting_artifact()?;
        require!(
            !self.iterations.is_empty(),
            "no iteration has failed yet",
            hint = "record an Artifact"
        );
        self.next_action = Some(NextAction::RecordArtifact);
        Ok(())
    }

    fn abort_verification(&mut self, abort: VerificationAbort) -> Result<(), Invalid> {
        let mut open = self.awaiting_verdict(VerdictProvider::VerifyAgentOutput)?.clone();
        let run_id = &abort.run_id;
        require!(
            open.verification_run_id.as_ref() == Some(run_id),
            "run `{run_id}` is not the open iteration's"
        );

        open.verification_abort = Some(abort.clone());
        self.current_iteration = Some(open);
        self.verification_aborts.push(abort.clone());
        self.end(LoopEnding::VerificationAbort(abort));
        Ok(())
    }

    fn resume(&mut self, run_id: Text) -> Result<(), Invalid> {
        let (Some(LoopEnding::VerificationAbort(abort)), Some(open)) = (&self.terminal, &mut self.current_iteration)
        else {
            return Err(invalid!(
                "loop {} was not stopped by a verification abort, so it cannot resume",
                self.loop_id
            ));
        };
        require!(
            run_id != abort.run_id,
            "run `{run_id}` is the one that aborted",
            hint = "name a new one"
        );

        open.verification_run_id = Some(run_id);
        open.verification_abort = None;
        self.state = LoopState::Active;
        self.terminal = None;
        self.convergence_report_ref = None;
        Ok(())
    }

    fn stop(&mut self, reason: String) -> Result<(), Invalid> {
        require!(
            self.terminal.is_none(),
            "loop {} is {} already",
            self.loop_id,
            word(&self.state)
        );
        self.end(LoopEnding::ControllerStop { reason });
        Ok(())
    }

    fn decide(&mut self, decision: HumanDecision) -> Result<(), Invalid> {
        self.expect(LoopState::WaitingHuman)?;
        match decision {
            HumanDecision::Approved => {
                self.human_gate.status = GateStatus::Approved;
                self.end(LoopEnding::Completed { outcome: Outcome::Pass });
            }
            HumanDecision::Rejected => {
                self.human_gate.status = GateStatus::Rejected;
                self.end(LoopEnding::HumanGateRejected);
            }
        }
        Ok(())
    }

    fn end(&mut self, ending: LoopEnding) {
        self.state = match ending {
            LoopEnding::Completed { .. } => LoopState::Completed,
            _ => LoopState::Stopped,
        };
        self.terminal = Some(ending);
    }
}

impl Journaled for Loop {
    type Update = LoopUpdate;

    fn apply(&mut self, LoopUpdate { step, report }: LoopUpdate, revision: u64, at: Timestamp) -> Result<(), Invalid> {
        self.take(step, at)?;
        if report.is_some() {
            self.convergence_report_ref = report;
        }
        self.revision = revision;
        self.updated_at = at;
        Ok(())
    }

    fn kind(&self, update: &LoopUpdate) -> String {
        let source = match self.provider {
            VerdictProvider::Embedded => "embedded",
            VerdictProvider::VerifyAgentOutput => "evidence",
        };
        match &update.step {
            LoopStep::Open { .. } => "artifact_recorded".into(),
            LoopStep::Check(_) => "embedded_l0_recorded".into(),
            LoopStep::Judge(verdict) => format!("{source}_{}", word(&verdict.outcome)),
            LoopStep::Next => "next_iteration_ready".into(),
            LoopStep::AbortVerification(_) => "verification_abort".into(),
            LoopStep::Resume(_) => "verification_resumed".into(),
            LoopStep::Stop(_) => "stopped".into(),
            LoopStep::Decide(decision) => format!("human_gate_{}", word(decision)),
            LoopStep::Abort(_) => "operational_abort".into(),
            LoopStep::Reflect(_) => "reflection_recorded".into(),
            LoopStep::Propose(_) => "improvement_proposed".into(),
        }
    }
}
