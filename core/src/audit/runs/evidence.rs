//! All that is known of one step: which checks it made, and what its exit and its output say of them.

use super::attribution::StepShare;
use super::silence::Surroundings;
use super::subjects::{echoed_runs, kinds_of_finding, kinds_of_script, may_run_checks, suggested_kinds};
use super::{OutputView, RunReading};
use crate::audit::check_run::{Exit, RunResult};
use crate::audit::output::OutputVisibility;
use crate::audit::verdict::Reason;
use crate::runners::{CheckKind, CheckKinds, Fact, RunnerInvocation, RunnerSummary, Sign};
use crate::shell::{ShellStep, ShownOutput};

/// Past this many commands that a script echoes, no more are looked into.
const MAX_ECHOED_COMMANDS: usize = 64;

pub const MASKED: RunResult = RunResult::Unknown(Reason::StatusMasked);
pub const PARTLY_RUN: RunResult = RunResult::Unknown(Reason::PartlyRun);

/// All that is known of one step.
pub struct StepEvidence<'a> {
    pub step: &'a ShellStep,
    pub exit: Exit,
    pub share: &'a StepShare<'a>,
    pub summary: RunnerSummary,
    pub visibility: OutputVisibility,
    pub around: Surroundings<'a>,
    /// The checks that its own words name.
    pub declared: CheckKinds,
    /// The checks of the scripts and commands that it is seen to start.
    pub started: CheckKinds,
    /// The checks of which its output shows a failure.
    pub failed: CheckKinds,
    /// The checks of which its output shows a pass.
    pub passed: CheckKinds,
    tools: Vec<String>,
}

impl<'a> StepEvidence<'a> {
    pub fn new(view: &OutputView<'a>, index: usize, step: &'a ShellStep, exit: Exit, share: &'a StepShare<'a>) -> Self {
        let summary = RunnerSummary::from_findings(share.own.iter().copied());
        let mut evidence = Self {
            step,
            exit,
            share,
            visibility: view.visibility_of(index, step),
            around: Surroundings::of_step(view, index),
            declared: step.run().map_or(CheckKinds::NONE, |run| run.kinds),
            started: CheckKinds::NONE,
            failed: CheckKinds::NONE,
            passed: CheckKinds::NONE,
            tools: vec![step.program.clone()],
            summary,
        };
        // `pnpm vitest` is Vitest.
        if let Some(tool) = evidence.tool() {
            evidence.add_tool(tool.tool());
        } else {
            evidence.read_banners();
        }
        for tool in evidence.summary.tools.clone() {
            evidence.add_tool(tool);
        }
        evidence.read_verdicts();
        evidence
    }

    pub fn judge(mut self) -> RunReading {
        self.drop_logged_summaries();
        let kinds = CheckKind::ALL.into_iter();
        let results: Vec<_> = kinds.filter_map(|kind| Some((kind, self.result(kind)?))).collect();
        // What a passing run logs is no failure.
        if results.iter().all(|(_, result)| *result == RunResult::Passed) {
            self.summary.failures.clear();
        }
        RunReading {
            exit: self.exit,
            summary: self.summary,
            visibility: self.visibility,
            results,
            tools: self.tools,
        }
    }

    /// The tool that it runs, unless that is a script or is not known.
    pub fn tool(&self) -> Option<&'a RunnerInvocation> {
        self.step.run().filter(|run| !run.is_script)
    }

    pub fn shows(&self, sign: Sign) -> bool {
        self.summary.shows(sign)
    }

    fn add_tool(&mut self, tool: &str) {
        if self.tools.iter().all(|known| known != tool) {
            self.tools.push(tool.to_owned());
        }
    }

    /// Learns from a script's output which checks it began.
    fn read_banners(&mut self) {
        let mut commands = Vec::new();
        let mut last_script = "";
        for finding in &self.share.own {
            if let Some(script) = finding.script_name().filter(|script| *script != last_script) {
                self.started = self.started.and(kinds_of_script(script));
                last_script = script;
            }
            if let Fact::Command(command) = &finding.fact
                && commands.len() < MAX_ECHOED_COMMANDS
                && !commands.contains(&command)
            {
                commands.push(command);
            }
        }
        for run in commands.into_iter().flat_map(|command| echoed_runs(command)) {
            self.started = self.started.and(run.kinds);
            self.add_tool(run.tool());
        }
    }

    fn read_verdicts(&mut self) {
        let checks = self.declared.and(self.started).and(self.suggested());
        let without_tests = checks.without(CheckKinds::TESTS);
        for finding in &self.share.own {
            let Some(sign) = finding.sign() else {
                continue;
            };
            let kinds = match (sign, kinds_of_finding(finding)) {
                // Such words are about the one check that can have printed them.
                (Sign::Problem | Sign::Clean, kinds) if kinds.is_empty() && self.declared_only_checks_code() => {
                    self.declared
                }
                (Sign::Problem, kinds) if kinds.is_empty() && self.passed.has(CheckKind::Lint) => CheckKinds::LINT,
                (Sign::Problem | Sign::Clean, kinds) if kinds.is_empty() && without_tests.iter().count() == 1 => {
                    without_tests
                }
                (Sign::Problem | Sign::Clean, kinds) => kinds.without(CheckKinds::TESTS),
                // A tool that has built has made its other checks on the way.
                (Sign::Built, kinds) if self.tool().is_some() => kinds.and(self.declared.without(CheckKinds::TESTS)),
                (_, kinds) => kinds,
            };
            match sign {
                // How the tests went is judged from the summary.
                Sign::Failed | Sign::OneFailed => {}
                Sign::ScriptFailed => self.failed = self.failed.and(kinds),
                _ if sign.is_failure() => self.failed = self.failed.and(kinds),
                Sign::Built | Sign::TypesPassed | Sign::LintPassed | Sign::Clean => {
                    self.passed = self.passed.and(kinds)
                }
                Sign::ScriptPassed if finding.name().is_some() => self.passed = self.passed.and(kinds),
                _ => {}
            }
        }
    }

    pub fn declared_only_checks_code(&self) -> bool {
        !self.declared.is_empty() && !self.declared.has(CheckKind::Tests)
    }

    /// The checks that it may make, by words that do not say so for sure.
    pub fn suggested(&self) -> CheckKinds {
        match self.step.run() {
            Some(run) if run.may_make_any_check => CheckKinds::ALL,
            None if may_run_checks(self.step) => suggested_kinds(self.step),
            _ => CheckKinds::NONE,
        }
    }

    /// Where one runner ends with its total, an earlier summary is the output of a test, such as of a plugin's.
    fn drop_logged_summaries(&mut self) {
        let runs_once = self.step.unconditional || self.exit == Exit::Success;
        if runs_once && self.summary.is_total && self.tool().is_some_and(|tool| tool.runner.ends_with_total) {
            self.summary.parts = self.summary.parts.pop().into_iter().collect();
        }
    }

    fn result(&self, kind: CheckKind) -> Option<RunResult> {
        let is_named = self.declared.and(self.started).has(kind);
        let result = match kind {
            CheckKind::Tests if self.shows_test_results() => Some(self.test_result()),
            CheckKind::Tests if self.is_own_runner_that_failed() => Some(RunResult::Failed),
            CheckKind::Tests if self.passed.has(kind) && !self.failed.has(kind) => Some(RunResult::Passed),
            CheckKind::Tests => is_named.then(|| self.result_without_tests()).flatten(),
            _ if is_named => self.named_result(kind),
            _ => self.shown_result(kind),
        };
        let may_have_passed = self.suggested().has(kind) && !matches!(self.exit, Exit::Failure | Exit::NotStarted);
        result.or(may_have_passed.then_some(RunResult::Unknown(Reason::OpaqueCommand)))
    }

    /// Whether it runs the scripts of several packages, and `tail` may have cut off one that failed.
    pub fn may_hide_a_script(&self) -> bool {
        let is_labelled = self.share.own.iter().any(|finding| finding.script.is_some());
        let runs_several = self.step.run().is_some_and(|run| run.is_script && run.is_widened) || is_labelled;
        runs_several && self.step.output.shown != ShownOutput::All && self.step.output.shows_any_message
    }

    /// Whether a failure that it may have printed is left unexplained.
    pub fn has_conflict(&self) -> bool {
        self.exit != Exit::Success && self.share.shared.iter().any(|finding| finding.is_failure())
    }

    /// What its exit alone says of a check. A failure counts only if no other check can have caused it.
    pub fn by_exit(&self, kind: CheckKind) -> RunResult {
        let others = self.declared.without(CheckKinds::only(kind));
        let is_to_blame = match self.tool() {
            Some(_) => kind == CheckKind::Tests || !others.has(CheckKind::Tests),
            None => others.is_empty() && self.declared.has(kind),
        };
        if self.exit == Exit::Failure && !is_to_blame {
            return PARTLY_RUN;
        }
        self.exit.into()
    }
}
