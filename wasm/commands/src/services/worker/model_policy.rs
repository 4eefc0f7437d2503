//! Loads the user's model policy for a host.

use agentkit_core::base::json;
use agentkit_core::base::path::AbsPath;
use agentkit_core::orchestrate::worker::policy::ModelPolicy;
use agentkit_core::require;

use super::config;
use crate::failure::Result;
use crate::platform::system::System;

/// A model policy, and the file that it was read from.
pub struct StoredModelPolicy {
    pub policy: ModelPolicy,
    pub path: AbsPath,
}

/// Reads `hosts/HOST.json` from `config_dir`, or else from the user's usual settings.
pub fn load(system: &System<'_>, host: &str, config_dir: Option<&str>) -> Result<StoredModelPolicy> {
    require!(
        !host.contains(['/', '\\']),
        "--host must be a name, with no `/` or `\\`"
    );
    let path = config::user_root(system, config_dir)?.join(&format!("hosts/{host}.json"));
    require!(
        system.exists(&path),
        "{path} does not exist",
        hint = "`agentkit docs orchestrate model-routing-config` shows one"
    );

    let json = system.input(&path, json::parse)?;
    let policy = ModelPolicy::parse(&json, host).map_err(|problem| problem.within(&path))?;
    Ok(StoredModelPolicy { policy, path })
}
