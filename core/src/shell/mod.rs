//! What a shell command does, as far as its text shows.
//!
//! A [`Script`] is the command's simple commands in order, each with its effect, the paths that it writes, where its
//! output goes and what would show its exit status. Whatever the parser or the tables do not know is
//! [`Effect::Opaque`], so a gap in them costs a doubt and never a wrong answer.

mod arguments;
mod command_line;
mod git;
mod parse;
mod plain;
mod programs;
mod reads;
mod state;
mod syntax;
#[cfg(test)]
mod tests;
mod walk;
mod words;
mod wrappers;
mod writes;

pub(crate) use arguments::listed;
pub use command_line::CommandLine;
pub use plain::{NotPlain, plain_words};
pub use reads::{LineSelection, Read, Shape};
pub use writes::patched_paths;

use crate::base::path::PATH_MAX;
use crate::base::terminal::command_line;
use crate::runners::RunnerInvocation;

/// A shell command, taken apart.
#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    pub steps: Vec<ShellStep>,
    /// The working directory afterwards, for agents whose shell lives on.
    pub ends_in: PathArgument,
}

impl Script {
    /// Never fails: a command that cannot be parsed, or is past the parser's limits, is one opaque step.
    pub fn parse(command: &str) -> Self {
        walk::script(command)
    }

    /// The command that a program and its arguments make.
    pub fn from_argv(argv: &[String]) -> Self {
        Self::parse(&command_line(argv.iter().map(String::as_str)))
    }

    /// Whether some step is known to make the command fail when it fails itself.
    pub fn can_fail(&self) -> bool {
        self.steps
            .iter()
            .any(|step| step.fallible && step.status_source == StatusSource::Exit)
    }

    /// Whether it only reads or is harmless.
    pub fn is_read_only(&self) -> bool {
        self.steps
            .iter()
            .all(|step| step.writes.is_empty() && matches!(step.effect, Effect::Harmless | Effect::Reads(_)))
    }

    /// The reads whose text goes to the command's own output, in the order in which it appears there.
    pub fn reads(&self) -> impl Iterator<Item = &Read> {
        self.steps.iter().flat_map(|step| match &step.effect {
            Effect::Reads(reads) => reads.as_slice(),
            _ => &[],
        })
    }

    /// Whether each step succeeded, given whether the whole command did and what it printed. `None` is not known.
    pub fn outcomes(&self, succeeded: Option<bool>, output: &str) -> Vec<Option<bool>> {
        let outcome = |step: &ShellStep| {
            let seen = match &step.status_source {
                StatusSource::Masked => None,
                StatusSource::Exit => succeeded,
                StatusSource::Echo { before, after } => echoed_success(output, before, after),
            }?;
            let mut suspects = self
                .steps
                .iter()
                .filter(|other| other.fallible && other.status_source == step.status_source);
            (seen || step.fallible && suspects.nth(1).is_none()).then_some(seen)
        };
        self.steps.iter().map(outcome).collect()
    }
}

/// One simple command.
#[derive(Clone, Debug, PartialEq)]
pub struct ShellStep {
    /// The program's name, without its folder or wrappers.
    pub program: String,
    pub arguments: Vec<String>,
    pub effect: Effect,
    /// The files or folders that it writes or removes, by its arguments or by redirection.
    pub writes: Vec<PathArgument>,
    /// Whether its purpose is to edit code that `writes` does not name, as with `git merge` or `sed -i *.py`.
    pub edits_unnamed_files: bool,
    /// Where it runs.
    pub folder: PathArgument,
    pub output: OutputTarget,
    pub status_source: StatusSource,
    /// Whether it starts whatever the steps before it return.
    pub unconditional: bool,
    /// Whether the command returns without waiting for it.
    pub background: bool,
    /// False for the likes of `echo`, which a failure of the whole command is never put down to.
    fallible: bool,
}

impl ShellStep {
    /// The tests or the build that it runs, if it is known to.
    pub fn run(&self) -> Option<&RunnerInvocation> {
        match &self.effect {
            Effect::Runs(run) => Some(run),
            _ => None,
        }
    }

    pub fn runs_tests(&self) -> bool {
        self.run().is_some_and(|run| run.tests)
    }

    pub fn runs_a_build(&self) -> bool {
        self.run().is_some_and(|run| !run.tests)
    }

    /// Whether its program is a shell, as in `sh test.sh`.
    pub fn starts_a_shell(&self) -> bool {
        ["sh", "bash"].contains(&self.program.as_str())
    }

    /// Whether it may run code of the project.
    pub fn may_run_code(&self) -> bool {
        matches!(self.effect, Effect::Runs(_) | Effect::Opaque)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Changes nothing beyond [`ShellStep::writes`], and shows no file.
    Harmless,
    /// Prints files. One that prints them into a file or a count is harmless instead.
    Reads(Vec<Read>),
    /// Changes something, but no file's text, and runs no code of the project: `mkdir`, `git add`.
    Housekeeping,
    /// Runs tests or a build.
    Runs(RunnerInvocation),
    /// May have done anything.
    Opaque,
}

/// A path in a command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PathArgument {
    /// Absolute, or starting with `~`, or relative to where the command started. `..` is left to the caller.
    Path(String),
    /// It depends on a variable, a pattern or another command.
    Unknown,
}

impl PathArgument {
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Path(path) => Some(path),
            Self::Unknown => None,
        }
    }

    /// Where `path` leads from this folder.
    pub fn then(&self, path: &str) -> Self {
        match self.path() {
            _ if path.starts_with(['/', '~']) => Self::Path(path.to_owned()),
            Some(".") => Self::Path(path.to_owned()),
            Some(folder) if folder.len() < PATH_MAX => Self::Path(format!("{folder}/{path}")),
            _ => Self::Unknown,
        }
    }

    fn join(&self, word: &syntax::ShellWord) -> Self {
        word.literal().map_or(Self::Unknown, |path| self.then(path))
    }
}

/// Where a step's standard output ends up.
#[derive(Clone, Debug, PartialEq)]
pub struct OutputTarget {
    pub shown: ShownOutput,
    /// The file that takes it, by redirection or `tee`.
    pub log: Option<String>,
    /// An output of this many lines or more may have lost a failure to a filter: to `head`, or at 0 to `grep ok`.
    pub may_hide_failure_from: Option<u64>,
}

/// How much of a step's standard output is in the command's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ShownOutput {
    Nothing,
    Part,
    All,
}

/// What reads as a success only if a step succeeded.
#[derive(Clone, Debug, PartialEq)]
pub enum StatusSource {
    /// Nothing, as with `| tail`, `; echo done`, `|| true` or `&`.
    Masked,
    /// The command's exit status.
    Exit,
    /// The line that a following `echo "exit: $?"` prints.
    Echo { before: String, after: String },
}

/// Several lines of that form could be anyone's, so they count only if they agree.
fn echoed_success(output: &str, before: &str, after: &str) -> Option<bool> {
    let status = |line: &str| {
        line.trim()
            .strip_prefix(before)?
            .strip_suffix(after)?
            .trim()
            .parse::<u8>()
            .ok()
    };
    let mut successes = output.lines().filter_map(status).map(|status| status == 0);
    let first = successes.next()?;
    successes.all(|success| success == first).then_some(first)
}
