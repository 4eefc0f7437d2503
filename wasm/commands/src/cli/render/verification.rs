//! The printed forms of a run's state.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::field::word;
use agentkit_core::base::id::Id;
use agentkit_core::protocol::outcome::Outcome;
use agentkit_core::verify::run::Run;
use serde::Serialize;

use crate::cli::Reply;
use crate::cli::flags::verification::VerboseFlag;

const NO_RETRY_HINT: &str =
    "A run verifies once and never retries. For rounds of fixing and verifying, use run-agent-verify-loop.";

/// The few fields of a run that say where it stands.
#[derive(Serialize)]
pub struct RunSummary<'r> {
    run_id: &'r Id,
    revision: u64,
    /// The outcome if there is one, and otherwise the run's status.
    status: String,
    failed_checks: Vec<String>,
    evidence_digest: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_mode_hint: Option<&'static str>,
}

impl<'r> RunSummary<'r> {
    pub fn new(run: &'r Run) -> Self {
        let outcome = run.terminal.as_ref().map(|ending| ending.outcome);
        let status = match outcome {
            Some(outcome) => word(&outcome),
            None => word(&run.status),
        };
        let next_mode_hint = match outcome {
            None | Some(Outcome::Pass) => None,
            Some(_) => Some(NO_RETRY_HINT),
        };
        Self {
            run_id: &run.run_id,
            revision: run.revision,
            status,
            failed_checks: run.all_stages().failures(),
            evidence_digest: run.evidence_digest(),
            next_mode_hint,
        }
    }
}

/// The reply after a step: the run's summary, or with `--verbose` its whole state.
pub fn step_reply(run: &Run, verbose: &VerboseFlag) -> Reply {
    if verbose.is_given {
        Reply::json(run)
    } else {
        Reply::json(&RunSummary::new(run))
    }
}
