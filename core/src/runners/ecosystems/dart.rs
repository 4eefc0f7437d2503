//! Dart and Flutter.

use crate::languages::DART;
use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions, Wrapper};
use crate::runners::output::{
    LineReader, OutputLine, OutputRules, ReaderRow, Sign, SummaryBuilder, TestCounts, TestName,
};
use crate::runners::{CheckKinds, SelectorKind};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "Dart",
    languages: &[&DART],
    runners: &[Runner {
        programs: &["dart", "flutter"],
        tasks: &[
            CheckKinds::TESTS.named(&["test", "run test"]),
            CheckKinds::LINT.and(CheckKinds::TYPE_CHECK).named(&["analyze"]),
            CheckKinds::LINT
                .named(&["format"])
                .only_with(&["--set-exit-if-changed"]),
            CheckKinds::BUILD.named(&["build *", "compile *"]),
        ],
        options: RunnerOptions {
            names: &["-n", "-N", "-t", "--name", "--plain-name", "--tags"],
            parts: &["--shard-index"],
            excluding: &[("-x", SelectorKind::Name), ("--exclude-tags", SelectorKind::Name)],
            valued: &[
                "-d",
                "-j",
                "-o",
                "-p",
                "-r",
                "--reporter",
                "--platform",
                "--timeout",
                "--concurrency",
                "--output",
                "--flavor",
                "--dart-define",
            ],
            ..RunnerOptions::NONE
        },
        ..Runner::WITH_TASKS
    }],
    wrappers: &[Wrapper::new(&["fvm"], &[])],
    output: OutputRules {
        signs: &[
            Sign::NoTests.line("No tests ran."),
            Sign::NoTests.line("No tests match *"),
            Sign::Clean.line("No issues found!*"),
            Sign::Problem.line("error • * • {file}:{n}:{n} • *"),
            Sign::Problem.line("error - {file}:{n}:{n} - *"),
            // Hints are counted too, and only Flutter fails over those.
            Sign::Warning.line("{1+} issue* found.*"),
            Sign::Clean.line("Formatted {n} file* (0 changed) *"),
            Sign::Built.line("✓ Built build/*"),
        ],
        readers: &[ReaderRow::new::<ProgressReader>(&["{n}:{n} +{n}*"])],
        start_failures: &["No pubspec.yaml file found"],
        ..OutputRules::NONE
    },
    ..RunnerEcosystem::EMPTY
};

/// Reads `00:02 +9 ~1 -2: TEXT`, which counts the passed, skipped and failed tests so far.
#[derive(Default)]
struct ProgressReader;

impl LineReader for ProgressReader {
    fn read(&mut self, line: OutputLine<'_>, summary: &mut SummaryBuilder) {
        let Some((progress, text)) = line.text.split_once(": ") else {
            return;
        };
        if let Some(test) = text.strip_suffix(" [E]") {
            let (file, name) = match test.split_once(": ") {
                Some((file, name)) if file.ends_with(".dart") => (Some(file), name),
                _ => (None, test),
            };
            return summary.add_named(Sign::OneFailed, TestName::new(file, Some(name)));
        }

        let count = |mark| {
            progress
                .split(' ')
                .find_map(|word| word.strip_prefix(mark)?.parse().ok())
                .unwrap_or(0)
        };
        let counts = TestCounts {
            passed: count('+'),
            failed: count('-'),
            skipped: count('~'),
        };
        match text {
            "All tests passed!" | "All other tests passed!" | "All tests skipped." => summary.add_total(counts),
            "Some tests failed." => {
                summary.add_total(counts);
                summary.add_sign(Sign::Failed);
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::runners::samples::{check_commands, check_names, check_outputs};

    #[test]
    fn commands() {
        check_commands(&[
            (
                "flutter test test/a_test.dart --plain-name adds",
                "flutter test: Tests [test/a_test.dart, name:adds]",
            ),
            ("dart analyze", "dart analyze: TypeCheck+Lint []"),
            ("flutter build apk --debug", "flutter build apk: Build []"),
            ("dart format .", ""),
            ("flutter pub get", ""),
        ]);
    }

    #[test]
    fn outputs() {
        check_outputs(&[
            (
                "00:00 +9: adds\r00:00 \x1b[32m+10\x1b[0m ~1: All tests passed!\x1b[0m",
                "10/0/1",
            ),
            ("00:02 +9 -2: Some tests failed.", "9/2/0 Failed"),
            ("00:02 +9: adds", ""),
            ("No issues found! (ran in 1.5s)", "Clean"),
            ("2 issues found. (ran in 2.7s)", "Warning"),
        ]);
    }

    #[test]
    fn names() {
        check_names(&[("00:01 +1 -1: test/a_test.dart: rounds [E]", "-test/a_test.dart rounds")]);
    }
}
