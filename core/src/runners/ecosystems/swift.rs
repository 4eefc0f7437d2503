//! Swift: its package manager, Xcode, XCTest, Swift Testing and SwiftLint.

use crate::languages::SWIFT;
use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions, TaskWords, Wrapper};
use crate::runners::output::{LineReader, OutputLine, OutputRules, ReaderRow, Sign, SummaryBuilder, TestCounts};
use crate::runners::{CheckKinds, SelectorKind};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "Swift",
    languages: &[&SWIFT],
    runners: &[
        Runner {
            programs: &["swift"],
            tasks: &[
                CheckKinds::BUILD.named(&["build"]),
                CheckKinds::BUILD_AND_TESTS.named(&["test"]),
                CheckKinds::LINT.named(&["format lint"]).printing_only_errors(),
            ],
            options: RunnerOptions {
                names: &["--filter"],
                paths: &["--package-path"],
                parts: &["--target", "--product"],
                excluding: &[("--skip", SelectorKind::Name)],
                valued: &[
                    "-c",
                    "-j",
                    "-Xswiftc",
                    "-Xlinker",
                    "-Xcc",
                    "--configuration",
                    "--scratch-path",
                    "--build-path",
                    "--arch",
                ],
                dry_run: &["--show-bin-path", "--list-tests", "-l"],
                ..RunnerOptions::NONE
            },
            error_line: Some("…error:"),
            ..Runner::WITH_TASKS
        },
        Runner {
            programs: &["xcodebuild"],
            tasks: &[
                CheckKinds::BUILD
                    .named(XCODE_BUILDS)
                    .only_with(&["-quiet"])
                    .printing_only_errors(),
                CheckKinds::BUILD.named(XCODE_BUILDS),
                CheckKinds::BUILD_AND_TESTS.named(&["test"]),
                CheckKinds::TESTS.named(&["test-without-building"]),
                CheckKinds::BUILD.by_default(),
            ],
            task_words: TaskWords::Each,
            options: XCODE_OPTIONS,
            error_line: Some("…error:"),
            ..Runner::WITH_TASKS
        },
        Runner {
            programs: &["swiftlint"],
            tasks: &[
                CheckKinds::LINT
                    .by_default()
                    .only_with(&["--quiet"])
                    .printing_only_errors(),
                CheckKinds::LINT.by_default(),
            ],
            filler_words: &["lint"],
            options: RunnerOptions {
                paths: &["--path"],
                valued: &["--config", "--reporter"],
                dry_run: &["--fix", "--autocorrect", "version", "rules"],
                ..RunnerOptions::NONE
            },
            ..Runner::WITH_TASKS
        },
        Runner {
            programs: &["swiftformat"],
            tasks: &[CheckKinds::LINT.by_default().only_with(&["--lint"])],
            ..Runner::WITH_TASKS
        },
    ],
    wrappers: &[Wrapper::new(&["xcrun"], &["--sdk", "-sdk", "--toolchain"])],
    output: OutputRules {
        signs: &[
            Sign::Built.line("Build complete!*").by("swift"),
            Sign::Built.line("Build of * complete!*").by("swift"),
            Sign::Built
                .line("{word} BUILD SUCCEEDED {star}{star}*")
                .by("xcodebuild"),
            Sign::Built
                .line("{word} TEST BUILD SUCCEEDED {star}{star}*")
                .by("xcodebuild"),
            Sign::Built
                .line("{word} ARCHIVE SUCCEEDED {star}{star}*")
                .by("xcodebuild"),
            Sign::CompileError
                .line("{word} BUILD FAILED {star}{star}*")
                .by("xcodebuild"),
            Sign::CompileError
                .line("{word} TEST BUILD FAILED {star}{star}*")
                .by("xcodebuild"),
            Sign::CompileError
                .line("The following build commands failed:")
                .by("xcodebuild"),
            Sign::Failed.line("{word} TEST *FAILED {star}{star}*").by("xcodebuild"),
            Sign::Failed.line("Failing tests:").by("xcodebuild"),
            Sign::Failed.line("Testing failed:").by("xcodebuild"),
            // This ends the list of the build commands that failed.
            Sign::Problem.line("({1+} failure*)"),
            // xcbeautify and xcpretty
            Sign::Built.line("Build Succeeded"),
            Sign::Built.line("▸ Build Succeeded"),
            Sign::OneFailed.line("Test Case '{name}' failed *"),
            Sign::OneFailed.line("Test case '{name}' failed *"),
            Sign::OneFailed.line("✘ Test {name}() failed after *"),
            Sign::NoTests.line("warning: No matching test cases were run"),
            Sign::LintPassed
                .line("Done linting! Found {n} violation*, 0 serious *")
                .by("swiftlint"),
            Sign::LintError
                .line("Done linting! Found {n} violation*, {1+} serious *")
                .by("swiftlint"),
            Sign::LintPassed
                .line("0/{n} files require formatting*")
                .by("swiftformat"),
            Sign::LintError
                .line("{1+}/{n} files require formatting*")
                .by("swiftformat"),
        ],
        readers: &[ReaderRow::new::<TestReader>(&[
            "Executed {n} test*, with *",
            "{word} Test run with {n} test*",
            "Test run with {n} test*",
            "Test case '*' passed *",
            "{word} TEST *SUCCEEDED *",
        ])],
        start_failures: &["xcodebuild: error: ", "Could not find Package.swift"],
        ..OutputRules::NONE
    },
    ..RunnerEcosystem::EMPTY
};

const XCODE_BUILDS: &[&str] = &["build", "build-for-testing", "archive"];

#[rustfmt::skip]
const XCODE_OPTIONS: RunnerOptions = RunnerOptions {
    names: &["-only-testing"],
    parts: &["-testPlan", "-target"],
    excluding: &[("-skip-testing", SelectorKind::Name)],
    valued: &[
        "-project", "-workspace", "-scheme", "-configuration", "-destination", "-destination-timeout", "-sdk", "-arch",
        "-derivedDataPath", "-resultBundlePath", "-archivePath", "-xcconfig", "-xctestrun", "-enableCodeCoverage",
        "-parallel-testing-enabled", "-test-timeouts-enabled", "-clonedSourcePackagesDirPath", "-jobs",
    ],
    dry_run: &[
        "-list", "-version", "-showBuildSettings", "-showdestinations", "-showsdks", "-showTestPlans", "-exportArchive",
        "-resolvePackageDependencies", "-runFirstLaunch", "-downloadPlatform", "-enumerate-tests",
    ],
    ..RunnerOptions::NONE
};

/// Reads XCTest and Swift Testing, which run one after the other, and Xcode's verdict on both.
#[derive(Default)]
struct TestReader {
    has_seen_an_empty_run: bool,
    has_seen_a_test: bool,
    /// XCTest's latest counts, if the line that says what they sum up was filtered out.
    unlabelled: Option<TestCounts>,
    /// How many passes have been taken from such counts.
    unlabelled_passes: u64,
}

impl LineReader for TestReader {
    fn read(&mut self, line: OutputLine<'_>, summary: &mut SummaryBuilder) {
        if let Some(counts) = xctest_counts(line) {
            self.read_xctest(counts, line.previous, summary);
        } else if let Some((_, rest)) = line.text.split_once("Test run with ") {
            self.take_unlabelled(summary);
            self.read_swift_testing(rest, summary);
        } else if line.text.starts_with("Test case ") {
            // Tests that run in parallel have no summary.
            self.has_seen_a_test = true;
        } else if line.text.starts_with("** TEST ") {
            self.take_unlabelled(summary);
            // Xcode also succeeds when a filter matches nothing.
            let is_empty = self.has_seen_an_empty_run && !self.has_seen_a_test;
            summary.add_tool("xcodebuild");
            summary.add_sign(if is_empty { Sign::NoTests } else { Sign::Passed });
        }
    }
}

impl TestReader {
    /// XCTest sums up each class, then their bundle, and then the run. `previous` says which, unless it was filtered out.
    fn read_xctest(&mut self, counts: TestCounts, previous: &str, summary: &mut SummaryBuilder) {
        self.has_seen_a_test |= counts.total() > 0;
        let earlier = self.unlabelled.take();
        if previous.starts_with("Test Suite 'All tests'") || previous.starts_with("Test Suite 'Selected tests'") {
            self.has_seen_an_empty_run |= counts.total() == 0;
            summary.add_part(counts);
        } else if counts.failed > 0 {
            summary.add_sign(Sign::Failed);
        } else if counts.passed > 0 && !previous.starts_with("Test Suite '") {
            summary.add_sign(Sign::Passed);
            self.unlabelled = Some(counts);
            // The bundle and the run have the same counts.
            if earlier == Some(counts) {
                self.take_unlabelled(summary);
            }
        }
    }

    /// Takes the latest unlabelled counts for the total so far, which includes any that were taken before.
    fn take_unlabelled(&mut self, summary: &mut SummaryBuilder) {
        if let Some(counts) = self.unlabelled.take()
            && counts.passed > self.unlabelled_passes
        {
            summary.add_part(TestCounts::default().out_of(counts.passed - self.unlabelled_passes));
            self.unlabelled_passes = counts.passed;
        }
    }

    /// Reads `3 tests in 1 suite passed after 0.1 seconds.` A failed run counts its issues, and not its failed tests.
    fn read_swift_testing(&mut self, text: &str, summary: &mut SummaryBuilder) {
        let Some(total) = text.split(' ').next().and_then(|number| number.parse().ok()) else {
            return;
        };
        self.has_seen_a_test |= total > 0;
        if text.contains(" failed after ") {
            summary.add_sign(Sign::Failed);
        } else if text.contains(" passed after ") && total > 0 {
            summary.add_part(TestCounts::default().out_of(total));
        }
    }
}

/// Reads `Executed 5 tests, with 1 test skipped and 2 failures (0 unexpected) in …`.
fn xctest_counts(line: OutputLine<'_>) -> Option<TestCounts> {
    let (total, rest) = line.after("Executed ")?.split_once(' ')?;
    let total: u64 = total.parse().ok()?;
    let (_, details) = rest.split_once(", with ")?;
    let (skipped, failures) = details.split_once(" skipped and ").unwrap_or(("0", details));
    let first_number = |text: &str| text.split(' ').next()?.parse::<u64>().ok();

    let not_passed = TestCounts {
        passed: 0,
        // It counts failed assertions, of which one test can have several.
        failed: first_number(failures)?.min(total.max(1)),
        skipped: first_number(skipped)?,
    };
    Some(not_passed.out_of(total))
}

#[cfg(test)]
mod tests {
    use crate::runners::samples::{check_commands, check_outputs};

    #[test]
    fn commands() {
        check_commands(&[
            ("swift build -c release", "swift build: Build []"),
            (
                "swift test --filter CartTests",
                "swift test: Tests+Build [name:CartTests]",
            ),
            ("xcodebuild -scheme Shop -configuration Debug", "xcodebuild: Build []"),
            (
                "xcodebuild clean test -scheme Shop -only-testing:ShopTests/Cart",
                "xcodebuild test: Tests+Build [name:ShopTests/Cart]",
            ),
            (
                "xcodebuild test -skip-testing:UITests",
                "xcodebuild test: Tests+Build [!name:UITests]",
            ),
            ("xcodebuild -list", ""),
            ("swiftlint lint --strict", "swiftlint: Lint []"),
        ]);
    }

    #[test]
    fn outputs() {
        check_outputs(&[
            (
                "Test Suite 'Cart' passed at 1.\n\
                 Executed 3 tests, with 0 failures (0 unexpected) in 1 (1) seconds\n\
                 Test Suite 'All tests' failed at 1.\n\
                 Executed 5 tests, with 1 test skipped and 1 failure (0 unexpected) in 1 (1) seconds",
                "3/1/1",
            ),
            (
                "Executed 3 tests, with 0 failures (0 unexpected) in 1 (1) seconds",
                "Passed",
            ),
            (
                "Test Suite 'Selected tests' passed at 1.\n\
                 Executed 0 tests, with 0 failures (0 unexpected) in 0 (0) seconds\n\
                 ** TEST SUCCEEDED **",
                "0/0/0 NoTests",
            ),
            ("✔ Test run with 7 tests in 2 suites passed after 0.1 seconds.", "7/0/0"),
            (
                "✘ Test run with 3 tests failed after 0.1 seconds with 1 issue.",
                "Failed",
            ),
            ("** TEST SUCCEEDED **\n\nTesting started", "Passed"),
            (
                &[3, 3, 6, 6]
                    .map(|total| format!("Executed {total} tests, with 0 failures (0 unexpected)\n"))
                    .concat(),
                "6/0/0 Passed",
            ),
            (
                "Executed 3 tests, with 0 failures (0 unexpected)\n** TEST SUCCEEDED **",
                "3/0/0 Passed",
            ),
            ("** TEST FAILED **", "Failed"),
            ("** TEST BUILD SUCCEEDED **", "Built"),
            ("** TEST BUILD FAILED **", "CompileError"),
            ("Build complete! (2.1s)", "Built"),
            ("Done linting! Found 12 violations, 0 serious in 3 files.", "LintPassed"),
        ]);
    }
}
