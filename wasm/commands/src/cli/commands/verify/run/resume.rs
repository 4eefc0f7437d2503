//! From a stored run back to a job.

use agentkit_core::base::json::Value;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::variable::Variable;
use agentkit_core::protocol::artifact::ArtifactRef;
use agentkit_core::protocol::inputs::Inputs;
use agentkit_core::protocol::profile::Profile;
use agentkit_core::verify::config::Config;
use agentkit_core::verify::proof::{OBSERVATIONS_FILE, Observations};
use agentkit_core::verify::run::{Run, RunState};
use agentkit_core::{invalid, require};

use super::change::CommitChange;
use super::delivery::OutputOptions;
use super::flags::*;
use super::job::VerifyJob;
use super::plan;
use super::progress::ProgressLine;
use crate::cli::Args;
use crate::cli::commands::verify::flags::state_root;
use crate::failure::{Result, fail};
use crate::platform::git::Git;
use crate::platform::store::Writer;
use crate::platform::system::System;
use crate::services::agent::{Agent, AgentChoice};
use crate::services::checkout::{Checkout, ResumeState, isolation};
use crate::services::verification::session::RUNS;

impl<'a> VerifyJob<'a> {
    /// `run` is a run's folder, or its id.
    pub async fn resume(system: &'a System<'a>, run: &str, args: &Args, delivery: &OutputOptions) -> Result<Self> {
        let dir = locate(system, run, args)?;
        let writer = Writer::<Run>::open(system, &dir, 0).await?;
        let run = writer.state();
        if run.is_over() {
            run.expect(RunState::SmokePassed)?;
        }
        let own = run
            .checkout
            .as_ref()
            .ok_or_else(|| invalid!("`verify run` did not begin {dir}, so it cannot resume it"))?;
        writer.expect_continuable()?;
        let (inputs, observations) = (run.inputs(&writer.folder)?, Observations::stored_in(&writer.folder)?);
        if observations.diff.is_none() {
            fail!(
                StalePrecondition,
                "{dir} lacks its {OBSERVATIONS_FILE}, so its notices are lost; start a new run"
            );
        }
        let (origin, flags) = (Git::new(system, own.origin.clone()), plan::config_in_flags(args)?);
        let checkout = Checkout::open(system, &Checkout::dir_of(system, run, &dir)).await?;
        let mut memo = ResumeState::read(system, &checkout.dir, &run.workdir).await?;

        // The first command line may be given again with `--resume`, but must not seem to ask for more than the run does.
        let mut unmet = other_inputs(system, args, &flags, &inputs)?;
        unmet.extend(other_preparations(args, &flags, &inputs.profile, &observations, &memo));
        unmet.extend(other_commits(args, &origin, &run.artifact_ref).await?);
        let (id, unmet) = (&run.run_id, unmet.join(", "));
        require!(
            unmet.is_empty(),
            "run {id} was begun without {unmet}; start a new run for that"
        );

        delivery.keep_the_key_from(
            &inputs
                .profile
                .environment(&isolation::environment(system, &memo.variables)),
        )?;
        memo.wishes = delivery.wishes_after(system, &memo.wishes)?;
        memo.timeout_ms = flags.timeout_ms().unwrap_or(memo.timeout_ms);
        memo.reviewer = AgentChoice::from_flags(args, &REVIEWER, &REVIEWER_COMMAND)?.or(memo.reviewer);
        memo.reviewer_variables
            .extend(crate::cli::flags::agents::extra_variables(args, &REVIEWER_ENV)?);
        let needs_a_reviewer = run.status == RunState::SmokePassed;
        require!(
            memo.reviewer.is_some() || !needs_a_reviewer,
            "{RESUME} needs {REVIEWER} or {REVIEWER_COMMAND}"
        );
        let reviewer = memo
            .reviewer
            .clone()
            .map(|choice| Agent::find(system, choice))
            .transpose()?;
        let change =
            CommitChange::gather(system, &origin, &run.workdir, &run.artifact_ref, &memo, &inputs.profile).await?;
        let progress = ProgressLine::new(system);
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
            was_dirty: false,
        })
    }
}

fn locate(system: &System<'_>, run: &str, args: &Args) -> Result<AbsPath> {
    let named = system.resolve(run)?;
    let is_a_path = system.exists(&named) || run.contains('/');
    Ok(if is_a_path {
        named
    } else {
        state_root(system, args)?.join(RUNS).join(run)
    })
}

fn other_inputs(system: &System<'_>, args: &Args, flags: &Config, inputs: &Inputs) -> Result<Vec<String>> {
    let Inputs { contract, profile } = inputs;
    let mut unmet = flags.unmet_by(profile);
    let is_required = |text: &str| contract.acceptance.iter().any(|item| *item.requirement == *text);
    unmet.extend(
        args.all(&REQUIRE)
            .filter(|text| !is_required(text))
            .map(|text| format!("the requirement `{text}`")),
    );
    for (flag, frozen) in [(CONTRACT, contract.json()), (PROFILE, profile.json())] {
        let given: Option<Value> = args.get(&flag).map(|name| system.input_object(name)).transpose()?;
        unmet.extend(given.filter(|given| given != frozen).map(|_| format!("that {flag}")));
    }
    Ok(unmet)
}

/// A variable's value may be a secret, so it is not repeated.
fn other_preparations(
    args: &Args,
    flags: &Config,
    profile: &Profile,
    done: &Observations,
    memo: &ResumeState,
) -> Vec<String> {
    let skipped = flags
        .setup
        .iter()
        .filter(|command| done.setup.iter().all(|ran| ran.argv != command.words()));
    let mut unmet: Vec<_> = skipped.map(|command| format!("the set-up `{command}`")).collect();
    for Variable { name, value } in &flags.env {
        match value {
            Some(value) if !memo.variables.contains(&(name.clone(), value.clone())) => {
                unmet.push(format!("that value of {name}"));
            }
            // A profile that is given has its own list of variables, on the first command line too.
            None if !profile.passes_on(name) && !args.has(&PROFILE) => unmet.push(format!("the variable {name}")),
            _ => {}
        }
    }
    unmet.extend((args.has(&EXPECT_FAIL_ON_BASE) && done.on_base.is_empty()).then(|| EXPECT_FAIL_ON_BASE.to_string()));
    unmet
}

async fn other_commits(args: &Args, origin: &Git<'_>, artifact: &ArtifactRef) -> Result<Vec<String>> {
    let (
        ArtifactRef {
            artifact_sha: commit,
            base_sha: base,
            ..
        },
        mut unmet,
    ) = (artifact, Vec::new());
    if let Some(revision) = args.get(&COMMIT)
        && origin.commit(revision).await? != *commit
    {
        unmet.push(format!("the commit {revision}"));
    }
    if let Some(revision) = args.get(&BASE)
        && origin.fork_point(&origin.commit(revision).await?, commit).await? != *base
    {
        unmet.push(format!("the base {revision}"));
    }
    Ok(unmet)
}
