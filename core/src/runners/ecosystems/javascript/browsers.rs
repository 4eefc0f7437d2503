//! The runners that test in a browser.

use super::test_runners::TEST_RUNNER_OPTIONS;
use crate::runners::CheckKinds;
use crate::runners::ecosystem::{Runner, RunnerEcosystem};
use crate::runners::output::{
    LineReader, OutputLine, OutputRules, ReaderRow, Sign, SummaryBuilder, TestCounts, TestName,
};

pub static TOOLS: RunnerEcosystem = RunnerEcosystem {
    runners: &[
        Runner {
            programs: &["playwright"],
            tasks: &[CheckKinds::TESTS.named(&["test"])],
            options: TEST_RUNNER_OPTIONS,
            ..Runner::WITH_TASKS
        },
        Runner {
            programs: &["cypress"],
            tasks: &[CheckKinds::TESTS.named(&["run"])],
            options: TEST_RUNNER_OPTIONS,
            ..Runner::WITH_TASKS
        },
    ],
    output: OutputRules {
        signs: &[
            // Playwright
            Sign::Interrupted.line("{1+} interrupted").by("playwright"),
            Sign::Interrupted.line("{1+} did not run").by("playwright"),
            Sign::NoTests.line("Error: No tests found*"),
            // Cypress
            Sign::Passed.line("✔ All specs passed!*").by("cypress"),
            Sign::Failed.line("✖ {1+} of {n} failed (*").by("cypress"),
        ],
        readers: &[ReaderRow::new::<PlaywrightReader>(&[
            "Running {n} test* using *",
            "{n} failed",
            "{n} flaky",
            "{n} passed (*)",
            "{file}:{n}:{n} › *",
            "{word} › {file}:{n}:{n} › *",
        ])],
        ..OutputRules::NONE
    },
    ..RunnerEcosystem::EMPTY
};

/// Reads Playwright's summary, which lists the tests that failed before it counts those that passed.
#[derive(Default)]
struct PlaywrightReader {
    /// Whether the tests that are being listed passed when they were tried again.
    lists_flaky_tests: bool,
}

impl LineReader for PlaywrightReader {
    fn read(&mut self, line: OutputLine<'_>, summary: &mut SummaryBuilder) {
        if line.text.starts_with("Running ") {
            summary.trust_lone_counts();
        } else if line.text.contains(" › ") {
            self.read_listed_test(line, summary);
        } else if !line.text.contains(" passed (") {
            self.lists_flaky_tests = line.text.ends_with(" flaky");
        } else if let Some(counts) = TestCounts::from_numbers_first(line.text) {
            summary.add_tool("playwright");
            if line.previous.is_empty() {
                summary.add_sign(Sign::FailuresMayPrecede);
            }
            if summary.follows_counts() && line.previous.ends_with(" skipped") {
                summary.add_to_last(counts);
            } else {
                summary.add_part(counts);
            }
        }
    }
}

impl PlaywrightReader {
    fn read_listed_test(&self, line: OutputLine<'_>, summary: &mut SummaryBuilder) {
        // At the margin, such a line only says whose output follows.
        if self.lists_flaky_tests || !line.is_indented {
            return;
        }
        let test = line.text.split_once("] › ").map_or(line.text, |(_, test)| test);
        if let Some((place, name)) = test.split_once(" › ") {
            summary.add_tool("playwright");
            let name = name.trim_end_matches(['─', ' ']);
            summary.add_named(Sign::OneFailed, TestName::new(place.split(':').next(), Some(name)));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::runners::samples::{check_commands, check_names, check_outputs};

    #[test]
    fn commands() {
        check_commands(&[("playwright test -g bulk", "playwright test: Tests [name:bulk]")]);
    }

    #[test]
    fn outputs() {
        check_outputs(&[
            // Playwright
            (
                "  1 failed\n    a.spec.js:3:1 › adds\n  2 passed (1.4s)",
                "2/1/0 OneFailed",
            ),
            ("  1 flaky\n    a.spec.js:3:1 › adds\n  2 passed (1.4s)", "2/0/0"),
            ("Running 3 tests using 1 worker\n  3 skipped", "0/0/3"),
            ("  2 passed (1.4s)", "2/0/0 FailuresMayPrecede"),
        ]);
    }

    #[test]
    fn names() {
        check_names(&[(
            "  1 failed\n    [chromium] › t/a.spec.mjs:1:9 › cart › rounds ───",
            "-t/a.spec.mjs cart › rounds",
        )]);
    }
}
