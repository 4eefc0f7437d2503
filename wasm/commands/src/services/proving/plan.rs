//! From a request and `agentkit.toml` to a plan. Whatever is wrong with them is refused here, before anything runs.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::json::Value;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::redact::Redactor;
use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::protocol::contract::Contract;
use agentkit_core::protocol::inputs::Inputs;
use agentkit_core::protocol::scaffold;
use agentkit_core::require;
use agentkit_core::verify::commands::{ChosenCommands, CommandSources};
use agentkit_core::verify::config::{self, Config};
use agentkit_core::verify::detect::Project;
use agentkit_core::verify::sandbox::SandboxChoice;

use super::request::read_document;
use super::{ProofOptions, ProvingRequest, Purpose, confining};
use crate::failure::{Result, fail};
use crate::installation::{self, VERIFY_SKILL};
use crate::platform::git::Git;
use crate::platform::system::System;
use crate::services::agent::{Agent, AgentChoice};
use crate::services::checkout::{self, Checkout, ResumeState};
use crate::services::testing::{Progress, Revision, TreeRunner, program_finder};
use crate::services::verification::session;
use crate::services::{checks, proofs, state_root};

/// Stands for each check's program until set-up has run, since set-up may be what installs it.
const PLACEHOLDER_PROGRAM: &str = "/bin/sh";

/// Finds the path of the program that a check names.
pub(super) type LocateProgram<'a> = &'a dyn Fn(&str) -> Result<String>;

/// What a check requires of a change, in place of a caller's requirements.
const CHECKS_PASS: &str = "The checks pass";

/// The change that a run is about, and where its state goes.
pub struct RunSubject<'a> {
    /// The user's repository.
    pub origin: Git<'a>,
    /// The real paths of all its worktrees.
    pub worktrees: Vec<AbsPath>,
    pub state_root: AbsPath,
    pub commit: ObjectId,
    /// Where the commit left the branch that it is to be merged into.
    pub base: ObjectId,
}

/// A run that has been found fit to begin. Nothing has been made or started for it yet.
pub struct RunPlan<'a> {
    pub(super) request: &'a ProvingRequest,
    /// The user's repository.
    pub origin: Git<'a>,
    pub revision: Revision,
    /// Where the commit left the branch that it is to be merged into.
    pub base: Revision,
    pub(super) state_root: AbsPath,
    /// The settings, and why each command was chosen.
    pub commands: ChosenCommands,
    /// The contract and the profile. Unless the profile was given, its programs are placeholders.
    pub inputs: Inputs,
    /// Whether the contract was given, and not made of the requirements.
    pub(super) is_contract_given: bool,
    pub state: ResumeState,
    pub(super) reviewer: Option<Agent>,
    pub sandbox_choice: SandboxChoice,
}

impl<'a> RunPlan<'a> {
    /// Plans a run for the request's commit. A `contract` takes the place of the request's file.
    pub async fn new(
        system: &'a System<'a>,
        request: &'a ProvingRequest,
        contract: Option<Value>,
        options: &ProofOptions,
    ) -> Result<Self> {
        let origin = proofs::repository(system, request.workdir.as_deref()).await?;
        let commit = origin.commit(request.commit.as_deref().unwrap_or("HEAD")).await?;
        let target = origin.target_commit(request.base.as_deref()).await?;
        let base = origin.fork_point(&target, &commit).await?;

        let worktrees = origin.worktrees().await?;
        let subject = RunSubject {
            state_root: state_root_outside(system, request, &worktrees)?,
            origin,
            worktrees,
            commit,
            base,
        };
        Self::for_subject(system, request, subject, contract, options).await
    }

    /// Like [`Self::new`], for a change that the caller has found.
    pub async fn for_subject(
        system: &'a System<'a>,
        request: &'a ProvingRequest,
        subject: RunSubject<'a>,
        contract: Option<Value>,
        options: &ProofOptions,
    ) -> Result<Self> {
        let RunSubject {
            origin,
            worktrees,
            state_root,
            ..
        } = subject;
        let [revision, base] = Revision::load(&origin, [&subject.commit, &subject.base]).await?;
        let commands = choose_commands(system, request, &origin, &worktrees, [&revision, &base]).await?;
        let config = &commands.config;
        let state = ResumeState {
            variables: config.values(),
            timeout_ms: config.timeout_ms().unwrap_or(Config::DEFAULT_TIMEOUT_MS),
            reviewer: request
                .reviewer
                .choice
                .clone()
                .or(config.reviewer.map(AgentChoice::Named)),
            reviewer_variables: request.reviewer.extra_variables.clone(),
            worktrees,
            sandbox: None,
            boot: system.boot_id().await,
            last_seen: None,
            is_under_review: false,
            is_profile_given: request.profile_file.is_some(),
            are_experiments_due: true,
            replaced_checks: commands.replaced_checks.clone(),
            proof: options.to_saved(),
        };

        let given_contract = match contract {
            Some(contract) => Some(contract),
            None => read_document(system, request.contract_file.as_deref())?,
        };
        let given_profile = read_document(system, request.profile_file.as_deref())?;
        let is_contract_given = given_contract.is_some();
        refuse_overlaps(request, is_contract_given)?;

        let contract = match given_contract {
            Some(contract) => contract,
            None => make_contract(system, request, &origin.dir)?,
        };
        let profile = match given_profile {
            Some(profile) => profile,
            None => {
                let contract = Contract::parse(contract.clone()).map_err(|problem| problem.within("contract"))?;
                let placeholder = |_: &str| Ok(PLACEHOLDER_PROGRAM.to_owned());
                make_profile(system, request, config, &state, &contract, &placeholder)?
            }
        };
        let inputs = examine(system, &contract, &profile)?;

        let environment = state.environment(system);
        let passed = inputs.profile.environment(&environment);
        options.keep_the_key_from(&passed)?;
        let redactor = Redactor::for_environment(&environment).with_passed(&passed);
        refuse_secrets(request, &contract, &profile, &redactor)?;

        let plan = Self {
            reviewer: find_reviewer(system, &state)?,
            sandbox_choice: confining::choice(system, request)?,
            request,
            origin,
            revision,
            base,
            state_root,
            commands,
            inputs,
            is_contract_given,
            state,
        };
        plan.expect_enforceable(system).await?;
        Ok(plan)
    }

    /// What runs its commands in the trees of `checkout`.
    pub fn runner<'r>(
        &'r self,
        system: &'r System<'r>,
        checkout: &'r Checkout<'r>,
        progress: &'r dyn Progress,
    ) -> TreeRunner<'r> {
        TreeRunner {
            system,
            origin: &self.origin,
            checkout,
            state: &self.state,
            profile: &self.inputs.profile,
            setup: &self.commands.config.setup,
            progress,
            check_limit: None,
        }
    }

    /// The inputs, with each check's program where `locate` finds it.
    pub(super) fn inputs_with_programs(&self, system: &System<'_>, locate: LocateProgram<'_>) -> Result<Inputs> {
        if self.state.is_profile_given {
            return Ok(self.inputs.clone());
        }
        let contract = &self.inputs.contract;
        let profile = make_profile(
            system,
            self.request,
            &self.commands.config,
            &self.state,
            contract,
            locate,
        )?;
        examine(system, contract.json(), &profile)
    }
}

/// The set-up and the checks, from the request, from `agentkit.toml` or from the project's own files.
async fn choose_commands(
    system: &System<'_>,
    request: &ProvingRequest,
    origin: &Git<'_>,
    worktrees: &[AbsPath],
    [revision, base]: [&Revision; 2],
) -> Result<ChosenCommands> {
    let base_config = base.config(origin).await?;
    if request.profile_file.is_some() {
        let config = base_config.unwrap_or_default().with(request.config());
        return Ok(ChosenCommands::of_config(config));
    }

    let has_program = &program_finder(system, worktrees);
    let sources = CommandSources {
        given: request.config(),
        base_config,
        project: &Project {
            files: &revision.files,
            has_program,
        },
        base_project: &Project {
            files: &base.files,
            has_program,
        },
    };
    match request.purpose {
        Purpose::Proof => Ok(sources.for_a_proof()?),
        Purpose::Check if sources.has_checks_in_the_base() => Ok(sources.for_a_check(None)?),
        Purpose::Check => {
            let path = origin.dir.join(config::FILE);
            let working_config = revision.has(config::FILE).then(|| system.input(&path, Config::parse));
            Ok(sources.for_a_check(working_config.transpose()?)?)
        }
    }
}

/// Finds the program of the run's reviewer, if it has one.
pub(super) fn find_reviewer(system: &System<'_>, state: &ResumeState) -> Result<Option<Agent>> {
    match &state.reviewer {
        Some(choice) => Ok(Some(Agent::find(system, choice.clone())?)),
        None => Ok(None),
    }
}

/// The request's state root. Refuses one that cannot be written, or in which the work under test could reach the run.
pub fn state_root_outside(system: &System<'_>, request: &ProvingRequest, worktrees: &[AbsPath]) -> Result<AbsPath> {
    let state_root = session::state_root(system, request.state_root.as_deref())?;
    let real_root = system.real_path_so_far(&state_root);
    if let Some(worktree) = worktrees.iter().find(|worktree| real_root.below(worktree).is_some()) {
        fail!(
            InvalidInput,
            "the state root {state_root} is inside {worktree}",
            hint = "choose another --state-root"
        );
    }
    if let (nearest, false) = state_root::nearest_existing(system, &state_root) {
        fail!(
            RuntimeError,
            "cannot keep the run in {state_root}, since {nearest} is no folder that you can write in",
            hint =
                "inside an agent's sandbox, such as Codex's, run agentkit outside that. Or choose another --state-root"
        );
    }
    Ok(state_root)
}

/// Refuses what a given contract or profile would override, since it could be believed to have been met.
fn refuse_overlaps(request: &ProvingRequest, is_contract_given: bool) -> Result<()> {
    if is_contract_given && !request.requirements.is_empty() {
        fail!(
            InvalidInput,
            "the contract has the acceptance items, so leave out --require"
        );
    }
    if request.profile_file.is_none() {
        return Ok(());
    }
    for (option, is_unused) in [
        ("--check", request.checks.is_empty()),
        ("--protect", request.protected.is_empty()),
        ("--allow", request.allowed.is_empty()),
    ] {
        require!(
            is_unused,
            "--profile takes the place of {option}",
            hint = "give only one of them"
        );
    }
    Ok(())
}

/// Refuses a secret in a text that digests bind, since a proof must hold such a text as it is.
fn refuse_secrets(request: &ProvingRequest, contract: &Value, profile: &Value, redactor: &Redactor) -> Result<()> {
    let refuse = |option: &str, text: &str| -> Result<()> {
        if let Some(secret) = redactor.sure_secret(text) {
            fail!(
                InvalidInput,
                "{option} holds {secret}, which a proof or a report would show",
                hint = "leave it out, and give it to commands by --env NAME"
            );
        }
        Ok(())
    };

    for check in &request.checks {
        refuse("--check", &check.text)?;
    }
    for command in &request.setup {
        refuse("--setup", &command.text)?;
    }
    for requirement in &request.requirements {
        refuse("--require", requirement)?;
    }
    if request.contract_file.is_some() {
        refuse("--contract", &contract.to_string())?;
    }
    if request.profile_file.is_some() {
        refuse("--profile", &profile.to_string())?;
    }
    Ok(())
}

/// A sealed contract whose acceptance items are the request's requirements.
fn make_contract(system: &System<'_>, request: &ProvingRequest, repository: &AbsPath) -> Result<Value> {
    let requirements = match request.purpose {
        Purpose::Proof => request.requirement_texts(),
        Purpose::Check => vec![CHECKS_PASS],
    };
    require!(
        !requirements.is_empty(),
        "say what the reviewer is to hold the change to, as in --require 'Coupons lower the total'"
    );

    let id = system.new_id();
    let skill = installation::skill(VERIFY_SKILL);
    let objective = requirements.join("; ");
    Ok(scaffold::contract_for(
        &id,
        repository,
        &skill,
        &objective,
        ".",
        &requirements,
    ))
}

/// A sealed profile with the checks of `config`, which has every item of `contract` reviewed.
fn make_profile(
    system: &System<'_>,
    request: &ProvingRequest,
    config: &Config,
    state: &ResumeState,
    contract: &Contract,
    locate: LocateProgram<'_>,
) -> Result<Value> {
    let usual_variables = checkout::usual_variables(system, &state.worktrees);
    let id = system.new_id();
    let recipe = config.recipe(contract, &request.allowed, usual_variables, locate)?;
    Ok(scaffold::profile_for(&id, recipe))
}

fn examine(system: &System<'_>, contract: &Value, profile: &Value) -> Result<Inputs> {
    // The sandbox denies the network if the profile asks for that, and a plan with no sandbox is refused.
    let is_isolated = true;
    let inputs = checks::examine_inputs(system, VERIFY_SKILL, is_isolated, Some(contract), Some(profile));
    Ok(inputs.map_err(Invalid::all)?)
}
