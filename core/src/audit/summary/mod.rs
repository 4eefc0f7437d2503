//! What test runners and compilers say about how a run went.

#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fmt;
use std::ops::AddAssign;
use std::sync::LazyLock;

use serde::Serialize;

use super::openings::Openings;
use crate::shell::listed;
use crate::trace::split_lines;

/// Everything in some output that sums up a run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// One for each summary: cargo prints one for each test program.
    pub parts: Vec<Counts>,
    /// Whether one line sums up the whole run, so that cutting the output can have hidden nothing.
    pub is_total: bool,
    signs: Vec<Sign>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct Counts {
    pub passed: u64,
    /// Errors too.
    pub failed: u64,
    /// Ignored, pending and expected failures too.
    pub skipped: u64,
}

/// What a line says without giving a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sign {
    Passed,
    Failed,
    NoTests,
    Built,
    CompileError,
    /// What started the runner ended in failure.
    ScriptFailed,
}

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
    ("No tests found", "", Sign::NoTests),
    ("No test files found", "", Sign::NoTests),
    ("Error: No test files found", "", Sign::NoTests),
    ("> echo ", "o test", Sign::NoTests), // npm shows a script that only says "no tests"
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
    ("", " test", Role::Rider),
    ("", " uncaught exception", Role::Rider),
    ("", " passed (", Role::Part), // Playwright
];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Total,
    Part,
    /// Adds to the summary before it.
    Rider,
}

const PASSED: &str = "passed passing pass xpassed";
const FAILED: &str = "failed failing fail failures error errors cancelled uncaught timed successes";
const SKIPPED: &str = "skipped ignored pending xfailed todo";
/// A line with any other word than these and the three above is somebody's prose.
const NEUTRAL: &str = "test tests run total in ok FAILED measured filtered out finished deselected selected warning \
    warnings rerun subtests slow flaky leaky exception exceptions step steps expected s ms m";

impl Summary {
    pub fn of(output: &str) -> Self {
        let mut scan = Scan::default();
        lines(output).for_each(|line| scan.line(&line));
        scan.summary
    }

    /// The summary of one of the runs that were printed together.
    pub(super) fn part(&self, index: usize) -> Self {
        Self { parts: self.parts.get(index).copied().into_iter().collect(), is_total: self.is_total, signs: Vec::new() }
    }

    pub(super) fn without(mut self, sign: Sign) -> Self {
        self.signs.retain(|shown| *shown != sign);
        self
    }

    /// Summed over the parts.
    pub fn counts(&self) -> Option<Counts> {
        self.parts.iter().copied().reduce(|mut sum, part| {
            sum += part;
            sum
        })
    }

    pub fn shows(&self, sign: Sign) -> bool {
        let counts = self.counts();
        self.signs.contains(&sign)
            || match sign {
                Sign::Passed => counts.is_some_and(|counts| counts.passed > 0),
                Sign::Failed => counts.is_some_and(|counts| counts.failed > 0),
                Sign::NoTests => counts.is_some_and(|counts| counts.passed == 0 && counts.failed == 0),
                Sign::Built | Sign::CompileError | Sign::ScriptFailed => false,
            }
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty() && self.signs.is_empty()
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.passed = self.passed.saturating_add(other.passed);
        self.failed = self.failed.saturating_add(other.failed);
        self.skipped = self.skipped.saturating_add(other.skipped);
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} passed", self.passed)?;
        let mut others =
            [(self.failed, "failed"), (self.skipped, "skipped")].into_iter().filter(|(count, _)| *count > 0);
        others.try_for_each(|(count, word)| write!(formatter, ", {count} {word}"))
    }
}

impl Counts {
    pub fn total(&self) -> u64 {
        self.passed.saturating_add(self.failed).saturating_add(self.skipped)
    }

    /// Adds `number` tests of the kind that `word` names. False if it names none.
    fn add(&mut self, word: &str, number: u64) -> bool {
        let kinds = [(PASSED, &mut self.passed), (FAILED, &mut self.failed), (SKIPPED, &mut self.skipped)];
        let count = kinds.into_iter().find(|(words, _)| listed(words, word));
        count.map(|(_, count)| *count = count.saturating_add(number)).is_some()
    }
}

/// Reads an output line by line.
#[derive(Default)]
pub(super) struct Scan {
    pub summary: Summary,
    /// From unittest's `Ran 3 tests`, until its verdict.
    ran: Option<u64>,
    /// From `node --test`'s `pass 3`, until its `fail 0`. Either line alone says too little.
    passed: Option<u64>,
    /// nextest quotes the summaries of the test programs that fail.
    in_nextest: bool,
}

impl Scan {
    pub fn line(&mut self, raw: &str) {
        let indent = raw.bytes().take_while(|byte| matches!(byte, b' ' | b'=')).count();
        let line = raw.get(indent..).unwrap_or_default();
        let rest = line.bytes().position(|byte| byte == b' ').and_then(|at| line.get(at + 1..)).unwrap_or_default();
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
        if line.starts_with(|c: char| c.is_ascii_digit()) {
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
        } else if fits("Starting ", " across ") {
            self.in_nextest = true;
        } else if !(line.starts_with("test result") && (self.in_nextest || is_indented)) {
            self.tally(line).or_else(|| self.node(line)).or_else(|| self.unittest(line)).or_else(|| self.maven(line));
        }
    }

    fn sign(&mut self, sign: Sign) {
        if !self.summary.signs.contains(&sign) {
            self.summary.signs.push(sign);
        }
    }

    fn total(&mut self, counts: Counts) {
        self.summary.parts.push(counts);
        self.summary.is_total = true;
        self.in_nextest = false;
    }

    fn tally(&mut self, line: &str) -> Option<()> {
        let is_bare = line.starts_with(|c: char| c.is_ascii_digit());
        let (counts, role) =
            TALLIES.iter().filter(|(start, ..)| start.is_empty() == is_bare).find_map(|(start, holds, role)| {
                let rest = line.strip_prefix(start).filter(|rest| rest.contains(holds))?;
                Some((numbers_first(rest)?, *role))
            })?;
        match (role, self.summary.parts.last_mut()) {
            (Role::Total, _) => self.total(counts),
            (Role::Rider, Some(last)) => *last += counts,
            (Role::Rider, None) if counts.failed == 0 && !line.contains("test") => {}
            _ => self.summary.parts.push(counts),
        }
        Some(())
    }

    fn node(&mut self, line: &str) -> Option<()> {
        let (word, number) = line.strip_prefix("# ").or_else(|| line.strip_prefix("ℹ "))?.split_once(' ')?;
        let number = number.trim().parse().ok()?;
        match word {
            "pass" => self.passed = Some(number),
            "fail" => match self.passed.take() {
                Some(passed) => self.total(Counts { passed, failed: number, skipped: 0 }),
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
        let details = ["OK", "FAILED", "NO TESTS RAN"].iter().find_map(|verdict| line.strip_prefix(verdict))?;
        let details = if details.is_empty() { details } else { details.strip_prefix(" (")?.strip_suffix(')')? };
        let mut counts =
            labels_first(&details.replace("expected failures", "xfailed").replace("unexpected ", ""), '=')?;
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
        let line = ["[INFO] ", "[WARNING] ", "[ERROR] ", ""].iter().find_map(|level| line.strip_prefix(level))?;
        let (ran, details) = line.strip_prefix("Tests run: ")?.split_once(", ")?;
        let mut counts = labels_first(&details.to_ascii_lowercase(), ':')?;
        counts.passed = ran.parse::<u64>().ok()?.saturating_sub(counts.failed).saturating_sub(counts.skipped);
        self.summary.parts.push(counts);
        Some(())
    }
}

/// Most lines of a log are no summary, and their first two bytes show it.
static OPENINGS: LazyLock<Openings> = LazyLock::new(|| {
    const IN_NO_TABLE: [&str; 8] = ["Starting", "# ", "ℹ", "Ran", "OK", "FAILED", "NO", "[WARNING]"];
    Openings::of(SIGNS.iter().map(|sign| sign.0).chain(TALLIES.iter().map(|tally| tally.0)).chain(IN_NO_TABLE))
});

/// Reads `2 passed, 1 failed in 0.1s`.
fn numbers_first(line: &str) -> Option<Counts> {
    let (mut counts, mut number, mut counted) = (Counts::default(), None, false);
    for word in line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            number = word.parse().ok();
        } else if counts.add(word, number.unwrap_or(0)) || word == "deselected" {
            counted |= number.take().is_some();
        } else if !listed(NEUTRAL, word) {
            return None;
        } else if !listed("test tests", word) {
            number = None;
        }
    }
    (counted || line.trim() == "0 total").then_some(counts)
}

/// Reads `failures=1, skipped=2`.
fn labels_first(list: &str, separator: char) -> Option<Counts> {
    let mut counts = Counts::default();
    for item in list.split_terminator(", ") {
        let (word, number) = item.split_once(separator)?;
        counts.add(word, number.trim().parse().ok()?);
    }
    Some(counts)
}

/// The lines of an output, as a terminal would show them.
pub(super) fn lines(output: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let has_controls = memchr::memchr2(b'\r', 0x1b, output.as_bytes()).is_some();
    split_lines(output).map(move |line| match has_controls {
        true => without_colour(line.trim_end().rsplit('\r').next().unwrap_or_default()),
        false => Cow::Borrowed(line),
    })
}

fn without_colour(line: &str) -> Cow<'_, str> {
    let Some((start, rest)) = line.split_once('\x1b') else { return Cow::Borrowed(line) };
    let after_code = |piece| str::split_once(piece, |c: char| c.is_ascii_alphabetic()).map_or("", |(_, text)| text);
    Cow::Owned(std::iter::once(start).chain(rest.split('\x1b').map(after_code)).collect())
}
