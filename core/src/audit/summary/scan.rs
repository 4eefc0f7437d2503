//! Each runner's lines, and the reader that adds them up to a [`RunnerSummary`].

use std::sync::LazyLock;

use super::counts::{labels_first, numbers_first};
use super::{RunnerSummary, Sign, TestCounts};
use crate::audit::openings::PrefixFilter;

/// How a line starts, what it holds after that, and what it then shows. The first that fits counts.
const SIGNS: &[(&str, &str, Sign)] = &[
    ("error[E", "]", Sign::CompileError),
    ("error: could not compile", "", Sign::CompileError),
    ("error TS", ":", Sign::CompileError),
    ("fatal error:", "", Sign::CompileError),
    ("[ERROR] COMPILATION ERROR", "", Sign::CompileError),
    ("Failed to compile", "", Sign::CompileError),
    ("FAIL\t", "[build failed]", Sign::CompileError),
    ("FAIL\t", "", Sign::Failed),
    ("--- FAIL: ", "", Sign::Failed),
    ("--- PASS: ", "", Sign::OnePassed),
    ("--- SKIP: ", "", Sign::OneSkipped),
    ("The following tests FAILED", "", Sign::Failed), // ctest
    ("FAILURES!", "", Sign::Failed),                  // PHPUnit
    ("ERRORS!", "", Sign::Failed),
    ("Failed!", "- Failed:", Sign::Failed), // dotnet
    ("error: test failed", "", Sign::Failed),
    ("error: doctest failed", "", Sign::Failed),
    ("error: test run failed", "", Sign::Failed),
    ("error: ", " target failed", Sign::Failed),
    ("error: ", " targets failed", Sign::Failed),
    ("Test Suites: ", " failed", Sign::Failed),
    ("Test Files ", " failed", Sign::Failed),
    ("Errors  ", " error", Sign::Failed),
    ("[INFO] BUILD FAILURE", "", Sign::Failed),
    ("BUILD FAILED", "", Sign::Failed),
    ("!!!", "KeyboardInterrupt", Sign::Failed),
    ("make: *** ", "Error", Sign::ScriptFailed),
    ("npm error Lifecycle script", "", Sign::ScriptFailed),
    ("ELIFECYCLE", "", Sign::ScriptFailed),
    ("\u{2009}ELIFECYCLE", "", Sign::ScriptFailed),
    ("ERR_PNPM_RECURSIVE", "FAIL", Sign::ScriptFailed),
    ("\u{2009}ERR_PNPM_RECURSIVE", "FAIL", Sign::ScriptFailed),
    ("ok  \t", "[no tests to run]", Sign::NoTests),
    ("ok  \t", "", Sign::Passed),
    ("?   \t", "[no test files]", Sign::NoTests),
    ("Passed!", "- Failed:", Sign::Passed), // dotnet
    ("OK (", " assertion", Sign::Passed),   // PHPUnit
    ("No tests found", "", Sign::NoTests),
    ("No tests were found", "", Sign::NoTests),       // ctest
    ("No tests executed", "", Sign::NoTests),         // PHPUnit
    ("No test matches the given", "", Sign::NoTests), // dotnet
    ("make: 'test' is up to date", "", Sign::NoTests),
    ("make: Nothing to be done for 'test'", "", Sign::NoTests),
    ("No test files found", "", Sign::NoTests),
    ("Error: No test files found", "", Sign::NoTests),
    ("> echo ", "no test", Sign::NoTests), // npm shows a script that only says so
    ("> echo ", "No test", Sign::NoTests),
    ("no tests ran in ", "", Sign::NoTests),
    ("[INFO] No tests to run", "", Sign::NoTests),
    ("[INFO] Tests are skipped", "", Sign::NoTests),
    ("Finished ", " target(s) in ", Sign::Built),
    ("[INFO] BUILD SUCCESS", "", Sign::Built),
    ("BUILD SUCCESSFUL", "", Sign::Built),
    ("Build succeeded", "", Sign::Built),
    ("✓ built in ", "", Sign::Built),
];

/// What follows the place in a compiler's error. The place is one word.
const ERRORS_AT_A_PLACE: &[&str] = &["error TS", "- error TS", "fatal error:"];

/// A line of counts: how it starts, what it must hold, and the part that it plays.
const TALLIES: &[(&str, &str, Role)] = &[
    ("test result: ", " passed; ", Role::Part), // cargo test
    ("Summary [", " run: ", Role::Total),       // nextest
    ("Tests: ", " total", Role::Total),         // jest
    ("Tests  ", "(", Role::Total),              // vitest
    ("ok | ", " passed", Role::Total),          // deno
    ("FAILED | ", " passed", Role::Total),
    ("", " in ", Role::Total),     // pytest
    ("", " passing", Role::Part),  // mocha
    ("", " failing", Role::Rider), //
    ("", " pending", Role::Rider),
    ("", " test passed", Role::Part), // AVA
    ("", " tests passed", Role::Part),
    ("", " failure", Role::Part), // RSpec, Jasmine, ExUnit, Minitest, Bats
    ("", " test", Role::Rider),
    ("", " uncaught exception", Role::Rider),
    ("", " passed (", Role::Part), // Playwright
    ("", " pass", Role::Part),     // Bun
    ("", " skip", Role::Rider),
    ("", " fail", Role::Rider), // Bun, Playwright
];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Total,
    Part,
    /// Adds to the summary before it.
    Rider,
}

/// Most lines of a log are no summary, and their first two bytes show it.
static OPENINGS: LazyLock<PrefixFilter> = LazyLock::new(|| {
    const IN_NO_TABLE: [&str; 11] = [
        "Starting",
        "Running",
        "ok",
        "not ok",
        "# ",
        "ℹ",
        "Ran",
        "OK",
        "FAILED",
        "NO",
        "[WARNING]",
    ];
    PrefixFilter::of(
        SIGNS
            .iter()
            .map(|sign| sign.0)
            .chain(TALLIES.iter().map(|tally| tally.0))
            .chain(IN_NO_TABLE),
    )
});

/// Reads an output line by line.
#[derive(Default)]
pub struct Scan {
    pub summary: RunnerSummary,
    /// From unittest's `Ran 3 tests`, until its verdict.
    ran: Option<u64>,
    /// From `node --test`'s `pass 3`, until its `fail 0`. Either line alone says too little.
    passed: Option<u64>,
    /// nextest quotes the summaries of the test programs that fail.
    in_nextest: bool,
    /// Playwright may end with a bare `3 skipped`, which from any other program says too little.
    in_playwright: bool,
}

impl Scan {
    pub fn line(&mut self, raw: &str) {
        let indent = raw.bytes().take_while(|byte| matches!(byte, b' ' | b'=')).count();
        let line = raw.get(indent..).unwrap_or_default();
        let rest = line
            .bytes()
            .position(|byte| byte == b' ')
            .and_then(|at| line.get(at + 1..))
            .unwrap_or_default();
        if rest.starts_with(['e', '-', 'f']) && ERRORS_AT_A_PLACE.iter().any(|error| rest.starts_with(error)) {
            self.sign(Sign::CompileError);
        } else if let Some(own) = rest.strip_prefix("test: ").filter(|_| !line.starts_with(['-', '#'])) {
            // `pnpm -r` starts each line with the package and the script. No package's summary is that of all.
            self.own_line(own.trim_ascii_start(), false);
            self.summary.is_total = false;
        } else {
            self.own_line(line, indent > 0);
        }
    }

    fn own_line(&mut self, line: &str, is_indented: bool) {
        if line.starts_with("100% tests passed") {
            // ctest
            self.sign(Sign::Passed);
        } else if line.starts_with(|c: char| c.is_ascii_digit()) {
            // Most such lines are prose, which shows at their second word.
            numbers_first(line).and_then(|_| self.tally(line.trim_end_matches([' ', '='])));
        } else if OPENINGS.admit(line) {
            self.candidate(line.trim_end_matches([' ', '=']), is_indented);
        }
    }

    fn candidate(&mut self, line: &str, is_indented: bool) {
        let fits = |start: &str, holds: &str| line.strip_prefix(start).is_some_and(|rest| rest.contains(holds));
        if let Some((.., sign)) = SIGNS.iter().find(|(start, holds, _)| fits(start, holds)) {
            self.sign(*sign);
        } else if line == "FAIL" {
            self.sign(Sign::Failed);
        } else if !is_indented && let Some(sign) = tap_result(line) {
            self.sign(sign);
        } else if fits("Running ", " using ") {
            self.in_playwright = true;
        } else if fits("Starting ", " across ") {
            self.in_nextest = true;
        } else if !(line.starts_with("test result") && (self.in_nextest || is_indented)) {
            self.tally(line)
                .or_else(|| self.node(line))
                .or_else(|| self.unittest(line))
                .or_else(|| self.maven(line));
        }
    }

    fn sign(&mut self, sign: Sign) {
        if !self.summary.signs.contains(&sign) {
            self.summary.signs.push(sign);
        }
    }

    fn total(&mut self, counts: TestCounts) {
        self.summary.parts.push(counts);
        self.summary.is_total = true;
        self.in_nextest = false;
    }

    fn tally(&mut self, line: &str) -> Option<()> {
        let is_bare = line.starts_with(|c: char| c.is_ascii_digit());
        let (counts, role) = TALLIES
            .iter()
            .filter(|(start, ..)| start.is_empty() == is_bare)
            .find_map(|(start, holds, role)| {
                let rest = line.strip_prefix(start).filter(|rest| rest.contains(holds))?;
                Some((numbers_first(rest)?, *role))
            })?;
        match (role, self.summary.parts.last_mut()) {
            (Role::Total, _) => self.total(counts),
            (Role::Rider, Some(last)) => *last += counts,
            (Role::Rider, None) if counts.failed == 0 && !line.contains("test") && !self.in_playwright => {}
            _ => self.summary.parts.push(counts),
        }
        Some(())
    }

    fn node(&mut self, line: &str) -> Option<()> {
        let (word, number) = line
            .strip_prefix("# ")
            .or_else(|| line.strip_prefix("ℹ "))?
            .split_once(' ')?;
        let number = number.trim().parse().ok()?;
        match word {
            "pass" => self.passed = Some(number),
            "fail" => match self.passed.take() {
                Some(passed) => self.total(TestCounts {
                    passed,
                    failed: number,
                    skipped: 0,
                }),
                None if number > 0 => self.sign(Sign::Failed),
                None => {}
            },
            _ => drop(self.summary.parts.last_mut()?.add(word, number)),
        }
        Some(())
    }

    fn unittest(&mut self, line: &str) -> Option<()> {
        if let Some((ran, _)) = line.strip_prefix("Ran ").and_then(|rest| rest.split_once(" test")) {
            self.ran = ran.parse().ok();
            return Some(());
        }
        let details = ["OK", "FAILED", "NO TESTS RAN"]
            .iter()
            .find_map(|verdict| line.strip_prefix(verdict))?;
        let details = if details.is_empty() {
            details
        } else {
            details.strip_prefix(" (")?.strip_suffix(')')?
        };
        let mut counts = labels_first(
            &details
                .replace("expected failures", "xfailed")
                .replace("unexpected ", ""),
            '=',
        )?;
        match self.ran.take() {
            Some(ran) => {
                counts.passed = ran.saturating_sub(counts.failed).saturating_sub(counts.skipped);
                self.total(counts);
            }
            None if counts.failed > 0 => self.sign(Sign::Failed),
            None => {}
        }
        Some(())
    }

    /// A module's line. Those of its classes go on with the time taken, and do not parse.
    fn maven(&mut self, line: &str) -> Option<()> {
        let line = ["[INFO] ", "[WARNING] ", "[ERROR] ", ""]
            .iter()
            .find_map(|level| line.strip_prefix(level))?;
        let (ran, details) = line.strip_prefix("Tests run: ")?.split_once(", ")?;
        let mut counts = labels_first(&details.to_ascii_lowercase(), ':')?;
        counts.passed = ran
            .parse::<u64>()
            .ok()?
            .saturating_sub(counts.failed)
            .saturating_sub(counts.skipped);
        self.summary.parts.push(counts);
        Some(())
    }
}

/// What a line of TAP, such as `not ok 2 rounds`, says of its test.
fn tap_result(line: &str) -> Option<Sign> {
    let is_ok = !line.starts_with("not ");
    let rest = line.trim_start_matches("not ").strip_prefix("ok ")?;
    if !rest.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let rest = rest.to_ascii_uppercase();
    Some(if rest.contains("# SKIP") || rest.contains("# TODO") {
        Sign::OneSkipped
    } else if is_ok {
        Sign::OnePassed
    } else {
        Sign::Failed
    })
}
