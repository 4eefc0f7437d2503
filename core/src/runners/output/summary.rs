//! What an output says of a run.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::counts::TestCounts;
use super::finding::{Fact, Finding};

/// How many failures, and how many passes, are kept by name.
pub(super) const MAX_NAMES: usize = 200;

/// Everything in some output that sums up a run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunnerSummary {
    /// The counts of each summary: cargo prints one for each test program.
    pub parts: Vec<TestCounts>,
    /// Whether one line sums up the whole run, so that cutting the output can have hidden nothing.
    pub is_total: bool,
    /// The first tests that it names as failed, and the first files that it names with an error.
    pub failures: Vec<TestName>,
    /// The first scripts and hooks that it names as failed.
    pub failed_scripts: Vec<TestName>,
    /// The first tests, files and packages that it names as passed.
    pub passes: Vec<TestName>,
    /// The programs that are known to have printed some of it.
    pub tools: Vec<&'static str>,
    /// The first commands that scripts have echoed.
    pub commands: Vec<String>,
    pub(super) signs: Vec<Sign>,
}

/// A test that an output names, or a whole file or package of tests. For a compiler or a linter, a file with an error.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TestName {
    /// Its file, package or class, as the runner prints it: `tests/test_cart.py`, `shop/cart`.
    pub place: Option<String>,
    /// Its own name. `None` if it stands for all that is in `place`.
    pub name: Option<String>,
}

/// What a line says without giving a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sign {
    /// The tests passed, or those of one package.
    Passed,
    /// The runner's own verdict that tests failed.
    Failed,
    NoTests,
    /// The tests were broken off, so that those which passed are not all.
    Interrupted,
    /// The output starts with a count of passes, before which its runner would have listed any failures.
    FailuresMayPrecede,
    /// Too little of the code was covered, which fails a run in which every test passed.
    CoverageTooLow,
    Built,
    CompileError,
    TypesPassed,
    TypeError,
    /// A linter's last word that it found no error. It may have found warnings.
    LintPassed,
    LintError,
    /// An error in words that several tools use, as `Found 2 errors`. It fails whichever check was running, but no test.
    Problem,
    /// A warning. It fails nothing, but whether the tool takes it for a failure is not known.
    Warning,
    /// A last word that no error was found, in words that several tools use.
    Clean,
    /// The script or the build tool that started the runner ended in failure.
    ScriptFailed,
    /// The task runner's last word that every task succeeded. With a name, that this hook did.
    ScriptPassed,
    /// A line that says nothing of how the run went, and so does not break a silence.
    Noise,
    /// A single test failed. A test can log such a line, so the runner's summary and its status outrank it.
    OneFailed,
    /// A single test passed. This matters since Go calls a package ok even if all its tests were skipped.
    OnePassed,
    /// A single test was skipped.
    OneSkipped,
}

impl TestName {
    /// The test `name` in `place`. A path loses the `./` before it.
    pub fn new(place: Option<&str>, name: Option<&str>) -> Self {
        Self {
            place: place.map(|place| place.trim_start_matches("./").to_owned()),
            name: name.map(|name| name.trim().to_owned()),
        }
    }
}

impl fmt::Display for TestName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<_> = self.place.iter().chain(&self.name).map(String::as_str).collect();
        formatter.write_str(&parts.join(" "))
    }
}

impl Sign {
    /// Whether it does not say which kind of check it is about.
    pub fn is_vague(self) -> bool {
        matches!(self, Self::Problem | Self::Warning | Self::Clean)
    }

    /// Whether an output may have thousands of lines that show it.
    pub(super) fn is_about_one_line(self) -> bool {
        use Sign::{CompileError, LintError, Noise, OneFailed, OnePassed, OneSkipped, Problem, TypeError, Warning};
        matches!(
            self,
            OnePassed | OneSkipped | OneFailed | CompileError | TypeError | LintError | Problem | Warning | Noise
        )
    }

    /// Whether it says that a check failed.
    pub fn is_failure(self) -> bool {
        matches!(
            self,
            Self::Failed | Self::OneFailed | Self::CompileError | Self::TypeError | Self::LintError | Self::Problem
        )
    }
}

impl RunnerSummary {
    /// Sums up some findings.
    pub fn from_findings<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        let mut summary = Self::default();
        for finding in findings {
            if let Some(tool) = finding.tool.and_then(|tool| tool.split(' ').next()) {
                add_new(&mut summary.tools, &tool);
            }
            match &finding.fact {
                Fact::Counts { counts, is_total } => {
                    summary.parts.push(*counts);
                    // A label shows that other scripts run beside this one.
                    summary.is_total = finding.script.is_none() && (summary.is_total || *is_total);
                }
                Fact::Sign(Sign::Noise, _) => {}
                Fact::Sign(sign, name) => {
                    add_new(&mut summary.signs, sign);
                    match (sign, name) {
                        (Sign::Passed | Sign::OnePassed, Some(name)) => add_new(&mut summary.passes, name),
                        (Sign::ScriptFailed, Some(name)) => add_new(&mut summary.failed_scripts, name),
                        (_, Some(name)) if sign.is_failure() => add_new(&mut summary.failures, name),
                        _ => {}
                    }
                }
                Fact::Command(command) => add_new(&mut summary.commands, command),
                Fact::Script(_) | Fact::Known(_) | Fact::Other(_) => {}
            }
        }
        summary
    }

    /// The counts, summed over the parts.
    pub fn counts(&self) -> Option<TestCounts> {
        let (first, others) = self.parts.split_first()?;
        let mut sum = *first;
        for part in others {
            sum += *part;
        }
        Some(sum)
    }

    /// The signs that its lines showed, without those that follow from the counts.
    pub fn signs(&self) -> &[Sign] {
        &self.signs
    }

    /// Adds a sign that follows from more than one line.
    pub(in crate::runners) fn add_sign(&mut self, sign: Sign) {
        add_new(&mut self.signs, &sign);
    }

    /// Whether a line or the counts show `sign`.
    pub fn shows(&self, sign: Sign) -> bool {
        if self.signs.contains(&sign) {
            return true;
        }
        let Some(counts) = self.counts() else {
            return false;
        };
        match sign {
            Sign::Passed => counts.passed > 0,
            Sign::Failed => counts.failed > 0,
            Sign::NoTests => counts.passed == 0 && counts.failed == 0,
            _ => false,
        }
    }

    /// Whether some test passed, and was not merely skipped.
    pub fn shows_a_test_passing(&self) -> bool {
        let counts = self.counts();
        if counts.is_some_and(|counts| counts.passed > 0) {
            true
        } else if self.shows(Sign::Passed) {
            self.shows(Sign::OnePassed) || !self.shows(Sign::OneSkipped)
        } else {
            // In TAP, a suite of skipped tests is ok too, so a count outranks such a line.
            self.shows(Sign::OnePassed) && counts.is_none()
        }
    }

    /// Whether no line said anything of a run.
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty() && self.signs.is_empty()
    }

    /// The summary of this output and of one that follows it.
    pub fn followed_by(mut self, later: Self) -> Self {
        self.parts.extend(later.parts);
        later.signs.iter().for_each(|sign| add_new(&mut self.signs, sign));
        later.failures.iter().for_each(|name| add_new(&mut self.failures, name));
        later
            .failed_scripts
            .iter()
            .for_each(|name| add_new(&mut self.failed_scripts, name));
        later.passes.iter().for_each(|name| add_new(&mut self.passes, name));
        later.tools.iter().for_each(|tool| add_new(&mut self.tools, tool));
        later
            .commands
            .iter()
            .for_each(|command| add_new(&mut self.commands, command));
        self.is_total |= later.is_total;
        self
    }
}

fn add_new<Item: PartialEq + Clone>(list: &mut Vec<Item>, item: &Item) {
    if list.len() < MAX_NAMES && !list.contains(item) {
        list.push(item.clone());
    }
}
