//! Make and just, whose recipes can run the tools of any language.

use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions, TaskKind};
use crate::runners::output::{OutputRules, Sign};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "Make",
    runners: &[
        Runner {
            programs: &["make"],
            options: RunnerOptions {
                dry_run: &["-n"],
                ..RECIPE_RUNNER.options
            },
            may_test_in_any_task: true,
            ..RECIPE_RUNNER
        },
        Runner {
            programs: &["just"],
            ..RECIPE_RUNNER
        },
    ],
    output: OutputRules {
        signs: &[
            Sign::ScriptFailed.starts("make: *** ").containing("Error"),
            Sign::NoTests.starts("make: 'test' is up to date"),
            Sign::NoTests.starts("make: Nothing to be done for 'test'"),
        ],
        start_failures: &["No rule to make target"],
        ..OutputRules::NONE
    },
    ..RunnerEcosystem::EMPTY
};

/// What Make and just have in common.
const RECIPE_RUNNER: Runner = Runner {
    tasks: &[
        TaskKind::Test.named(&["test", "tests", "check"]),
        TaskKind::Build.named(&["build", "all"]),
    ],
    default_task: Some(TaskKind::Build),
    options: RunnerOptions {
        selecting: &["-C"],
        valued: &["-f"],
        ..RunnerOptions::NONE
    },
    runs_scripts: true,
    may_start_python: true,
    ..Runner::WITH_TASKS
};

#[cfg(test)]
mod tests {
    use crate::runners::samples::{check_commands, check_outputs};

    #[test]
    fn commands() {
        check_commands(&[
            ("make -j 4", "make: builds []"),
            ("make -C api V=1 test", "make test: tests [api]"),
            ("make -n test", ""),
            ("make deploy", ""),
            ("just check", "just check: tests []"),
        ]);
    }

    #[test]
    fn outputs() {
        check_outputs(&[
            ("make: *** [Makefile:2: test] Error 1", "ScriptFailed"),
            ("make: 'test' is up to date.", "NoTests"),
        ]);
    }
}
