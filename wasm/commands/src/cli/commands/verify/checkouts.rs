//! `checkouts` and `clean`: the checkouts that `verify run` has kept.

use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::printable;
use agentkit_core::require;
use agentkit_core::verify::run::Run;
use serde::Serialize;

use super::flags::state_root;
use crate::cli::commands::proof::flags::JSON;
use crate::cli::{Args, Flag, Reply};
use crate::failure::Result;
use crate::platform::store::{Lock, Stored};
use crate::platform::system::System;
use crate::services::checkout::{CHECKOUTS, Checkout, Site};
use crate::services::verification::session::RUNS;

pub const RUN_IDS: Flag =
    Flag::positional("RUN", "Remove the checkouts of these runs, which then cannot go on").repeated();
pub const ALL: Flag = Flag::switch("all", "Remove those of unfinished runs too");

#[derive(Serialize)]
struct Kept {
    run_id: String,
    /// The folder that holds its tree.
    checkout: AbsPath,
    /// Null if its run is gone, or never began.
    commit: Option<String>,
    repository: Option<AbsPath>,
    resumable: bool,
}

pub async fn list(system: &System<'_>, args: &Args) -> Result<Reply> {
    let kept = kept(system, args)?;
    if args.has(&JSON) {
        return Ok(Reply::json(&kept));
    }
    let line = |kept: &Kept| {
        let state = if kept.resumable { "resumable" } else { "finished" };
        let (commit, repository) = (
            kept.commit.as_deref().unwrap_or("-"),
            kept.repository.as_deref().unwrap_or("-"),
        );
        format!(
            "{}  {state:9}  {commit:12.12}  {}\n",
            printable(&kept.run_id),
            printable(repository)
        )
    };
    let advice = match kept.is_empty() {
        true => "No checkout is kept.\n",
        false => "\n`agentkit verify clean` removes the finished ones; add a run's id, or --all, for the others.\n",
    };
    Ok(Reply::text(kept.iter().map(line).collect::<String>() + advice))
}

pub async fn clean(system: &System<'_>, args: &Args) -> Result<Reply> {
    let (kept, named): (_, Vec<_>) = (kept(system, args)?, args.all(&RUN_IDS).map(id_of).collect());
    for id in &named {
        require!(
            kept.iter().any(|kept| kept.run_id == *id),
            "no checkout of run {id} is kept; see `agentkit verify checkouts`"
        );
    }
    let is_due = |kept: &&Kept| {
        args.has(&ALL)
            || if named.is_empty() {
                !kept.resumable
            } else {
                named.contains(&&*kept.run_id)
            }
    };
    let root = state_root(system, args)?;
    let mut report = String::new();
    for Kept {
        checkout: dir, run_id, ..
    } in kept.iter().filter(is_due)
    {
        let run = root.join(RUNS).join(run_id);
        let own_dir = root.join(CHECKOUTS).join(run_id);
        let run_lock = if system.is_dir(&run) {
            Lock::acquire(system, &run, 0).await.map(Some)
        } else {
            Ok(None)
        };
        let removed = match run_lock {
            Ok(_held) => Checkout::open(system, &own_dir)
                .await
                .map(|checkout| checkout.keep(false)),
            Err(failure) => Err(failure),
        };
        report += &printable(&match removed {
            Ok(()) if system.exists(&own_dir) => format!("Could not remove all of {dir}; see who owns what is left\n"),
            Ok(()) => format!("Removed {dir}\n"),
            Err(failure) => format!("Left {dir}: {}\n", failure.to_string()),
        });
    }
    Ok(Reply::text(if report.is_empty() {
        "Nothing to remove.\n".into()
    } else {
        report
    }))
}

/// A run's folder will do for its id.
fn id_of(run: &str) -> &str {
    run.trim_end_matches('/').rsplit('/').next().unwrap_or(run)
}

fn kept(system: &System<'_>, args: &Args) -> Result<Vec<Kept>> {
    let root = state_root(system, args)?;
    let describe = |run_id: String| {
        let stored = Stored::<Run>::read(system, &root.join(RUNS).join(&run_id)).ok();
        let run = stored.as_ref().map(Stored::state);
        let dir = root.join(CHECKOUTS).join(&run_id);
        let site = Site::noted_in(system, &dir);
        let is_cleared = site.as_ref().is_some_and(|site| !site.is_intact(system));
        Kept {
            checkout: site.map_or(dir, |site| site.folder),
            commit: run.map(|run| run.artifact_ref.artifact_sha.to_string()),
            repository: run.and_then(|run| run.checkout.as_ref()).map(|own| own.origin.clone()),
            resumable: !is_cleared && run.is_some_and(|run| !run.is_over()),
            run_id,
        }
    };
    // Whatever else lies in a state root that the user chose is not ours to remove.
    let is_a_uuid =
        |name: &String| name.len() == 36 && name.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    Ok(system
        .list(&root.join(CHECKOUTS))
        .unwrap_or_default()
        .into_iter()
        .filter(is_a_uuid)
        .map(describe)
        .collect())
}
