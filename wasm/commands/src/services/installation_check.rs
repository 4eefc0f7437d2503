//! Checks that this installation can work on this machine.

use agentkit_core::base::path::AbsPath;
use agentkit_core::verify::sandbox::{Engine, SandboxChoice, SandboxSettings, folder_in};

use crate::failure::Result;
use crate::platform::git::Git;
use crate::platform::system::System;
use crate::services::sandbox::{self, EngineSearch};

/// What was found of the programs that agentkit needs.
pub struct InstallationReport {
    /// The version of git, or why git does not run.
    pub git_version: Result<String>,
    /// The engine that would confine commands, unless the sandbox is turned off, or why none works.
    pub sandbox: Result<Option<Engine>>,
}

impl InstallationReport {
    /// Whether the protocol's commands can work. They need no sandbox.
    pub fn is_healthy(&self) -> bool {
        self.git_version.is_ok()
    }
}

pub async fn check(system: &System<'_>) -> InstallationReport {
    InstallationReport {
        git_version: git_version(system).await,
        sandbox: sandbox_engine(system).await,
    }
}

/// Tries the engines on an empty checkout in the temporary folder.
async fn sandbox_engine(system: &System<'_>) -> Result<Option<Engine>> {
    let choice = sandbox::choice(system)?;
    if choice == SandboxChoice::Off {
        return Ok(None);
    }
    let folder = system.real_path_so_far(&system.temporary_path()?);
    let tree = folder.join("tree");
    system.make_dir(&folder)?;
    system.make_dir(&tree)?;

    let home = folder_in(system.environment(), "HOME");
    let search = EngineSearch {
        choice,
        tree: &tree,
        variables: system.environment(),
        worktrees: &[],
        settings_with: &|engine| SandboxSettings::new(engine, home.clone()),
    };
    let found = sandbox::try_engines(system, &search).await;
    system.remove_all(&folder);
    Ok(Some(found?.engine))
}

async fn git_version(system: &System<'_>) -> Result<String> {
    let git = Git::new(system, AbsPath::root());
    let answer = git.start(&["version"])?.text().await?;
    Ok(answer.trim().trim_start_matches("git version ").to_owned())
}
