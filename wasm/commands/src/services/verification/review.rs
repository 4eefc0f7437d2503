//! The review of a run: hands out what the reviewer is to judge, and records the result.

use agentkit_core::base::field::{Text, word};
use agentkit_core::base::id::Id;
use agentkit_core::base::json::{self, Value};
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::command_line;
use agentkit_core::protocol::inputs::Inputs;
use agentkit_core::protocol::review::{IsolationAssurance, Review};
use agentkit_core::verify::review::{Bundle, Instructions, ReviewInput};
use agentkit_core::verify::run::{REVIEW_FILE, ReviewProvenance, Run, RunState, RunStep};
use serde::Serialize;

use super::session::{self, GatedStep, RunTarget};
use crate::failure::Result;
use crate::platform::store::{Stored, Writer};
use crate::platform::system::System;
use crate::services::output::OutputKind;

/// A run that awaits its review, and whose workdir is still the Artifact.
pub struct ReviewableRun<'a> {
    stored: Stored<'a, Run>,
    inputs: Inputs,
}

/// A review bundle that was written to a file.
#[derive(Serialize)]
pub struct WrittenBundle {
    pub out: AbsPath,
    pub bytes: usize,
    pub run_id: Id,
    pub contract_kind: &'static str,
}

/// A reviewer's result, to be recorded in a run.
pub struct RecordReviewRequest {
    pub target: RunTarget,
    /// The sealed Review Result.
    pub review: Value,
    /// The reviewer's own id.
    pub verifier_run_id: Text,
    pub assurance: IsolationAssurance,
}

impl<'a> ReviewableRun<'a> {
    /// Reads the run in `dir`, and takes it through the Git gate.
    pub async fn read(system: &'a System<'a>, dir: &AbsPath) -> Result<Self> {
        let stored = Stored::<Run>::read(system, dir)?;
        stored.state().expect(RunState::SmokePassed)?;
        let gate = session::approach_gate(&stored);
        let inputs = stored.state().inputs(&stored.folder)?;
        gate.pass().await?;
        Ok(Self { stored, inputs })
    }

    /// What the reviewer is to judge.
    pub fn input(&self) -> ReviewInput<'_> {
        ReviewInput::new(self.stored.state(), &self.inputs)
    }

    /// All that the reviewer needs.
    pub fn bundle(&self) -> Bundle<'_> {
        bundle(&self.stored, &self.inputs)
    }

    /// Writes the bundle to `out`, where it may replace an earlier bundle and nothing else.
    pub fn write_bundle(&self, out: AbsPath) -> Result<WrittenBundle> {
        let system = self.stored.folder.system;
        let bundle = self.bundle();
        let text = json::pretty(&bundle);
        OutputKind::Bundle.admit(system, &out)?;
        system.write(&out, text.as_bytes())?;
        Ok(WrittenBundle {
            out,
            bytes: text.len(),
            run_id: self.stored.state().run_id.clone(),
            contract_kind: bundle.contract_kind,
        })
    }
}

/// The bundle for a reviewer that the caller starts, with the commands that seal and record its result.
pub fn bundle<'a>(stored: &'a Stored<'_, Run>, inputs: &'a Inputs) -> Bundle<'a> {
    let run_dir = command_line([&*stored.folder.path]);
    let assurance = word(&stored.state().planned_isolation_assurance);
    let record = format!(
        "agentkit verify record-review --run {run_dir} --review REVIEW_FILE --verifier-run-id REVIEWER_ID \
         --isolation-assurance {assurance}"
    );
    let instructions = Instructions {
        seal: "agentkit verify digest --kind review --input REVIEW_FILE",
        record: &record,
    };
    Bundle::new(stored.state(), inputs, &instructions)
}

/// Locks a run, records its review, and returns the new state.
pub async fn submit(system: &System<'_>, request: RecordReviewRequest) -> Result<Run> {
    let mut writer = session::open(system, &request.target).await?;
    writer.state().expect(RunState::SmokePassed)?;
    let provenance = writer
        .state()
        .admit_reviewer(request.verifier_run_id, request.assurance)?;
    record(&mut writer, &request.review, provenance).await?;
    Ok(writer.state().clone())
}

/// Records the review of a locked run, or aborts the run if its workdir is no longer the Artifact.
pub async fn record(writer: &mut Writer<'_, Run>, review: &Value, provenance: ReviewProvenance) -> Result<()> {
    let gate = session::approach_gate(writer);
    let Inputs { contract, profile } = writer.state().inputs(&writer.folder)?;
    let accepted = Review::accept(review, &writer.state().bindings(), &contract);

    // The gate has the first word, so a changed workdir aborts the run even if the review is refused too.
    let attempt = gate.pass().await.and_then(|gate| {
        let accepted = accepted.map_err(|problem| problem.within("the review"))?;
        writer.folder.put_json(REVIEW_FILE, review)?;
        let step = RunStep::review(accepted, provenance);
        Ok(GatedStep { step, gate })
    });
    session::conclude(writer, &profile, attempt)
}
