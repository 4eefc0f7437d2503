//! From flags and `agentkit.toml` to a plan. Whatever is wrong with them is refused here, before anything runs.

use std::str::FromStr;

use agentkit_core::base::error::Invalid;
use agentkit_core::base::field::{AtLeast, NonBlank};
use agentkit_core::base::json::Value;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::redact::Redactor;
use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::protocol::contract::Contract;
use agentkit_core::protocol::inputs::Inputs;
use agentkit_core::protocol::profile::PathRule;
use agentkit_core::protocol::scaffold;
use agentkit_core::verify::config::{self, Config};
use agentkit_core::{invalid, require};

use super::delivery::OutputOptions;
use super::flags::*;
use crate::cli::commands::proof::repository;
use crate::cli::commands::verify::flags::state_root;
use crate::cli::{Args, Flag};
use crate::failure::{Result, fail};
use crate::installation::{self, VERIFY_SKILL};
use crate::platform::git::Git;
use crate::platform::system::System;
use crate::services::agent::{Agent, AgentChoice};
use crate::services::checkout::{ResumeState, isolation};
use crate::services::checks;

pub struct RunPlan<'a> {
    pub origin: Git<'a>,
    pub commit: ObjectId,
    pub base: ObjectId,
    pub state_root: AbsPath,
    pub config: Config,
    pub allowed: Vec<PathRule>,
    /// Unless the profile was given, its executables are stand-ins until set-up has run.
    pub inputs: Inputs,
    pub has_own_contract: bool,
    pub has_own_profile: bool,
    pub is_network_isolated: bool,
    pub expects_failure_on_base: bool,
    pub memo: ResumeState,
    pub reviewer: Option<Agent>,
}

impl<'a> RunPlan<'a> {
    /// `contract` takes the place of `--contract`.
    pub async fn from_flags(
        system: &'a System<'a>,
        args: &Args,
        contract: Option<Value>,
        delivery: &OutputOptions,
    ) -> Result<Self> {
        let origin = repository(system, args).await?;
        let commit = origin.commit(args.get(&COMMIT).unwrap_or("HEAD")).await?;
        let base = origin
            .fork_point(&origin.target_commit(args.get(&BASE)).await?, &commit)
            .await?;
        let worktrees = origin.worktrees().await?;
        let state_root = state_root_outside(system, args, &worktrees)?;
        let (config, allowed) = (
            origin.config(&base).await?.with(config_in_flags(args)?),
            every(args, &ALLOW)?,
        );
        let memo = ResumeState {
            variables: config.values(),
            timeout_ms: config.timeout_ms().unwrap_or(Config::DEFAULT_TIMEOUT_MS),
            reviewer: AgentChoice::from_flags(args, &REVIEWER, &REVIEWER_COMMAND)?
                .or(config.reviewer.map(AgentChoice::Named)),
            reviewer_variables: crate::cli::flags::agents::extra_variables(args, &REVIEWER_ENV)?,
            worktrees,
            boot: system.boot_id().await,
            last_seen: None,
            is_under_review: false,
            wishes: delivery.wishes(),
        };

        let given = |flag| args.get(flag).map(|name| system.input_object(name)).transpose();
        let (contract, profile) = (
            contract.map_or_else(|| given(&CONTRACT), |it| Ok(Some(it)))?,
            given(&PROFILE)?,
        );
        let (has_own_contract, has_own_profile) = (contract.is_some(), profile.is_some());
        refuse_overlaps(args, has_own_contract)?;
        let contract = contract.map_or_else(|| contract_from_flags(system, args, &origin.dir), Ok)?;
        let profile = match profile {
            Some(profile) => profile,
            None => {
                let contract = Contract::parse(contract.clone()).map_err(|problem| problem.within("contract"))?;
                profile_for(system, &config, &allowed, &memo, &contract, &|_| Ok("/bin/sh".into()))?
            }
        };
        let is_network_isolated = args.has(&NETWORK_ISOLATED);
        let inputs = examine(system, is_network_isolated, &contract, &profile)?;
        let environment = isolation::environment(system, &memo.variables);
        let passed = inputs.profile.environment(&environment);
        delivery.keep_the_key_from(&passed)?;
        refuse_secrets(
            args,
            &contract,
            &profile,
            &Redactor::for_environment(&environment).with_passed(&passed),
        )?;
        Ok(Self {
            reviewer: memo
                .reviewer
                .clone()
                .map(|choice| Agent::find(system, choice))
                .transpose()?,
            expects_failure_on_base: args.has(&EXPECT_FAIL_ON_BASE),
            origin,
            commit,
            base,
            state_root,
            config,
            allowed,
            inputs,
            has_own_contract,
            has_own_profile,
            is_network_isolated,
            memo,
        })
    }

    /// The inputs, with each check's program where `locate` finds it.
    pub fn settled(&self, system: &System<'_>, locate: &dyn Fn(&str) -> Result<String>) -> Result<Inputs> {
        if self.has_own_profile {
            return Ok(self.inputs.clone());
        }
        let profile = profile_for(
            system,
            &self.config,
            &self.allowed,
            &self.memo,
            &self.inputs.contract,
            locate,
        )?;
        examine(system, self.is_network_isolated, self.inputs.contract.json(), &profile)
    }
}

/// What the flags say of all that `agentkit.toml` can hold.
pub fn config_in_flags(args: &Args) -> Result<Config> {
    let at_least_one = |seconds| AtLeast::new(seconds).ok_or_else(|| invalid!("{TIMEOUT} must be at least 1 second"));
    Ok(Config {
        checks: every(args, &CHECK)?,
        setup: every(args, &SETUP)?,
        env: every(args, &ENV)?,
        protect: every(args, &PROTECT)?,
        timeout: args.number(&TIMEOUT)?.map(at_least_one).transpose()?,
        reviewer: args.has(&REVIEWER).then(|| args.choice(&REVIEWER)).transpose()?,
    })
}

/// Refuses one in which the work under test could reach the run.
fn state_root_outside(system: &System<'_>, args: &Args, worktrees: &[AbsPath]) -> Result<AbsPath> {
    let state_root = state_root(system, args)?;
    let real_root = system.real_path_so_far(&state_root);
    if let Some(worktree) = worktrees.iter().find(|worktree| real_root.below(worktree).is_some()) {
        fail!(
            InvalidInput,
            "the state root {state_root} is inside {worktree}; choose another {STATE_ROOT}"
        );
    }
    Ok(state_root)
}

fn every<T: FromStr<Err = Invalid>>(args: &Args, flag: &Flag) -> Result<Vec<T>, Invalid> {
    args.all(flag)
        .map(|text| text.parse().map_err(|problem| invalid!("{flag} {problem}")))
        .collect()
}

/// A flag that would be ignored could be believed to have been met.
fn refuse_overlaps(args: &Args, has_own_contract: bool) -> Result<()> {
    require!(
        !(has_own_contract && args.has(&REQUIRE)),
        "the contract has the acceptance items, so leave out {REQUIRE}"
    );
    for flag in [CHECK, PROTECT, ALLOW] {
        require!(
            !(args.has(&PROFILE) && args.has(&flag)),
            "{PROFILE} takes the place of {flag}; give only one of them"
        );
    }
    Ok(())
}

/// Digests bind what these flags give, so a proof must hold it is.
fn refuse_secrets(args: &Args, contract: &Value, profile: &Value, redactor: &Redactor) -> Result<()> {
    let refuse = |flag: &Flag, text: &str| match redactor.sure_secret(text) {
        Some(secret) => Err(invalid!(
            "{flag} holds {secret}, which the proof would show; leave it out, and give it to commands by {ENV} NAME"
        )),
        None => Ok(()),
    };
    for flag in [CHECK, SETUP, REQUIRE] {
        args.all(&flag).try_for_each(|text| refuse(&flag, text))?;
    }
    for (flag, document) in [(CONTRACT, contract), (PROFILE, profile)] {
        if args.has(&flag) {
            refuse(&flag, &document.to_string())?;
        }
    }
    Ok(())
}

fn contract_from_flags(system: &System<'_>, args: &Args, repository: &AbsPath) -> Result<Value> {
    let requirements: Vec<NonBlank> = every(args, &REQUIRE)?;
    let requirements: Vec<_> = requirements.iter().map(|text| &**text).collect();
    require!(
        !requirements.is_empty(),
        "say what the reviewer is to hold the change to, as in {REQUIRE} 'Coupons lower the total'"
    );
    let skill = installation::skill(VERIFY_SKILL);
    Ok(scaffold::contract_for(
        &system.new_id(),
        repository,
        &skill,
        &requirements.join("; "),
        ".",
        &requirements,
    ))
}

fn profile_for(
    system: &System<'_>,
    config: &Config,
    allowed: &[PathRule],
    memo: &ResumeState,
    contract: &Contract,
    locate: &dyn Fn(&str) -> Result<String>,
) -> Result<Value> {
    if config.checks.is_empty() {
        let file = config::FILE;
        fail!(
            InvalidInput,
            "no check is guessed; give one, as in {CHECK} 'npm test', or list it in the base's {file}"
        );
    }
    let variables = isolation::usual_variables(system, &memo.worktrees);
    Ok(scaffold::profile_for(
        &system.new_id(),
        config.recipe(contract, allowed, variables, locate)?,
    ))
}

fn examine(system: &System<'_>, is_network_isolated: bool, contract: &Value, profile: &Value) -> Result<Inputs> {
    let inputs = checks::examine_inputs(system, VERIFY_SKILL, is_network_isolated, Some(contract), Some(profile));
    Ok(inputs.map_err(Invalid::all)?)
}
