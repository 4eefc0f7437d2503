//! PHP: PHPUnit.

use super::common::USUAL_TEST_OPTIONS;
use crate::runners::ecosystem::{Runner, RunnerEcosystem};
use crate::runners::output::{OutputRules, Sign};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "PHP",
    runners: &[Runner {
        programs: &["phpunit"],
        options: USUAL_TEST_OPTIONS,
        ..Runner::TESTS
    }],
    output: OutputRules {
        signs: &[
            Sign::Passed.line("OK (* assertion*"),
            Sign::Failed.line("FAILURES!*"),
            Sign::Failed.line("ERRORS!*"),
            Sign::NoTests.line("No tests executed*"),
        ],
        ..OutputRules::NONE
    },
    ..RunnerEcosystem::EMPTY
};

#[cfg(test)]
mod tests {
    use crate::runners::samples::{check_commands, check_outputs};

    #[test]
    fn commands() {
        check_commands(&[("phpunit --filter testBulk", "phpunit: Tests [name:testBulk]")]);
    }

    #[test]
    fn outputs() {
        check_outputs(&[
            ("OK (3 tests, 7 assertions)", "Passed"),
            ("FAILURES!\nTests: 3, Assertions: 7, Failures: 1.", "Failed"),
            ("No tests executed!", "NoTests"),
        ]);
    }
}
