//! The agent that a user asks for: one of the products, or a command of their own.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::launch::{Launch, LaunchRequest, LaunchStep, Logins};
use super::products::AgentName;
use super::spec::AgentSpec;
use crate::base::error::Invalid;
use crate::base::json;
use crate::base::terminal::alternatives;
use crate::invalid;
use crate::shell::CommandLine;

/// Which agent the user asked for. It prints as its name, or its command.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentChoice {
    Named(AgentName),
    /// A command that takes the prompt on stdin, and prints a trace.
    Command(CommandLine),
}

impl AgentChoice {
    /// The product's description, unless it is a command.
    pub fn spec(&self) -> Option<&'static AgentSpec> {
        match self {
            Self::Named(name) => Some(name.spec()),
            Self::Command(_) => None,
        }
    }

    /// The name or the path of the program to start.
    pub fn program(&self) -> &str {
        match self {
            Self::Named(name) => name.name(),
            Self::Command(command) => command.program(),
        }
    }

    /// The next step towards starting it, given the answers to the earlier steps.
    ///
    /// It is an error if a product cannot be kept to reading.
    pub fn next_step(&self, request: &LaunchRequest<'_>, answers: &[String]) -> Result<LaunchStep, Invalid> {
        match self {
            Self::Named(name) => match name.spec().next_step {
                Some(next_step) => next_step(request, answers),
                None => Err(not_startable(*name)),
            },
            Self::Command(command) => Ok(next_step_for_command(command, request, answers)),
        }
    }

    /// Why an agent says that it failed: the message of its last event, or else the last line of its stderr.
    ///
    /// A command may wrap any product, so the events of all are understood.
    pub fn failure_message(stdout: &[u8], stderr: &[u8]) -> String {
        error_in_event(&last_line(stdout)).unwrap_or_else(|| last_line(stderr))
    }
}

impl fmt::Display for AgentChoice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => formatter.write_str(name.name()),
            Self::Command(command) => command.fmt(formatter),
        }
    }
}

fn not_startable(agent: AgentName) -> Invalid {
    let title = agent.spec().title;
    let names: Vec<_> = AgentName::startable().map(AgentName::name).collect();
    let names = alternatives(&names);
    invalid!(
        "agentkit reads the sessions of {title}, but cannot start it so that it only reads",
        hint = "choose {names}, or give a command of your own"
    )
}

/// The user's own command may wrap any of the products, so it gets all their logins.
fn next_step_for_command(command: &CommandLine, request: &LaunchRequest<'_>, answers: &[String]) -> LaunchStep {
    let mut answers = answers.iter();
    let mut logins = Vec::new();
    for spec in AgentName::ALL.map(AgentName::spec) {
        match spec.logins {
            Logins::Fixed(sets) => logins.extend(sets),
            Logins::BySettings { file, select } => {
                let Some(settings) = answers.next() else {
                    return request.read_user_file(&spec.settings_folder, &[file]);
                };
                logins.extend(select(request, settings));
            }
        }
    }

    let mut launch = Launch::new(command.program(), request.project, request, &logins);
    launch.words = command.words().to_vec();
    launch.stdin = request.prompt.to_owned();
    LaunchStep::Start(launch)
}

fn error_in_event(line: &str) -> Option<String> {
    let event = json::parse(line.as_bytes()).ok()?;
    let mut pointers = AgentName::ALL.into_iter().filter_map(|name| name.spec().error_pointer);
    let message = pointers.find_map(|pointer| event.pointer(pointer))?;
    message.as_str().map(str::to_owned)
}

fn last_line(bytes: &[u8]) -> String {
    let mut lines = bytes.trim_ascii_end().split(|byte| *byte == b'\n');
    let line = lines.next_back().unwrap_or_default();
    String::from_utf8_lossy(line).trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_says_why_it_failed_in_its_last_event_or_on_stderr() {
        for (stdout, stderr, expected) in [
            ("{}\n{\"error\":{\"message\":\"no key\"}}\n", "noise", "no key"),
            ("{\"error\":{\"data\":{\"message\":\"no model\"}}}", "", "no model"),
            (
                "{\"error\":{\"message\":\"retrying\"}}\n{}\n",
                "noise\n  no login \n\n",
                "no login",
            ),
            ("prose", "", ""),
        ] {
            assert_eq!(
                AgentChoice::failure_message(stdout.as_bytes(), stderr.as_bytes()),
                expected
            );
        }
    }
}
