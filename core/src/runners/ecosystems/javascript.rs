//! JavaScript and TypeScript: the package managers, the test runners, the bundlers and the type checkers.

use crate::languages::{JAVASCRIPT, VUE};
use crate::runners::CheckKinds;
use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions, Wrapper};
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
        tasks: &[CheckKinds::TESTS.named(&["t"]), CheckKinds::NONE.named(&["ci"])],
        filler_words: &["run", "exec"],
        starts_programs: true,
        options: PACKAGE_MANAGER_OPTIONS,
        runs_scripts: true,
        may_start_python: true,
        ..Runner::WITH_TASKS
    },
    Runner {
        programs: &["jest", "vitest"],
        filler_words: &["run"],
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
        tasks: &[CheckKinds::TESTS.by_default().only_with(&["--test"])],
        options: NODE_OPTIONS,
        ends_with_total: true,
        ..Runner::TESTS
    },
    Runner {
        programs: &["tsx"],
        tasks: &[CheckKinds::TESTS.by_default().only_with(&["--test"])],
        options: NODE_OPTIONS,
        ..Runner::TESTS
    },
    Runner {
        programs: &["deno"],
        tasks: &[CheckKinds::TESTS.named(&["test"])],
        options: FILTER_OPTIONS,
        ends_with_total: true,
        ..Runner::WITH_TASKS
    },
    Runner {
        programs: &["playwright"],
        tasks: &[CheckKinds::TESTS.named(&["test"])],
        options: FILTER_OPTIONS,
        ..Runner::WITH_TASKS
    },
    Runner {
        programs: &["vite", "next"],
        tasks: &[CheckKinds::BUILD.named(&["build"])],
        ..Runner::WITH_TASKS
    },
    Runner {
        programs: &["tsc", "vue-tsc"],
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
            valued: &["--outDir", "--target", "--module", "--pretty"],
            ..RunnerOptions::NONE
        },
        ..Runner::BUILDS
    },
];

#[rustfmt::skip]
const PACKAGE_MANAGER_OPTIONS: RunnerOptions = RunnerOptions {
    names: &[
        "-w", "-t", "-g", "-C", "--workspace", "--filter", "--prefix", "--dir", "--cwd", "--grep", "--testNamePattern",
        "--testPathPattern",
    ],
    valued: &["--reporter", "--config", "--timeout"],
    ..RunnerOptions::NONE
};

#[rustfmt::skip]
const TEST_RUNNER_OPTIONS: RunnerOptions = RunnerOptions {
    names: &[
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
    names: &["--test-name-pattern", "--test-skip-pattern"],
    limiting: &["--test-only"],
    valued: &["-r", "--require", "--import", "--loader", "--test-reporter", "--test-concurrency", "--test-timeout"],
        ..RunnerOptions::NONE
};

const FILTER_OPTIONS: RunnerOptions = RunnerOptions {
    names: &["--filter", "-g", "--grep"],
    ..RunnerOptions::NONE
};

const OUTPUT: OutputRules = OutputRules {
    signs: &[
        // Jest
        Sign::Failed.line("Test Suites: * failed*"),
        Sign::NoTests.line("No tests found*"),
        // Vitest
        Sign::Failed.line("Test Files * failed*"),
        Sign::Failed.line("Errors * error*"),
        Sign::NoTests.line("No test files found*"),
        // Mocha
        Sign::NoTests.line("Error: No test files found*"),
        // npm shows each script before it runs it, also one that only says that there are no tests.
        Sign::NoTests.line("> echo *no test*"),
        Sign::NoTests.line("> echo *No test*"),
        Sign::ScriptFailed.line("npm error Lifecycle script*"),
        // pnpm may put a thin space before its codes.
        Sign::ScriptFailed.line("ELIFECYCLE*"),
        Sign::ScriptFailed.line("\u{2009}ELIFECYCLE*"),
        Sign::ScriptFailed.line("ERR_PNPM_RECURSIVE*FAIL*"),
        Sign::ScriptFailed.line("\u{2009}ERR_PNPM_RECURSIVE*FAIL*"),
        // tsc, Next.js and Vite
        Sign::CompileError.line("{word} error TS*"),
        Sign::CompileError.line("{word} - error TS*"),
        Sign::CompileError.line("error TS*:*"),
        Sign::CompileError.line("Failed to compile*"),
        Sign::Built.line("✓ built in *"),
    ],
    counts: &[
        // Jest
        CountRole::Total.line("Tests: * total*"),
        // Vitest
        CountRole::Total.line("Tests *(*"),
        // Deno
        CountRole::Total.line("ok | * passed*"),
        CountRole::Total.line("FAILED | * passed*"),
    ],
    readers: &[
        ReaderRow::new::<NodeReader>(&["# *", "ℹ *"]),
        ReaderRow::new::<PlaywrightReader>(&["Running *"]),
    ],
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
            ("pnpm run test:unit", "npm test: Tests [part:unit]"),
            ("npm test -w web -- -t bulk", "npm test: Tests [name:web, name:bulk]"),
            ("yarn typecheck", "npm typecheck: TypeCheck []"),
            ("npm run test --if-present", ""),
            ("npm install", ""),
            ("vitest run --reporter dot", "vitest: Tests []"),
            ("jest --onlyFailures", "jest: Tests [rerun:--onlyFailures]"),
            ("jest --listTests", ""),
            ("node --test tests/a.mjs", "node: Tests [tests/a.mjs]"),
            ("node a.js", ""),
            ("tsc -p web --noEmit", "tsc: TypeCheck [web]"),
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
