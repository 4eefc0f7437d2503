//! What an agent is started with, so that it can only read, and loads nothing from the project.
//!
//! The user's own settings stay in force, since they choose the model and hold the credentials. How an agent is
//! started can depend on them, so the launcher first answers the questions that a [`LaunchStep`] asks.

pub(super) mod environment;

pub use environment::VariableName;
use environment::VariableSet;

use super::folders::{InstallScope, SettingsFolder};
use crate::base::json::Value;
use crate::base::path::AbsPath;

/// What the caller wants of an agent.
#[derive(Clone, Copy)]
pub struct LaunchRequest<'a> {
    /// The folder that the agent is to read. A product loads no instructions, hooks or servers from there.
    pub project: &'a AbsPath,
    /// A further folder that the agent may read, such as the one with the diff.
    pub inputs_dir: &'a AbsPath,
    /// The launcher's own folder, which it makes anew. It must neither hold nor lie in those two.
    pub scratch_dir: &'a AbsPath,
    /// The JSON Schema of the answer, for the agents that take one.
    pub answer_schema: Option<&'a Value>,
    /// The task: a JSON object, or Markdown that starts with a heading, and so never with a command's `/` or `!`.
    /// Some agents start in the scratch folder, so it must give paths as absolute ones.
    pub prompt: &'a str,
    /// The caller's environment, of which the agent gets only a part.
    pub environment: &'a [(String, String)],
    /// The variables that the user wants the agent to get besides its usual login.
    pub extra_variables: &'a [VariableName],
    /// A file that no sandbox of ours hides from the agent. One with a sandbox of its own is told to hide it.
    pub exposed_secret: Option<&'a AbsPath>,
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
    /// The program's name, and then its arguments.
    pub words: Vec<String>,
    /// The folder in which it starts.
    pub folder: AbsPath,
    /// The program's whole environment.
    pub environment: Vec<(String, String)>,
    /// The files to write first, each as its path and its text.
    pub files: Vec<(AbsPath, String)>,
    pub stdin: String,
}

/// The variables that an agent logs in with.
#[derive(Clone, Copy)]
pub(super) enum Logins {
    /// They are always these.
    Fixed(&'static [&'static VariableSet]),
    /// They depend on a `file` in the user's settings folder, whose text `select` takes.
    BySettings {
        file: &'static str,
        select: fn(&LaunchRequest<'_>, &str) -> Vec<&'static VariableSet>,
    },
}

impl LaunchRequest<'_> {
    /// The caller's value of a variable, unless it is empty.
    pub(super) fn variable(&self, name: &str) -> Option<&str> {
        let mut variables = self.environment.iter();
        let (_, value) = variables.find(|(known, value)| known == name && !value.is_empty())?;
        Some(value)
    }

    /// The step that reads the first of these files, whose paths start in the user's settings folder.
    pub(super) fn read_user_file(&self, settings: &SettingsFolder, names: &[&str]) -> LaunchStep {
        let Some(folder) = settings.locate(InstallScope::User, &|variable| self.variable(variable)) else {
            return LaunchStep::Read(Vec::new());
        };
        let path = |name: &&str| format!("{}/{}/{name}", folder.base, folder.relative_path);
        LaunchStep::Read(names.iter().map(path).collect())
    }

    /// Whether an agent with these logins gets that variable.
    pub(super) fn passes_on(&self, name: &str, logins: &[&VariableSet]) -> bool {
        environment::is_passed_on(name, logins, self.extra_variables)
    }
}

impl Launch {
    /// The launch of `program` in `folder`, with no arguments yet, and with the caller's variables that it may have.
    pub(super) fn new(program: &str, folder: &AbsPath, request: &LaunchRequest<'_>, logins: &[&VariableSet]) -> Self {
        let mut environment = request.environment.to_vec();
        environment.retain(|(name, _)| request.passes_on(name, logins));

        let mut launch = Self {
            words: vec![program.to_owned()],
            folder: folder.clone(),
            environment,
            files: Vec::new(),
            stdin: String::new(),
        };
        launch.set_variable("PWD", folder);
        launch
    }

    /// Adds arguments.
    pub(super) fn args(&mut self, args: &[&str]) {
        self.words.extend(args.iter().map(|arg| (*arg).to_owned()));
    }

    /// Sets a variable, in the place of the caller's own value.
    pub(super) fn set_variable(&mut self, name: &str, value: &str) {
        self.remove_variable(name);
        self.environment.push((name.to_owned(), value.to_owned()));
    }

    /// Keeps a variable from the program, even if the user named it.
    pub(super) fn remove_variable(&mut self, name: &str) {
        self.environment.retain(|(inherited, _)| inherited != name);
    }
}
