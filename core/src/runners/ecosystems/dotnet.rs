//! .NET.

use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions, TaskKind};
use crate::runners::output::{OutputRules, Sign};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: ".NET",
    runners: &[Runner {
        programs: &["dotnet"],
        tasks: &[
            TaskKind::Build.named(&["build"]),
            TaskKind::BuildAndTest.named(&["test"]),
        ],
        options: RunnerOptions {
            selecting: &["--filter"],
            valued: &["-c"],
            ..RunnerOptions::NONE
        },
        ..Runner::WITH_TASKS
    }],
    output: OutputRules {
        signs: &[
            Sign::Built.starts("Build succeeded"),
            Sign::Passed.starts("Passed!").containing("- Failed:"),
            Sign::Failed.starts("Failed!").containing("- Failed:"),
            Sign::NoTests.starts("No test matches the given"),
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
            ("dotnet build -c Release", "dotnet build: builds []"),
            ("dotnet test --filter Cart", "dotnet test: builds and tests [Cart]"),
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
