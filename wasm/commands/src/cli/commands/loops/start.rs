//! `init` and `adopt-root`: a new loop, and a state root in a new place.

use agentkit_core::base::field::AtLeast;
use agentkit_core::base::id::Id;
use agentkit_core::orchestrate::loops::{LoopLimits, OnFailure, VerdictProvider};

use crate::cli::flags::verification::{ContractAndProfileFlags, NetworkIsolatedFlag};
use crate::cli::flags::{AllowRepositoryStateFlag, count, json_word};
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::loops::root::{self, AdoptRootRequest};
use crate::services::loops::start::{self, InitLoopRequest};

/// Freeze the sealed inputs and the limits, and start a loop.
#[derive(clap::Args)]
pub struct InitLoop {
    #[command(flatten)]
    inputs: ContractAndProfileFlags,

    /// Where verdicts come from: verify-agent-output or embedded.
    #[arg(long, value_name = "NAME", value_parser = json_word::<VerdictProvider>)]
    provider: VerdictProvider,

    /// The top of the Git worktree.
    #[arg(long, value_name = "DIR")]
    workdir: Option<String>,

    /// Where loops are kept [default: ~/.local/state/agentkit/loop].
    #[arg(long, value_name = "DIR")]
    state_root: Option<String>,

    /// The loop's name [default: a UUID].
    #[arg(long, value_name = "ID")]
    loop_id: Option<Id>,

    /// Stop after so many failures [default: 3].
    #[arg(long, value_name = "N", value_parser = count)]
    max_iterations: Option<AtLeast<1>>,

    /// Stop after so many like failures in a row [default: 2].
    #[arg(long, value_name = "N", value_parser = count)]
    consecutive_identical_signature: Option<AtLeast<1>>,

    /// retry, rollback, change_strategy or stop [default: retry].
    #[arg(long, value_name = "ACTION", value_parser = json_word::<OnFailure>)]
    on_failure: Option<OnFailure>,

    /// Your own name for the goal.
    #[arg(long, value_name = "TEXT")]
    goal_ref: Option<String>,

    #[command(flatten)]
    network: NetworkIsolatedFlag,

    #[command(flatten)]
    allow_repository_state: AllowRepositoryStateFlag,
}

impl Command for InitLoop {
    const NAME: &str = "init";
    const EXAMPLE: &str = "--contract contract.json --profile profile.json --provider embedded --workdir .";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let mut limits = LoopLimits::DEFAULT;
        if let Some(limit) = self.max_iterations {
            limits.max_iterations = limit;
        }
        if let Some(limit) = self.consecutive_identical_signature {
            limits.consecutive_identical_signature = limit;
        }

        let request = InitLoopRequest {
            contract: self.inputs.read_contract(system)?,
            profile: self.inputs.read_profile(system)?,
            provider: self.provider,
            workdir: self.workdir.map(|dir| system.resolve(&dir)).transpose()?,
            state_root: system.state_root(self.state_root.as_deref(), "loop")?,
            may_keep_state_in_repository: self.allow_repository_state.is_given,
            loop_id: self.loop_id.unwrap_or_else(|| system.new_id()),
            limits,
            on_failure: self.on_failure.unwrap_or(OnFailure::Retry),
            goal_ref: self.goal_ref,
            network: self.network.assurance(),
        };
        Ok(Reply::json(&start::init(system, &request)?))
    }
}

/// Make a copied or moved state root valid where it now is.
#[derive(clap::Args)]
pub struct AdoptRoot {
    /// Where loops are kept [default: ~/.local/state/agentkit/loop].
    #[arg(long, value_name = "DIR")]
    state_root: String,

    #[command(flatten)]
    allow_repository_state: AllowRepositoryStateFlag,
}

impl Command for AdoptRoot {
    const NAME: &str = "adopt-root";
    const EXAMPLE: &str = "--state-root /backup/loop";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let request = AdoptRootRequest {
            state_root: system.resolve(&self.state_root)?,
            may_keep_state_in_repository: self.allow_repository_state.is_given,
        };
        Ok(Reply::json(&root::adopt(system, &request)?))
    }
}
