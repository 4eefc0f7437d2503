//! Works out what each step of a command checked, and how that went, from its status and its output.
//!
//! 1. `attribution` gives each line of the output to the step that printed it.
//! 2. `endings` finds out which steps started and how they ended, where the exit status does not say.
//! 3. `evidence` gathers which checks a step made. `test_result` judges its tests, and `code_result` the other kinds.
//!
//! The order of the lines is the last thing relied on, since many agents put all of one stream after all of the other.

mod attribution;
mod builds;
mod code_result;
mod dealing;
mod endings;
mod evidence;
mod fit;
mod positions;
mod silence;
mod subjects;
mod test_result;
#[cfg(test)]
mod tests;

use self::attribution::Attribution;
use self::evidence::StepEvidence;
use super::check_run::{Exit, RunResult};
use super::output::{OutputVisibility, RunOutput, Section};
use crate::runners::{CheckKind, RunnerSummary};
use crate::shell::{Script, ShellStep, ShownOutput};
use crate::trace::Call;

pub use subjects::{
    checks_whitespace, is_log, may_print_a_summary, may_run_checks, may_run_hooks, may_start_own_runner,
};

/// One output, and the command that it tells of.
pub struct OutputView<'a> {
    pub call: &'a Call,
    pub script: &'a Script,
    pub output: &'a RunOutput,
    /// The [`RunOutput::sections`] of that output.
    pub sections: Vec<Section<'a>>,
    /// How much of the output was seen, whatever the steps' own filters did to it.
    pub visibility: OutputVisibility,
    /// The file that it was read from. `None` for the output of the whole command.
    pub log: Option<&'a str>,
    /// Whether each step succeeded, as far as the statuses say.
    pub outcomes: &'a [Option<bool>],
}

/// What one output shows of one step.
pub struct StepReading {
    /// Whether it succeeded, if that is known.
    pub outcome: Option<bool>,
    /// `None` if it never started, or is no check.
    pub run: Option<RunReading>,
}

/// What one output shows of a step that made a check, or may have.
#[derive(Clone)]
pub struct RunReading {
    pub exit: Exit,
    pub summary: RunnerSummary,
    pub visibility: OutputVisibility,
    /// The kinds of check that it says something about.
    pub results: Vec<(CheckKind, RunResult)>,
    /// The programs that it is seen to start.
    pub tools: Vec<String>,
}

impl<'a> OutputView<'a> {
    /// One reading for each step of the command.
    pub fn read(&self) -> Vec<StepReading> {
        let attribution = Attribution::new(self);
        let endings = endings::find(self, &attribution);

        let mut readings = Vec::with_capacity(endings.len());
        for (index, (step, ending)) in self.script.steps.iter().zip(endings).enumerate() {
            let is_check = may_run_checks(step) || checks_whitespace(step);
            let is_run = is_check || may_run_hooks(step);
            let run = (is_run && !ending.never_started).then(|| {
                let exit = endings::exit(self, step, &ending, attribution.share(index));
                StepEvidence::new(self, index, step, exit, attribution.share(index)).judge()
            });
            readings.push(StepReading {
                outcome: ending.outcome,
                run: run.filter(|run| is_check || !run.results.is_empty()),
            });
        }
        readings
    }

    /// Whether what `step` printed can be in the output.
    fn shows(&self, step: &ShellStep) -> bool {
        // A step whose output goes nowhere may still write to its standard error.
        self.log.is_none() || step.output.log.as_deref() == self.log
    }

    /// The part of the output in which the lines of the step with that index should be.
    fn section_of(&self, index: usize) -> Section<'a> {
        let position = self.sections.partition_point(|section| section.steps.end <= index);
        self.sections.get(position).cloned().unwrap_or_default()
    }

    /// How much of what `step` printed was seen.
    fn visibility_of(&self, index: usize, step: &ShellStep) -> OutputVisibility {
        // An agent's program may have trimmed an empty line from each end.
        let is_short = |limit: u64| self.section_of(index).line_count() + 2 < limit;
        let is_uncut = step.output.shows_any_message && step.output.max_lines().is_some_and(is_short);
        let own = match step.output.may_hide_failure_from {
            // `tee` keeps what the filters after it drop.
            _ if self.log.is_some() => OutputVisibility::Whole,
            Some(limit) if self.section_of(index).line_count() >= limit => OutputVisibility::Doubtful,
            _ => match step.output.shown {
                ShownOutput::All => OutputVisibility::Whole,
                ShownOutput::Part if is_uncut => OutputVisibility::Whole,
                ShownOutput::Part => OutputVisibility::FailuresVisible,
                ShownOutput::Nothing => self.visibility_through_log(step),
            },
        };
        own.least(self.visibility)
    }

    /// How much is seen of a step whose output goes to a file that the same command then prints.
    fn visibility_through_log(&self, step: &ShellStep) -> OutputVisibility {
        let log = step.output.log.as_deref();
        let reads = self
            .script
            .reads()
            .filter(|read| log.is_some() && read.path.path() == log);
        let mut visibilities = reads.map(|read| OutputVisibility::of_read(self.script, read));
        visibilities
            .find(|it| *it != OutputVisibility::Doubtful)
            .unwrap_or(OutputVisibility::Doubtful)
    }
}

impl RunReading {
    /// How much it settles. A failure that an output shows outranks all else.
    pub fn weight(&self) -> u8 {
        let has = |wanted: RunResult| self.results.iter().any(|(_, result)| *result == wanted);
        let is_shown = !self.summary.failures.is_empty() || !self.summary.parts.is_empty();
        if has(RunResult::Failed) {
            5 + u8::from(is_shown)
        } else if has(RunResult::NoTests) {
            4
        } else if self.results.iter().all(|(_, result)| *result == RunResult::Passed) && !self.results.is_empty() {
            2 + u8::from(is_shown)
        } else {
            u8::from(is_shown)
        }
    }
}
