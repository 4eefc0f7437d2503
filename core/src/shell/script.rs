//! A whole shell command, as a list of steps.

use super::lines::Read;
use super::path::PathArgument;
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
}

impl Script {
    /// Takes a command apart. One that cannot be parsed, or is past the parser's limits, is one opaque step.
    pub fn parse(command: &str) -> Self {
        let (steps, ends_in) = Walker::walk(command);
        Self { steps, ends_in }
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

    /// Whether each step succeeded, given whether the whole command did and what it printed. `None` is not known.
    pub fn outcomes(&self, succeeded: Option<bool>, output: &str) -> Vec<Option<bool>> {
        self.steps
            .iter()
            .map(|step| self.outcome(step, succeeded, output))
            .collect()
    }

    fn outcome(&self, step: &ShellStep, succeeded: Option<bool>, output: &str) -> Option<bool> {
        let shows_success = match &step.status_source {
            StatusSource::Masked => return None,
            StatusSource::Exit => succeeded?,
            StatusSource::Echo { before, after } => echoed_success(output, before, after)?,
        };
        if shows_success {
            return Some(true);
        }

        // A failure is put down to a step only if no other could have caused it.
        let mut suspects = self
            .steps
            .iter()
            .filter(|other| other.fallible && other.status_source == step.status_source);
        let is_only_suspect = step.fallible && suspects.nth(1).is_none();
        is_only_suspect.then_some(false)
    }
}

/// Whether the status that stands between `before` and `after` in a line of `output` is 0.
fn echoed_success(output: &str, before: &str, after: &str) -> Option<bool> {
    let status_in = |line: &str| {
        let status = line.trim().strip_prefix(before)?.strip_suffix(after)?;
        status.trim().parse::<u8>().ok()
    };
    let mut successes = output.lines().filter_map(status_in).map(|status| status == 0);

    // Several lines of that form could be anyone's, so they count only if they agree.
    let first = successes.next()?;
    successes.all(|success| success == first).then_some(first)
}
