//! A whole shell command, as a list of steps.

use super::lines::Read;
use super::path::PathArgument;
use super::status::StepStatus;
use super::status_echo::StatusEcho;
use super::step::{Effect, ShellStep, StatusSource};
use super::walk::Walker;
use crate::base::terminal::command_line;

/// A shell command, taken apart.
///
/// ```
/// use agentkit_core::shell::{Script, StatusSource};
///
/// let script = Script::parse("cd api && pytest | tail -3");
/// let pytest = script.steps.iter().find(|step| step.runs_tests()).unwrap();
/// assert_eq!(pytest.folder.path(), Some("api"));
/// assert_eq!(pytest.status_source, StatusSource::Masked);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    pub steps: Vec<ShellStep>,
    /// The working directory afterwards, for agents whose shell lives on.
    pub ends_in: PathArgument,
    /// The exit status of the whole command.
    pub(super) status: StepStatus,
    /// The lines that it prints about its statuses, in order.
    pub(super) echoes: Vec<StatusEcho>,
}

impl Script {
    /// Takes a command apart. One that cannot be parsed, or is past the parser's limits, is one opaque step.
    pub fn parse(command: &str) -> Self {
        Walker::walk(command)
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

    /// Whether every step only reads or is harmless.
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

    /// Whether an `echo "exit: $?"` shows a status that the command's own does not.
    pub fn echoes_a_masked_status(&self) -> bool {
        let prints_last_status = |step: &ShellStep| step.arguments.iter().any(|word| word.contains("$?"));
        let is_masked = |index: &usize| !self.status.proven.contains(index);
        let has_masked_status = |echo: &StatusEcho| match echo {
            StatusEcho::Codes(codes) => codes.statuses.iter().any(|status| status.proven.iter().any(is_masked)),
            StatusEcho::Marker(_) => false,
        };
        self.steps.iter().any(prints_last_status) && self.echoes.iter().any(has_masked_status)
    }
}
