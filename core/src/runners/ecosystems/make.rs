//! Make and just, whose recipes can run the tools of any language.

use crate::runners::CheckKinds;
use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions};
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
            Sign::ScriptFailed.line("make: {star}{star}{star} *Error*"),
            Sign::NoTests.line("make: 'test' is up to date*"),
            Sign::NoTests.line("make: Nothing to be done for 'test'*"),
        ],
        start_failures: &["No rule to make target"],
        ..OutputRules::NONE
    },
    ..RunnerEcosystem::EMPTY
};

/// What Make and just have in common.
const RECIPE_RUNNER: Runner = Runner {
    tasks: &[
        CheckKinds::TESTS.named(&["test", "tests", "check"]),
        CheckKinds::BUILD.named(&["build", "all"]),
        CheckKinds::BUILD.by_default(),
    ],
    options: RunnerOptions {
        paths: &["-C"],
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
            ("make -j 4", "make: Build []"),
            ("make -C api V=1 test", "make test: Tests [api]"),
            ("make -n test", ""),
            ("make deploy", ""),
            ("just check", "just check: Tests []"),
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
