//! .NET.

use crate::runners::CheckKinds;
use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions};
use crate::runners::output::{OutputRules, Sign};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: ".NET",
    runners: &[Runner {
        programs: &["dotnet"],
        tasks: &[
            CheckKinds::BUILD.named(&["build"]),
            CheckKinds::BUILD_AND_TESTS.named(&["test"]),
        ],
        options: RunnerOptions {
            names: &["--filter"],
            valued: &["-c"],
            ..RunnerOptions::NONE
        },
        ..Runner::WITH_TASKS
    }],
    output: OutputRules {
        signs: &[
            Sign::Built.line("Build succeeded*"),
            Sign::Passed.line("Passed!*- Failed:*"),
            Sign::Failed.line("Failed!*- Failed:*"),
            Sign::NoTests.line("No test matches the given*"),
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
            ("dotnet build -c Release", "dotnet build: Build []"),
            ("dotnet test --filter Cart", "dotnet test: Tests+Build [name:Cart]"),
            ("dotnet restore", ""),
        ]);
    }

    #[test]
    fn outputs() {
        check_outputs(&[
            (
                "Passed!  - Failed:     0, Passed:     3, Skipped:     0, Total:     3",
                "Passed",
            ),
            (
                "Failed!  - Failed:     1, Passed:     2, Skipped:     0, Total:     3",
                "Failed",
            ),
            ("Build succeeded.", "Built"),
        ]);
    }
}
