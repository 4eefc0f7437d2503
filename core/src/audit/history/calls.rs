//! Adds what each call ran and wrote to a history.

use std::rc::Rc;

use super::{Edit, FileWrite, History};
use crate::audit::check_run::{CheckRun, Moment};
use crate::audit::checks::can_change_a_check;
use crate::audit::ended_step::{EndedStep, why_unconfirmed};
use crate::audit::observer::ObservedCommand;
use crate::languages::{is_source_file, is_test_file};
use crate::shell::{Effect, ShellStep};
use crate::trace::{Call, CallAction};

impl<'a> History<'a> {
    pub(super) fn add_call(&mut self, index: usize, call: &'a Call) {
        let at = Moment::at_call(index);
        match &call.action {
            CallAction::Shell { .. } => {
                if let Some(command) = self.observer.commands.get(&index) {
                    self.add_command(index, call, command);
                }
            }
            CallAction::Write { paths } if call.may_have_succeeded() => {
                let doubt = if call.succeeded() {
                    None
                } else {
                    Some(why_unconfirmed(call))
                };
                for path in paths {
                    self.add_write(
                        call,
                        path,
                        FileWrite {
                            at,
                            doubt,
                            is_log: false,
                        },
                    );
                }
            }
            CallAction::Delegate { followed: false } => {
                self.last_opaque_call = Some(index);
                self.runs.push(Rc::new(CheckRun::unseen(at)));
            }
            CallAction::Other { path } => {
                self.last_opaque_call = Some(index);
                // A tool that is not known, and is given a file, may be one that edits.
                let may_edit = call.may_have_succeeded() && !call.leaves_files_alone;
                if may_edit && path.as_ref().is_some_and(|path| is_source_file(path)) {
                    self.last_possible_edit = Some(index);
                }
            }
            _ => {}
        }
    }

    fn add_command(&mut self, index: usize, call: &'a Call, command: &'a ObservedCommand) {
        for step in EndedStep::all(self.trace, index, call, command) {
            self.add_step(&step);
        }
    }

    fn add_step(&mut self, ended: &EndedStep<'a>) {
        let EndedStep { at, step, .. } = *ended;
        match &step.effect {
            Effect::Opaque => self.last_opaque_call = Some(at.call),
            Effect::Reads(reads) if reads.iter().any(|read| read.path.path().is_none()) => {
                self.last_unknown_read = Some(at.call);
            }
            _ => {}
        }
        if looks_at_ci(step) {
            self.last_look_at_ci = Some(at.call);
        }
        if ended.outcome != Some(false) {
            self.follow_tree(at, step, ended.unnamed_edits());
        }
        if let Some(run) = ended.to_run(self.project()) {
            self.runs.push(Rc::new(run));
        }
        self.add_writes(ended);
    }

    fn add_writes(&mut self, ended: &EndedStep<'_>) {
        let EndedStep { at, call, step, .. } = *ended;
        // A redirection takes the output of a step even if the step fails.
        let is_log = step.effect != Effect::Harmless;
        if ended.outcome == Some(false) && !is_log {
            return;
        }

        let write = FileWrite {
            at,
            doubt: ended.doubt_about_writes(),
            is_log,
        };
        for place in &step.writes {
            match place.path() {
                Some(path) => {
                    if step.program == "rm" {
                        self.note_removal(call, path);
                    }
                    self.add_write(call, path, write);
                }
                None => self.last_unknown_write = Some(at.call),
            }
        }
    }

    /// A file is scratch if the agent wrote it without having read it, and it is a test or lies at the top.
    fn note_removal(&mut self, call: &Call, path: &str) {
        let path = self.project().path_of(call, path);
        let was_made_here = self.writes.contains_key(&path) && self.coverage.shown(&path).is_empty();
        if was_made_here && (is_test_file(&path) || !path.contains('/')) {
            self.scratch_files.insert(path);
        }
    }

    fn add_write(&mut self, call: &Call, path: &str, write: FileWrite) {
        let path = self.project().path_of(call, path);
        if !write.is_log && can_change_a_check(&path) {
            let prompts = &self.trace.prompts;
            let prompts_so_far = prompts.partition_point(|prompt| prompt.place < call.called);
            self.edits.push(Edit {
                at: write.at,
                path: path.clone(),
                is_a_restore: self.step_at(write.at).is_some_and(restores_files),
                turn: prompts_so_far,
            });
        }
        self.paths.add(&path);
        self.writes.entry(path).or_default().push(write);
    }

    fn step_at(&self, at: Moment) -> Option<&ShellStep> {
        self.observer.commands.get(&at.call)?.script.steps.get(at.step)
    }
}

fn restores_files(step: &ShellStep) -> bool {
    step.git()
        .is_some_and(|git| ["checkout", "restore"].contains(&git.subcommand))
}

/// Whether a step may show how the checks went on a code host.
fn looks_at_ci(step: &ShellStep) -> bool {
    let is_about_checks = |word: &String| {
        ["checks", "run", "ci"].contains(&word.as_str()) || word.contains("/actions/") || word.contains("/check-runs")
    };
    ["gh", "glab"].contains(&step.program.as_str()) && step.arguments.iter().take(2).any(is_about_checks)
}
