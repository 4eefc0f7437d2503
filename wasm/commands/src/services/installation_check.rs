//! Checks that this installation can work on this machine.

use agentkit_core::base::path::AbsPath;

use crate::failure::Result;
use crate::platform::git::Git;
use crate::platform::system::System;

/// What was found of the programs that agentkit needs.
pub struct InstallationReport {
    /// The version of git, or why git does not run.
    pub git_version: Result<String>,
}

impl InstallationReport {
    pub fn is_healthy(&self) -> bool {
        self.git_version.is_ok()
    }
}

pub async fn check(system: &System<'_>) -> InstallationReport {
    InstallationReport {
        git_version: git_version(system).await,
    }
}

async fn git_version(system: &System<'_>) -> Result<String> {
    let git = Git::new(system, AbsPath::root());
    let answer = git.start(&["version"])?.text().await?;
    Ok(answer.trim().trim_start_matches("git version ").to_owned())
}
