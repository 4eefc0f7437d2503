//! One step of a command, and what its status and its output show of it.

use super::check_run::{CheckRun, Moment};
use super::observer::ObservedCommand;
use super::output::OutputVisibility;
use super::runs::{OutputView, RunReading, StepReading};
use super::verdict::Reason;
use crate::runners::Fact;
use crate::shell::{Script, ShellStep, UnnamedEdits};
use crate::trace::{Call, CallAction, CallStatus, Project, Trace};

/// What stands for a folder of `mktemp`, whose name the trace does not tell.
const SCRATCH_FOLDER: &str = "/tmp/mktemp";

/// How Go is told to build for another system or processor.
const PLATFORM_SETTINGS: &[&str] = &["GOOS=", "GOARCH="];

/// One step of a command, and how it ended.
pub struct EndedStep<'a> {
    pub at: Moment,
    pub call: &'a Call,
    pub command: &'a ObservedCommand,
    pub step: &'a ShellStep,
    /// Whether it succeeded, if that is known.
    pub outcome: Option<bool>,
    run: Option<RunReading>,
    /// The index of the call at which its results became known.
    learnt_at: usize,
}

impl<'a> EndedStep<'a> {
    /// The steps of the command that is the call with that `index`.
    pub fn all(trace: &Trace, index: usize, call: &'a Call, command: &'a ObservedCommand) -> Vec<Self> {
        let succeeded = (call.status != CallStatus::Unconfirmed).then(|| call.succeeded());
        let outcomes = command.script.outcomes(succeeded, &command.status_lines);
        let view = OutputView {
            call,
            script: &command.script,
            output: &command.output,
            sections: command.output.sections(),
            visibility: command.visibility,
            log: None,
            outcomes: &outcomes,
        };

        let ended_at = match call.answered {
            Some(end) if command.was_left_running => {
                trace.calls.partition_point(|it| it.called <= end).saturating_sub(1)
            }
            _ => index,
        };
        let mut steps = Vec::with_capacity(outcomes.len());
        for (position, (step, reading)) in command.script.steps.iter().zip(view.read()).enumerate() {
            steps.push(Self {
                at: Moment {
                    call: index,
                    step: position,
                },
                call,
                command,
                step,
                outcome: reading.outcome,
                run: reading.run,
                learnt_at: ended_at.max(index),
            });
        }

        for look in &command.looks {
            let view = OutputView {
                output: &look.output,
                sections: look.output.sections(),
                visibility: look.visibility,
                log: look.log.as_deref(),
                ..view
            };
            for (step, reading) in steps.iter_mut().zip(view.read()) {
                step.consider(reading, look.call);
            }
        }
        steps
    }

    /// The run that it is, if it made a check or may have.
    pub fn to_run(&self, project: &Project<'_>) -> Option<CheckRun<'a>> {
        let run = self.run.clone()?;
        let text = match &self.call.action {
            CallAction::Shell { command } => command.as_str(),
            _ => "",
        };
        // A folder that only a variable names is taken for the project's, unless the command enters only one that it has made.
        let scratch_folder = enters_only_a_scratch_folder(text).then_some(SCRATCH_FOLDER);
        let folder = self.step.folder.path().or(scratch_folder);
        Some(CheckRun {
            at: self.at,
            learnt_at: self.learnt_at,
            invocation: self.step.run(),
            step: Some(self.step),
            folder: folder.map(|folder| project.path_of(self.call, folder)),
            names_a_platform: PLATFORM_SETTINGS.iter().any(|setting| text.contains(setting)),
            exit: run.exit,
            summary: run.summary,
            visibility: run.visibility,
            results: run.results,
            tools: run.tools,
        })
    }

    /// Takes what a later call showed of the step's log, if that settles more.
    fn consider(&mut self, reading: StepReading, call: usize) {
        let (Some(known), Some(shown)) = (&self.run, reading.run) else {
            return;
        };
        if shown.weight() <= known.weight() {
            return;
        }
        if shown.results != known.results {
            self.learnt_at = self.learnt_at.max(call);
        }
        self.run = Some(shown);
    }

    /// How it changes files that it does not name. A script such as `lint:fix` may show that it only runs a formatter.
    pub fn unnamed_edits(&self) -> UnnamedEdits {
        let is_a_script = self.step.run().is_some_and(|run| run.is_script);
        let is_all_shown = self
            .run
            .as_ref()
            .is_some_and(|run| run.visibility == OutputVisibility::Whole);
        let is_the_only_run = || {
            self.command
                .script
                .steps
                .iter()
                .filter(|step| step.may_run_code())
                .count()
                == 1
        };
        if self.step.unnamed_edits != UnnamedEdits::Code || !is_a_script || !is_all_shown || !is_the_only_run() {
            return self.step.unnamed_edits;
        }

        let mut edits = Vec::new();
        for finding in self.command.output.findings() {
            if let Fact::Command(command) = &finding.fact {
                edits.extend(Script::parse(command).steps.iter().map(|step| step.unnamed_edits));
            }
        }
        let only_formats = edits.contains(&UnnamedEdits::Formatting) && !edits.contains(&UnnamedEdits::Code);
        if only_formats {
            UnnamedEdits::Formatting
        } else {
            UnnamedEdits::Code
        }
    }

    /// Why its writes are not known to have happened.
    pub fn doubt_about_writes(&self) -> Option<Reason> {
        if self.outcome == Some(true) {
            None
        } else if self.call.status == CallStatus::Unconfirmed {
            Some(why_unconfirmed(self.call))
        } else if self.command.shows_write_error || !self.step.unconditional {
            Some(Reason::OpaqueCommand)
        } else {
            None
        }
    }
}

/// Why the trace does not show how a call ended.
pub fn why_unconfirmed(call: &Call) -> Reason {
    if call.running || call.answered.is_none() {
        Reason::StillRunning
    } else {
        Reason::FormatInsufficient
    }
}

/// Whether each `cd` of a command leads into the folder that it has put in a variable with `mktemp -d`.
fn enters_only_a_scratch_folder(command: &str) -> bool {
    let command = command.replace(['"', '{', '}'], "");
    let Some((before, _)) = command.split_once("=$(mktemp -d") else {
        return false;
    };
    let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
    let variable = before.rsplit(is_separator).next();
    let is_that_folder =
        |target: &str| target.strip_prefix('$').and_then(|it| it.split(is_separator).next()) == variable;
    let mut targets = command.split("cd ").skip(1).peekable();
    targets.peek().is_some() && targets.all(is_that_folder)
}
