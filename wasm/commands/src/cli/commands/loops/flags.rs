//! The flag that nearly every command of `agentkit loop` has.

use agentkit_core::base::path::AbsPath;

use crate::cli::flags::ExpectedRevisionFlag;
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::loops::session::LoopTarget;

/// `--loop`, which names a stored loop.
#[derive(clap::Args)]
pub struct LoopFlag {
    /// The loop's folder, as `init` printed it.
    #[arg(id = "loop", long, value_name = "DIR")]
    dir: String,
}

impl LoopFlag {
    /// The loop's folder.
    pub fn resolve(&self, system: &System<'_>) -> Result<AbsPath> {
        system.resolve(&self.dir)
    }

    /// The loop, for a command that changes it.
    pub fn target(&self, system: &System<'_>, expected_revision: &ExpectedRevisionFlag) -> Result<LoopTarget> {
        Ok(LoopTarget {
            dir: self.resolve(system)?,
            expected_revision: expected_revision.number,
        })
    }
}
