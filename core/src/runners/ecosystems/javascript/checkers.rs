//! The type checkers, linters, formatters and bundlers of JavaScript.

use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions};
use crate::runners::output::{LineReader, OutputLine, OutputRules, ReaderRow, Sign, SummaryBuilder, TestName};
use crate::runners::{CheckKinds, SelectorKind};

pub static TOOLS: RunnerEcosystem = RunnerEcosystem {
    runners: &[
        Runner {
            programs: &["tsc", "vue-tsc", "tsgo"],
            error_line: Some("…error TS…"),
            tasks: &[
                CheckKinds::TYPE_CHECK
                    .by_default()
                    .only_with(&["--noEmit"])
                    .printing_only_errors(),
                CheckKinds::TYPE_CHECK
                    .and(CheckKinds::BUILD)
                    .by_default()
                    .printing_only_errors(),
            ],
            options: RunnerOptions {
                paths: &["-p", "--project"],
                valued: &[
                    "--outDir",
                    "--target",
                    "--module",
                    "--moduleResolution",
                    "--lib",
                    "--jsx",
                    "--types",
                ],
                dry_run: &["-v", "--clean", "--listFilesOnly"],
                ..RunnerOptions::NONE
            },
            filler_words: &["false", "true"],
            ..Runner::WITH_TASKS
        },
        Runner {
            programs: &["svelte-check"],
            tasks: &[CheckKinds::TYPE_CHECK.by_default()],
            options: CHECKER_OPTIONS,
            ..Runner::WITH_TASKS
        },
        Runner {
            programs: &["eslint", "stylelint", "markdownlint", "oxlint"],
            options: CHECKER_OPTIONS,
            ..Runner::LINTS_SILENTLY
        },
        Runner {
            programs: &["biome"],
            tasks: &[
                CheckKinds::LINT.named(&["check", "lint", "ci"]),
                CheckKinds::NONE.named(&["format"]).only_with(&["--write", "--fix"]),
                CheckKinds::LINT.named(&["format"]),
            ],
            options: CHECKER_OPTIONS,
            ..Runner::WITH_TASKS
        },
        Runner {
            programs: &["prettier", "oxfmt"],
            tasks: &[
                CheckKinds::LINT.by_default().only_with(&["--check", "-c"]),
                CheckKinds::LINT
                    .by_default()
                    .only_with(&["--list-different", "-l"])
                    .printing_only_errors(),
            ],
            options: RunnerOptions {
                valued: &["--config", "--ignore-path", "--log-level", "--parser"],
                ..RunnerOptions::NONE
            },
            ..Runner::WITH_TASKS
        },
        Runner {
            programs: &[
                "vite",
                "next",
                "astro",
                "nuxt",
                "nuxi",
                "nest",
                "ng",
                "react-scripts",
                "electron-vite",
                "expo",
            ],
            tasks: &[
                CheckKinds::BUILD.named(&["build"]),
                CheckKinds::TYPE_CHECK.named(&["check", "typecheck"]),
                CheckKinds::LINT.named(&["lint"]),
                CheckKinds::TESTS.named(&["test"]),
            ],
            options: CHECKER_OPTIONS,
            ..Runner::WITH_TASKS
        },
        Runner {
            programs: &["tsup", "tsdown", "webpack", "rollup"],
            options: CHECKER_OPTIONS,
            ..Runner::BUILDS
        },
    ],
    output: OutputRules {
        signs: &[
            // TypeScript
            Sign::TypeError.line("{file}({n},{n}): error TS*").at_margin().by("tsc"),
            Sign::TypeError.line("{file}:{n}:{n} - error TS*").at_margin().by("tsc"),
            Sign::TypeError.line("error TS{n}:*").by("tsc"),
            Sign::TypeError.line("Found {1+} error* in {word}:{n}").by("tsc"),
            Sign::TypeError.line("Errors Files").by("tsc"),
            Sign::TypeError.line("error: Type checking failed*").by("deno"),
            Sign::TypesPassed
                .line("svelte-check found 0 errors*")
                .by("svelte-check"),
            Sign::TypeError
                .line("svelte-check found {1+} error*")
                .by("svelte-check"),
            // ESLint and Stylelint
            Sign::LintPassed.line("✖ {n} problem* (0 errors, *").by("eslint"),
            Sign::LintError.line("✖ {n} problem* ({1+} error*").by("eslint"),
            Sign::LintError.line("{1+} error* and {n} warning* potentially fixable *"),
            Sign::LintError.line("ESLint found too many warnings*").by("eslint"),
            Sign::LintPassed.line("✔ No ESLint warnings or errors"),
            Sign::Warning.line("0 errors and {n} warning* potentially fixable *"),
            // Biome counts its errors in the line after this one.
            Sign::Clean
                .line("Checked {1+} file* in *. No fixes applied.")
                .by("biome check"),
            Sign::Clean
                .line("Checked {1+} file* in *. Fixed {n} file*")
                .by("biome check"),
            Sign::LintError.line("× Some errors were emitted while *").by("biome"),
            Sign::LintError.line("× Some warnings were emitted while *").by("biome"),
            Sign::Problem.line("Found {1+} error*."),
            // Oxlint and Deno
            // With `--deny-warnings`, Oxlint fails in the same words.
            Sign::Warning.line("Found {1+} warning* and 0 errors.").by("oxlint"),
            Sign::LintPassed.line("Found 0 warnings and 0 errors.").by("oxlint"),
            Sign::LintError.line("Found {n} warning* and {1+} error*.").by("oxlint"),
            Sign::LintError.line("Found {1+} problem*"),
            Sign::LintError.line("error: Found {1+} not formatted file*").by("deno"),
            // Prettier
            Sign::LintPassed
                .line("All matched files use Prettier code style!")
                .by("prettier"),
            Sign::LintError.line("[warn] Code style issues found *").by("prettier"),
            Sign::LintError.line("[warn] {file}").by("prettier"),
            Sign::LintPassed
                .line("All matched files use the correct format.")
                .by("oxfmt"),
            Sign::Problem.line("[error] No files matching *").by("prettier"),
            Sign::LintError.line("[error] {file}: *").by("prettier"),
            // The bundlers
            Sign::Built.line("✓ built in *"),
            Sign::Built.line("{word} ⚡️ Build success in *"),
            Sign::Built.line("✔ Build complete in *"),
            Sign::Built.line("{n}:{n}:{n} [build] Complete!"),
            Sign::Built.line("webpack * compiled successfully*"),
            Sign::Built.line("Bundled {n} module* in *"),
            // Docusaurus reports a success for each locale, and gives this hint only after the last.
            Sign::Built.line("[INFO] Use `npm run serve` command to test your build locally."),
            Sign::CompileError.line("[ERROR] *Unable to build website for locale *"),
            // Next.js checks types after it has compiled, and ends with the legend of its routes.
            Sign::Built.line("{word} (Static) prerendered as *"),
            Sign::Built.line("{word} (Dynamic) server-rendered on demand*"),
            Sign::CompileError.line("Failed to compile*"),
            Sign::CompileError.line("> Build error occurred"),
            Sign::CompileError.line("> Build failed because of *"),
            Sign::CompileError.line("error during build:"),
            Sign::CompileError.line("{word} Build failed in *"),
            Sign::CompileError.line("Error: Build failed with {1+} error*"),
            Sign::CompileError.line("{word} Build error").at_margin(),
            Sign::CompileError.line("webpack * compiled with {1+} error*"),
        ],
        readers: &[ReaderRow::new::<EslintReader>(&[
            "{n}:{n} error *",
            "{n}:{n} warning *",
        ])],
        start_failures: &[
            "This is not the tsc command",
            // An unknown option, or a project that is not there.
            "error TS5023:",
            "error TS5057:",
            "error TS5058:",
            "couldn't find an eslint.config",
            "No files matching the pattern",
        ],
        ..OutputRules::NONE
    },
    ..RunnerEcosystem::EMPTY
};

#[rustfmt::skip]
const CHECKER_OPTIONS: RunnerOptions = RunnerOptions {
    excluding: &[("--ignore-pattern", SelectorKind::Path)],
    parts: &["--only"],
    limiting: &["--changed", "--staged"],
    valued: &[
        "-c", "-f", "-D", "--config", "--ext", "--format", "--reporter", "--rule", "--mode", "--outDir", "--tsconfig",
        "--diagnostic-level", "--max-diagnostics", "--configuration",
    ],
    ..RunnerOptions::NONE
};

/// Reads ESLint's `1:7  error  …`. The first such line of a file follows the file's name.
#[derive(Default)]
struct EslintReader {
    file: Option<String>,
}

impl LineReader for EslintReader {
    fn read(&mut self, line: OutputLine<'_>, summary: &mut SummaryBuilder) {
        if line.previous.starts_with(['/', '.']) {
            self.file = Some(line.previous.to_owned());
        }
        summary.add_tool("eslint");
        match (line.text.split_ascii_whitespace().nth(1), &self.file) {
            (Some("error"), Some(file)) => summary.add_named(Sign::LintError, TestName::new(Some(file), None)),
            (Some("error"), None) => summary.add_sign(Sign::LintError),
            _ => summary.add_sign(Sign::Warning),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::runners::samples::{check_commands, check_names, check_outputs};

    #[test]
    fn commands() {
        check_commands(&[
            ("tsc -p web --noEmit", "tsc: TypeCheck [web]"),
            ("tsc --pretty false", "tsc: Build+TypeCheck []"),
            ("eslint . --ext .ts", "eslint: Lint []"),
            ("biome check --write src/a.ts", "biome check: Lint [src/a.ts]"),
            ("biome format --write .", ""),
            ("prettier --check .", "prettier: Lint []"),
            ("prettier --write .", ""),
            ("next build", "next build: Build []"),
            ("vite", ""),
        ]);
    }

    #[test]
    fn outputs() {
        check_outputs(&[
            ("a.ts(1,4): error TS2322: no", "TypeError"),
            ("  ✓ reports error TS2322 with its place", ""),
            ("✖ 2 problems (1 error, 1 warning)", "LintError"),
            (
                "  1:7  warning  'a' is unused  no-unused-vars\n✖ 1 problem (0 errors, 1 warning)",
                "Warning LintPassed",
            ),
            ("Checked 1 file in 2ms. No fixes applied.\nFound 1 warning.", "Clean"),
            (
                "Checked 1 file in 16ms. No fixes applied.\nFound 2 errors.",
                "Clean Problem",
            ),
            ("Found 2 warnings and 0 errors.", "Warning"),
            ("Found 0 warnings and 0 errors.", "LintPassed"),
            (
                "[error] No files matching the pattern\nAll matched files use Prettier code style!",
                "Problem LintPassed",
            ),
            ("Found 0 warnings and 2 errors.", "LintError"),
            ("[warn] t/bad.js", "LintError"),
            ("✗ Build failed in 46ms", "CompileError"),
            ("CJS ⚡️ Build success in 21ms", "Built"),
            (
                "[INFO] Use `npm run serve` command to test your build locally.",
                "Built",
            ),
            (
                "[SUCCESS] Generated static files in \"out\".\n[ERROR] Error: Unable to build website for locale fr.",
                "CompileError",
            ),
        ]);
    }

    #[test]
    fn names() {
        check_names(&[
            ("app/(shop)/a.ts(1,7): error TS2322: no", "-app/(shop)/a.ts"),
            ("/p/a.js\n  1:1  warning  no\n  2:1  error  no", "-/p/a.js"),
        ]);
    }
}
