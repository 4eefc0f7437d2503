//! Rust: Cargo, nextest and `rustc`.

use super::common::USUAL_COMPILER_OPTIONS;
use crate::languages::RUST;
use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions};
use crate::runners::output::{
    CountRole, LineReader, OutputLine, OutputRules, ReaderRow, Sign, SummaryBuilder, TestCounts,
};
use crate::runners::{CheckKinds, SelectorKind};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "Rust",
    languages: &[&RUST],
    runners: &[
        Runner {
            programs: &["cargo"],
            tasks: &[
                CheckKinds::BUILD.named(&["build", "b", "check", "c"]),
                CheckKinds::LINT.named(&["clippy"]),
                CheckKinds::BUILD_AND_TESTS.named(&["test", "t", "nextest run", "nextest"]),
            ],
            operands: SelectorKind::Name,
            options: CARGO_OPTIONS,
            ..Runner::WITH_TASKS
        },
        Runner {
            programs: &["rustc"],
            options: USUAL_COMPILER_OPTIONS,
            ..Runner::BUILDS
        },
    ],
    listing_options: &["--no-run"],
    output: OutputRules {
        signs: &[
            Sign::Built.line("Finished * target(s) in *"),
            Sign::CompileError.line("error[E*]*"),
            Sign::CompileError.line("error: could not compile*"),
            Sign::Failed.line("error: test failed*"),
            Sign::Failed.line("error: doctest failed*"),
            Sign::Failed.line("error: test run failed*"),
            Sign::Failed.line("error: * target failed*"),
            Sign::Failed.line("error: * targets failed*"),
        ],
        // nextest
        counts: &[CountRole::Total.line("Summary [* run: *")],
        readers: &[ReaderRow::new::<CargoTestReader>(&["Starting *", "test result: *"])],
        start_failures: &[
            "no such command",
            "unexpected argument",
            "could not find `Cargo.toml`",
            "did not match any packages",
            "no test target named",
        ],
        ..OutputRules::NONE
    },
    ..RunnerEcosystem::EMPTY
};

#[rustfmt::skip]
const CARGO_OPTIONS: RunnerOptions = RunnerOptions {
    names: &[
        "-p", "-E", "--package", "--test", "--bin", "--example", "--bench", "--manifest-path", "--exclude", "--skip",
    ],
    limiting: &["--lib", "--doc", "--bins", "--ignored"],
    valued: &[
        "-j", "-F", "-P", "--jobs", "--features", "--target", "--target-dir", "--profile", "--color",
        "--message-format", "--test-threads",
    ],
    ..RunnerOptions::NONE
};

/// Reads the summary of each test program, unless it is only quoted. nextest quotes those of the programs that fail.
#[derive(Default)]
struct CargoTestReader {
    /// How many totals had been read when nextest last started. The next total is its end.
    totals_before_nextest: Option<usize>,
}

impl LineReader for CargoTestReader {
    fn read(&mut self, line: OutputLine<'_>, summary: &mut SummaryBuilder) {
        if line.after("Starting ").is_some_and(|rest| rest.contains(" across ")) {
            self.totals_before_nextest = Some(summary.totals_read());
        }

        let is_in_nextest = self.totals_before_nextest == Some(summary.totals_read());
        if is_in_nextest || line.is_indented {
            return;
        }
        if let Some(result) = line.after("test result: ")
            && result.contains(" passed; ")
            && let Some(counts) = TestCounts::from_numbers_first(result)
        {
            summary.add_part(counts);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::runners::samples::{check_commands, check_outputs};

    #[test]
    fn commands() {
        check_commands(&[
            (
                "cargo +nightly test -p core --lib -- --nocapture",
                "cargo test: Tests+Build [name:core, part:--lib]",
            ),
            ("cargo test --no-run", "cargo test: Build []"),
            ("cargo nextest list", "cargo nextest: Build [name:list]"),
            ("cargo clippy --features schema", "cargo clippy: Lint []"),
            ("cargo run", ""),
        ]);
    }

    #[test]
    fn outputs() {
        let cargo = "test result: ok. 4 passed; 0 failed; 1 ignored; 0 measured; 7 filtered out; finished in 0.01s\n";
        let nextest = format!(
            "Starting 9 tests across 2 binaries\n{cargo} \
             Summary [ 0.1s] 9 tests run: 8 passed (1 slow), 1 timed out, 2 skipped\n"
        );
        check_outputs(&[
            (&cargo.repeat(2), "8/0/2"),
            (&nextest, "8/1/2"),
            (&format!("{nextest}{cargo}"), "12/1/3"),
            ("7:test result: ok. 4 passed; 0 failed", ""),
            ("error[E0308]: mismatched types", "CompileError"),
            ("    Finished `dev` profile [unoptimized] target(s) in 0.52s", "Built"),
        ]);
    }
}
