//! Runs the checks on a snapshot and makes the experiments, unless their results are remembered.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::json::json;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::some_of;
use agentkit_core::languages::is_source_file;
use agentkit_core::verify::change::FileChange;
use agentkit_core::verify::experiments::{CheckOutcome, Trials};
use agentkit_core::verify::sandbox::{SandboxConfig, SandboxRecord, SandboxSettings};
use serde::{Deserialize, Serialize};

use super::warm::WarmCheckout;
use super::with_facts;
use crate::failure::{Result, fail};
use crate::platform::git::Git;
use crate::platform::system::System;
use crate::services::checkout::{Checkout, PythonSource};
use crate::services::proving::{ProofOptions, RunPlan};
use crate::services::testing::{Experiments, Progress, ResultMemory, TreeContent, TreeRunner};

/// What came of all that a check has run.
#[derive(Serialize, Deserialize)]
pub struct RunResults {
    pub trials: Trials,
    pub sandbox: SandboxRecord,
    /// Whether an earlier check ran it.
    #[serde(skip)]
    pub is_earlier: bool,
}

/// The results of the earlier check on the same files with the same settings, or else those of a new one.
pub async fn recall_or_run(
    system: &System<'_>,
    plan: &mut RunPlan<'_>,
    warm: &mut WarmCheckout<'_>,
    changes: &[FileChange],
    progress: &dyn Progress,
) -> Result<RunResults> {
    let memory = warm.memory();
    let key = key_of(plan, plan.runner(system, &warm.checkout, progress));
    if let Some(earlier) = memory.recall(key) {
        return Ok(RunResults {
            is_earlier: true,
            ..earlier
        });
    }

    get_ready(system, plan, warm).await?;
    let runner = plan.runner(system, &warm.checkout, progress);
    let mut experiments = with_facts(system, plan, changes, |facts| {
        Experiments::new(runner, &plan.revision, &plan.base, facts)
    });
    experiments.base_setup = plan.commands.base_setup.as_deref();
    experiments.memory = Some(&memory);
    experiments.longest_earlier_ms = warm.longest_check_ms();
    let trials = experiments
        .beside(async || run_change(plan, runner, &memory).await)
        .await?;

    let results = RunResults {
        trials,
        sandbox: plan
            .state
            .sandbox
            .as_ref()
            .map(SandboxSettings::record)
            .unwrap_or_default(),
        is_earlier: false,
    };
    if !results.trials.change.iter().any(|outcome| outcome.timed_out) {
        memory.store(key, &results);
    }
    warm.count_run(&results.trials.change)?;
    Ok(results)
}

/// Admits the checks and finds their sandbox. No command may run before that.
pub async fn get_ready(system: &System<'_>, plan: &mut RunPlan<'_>, warm: &WarmCheckout<'_>) -> Result<()> {
    plan.admit_checks(system, &warm.checkout.tree())?;
    let empty_folder = warm.checkout.beside_the_tree("trial");
    system.make_scratch_dirs(&empty_folder)?;
    plan.state.sandbox = plan
        .find_sandbox(system, &empty_folder, &ProofOptions::default())
        .await?;
    Ok(())
}

/// It names the commits, since a check may read their ids or messages. A snapshot's id depends only on its files and parents.
fn key_of(plan: &RunPlan<'_>, runner: TreeRunner<'_>) -> Digest {
    let commits = [&plan.revision.commit, &plan.base.commit];
    // The engine is not known yet, so the key has what was asked of the sandbox.
    let SandboxConfig { network, read, write } = &plan.commands.config.sandbox;
    let sandbox = (plan.sandbox_choice, network, read, write);
    Digest::of_json(&json!([commits, runner.digest_of_settings(), sandbox]))
}

async fn run_change(
    plan: &RunPlan<'_>,
    runner: TreeRunner<'_>,
    memory: &ResultMemory<'_>,
) -> Result<Vec<CheckOutcome>> {
    let tree = runner.prepare(Checkout::TREE, TreeContent::of(&plan.revision)).await?;
    admit_programs(plan, runner, &tree, memory).await?;
    let mut outcomes = Vec::new();
    for check in runner.checks() {
        outcomes.push(runner.run_for_verdict(&tree, check, &plan.base.commit).await?);
    }
    expect_the_same_code(runner.system, &tree).await?;
    Ok(outcomes)
}

/// Refuses programs that would not test the snapshot. A Python of the tree's own is not asked the same thing twice.
async fn admit_programs(
    plan: &RunPlan<'_>,
    runner: TreeRunner<'_>,
    tree: &AbsPath,
    memory: &ResultMemory<'_>,
) -> Result<()> {
    let inputs = plan.locate_programs(runner.system, tree)?;
    let question = |installation| json!([installation, runner.digest_of_settings(), plan.revision.paths()]);
    let key = runner.installation_in(tree).map(|it| Digest::of_json(&question(it)));
    if key.and_then(|key| memory.recall(key)) == Some(PythonSource::Checkout) {
        return Ok(());
    }
    let source = plan.admit_pythons(runner.system, tree, &inputs).await?;
    if let Some(key) = key {
        memory.store(key, &source);
    }
    Ok(())
}

/// Refuses results on other code or tests than the user has. Other files may change, such as a lock file.
async fn expect_the_same_code(system: &System<'_>, tree: &AbsPath) -> Result<()> {
    let git = Git::in_checkout(system, tree);
    let listing = git.start(&["ls-files", "--modified", "-z"])?.text().await?;
    let mut changed: Vec<&str> = listing.split_terminator('\0').collect();
    changed.retain(|path| is_source_file(path));
    if !changed.is_empty() {
        let paths = some_of(changed);
        fail!(
            StalePrecondition,
            "the set-up or a check has changed {paths}, so it did not test your files",
            hint = "run it in your own tree first, or have Git ignore what it writes"
        );
    }
    Ok(())
}
