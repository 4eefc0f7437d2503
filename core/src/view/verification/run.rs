//! The view of a run's folder, whether or not the run has ended.

use super::details;
use super::evidence::contents_view;
use super::parts::{TrustBasis, VerifiedParts, unsigned};
use crate::base::folder::{Damage, Folder};
use crate::require;
use crate::verify::proof::{self, Observations};
use crate::verify::run::{Run, RunState};
use crate::view::model::{Badge, Fact, Tone, VerdictBasis, View};

/// Audits a run against its folder, and shows it. One that has an outcome is checked as its proof would be.
pub fn run_view(run: &Run, folder: &dyn Folder) -> Result<View, Damage> {
    let trust = TrustBasis {
        integrity: VerdictBasis::intact("The journal's chain and every digest were recomputed in this page."),
        signature: unsigned("A run's folder bears no signature. A proof of it can."),
    };
    if run.terminal.is_none() {
        return view_without_outcome(run, folder, trust);
    }
    let proof = proof::pack(run, folder, Vec::new())?;
    Ok(contents_view("Run", &proof.contents, folder, trust)?)
}

fn view_without_outcome(run: &Run, folder: &dyn Folder, trust: TrustBasis) -> Result<View, Damage> {
    run.audit(folder)?;
    let inputs = run.inputs(folder)?;
    let observations = Observations::stored_in(folder)?;
    for (name, recorded) in observations.members() {
        let actual = folder.digest(&name.parse()?).map_err(Damage::Unavailable)?;
        require!(actual == recorded, "{name} was changed");
    }

    let label = match run.status {
        RunState::Aborted => "No verdict: the run was aborted",
        RunState::SmokePassed if !observations.reviews.is_empty() => "No verdict: the review was rejected",
        RunState::SmokePassed => "No verdict yet: it awaits its review",
        _ => "No verdict yet: checks are still to run",
    };
    let parts = VerifiedParts {
        stages: &run.all_stages(),
        inputs: Some(&inputs),
        observations: &observations,
        recheck: None,
        folder: Some(folder),
    };

    let mut view = details::view("Run", Badge::new(Tone::Doubt, run.status, label), &parts, trust)?;
    if let Some(abort) = &run.operational_abort {
        view.alarms.push(abort.diagnostics.clone());
    }
    view.facts = vec![
        Fact::id("Commit", &run.artifact_ref.artifact_sha),
        Fact::id("Base", &run.artifact_ref.base_sha),
        Fact::time("Last step", &run.updated_at.to_string()),
    ];
    Ok(view)
}
