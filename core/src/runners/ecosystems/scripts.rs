//! Bats and ShellCheck for shell scripts, and pre-commit for files of any kind.

use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions};
use crate::runners::output::{OutputRules, Sign};
use crate::runners::{CheckKinds, SelectorKind};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "scripts",
    runners: &[
        Runner {
            programs: &["bats"],
            options: RunnerOptions {
                names: &["-f", "--filter", "--filter-tags"],
                parts: &["--filter-status"],
                valued: &[
                    "-j",
                    "-F",
                    "-o",
                    "--jobs",
                    "--formatter",
                    "--report-formatter",
                    "--output",
                ],
                dry_run: &["-c", "--count"],
                ..RunnerOptions::NONE
            },
            may_start_python: true,
            ..Runner::TESTS
        },
        Runner {
            programs: &["shellcheck"],
            options: RunnerOptions {
                valued: &[
                    "-e",
                    "-f",
                    "-o",
                    "-s",
                    "-S",
                    "-P",
                    "--exclude",
                    "--format",
                    "--shell",
                    "--severity",
                ],
                ..RunnerOptions::NONE
            },
            ..Runner::LINTS_SILENTLY
        },
        Runner {
            programs: &["pre-commit", "prek"],
            tasks: &[
                CheckKinds::TYPE_CHECK.named(&["run mypy", "run pyright"]),
                CheckKinds::TESTS.named(&["run pytest"]),
                CheckKinds::LINT.named(&["run"]).failing_with("Failed"),
            ],
            operands: SelectorKind::Part,
            options: RunnerOptions {
                valued: &["-c", "--config", "--hook-stage", "--from-ref", "--to-ref", "--color"],
                ..RunnerOptions::NONE
            },
            may_start_python: true,
            ..Runner::WITH_TASKS
        },
    ],
    output: OutputRules {
        signs: &[
            Sign::NoTests.line("1..0").at_margin(),
            Sign::LintError.line("In {file} line {n}:").by("shellcheck"),
            Sign::LintError.line("{file}:{n}:{n}: *[SC{n}]").by("shellcheck"),
            Sign::LintError
                .line("https://www.shellcheck.net/wiki/SC{n} -- *")
                .by("shellcheck"),
            // pre-commit has no summary, so only its exit status shows that every hook passed.
            Sign::Problem.line("- exit code: {1+}").by("pre-commit"),
            Sign::Problem
                .line("- files were modified by this hook")
                .by("pre-commit"),
        ],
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
            ("bats tests/a.bats -f adds", "bats: Tests [tests/a.bats, name:adds]"),
            ("shellcheck -S warning a.sh", "shellcheck: Lint [a.sh]"),
            ("pre-commit run --all-files", "pre-commit run: Lint []"),
            ("pre-commit run ruff -a", "pre-commit run: Lint [part:ruff]"),
            ("pre-commit install", ""),
        ]);
    }

    #[test]
    fn outputs() {
        check_outputs(&[
            ("2 tests, 1 failure", "1/1/0"),
            ("1..0", "NoTests"),
            ("In a.sh line 2:\necho $1", "LintError"),
            (
                "mypy..........Failed\n- hook id: mypy\n- exit code: 1",
                "ScriptFailed Problem",
            ),
        ]);
    }
}
