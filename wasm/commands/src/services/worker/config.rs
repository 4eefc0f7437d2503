//! Finds the folders that hold the settings for workers.

use agentkit_core::base::path::{self, AbsPath};

use crate::failure::{Result, fail};
use crate::installation::ORCHESTRATE_SKILL;
use crate::platform::system::System;

/// The folder of the user's own settings: `config_dir` if that is given. No repository can supply it.
pub(super) fn user_root(system: &System<'_>, config_dir: Option<&str>) -> Result<AbsPath> {
    if let Some(path) = config_dir.or(system.variable("ORCHESTRATE_SUBAGENTS_CONFIG")) {
        return resolve(system, path);
    }
    let base = if system.is_macos() {
        "~/Library/Application Support"
    } else {
        system.variable("XDG_CONFIG_HOME").unwrap_or("~/.config")
    };
    Ok(resolve(system, base)?.join("agent-skills").join(ORCHESTRATE_SKILL))
}

/// The folder of the settings in the repository around `dir`, or in `dir` itself if it is in none.
pub(super) fn project_root(system: &System<'_>, dir: &str) -> Result<AbsPath> {
    let start = resolve(system, dir)?;
    let mut ancestors = start.ancestors();
    let repository = ancestors.find(|folder| system.exists(&folder.join(".git")));
    Ok(repository.unwrap_or(start).join(".agents").join(ORCHESTRATE_SKILL))
}

/// Expands a leading `~`, since agents often pass these paths without a shell.
pub fn expand_home(system: &System<'_>, path: &str) -> Result<String> {
    let Some(rest) = path::below(path, "~") else {
        return Ok(path.to_owned());
    };
    let Some(home) = system.variable("HOME") else {
        fail!(InvalidInput, "HOME is not set, so {path} leads nowhere");
    };
    Ok(format!("{home}/{rest}"))
}

fn resolve(system: &System<'_>, path: &str) -> Result<AbsPath> {
    system.resolve(&expand_home(system, path)?)
}
