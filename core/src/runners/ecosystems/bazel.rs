//! Bazel. It builds and tests any language, and counts whole targets as tests.

use crate::runners::CheckKinds;
use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions};
use crate::runners::output::{LineReader, OutputLine, OutputRules, ReaderRow, Sign, SummaryBuilder, TestCounts};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "Bazel",
    runners: &[Runner {
        programs: &["bazel", "bazelisk"],
        shared_name: Some("bazel"),
        tasks: &[
            CheckKinds::BUILD.named(&["build"]),
            CheckKinds::BUILD_AND_TESTS.named(&["test", "coverage"]),
        ],
        options: RunnerOptions {
            names: &["--test_filter", "--test_tag_filters"],
            valued: &[
                "-c",
                "-j",
                "--config",
                "--test_output",
                "--test_env",
                "--test_arg",
                "--define",
            ],
            dry_run: &["--nobuild"],
            ..RunnerOptions::NONE
        },
        may_start_python: true,
        ..Runner::WITH_TASKS
    }],
    output: OutputRules {
        signs: &[
            Sign::Built.line("INFO: Build completed successfully*").by("bazel"),
            Sign::CompileError
                .line("{word} Build did NOT complete successfully*")
                .by("bazel"),
            Sign::NoTests.line("ERROR: No test targets were found*").by("bazel"),
            Sign::OneFailed.line("{place} FAILED in {n}.{n}s"),
        ],
        readers: &[ReaderRow::new::<TotalReader>(&["Executed {n} out of {n} test*: *"])],
        ..OutputRules::NONE
    },
    ..RunnerEcosystem::EMPTY
};

/// Reads `Executed 2 out of 3 tests: 2 tests pass and 1 fails locally.` Those not executed had a cached result.
#[derive(Default)]
struct TotalReader;

impl LineReader for TotalReader {
    fn read(&mut self, line: OutputLine<'_>, summary: &mut SummaryBuilder) {
        let (_, outcomes) = line.text.split_once(": ").unwrap_or_default();
        let mut counts = TestCounts::default();
        for outcome in outcomes.split(", ").flat_map(|part| part.split(" and ")) {
            let Some(number) = outcome.split(' ').next().and_then(|number| number.parse().ok()) else {
                return;
            };
            let word = ["pass", "skipped"].into_iter().find(|word| outcome.contains(word));
            counts += TestCounts::from_word(word.unwrap_or("failed"), number).unwrap_or_default();
        }
        summary.add_tool("bazel");
        summary.add_total(counts);
    }
}

#[cfg(test)]
mod tests {
    use crate::runners::samples::{check_commands, check_outputs};

    #[test]
    fn commands() {
        check_commands(&[
            ("bazel test //... --test_output errors", "bazel test: Tests+Build []"),
            ("bazelisk build //cart:all", "bazel build: Build [//cart:all]"),
            ("bazel query //...", ""),
        ]);
    }

    #[test]
    fn outputs() {
        check_outputs(&[
            ("Executed 0 out of 1 test: 1 test passes.", "1/0/0"),
            (
                "Executed 2 out of 4 tests: 2 tests pass, 1 fails locally and 1 was skipped.",
                "2/1/1",
            ),
            ("INFO: Build completed successfully, 4 total actions", "Built"),
            ("ERROR: Build did NOT complete successfully", "CompileError"),
        ]);
    }
}
