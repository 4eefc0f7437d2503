//! One simple command of a script, and what is known of it.

use std::ops::Range;

use super::lines::{Cut, LineFilter, Read};
use super::path::PathArgument;
use crate::runners::RunnerInvocation;

/// One simple command.
#[derive(Clone, Debug, PartialEq)]
pub struct ShellStep {
    /// The program's name, without its folder or wrappers.
    pub program: String,
    pub arguments: Vec<String>,
    pub effect: Effect,
    /// The files or folders that it writes or removes, by its arguments or by redirection.
    pub writes: Vec<PathArgument>,
    /// What it is meant to do to files that `writes` does not name.
    pub unnamed_edits: UnnamedEdits,
    /// The folder in which it runs.
    pub folder: PathArgument,
    pub output: OutputTarget,
    pub status_source: StatusSource,
    /// Whether it starts whatever the steps before it return.
    pub unconditional: bool,
    /// Whether the command returns without waiting for it.
    pub background: bool,
    /// Whether a failure of the whole command can be put down to it. That is never so for the likes of `echo`.
    pub fallible: bool,
    /// The indexes of the steps that start only if it has succeeded, as what follows an `&&` does.
    pub guarded: Range<usize>,
}

/// What a step does, apart from the files that it is known to write.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Changes nothing beyond [`ShellStep::writes`], and shows no file.
    Harmless,
    /// Prints files. One that prints them into a file or a count is harmless instead.
    Reads(Vec<Read>),
    /// May change something, but no file's text, and makes no check: `mkdir`, `git add`, `gh pr view`.
    Housekeeping,
    /// Runs tests or a build.
    Runs(RunnerInvocation),
    /// May have done anything.
    Opaque,
}

/// How a step changes files that it does not name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnnamedEdits {
    /// It is not meant to. An opaque step still may.
    None,
    /// It changes only their layout: `cargo fmt`, `prettier --write`.
    Formatting,
    /// It changes what they do: `eslint --fix`, `sed -i *.py`, `git merge`.
    Code,
    /// It puts the files of another branch or commit in their place: `git switch main`.
    OtherCheckout,
}

/// Where a step's standard output ends up.
#[derive(Clone, Debug, PartialEq)]
pub struct OutputTarget {
    pub shown: ShownOutput,
    /// The file that takes it, by redirection or `tee`.
    pub log: Option<String>,
    /// An output of this many lines or more may have lost a failure to a filter: to `head`, or at 0 to `grep ok`.
    pub may_hide_failure_from: Option<u64>,
    /// Whether a message is shown whatever its words and its stream, unless `head` or `tail` cuts it off.
    pub shows_any_message: bool,
    /// What it passes through on its way, in order.
    pub(super) filters: Vec<LineFilter>,
    /// Whether the standard error goes to a file.
    pub(super) hides_errors: bool,
}

/// How much of a step's standard output is in the command's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShownOutput {
    Nothing,
    Part,
    All,
}

/// Whether the command's exit status shows that a step succeeded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatusSource {
    /// It does not, as with `| tail`, `; echo done`, `|| true` or `&`. A line that the command prints still may.
    Masked,
    /// It is 0 only if the step succeeded.
    Exit,
}

impl OutputTarget {
    /// The most lines that can come out, if `head` or `tail` sets a limit.
    pub fn max_lines(&self) -> Option<u64> {
        match self.shown {
            ShownOutput::Nothing => Some(0),
            ShownOutput::Part | ShownOutput::All => self.filters.iter().filter_map(LineFilter::max_lines).min(),
        }
    }

    /// Whether `line` would be among the `line_count` lines that came out, had the step ended with it.
    pub fn lets_through(&self, line: &str, line_count: u64) -> bool {
        let mut is_searched_later = false;
        for filter in self.filters.iter().rev() {
            let passes = match filter {
                LineFilter::Copy | LineFilter::Cut(Cut::Last(_)) => true,
                // A later search may have dropped the lines that filled `head`.
                LineFilter::Cut(_) => !is_searched_later && filter.may_hide_failure_from() > Some(line_count),
                LineFilter::Search { pattern, .. } => pattern.lets_through(line),
                LineFilter::Number | LineFilter::Alter => false,
            };
            if !passes {
                return false;
            }
            is_searched_later |= matches!(filter, LineFilter::Search { .. });
        }
        self.shown != ShownOutput::Nothing && !self.hides_errors
    }
}

impl ShellStep {
    /// The tests or the build that it runs, if it is known to.
    pub fn run(&self) -> Option<&RunnerInvocation> {
        match &self.effect {
            Effect::Runs(run) => Some(run),
            _ => None,
        }
    }

    /// Whether it is known to run tests.
    pub fn runs_tests(&self) -> bool {
        self.run().is_some_and(|run| run.tests())
    }

    /// Whether it is known to run a build or a linter, and no tests.
    pub fn runs_a_build(&self) -> bool {
        self.run().is_some_and(|run| !run.tests() && !run.may_make_any_check)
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
