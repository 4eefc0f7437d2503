//! Elixir: Mix and ExUnit.

use crate::runners::CheckKinds;
use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "Elixir",
    runners: &[Runner {
        programs: &["mix"],
        tasks: &[CheckKinds::TESTS.named(&["test"])],
        options: RunnerOptions {
            names: &["--filter", "-g", "--grep"],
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
            ("mix test test/cart_test.exs", "mix test: Tests [test/cart_test.exs]"),
            ("mix format", ""),
        ]);
    }

    #[test]
    fn outputs() {
        check_outputs(&[("1 doctest, 2 tests, 0 failures", "3/0/0")]);
    }
}
