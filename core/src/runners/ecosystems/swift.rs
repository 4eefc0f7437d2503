//! Swift's package manager.

use crate::runners::CheckKinds;
use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "Swift",
    runners: &[Runner {
        programs: &["swift"],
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
    ..RunnerEcosystem::EMPTY
};

#[cfg(test)]
mod tests {
    use crate::runners::samples::check_commands;

    #[test]
    fn commands() {
        check_commands(&[
            ("swift build -c release", "swift build: Build []"),
            (
                "swift test --filter CartTests",
                "swift test: Tests+Build [name:CartTests]",
            ),
        ]);
    }
}
