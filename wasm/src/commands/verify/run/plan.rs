//! From flags and `agentkit.toml` to a plan. Whatever is wrong with them is refused here, before anything runs.

use std::str::FromStr;

use agentkit_core::artifact::ObjectId;
use agentkit_core::config::{self, CommandLine, Config};
use agentkit_core::contract::Contract;
use agentkit_core::field::{AtLeast, NonBlank};
use agentkit_core::inputs::Inputs;
use agentkit_core::invalid::Invalid;
use agentkit_core::json::Value;
use agentkit_core::path::AbsPath;
use agentkit_core::profile::PathRule;
use agentkit_core::proof::Key;
use agentkit_core::scaffold::{self, Recipe};
use agentkit_core::{invalid, require};

use super::flags::*;
use crate::agent::{Agent, Choice};
use crate::checkout::{Memo, isolation};
use crate::checks;
use crate::cli::{Args, Flag};
use crate::commands::proof::{self, Audits};
use crate::commands::verify::start::state_root;
use crate::failure::{Result, fail};
use crate::git::Git;
use crate::installation::{self, VERIFY_SKILL};
use crate::system::System;

const DEFAULT_TIMEOUT_MS: u64 = 1_800_000;

pub struct Plan<'a> {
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
    pub memo: Memo,
    pub reviewer: Option<Agent>,
}

/// What becomes of a result. None of it is stored, so the reviewer cannot come across it.
pub struct Delivery {
    pub key: Option<Key>,
    /// Its path, as it was given and as an absolute one.
    key_file: Option<(String, AbsPath)>,
    pub out: Option<AbsPath>,
    pub audits: Audits,
}

impl<'a> Plan<'a> {
    /// `contract` takes the place of `--contract`.
    pub async fn from_flags(
        system: &'a System<'a>,
        args: &Args,
        contract: Option<Value>,
        delivery: &Delivery,
    ) -> Result<Self> {
        let origin = Git::around(system, &system.resolve(args.get(&WORKDIR).unwrap_or("."))?).await?;
        let commit = origin.commit(args.get(&COMMIT).unwrap_or("HEAD")).await?;
        let base = origin.fork_point(&origin.target(args.get(&BASE)).await?, &commit).await?;
        let (state_root, worktrees) = (state_root(system, args)?, origin.worktrees().await?);
        let real_root = system.real_path_so_far(&state_root);
        if let Some(worktree) = worktrees.iter().find(|worktree| real_root.below(worktree).is_some()) {
            fail!(InvalidInput, "the state root {state_root} is inside {worktree}; choose another {STATE_ROOT}");
        }
        let (config, allowed) = (with_flags(origin.config(&base).await?, args)?, every(args, &ALLOW)?);
        let memo = Memo {
            variables: config.env.iter().filter_map(|it| Some((it.name.clone(), it.value.clone()?))).collect(),
            timeout_ms: timeout_ms(&config).unwrap_or(DEFAULT_TIMEOUT_MS),
            reviewer: reviewer(args, &config)?,
            worktrees,
            boot: system.boot_id().await,
            last_seen: None,
            is_under_review: false,
        };

        let given = |flag| args.get(flag).map(|name| system.input_object(name)).transpose();
        let (contract, profile) = (contract.map_or_else(|| given(&CONTRACT), |it| Ok(Some(it)))?, given(&PROFILE)?);
        let (has_own_contract, has_own_profile) = (contract.is_some(), profile.is_some());
        refuse_overlaps(args, has_own_contract)?;
        let contract = contract.map_or_else(|| contract_from_flags(system, args, &origin.dir), Ok)?;
        let profile = match profile {
            Some(profile) => profile,
            None => {
                let contract = Contract::parse(contract.clone()).map_err(|problem| problem.within("contract"))?;
                profile_for(system, &config, &allowed, &contract, &|_| Ok("/bin/sh".into()))?
            }
        };
        let is_network_isolated = args.has(&NETWORK_ISOLATED);
        let inputs = examine(system, is_network_isolated, &contract, &profile)?;
        for (name, value) in inputs.profile.environment(&isolation::environment(system, &memo.variables)) {
            require!(
                !delivery.gives_away_the_key(&value),
                "{name} would give the checks the signing key; leave it out"
            );
        }
        Ok(Self {
            reviewer: memo.reviewer.clone().map(|choice| Agent::find(system, choice)).transpose()?,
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
        let profile = profile_for(system, &self.config, &self.allowed, &self.inputs.contract, locate)?;
        examine(system, self.is_network_isolated, self.inputs.contract.json(), &profile)
    }
}

impl Delivery {
    pub fn from_flags(system: &System<'_>, args: &Args) -> Result<Self> {
        let out = args.get(&OUT).map(|name| proof::destination(system, args, name)).transpose()?;
        let key_file = args.get(&KEY).filter(|name| *name != "-");
        let key_file = key_file.map(|name| system.resolve(name).map(|path| (name.to_owned(), path))).transpose()?;
        Ok(Self { key: proof::key(system, args)?, key_file, out, audits: proof::audits(system, args)? })
    }

    pub fn gives_away_the_key(&self, value: &str) -> bool {
        let names_it =
            |(given, path): &(String, AbsPath)| value.contains(&**path) || value == given && given.contains(['/', '.']);
        self.key.as_ref().is_some_and(|key| key.is_in(value)) || self.key_file.as_ref().is_some_and(names_it)
    }
}

/// Flags add to the file's lists, and replace the rest.
pub fn with_flags(mut config: Config, args: &Args) -> Result<Config> {
    let add = |known: &mut Vec<CommandLine>, flag| {
        let new: Vec<_> = every(args, flag)?.into_iter().filter(|command| !known.contains(command)).collect();
        known.extend(new);
        Ok::<_, Invalid>(())
    };
    add(&mut config.checks, &CHECK)?;
    add(&mut config.setup, &SETUP)?;
    config.env.extend(every(args, &ENV)?);
    config.protect.extend(every(args, &PROTECT)?);
    if let Some(seconds) = args.number(&TIMEOUT)? {
        config.timeout = Some(AtLeast::new(seconds).ok_or_else(|| invalid!("{TIMEOUT} must be at least 1 second"))?);
    }
    if args.has(&REVIEWER) {
        config.reviewer = Some(args.choice(&REVIEWER)?);
    }
    Ok(config)
}

pub fn timeout_ms(config: &Config) -> Option<u64> {
    config.timeout.map(|seconds| seconds.get().min(u32::MAX.into()) * 1000)
}

pub fn reviewer(args: &Args, config: &Config) -> Result<Option<Choice>> {
    require!(!(args.has(&REVIEWER) && args.has(&REVIEWER_COMMAND)), "give {REVIEWER} or {REVIEWER_COMMAND}, not both");
    Ok(args.parsed(&REVIEWER_COMMAND)?.map(Choice::Command).or(config.reviewer.map(Choice::Named)))
}

fn every<T: FromStr<Err = Invalid>>(args: &Args, flag: &Flag) -> Result<Vec<T>, Invalid> {
    args.all(flag).map(|text| text.parse().map_err(|problem| invalid!("{flag} {problem}"))).collect()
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

fn contract_from_flags(system: &System<'_>, args: &Args, repository: &AbsPath) -> Result<Value> {
    let requirements: Vec<NonBlank> = every(args, &REQUIRE)?;
    let requirements: Vec<_> = requirements.iter().map(|text| &**text).collect();
    require!(
        !requirements.is_empty(),
        "say what the reviewer is to hold the change to, as in {REQUIRE} 'Coupons lower the total'"
    );
    let skill = installation::skill(VERIFY_SKILL);
    Ok(scaffold::contract_for(&system.new_id(), repository, &skill, &requirements.join("; "), ".", &requirements))
}

fn profile_for(
    system: &System<'_>,
    config: &Config,
    allowed: &[PathRule],
    contract: &Contract,
    locate: &dyn Fn(&str) -> Result<String>,
) -> Result<Value> {
    if config.checks.is_empty() {
        let file = config::FILE;
        fail!(InvalidInput, "no check is guessed; give one, as in {CHECK} 'npm test', or list it in the base's {file}");
    }
    let mut variables: Vec<_> =
        config::USUAL_VARIABLES.into_iter().chain(config.env.iter().map(|it| &*it.name)).collect();
    variables.sort_unstable();
    variables.dedup();
    let executables = config.checks.iter().map(|check| Ok((check.program(), locate(check.program())?)));
    let recipe = Recipe {
        checks: (1..)
            .zip(&config.checks)
            .map(|(number, check)| (format!("check-{number}"), check.words().into()))
            .collect(),
        timeout_ms: timeout_ms(config).unwrap_or(DEFAULT_TIMEOUT_MS),
        items: contract.acceptance.iter().map(|item| item.contract_item_id.to_string()).collect(),
        protected: &config.protect,
        allowed,
        variables,
        executables: executables.collect::<Result<_>>()?,
    };
    Ok(scaffold::profile_for(&system.new_id(), recipe))
}

fn examine(system: &System<'_>, is_network_isolated: bool, contract: &Value, profile: &Value) -> Result<Inputs> {
    let inputs = checks::examine_inputs(system, VERIFY_SKILL, is_network_isolated, Some(contract), Some(profile));
    Ok(inputs.map_err(Invalid::all)?)
}
