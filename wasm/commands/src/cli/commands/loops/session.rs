//! What the writing commands share: opening a loop, its Git gate, and recording a step or an abort.

use agentkit_core::invalid;
use agentkit_core::orchestrate::loops::{BackedVerdict, Loop, LoopStep};
use agentkit_core::protocol::artifact::ArtifactRef;
use agentkit_core::protocol::inputs::Inputs;

use super::flags::LOOP;
use super::root::Root;
use crate::cli::commands::EXPECTED_REVISION;
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::installation;
use crate::platform::git::GatedWorkdir;
use crate::platform::store::Writer;
use crate::platform::system::System;

/// A loop that is locked, in its own state root, and this installation's to continue.
pub struct LockedLoop<'a> {
    pub writer: Writer<'a, Loop>,
    pub root: Root<'a>,
    pub inputs: Inputs,
}

impl<'a> LockedLoop<'a> {
    pub async fn open(system: &'a System<'a>, args: &Args) -> Result<Self> {
        let (expected, dir) = (args.number(&EXPECTED_REVISION)?, system.resolve(args.text(&LOOP)?)?);
        let root = Root::of_loop(system, &dir)?;
        let writer = Writer::<Loop>::open(system, &dir, 0).await?;
        root.check_identity()?;
        writer.expect_revision(expected)?;
        installation::expect_installed(&writer.state().skill_provenance)?;
        Ok(Self {
            inputs: writer.state().inputs(&writer.folder)?,
            writer,
            root,
        })
    }

    pub fn state(&self) -> &Loop {
        self.writer.state()
    }

    pub async fn gate(&self, artifact: &ArtifactRef) -> Result<GatedWorkdir<'a>> {
        let state = self.state();
        let workdir = state
            .workdir
            .as_ref()
            .ok_or_else(|| invalid!("loop {} has no workdir", state.loop_id))?;
        let gate = GatedWorkdir::pass(self.writer.folder.system, workdir, artifact, &self.root.own_paths()).await?;
        match &state.runtime_repository_identity {
            Some(frozen) => gate.in_repository(frozen),
            None => Ok(gate),
        }
    }

    /// Stores what backs a verdict, and returns the step that records it.
    pub fn file(
        &self,
        BackedVerdict {
            judgement,
            file,
            document,
        }: BackedVerdict,
    ) -> Result<LoopStep> {
        self.writer.folder.put_json(&file, &document)?;
        Ok(LoopStep::Judge(judgement))
    }

    /// Records a step, or the abort that stopped it, and prints the new state.
    pub fn conclude(mut self, attempt: Result<LoopStep>) -> Result<Reply> {
        match attempt {
            Ok(step) => self.record(step).map(|()| Reply::json(self.state())),
            Err(mut failure) => {
                if let Some(abort) = failure.to_abort() {
                    self.record(LoopStep::Abort(abort))?;
                    failure = failure
                        .with_consequence("This loop is stopped")
                        .with_hint("start a new one");
                }
                Err(failure)
            }
        }
    }

    fn record(&mut self, step: LoopStep) -> Result<()> {
        let system = self.writer.folder.system;
        let now = system.now();
        let (update, report) = self
            .state()
            .advance(step, &self.inputs.contract, system.new_id(), now)?;
        report.map_or(Ok(()), |report| {
            self.writer.folder.put_json(&report.to_ref().path, &report)
        })?;
        self.writer.commit(&update, now)
    }
}
