//! How each agent CLI is started so that it can only read, and loads nothing from the project.
//!
//! The user's own settings stay in force, since they choose the model and hold the credentials. How an agent is
//! started can depend on them, so the launcher first answers the questions that a [`LaunchStep`] asks.

mod claude;
mod codebuddy;
mod codex;
mod environment;
mod gemini;
mod opencode;
#[cfg(test)]
mod tests;

pub use environment::VariableName;

use crate::agents::AgentName;
use crate::agents::setup::InstallScope;
use crate::base::error::Invalid;
use crate::base::json::{self, Value};
use crate::base::path::AbsPath;
use crate::shell::CommandLine;
use environment::Names;

/// What the caller wants of an agent.
#[derive(Clone, Copy)]
pub struct LaunchRequest<'a> {
    /// The folder that the agent is to read. A named agent loads no instructions, hooks or servers from there.
    pub project: &'a AbsPath,
    /// A further folder that the agent may read, such as the one with the diff.
    pub inputs_dir: &'a AbsPath,
    /// The launcher's own folder, which it makes anew. It must neither hold nor lie in those two.
    pub scratch_dir: &'a AbsPath,
    /// The JSON Schema of the answer, for the agents that take one.
    pub answer_schema: Option<&'a Value>,
    /// A JSON object, or Markdown that starts with a heading. So it never starts with a command's `/` or `!`.
    /// Some agents start at the desk, so it must give paths as absolute ones.
    pub prompt: &'a str,
    /// The caller's environment, of which the agent gets only a part.
    pub environment: &'a [(String, String)],
    /// The variables that the user wants the agent to get besides.
    pub extra_variables: &'a [VariableName],
}

/// What the launcher is to do next. It adds the answer to a question to the earlier ones, and asks for the next step.
#[derive(Debug)]
pub enum LaunchStep {
    /// A question whose answer is the text of the first of these files that can be read, or else is empty.
    Read(Vec<String>),
    /// A question whose answer is what this prints.
    Ask(Launch),
    /// The agent's own run.
    Start(Launch),
}

/// What to start a program with.
#[derive(Debug)]
pub struct Launch {
    /// The first is the program's name.
    pub words: Vec<String>,
    pub folder: AbsPath,
    /// The program's whole environment.
    pub environment: Vec<(String, String)>,
    /// The files to write first, by their paths.
    pub files: Vec<(AbsPath, String)>,
    pub stdin: String,
}

impl LaunchRequest<'_> {
    /// The next step towards starting a named agent. It is an error if the agent cannot be kept to reading.
    pub fn step_for_agent(&self, name: AgentName, answers: &[String]) -> Result<LaunchStep, Invalid> {
        match name {
            AgentName::Claude => Ok(claude::step(self, answers)),
            AgentName::Codebuddy => Ok(LaunchStep::Start(codebuddy::launch(self))),
            AgentName::Codex => codex::step(self, answers),
            AgentName::Gemini => Ok(gemini::step(self, answers)),
            AgentName::Opencode => opencode::step(self, answers),
        }
    }

    /// The next step towards starting the user's own command. It may wrap any of the agents, so it gets all their logins.
    pub fn step_for_command(&self, command: &CommandLine, answers: &[String]) -> LaunchStep {
        let [claude_settings, ..] = answers else {
            return claude::read_settings(self);
        };
        let mut logins = claude::logins(self, claude_settings);
        for of_one_agent in [codebuddy::LOGINS, codex::LOGINS, gemini::LOGINS, opencode::LOGINS] {
            logins.extend(of_one_agent);
        }
        let mut launch = Launch::new(command.program(), self.project, self, &logins);
        launch.words = command.words().to_vec();
        launch.stdin = self.prompt.to_owned();
        LaunchStep::Start(launch)
    }

    /// The caller's value of a variable, unless it is empty.
    fn variable(&self, name: &str) -> Option<&str> {
        let found = self
            .environment
            .iter()
            .find(|(known, value)| known == name && !value.is_empty());
        found.map(|(_, value)| value.as_str())
    }

    /// The path of a file in the agent's own folder of user settings.
    fn user_file(&self, agent: AgentName, name: &str) -> Option<String> {
        let place = agent.folder(InstallScope::User, &|variable| self.variable(variable))?;
        Some(format!("{}/{}/{name}", place.base, place.way))
    }

    /// Whether an agent with these logins gets that variable.
    fn passes_on(&self, name: &str, logins: &[&Names]) -> bool {
        environment::is_passed_on(name, logins, self.extra_variables)
    }
}

impl Launch {
    fn new(program: &str, folder: &AbsPath, request: &LaunchRequest<'_>, logins: &[&Names]) -> Self {
        let inherited = request
            .environment
            .iter()
            .filter(|(name, _)| request.passes_on(name, logins));
        let mut launch = Self {
            words: vec![program.to_owned()],
            folder: folder.clone(),
            environment: inherited.cloned().collect(),
            files: Vec::new(),
            stdin: String::new(),
        };
        launch.set("PWD", folder);
        launch
    }

    fn args(&mut self, args: &[&str]) {
        self.words.extend(args.iter().map(|arg| (*arg).to_owned()));
    }

    /// Sets a variable, in the place of the caller's own value.
    fn set(&mut self, name: &str, value: &str) {
        self.environment.retain(|(inherited, _)| inherited != name);
        self.environment.push((name.to_owned(), value.to_owned()));
    }
}

/// The message of an event with which an agent reports an error.
pub fn error_in_event(line: &str) -> Option<String> {
    let event = json::parse(line.as_bytes()).ok()?;
    let message = event
        .pointer("/error/message")
        .or_else(|| event.pointer("/error/data/message"))?;
    message.as_str().map(str::to_owned)
}

impl AgentName {
    /// Whether it hands in structured output through a tool, which takes any schema and leaves a call in the trace.
    pub fn has_structured_output(self) -> bool {
        matches!(self, Self::Claude | Self::Codebuddy)
    }

    /// Whether only the file that it keeps of a session, and not what it prints, can prove what it read.
    pub fn needs_its_session(self) -> bool {
        matches!(self, Self::Codex | Self::Gemini)
    }
}
