//! Go.

use crate::languages::GO;
use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions, TaskKind};
use crate::runners::output::{OutputRules, Sign};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "Go",
    languages: &[&GO],
    runners: &[Runner {
        programs: &["go"],
        tasks: &[
            TaskKind::Build.named(&["build", "install"]),
            TaskKind::Lint.named(&["vet"]),
            TaskKind::BuildAndTest.named(&["test"]),
        ],
        options: RunnerOptions {
            selecting: &["-run", "-skip"],
            valued: &[
                "-o",
                "-p",
                "-count",
                "-timeout",
                "-tags",
                "-parallel",
                "-coverprofile",
                "-covermode",
                "-ldflags",
                "-cpu",
            ],
            ..RunnerOptions::NONE
        },
        ..Runner::WITH_TASKS
    }],
    listing_options: &["-list"],
    output: OutputRules {
        signs: &[
            Sign::CompileError.starts("FAIL\t").containing("[build failed]"),
            Sign::Failed.starts("FAIL\t"),
            Sign::Failed.starts("FAIL").and_ends(),
            Sign::Failed.starts("--- FAIL: "),
            Sign::OnePassed.starts("--- PASS: "),
            Sign::OneSkipped.starts("--- SKIP: "),
            Sign::NoTests.starts("ok  \t").containing("[no tests to run]"),
            Sign::Passed.starts("ok  \t"),
            Sign::NoTests.starts("?   \t").containing("[no test files]"),
        ],
        failure_starts: &["--- FAIL"],
        start_failures: &["go.mod file not found"],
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
            ("go test -v -count=1 ./...", "go test: builds and tests []"),
            ("go test -run Bulk ./cart/...", "go test: builds and tests [cart, Bulk]"),
            ("go test -list .", "go test: builds []"),
            ("go run .", ""),
        ]);
    }

    #[test]
    fn outputs() {
        check_outputs(&[
            (
                "ok  \tshop/cart\t(cached)\n?   \tshop/cmd\t[no test files]",
                "Passed NoTests",
            ),
            ("ok  \tshop/cart\t0.002s [no tests to run]", "NoTests"),
            ("FAIL\tshop [build failed]", "CompileError"),
            ("--- SKIP: TestBulk (0.00s)\nFAIL", "OneSkipped Failed"),
            ("FAILING is what it does", ""),
        ]);
    }
}
