//! The entry of a run of `agentkit verify`.

use super::entry::{EntrySource, EntryStatus, LogEntry, LogProblem};
use crate::base::terminal::argv_line;
use crate::protocol::check::CheckResult;
use crate::protocol::contract::Contract;
use crate::protocol::outcome::Outcome;
use crate::verify::run::Run;

impl LogEntry {
    /// The entry of a run under that `contract`.
    pub fn of_run(source: &EntrySource, run: &Run, contract: &Contract) -> Self {
        let mut entry = Self {
            time: run.updated_at,
            own_id: Some(run.run_id.to_string()),
            commit: Some(run.artifact_ref.artifact_sha.to_string()),
            prompt: Some(contract.objective.to_string()),
            ..Self::new(source, status(run))
        };

        let stages = run.all_stages();
        for check in stages.checks().filter(|check| !check.passed) {
            entry.add_problem(failed_check(check));
        }
        for finding in stages.findings() {
            entry.add_problem(LogProblem::failure(format!("review: {}", finding.actual)));
        }
        if let Some(abort) = &run.operational_abort {
            entry.add_problem(LogProblem::doubt(&abort.diagnostics));
        }
        entry
    }
}

fn status(run: &Run) -> EntryStatus {
    match run.terminal.as_ref().map(|ending| ending.outcome) {
        Some(Outcome::Pass) => EntryStatus::Pass,
        Some(Outcome::Fail) => EntryStatus::Fail,
        Some(Outcome::Undecidable) => EntryStatus::Undecidable,
        Some(Outcome::BlockedSafety) => EntryStatus::BlockedSafety,
        None if run.is_over() => EntryStatus::Aborted,
        None => EntryStatus::Unfinished,
    }
}

fn failed_check(check: &CheckResult) -> LogProblem {
    // The runs of earlier versions do not record a check's words.
    let name = if check.argv.is_empty() {
        check.check_id.to_string()
    } else {
        argv_line(&check.argv)
    };
    LogProblem::failure(format!("check failed: {name}"))
}
