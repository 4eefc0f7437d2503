//! The commands that detection makes, and the steps of those that it reads.

use std::rc::Rc;

use serde::Serialize;

use super::tree::joined;
use crate::base::terminal::command_line;
use crate::shell::{CommandLine, Script, ShellStep};

/// A command, and why it was chosen.
#[derive(Clone, Debug, Serialize)]
pub struct DetectedCommand {
    pub command: CommandLine,
    /// A few words, such as `package.json has a test script`.
    pub reason: String,
    /// The folder that it goes into.
    #[serde(skip)]
    pub(super) folder: String,
    /// What it runs there, however that is started. Two checks with the same run the same tests.
    #[serde(skip)]
    pub(super) subject: String,
}

impl DetectedCommand {
    /// A command that goes into `folder` first. Tools find their settings and their versions from where they start.
    pub(super) fn in_folder(folder: &str, command: CommandLine, reason: impl Into<String>) -> Self {
        let subject = command.to_string();
        let command = match folder {
            "" => command,
            _ => CommandLine::new("sh", ["-c", &format!("{} && {subject}", change_folder(folder))]),
        };
        Self {
            command,
            reason: reason.into(),
            folder: folder.to_owned(),
            subject,
        }
    }

    /// The same check, known by what it runs and not by its words.
    pub(super) fn with_subject(self, subject: impl Into<String>) -> Self {
        Self {
            subject: subject.into(),
            ..self
        }
    }
}

fn change_folder(folder: &str) -> String {
    match folder.starts_with('-') {
        true => command_line(["cd", &format!("./{folder}")]),
        false => command_line(["cd", folder]),
    }
}

/// The command with variables set, each given as `NAME=VALUE`.
pub(super) fn with_variables(variables: &[String], command: CommandLine) -> CommandLine {
    if variables.is_empty() {
        return command;
    }
    CommandLine::new("env", variables).with(command.words())
}

/// One simple command that a check or a recipe leads to.
#[derive(Clone)]
pub(super) struct Step {
    pub shell: ShellStep,
    /// Where it runs, from the top of the commit. If that is not known, it is where its line starts.
    pub folder: String,
    /// The text that it stands in.
    pub line: Rc<str>,
}

impl Step {
    /// The steps of a command that runs at the top.
    pub fn all_of(command: &CommandLine) -> Vec<Self> {
        Self::parse("", &command.to_string())
    }

    /// The steps of shell text that starts in `folder`.
    pub fn parse(folder: &str, line: &str) -> Vec<Self> {
        let line: Rc<str> = line.into();
        let place = |shell: ShellStep| Self {
            folder: joined(folder, shell.folder.path().unwrap_or(".")),
            line: line.clone(),
            shell,
        };
        Script::parse(&line).steps.into_iter().map(place).collect()
    }

    /// Whether its program is one of these.
    pub fn starts(&self, programs: &[&str]) -> bool {
        programs.contains(&self.shell.program.as_str())
    }

    /// Whether it only prints or ends its script, or nothing could show that it has failed.
    pub fn is_idle(&self) -> bool {
        is_idle(&self.shell) || cannot_fail(&self.line)
    }

    /// Whether one of its arguments is that word.
    pub fn has_argument(&self, word: &str) -> bool {
        self.shell.arguments.iter().any(|argument| argument == word)
    }
}

/// Whether a step only prints or ends its script, so that it tests nothing.
pub(super) fn is_idle(step: &ShellStep) -> bool {
    ["echo", "printf", "exit", "true", ":"].contains(&step.program.as_str()) || starts_an_idle_interpreter(step)
}

/// Whether a step is like `node -e 0`: it has an interpreter say its version, or run a line that loads and checks nothing.
fn starts_an_idle_interpreter(step: &ShellStep) -> bool {
    const WORKING_WORDS: &[&str] = &["require", "import", "assert", "throw", "raise", "exec", "eval", "$"];
    let is_an_interpreter = ["node", "python", "python3"].contains(&step.program.as_str());
    is_an_interpreter
        && match step.arguments.as_slice() {
            [flag] => ["-v", "-V", "--version"].contains(&flag.as_str()),
            [flag, code] => {
                ["-e", "--eval", "-p", "-c"].contains(&flag.as_str())
                    && !WORKING_WORDS.iter().any(|word| code.contains(word))
            }
            _ => false,
        }
}

/// Whether shell text ends in the likes of `|| true`, and starts no runner whose output would show a failure.
pub(super) fn cannot_fail(text: &str) -> bool {
    let Some((_, end)) = text.rsplit_once("||").or_else(|| text.rsplit_once(';')) else {
        return false;
    };
    let steps = Script::parse(text).steps;
    let may_tell = |step: &ShellStep| {
        let is_a_good_exit = step.program == "exit" && step.arguments == ["0"];
        step.runs_tests() || (["exit", "set"].contains(&step.program.as_str()) && !is_a_good_exit)
    };
    ["true", ":", "exit 0"].contains(&end.trim()) && !steps.iter().any(may_tell)
}

/// The words of shell text or of settings, without their quotes and brackets.
pub(super) fn words_of(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|character: char| character.is_whitespace() || ";&|()\"'`".contains(character));
    parts.filter(|word| !word.is_empty())
}
