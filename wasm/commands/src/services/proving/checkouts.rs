//! The checkouts that runs have left behind: listing them, and removing them.

use agentkit_core::base::path::{AbsPath, file_name};
use agentkit_core::require;
use agentkit_core::verify::run::Run;
use serde::Serialize;

use crate::failure::{Failure, Result};
use crate::platform::store::{Lock, Stored};
use crate::platform::system::System;
use crate::services::checkout::{CHECKOUTS, Checkout, CheckoutTempDir};
use crate::services::verification::session::RUNS;

/// The length of a UUID with its hyphens.
const UUID_LENGTH: usize = 36;

/// A checkout that is still on the disk. Its fields are the keys of `--json`.
#[derive(Serialize)]
pub struct KeptCheckout {
    pub run_id: String,
    /// The folder that holds its tree.
    pub checkout: AbsPath,
    /// The commit that it holds, unless its run is gone or never began.
    pub commit: Option<String>,
    /// The repository that it was made from, if that is known.
    pub repository: Option<AbsPath>,
    /// Whether its run can go on.
    pub resumable: bool,
}

/// The checkouts that are to be removed. By default they are those whose runs cannot go on.
pub struct CleanRequest<'a> {
    pub state_root: &'a AbsPath,
    /// The runs whose checkouts are meant, each by its id or its folder.
    pub runs: &'a [String],
    /// Whether every checkout is meant.
    pub removes_all: bool,
}

/// What became of one checkout that was to be removed.
pub struct CleanedCheckout {
    /// The folder that held its tree.
    pub checkout: AbsPath,
    pub result: CleanResult,
}

/// How the removal of a checkout went.
pub enum CleanResult {
    Removed,
    /// Some of its files could not be removed.
    PartlyRemoved,
    /// It was not touched, as when a command is using it.
    Left(Failure),
}

/// The checkouts in a state root.
pub fn list(system: &System<'_>, state_root: &AbsPath) -> Vec<KeptCheckout> {
    let mut names = system.list(&state_root.join(CHECKOUTS)).unwrap_or_default();
    // Whatever else lies in a state root that the user chose is not ours to remove.
    names.retain(|name| is_uuid(name));
    names
        .into_iter()
        .map(|run_id| describe(system, state_root, run_id))
        .collect()
}

/// Removes checkouts. It removes none if a run that is named has none.
pub async fn clean(system: &System<'_>, request: CleanRequest<'_>) -> Result<Vec<CleanedCheckout>> {
    let all = list(system, request.state_root);
    let named_ids: Vec<&str> = request
        .runs
        .iter()
        .map(|run| file_name(run.trim_end_matches('/')))
        .collect();
    for id in &named_ids {
        require!(
            all.iter().any(|kept| kept.run_id == *id),
            "no checkout of run {id} is kept",
            hint = "see `agentkit verify checkouts`"
        );
    }

    let mut cleaned = Vec::new();
    for kept in all {
        let is_meant = if named_ids.is_empty() {
            !kept.resumable
        } else {
            named_ids.contains(&kept.run_id.as_str())
        };
        if is_meant || request.removes_all {
            let result = remove(system, request.state_root, &kept.run_id).await;
            cleaned.push(CleanedCheckout {
                checkout: kept.checkout,
                result: result.unwrap_or_else(CleanResult::Left),
            });
        }
    }
    Ok(cleaned)
}

async fn remove(system: &System<'_>, state_root: &AbsPath, run_id: &str) -> Result<CleanResult> {
    // A single step of the run, such as its final checks, locks the run and not the checkout.
    let run_dir = state_root.join(RUNS).join(run_id);
    let _run_lock = if system.is_dir(&run_dir) {
        Some(Lock::acquire(system, &run_dir, 0).await?)
    } else {
        None
    };

    let dir = state_root.join(CHECKOUTS).join(run_id);
    Checkout::open(system, &dir).await?.remove();
    if system.exists(&dir) {
        return Ok(CleanResult::PartlyRemoved);
    }
    Ok(CleanResult::Removed)
}

fn describe(system: &System<'_>, state_root: &AbsPath, run_id: String) -> KeptCheckout {
    let stored = Stored::<Run>::read(system, &state_root.join(RUNS).join(&run_id)).ok();
    let run = stored.as_ref().map(Stored::state);
    let own_checkout = run.and_then(|run| run.checkout.as_ref());

    let dir = state_root.join(CHECKOUTS).join(&run_id);
    let temp_dir = CheckoutTempDir::recorded_in(system, &dir);
    let is_whole = temp_dir.as_ref().is_none_or(|temp_dir| temp_dir.is_intact(system));
    KeptCheckout {
        run_id,
        checkout: temp_dir.map_or(dir, |temp_dir| temp_dir.folder),
        commit: run.map(|run| run.artifact_ref.artifact_sha.to_string()),
        repository: own_checkout.map(|checkout| checkout.origin.clone()),
        resumable: is_whole && run.is_some_and(|run| !run.is_over()),
    }
}

fn is_uuid(name: &str) -> bool {
    name.len() == UUID_LENGTH && name.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}
