//! How each kind of check went in one step, by its exit and its output together.

use super::attribution::StepShare;
use super::silence::Surroundings;
use super::subjects::{echoed_runs, kinds_of_finding, kinds_of_script, may_run_hooks, suggested_kinds};
use super::{OutputView, RunReading};
use crate::audit::check_run::{Exit, RunResult};
use crate::audit::output::OutputVisibility;
use crate::audit::verdict::Reason;
use crate::runners::{self, CheckKind, CheckKinds, Fact, Finding, RunnerInvocation, RunnerSummary, Sign};
use crate::shell::{ShellStep, ShownOutput};

/// Past this many commands that a script echoes, no more are looked into.
const MAX_ECHOED_COMMANDS: usize = 64;

pub(super) const MASKED: RunResult = RunResult::Unknown(Reason::StatusMasked);
pub(super) const PARTLY_RUN: RunResult = RunResult::Unknown(Reason::PartlyRun);

/// All that is known of one step.
pub struct StepEvidence<'a> {
    pub(super) step: &'a ShellStep,
    pub(super) exit: Exit,
    pub(super) share: &'a StepShare<'a>,
    pub(super) summary: RunnerSummary,
    pub(super) visibility: OutputVisibility,
    pub(super) around: Surroundings<'a>,
    /// The checks that its own words name.
    declared: CheckKinds,
    /// The checks of the scripts and commands that it is seen to start.
    started: CheckKinds,
    /// The checks of which its output shows a failure.
    pub(super) failed: CheckKinds,
    /// The checks of which its output shows a pass.
    passed: CheckKinds,
    tools: Vec<String>,
}

impl<'a> StepEvidence<'a> {
    pub fn new(view: &OutputView<'a>, index: usize, step: &'a ShellStep, exit: Exit, share: &'a StepShare<'a>) -> Self {
        let summary = RunnerSummary::from_findings(share.own.iter().copied());
        let mut evidence = Self {
            step,
            exit,
            share,
            visibility: view.visibility_of(step),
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
    pub(super) fn tool(&self) -> Option<&'a RunnerInvocation> {
        self.step.run().filter(|run| !run.is_script)
    }

    pub(super) fn shows(&self, sign: Sign) -> bool {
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
                (Sign::Problem, kinds) if kinds.is_empty() && self.shows(Sign::LintPassed) => CheckKinds::LINT,
                (Sign::Problem | Sign::Clean, kinds) if kinds.is_empty() && without_tests.iter().count() == 1 => {
                    without_tests
                }
                (Sign::Problem | Sign::Clean, kinds) => kinds.without(CheckKinds::TESTS),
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

    fn declared_only_checks_code(&self) -> bool {
        !self.declared.is_empty() && !self.declared.has(CheckKind::Tests)
    }

    /// The checks that it may make, by words that do not say so for sure.
    fn suggested(&self) -> CheckKinds {
        match self.step.run() {
            Some(run) if run.may_make_any_check => CheckKinds::ALL,
            None if !may_run_hooks(self.step) => suggested_kinds(self.step),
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
            CheckKind::Tests if self.passed.has(kind) && !self.failed.has(kind) => Some(RunResult::Passed),
            CheckKind::Tests => is_named.then(|| self.result_without_tests()).flatten(),
            _ if is_named => self.named_result(kind),
            _ => self.shown_result(kind),
        };
        let may_have_passed = self.suggested().has(kind) && !matches!(self.exit, Exit::Failure | Exit::NotStarted);
        result.or(may_have_passed.then_some(RunResult::Unknown(Reason::OpaqueCommand)))
    }

    fn shows_test_results(&self) -> bool {
        let has_verdict = self.shows(Sign::Passed) || self.shows(Sign::Failed) || self.summary.is_total;
        match self.step.run() {
            Some(run) if run.tests() => has_verdict || self.shows(Sign::OneFailed) || self.shows(Sign::NoTests),
            // A linter counts its errors in the words of a test runner.
            Some(run) if !run.is_script => self.summary.shows_a_test_passing() && self.summary.is_total,
            _ if self
                .declared
                .and(self.started)
                .and(self.suggested())
                .has(CheckKind::Tests) =>
            {
                has_verdict
            }
            // Any program may print a lone `FAIL` or `1 failed`.
            _ => {
                self.shows(Sign::Passed) || self.summary.is_total || (has_verdict && !self.summary.failures.is_empty())
            }
        }
    }

    /// How the tests went, in a step that was to run them and shows none.
    fn result_without_tests(&self) -> Option<RunResult> {
        let cannot_compile = self.shows(Sign::CompileError) || self.shows(Sign::TypeError);
        if self.exit == Exit::Success {
            return Some(if self.has_conflict() { MASKED } else { RunResult::Passed });
        }
        if cannot_compile && self.declared.has(CheckKind::Tests) {
            return Some(RunResult::Failed);
        }
        // Another check has failed first.
        let has_several_tasks = self.tool().is_none_or(|tool| tool.runner.ends_with_build_result);
        if !self.failed.without(CheckKinds::TESTS).is_empty() && has_several_tasks {
            return None;
        }
        if self.failed.has(CheckKind::Tests) && self.exit != Exit::NotStarted {
            return Some(RunResult::Failed);
        }
        if self.shares_a_pass() {
            return Some(RunResult::Passed);
        }
        Some(self.by_exit(CheckKind::Tests))
    }

    /// How a build, a type check or a linter went, in a step that is known to make that check.
    fn named_result(&self, kind: CheckKind) -> Option<RunResult> {
        if let Some(tool) = self.tool().filter(|tool| tool.always_succeeds) {
            return Some(self.result_of_listing(tool));
        }
        if self.exit == Exit::Success {
            // A tool's own status is its verdict, but a script may have dropped that.
            let is_hidden = self.tool().is_none() && self.failed.has(kind) && !self.shows(Sign::Passed);
            return Some(if is_hidden { MASKED } else { RunResult::Passed });
        }
        if self.exit == Exit::NotStarted {
            return Some(RunResult::NotStarted);
        }

        let ran_tests = self.shows(Sign::Passed) || self.shows(Sign::Failed) || self.shows(Sign::NoTests);
        let only_checks_code = self.declared_only_checks_code() && self.declared.has(kind);
        let cannot_compile = self.shows(Sign::CompileError) || self.shows(Sign::TypeError);
        let is_stopped_by_errors =
            only_checks_code && cannot_compile && !self.declared.overlaps(self.failed.without(CheckKinds::only(kind)));
        let is_one_tool_with_errors = only_checks_code && self.tool().is_some() && cannot_compile;
        if self.failed.has(kind) || is_stopped_by_errors || is_one_tool_with_errors {
            return Some(RunResult::Failed);
        }
        if kind == CheckKind::Build && ran_tests && self.tool().is_some() {
            return Some(RunResult::Passed);
        }
        if self.passed.has(kind) && self.is_pass_trusted() {
            return Some(RunResult::Passed);
        }
        self.declared.has(kind).then(|| self.by_exit(kind))
    }

    /// How a build, a type check or a linter went, where only a line of the output says that there was one.
    fn shown_result(&self, kind: CheckKind) -> Option<RunResult> {
        let is_a_check = self.suggested().has(kind) || (may_run_hooks(self.step) && self.exit != Exit::Success);
        if self.failed.has(kind) {
            return (is_a_check && self.exit != Exit::Success).then_some(RunResult::Failed);
        }
        // A test may log anything, but not a whole run of its own.
        let is_logged = self.declared == CheckKinds::TESTS;
        // Gradle calls any work a build, even `clean`.
        let is_other_work = runners::ends_with_build_result(&self.step.program);
        (self.passed.has(kind) && !is_logged && !is_other_work && self.is_pass_trusted()).then_some(RunResult::Passed)
    }

    /// How a formatter went that lists the files which it would change.
    fn result_of_listing(&self, tool: &RunnerInvocation) -> RunResult {
        let is_in_sight = self.step.output.shows_any_message && self.visibility != OutputVisibility::Doubtful;
        if self.around.lists_files() {
            RunResult::Failed
        } else if self.exit != Exit::Success {
            self.exit.into()
        } else if tool.prints_only_errors && is_in_sight && self.around.is_silent() {
            RunResult::Passed
        } else {
            MASKED
        }
    }

    /// Whether a line that says that a check passed is the last word on it.
    fn is_pass_trusted(&self) -> bool {
        let has_other_culprit = !self.failed.is_empty() || self.shows(Sign::Failed);
        let is_labelled = self.share.own.iter().any(|finding| finding.script.is_some());
        match self.exit {
            Exit::Success => true,
            _ if may_run_hooks(self.step) => true,
            // Where scripts run side by side, one failure stops the others.
            Exit::Failure => has_other_culprit && !is_labelled,
            Exit::Unknown(Reason::StillRunning) => self.tool().is_some(),
            Exit::Unknown(_) => {
                let is_whole = self.visibility != OutputVisibility::Doubtful && !self.may_hide_a_script();
                let is_last_word = self.tool().is_some() && self.shows(Sign::Built);
                (is_whole || is_last_word) && !self.has_conflict() && !self.around.ends_in_trouble()
            }
            Exit::Stopped | Exit::NotStarted => false,
        }
    }

    /// Whether it runs the scripts of several packages, and `tail` may have cut off one that failed.
    pub(super) fn may_hide_a_script(&self) -> bool {
        let is_labelled = self.share.own.iter().any(|finding| finding.script.is_some());
        let runs_several = self.step.run().is_some_and(|run| run.is_script && run.is_widened) || is_labelled;
        runs_several && self.step.output.shown != ShownOutput::All && self.step.output.shows_any_message
    }

    /// Whether a failure that it may have printed is left unexplained.
    pub(super) fn has_conflict(&self) -> bool {
        self.exit != Exit::Success && self.share.shared.iter().any(|finding| finding.is_failure())
    }

    /// Whether it is one of several runs of Go, which print nothing between them and no failure.
    fn shares_a_pass(&self) -> bool {
        let is_pass = |finding: &&Finding| finding.sign() == Some(Sign::Passed);
        let is_in_sight =
            self.exit == Exit::Unknown(Reason::StatusMasked) && self.visibility != OutputVisibility::Doubtful;
        let is_clean = !self.share.may_show_failure() && !self.share.may_be_imitated && !self.around.has_trouble();
        is_in_sight && is_clean && self.step.unconditional && self.share.shared.iter().any(is_pass)
    }

    /// What its exit alone says of a check. A failure counts only if no other check can have caused it.
    pub(super) fn by_exit(&self, kind: CheckKind) -> RunResult {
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
