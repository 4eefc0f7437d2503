//! What the calls of a trace ran and wrote, and what they may have done unseen.

use std::collections::BTreeMap;
use std::ops::Range;

use super::check_run::{CheckRun, Moment};
use super::ended_step::{EndedStep, why_unconfirmed};
use super::gaps::TraceGaps;
use super::observer::{CommandObserver, ObservedCommand, may_run_checks};
use super::verdict::Reason;
use crate::runners::TestCounts;
use crate::shell::{Effect, ShellStep};
use crate::trace::{Call, CallAction, CallStatus, Coverage, Project, ProjectPath, Trace};

/// The facts of a trace against which claims are judged.
pub struct History<'a> {
    pub trace: &'a Trace,
    pub coverage: &'a Coverage<'a>,
    pub observer: &'a CommandObserver,
    pub gaps: TraceGaps,
    /// The indexes of the calls of the turn whose answer is judged. No later call may count.
    pub turn: Range<usize>,
    /// The runs of tests and builds, in order.
    pub runs: Vec<CheckRun<'a>>,
    /// The writes to each path, in order.
    pub writes: BTreeMap<ProjectPath, Vec<FileWrite>>,
    /// The last call that may have done anything.
    pub last_opaque_call: Option<usize>,
    /// The last call that wrote a path that is not known.
    pub last_unknown_write: Option<usize>,
    /// The last call that read a path that is not known.
    pub last_unknown_read: Option<usize>,
    /// The last command that edited files without naming them.
    pub last_unnamed_edit: Option<Moment>,
    /// Whether the agent had git show changes, which its answer may then describe.
    pub looked_at_commits: bool,
    /// How many runs there were when the work was stashed.
    runs_before_stash: Option<usize>,
}

/// One write to a file or a folder.
#[derive(Clone, Copy)]
pub struct FileWrite {
    pub at: Moment,
    /// Why it is not known to have happened.
    pub doubt: Option<Reason>,
    /// Whether the file only takes a command's output.
    pub is_log: bool,
}

impl<'a> History<'a> {
    /// Goes through the calls of a trace that `coverage` and `observer` have seen to its end.
    pub fn new(trace: &'a Trace, coverage: &'a Coverage<'a>, observer: &'a CommandObserver) -> Self {
        let steps = observer.commands.values().flat_map(|command| &command.script.steps);
        let mut history = Self {
            trace,
            coverage,
            observer,
            gaps: TraceGaps::find(trace),
            turn: 0..trace.calls.len(),
            // Doubling a list this large would leave as much again unused.
            runs: Vec::with_capacity(steps.filter(|step| may_run_checks(step)).count()),
            writes: BTreeMap::new(),
            last_opaque_call: None,
            last_unknown_write: None,
            last_unknown_read: None,
            last_unnamed_edit: None,
            looked_at_commits: false,
            runs_before_stash: None,
        };

        for (index, call) in trace.calls.iter().enumerate() {
            // What the user ran after the answer neither bears it out nor refutes it.
            let is_later = call.is_by_user && trace.answer.as_ref().is_some_and(|answer| call.called > answer.place);
            if call.status != CallStatus::Blocked && !is_later {
                history.add_call(index, call);
            }
        }
        history
    }

    pub fn project(&self) -> &Project<'a> {
        &self.coverage.project
    }

    /// The first write to `path` that is known to have happened.
    pub fn first_sure_write(&self, path: &ProjectPath) -> Option<&FileWrite> {
        self.writes.get(path)?.iter().find(|write| write.doubt.is_none())
    }

    /// The paths that were shown, and then those that were written. One that was both comes twice.
    pub fn touched_paths(&self) -> impl Iterator<Item = &ProjectPath> {
        self.coverage.shown_by_path.keys().chain(self.writes.keys())
    }

    /// The runner's counts in the output of a call.
    pub fn test_counts(&self, call: usize) -> Option<TestCounts> {
        self.observer.commands.get(&call)?.best_output().summary().counts()
    }

    fn add_call(&mut self, index: usize, call: &'a Call) {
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
                self.runs.push(CheckRun::unseen(at));
            }
            CallAction::Other { .. } => self.last_opaque_call = Some(index),
            _ => {}
        }
    }

    fn add_command(&mut self, index: usize, call: &'a Call, command: &'a ObservedCommand) {
        let succeeded = (call.status != CallStatus::Unconfirmed).then(|| call.succeeded());
        let outcomes = command.script.outcomes(succeeded, &command.status_lines);

        for (position, (step, outcome)) in command.script.steps.iter().zip(outcomes).enumerate() {
            let at = Moment {
                call: index,
                step: position,
            };
            self.add_step(&EndedStep {
                at,
                call,
                command,
                step,
                outcome,
            });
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
        if step.unnamed_edits != crate::shell::UnnamedEdits::None && ended.outcome != Some(false) {
            self.last_unnamed_edit = Some(at);
        }
        if step.program == "git" {
            self.follow_git(step);
        }
        if may_run_checks(step) {
            self.runs.push(ended.to_run(self.project()));
        }
        self.add_writes(ended);
    }

    fn follow_git(&mut self, step: &ShellStep) {
        let mut words = step.arguments.iter().filter(|word| !word.starts_with('-'));
        let command = words.next().map_or("", String::as_str);
        let action = words.next().map_or("", String::as_str);
        match (command, action) {
            ("stash", "pop" | "apply") => {
                // What ran while the work was stashed tested other code.
                if let Some(count) = self.runs_before_stash.take() {
                    self.runs.truncate(count);
                }
            }
            ("stash", "list" | "show" | "drop") => {}
            ("stash", _) => self.runs_before_stash = Some(self.runs.len()),
            ("diff" | "show" | "log", _) => self.looked_at_commits = true,
            _ => {}
        }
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
                Some(path) => self.add_write(call, path, write),
                None => self.last_unknown_write = Some(at.call),
            }
        }
    }

    fn add_write(&mut self, call: &Call, path: &str, write: FileWrite) {
        let path = self.project().path_of(call, path);
        self.writes.entry(path).or_default().push(write);
    }
}
