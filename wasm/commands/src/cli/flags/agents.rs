//! The flags that choose an agent to start, and the variables that it gets.

use agentkit_core::agents::AgentName;
use agentkit_core::agents::launch::VariableName;
use agentkit_core::base::terminal::alternatives;
use agentkit_core::invalid;
use agentkit_core::shell::CommandLine;

use crate::failure::Result;
use crate::services::agent::{AgentChoice, AgentOptions};

/// The flags that choose the agent of a handoff.
#[derive(clap::Args)]
pub struct AgentFlags {
    #[arg(id = "agent", long, value_name = "NAME", help = agent_names())]
    name: Option<AgentName>,

    /// A command that takes the prompt on stdin, and prints a trace.
    #[arg(id = "agent-command", long, value_name = "CMD")]
    command: Option<CommandLine>,

    /// A variable for the agent, besides its usual login.
    #[arg(id = "agent-env", long, value_name = "NAME")]
    variables: Vec<VariableName>,
}

impl AgentFlags {
    /// The options for the service. It is an error to give both a name and a command.
    pub fn into_options(self) -> Result<AgentOptions> {
        Ok(AgentOptions {
            choice: choose("--agent", self.name, self.command)?,
            extra_variables: self.variables,
            variable_option: "--agent-env",
        })
    }
}

/// The flags that choose the reviewer of a commit.
#[derive(clap::Args)]
pub struct ReviewerFlags {
    #[arg(id = "reviewer", long, value_name = "NAME", help = agent_names())]
    name: Option<AgentName>,

    /// A reviewer that takes the bundle on stdin, and prints its trace.
    #[arg(id = "reviewer-command", long, value_name = "CMD")]
    command: Option<CommandLine>,

    /// A variable for the reviewer alone, besides its usual login.
    #[arg(id = "reviewer-env", long, value_name = "NAME")]
    variables: Vec<VariableName>,
}

impl ReviewerFlags {
    /// The options for the service. It is an error to give both a name and a command.
    pub fn into_options(self) -> Result<AgentOptions> {
        Ok(AgentOptions {
            choice: choose("--reviewer", self.name, self.command)?,
            extra_variables: self.variables,
            variable_option: "--reviewer-env",
        })
    }
}

/// The help of a flag that takes the name of a product.
fn agent_names() -> String {
    let names: Vec<_> = AgentName::startable().map(AgentName::name).collect();
    alternatives(&names)
}

/// The choice that `flag` or its `-command` twin makes, if either is given.
fn choose(flag: &str, name: Option<AgentName>, command: Option<CommandLine>) -> Result<Option<AgentChoice>> {
    match (name, command) {
        (Some(_), Some(_)) => Err(invalid!("give {flag} or {flag}-command, not both").into()),
        (Some(name), None) => Ok(Some(AgentChoice::Named(name))),
        (None, Some(command)) => Ok(Some(AgentChoice::Command(command))),
        (None, None) => Ok(None),
    }
}
