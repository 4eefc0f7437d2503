//! From a stored run back to a job.

use agentkit_core::artifact::ArtifactRef;
use agentkit_core::config::Config;
use agentkit_core::inputs::Inputs;
use agentkit_core::json::Value;
use agentkit_core::path::AbsPath;
use agentkit_core::proof::{OBSERVATIONS_FILE, Observations};
use agentkit_core::run::{Run, Status};
use agentkit_core::{invalid, require};

use super::change::Change;
use super::flags::*;
use super::job::Job;
use super::plan;
use super::progress::Progress;
use crate::agent::{Agent, Choice};
use crate::checkout::{Checkout, Memo};
use crate::cli::Args;
use crate::commands::verify::session::RUNS;
use crate::commands::verify::start::state_root;
use crate::failure::{Result, fail};
use crate::git::Git;
use crate::installation;
use crate::store::Writer;
use crate::system::System;

impl<'a> Job<'a> {
    /// `run` is a run's folder, or its id.
    pub async fn resume(system: &'a System<'a>, run: &str, args: &Args) -> Result<Self> {
        let dir = locate(system, run, args)?;
        let writer = Writer::<Run>::open(system, &dir, 0).await?;
        let run = writer.state();
        if run.is_over() {
            run.expect(Status::SmokePassed)?;
        }
        let own = run
            .checkout
            .as_ref()
            .ok_or_else(|| invalid!("`verify run` did not begin {dir}, so it cannot resume it"))?;
        installation::expect_installed(&run.skill_provenance)?;
        let (inputs, observations) = (run.inputs(&writer.folder)?, Observations::stored_in(&writer.folder)?);
        if observations.diff.is_none() {
            fail!(StalePrecondition, "{dir} lacks its {OBSERVATIONS_FILE}, so its notices are lost; start a new run");
        }
        let (origin, flags) = (Git::new(system, own.origin.clone()), plan::config_in_flags(args)?);
        expect_the_same_run(system, args, &flags, &origin, run, &inputs, &observations).await?;

        let checkout = Checkout::open(system, &run.workdir.join("..")).await?;
        let mut memo = Memo::beside(system, &run.workdir).await?;
        memo.timeout_ms = flags.timeout_ms().unwrap_or(memo.timeout_ms);
        memo.reviewer = Choice::from_flags(args, &REVIEWER, &REVIEWER_COMMAND)?.or(memo.reviewer);
        let needs_a_reviewer = run.status == Status::SmokePassed;
        require!(memo.reviewer.is_some() || !needs_a_reviewer, "{RESUME} needs {REVIEWER} or {REVIEWER_COMMAND}");
        let reviewer = memo.reviewer.clone().map(|choice| Agent::find(system, choice)).transpose()?;
        let change = Change::gather(system, &origin, &run.workdir, &run.artifact_ref, &memo).await?;
        let progress = Progress::new(system);
        Ok(Self { system, writer, checkout, memo, reviewer, inputs, change, observations, progress, was_dirty: false })
    }
}

fn locate(system: &System<'_>, run: &str, args: &Args) -> Result<AbsPath> {
    let named = system.resolve(run)?;
    let is_a_path = system.exists(&named) || run.contains('/');
    Ok(if is_a_path { named } else { state_root(system, args)?.join(RUNS).join(run) })
}

/// The first command line may be given again with `--resume`, but must not seem to ask for more than the run does.
async fn expect_the_same_run(
    system: &System<'_>,
    args: &Args,
    flags: &Config,
    origin: &Git<'_>,
    run: &Run,
    Inputs { contract, profile }: &Inputs,
    observations: &Observations,
) -> Result<()> {
    let mut unmet = flags.unmet_by(profile);
    unmet.extend(
        (args.has(&EXPECT_FAIL_ON_BASE) && observations.on_base.is_empty()).then(|| EXPECT_FAIL_ON_BASE.to_string()),
    );
    let is_required = |text: &str| contract.acceptance.iter().any(|item| *item.requirement == *text);
    unmet.extend(args.all(&REQUIRE).filter(|text| !is_required(text)).map(|text| format!("the requirement `{text}`")));
    for (flag, frozen) in [(CONTRACT, contract.json()), (PROFILE, profile.json())] {
        let given: Option<Value> = args.get(&flag).map(|name| system.input_object(name)).transpose()?;
        unmet.extend(given.filter(|given| given != frozen).map(|_| format!("that {flag}")));
    }
    let ArtifactRef { artifact_sha: commit, base_sha: base, .. } = &run.artifact_ref;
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
    require!(unmet.is_empty(), "run {} was begun without {}; start a new run for that", run.run_id, unmet.join(", "));
    Ok(())
}
