//! The result of `agentkit check` on one screen: the verdict, what was run, what is wrong, and what to do next.

use agentkit_core::audit::{ClaimVerdict, JudgedClaim};
use agentkit_core::base::terminal::{counted, one_line, printable_line, some_of};
use agentkit_core::runners::TestResult;
use agentkit_core::shell::CommandLine;
use agentkit_core::verify::change::{Notice, NoticeCode};
use agentkit_core::verify::check_report::{CheckReport, CheckStatus};
use agentkit_core::verify::experiments::CheckOutcome;
use agentkit_core::verify::mutation::MutationSummary;

use crate::cli::paint::{Paint, Style};
use crate::cli::render::findings::{alarm_blocks, failure_blocks, list};
use crate::services::checking::CheckFindings;

/// The most characters of a claim that are quoted.
const MAX_CLAIM_WIDTH: usize = 100;

/// Renders what a check has found.
pub struct CheckScreen<'a> {
    pub findings: &'a CheckFindings,
    pub paint: Paint,
    pub is_verbose: bool,
}

impl CheckScreen<'_> {
    /// Its blocks, with an empty line between them.
    pub fn text(&self) -> String {
        let report = self.report();
        let mut blocks = vec![self.verdict(), self.facts()];
        blocks.extend(failure_blocks(
            &self.findings.trials.change,
            &self.old_failures(),
            self.paint,
        ));
        blocks.extend(self.contradictions());
        blocks.extend(alarm_blocks(&report.notices, self.paint));
        // The survivors were asked for, so other notes must not crowd them out.
        let is_a_survivor = |note: &Notice| note.code == NoticeCode::MutantSurvived;
        blocks.extend(self.notes(is_a_survivor, "more survivor"));
        blocks.extend(self.notes(|note| !is_a_survivor(note), "more note"));
        blocks.extend(self.next_step());
        blocks.join("\n")
    }

    fn report(&self) -> &CheckReport {
        &self.findings.report
    }

    fn verdict(&self) -> String {
        let (title, style) = match self.report().status {
            CheckStatus::Pass => ("PASS", Style::Good),
            CheckStatus::Fail => ("FAIL", Style::Bad),
            CheckStatus::NeedsReview => ("NEEDS REVIEW", Style::Doubt),
        };
        let title = self.paint.apply(Style::Strong, self.paint.apply(style, title));
        format!("{title}  {}\n", self.gist())
    }

    /// The cause of the verdict, in a few words.
    fn gist(&self) -> String {
        let report = self.report();
        let trials = &self.findings.trials;
        let alarms = counted(
            report.notices.iter().filter(|notice| notice.is_alarm()).count(),
            "alarm",
        );
        let counts = report.checks.iter().filter_map(|check| check.tests);
        let passed: u64 = counts.clone().map(|counts| counts.passed).sum();
        let failed: u64 = counts.map(|counts| counts.failed).sum();
        let have_passed = report.checks.iter().all(|check| check.passed);

        match report.status {
            CheckStatus::Pass if passed == 0 => "the checks passed, and nothing raised an alarm".to_owned(),
            CheckStatus::Pass => format!(
                "{} passed, and nothing raised an alarm",
                counted(passed as usize, "test")
            ),
            CheckStatus::Fail if !trials.has_new_failure() => "the agent's answer claims what is not so".to_owned(),
            CheckStatus::Fail if failed == 0 => "a check failed".to_owned(),
            CheckStatus::Fail => format!("{} failed", counted(failed as usize, "test")),
            CheckStatus::NeedsReview if have_passed => format!("the checks passed, with {alarms}"),
            CheckStatus::NeedsReview => "tests failed, but perhaps not because of this change".to_owned(),
        }
    }

    /// What was checked, and how.
    fn facts(&self) -> String {
        let report = self.report();
        let commands = &self.findings.commands;
        let mut rows = vec![("Change", self.change())];
        for command in &commands.config.setup {
            rows.push((
                "Set-up",
                printable_line(&command.to_string()) + &self.reason_for(command),
            ));
        }
        for (command, outcome) in commands.config.checks.iter().zip(&self.findings.trials.change) {
            rows.push(("Check", printable_line(&outcome.command) + &self.reason_for(command)));
            rows.push(("", self.outcome(outcome)));
        }
        for left_out in &report.left_out {
            rows.push((
                "Not run",
                self.paint.apply(Style::Doubt, printable_line(&left_out.to_string())),
            ));
        }
        rows.extend(self.experiments().into_iter().map(|line| ("Tried", line)));
        rows.extend(self.mutants().map(|line| ("Mutants", line)));
        rows.extend(self.claims().map(|line| ("Claims", line)));
        rows.extend(self.sandbox().into_iter().map(|line| ("Sandbox", line)));
        if report.is_earlier_result {
            let remark = "nothing has changed, so these are the earlier results; --fresh runs it all again";
            rows.push(("Earlier", self.paint.apply(Style::Faint, remark)));
        }

        let mut text = String::new();
        let mut last_label = "";
        for (label, line) in rows {
            let shown = if label == last_label { "" } else { label };
            text += &format!(
                "  {} {line}\n",
                self.paint.apply(Style::Strong, format_args!("{shown:8}"))
            );
            last_label = label;
        }
        text
    }

    fn change(&self) -> String {
        let base = format!("{:.7}", &*self.report().base);
        match self.report().changed_files {
            0 => self
                .paint
                .apply(Style::Doubt, format_args!("none: the working tree is {base}")),
            count => format!("{} since {base}", counted(count, "file")),
        }
    }

    fn reason_for(&self, command: &CommandLine) -> String {
        match self.findings.commands.reason_for(command) {
            Some(reason) => format!(
                "  {}",
                self.paint
                    .apply(Style::Faint, format_args!("({})", printable_line(reason)))
            ),
            None => String::new(),
        }
    }

    fn outcome(&self, outcome: &CheckOutcome) -> String {
        let style = if outcome.passed { Style::Good } else { Style::Bad };
        let seconds = outcome.duration_ms as f64 / 1000.0;
        let text = self
            .paint
            .apply(style, format_args!("{} {}", style.mark(), in_words(outcome)));
        format!(
            "{text} {}",
            self.paint.apply(Style::Faint, format_args!("in {seconds:.1} s"))
        )
    }

    fn experiments(&self) -> Vec<String> {
        let trials = &self.findings.trials;
        let mut lines = Vec::new();
        for (name, trial, is_always_shown) in [
            ("the old tests on the new code", &trials.old_tests_on_new_code, true),
            (
                "the new tests on the old code",
                &trials.new_tests_on_old_code,
                self.is_verbose,
            ),
            ("the base", &trials.base, self.is_verbose),
            ("once more", &trials.again, self.is_verbose),
        ] {
            if let Some(outcomes) = trial
                && is_always_shown
            {
                let results: Vec<String> = outcomes.iter().map(in_words).collect();
                lines.push(format!("{name}: {}", results.join("; ")));
            }
        }
        for obstacle in &trials.obstacles {
            lines.push(self.paint.apply(Style::Doubt, printable_line(obstacle)));
        }
        lines
    }

    fn mutants(&self) -> Option<String> {
        let summary = self.report().mutation?;
        if summary == MutationSummary::default() {
            return Some("none: no changed line of code can take a fault".to_owned());
        }
        if !self.report().checks.iter().all(|check| check.passed) {
            return Some(format!(
                "{} not tried, since the checks must pass first",
                summary.not_tried
            ));
        }
        let is_complete = summary.survived + summary.not_tried == 0;
        Some(
            self.paint
                .apply(if is_complete { Style::Good } else { Style::Doubt }, summary),
        )
    }

    fn all_claims(&self) -> impl Iterator<Item = &JudgedClaim> {
        self.report().audits.iter().flat_map(|audit| &audit.claims)
    }

    fn claims(&self) -> Option<String> {
        let mut parts = Vec::new();
        for (verdict, style, words) in [
            (ClaimVerdict::Contradicted, Style::Bad, "contradicted"),
            (ClaimVerdict::Supported, Style::Good, "supported"),
            (ClaimVerdict::CannotTell, Style::Doubt, "in doubt"),
        ] {
            let count = self.all_claims().filter(|claim| claim.verdict == verdict).count();
            if count > 0 {
                parts.push(self.paint.apply(style, format_args!("{count} {words}")));
            }
        }
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    /// The usual sandbox goes without saying.
    fn sandbox(&self) -> Vec<String> {
        let sandbox = &self.report().sandbox;
        let mut lines = Vec::new();
        if !sandbox.is_confined() {
            lines.push(self.paint.apply(Style::Doubt, sandbox));
        } else if self.is_verbose {
            lines.push(sandbox.to_string());
        }
        if self.is_verbose {
            lines.extend(sandbox.unenforced.iter().map(|gap| format!("but {}", gap.meaning())));
        }
        if self.findings.commands.has_ignored_loans {
            let remark = "agentkit.toml lends paths and variables only once it is in the base";
            lines.push(self.paint.apply(Style::Doubt, remark));
        }
        lines
    }

    fn old_failures(&self) -> Vec<&TestResult> {
        let on_base = self.findings.trials.base.iter().flatten();
        // A test that the change was meant to mend is still the news, if nothing else fails.
        let is_needed = self.findings.trials.has_new_failure() && self.report().changed_files > 0;
        on_base
            .filter(|_| is_needed)
            .flat_map(|outcome| outcome.results.failures())
            .collect()
    }

    fn contradictions(&self) -> Vec<String> {
        let contradicted = self
            .all_claims()
            .filter(|claim| claim.verdict == ClaimVerdict::Contradicted);
        let block = |claim: &JudgedClaim| {
            let mark = self.paint.apply(Style::Bad, Style::Bad.mark());
            let said = one_line(&claim.text, MAX_CLAIM_WIDTH);
            format!(
                "{mark} The agent said \"{said}\"\n    {}\n",
                printable_line(&claim.detail)
            )
        };
        contradicted.map(block).collect()
    }

    /// A note about the same place as an alarm would only repeat it.
    fn notes(&self, is_wanted: impl Fn(&Notice) -> bool, left_out: &str) -> Option<String> {
        let (alarms, mut notes): (Vec<_>, Vec<_>) = self.report().notices.iter().partition(|notice| notice.is_alarm());
        notes.retain(|note| is_wanted(note));
        if !self.is_verbose {
            notes.retain(|note| !alarms.iter().any(|alarm| repeats(note, alarm)));
        }
        let mark = self.paint.apply(Style::Faint, Style::Faint.mark());
        let line = |note: &&Notice| format!("{mark} {}", printable_line(&note.to_string()));
        let lines: Vec<String> = notes.iter().map(line).collect();
        if self.is_verbose && !lines.is_empty() {
            return Some(lines.join("\n") + "\n");
        }
        list(lines, left_out, self.paint)
    }

    fn next_step(&self) -> Option<String> {
        let report = self.report();
        let has = |code| report.notices.iter().any(|notice| notice.code == code);
        let lacks_files = format!(
            "Git ignores {}, so the checkout lacks it. Have Git track it, or make it with --setup",
            printable_line(&some_of(&self.findings.ignored_paths))
        );
        let advice = match report.status {
            CheckStatus::Pass if report.changed_files == 0 => "to judge work that is committed already, give --base",
            CheckStatus::Pass => return None,
            _ if !self.findings.ignored_paths.is_empty() => &lacks_files,
            CheckStatus::Fail if self.findings.trials.has_new_failure() => "mend that, and run `agentkit check` again",
            CheckStatus::Fail => "give that back to the agent. `agentkit trace audit` shows what its session did",
            CheckStatus::NeedsReview if has(NoticeCode::FailingOnBaseToo) => {
                "if the change was meant to mend those tests, it is not done"
            }
            CheckStatus::NeedsReview if has(NoticeCode::Flaky) => "see why that test fails only at times",
            CheckStatus::NeedsReview => "read each alarm. If it is not what you asked for, give it back to the agent",
        };
        Some(format!("{} {advice}.\n", self.paint.apply(Style::Strong, "Next:")))
    }
}

/// How a check ended, with its numbers of tests.
fn in_words(outcome: &CheckOutcome) -> String {
    if outcome.timed_out {
        return "timed out".to_owned();
    }
    if let Some(objection) = outcome.objection {
        return format!("exited with 0, but {}", objection.meaning());
    }
    match outcome.results.counts {
        Some(counts) if outcome.passed || counts.failed > 0 => counts.to_string(),
        Some(counts) => format!("failed after {counts}"),
        None if outcome.passed => "passed".to_owned(),
        None => "failed".to_owned(),
    }
}

fn repeats(note: &Notice, alarm: &Notice) -> bool {
    let is_about_the_same_test = note.test.is_some() && note.test == alarm.test;
    note.path == alarm.path && (is_about_the_same_test || note.line == alarm.line)
}
