//! When the lack of an error message shows that a step succeeded.

use super::OutputView;
use super::attribution::Attribution;
use crate::audit::output::OutputVisibility;
use crate::runners::{CheckKinds, Fact, Finding, OtherText, SelectorKind, Sign};
use crate::shell::{Effect, ShellStep, ShownOutput};
use crate::trace::{CallAction, CallStatus};

/// The programs that print nothing of their own.
const QUIET_PROGRAMS: &[&str] = &[
    "", "cd", "echo", "export", "set", "true", "head", "tail", "tee", "cat", "sleep", "grep", "sort", "uniq",
];

/// What the lines around a step's output look like.
pub struct Surroundings<'a> {
    /// The findings between the `echo`s before and after the step.
    findings: &'a [Finding],
    /// Whether another step that prints stands between those too.
    is_shared: bool,
    /// How many lines stand between them.
    pub line_count: u64,
}

/// Whether the step with that index, which has started, would have printed something more if it had failed.
pub fn shows_success(view: &OutputView<'_>, attribution: &Attribution<'_>, index: usize) -> bool {
    let Some((step, run)) = view.script.steps.get(index).and_then(|step| Some((step, step.run()?))) else {
        return false;
    };
    let share = attribution.share(index);
    if !has_ended(view, step) || share.may_show_failure() || share.may_be_imitated || view.output.failed_to_start {
        return false;
    }

    let around = Surroundings::of_step(view, index);
    // A filter on the names of tests may have matched none, and that would not show.
    let picks_tests = run.selection.iter().any(|selector| selector.kind == SelectorKind::Name);
    let would_show_failure = run
        .failure_line
        .is_some_and(|line| step.output.lets_through(line, around.line_count));
    if would_show_failure
        && !step.output.shows_any_message
        && !picks_tests
        && view.visibility != OutputVisibility::Doubtful
    {
        let is_quiet = if run.prints_only_errors {
            around.is_silent()
        } else {
            !around.has_trouble()
        };
        return is_quiet && !has_stray_failure(view, attribution);
    }
    if !shows_its_end(view, index, step) {
        return false;
    }

    // ESLint, and pnpm in a workspace, end their errors with an empty line.
    let may_end_blank = run.prints_only_errors || run.is_widened || !run.selection.is_empty();
    if may_end_blank && step.output.max_lines() == Some(1) {
        return false;
    }

    let last_sign = share
        .own
        .iter()
        .rev()
        .filter_map(|finding| finding.sign())
        .find(|sign| *sign != Sign::Noise);
    if run.announces_failure || last_sign == Some(Sign::ScriptPassed) {
        return !around.ends_in_trouble();
    }

    // A script that has printed its command and nothing since has found nothing. Tests would have said more.
    let has_banner = share.own.iter().any(|finding| matches!(finding.fact, Fact::Command(_)));
    if run.is_script && has_banner && !run.kinds.is_empty() && !run.kinds.overlaps(CheckKinds::TESTS) {
        return !around.has(OtherText::Plain) && around.is_silent();
    }
    let has_warning = share.own.iter().any(|finding| finding.sign() == Some(Sign::Warning));
    run.prints_only_errors && !has_warning && around.is_silent() && !has_stray_failure(view, attribution)
}

impl<'a> Surroundings<'a> {
    pub fn of_step(view: &OutputView<'a>, index: usize) -> Self {
        let section = view.section_of(index);
        let others = view.script.steps.iter().enumerate();
        let mut others = others.filter(|(other, _)| section.steps.contains(other) && *other != index);
        Self {
            findings: section.findings,
            line_count: section.line_count(),
            is_shared: others.any(|(_, step)| prints_when_well(step)),
        }
    }

    /// Whether nothing here can be an error message of the step.
    pub fn is_silent(&self) -> bool {
        let has_its_own_text = !self.is_shared && self.has(OtherText::Plain);
        !has_its_own_text && !self.has_trouble() && !self.has(OtherText::FileName)
    }

    /// Whether the step has listed files.
    pub fn lists_files(&self) -> bool {
        !self.is_shared && self.has(OtherText::FileName)
    }

    /// Whether an error message follows the last line that says how a check went.
    pub fn ends_in_trouble(&self) -> bool {
        self.last_remarks().any(Finding::is_trouble)
    }

    /// Whether a count of failures that no runner's rule knows follows the last line that says how a check went.
    pub fn ends_in_failure_count(&self) -> bool {
        self.last_remarks()
            .any(|finding| finding.fact == Fact::Other(OtherText::FailureCount))
    }

    /// Whether any line here looks like an error message.
    pub fn has_trouble(&self) -> bool {
        self.findings.iter().any(Finding::is_trouble)
    }

    fn last_remarks(&self) -> impl Iterator<Item = &Finding> {
        let is_remark = |finding: &&Finding| matches!(finding.fact, Fact::Other(_) | Fact::Sign(Sign::Noise, _));
        self.findings.iter().rev().take_while(is_remark)
    }

    fn has(&self, text: OtherText) -> bool {
        self.findings.iter().any(|finding| finding.fact == Fact::Other(text))
    }
}

/// Whether the step has ended by itself.
fn has_ended(view: &OutputView<'_>, step: &ShellStep) -> bool {
    let has_exited = match view.call.status {
        CallStatus::Succeeded => true,
        CallStatus::Failed => view.call.exit_code.is_some_and(|code| code < 124),
        CallStatus::Blocked | CallStatus::Unconfirmed => false,
    };
    // `timeout` ends a program without a word.
    let is_timeout = |word: &str| word == "timeout" || word == "gtimeout";
    let may_be_killed = matches!(&view.call.action, CallAction::Shell { command } if command.split([' ', '\n', '(', ';']).any(is_timeout));
    has_exited && !may_be_killed && !step.background && view.output.has_other_text()
}

/// Whether a step's last message would be in the output, whatever its words.
fn shows_its_end(view: &OutputView<'_>, index: usize, step: &ShellStep) -> bool {
    let is_read_back = step.output.shown == ShownOutput::Nothing && view.log.is_none();
    (step.output.shows_any_message || is_read_back) && view.visibility_of(index, step) != OutputVisibility::Doubtful
}

/// Whether the output has an error that was given to a step which is not known to be a check.
fn has_stray_failure(view: &OutputView<'_>, attribution: &Attribution<'_>) -> bool {
    let mut steps = view.script.steps.iter().enumerate();
    steps.any(|(index, step)| step.run().is_none() && attribution.share(index).may_show_failure())
}

/// Whether a step may print something when all is well.
pub fn prints_when_well(step: &ShellStep) -> bool {
    match &step.effect {
        Effect::Runs(run) => !run.prints_only_errors,
        Effect::Harmless => !QUIET_PROGRAMS.contains(&step.program.as_str()),
        Effect::Reads(reads) => !reads.iter().all(|read| read.path.path().is_some_and(super::is_log)),
        Effect::Housekeeping | Effect::Opaque => step.output.shown != ShownOutput::Nothing,
    }
}
