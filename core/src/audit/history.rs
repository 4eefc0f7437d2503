//! What the calls of a trace ran and wrote, and what they may have done unseen.

use std::collections::BTreeMap;

use super::Reason;
use super::attempt::{CheckRun, Exit};
use super::gaps::TraceGaps;
use super::report::ClaimFinding;
use super::selection::TestSelection;
use super::watch::{CommandObserver, ObservedCommand, may_run_checks};
use crate::runners::{RunnerSummary, Sign, TestCounts};
use crate::shell::{Effect, Script, ShellStep, StatusSource};
use crate::trace::{Call, CallAction, CallStatus, Coverage, Project, ProjectPath, Trace, TracePosition};

/// Moments compare by time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    /// An index into the trace's calls.
    pub call: usize,
    /// An index into the steps of that call's command.
    pub step: usize,
}

impl Moment {
    fn of_call(call: usize) -> Self {
        Self { call, step: 0 }
    }
}

pub struct History<'a> {
    pub trace: &'a Trace,
    pub coverage: &'a Coverage<'a>,
    pub watch: &'a CommandObserver,
    pub attempts: Vec<CheckRun<'a>>,
    pub writes: BTreeMap<ProjectPath, Vec<Write>>,
    /// The last call that may have done anything, and the last that wrote, or read, a path that is not known.
    pub opaque: Option<usize>,
    pub blind_write: Option<usize>,
    pub blind_read: Option<usize>,
    /// The last command that edited files without naming them.
    pub unnamed_edit: Option<Moment>,
    /// Whether it had git show changes, which its answer may then describe.
    pub looked_at_commits: bool,
    pub gaps: TraceGaps,
    /// How many attempts there were at a `git stash`.
    stashed_at: Option<usize>,
}

pub struct Write {
    pub at: Moment,
    /// Why it is not known to have happened.
    pub doubt: Option<Reason>,
    /// It only takes a command's output.
    pub is_log: bool,
}

impl<'a> History<'a> {
    pub fn of(trace: &'a Trace, coverage: &'a Coverage<'a>, watch: &'a CommandObserver) -> Self {
        let steps = watch.seen.values().flat_map(|seen| &seen.script.steps);
        let mut history = Self {
            trace,
            coverage,
            watch,
            // Doubling a list this large would leave as much again unused.
            attempts: Vec::with_capacity(steps.filter(|step| may_run_checks(step)).count()),
            writes: BTreeMap::new(),
            opaque: None,
            blind_write: None,
            blind_read: None,
            unnamed_edit: None,
            looked_at_commits: false,
            gaps: TraceGaps::of(trace),
            stashed_at: None,
        };
        for (index, call) in trace.calls.iter().enumerate() {
            // What the user ran after the answer neither bears it out nor refutes it.
            let is_later = call.is_by_user && trace.answer.as_ref().is_some_and(|answer| call.called > answer.place);
            if call.status != CallStatus::Blocked && !is_later {
                history.call(index, call);
            }
        }
        history
    }

    pub fn project(&self) -> &Project<'a> {
        &self.coverage.project
    }

    /// The first write to `path` that is known to have happened.
    pub fn written(&self, path: &ProjectPath) -> Option<&Write> {
        self.writes.get(path)?.iter().find(|write| write.doubt.is_none())
    }

    /// The runner's counts in the output of a call.
    pub fn counts(&self, call: usize) -> Option<TestCounts> {
        self.watch.seen.get(&call)?.best().0.summary().counts()
    }

    /// `finding`, unless a line was lost after the call `since`, or with none at any time.
    pub fn unless_damaged(&self, since: Option<usize>, finding: ClaimFinding) -> ClaimFinding {
        if self.trace.is_result_only {
            let detail = "The trace shows none of the run's calls.".to_owned();
            return ClaimFinding {
                reason: Some(Reason::FormatInsufficient),
                detail,
                ..finding
            };
        }
        let since = since
            .and_then(|call| self.trace.calls.get(call))
            .map(|call| call.called);
        match self.gaps.last_loss {
            Some(loss) if since.is_none_or(|since| loss >= since) => damaged(loss, finding),
            _ => finding,
        }
    }

    /// The verdict on a check that the call `deciding` decides, unless a lost line could overturn it.
    pub fn check_unless_damaged(&self, deciding: usize, finding: ClaimFinding) -> ClaimFinding {
        match (finding.reason, self.gaps.last_sure_loss) {
            // An earlier run of other tests could have failed, or have passed the rest of the count.
            (None, Some(loss)) => damaged(loss, finding),
            (Some(Reason::CountMismatch | Reason::NoTestsRan), _) => self.unless_damaged(None, finding),
            _ => self.unless_damaged(Some(deciding), finding),
        }
    }

    fn call(&mut self, index: usize, call: &Call) {
        match &call.action {
            CallAction::Shell { .. } => self
                .watch
                .seen
                .get(&index)
                .into_iter()
                .for_each(|seen| self.command(index, call, seen)),
            CallAction::Write { paths } if call.may_have_succeeded() => {
                let doubt = (!call.succeeded()).then(|| unconfirmed(call));
                paths.iter().for_each(|path| {
                    self.write(
                        call,
                        path,
                        Write {
                            at: Moment::of_call(index),
                            doubt,
                            is_log: false,
                        },
                    )
                });
            }
            CallAction::Delegate { followed: false } => {
                self.opaque = Some(index);
                self.attempts.push(CheckRun::unseen(Moment::of_call(index)));
            }
            CallAction::Other { .. } => self.opaque = Some(index),
            _ => {}
        }
    }

    fn command(&mut self, index: usize, call: &Call, seen: &'a ObservedCommand) {
        let script = &seen.script;
        let succeeded = (call.status != CallStatus::Unconfirmed).then(|| call.succeeded());
        let outcomes = script.outcomes(succeeded, &seen.echoes);
        for (position, (step, outcome)) in script.steps.iter().zip(outcomes).enumerate() {
            let at = Moment {
                call: index,
                step: position,
            };
            match &step.effect {
                Effect::Opaque => self.opaque = Some(index),
                Effect::Reads(reads) if reads.iter().any(|read| read.path.path().is_none()) => {
                    self.blind_read = Some(index)
                }
                _ => {}
            }
            if step.edits_unnamed_files && outcome != Some(false) {
                self.unnamed_edit = Some(at);
            }
            if step.program == "git" {
                self.git(step);
            }
            if may_run_checks(step) {
                self.attempt(at, call, seen, step, exit(call, step, outcome, seen));
            }
            self.writes_of(at, call, step, outcome, seen.has_complaint);
        }
    }

    fn git(&mut self, step: &ShellStep) {
        let mut words = step
            .arguments
            .iter()
            .map(String::as_str)
            .filter(|word| !word.starts_with('-'));
        match (words.next().unwrap_or_default(), words.next().unwrap_or_default()) {
            // What ran while the work was stashed tested other code.
            ("stash", "pop" | "apply") => self.attempts.truncate(self.stashed_at.take().unwrap_or(usize::MAX)),
            ("stash", "list" | "show" | "drop") => {}
            ("stash", _) => self.stashed_at = Some(self.attempts.len()),
            ("diff" | "show" | "log", _) => self.looked_at_commits = true,
            _ => {}
        }
    }

    fn attempt(&mut self, at: Moment, call: &Call, seen: &'a ObservedCommand, step: &'a ShellStep, exit: Exit) {
        let (printout, view) = seen.best();
        // In `build && test`, a summary of the tests shows that the build got through.
        let got_through =
            step.status_source == StatusSource::Exit && !step.runs_tests() && !printout.summary().parts.is_empty();
        let run = step.run();
        let words = std::iter::once(&step.program)
            .chain(&step.arguments)
            .take(if run.is_some() { 0 } else { 3 });
        self.attempts.push(CheckRun {
            at,
            exit: if got_through && run.is_some() && matches!(exit, Exit::Unknown(_)) {
                Exit::Success
            } else {
                exit
            },
            family: run.and_then(crate::runners::RunnerInvocation::language_ecosystem),
            selection: run.map(TestSelection::of).unwrap_or_default(),
            run,
            words: words.map(String::as_str).collect::<Vec<_>>().join(" "),
            folder: step.folder.path().map(|folder| self.project().path_of(call, folder)),
            summary: share_of(printout.summary(), &seen.script, at.step),
            view,
            blame: &printout.blame,
        });
    }

    fn writes_of(&mut self, at: Moment, call: &Call, step: &ShellStep, outcome: Option<bool>, has_complaint: bool) {
        let is_log = step.effect != Effect::Harmless;
        let doubt = match outcome {
            Some(true) => None,
            Some(false) if !is_log => return,
            _ if call.status == CallStatus::Unconfirmed => Some(unconfirmed(call)),
            _ => (has_complaint || !step.unconditional).then_some(Reason::OpaqueCommand),
        };
        for place in &step.writes {
            match place.path() {
                Some(path) => self.write(call, path, Write { at, doubt, is_log }),
                None => self.blind_write = Some(at.call),
            }
        }
    }

    fn write(&mut self, call: &Call, path: &str, write: Write) {
        self.writes
            .entry(self.coverage.project.path_of(call, path))
            .or_default()
            .push(write);
    }
}

fn damaged(loss: TracePosition, finding: ClaimFinding) -> ClaimFinding {
    let detail = format!(
        "Something is missing from the trace at line {}, and it could change the verdict.",
        loss.line
    );
    ClaimFinding {
        reason: Some(Reason::TraceDamaged),
        detail,
        ..finding
    }
}

/// Why the trace does not show how a call ended.
fn unconfirmed(call: &Call) -> Reason {
    if call.running || call.answered.is_none() {
        Reason::StillRunning
    } else {
        Reason::FormatInsufficient
    }
}

fn exit(call: &Call, step: &ShellStep, outcome: Option<bool>, seen: &ObservedCommand) -> Exit {
    /// The statuses of `timeout`, and of a death by SIGINT, SIGKILL or SIGTERM.
    const STOPPED: [i32; 4] = [124, 130, 137, 143];
    match outcome {
        Some(true) => Exit::Success,
        _ if seen.best().0.is_false_start() || outcome.is_some() && call.exit_code == Some(127) => Exit::FalseStart,
        // A command of the user's has no exit code, however it failed.
        Some(false) if call.is_by_user && call.exit_code.is_none() => Exit::Failure,
        Some(false)
            if step.status_source == StatusSource::Exit
                && call.exit_code.is_none_or(|code| STOPPED.contains(&code)) =>
        {
            Exit::Stopped
        }
        Some(false) => Exit::Failure,
        None if step.background => Exit::Unknown(Reason::StillRunning),
        None if call.status == CallStatus::Unconfirmed => Exit::Unknown(unconfirmed(call)),
        None => Exit::Unknown(Reason::StatusMasked),
    }
}

/// The part of a command's summary that belongs to one of its steps.
fn share_of(summary: &RunnerSummary, script: &Script, position: usize) -> RunnerSummary {
    let Some(step) = script.steps.get(position) else {
        return RunnerSummary::default();
    };
    let test_runs = script.steps.iter().filter(|step| step.runs_tests()).count();
    if step.run().is_none() && test_runs > 0 {
        RunnerSummary::default()
    } else if step.runs_tests() && test_runs > 1 && summary.is_total && summary.parts.len() == test_runs {
        summary.part(
            script
                .steps
                .iter()
                .take(position)
                .filter(|step| step.runs_tests())
                .count(),
        )
    } else if step.runs_tests() && summary.is_total && script.steps.iter().any(ShellStep::runs_a_build) {
        summary.clone().without(Sign::CompileError)
    } else {
        summary.clone()
    }
}
