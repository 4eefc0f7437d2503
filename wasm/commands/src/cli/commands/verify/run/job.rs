//! A run under way in a checkout of our own.

use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::command_line;
use agentkit_core::protocol::inputs::Inputs;
use agentkit_core::protocol::profile::Stage;
use agentkit_core::verify::proof::{self, Key, OBSERVATIONS_FILE, Observations};
use agentkit_core::verify::report::RunReport;
use agentkit_core::verify::run::{Run, RunState};

use super::change::CommitChange;
use super::delivery::OutputOptions;
use super::progress::{FailedCheck, ProgressLine};
use crate::cli::commands::proof::{Audits, scrubbed};
use crate::failure::{ErrorKind, Result, fail};
use crate::platform::store::Writer;
use crate::platform::system::System;
use crate::services::agent::Agent;
use crate::services::checkout::{Checkout, Fingerprint, ResumeState};
use crate::services::output::OutputKind;
use crate::services::verification::stages;

const PROOF_FILE: &str = "proof.zip";

pub struct VerifyJob<'a> {
    pub(super) system: &'a System<'a>,
    pub writer: Writer<'a, Run>,
    pub(super) checkout: Checkout<'a>,
    pub(super) memo: ResumeState,
    /// Without one, the run stops at `awaiting_review`.
    pub reviewer: Option<Agent>,
    pub inputs: Inputs,
    pub change: CommitChange,
    pub(super) observations: Observations,
    pub(super) progress: ProgressLine<'a>,
    pub(super) was_dirty: bool,
}

/// Where a job ended.
pub struct Conclusion {
    pub report: RunReport,
    pub run: Run,
    pub inputs: Inputs,
    pub observations: Observations,
    pub failures: Vec<FailedCheck>,
    /// The fingerprint of the key that signed the proof.
    pub signed_by: Option<String>,
    /// No reviewer has changed the checkout.
    pub is_resumable: bool,
}

impl VerifyJob<'_> {
    /// Runs the first checks, unless they have run.
    pub async fn smoke(&mut self) -> Result<()> {
        let result = self.stage(Stage::Smoke).await;
        self.after(result)
    }

    /// Takes the run as far as it can go: the review, the checks again, and the proof.
    pub async fn conclude(mut self, delivery: OutputOptions) -> Result<Conclusion> {
        let result = self.review_and_check(&delivery).await;
        let bundle = self.after(result)?;
        self.store_audits(delivery.audits)?;
        self.note_the_tree()?;

        let folder = &self.writer.folder;
        let run = self.writer.state().clone();
        let out = self
            .memo
            .wishes
            .out
            .clone()
            .unwrap_or_else(|| folder.path.join(PROOF_FILE));
        let proof = run.terminal.is_some().then_some(out);
        proof
            .as_ref()
            .map_or(Ok(()), |path| self.prove(path, delivery.key.as_ref()))?;
        let report = RunReport {
            proof,
            dirty: self.was_dirty,
            ..RunReport::of(&run, &folder.path, &self.observations, bundle)
        };
        Ok(Conclusion {
            report,
            run,
            inputs: self.inputs,
            observations: self.observations,
            failures: self.progress.failures.take(),
            signed_by: delivery.key.map(|key| key.fingerprint().to_owned()),
            is_resumable: !self.memo.is_under_review,
        })
    }

    fn store_audits(&mut self, audits: Audits) -> Result<()> {
        let folder = &self.writer.folder;
        for (audited, part) in scrubbed(audits, &self.change.scrubber) {
            if let Some((name, text)) = part {
                folder.put(&name, text.as_bytes())?;
            }
            self.observations.add_audit(audited);
        }
        folder.put_json(OBSERVATIONS_FILE, &self.observations)?;
        self.memo.wishes.lacks_audits = false;
        Ok(())
    }

    fn prove(&self, path: &AbsPath, key: Option<&Key>) -> Result<()> {
        let folder = &self.writer.folder;
        let bytes = proof::pack(self.writer.state(), folder, Vec::new())?.into_bytes(key)?;
        let mut export = command_line(["agentkit", "proof", "export", "--run", &folder.path, "--out", "FILE"]);
        if key.is_some() {
            export += " --key KEY";
        }
        // The place was admitted before the run, which may have been long ago.
        let written = OutputKind::Proof
            .admit(self.system, path)
            .and_then(|()| self.system.write(path, &bytes));
        written.map_err(|failure| failure.within(format_args!("the run is over, and `{export}` can prove it")))
    }

    /// Returns the bundle's path if the review is left to the caller.
    async fn review_and_check(&mut self, delivery: &OutputOptions) -> Result<Option<AbsPath>> {
        if self.writer.state().status == RunState::SmokePassed {
            match self.reviewer.take() {
                Some(agent) => self.review(&agent, delivery).await?,
                None => return self.hand_over().map(Some),
            }
        }
        self.stage(Stage::Final).await.map(|()| None)
    }

    async fn stage(&mut self, stage: Stage) -> Result<()> {
        if self.writer.state().status != stage.awaited_in() {
            return Ok(());
        }
        stages::run_stage(&mut self.writer, stage, &self.progress).await
    }

    /// The checkout is kept exactly while the run can go on.
    fn after<T>(&mut self, result: Result<T>) -> Result<T> {
        self.checkout.keep(self.can_go_on());
        let Err(failure) = result else { return result };
        // At worst, the run cannot be resumed after a restart.
        let _ = self.note_the_tree();
        if failure.kind != ErrorKind::Interrupted || !self.can_go_on() {
            return Err(failure);
        }
        let resume = command_line(["agentkit", "verify", "run", "--resume", &self.writer.folder.path]);
        fail!(
            Interrupted,
            "interrupted; go on with `{resume}`, and any --key or --trace again"
        )
    }

    /// Lets a run that is left unfinished be resumed after a restart. What a reviewer did to the tree is not accepted.
    fn note_the_tree(&mut self) -> Result<()> {
        if !self.can_go_on() || self.memo.is_under_review {
            return Ok(());
        }
        self.memo.last_seen = Some(Fingerprint::of(self.system, &self.checkout.tree()).digest());
        self.checkout.remember(&self.memo)
    }

    fn can_go_on(&self) -> bool {
        !self.writer.state().is_over()
    }
}
