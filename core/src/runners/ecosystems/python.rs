//! Python: pytest, unittest and tox, and the tools that provide their environments.

use super::common::USUAL_TEST_OPTIONS;
use crate::languages::PYTHON;
use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions, Wrapper};
use crate::runners::output::{LineReader, OutputLine, OutputRules, ReaderRow, Sign, SummaryBuilder, TestCounts};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "Python",
    languages: &[&PYTHON],
    runners: &[
        Runner {
            programs: &["pytest", "py.test"],
            options: PYTEST_OPTIONS,
            may_start_python: true,
            ends_with_total: true,
            ..Runner::TESTS
        },
        Runner {
            programs: &["unittest"],
            filler_words: &["discover"],
            options: RunnerOptions {
                names: &["-k", "-p"],
                valued: &["-s", "-t"],
                ..RunnerOptions::NONE
            },
            may_start_python: true,
            ends_with_total: true,
            ..Runner::TESTS
        },
        Runner {
            programs: &["tox"],
            options: USUAL_TEST_OPTIONS,
            runs_scripts: true,
            ..Runner::TESTS
        },
    ],
    wrappers: &[
        Wrapper::new(&["python", "-m"], &[]),
        Wrapper::new(
            &["uv", "run"],
            &[
                "-p",
                "--python",
                "--with",
                "--extra",
                "--group",
                "--package",
                "--project",
                "--env-file",
            ],
        ),
        Wrapper::new(&["uvx"], &["-p", "--python", "--with", "--from"]),
        Wrapper::new(&["poetry", "run"], &[]),
        Wrapper::new(&["pipenv", "run"], &[]),
        Wrapper::new(&["pdm", "run"], &[]),
        Wrapper::new(&["hatch", "run"], &[]),
        Wrapper::new(&["conda", "run"], &["-n", "-p", "--name", "--prefix"]),
        Wrapper::new(&["micromamba", "run"], &["-n", "-p", "--name", "--prefix"]),
        Wrapper::new(&["coverage", "run"], &["--source", "--rcfile"]),
    ],
    aliases: &[("python", "python"), ("py", "python")],
    listing_options: &["--collect-only", "--co"],
    output: OutputRules {
        signs: &[
            Sign::Failed.line("!!!*KeyboardInterrupt*"),
            Sign::NoTests.line("no tests ran in *"),
        ],
        readers: &[ReaderRow::new::<UnittestReader>(&[
            "Ran *",
            "OK*",
            "FAILED*",
            "NO TESTS RAN*",
        ])],
        start_failures: &[
            "No module named pytest",
            "unrecognized arguments",
            "file or directory not found",
        ],
        ..OutputRules::NONE
    },
    ..RunnerEcosystem::EMPTY
};

#[rustfmt::skip]
const PYTEST_OPTIONS: RunnerOptions = RunnerOptions {
    names: &["-k", "-m", "--deselect", "--ignore"],
    rerunning: &["--lf", "--last-failed"],
    valued: &[
        "-n", "-p", "-c", "-o", "-r", "-W", "--tb", "--maxfail", "--timeout", "--color", "--rootdir", "--cov",
        "--cov-report", "--junitxml", "--durations",
    ],
    ..RunnerOptions::NONE
};

/// Reads unittest's `Ran 3 tests`, and the `OK` or `FAILED (errors=1)` that follows it.
#[derive(Default)]
struct UnittestReader {
    /// How many tests ran, until the verdict comes.
    ran: Option<u64>,
}

impl LineReader for UnittestReader {
    fn read(&mut self, line: OutputLine<'_>, summary: &mut SummaryBuilder) {
        if let Some((ran, _)) = line.after("Ran ").and_then(|rest| rest.split_once(" test")) {
            self.ran = ran.parse().ok();
            return;
        }

        let Some(not_passed) = unittest_verdict(line) else {
            return;
        };
        match self.ran.take() {
            Some(ran) => summary.add_total(not_passed.out_of(ran)),
            None if not_passed.failed > 0 => summary.add_sign(Sign::Failed),
            None => {}
        }
    }
}

/// The tests that did not pass, if the line is unittest's verdict.
fn unittest_verdict(line: OutputLine<'_>) -> Option<TestCounts> {
    let details = ["OK", "FAILED", "NO TESTS RAN"]
        .iter()
        .find_map(|verdict| line.after(verdict))?;
    if details.is_empty() {
        return Some(TestCounts::default());
    }

    let list = details.strip_prefix(" (")?.strip_suffix(')')?;
    let list = list.replace("expected failures", "xfailed").replace("unexpected ", "");
    TestCounts::from_labels_first(&list, '=')
}

#[cfg(test)]
mod tests {
    use crate::runners::samples::{check_commands, check_outputs};

    #[test]
    fn commands() {
        check_commands(&[
            ("pytest -q --tb short", "pytest: Tests []"),
            (
                "pytest ./tests/a.py -k bulk --lf",
                "pytest: Tests [tests/a.py, name:bulk, rerun:--lf]",
            ),
            ("pytest --collect-only", ""),
            ("unittest discover -s tests", "unittest: Tests []"),
            ("tox -e py312", "tox: Tests [name:py312]"),
        ]);
    }

    #[test]
    fn outputs() {
        check_outputs(&[
            // pytest
            (
                "=== 1 failed, 5 passed, 2 xfailed, 3 warnings, 1 error in 61.20s (0:01:01) ===",
                "5/2/2",
            ),
            ("\x1b[32m\x1b[1m5 passed\x1b[0m\x1b[32m in 0.1s\x1b[0m\r\n", "5/0/0"),
            ("== 4 deselected in 0.04s ==", "0/0/0"),
            ("=== no tests ran in 0.1s ===", "NoTests"),
            // unittest
            (
                "Ran 9 tests in 0.1s\n\nFAILED (failures=1, errors=2, expected failures=1)",
                "5/3/1",
            ),
            ("Ran 2 tests in 0.1s\n\nOK (skipped=2)", "0/0/2"),
            ("OK", ""),
        ]);
    }
}
