//! Flags that are about traces.

use agentkit_core::base::path::AbsPath;
use agentkit_core::require;

use crate::failure::Result;
use crate::platform::system::System;

#[derive(clap::Args)]
pub struct TraceFlag {
    /// The run's trace; `-` is stdin.
    #[arg(id = "trace", long, value_name = "FILE")]
    pub file: String,
}

#[derive(clap::Args)]
pub struct ProjectRootFlag {
    /// The project that the run worked in.
    #[arg(id = "project-root", long, value_name = "DIR")]
    folder: String,
}

impl ProjectRootFlag {
    /// The absolute path of the folder, which must exist.
    pub fn resolve(&self, system: &System<'_>) -> Result<AbsPath> {
        let root = system.resolve(&self.folder)?;
        require!(
            system.is_dir(&root),
            "--project-root must name a folder, and {root} is none"
        );
        Ok(root)
    }
}
