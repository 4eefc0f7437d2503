//! Go.

use crate::languages::GO;
use crate::runners::CheckKinds;
use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions};
use crate::runners::output::{OutputRules, Sign};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "Go",
    languages: &[&GO],
    runners: &[Runner {
        programs: &["go"],
        tasks: &[
            CheckKinds::BUILD.named(&["build", "install"]),
            CheckKinds::LINT.named(&["vet"]),
            CheckKinds::BUILD_AND_TESTS.named(&["test"]),
        ],
        options: RunnerOptions {
            names: &["-run", "-skip"],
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
            Sign::CompileError.line("FAIL *[build failed]*"),
            Sign::Failed.line("FAIL {place} {n}.{n}s"),
            Sign::Failed.line("FAIL"),
            Sign::Failed.line("--- FAIL: *"),
            Sign::OnePassed.line("--- PASS: *"),
            Sign::OneSkipped.line("--- SKIP: *"),
            Sign::NoTests.line("ok *[no tests to run]*"),
            Sign::Passed.line("ok {place} {n}.{n}s*"),
            Sign::Passed.line("ok {place} (cached)*"),
            Sign::NoTests.line("? *[no test files]*"),
        ],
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
            ("go test -v -count=1 ./...", "go test: Tests+Build []"),
            ("go test -run Bulk ./cart/...", "go test: Tests+Build [cart, name:Bulk]"),
            ("go test -list .", "go test: Build []"),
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
