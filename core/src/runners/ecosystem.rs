//! The rows in which an ecosystem describes its tools.

use std::fmt;

use super::output::OutputRules;
use crate::languages::Language;

/// The tools of one community, such as Python's, and what they print.
pub struct RunnerEcosystem {
    pub name: &'static str,
    /// The languages that its runners test. If there are none, its runs are compared with those of any ecosystem.
    pub languages: &'static [&'static Language],
    pub runners: &'static [Runner],
    pub wrappers: &'static [Wrapper],
    /// Other names of its programs, each with the usual name. A version at the end of a name is ignored.
    pub aliases: &'static [(&'static str, &'static str)],
    /// The options with which a runner lists or compiles its tests, and runs none. A script passes its options on, so
    /// these count for every runner.
    pub listing_options: &'static [&'static str],
    /// The options with which a runner may do nothing at all. These too count for every runner.
    pub idle_options: &'static [&'static str],
    /// The folders and scripts whose selection is, in practice, that of the whole suite. These too count for every runner.
    pub whole_suite_names: &'static [&'static str],
    pub output: OutputRules,
}

/// A program that runs tests or builds.
#[derive(Debug, PartialEq)]
pub struct Runner {
    /// Its names, without a folder or a wrapper.
    pub programs: &'static [&'static str],
    /// The one name for all of `programs`, if they run the same scripts.
    pub shared_name: Option<&'static str>,
    /// Its subcommands. If it has any, its first operand is taken for one.
    pub tasks: &'static [RunnerTask],
    /// What it does when it is given no subcommand.
    pub default_task: Option<TaskKind>,
    pub options: RunnerOptions,
    /// Whether it runs the project's scripts. They may start several runners, so one summary does not sum them up.
    pub runs_scripts: bool,
    /// Whether any of its tasks may run tests, whatever the task is called.
    pub may_test_in_any_task: bool,
    /// Whether it is written in Python, or starts programs that may be.
    pub may_start_python: bool,
    /// Whether its last summary is that of the whole run. An earlier one is then the output of some test.
    pub ends_with_total: bool,
    /// Whether its last word on its tests is that the build succeeded.
    pub ends_with_build_result: bool,
}

/// The subcommands of a runner that do one kind of work.
#[derive(Debug, PartialEq)]
pub struct RunnerTask {
    pub kind: TaskKind,
    pub names: &'static [&'static str],
}

/// A way of checking code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum CheckKind {
    Tests,
    Build,
    TypeCheck,
    /// A linter, or a check of formatting.
    Lint,
}

impl CheckKind {
    /// Every kind, in the order in which reports list them.
    pub const ALL: [Self; 4] = [Self::Tests, Self::Build, Self::TypeCheck, Self::Lint];
}

/// The work that a task does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskKind {
    Test,
    Build,
    BuildAndTest,
    /// A build that fails over style too, so only its success says anything.
    Lint,
    /// A build that only checks types.
    TypeCheck,
}

/// The options of a runner that matter. Any other is taken for a switch that changes nothing.
#[derive(Debug, PartialEq)]
pub struct RunnerOptions {
    /// Their value narrows the run, as in `-k bulk`.
    pub selecting: &'static [&'static str],
    /// They narrow the run by themselves, as `--lib` does.
    pub limiting: &'static [&'static str],
    /// They narrow the run to what failed last time.
    pub rerunning: &'static [&'static str],
    /// They take a value that narrows nothing. If one is left out, its value is taken for a test's name.
    pub valued: &'static [&'static str],
    /// With one of these it only says what it would do.
    pub dry_run: &'static [&'static str],
    /// Without this it is no runner, as `node` is none without `--test`.
    pub required: Option<&'static str>,
}

/// A program that runs another, and passes on its output and exit status.
pub struct Wrapper {
    /// The words that it starts with, as `uv run`.
    pub words: &'static [&'static str],
    /// Its options that take a value.
    pub valued: &'static [&'static str],
    /// How many operands stand before the command.
    pub operands: usize,
}

impl RunnerEcosystem {
    /// The defaults for the fields that an ecosystem leaves out.
    pub const EMPTY: Self = Self {
        name: "",
        languages: &[],
        runners: &[],
        wrappers: &[],
        aliases: &[],
        listing_options: &[],
        idle_options: &[],
        whole_suite_names: &[],
        output: OutputRules::NONE,
    };

    /// Whether the file at `path` is code that its runners test.
    pub fn has_code_in(&self, path: &str) -> bool {
        self.languages.iter().any(|language| language.has_tested_code_in(path))
    }
}

impl PartialEq for RunnerEcosystem {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for RunnerEcosystem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

impl Runner {
    /// The defaults for a program whose subcommand says what it does.
    pub const WITH_TASKS: Self = Self {
        programs: &[],
        shared_name: None,
        tasks: &[],
        default_task: None,
        options: RunnerOptions::NONE,
        runs_scripts: false,
        may_test_in_any_task: false,
        may_start_python: false,
        ends_with_total: false,
        ends_with_build_result: false,
    };

    /// The defaults for a program that always runs tests.
    pub const TESTS: Self = Self {
        default_task: Some(TaskKind::Test),
        ..Self::WITH_TASKS
    };

    /// The defaults for a program that always builds.
    pub const BUILDS: Self = Self {
        default_task: Some(TaskKind::Build),
        ..Self::WITH_TASKS
    };

    /// The work that `task` does, or with `None` the bare program.
    pub(super) fn kind_of(&self, task: Option<&str>) -> Option<TaskKind> {
        let Some(name) = task else {
            return self.default_task;
        };
        let task = self.tasks.iter().find(|task| task.names.contains(&name))?;
        Some(task.kind)
    }
}

impl TaskKind {
    /// The row for the subcommands `names`, which do this work.
    pub const fn named(self, names: &'static [&'static str]) -> RunnerTask {
        RunnerTask { kind: self, names }
    }

    pub(super) fn tests(self) -> bool {
        match self {
            Self::Test | Self::BuildAndTest => true,
            Self::Build | Self::Lint | Self::TypeCheck => false,
        }
    }

    pub(super) fn builds(self) -> bool {
        match self {
            Self::Build | Self::BuildAndTest | Self::Lint | Self::TypeCheck => true,
            Self::Test => false,
        }
    }
}

impl RunnerOptions {
    /// The defaults for the fields that a runner leaves out.
    pub const NONE: Self = Self {
        selecting: &[],
        limiting: &[],
        rerunning: &[],
        valued: &[],
        dry_run: &[],
        required: None,
    };
}

impl Wrapper {
    /// A wrapper that starts with `words`, and whose options `valued` take a value.
    pub const fn new(words: &'static [&'static str], valued: &'static [&'static str]) -> Self {
        Self {
            words,
            valued,
            operands: 0,
        }
    }

    /// The same wrapper with operands of its own, such as the duration in `timeout 60`.
    pub const fn with_operands(self, operands: usize) -> Self {
        Self { operands, ..self }
    }
}
