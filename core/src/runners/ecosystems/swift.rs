//! Swift's package manager.

use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions, TaskKind};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "Swift",
    runners: &[Runner {
        programs: &["swift"],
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
    ..RunnerEcosystem::EMPTY
};

#[cfg(test)]
mod tests {
    use crate::runners::samples::check_commands;

    #[test]
    fn commands() {
        check_commands(&[
            ("swift build -c release", "swift build: builds []"),
            (
                "swift test --filter CartTests",
                "swift test: builds and tests [CartTests]",
            ),
        ]);
    }
}
