//! Elixir: Mix and ExUnit.

use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions, TaskKind};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "Elixir",
    runners: &[Runner {
        programs: &["mix"],
        tasks: &[TaskKind::Test.named(&["test"])],
        options: RunnerOptions {
            selecting: &["--filter", "-g", "--grep"],
            ..RunnerOptions::NONE
        },
        ..Runner::WITH_TASKS
    }],
    ..RunnerEcosystem::EMPTY
};

#[cfg(test)]
mod tests {
    use crate::runners::samples::{check_commands, check_outputs};

    #[test]
    fn commands() {
        check_commands(&[
            ("mix test test/cart_test.exs", "mix test: tests [test/cart_test.exs]"),
            ("mix format", ""),
        ]);
    }

    #[test]
    fn outputs() {
        check_outputs(&[("1 doctest, 2 tests, 0 failures", "3/0/0")]);
    }
}
