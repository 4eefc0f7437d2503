//! What the steps of a run share: finding and locking it, its Git gate, and recording a step or an abort.

use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::evidence;
use agentkit_core::protocol::outcome::Outcome;
use agentkit_core::protocol::profile::Profile;
use agentkit_core::verify::proof::confirm_inherited_steps;
use agentkit_core::verify::run::{EvidenceContext, Run, RunState, RunStep, RunUpdate};

use crate::failure::{ErrorKind, Failure, Result};
use crate::platform::git::{GatedWorkdir, PendingGate};
use crate::platform::store::{Stored, Writer};
use crate::platform::system::System;

/// The folder, in a state root, that holds the runs.
pub const RUNS: &str = "runs";

/// The run that a request is to change.
pub struct RunTarget {
    pub dir: AbsPath,
    /// The request is refused unless the run is at this revision.
    pub expected_revision: Option<u64>,
}

/// A step that has been taken but not yet recorded, with the gate behind which it was taken.
pub(super) struct GatedStep<'a> {
    pub step: RunStep,
    pub gate: GatedWorkdir<'a>,
}

/// The state root that the user gave, or else the usual one for runs.
pub fn state_root(system: &System<'_>, given: Option<&str>) -> Result<AbsPath> {
    system.state_root(given, "verify")
}

/// Locks a run for a change. Unless it has its verdict, it must be one that this installation can continue.
pub async fn open<'a>(system: &'a System<'a>, target: &RunTarget) -> Result<Writer<'a, Run>> {
    let writer = Writer::<Run>::open(system, &target.dir, 0).await?;
    writer.expect_revision(target.expected_revision)?;
    if writer.state().status != RunState::Terminal {
        writer.expect_continuable()?;
    }
    Ok(writer)
}

/// The folder of all the runs beside this one, or its own if it was moved out of its state root.
pub fn runs_folder(stored: &Stored<'_, Run>) -> AbsPath {
    let own = stored.folder.system.real_path_so_far(&stored.folder.path);
    match own.parent() {
        Some(parent) if parent.name() == RUNS => parent,
        _ => own,
    }
}

/// Sets git to work on the run's gate, so that the caller can do something else meanwhile.
pub fn approach_gate<'r, 'a>(stored: &'r Stored<'a, Run>) -> PendingGate<'r, 'a> {
    GatedWorkdir::begin(stored.folder.system, stored.state(), runs_folder(stored))
}

/// Records a step, or the abort that stopped it.
pub(super) fn conclude(writer: &mut Writer<'_, Run>, profile: &Profile, attempt: Result<GatedStep<'_>>) -> Result<()> {
    match attempt {
        Ok(step) => record_step(writer, profile, step),
        Err(failure) => abort_if_final(writer, failure),
    }
}

fn record_step(writer: &mut Writer<'_, Run>, profile: &Profile, GatedStep { step, gate }: GatedStep<'_>) -> Result<()> {
    let now = writer.folder.system.now();
    let context = EvidenceContext {
        profile,
        is_shallow: gate.is_shallow,
        is_by_another_build: writer.continuing_build().is_some(),
        untracked: gate.checkout.as_ref().map(|checkout| &checkout.untracked),
        now,
    };
    let (update, evidence) = writer.state().advance(step, &context)?;
    if let Some(evidence) = evidence {
        if context.is_by_another_build && evidence.terminal_outcome == Outcome::Pass {
            let inputs = writer.state().inputs(&writer.folder)?;
            if let Err(problem) = confirm_inherited_steps(&evidence, &inputs, &writer.folder) {
                return abort_if_final(writer, ErrorKind::StalePrecondition.because(problem));
            }
        }
        writer.folder.put_json(evidence::FILE, &evidence)?;
    }
    writer.commit(&update, now)
}

/// Passes `failure` on, after recording it if it is of a kind that ends a run.
fn abort_if_final(writer: &mut Writer<'_, Run>, failure: Failure) -> Result<()> {
    let Some(abort) = failure.to_abort() else {
        return Err(failure);
    };
    let now = writer.folder.system.now();
    writer.commit(&RunUpdate::Aborted(abort), now)?;
    Err(failure
        .with_consequence("This run is aborted")
        .with_hint("start a new one"))
}
