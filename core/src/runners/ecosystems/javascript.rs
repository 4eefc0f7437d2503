//! JavaScript and TypeScript: the package managers, the test runners, the bundlers and the type checkers.

use crate::languages::{JAVASCRIPT, VUE};
use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions, TaskKind, Wrapper};
use crate::runners::output::{
    CountRole, LineReader, OutputLine, OutputRules, ReaderRow, Sign, SummaryBuilder, TestCounts,
};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "JavaScript",
    languages: &[&JAVASCRIPT, &VUE],
    runners: RUNNERS,
    wrappers: &[
        Wrapper::new(&["npx"], &["-p", "--package"]),
        Wrapper::new(&["bunx"], &["-p", "--package"]),
        Wrapper::new(&["npm", "exec"], &["-p", "--package"]),
        Wrapper::new(&["pnpm", "exec"], &[]),
        Wrapper::new(&["pnpm", "dlx"], &[]),
        Wrapper::new(&["yarn", "exec"], &[]),
        Wrapper::new(&["yarn", "dlx"], &[]),
        Wrapper::new(&["cross-env"], &[]),
        Wrapper::new(&["c8"], &["-r", "--reporter"]),
        Wrapper::new(&["nyc"], &["-r", "--reporter"]),
    ],
    listing_options: &["--listTests"],
    idle_options: &["--init", "--showConfig", "--if-present"],
    output: OUTPUT,
    ..RunnerEcosystem::EMPTY
};

const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["npm", "pnpm", "yarn", "bun"],
        shared_name: Some("npm"),
        tasks: &[
            TaskKind::Test.named(&["test", "t", "tests", "jest", "vitest", "mocha"]),
            TaskKind::Build.named(&["build", "compile"]),
            TaskKind::TypeCheck.named(&["typecheck", "type-check", "tsc"]),
        ],
        options: PACKAGE_MANAGER_OPTIONS,
        runs_scripts: true,
        may_start_python: true,
        ..Runner::WITH_TASKS
    },
    Runner {
        programs: &["jest", "vitest"],
        options: TEST_RUNNER_OPTIONS,
        ends_with_total: true,
        ..Runner::TESTS
    },
    Runner {
        programs: &["mocha", "ava"],
        options: TEST_RUNNER_OPTIONS,
        ..Runner::TESTS
    },
    Runner {
        programs: &["node"],
        options: NODE_OPTIONS,
        ends_with_total: true,
        ..Runner::TESTS
    },
    Runner {
        programs: &["tsx"],
        options: NODE_OPTIONS,
        ..Runner::TESTS
    },
    Runner {
        programs: &["deno"],
        tasks: &[TaskKind::Test.named(&["test"])],
        options: FILTER_OPTIONS,
        ends_with_total: true,
        ..Runner::WITH_TASKS
    },
    Runner {
        programs: &["playwright"],
        tasks: &[TaskKind::Test.named(&["test"])],
        options: FILTER_OPTIONS,
        ..Runner::WITH_TASKS
    },
    Runner {
        programs: &["vite", "next"],
        tasks: &[TaskKind::Build.named(&["build"])],
        ..Runner::WITH_TASKS
    },
    Runner {
        programs: &["tsc", "vue-tsc"],
        default_task: Some(TaskKind::TypeCheck),
        options: RunnerOptions {
            selecting: &["-p", "--project"],
            valued: &["--outDir", "--target", "--module", "--pretty"],
            ..RunnerOptions::NONE
        },
        ..Runner::BUILDS
    },
];

#[rustfmt::skip]
const PACKAGE_MANAGER_OPTIONS: RunnerOptions = RunnerOptions {
    selecting: &[
        "-w", "-t", "-g", "-C", "--workspace", "--filter", "--prefix", "--dir", "--cwd", "--grep", "--testNamePattern",
        "--testPathPattern",
    ],
    valued: &["--reporter", "--config", "--timeout"],
    ..RunnerOptions::NONE
};

#[rustfmt::skip]
const TEST_RUNNER_OPTIONS: RunnerOptions = RunnerOptions {
    selecting: &[
        "-t", "-g", "-f", "-m", "--testNamePattern", "--testPathPattern", "--testPathPatterns", "--grep", "--match",
        "--project",
    ],
    limiting: &["--onlyChanged", "--changed"],
    rerunning: &["--onlyFailures"],
    valued: &[
        "-c", "-r", "-R", "-w", "--config", "--reporter", "--reporters", "--require", "--timeout", "--maxWorkers",
        "--environment", "--pool",
    ],
    ..RunnerOptions::NONE
};

#[rustfmt::skip]
const NODE_OPTIONS: RunnerOptions = RunnerOptions {
    selecting: &["--test-name-pattern", "--test-skip-pattern"],
    limiting: &["--test-only"],
    valued: &["-r", "--require", "--import", "--loader", "--test-reporter", "--test-concurrency", "--test-timeout"],
    required: Some("--test"),
    ..RunnerOptions::NONE
};

const FILTER_OPTIONS: RunnerOptions = RunnerOptions {
    selecting: &["--filter", "-g", "--grep"],
    ..RunnerOptions::NONE
};

const OUTPUT: OutputRules = OutputRules {
    signs: &[
        // Jest
        Sign::Failed.starts("Test Suites: ").containing(" failed"),
        Sign::NoTests.starts("No tests found"),
        // Vitest
        Sign::Failed.starts("Test Files ").containing(" failed"),
        Sign::Failed.starts("Errors  ").containing(" error"),
        Sign::NoTests.starts("No test files found"),
        // Mocha
        Sign::NoTests.starts("Error: No test files found"),
        // npm shows each script before it runs it, also one that only says that there are no tests.
        Sign::NoTests.starts("> echo ").containing("no test"),
        Sign::NoTests.starts("> echo ").containing("No test"),
        Sign::ScriptFailed.starts("npm error Lifecycle script"),
        // pnpm may put a thin space before its codes.
        Sign::ScriptFailed.starts("ELIFECYCLE"),
        Sign::ScriptFailed.starts("\u{2009}ELIFECYCLE"),
        Sign::ScriptFailed.starts("ERR_PNPM_RECURSIVE").containing("FAIL"),
        Sign::ScriptFailed
            .starts("\u{2009}ERR_PNPM_RECURSIVE")
            .containing("FAIL"),
        // tsc, Next.js and Vite
        Sign::CompileError.starts("error TS").containing(":"),
        Sign::CompileError.starts("Failed to compile"),
        Sign::Built.starts("✓ built in "),
    ],
    counts: &[
        // Jest
        CountRole::Total.after("Tests: ").containing(" total"),
        // Vitest
        CountRole::Total.after("Tests  ").containing("("),
        // Deno
        CountRole::Total.after("ok | ").containing(" passed"),
        CountRole::Total.after("FAILED | ").containing(" passed"),
    ],
    readers: &[
        ReaderRow::new::<NodeReader>(NODE_MARKS),
        ReaderRow::new::<PlaywrightReader>(&["Running "]),
    ],
    errors_after_location: &["error TS", "- error TS"],
    // `pnpm -r` starts each line with the package and the script.
    labels_after_package: &["test: "],
    failure_starts: &["●", "✕", "✖", "✘", "×"],
    start_failures: &["Missing script", "Could not read package.json", "bad option"],
};

/// What the lines of Node's summary start with, in its two reporters.
const NODE_MARKS: &[&str] = &["# ", "ℹ "];

/// Reads the summary of `node --test`, which has a line for each count.
#[derive(Default)]
struct NodeReader {
    /// The number in `pass 3`, until its `fail 0` comes. Either line alone says too little.
    passed: Option<u64>,
}

impl LineReader for NodeReader {
    fn read(&mut self, line: OutputLine<'_>, summary: &mut SummaryBuilder) {
        let Some((word, number)) = node_count(line.text) else {
            return;
        };
        match word {
            "pass" => self.passed = Some(number),
            "fail" => match self.passed.take() {
                Some(passed) => summary.add_total(TestCounts {
                    passed,
                    failed: number,
                    skipped: 0,
                }),
                None if number > 0 => summary.add_sign(Sign::Failed),
                None => {}
            },
            _ => {
                if let Some(counts) = TestCounts::from_word(word, number) {
                    summary.add_to_last(counts);
                }
            }
        }
    }
}

fn node_count(line: &str) -> Option<(&str, u64)> {
    let count = NODE_MARKS.iter().find_map(|mark| line.strip_prefix(mark))?;
    let (word, number) = count.split_once(' ')?;
    Some((word, number.trim().parse().ok()?))
}

/// Notes the start of a run of Playwright, which may end with nothing but `3 skipped`.
#[derive(Default)]
struct PlaywrightReader;

impl LineReader for PlaywrightReader {
    fn read(&mut self, line: OutputLine<'_>, summary: &mut SummaryBuilder) {
        if line.after("Running ").is_some_and(|rest| rest.contains(" using ")) {
            summary.trust_lone_counts();
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::runners::samples::{check_commands, check_outputs};

    #[test]
    fn commands() {
        check_commands(&[
            ("pnpm run test:unit", "npm test: tests [unit]"),
            ("npm test -w web -- -t bulk", "npm test: tests [web, bulk]"),
            ("yarn typecheck", "npm typecheck: builds []"),
            ("npm run test --if-present", ""),
            ("npm install", ""),
            ("vitest run --reporter dot", "vitest: tests []"),
            ("jest --onlyFailures", "jest: tests [--onlyFailures]"),
            ("jest --listTests", ""),
            ("node --test tests/a.mjs", "node: tests [tests/a.mjs]"),
            ("node a.js", ""),
            ("tsc -p web --noEmit", "tsc: builds [web]"),
            ("vite", ""),
        ]);
    }

    #[test]
    fn outputs() {
        check_outputs(&[
            // Jest
            (
                "Test Suites: 1 failed, 1 passed, 2 total\nTests:       1 todo, 6 passed, 7 total",
                "6/0/1 Failed",
            ),
            // Vitest
            (
                " Test Files  2 passed (2)\n      Tests  6 passed | 1 skipped (7)",
                "6/0/1",
            ),
            // Mocha
            ("  6 passing (2s)\n  1 pending\n  2 failing", "6/2/1"),
            // AVA
            ("  6 tests passed\n  1 test skipped", "6/0/1"),
            ("  2 tests failed\n  1 uncaught exception", "0/3/0"),
            // Node
            (
                "ℹ tests 9\nℹ pass 6\nℹ fail 0\nℹ cancelled 1\nℹ skipped 1\nℹ todo 1",
                "6/1/2",
            ),
            (
                "ok 1 - adds\n1..3\n# tests 3\n# pass 1\n# fail 1\n# skipped 1\n# duration_ms 111.7",
                "1/1/1 OnePassed",
            ),
            ("# pass 4", ""),
            // Bun
            (" 2 pass\n 1 skip\n 1 fail", "2/1/1"),
            // Playwright
            ("  1 failed\n    a.spec.js:3:1 › adds\n  2 passed (1.4s)", "2/1/0"),
            ("Running 3 tests using 1 worker\n  3 skipped", "0/0/3"),
            // pnpm
            (
                "web test:  Tests  2 passed (2)\napi test:  Tests  3 passed (3)",
                "5/0/0",
            ),
            // tsc
            ("a.ts(1,4): error TS2322: no", "CompileError"),
            ("  ✓ reports error TS2322 with its place", ""),
        ]);
    }
}
