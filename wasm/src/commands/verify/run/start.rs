//! From a plan to a job, and from a stored run back to one.

use agentkit_core::artifact::{ArtifactRef, ObjectFormat};
use agentkit_core::change::{self, passing_on_base};
use agentkit_core::config::Config;
use agentkit_core::digest::Digest;
use agentkit_core::inputs::Inputs;
use agentkit_core::json::{self, Value};
use agentkit_core::proof::{DIFF_FILE, OBSERVATIONS_FILE, Observations};
use agentkit_core::review::Assurance;
use agentkit_core::run::{OwnCheckout, Run, Status};
use agentkit_core::{invalid, require};

use super::flags::*;
use super::job::{Change, Job};
use super::plan::{self, Plan};
use super::progress::Progress;
use super::setup::Workshop;
use crate::agent::Agent;
use crate::checkout::isolation::Isolation;
use crate::checkout::{self, CHECKOUTS, Checkout, Memo};
use crate::cli::Args;
use crate::commands::verify::session::RUNS;
use crate::commands::verify::start::{self, Placement};
use crate::failure::{Code, Result, fail};
use crate::git::{Entry, Gate, Git};
use crate::installation;
use crate::store::Writer;
use crate::system::System;

impl<'a> Job<'a> {
    /// Makes the checkout, sets it up and begins the run. A failure leaves nothing behind.
    pub async fn start(system: &'a System<'a>, plan: Plan<'a>) -> Result<Self> {
        let (progress, run_id) = (Progress::new(system), system.new_id());
        let status = plan.origin.ask(&["status", "--porcelain", "--no-renames"])?;
        progress.step("checking out", &plan.commit);
        let checkout = Checkout::create(system, &plan.state_root.join(CHECKOUTS).join(&run_id)).await?;
        let tree = checkout.tree();
        let isolation = Isolation { system, memo: &plan.memo, tree: &tree };
        plan.inputs.profile.l0_checks.iter().try_for_each(|check| isolation.admit_arguments(&check.argv))?;
        let entries = checkout::fill(system, &plan.origin, &plan.commit, &tree).await?;
        let was_dirty = status.reply().await?.is_ok_and(|changes| !changes.is_empty());

        let format = ObjectFormat::of(&plan.commit);
        let mut artifact =
            ArtifactRef::caller_supplied("unknown".parse()?, format, plan.base.clone(), plan.commit.clone());
        let own = OwnCheckout { origin: plan.origin.dir.clone(), untracked: Default::default() };
        let mut gate = Gate::pass_in(system, &tree, &artifact, None, Some(own)).await?;
        artifact.repository_id = gate.repository_identity.parse()?;
        // Before set-up, since a protected file may be what set-up runs.
        gate.guard(&plan.inputs.profile, &plan.base).await.map_err(|mut failure| {
            failure.message = failure.message.replace("list them in allowed_validation_changes", "give --allow PATH");
            failure
        })?;
        let change = Change::gather(system, &plan.origin, &tree, &artifact, &plan.memo).await?;
        let scope = plan.has_own_contract.then_some(&plan.inputs.contract.scope);
        let mut observations =
            Observations { notices: change::notices(&change.files, scope), ..Observations::default() };

        let mut workshop = Workshop { system, plan: &plan, checkout: &checkout, progress: &progress, logs: Vec::new() };
        observations.setup = workshop.set_up(&tree).await?;
        if !observations.setup.is_empty() {
            gate.pass_again().await.map_err(|failure| failure.within("after the set-up"))?;
        }
        let inputs = settle(&plan, &isolation, &entries).await?;
        if plan.expects_failure_on_base {
            observations.on_base = workshop.try_on_base(&change.files).await?;
            observations.notices.extend(passing_on_base(&plan.inputs.profile, &observations.on_base, &change.files));
        }
        let logs = workshop.logs;
        for executed in observations.setup.iter_mut().chain(&mut observations.on_base) {
            executed.argv.iter_mut().for_each(|word| *word = change.scrubber.text(word));
        }

        let diff = change.scrubber.text(&change.diff);
        observations.diff = Some(Digest::of_bytes(diff.as_bytes()));
        let observed = [(DIFF_FILE.to_owned(), diff), (OBSERVATIONS_FILE.to_owned(), json::pretty(&observations))];

        checkout.remember(&plan.memo)?;
        let placement = Placement {
            workdir: tree,
            checkout: gate.checkout,
            state_root: plan.state_root,
            may_keep_state_in_workdir: false,
            run_id,
            assurance: if plan.reviewer.is_some() { Assurance::HostReported } else { Assurance::UserRelayed },
            network: plan.is_network_isolated.into(),
            files: logs.into_iter().chain(observed).collect(),
        };
        let (dir, _) = start::begin(system, &inputs, artifact, placement).await?;
        let writer = Writer::open(system, &dir, 0).await?;
        let (memo, reviewer) = (plan.memo, plan.reviewer);
        Ok(Self { system, writer, checkout, memo, reviewer, inputs, change, observations, progress, was_dirty })
    }

    /// `run` is a run's folder, or its id.
    pub async fn resume(system: &'a System<'a>, run: &str, args: &Args) -> Result<Self> {
        let named = system.resolve(run)?;
        let is_a_path = system.exists(&named) || run.contains('/');
        let dir = if is_a_path { named } else { start::state_root(system, args)?.join(RUNS).join(run) };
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
        let (origin, flags) = (Git::new(system, own.origin.clone()), plan::with_flags(Config::default(), args)?);
        expect_the_same_run(system, args, &flags, &origin, run, &inputs, &observations).await?;

        let checkout = Checkout::open(system, &run.workdir.join("..")).await?;
        let mut memo = Memo::beside(system, &run.workdir).await?;
        memo.timeout_ms = plan::timeout_ms(&flags).unwrap_or(memo.timeout_ms);
        memo.reviewer = plan::reviewer(args, &flags)?.or(memo.reviewer);
        let needs_a_reviewer = run.status == Status::SmokePassed;
        require!(memo.reviewer.is_some() || !needs_a_reviewer, "{RESUME} needs {REVIEWER} or {REVIEWER_COMMAND}");
        let reviewer = memo.reviewer.clone().map(|choice| Agent::find(system, choice)).transpose()?;
        let change = Change::gather(system, &origin, &run.workdir, &run.artifact_ref, &memo).await?;
        let progress = Progress::new(system);
        Ok(Self { system, writer, checkout, memo, reviewer, inputs, change, observations, progress, was_dirty: false })
    }
}

/// Looks up the checks' programs, now that set-up has run, and refuses those that would test the user's tree.
async fn settle(plan: &Plan<'_>, isolation: &Isolation<'_>, entries: &[Entry]) -> Result<Inputs> {
    let surroundings = isolation.surroundings(&plan.inputs.profile);
    let system = isolation.system;
    let locate = |name: &str| {
        if let Some(path) = isolation.find(name, &surroundings) {
            return Ok(path.to_string());
        }
        let for_the_user = system.find_program(name, system.variable("PATH").unwrap_or_default(), &plan.origin.dir);
        for_the_user.map_or(Ok(()), |path| isolation.admit(&path))?;
        let hint = "name it by its path, or install it with --setup";
        Err(Code::InvalidInput
            .because(format_args!("found no program `{name}` for a check, on PATH or in the checkout; {hint}")))
    };
    let inputs = plan.settled(system, &locate)?;
    let has_python = entries.iter().any(|entry| entry.path.ends_with(".py"));
    for executable in inputs.profile.runtime.executable_paths.values() {
        isolation.admit(executable)?;
        if has_python {
            isolation.admit_python(executable, &surroundings).await?;
        }
    }
    Ok(inputs)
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
