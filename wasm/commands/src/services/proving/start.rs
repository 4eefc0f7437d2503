//! From a plan to a job: the checkout, the set-up and the beginning of the run.

use std::collections::{BTreeMap, BTreeSet};

use agentkit_core::base::digest::Digest;
use agentkit_core::base::json;
use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::artifact::{ArtifactRef, ObjectFormat};
use agentkit_core::protocol::check::log_ref;
use agentkit_core::protocol::review::IsolationAssurance;
use agentkit_core::verify::change::{ChangeFacts, notices, passing_on_base};
use agentkit_core::verify::experiments::{CheckOutcome, Mixture, Trials, all_new_tests_on_old_code};
use agentkit_core::verify::proof::{DIFF_FILE, ExecutedCommand, OBSERVATIONS_FILE, Observations, ProofMember};
use agentkit_core::verify::run::OwnCheckout;
use agentkit_core::verify::sandbox::{Network, SandboxSettings};

use super::change::CommitChange;
use super::{ProofOptions, ProvingJob, RunPlan};
use crate::failure::{ErrorKind, Result};
use crate::platform::git::GatedWorkdir;
use crate::platform::store::Writer;
use crate::platform::system::System;
use crate::services::checkout::{self, CHECKOUTS, Checkout, CheckoutIsolation};
use crate::services::testing::{
    BASE_TREE, CommandRecord, FolderFiles, Progress, ProgressStep, Revision, TreeContent, TreeRunner, check_commands,
};
use crate::services::verification::start::{self, Placement};

impl<'a> ProvingJob<'a> {
    /// Makes the checkout, sets it up and begins the run. A failure leaves nothing behind.
    pub async fn start(
        system: &'a System<'a>,
        mut plan: RunPlan<'a>,
        options: ProofOptions,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let run_id = system.new_id();
        // Git looks at the user's tree while the commit is checked out.
        let status = plan.origin.start(&["status", "--porcelain", "--no-renames"])?;
        progress.starting(ProgressStep::CheckOut(&plan.revision.commit));
        let checkout = check_out(system, &plan, &run_id).await?;
        let tree = checkout.tree();
        let was_dirty = status.try_bytes().await?.is_ok_and(|changes| !changes.is_empty());

        plan.state.sandbox = plan.find_sandbox(system, &tree, &options).await?;
        let sandbox = plan
            .state
            .sandbox
            .as_ref()
            .map(SandboxSettings::record)
            .unwrap_or_default();
        let profile = &plan.inputs.profile;
        CheckoutIsolation::new(system, &plan.state, &tree).furnish_sandbox(profile, &plan.revision.paths())?;

        // This comes before set-up, since a protected file may be what set-up runs.
        let (artifact, mut gate) = pass_gate(system, &plan, &tree).await?;
        let change = CommitChange::gather(system, &plan.origin, &tree, &artifact, &plan.state, profile).await?;
        let facts = ChangeFacts {
            changes: &change.files,
            files: &FolderFiles {
                system,
                top: &tree,
                revision: &plan.revision,
            },
            commands: &check_commands(profile, &plan.commands.config.setup),
            scope: plan.is_contract_given.then_some(&plan.inputs.contract.scope),
        };
        let mut observations = Observations {
            sandbox,
            notices: notices(&facts),
            ..Observations::default()
        };
        let new_tests = plan
            .request
            .expects_failure_on_base
            .then(|| all_new_tests_on_old_code(&facts));

        let runner = plan.runner(system, &checkout, progress);
        let mut files = BTreeMap::new();
        observations.setup = keep_logs(runner.set_up(&tree, runner.setup).await?, &mut files);
        if !observations.setup.is_empty() {
            let passed = gate.pass_again().await;
            passed.map_err(|failure| failure.within("after the set-up"))?;
        }
        let inputs = plan.locate_programs(system, &tree)?;
        plan.admit_pythons(system, &tree, &inputs).await?;
        if let Some(mixture) = new_tests {
            let tried = try_on_base(&plan, runner, &mixture).await;
            let (outcomes, records) = tried.map_err(|failure| failure.within("on the base"))?;
            observations.on_base = keep_logs(records, &mut files);
            let have_passed = outcomes.iter().all(|outcome| outcome.passed);
            observations.notices.extend(passing_on_base(have_passed, &change.files));
        }

        files.extend(scrub_for_storage(&mut observations, &change));
        checkout.save(&plan.state)?;
        let placement = Placement {
            workdir: tree,
            checkout: gate.checkout,
            state_root: plan.state_root,
            may_keep_state_in_workdir: false,
            run_id,
            assurance: match plan.reviewer {
                Some(_) => IsolationAssurance::HostReported,
                None => IsolationAssurance::UserRelayed,
            },
            network: (observations.sandbox.network == Network::Denied).into(),
            files,
        };
        let started = start::begin(system, &inputs, artifact, placement).await?;

        Ok(Self {
            system,
            progress,
            writer: Writer::open(system, &started.dir, 0).await?,
            checkout,
            state: plan.state,
            options,
            reviewer: plan.reviewer,
            reviewer_variable_option: plan.request.reviewer.variable_option,
            inputs,
            change,
            observations,
            origin: plan.origin,
            commands: plan.commands,
            outcomes: Vec::new(),
            trials: Trials::default(),
            was_dirty,
        })
    }
}

/// Checks the commit out, unless its checks are sure to test something else.
async fn check_out<'a>(system: &'a System<'a>, plan: &RunPlan<'_>, run_id: &str) -> Result<Checkout<'a>> {
    let Revision { commit, entries, .. } = &plan.revision;
    let mut checkout = Checkout::create(system, &plan.state_root.join(CHECKOUTS).join(run_id)).await?;
    checkout.choose_place(&plan.state.worktrees, &plan.revision.paths())?;
    let tree = checkout.tree();
    plan.admit_checks(system, &tree)?;
    checkout::fill(system, &plan.origin, commit, entries, &tree).await?;
    Ok(checkout)
}

/// Runs the checks on the base, with the commit's tests laid over it.
async fn try_on_base(
    plan: &RunPlan<'_>,
    runner: TreeRunner<'_>,
    mixture: &Mixture,
) -> Result<(Vec<CheckOutcome>, Vec<CommandRecord>)> {
    let content = TreeContent {
        revision: &plan.base,
        edits: &mixture.edits,
        other: &plan.revision,
    };
    let tree = runner.prepare(BASE_TREE, content).await?;
    let mut tried = Vec::new();
    for check in runner.checks() {
        runner.progress.starting(ProgressStep::Check(&check.argv));
        tried.push(runner.run_and_record(&tree, check, &check.argv).await?);
    }
    Ok(tried.into_iter().unzip())
}

/// Adds the logs of these commands to the `files` of the run's folder, and returns the rest of their records.
fn keep_logs(records: Vec<CommandRecord>, files: &mut BTreeMap<String, String>) -> Vec<ExecutedCommand> {
    let mut commands = Vec::new();
    for CommandRecord { command, log } in records {
        files.insert(log_ref(command.log_digest), log);
        commands.push(command);
    }
    commands
}

/// Takes the fresh checkout through the Git gate and the guard of the protected paths.
async fn pass_gate<'a>(
    system: &'a System<'a>,
    plan: &RunPlan<'_>,
    tree: &AbsPath,
) -> Result<(ArtifactRef, GatedWorkdir<'a>)> {
    let base = &plan.base.commit;
    let commit = &plan.revision.commit;
    let format = ObjectFormat::from_id(commit);
    let mut artifact = ArtifactRef::caller_supplied("unknown".parse()?, format, base.clone(), commit.clone());
    let own_checkout = OwnCheckout {
        origin: plan.origin.dir.clone(),
        untracked: BTreeSet::new(),
    };
    let gate = GatedWorkdir::pass_in(system, tree, &artifact, None, Some(own_checkout)).await?;
    artifact.repository_id = gate.repository_identity.parse()?;

    match gate.check_protected_paths(&plan.inputs.profile, base).await {
        Ok(()) => Ok((artifact, gate)),
        Err(failure) if failure.kind == ErrorKind::ProtectedPathViolation => {
            Err(failure.with_hint("undo that, or give --allow PATH"))
        }
        Err(failure) => Err(failure),
    }
}

/// Takes the secrets out of what was observed, and returns it with the diff, as the run is to store them.
fn scrub_for_storage(observations: &mut Observations, change: &CommitChange) -> [ProofMember; 2] {
    for command in observations.setup.iter_mut().chain(&mut observations.on_base) {
        for word in &mut command.argv {
            *word = change.scrubber.text(word);
        }
    }
    for notice in &mut observations.notices {
        notice.scrub(&change.scrubber);
    }
    let diff = change.scrubber.text(&change.diff);
    observations.diff = Some(Digest::of_bytes(diff.as_bytes()));
    [
        (DIFF_FILE.to_owned(), diff),
        (OBSERVATIONS_FILE.to_owned(), json::pretty(observations)),
    ]
}
