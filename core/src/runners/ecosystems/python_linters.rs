//! Python's linters, formatters and type checkers.

use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions};
use crate::runners::output::{LineReader, OutputLine, OutputRules, ReaderRow, Sign, SummaryBuilder, TestName};
use crate::runners::{CheckKinds, SelectorKind};

pub static TOOLS: RunnerEcosystem = RunnerEcosystem {
    runners: &[
        Runner {
            programs: &["ruff"],
            tasks: &[
                CheckKinds::LINT.named(&["check"]),
                CheckKinds::LINT.named(&["format"]).only_with(&["--check", "--diff"]),
            ],
            ..LINTER
        },
        Runner {
            programs: &["flake8", "pyflakes", "pycodestyle"],
            tasks: &[CheckKinds::LINT.by_default().printing_only_errors()],
            ..LINTER
        },
        Runner {
            programs: &["pylint"],
            ..LINTER
        },
        Runner {
            programs: &["black"],
            tasks: &[CheckKinds::LINT.by_default().only_with(&["--check"])],
            ..LINTER
        },
        Runner {
            programs: &["isort"],
            tasks: &[CheckKinds::LINT
                .by_default()
                .only_with(&["--check", "--check-only", "-c"])
                .printing_only_errors()],
            ..LINTER
        },
        Runner {
            programs: &["mypy", "pyright", "basedpyright"],
            tasks: &[CheckKinds::TYPE_CHECK.by_default()],
            ..LINTER
        },
        Runner {
            programs: &["ty", "pyrefly"],
            tasks: &[CheckKinds::TYPE_CHECK.named(&["check"])],
            ..LINTER
        },
        Runner {
            programs: &["py_compile"],
            tasks: &[CheckKinds::BUILD.by_default().printing_only_errors()],
            ..LINTER
        },
    ],
    output: OutputRules {
        signs: &[
            // Ruff and ty, and many a script
            Sign::Clean.line("All checks passed!").by("ruff check"),
            // Ruff
            Sign::LintPassed
                .line("Found {n} error* ({n} fixed, 0 remaining).")
                .by("ruff"),
            Sign::LintError
                .line("Found {n} error* ({n} fixed, {1+} remaining).")
                .by("ruff"),
            Sign::LintError.line("No fixes available (*").by("ruff check"),
            Sign::Problem.line("Found {1+} error."),
            Sign::Problem.line("Found {1+} errors."),
            Sign::LintError.line("Would reformat: {file}").by("ruff format"),
            // Ruff and Black
            Sign::LintError.line("{1+} file* would be reformatted*"),
            Sign::LintError.line("{1+} file* would fail to reformat*"),
            Sign::LintError.line("would reformat {file}").by("black"),
            Sign::LintPassed.line("{1+} file already formatted").by("ruff format"),
            Sign::LintPassed.line("{1+} files already formatted").by("ruff format"),
            Sign::LintPassed.line("{1+} file would be left unchanged.").by("black"),
            Sign::LintPassed.line("{1+} files would be left unchanged.").by("black"),
            // isort and Pylint
            Sign::LintError
                .line("ERROR: {file} Imports are incorrectly sorted*")
                .by("isort"),
            Sign::LintError
                .line("Your code has been rated at * below fail-under *")
                .by("pylint"),
            Sign::LintPassed
                .line("Your code has been rated at 10.00/10*")
                .by("pylint"),
            Sign::Warning.line("Your code has been rated at *").by("pylint"),
            // mypy
            Sign::TypesPassed
                .line("Success: no issues found in {1+} source file*")
                .by("mypy"),
            Sign::TypeError
                .line("Found {1+} error* in {n} file* (checked *")
                .by("mypy"),
            Sign::TypeError
                .line("Found {1+} error* (errors prevented further checking)")
                .by("mypy"),
            // Pyright
            Sign::TypesPassed
                .line("0 errors, {n} warning*, {n} information*")
                .by("pyright"),
            Sign::TypesPassed
                .line("0 errors, {n} warning*, {n} note*")
                .by("basedpyright"),
            Sign::TypeError
                .line("{1+} error*, {n} warning*, {n} information*")
                .by("pyright"),
            Sign::TypeError
                .line("{1+} error*, {n} warning*, {n} note*")
                .by("basedpyright"),
            Sign::TypeError.line("{file}:{n}:{n} - error: *"),
            // ty counts its warnings too.
            Sign::TypeError.line("error[invalid-{word}]: *").by("ty"),
            Sign::TypeError.line("error[unresolved-{word}]: *").by("ty"),
            Sign::Warning.line("Found {1+} diagnostic*"),
        ],
        readers: &[ReaderRow::new::<RuleCodeReader>(&["{word}.py:{n}:{n}: *"])],
        ..OutputRules::NONE
    },
    ..RunnerEcosystem::EMPTY
};

#[rustfmt::skip]
const LINTER: Runner = Runner {
    tasks: &[CheckKinds::LINT.by_default()],
    options: RunnerOptions {
        parts: &["--select"],
        excluding: &[("--exclude", SelectorKind::Path), ("--extend-exclude", SelectorKind::Path)],
        valued: &[
            "-p", "-l", "-j", "--config", "--config-file", "--rcfile", "--project", "--output-format", "--format",
            "--ignore", "--extend-ignore", "--extend-select", "--disable", "--line-length", "--max-line-length",
            "--target-version", "--python", "--python-version", "--pythonpath", "--pythonversion", "--cache-dir",
            "--follow-imports", "--profile", "--fail-under", "--level",
        ],
        dry_run: &["--exit-zero", "--show-settings", "--show-files"],
        ..RunnerOptions::NONE
    },
    may_start_python: true,
    ..Runner::WITH_TASKS
};

/// Reads `a.py:1:8: F401 unused import`, as Flake8, Ruff and Pylint print it.
#[derive(Default)]
struct RuleCodeReader;

impl LineReader for RuleCodeReader {
    fn read(&mut self, line: OutputLine<'_>, summary: &mut SummaryBuilder) {
        let code = line.text.split(' ').nth(1).unwrap_or_default().trim_end_matches(':');
        let number = code.trim_start_matches(|c: char| c.is_ascii_uppercase());
        if number.len() < code.len() && number.parse::<u16>().is_ok() {
            summary.add_named(Sign::LintError, TestName::new(line.text.split(':').next(), None));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::runners::samples::{check_commands, check_names, check_outputs};

    #[test]
    fn commands() {
        check_commands(&[
            ("ruff check src --output-format concise", "ruff check: Lint [src]"),
            ("ruff format --check .", "ruff format: Lint []"),
            ("ruff format .", ""),
            ("black .", ""),
            ("mypy --config-file a.ini src", "mypy: TypeCheck [src]"),
            ("ty check", "ty check: TypeCheck []"),
        ]);
    }

    #[test]
    fn outputs() {
        check_outputs(&[
            ("All checks passed!", "Clean"),
            ("Found 2 errors (2 fixed, 0 remaining).", "LintPassed"),
            ("Found 2 errors.\n[*] 2 fixable with `--fix`.", "Problem"),
            ("1 file would be reformatted, 3 files already formatted", "LintError"),
            ("All done! ✨ 🍰 ✨\n1 file would be left unchanged.", "LintPassed"),
            (
                "Your code has been rated at 2.50/10 -- below fail-under threshold (10)",
                "LintError",
            ),
            ("Success: no issues found in 1 source file", "TypesPassed"),
            ("Found 1 error in 1 file (checked 1 source file)", "TypeError"),
            ("0 errors, 0 warnings, 0 informations", "TypesPassed"),
            ("1 error, 0 warnings, 0 informations", "TypeError"),
            ("error[invalid-assignment]: no\nFound 1 diagnostic", "TypeError Warning"),
        ]);
    }

    #[test]
    fn names() {
        check_names(&[(
            "a.py:1:1: F401 'os' imported but unused\nb.py:1:0: C0114: Missing module docstring",
            "-a.py, -b.py",
        )]);
    }
}
