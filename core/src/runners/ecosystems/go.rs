//! Go: its own tool, gotestsum, the linters and the formatters.

use super::readers::GoTests;
use crate::languages::GO;
use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions, Wrapper};
use crate::runners::output::{
    LineReader, OutputLine, OutputRules, ReaderRow, Sign, SummaryBuilder, TestCounts, TestName,
};
use crate::runners::results::new_reader;
use crate::runners::{CheckKinds, SelectorKind};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "Go",
    languages: &[&GO],
    runners: &[
        Runner {
            programs: &["go"],
            tasks: &[
                CheckKinds::BUILD
                    .named(&["build"])
                    .printing_only_errors()
                    .failing_with("…go:…"),
                CheckKinds::LINT
                    .named(&["vet"])
                    .printing_only_errors()
                    .failing_with("…go:…"),
                CheckKinds::BUILD
                    .named(&["test"])
                    .only_with(&["-c"])
                    .printing_only_errors(),
                CheckKinds::BUILD.named(&["test"]).only_with(&["-run=^$"]),
                CheckKinds::BUILD_AND_TESTS.named(&["test"]).failing_with("FAIL"),
            ],
            operands: SelectorKind::Folder,
            options: GO_OPTIONS,
            ..Runner::WITH_TASKS
        },
        Runner {
            programs: &["gotestsum"],
            tasks: &[CheckKinds::BUILD_AND_TESTS.by_default()],
            options: GO_OPTIONS,
            ..Runner::WITH_TASKS
        },
        Runner {
            programs: &["golangci-lint"],
            tasks: &[CheckKinds::LINT.named(&["run"]).printing_only_errors()],
            options: RunnerOptions {
                parts: &[
                    "--enable-only",
                    "--new-from-rev",
                    "--new-from-patch",
                    "--new-from-merge-base",
                ],
                valued: &[
                    "-c",
                    "-E",
                    "-D",
                    "-j",
                    "--config",
                    "--enable",
                    "--disable",
                    "--timeout",
                    "--build-tags",
                ],
                ..RunnerOptions::NONE
            },
            ..Runner::WITH_TASKS
        },
        Runner {
            programs: &["staticcheck"],
            options: GO_OPTIONS,
            ..Runner::LINTS_SILENTLY
        },
        Runner {
            programs: &["gofmt", "gofumpt", "goimports"],
            tasks: &[
                CheckKinds::NONE.by_default().only_with(&["-w"]),
                CheckKinds::LINT
                    .by_default()
                    .only_with(&["-l", "-d"])
                    .printing_only_errors()
                    .always_succeeding(),
            ],
            ..Runner::WITH_TASKS
        },
    ],
    wrappers: &[Wrapper::new(&["go", "tool"], &["-modfile"])],
    listing_options: &["-list"],
    output: OutputRules {
        signs: &[
            Sign::CompileError.line("FAIL {word} [build failed]").by("go test"),
            Sign::Failed.line("FAIL").at_margin(),
            Sign::Failed.line("--- FAIL: {name} (*").at_margin().by("go test"),
            Sign::OneFailed.line("--- FAIL: *").by("go test"),
            Sign::OnePassed.line("--- PASS: {name} (*").at_margin().by("go test"),
            Sign::OneSkipped.line("--- SKIP: *").by("go test"),
            Sign::NoTests.line("ok {place} * [no tests to run]").by("go test"),
            Sign::NoTests.line("? {place} [no test files]").by("go test"),
            Sign::Problem.line("vet: {file}:{n}:{n}: *").by("go vet"),
            Sign::Noise.line("go: downloading *"),
            Sign::LintError.line("diff {word}.orig {file}").by("gofmt"),
            // gotestsum
            Sign::OneFailed.line("FAIL: {place} {name} ({n}.{n}s)").by("gotestsum"),
            // golangci-lint still counts no issues when it could not read the code.
            Sign::Problem.line("level=error msg=*").by("golangci-lint"),
            Sign::LintPassed.line("0 issues.").by("golangci-lint"),
            Sign::LintError.line("{1+} issues:").by("golangci-lint"),
            Sign::LintError
                .line("{star} {word}: {1+}")
                .at_margin()
                .by("golangci-lint"),
        ],
        readers: &[
            ReaderRow::new::<PackageReader>(&[
                "ok {word} {n}.{n}s*",
                "ok {word} (cached)*",
                "FAIL {word} {n}.{n}s",
                "FAIL {word} [setup failed]",
            ]),
            ReaderRow::new::<DiagnosticReader>(&[
                "# {word}",
                "# {word} [*]",
                "{word}.go:{n}:{n}: *",
                "{word}.go:{n}: *)",
            ]),
            ReaderRow::new::<GotestsumReader>(&["DONE {n} *"]),
        ],
        test_readers: &[new_reader::<GoTests>],
        start_failures: &[
            "go.mod file not found",
            "named files must all be",
            "unknown flag",
            "flag provided but not defined",
            ": directory not found",
        ],
        ..OutputRules::NONE
    },
    ..RunnerEcosystem::EMPTY
};

#[rustfmt::skip]
const GO_OPTIONS: RunnerOptions = RunnerOptions {
    names: &["-run", "--run", "-test.run"],
    excluding: &[("-skip", SelectorKind::Name)],
    limiting: &["-short"],
    naming_each_test: &["-v"],
    benchmarking: &["-bench", "-fuzz"],
    valued: &[
        "-o", "-p", "-C", "-count", "-timeout", "-tags", "-parallel", "-coverprofile", "-covermode", "-coverpkg",
        "-ldflags", "-gcflags", "-cpu", "-bench", "-benchtime", "-fuzz", "-fuzztime", "-shuffle", "-mod", "-vet",
        "-checks", "-f", "--format", "--junitfile", "--jsonfile",
    ],
    ..RunnerOptions::NONE
};

/// Reads the verdict on a package, which follows the lines about its tests.
#[derive(Default)]
struct PackageReader;

impl LineReader for PackageReader {
    fn read(&mut self, line: OutputLine<'_>, summary: &mut SummaryBuilder) {
        let mut words = line.text.split_ascii_whitespace();
        let sign = if words.next() == Some("ok") {
            Sign::Passed
        } else {
            Sign::Failed
        };
        // An indented line is one that a test has logged.
        if let Some(package) = words.next()
            && !line.is_indented
        {
            summary.add_tool("go test");
            summary.add_place(sign, package);
        }
    }
}

/// Reads `a.go:1:2: message`, which the compiler, `go vet` and the linters all print.
#[derive(Default)]
struct DiagnosticReader {
    /// Whether the last heading was the compiler's `# package`. `go vet` follows that with `# [package]`.
    is_compiling: bool,
}

impl LineReader for DiagnosticReader {
    fn read(&mut self, line: OutputLine<'_>, summary: &mut SummaryBuilder) {
        if let Some(package) = line.after("# ") {
            self.is_compiling = !package.starts_with('[');
            return;
        }
        let Some((file, _)) = line.text.split_once(':').filter(|_| !line.is_indented) else {
            return;
        };

        let last_word = line.text.rsplit(' ').next().unwrap_or_default();
        let linter = last_word.strip_prefix('(').and_then(|word| word.strip_suffix(')'));
        let sign = if linter.is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric())) {
            Sign::LintError
        } else if self.is_compiling {
            Sign::CompileError
        } else {
            Sign::Problem
        };
        summary.add_named(sign, TestName::new(Some(file), None));
    }
}

/// Reads `DONE 7 tests, 1 skipped, 2 failures in 0.3s`.
#[derive(Default)]
struct GotestsumReader;

impl LineReader for GotestsumReader {
    fn read(&mut self, line: OutputLine<'_>, summary: &mut SummaryBuilder) {
        let Some(counts) = line.after("DONE ").filter(|rest| rest.contains(" test")) else {
            return;
        };
        if let Some(counts) = TestCounts::from_numbers_first(&format!("{counts}, 0 failures")) {
            summary.add_tool("gotestsum");
            summary.add_total(counts);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::runners::samples::{check_commands, check_names, check_outputs};

    #[test]
    fn commands() {
        check_commands(&[
            ("go test -v -count=1 ./...", "go test: Tests+Build []"),
            ("go test", "go test: Tests+Build [folder:.]"),
            (
                "go test -run Bulk ./cart/... ./tax/",
                "go test: Tests+Build [cart, folder:tax, name:Bulk]",
            ),
            ("go test -skip Slow ./...", "go test: Tests+Build [!name:Slow]"),
            ("go test -c ./...", "go test: Build []"),
            ("go test -list . ./...", "go test: Build []"),
            ("go vet ./...", "go vet: Lint []"),
            ("go run .", ""),
            ("gotestsum --format dots -- ./...", "gotestsum: Tests+Build []"),
            ("golangci-lint run --timeout 5m", "golangci-lint run: Lint []"),
            ("gofmt -s -l .", "gofmt: Lint []"),
            ("gofmt -l -w .", ""),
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
            ("    a_test.go:3:1: logged\n    FAIL\tshop\t0.1s", ""),
            ("# shop/b\nb/b.go:2:11: undefined: x", "CompileError"),
            ("# shop/b\nvet: b/b.go:2:11: undefined: x", "Problem"),
            (
                "a/a.go:3:71: result is not used (govet)\n1 issues:\n* govet: 1",
                "LintError",
            ),
            ("[lint] 0 issues.", "LintPassed"),
            (
                "level=error msg=\"typechecking error\"\n0 issues.",
                "Problem LintPassed",
            ),
            ("DONE 7 tests in 0.3s", "7/0/0"),
            ("DONE 7 tests, 1 skipped, 2 failures in 0.3s", "4/2/1"),
        ]);
    }

    #[test]
    fn names() {
        check_names(&[
            (
                "--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/x (0.00s)\nFAIL\nFAIL\tshop/a\t0.002s\nok  \tshop/b\t0.1s",
                "-shop/a TestA, +shop/b",
            ),
            ("panic: no\nFAIL\tshop/a\t0.002s", "-shop/a"),
            ("# shop/b\n./b.go:2:11: undefined: x", "-b.go"),
        ]);
    }
}
