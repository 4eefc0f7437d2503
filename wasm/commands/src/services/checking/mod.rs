//! `agentkit check`: a verdict on the working tree as it stands.
//!
//! It takes the steps of a verification up to the review, with other defaults. The commit is a snapshot of the working
//! tree, the checkout stays warm for the next time, and nothing is kept as proof.

mod mutants;
mod running;
mod warm;

use agentkit_core::base::digest::Digest;
use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::verify::change::{ChangeFacts, FileChange, Notice, NoticeCode, notices};
use agentkit_core::verify::check_report::{CheckReport, CheckStatus, CheckSummary};
use agentkit_core::verify::commands::ChosenCommands;
use agentkit_core::verify::experiments::Trials;
use agentkit_core::verify::ignored;
use warm::WarmCheckout;

use crate::failure::{ErrorKind, Result};
use crate::platform::system::System;
use crate::services::proofs;
use crate::services::proving::{self, ProofOptions, ProvingRequest, RunPlan, RunSubject};
use crate::services::testing::{FolderFiles, Progress, check_commands};
use crate::services::traces::{self, CheckedChange};

/// A working tree to check, and how.
pub struct CheckRequest {
    /// The commands, the base and the traces. Its purpose is a check.
    pub run: ProvingRequest,
    /// Whether to start from nothing, with no warm checkout and no earlier result.
    pub is_fresh: bool,
    /// How many seconds may be spent on mutants, if any are to be tried.
    pub mutation_seconds: Option<u64>,
    /// The commit from which the work began, if that is known. Later ones are then no part of the base.
    pub starting_commit: Option<ObjectId>,
}

/// What came of a check.
pub struct CheckFindings {
    /// The documented summary, which `--json` prints.
    pub report: CheckReport,
    pub commands: ChosenCommands,
    pub trials: Trials,
    /// The files and folders of the user's that a failed check has missed, since Git ignores them.
    pub ignored_paths: Vec<String>,
}

/// Checks the working tree.
pub async fn check(system: &System<'_>, request: &CheckRequest, progress: &dyn Progress) -> Result<CheckFindings> {
    // The traces are audited last, and the tests should not run in vain.
    for name in &request.run.traces.names {
        let opened = system.open_input(name);
        opened.map_err(|failure| failure.with_kind(ErrorKind::InvalidInput))?;
    }
    let (mut warm, subject, head) = take_snapshot(system, request).await?;
    let mut plan = RunPlan::for_subject(system, &request.run, subject, None, &ProofOptions::default()).await?;
    warm.settle_in(&plan.state.worktrees, &plan.revision.paths())?;
    let changes = plan.origin.changes(&plan.base.commit, &plan.revision.commit).await?;
    let results = running::recall_or_run(system, &mut plan, &mut warm, &changes, progress).await?;
    let trials = results.trials;

    let mut mutation = None;
    if let Some(seconds) = request.mutation_seconds {
        if results.is_earlier {
            running::get_ready(system, &mut plan, &warm).await?;
        }
        mutation = Some(mutants::run(system, &plan, &warm, &changes, &trials.change, seconds, progress).await?);
    }

    let mut notices = with_facts(system, &plan, &changes, |facts| {
        let mut read = notices(facts);
        read.extend(plan.state.replaced_checks.alarm(&trials));
        read.extend(alarm_for_protected_paths(&plan, &changes));
        trials.notices(facts, read)
    });
    notices.extend(mutation.iter().flat_map(|mutation| mutation.notices.clone()));
    let notices = scrubbed(system, &plan, &changes, notices);

    let change = CheckedChange {
        git: &plan.origin,
        base: &plan.base.commit,
        tip: &head,
        paths: &changes.iter().flat_map(FileChange::paths).collect::<Vec<_>>(),
        trials: &trials,
    };
    let audits = traces::audit_change(system, &request.run.traces.names, &change).await?;
    let ignored_paths = missed_ignored_paths(&plan, &trials).await?;

    let report = CheckReport {
        status: CheckStatus::judge(&trials, &notices, &audits),
        base: plan.base.commit,
        changed_files: changes.len(),
        is_earlier_result: results.is_earlier,
        sandbox: results.sandbox,
        setup: plan.commands.config.setup.iter().map(ToString::to_string).collect(),
        checks: trials.change.iter().map(CheckSummary::from).collect(),
        obstacles: trials.obstacles.clone(),
        left_out: plan.commands.left_out.clone(),
        notices,
        mutation: mutation.map(|mutation| mutation.summary),
        audits,
    };
    Ok(CheckFindings {
        report,
        ignored_paths,
        commands: plan.commands,
        trials,
    })
}

async fn missed_ignored_paths(plan: &RunPlan<'_>, trials: &Trials) -> Result<Vec<String>> {
    let lines = ignored::lines_about_missing_files(&trials.change);
    if lines.is_empty() {
        return Ok(Vec::new());
    }
    let mut paths = plan.origin.ignored_paths().await?;
    paths.retain(|path| ignored::is_named_in(&lines, path));
    Ok(paths)
}

/// Locks the worktree's warm checkout, and commits the working tree among its objects. It also returns HEAD.
async fn take_snapshot<'a>(
    system: &'a System<'a>,
    request: &CheckRequest,
) -> Result<(WarmCheckout<'a>, RunSubject<'a>, ObjectId)> {
    let mut origin = proofs::repository(system, request.run.workdir.as_deref()).await?;
    let tags = origin.start(&["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"])?;
    let worktrees = origin.worktrees().await?;
    let tags = Digest::of_bytes(&tags.bytes().await?);
    let state_root = proving::state_root_outside(system, &request.run, &worktrees)?;
    let warm = WarmCheckout::take(system, &state_root, &origin.dir, tags, request.is_fresh).await?;

    origin.keep_objects_in(warm.objects()).await?;
    let snapshot = origin.snapshot(&warm.scratch_index()).await?;
    let mut base = origin.base_of_work(request.run.base.as_deref(), &snapshot).await?;
    if let Some(start) = &request.starting_commit {
        base = origin.merge_base(&[start], &base).await?;
    }
    let subject = RunSubject {
        base,
        commit: snapshot.commit,
        origin,
        worktrees,
        state_root,
    };
    Ok((warm, subject, snapshot.head))
}

/// Calls `read` with what is known of the change. The user's own tree has its files, so no checkout is needed.
fn with_facts<T>(
    system: &System<'_>,
    plan: &RunPlan<'_>,
    changes: &[FileChange],
    read: impl FnOnce(&ChangeFacts<'_>) -> T,
) -> T {
    read(&ChangeFacts {
        changes,
        files: &FolderFiles {
            system,
            top: &plan.origin.dir,
            revision: &plan.revision,
        },
        commands: &check_commands(&plan.inputs.profile, &plan.commands.config.setup),
        scope: None,
    })
}

/// A proof is refused for such a change. Here the user still wants to know how the checks fare.
fn alarm_for_protected_paths(plan: &RunPlan<'_>, changes: &[FileChange]) -> Vec<Notice> {
    let paths = changes.iter().flat_map(FileChange::paths);
    let alarm = |path| Notice {
        detail: "agentkit.toml protects it".to_owned(),
        ..Notice::about_file(NoticeCode::CheckRewritten, path)
    };
    paths
        .filter(|path| plan.inputs.profile.protects(path))
        .map(alarm)
        .collect()
}

fn scrubbed(system: &System<'_>, plan: &RunPlan<'_>, changes: &[FileChange], mut notices: Vec<Notice>) -> Vec<Notice> {
    if notices.is_empty() {
        return notices;
    }
    let scrubber = proving::scrubber_for(system, &plan.state, &plan.inputs.profile, changes);
    for notice in &mut notices {
        notice.scrub(&scrubber);
    }
    notices
}
