//! `agentkit host`: what is known of the agent product that runs the workers, and the user's settings for it.

mod cache;
mod model_policy;

use agentkit_core::base::path::AbsPath;
use agentkit_core::invalid;

use crate::cli::{Args, Flag, Group, Member, error_format};
use crate::failure::Result;
use crate::installation::ORCHESTRATE_SKILL;
use crate::platform::system::System;

pub static HOST: Group = Group {
    name: "host",
    about: "Remember an agent product's tools, and check a choice of model against your settings",
    members: &[Member::Group(&cache::CACHE), model_policy::MODEL_POLICY],
    helps_when_bare: false,
    error_format: error_format::for_people,
};

const HOST_NAME: Flag = Flag::value("host", "NAME", "The agent product, such as claude-code").required();
const CONFIG_DIR: Flag = Flag::value(
    "config-dir",
    "DIR",
    "The root folder [default: ~/.config/agent-skills/orchestrate-subagents]",
);

/// The root of the user's own settings. No repository can supply it.
fn user_root(system: &System<'_>, args: &Args) -> Result<AbsPath> {
    if let Some(path) = args
        .get(&CONFIG_DIR)
        .or(system.variable("ORCHESTRATE_SUBAGENTS_CONFIG"))
    {
        return resolve(system, path);
    }
    let base = if system.is_macos() {
        "~/Library/Application Support"
    } else {
        system.variable("XDG_CONFIG_HOME").unwrap_or("~/.config")
    };
    Ok(resolve(system, base)?.join("agent-skills").join(ORCHESTRATE_SKILL))
}

fn resolve(system: &System<'_>, path: &str) -> Result<AbsPath> {
    system.resolve(&expand(system, path)?)
}

/// Agents often pass these paths without a shell, so `~` is expanded here.
fn expand(system: &System<'_>, path: &str) -> Result<String> {
    let Some(rest) = agentkit_core::base::path::below(path, "~") else {
        return Ok(path.to_owned());
    };
    let home = system
        .variable("HOME")
        .ok_or_else(|| invalid!("HOME is not set, so {path} leads nowhere"))?;
    Ok(format!("{home}/{rest}"))
}
