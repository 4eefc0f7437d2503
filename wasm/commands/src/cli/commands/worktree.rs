//! `agentkit worktree`: a tool of the protocol that this installation lacks.

use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::system::System;

/// Not built yet.
#[derive(clap::Args)]
pub struct Worktree {
    /// Any words get the same answer.
    #[arg(hide = true, allow_hyphen_values = true)]
    ignored: Vec<String>,
}

impl Command for Worktree {
    const NAME: &str = "worktree";
    const EXAMPLE: &str = "";

    async fn run(self, _: &System<'_>) -> Result<Reply> {
        Ok(Reply::not_built(Self::NAME))
    }
}
