//! C and C++: the compilers, Ninja and CTest.

use super::common::{USUAL_COMPILER_OPTIONS, USUAL_TEST_OPTIONS};
use crate::runners::ecosystem::{Runner, RunnerEcosystem};
use crate::runners::output::{OutputRules, Sign};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "C",
    runners: &[
        Runner {
            programs: &["gcc", "g++", "cc", "clang", "clang++", "ninja"],
            options: USUAL_COMPILER_OPTIONS,
            ..Runner::BUILDS
        },
        Runner {
            programs: &["ctest"],
            options: USUAL_TEST_OPTIONS,
            may_start_python: true,
            ..Runner::TESTS
        },
    ],
    output: OutputRules {
        signs: &[
            Sign::CompileError.line("fatal error:*"),
            Sign::CompileError.line("{word} fatal error:*"),
            Sign::Passed.line("100% tests passed*"),
            Sign::Failed.line("The following tests FAILED*"),
            Sign::NoTests.line("No tests were found*"),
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
        check_commands(&[
            ("gcc -o cart cart.c", "gcc: Build [cart.c]"),
            ("ctest --test-dir build -R cart", "ctest: Tests [name:cart]"),
        ]);
    }

    #[test]
    fn outputs() {
        check_outputs(&[
            ("a.c:1:10: fatal error: no.h: No such file or directory", "CompileError"),
            ("100% tests passed, 0 tests failed out of 3", "Passed"),
            ("The following tests FAILED:", "Failed"),
            ("No tests were found!!!", "NoTests"),
        ]);
    }
}
