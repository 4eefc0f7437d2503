//! `agentkit host`: what is known of the agent product that runs the workers, and the user's settings for it.

mod cache;
mod model_policy;

use crate::cli::{Group, Member, command, error_format};

pub static HOST: Group = Group {
    name: "host",
    about: "Remember an agent product's tools, and check a choice of model against your settings",
    members: &[Member::Group(&cache::CACHE), command::<model_policy::ChooseModel>()],
    helps_when_bare: false,
    error_format: error_format::for_people,
};

#[derive(clap::Args)]
struct ConfigDirFlag {
    /// The root folder [default: ~/.config/agent-skills/orchestrate-subagents].
    #[arg(id = "config-dir", long, value_name = "DIR")]
    path: Option<String>,
}
