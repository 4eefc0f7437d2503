//! What the commands of a run under way share: opening it, its Git gate, and recording a step or an abort.

use agentkit_core::base::field::word;
use agentkit_core::base::json::{self, Value, json};
use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::evidence;
use agentkit_core::protocol::outcome::Outcome;
use agentkit_core::protocol::profile::Profile;
use agentkit_core::verify::run::{EvidenceContext, Run, RunState, RunStep, RunUpdate};

use super::flags::{RUN, VERBOSE};
use crate::cli::commands::EXPECTED_REVISION;
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::installation;
use crate::platform::git::{GatedWorkdir, PendingGate};
use crate::platform::store::{Stored, Writer};
use crate::platform::system::System;

/// The folder, in a state root, that holds the runs.
pub const RUNS: &str = "runs";

pub fn read<'a>(system: &'a System<'a>, args: &Args) -> Result<Stored<'a, Run>> {
    Stored::read(system, &system.resolve(args.text(&RUN)?)?)
}

pub async fn open<'a>(system: &'a System<'a>, args: &Args) -> Result<Writer<'a, Run>> {
    let expected = args.number(&EXPECTED_REVISION)?;
    let writer = Writer::<Run>::open(system, &system.resolve(args.text(&RUN)?)?, 0).await?;
    writer.expect_revision(expected)?;
    if writer.state().status != RunState::Terminal {
        installation::expect_installed(&writer.state().skill_provenance)?;
    }
    Ok(writer)
}

/// The folder of all the runs beside this one, or its own if it was moved out of its state root.
pub fn runs_folder(stored: &Stored<'_, Run>) -> AbsPath {
    let own = stored.folder.system.real_path_so_far(&stored.folder.path);
    own.parent().filter(|parent| parent.name() == RUNS).unwrap_or(own)
}

pub fn approach_gate<'r, 'a>(stored: &'r Stored<'a, Run>) -> PendingGate<'r, 'a> {
    GatedWorkdir::begin(stored.folder.system, stored.state(), runs_folder(stored))
}

/// Records a step that was taken behind that gate, or the abort that stopped it.
pub fn conclude(
    writer: &mut Writer<'_, Run>,
    profile: &Profile,
    attempt: Result<(RunStep, GatedWorkdir<'_>)>,
) -> Result<()> {
    let now = writer.folder.system.now();
    match attempt {
        Ok((step, gate)) => {
            let untracked = gate.checkout.as_ref().map(|checkout| &checkout.untracked);
            let (update, evidence) = writer.state().advance(
                step,
                &EvidenceContext {
                    profile,
                    is_shallow: gate.is_shallow,
                    untracked,
                    now,
                },
            )?;
            evidence.map_or(Ok(()), |evidence| writer.folder.put_json(evidence::FILE, &evidence))?;
            writer.commit(&update, now)
        }
        Err(mut failure) => {
            if let Some(abort) = failure.to_abort() {
                writer.commit(&RunUpdate::Aborted(abort), now)?;
                failure = failure
                    .with_consequence("This run is aborted")
                    .with_hint("start a new one");
            }
            Err(failure)
        }
    }
}

pub fn reply(run: &Run, args: &Args) -> Reply {
    if args.has(&VERBOSE) {
        Reply::json(run)
    } else {
        Reply::json(&summary(run))
    }
}

pub fn summary(run: &Run) -> Value {
    let outcome = run.terminal.as_ref().map(|terminal| terminal.outcome);
    let summary = json!({
        "run_id": run.run_id,
        "revision": run.revision,
        "status": outcome.map_or_else(|| word(&run.status), |outcome| word(&outcome)),
        "failed_checks": run.all_stages().failures(),
        "evidence_digest": run.evidence_digest(),
    });
    if outcome.is_none_or(|outcome| outcome == Outcome::Pass) {
        return summary;
    }
    let hint = "A run verifies once and never retries. For rounds of fixing and verifying, use run-agent-verify-loop.";
    json::with(summary, json!({"next_mode_hint": hint}))
}
