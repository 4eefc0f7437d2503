//! From a plan to a job.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::json;
use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::artifact::{ArtifactRef, ObjectFormat};
use agentkit_core::protocol::inputs::Inputs;
use agentkit_core::protocol::review::IsolationAssurance;
use agentkit_core::verify::checkout::place::Ecosystem;
use agentkit_core::verify::proof::{DIFF_FILE, OBSERVATIONS_FILE, Observations, ProofMember};
use agentkit_core::verify::run::OwnCheckout;

use super::change::CommitChange;
use super::job::VerifyJob;
use super::notices;
use super::plan::RunPlan;
use super::progress::ProgressLine;
use super::setup::SetupRunner;
use crate::failure::{Result, fail};
use crate::platform::git::GatedWorkdir;
use crate::platform::store::Writer;
use crate::platform::system::System;
use crate::services::checkout::isolation::CheckoutIsolation;
use crate::services::checkout::{self, CHECKOUTS, Checkout, admit_program};
use crate::services::verification::start::{self, Placement};

impl<'a> VerifyJob<'a> {
    /// Makes the checkout, sets it up and begins the run. A failure leaves nothing behind.
    pub async fn start(system: &'a System<'a>, plan: RunPlan<'a>) -> Result<Self> {
        let (progress, run_id) = (ProgressLine::new(system), system.new_id());
        let status = plan.origin.start(&["status", "--porcelain", "--no-renames"])?;
        progress.step("checking out", &plan.commit);
        let entries = plan.origin.entries(&plan.commit).await?;
        let paths: Vec<_> = entries.iter().map(|entry| &*entry.path).collect();
        let dir = plan.state_root.join(CHECKOUTS).join(&run_id);
        let checkout = Checkout::create(system, &dir, &plan.memo.worktrees, &paths).await?;
        let tree = checkout.tree();
        let isolation = CheckoutIsolation {
            system,
            memo: &plan.memo,
            tree: &tree,
        };
        plan.inputs
            .profile
            .l0_checks
            .iter()
            .try_for_each(|check| isolation.admit_arguments(&check.argv))?;
        isolation.admit_home(&paths, &isolation.surroundings(&plan.inputs.profile))?;
        checkout::fill(system, &plan.origin, &plan.commit, &entries, &tree).await?;
        let was_dirty = status.try_bytes().await?.is_ok_and(|changes| !changes.is_empty());

        // Before set-up, since a protected file may be what set-up runs.
        let (artifact, mut gate) = admit(system, &plan, &tree).await?;
        let change =
            CommitChange::gather(system, &plan.origin, &tree, &artifact, &plan.memo, &plan.inputs.profile).await?;
        let notices = notices::gather(system, &plan, &tree, &change.files);
        let mut observations = Observations {
            notices,
            ..Observations::default()
        };

        let mut workshop = SetupRunner {
            system,
            plan: &plan,
            checkout: &checkout,
            progress: &progress,
            logs: Vec::new(),
        };
        observations.setup = workshop.set_up(&tree).await?;
        if !observations.setup.is_empty() {
            gate.pass_again()
                .await
                .map_err(|failure| failure.within("after the set-up"))?;
        }
        let inputs = settle(&plan, &isolation, &paths).await?;
        if plan.expects_failure_on_base {
            let (on_base, notice) = workshop.try_on_base(&change.files).await?;
            observations.on_base = on_base;
            observations.notices.extend(notice);
        }
        let files = workshop
            .logs
            .into_iter()
            .chain(redacted(&mut observations, &change))
            .collect();

        checkout.remember(&plan.memo)?;
        let placement = Placement {
            workdir: tree,
            checkout: gate.checkout,
            state_root: plan.state_root,
            may_keep_state_in_workdir: false,
            run_id,
            assurance: if plan.reviewer.is_some() {
                IsolationAssurance::HostReported
            } else {
                IsolationAssurance::UserRelayed
            },
            network: plan.is_network_isolated.into(),
            files,
        };
        let dir = start::begin(system, &inputs, artifact, placement).await?.dir;
        let writer = Writer::open(system, &dir, 0).await?;
        let (memo, reviewer) = (plan.memo, plan.reviewer);
        Ok(Self {
            system,
            writer,
            checkout,
            memo,
            reviewer,
            inputs,
            change,
            observations,
            progress,
            was_dirty,
        })
    }
}

/// Takes the fresh checkout through the Git gate and the guard of the protected paths.
async fn admit<'a>(
    system: &'a System<'a>,
    plan: &RunPlan<'_>,
    tree: &AbsPath,
) -> Result<(ArtifactRef, GatedWorkdir<'a>)> {
    let format = ObjectFormat::from_id(&plan.commit);
    let mut artifact = ArtifactRef::caller_supplied("unknown".parse()?, format, plan.base.clone(), plan.commit.clone());
    let own = OwnCheckout {
        origin: plan.origin.dir.clone(),
        untracked: Default::default(),
    };
    let gate = GatedWorkdir::pass_in(system, tree, &artifact, None, Some(own)).await?;
    artifact.repository_id = gate.repository_identity.parse()?;
    gate.check_protected_paths(&plan.inputs.profile, &plan.base)
        .await
        .map_err(|failure| {
            if failure.kind == crate::failure::ErrorKind::ProtectedPathViolation {
                return failure.with_hint("undo that, or give --allow PATH");
            }
            failure
        })?;
    Ok((artifact, gate))
}

/// Takes the secrets out of what was observed, and returns it with the diff, as the run is to store them.
fn redacted(observations: &mut Observations, change: &CommitChange) -> [ProofMember; 2] {
    for executed in observations.setup.iter_mut().chain(&mut observations.on_base) {
        executed
            .argv
            .iter_mut()
            .for_each(|word| *word = change.scrubber.text(word));
    }
    let diff = change.scrubber.text(&change.diff);
    observations.diff = Some(Digest::of_bytes(diff.as_bytes()));
    [
        (DIFF_FILE.to_owned(), diff),
        (OBSERVATIONS_FILE.to_owned(), json::pretty(observations)),
    ]
}

/// Looks up the checks' programs, now that set-up has run, and refuses those that would test the user's tree.
async fn settle(plan: &RunPlan<'_>, isolation: &CheckoutIsolation<'_>, paths: &[&str]) -> Result<Inputs> {
    let surroundings = isolation.surroundings(&plan.inputs.profile);
    let system = isolation.system;
    let locate = |name: &str| {
        if let Some(path) = isolation.find(name, &surroundings) {
            return Ok(path.to_string());
        }
        let for_the_user = system.find_program(name, system.variable("PATH").unwrap_or_default(), &plan.origin.dir);
        for_the_user.map_or(Ok(()), |path| isolation.admit(&path))?;
        let hint = "name it by its path, or install it with --setup";
        fail!(
            InvalidInput,
            "found no program `{name}` for a check, on PATH or in the checkout; {hint}"
        )
    };
    let inputs = plan.settled(system, &locate)?;
    let executables = &inputs.profile.runtime.executable_paths;
    for executable in executables.values() {
        isolation.admit(executable)?;
        admit_program(system, executable)?;
    }
    if Ecosystem::Python.is_used_by(paths) {
        for check in inputs.profile.l0_checks.iter() {
            let Some(executable) = executables.get(check.argv.head()) else {
                continue;
            };
            isolation
                .admit_python(executable, &check.argv, paths, &surroundings)
                .await?;
        }
    }
    Ok(inputs)
}
