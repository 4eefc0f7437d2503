//! What the steps of a loop share: locking it, its Git gate, and recording a step or an abort.

use agentkit_core::base::path::AbsPath;
use agentkit_core::invalid;
use agentkit_core::orchestrate::loops::{BackedVerdict, Loop, LoopStep};
use agentkit_core::protocol::artifact::ArtifactRef;
use agentkit_core::protocol::inputs::Inputs;

use super::root::LoopRoot;
use crate::failure::{Failure, Result};
use crate::platform::git::GatedWorkdir;
use crate::platform::store::Writer;
use crate::platform::system::System;

/// The loop that a request is to change.
pub struct LoopTarget {
    pub dir: AbsPath,
    /// The request is refused unless the loop is at this revision.
    pub expected_revision: Option<u64>,
}

/// A loop that is locked, in its own state root, and this installation's to continue.
pub(super) struct LockedLoop<'a> {
    pub writer: Writer<'a, Loop>,
    pub root: LoopRoot<'a>,
    pub inputs: Inputs,
}

impl<'a> LockedLoop<'a> {
    pub async fn open(system: &'a System<'a>, target: &LoopTarget) -> Result<Self> {
        let root = LoopRoot::around_loop(system, &target.dir)?;
        let writer = Writer::<Loop>::open(system, &target.dir, 0).await?;
        root.check_identity()?;
        writer.expect_revision(target.expected_revision)?;
        writer.expect_continuable()?;

        let inputs = writer.state().inputs(&writer.folder)?;
        Ok(Self { writer, root, inputs })
    }

    pub fn state(&self) -> &Loop {
        self.writer.state()
    }

    pub fn system(&self) -> &'a System<'a> {
        self.writer.folder.system
    }

    /// Refuses a workdir that is not `artifact`, or is another repository than at the first iteration.
    pub async fn pass_gate(&self, artifact: &ArtifactRef) -> Result<GatedWorkdir<'a>> {
        let state = self.state();
        let Some(workdir) = &state.workdir else {
            return Err(invalid!("loop {} has no workdir", state.loop_id).into());
        };
        let gate = GatedWorkdir::pass(self.system(), workdir, artifact, &self.root.own_paths()).await?;
        match &state.runtime_repository_identity {
            Some(frozen) => gate.in_repository(frozen),
            None => Ok(gate),
        }
    }

    /// Stores the document that backs a verdict, and returns the step that records the verdict.
    pub fn store_verdict(&self, backed: BackedVerdict) -> Result<LoopStep> {
        self.writer.folder.put_json(&backed.file, &backed.document)?;
        Ok(LoopStep::Judge(backed.verdict))
    }

    /// Records a step, or the abort that stopped it. Returns the new state.
    pub fn conclude(self, attempt: Result<LoopStep>) -> Result<Loop> {
        match attempt {
            Ok(step) => self.record(step),
            Err(failure) => self.abort_if_final(failure),
        }
    }

    /// Records a step, with the loop's report if the step ends it. Returns the new state.
    pub fn record(mut self, step: LoopStep) -> Result<Loop> {
        let now = self.system().now();
        let report_id = self.system().new_id();
        let (update, report) = self.state().advance(step, &self.inputs.contract, report_id, now)?;
        if let Some(report) = report {
            self.writer.folder.put_json(&report.to_ref().path, &report)?;
        }
        self.writer.commit(&update, now)?;
        Ok(self.state().clone())
    }

    /// Passes `failure` on, after recording it if it is of a kind that ends a loop.
    fn abort_if_final(self, failure: Failure) -> Result<Loop> {
        let Some(abort) = failure.to_abort() else {
            return Err(failure);
        };
        self.record(LoopStep::Abort(abort))?;
        Err(failure
            .with_consequence("This loop is stopped")
            .with_hint("start a new one"))
    }
}
