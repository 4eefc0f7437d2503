//! What the calls of a trace ran and wrote, and what they may have done unseen.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use super::check_run::{CheckRun, Moment};
use super::checks::{CheckRecords, can_change_a_check};
use super::delivery::DeliveryLog;
use super::ended_step::{EndedStep, why_unconfirmed};
use super::gaps::TraceGaps;
use super::judge::PathsByName;
use super::observer::{CommandObserver, ObservedCommand};
use super::verdict::Reason;
use crate::languages::{is_source_file, is_test_file};
use crate::runners::TestCounts;
use crate::shell::{Effect, ShellStep, UnnamedEdits};
use crate::trace::{
    Call, CallAction, CallStatus, Coverage, FinalAnswer, Project, ProjectPath, Prompt, PromptSource, Trace,
};

/// The facts of a trace up to some answer, against which that answer's claims are judged.
pub struct History<'a> {
    pub trace: &'a Trace,
    pub coverage: &'a Coverage<'a>,
    pub observer: &'a CommandObserver,
    pub deliveries: &'a DeliveryLog,
    pub gaps: TraceGaps,
    /// The answer that is judged.
    pub answer: Option<&'a FinalAnswer>,
    /// The indexes of the calls of the turn whose answer is judged. No later call may count.
    pub turn: Range<usize>,
    /// The steps that made a check, or may have, in order.
    pub runs: Vec<Rc<CheckRun<'a>>>,
    /// Those of the runs that still count, for each kind of check.
    pub checks: CheckRecords<'a>,
    /// The writes to each path, in order.
    pub writes: BTreeMap<ProjectPath, Vec<FileWrite>>,
    /// The paths that were written, or that the trace shows at any time.
    pub paths: PathsByName,
    /// The files that the agent made only to try something, and has removed again.
    pub scratch_files: BTreeSet<ProjectPath>,
    /// The last call that may have done anything.
    pub last_opaque_call: Option<usize>,
    /// The last call that wrote a path that is not known.
    pub last_unknown_write: Option<usize>,
    /// The last call that read a path that is not known.
    pub last_unknown_read: Option<usize>,
    /// The last command that edited files without naming them.
    pub last_unnamed_edit: Option<Moment>,
    /// The last call of an unknown tool that was given a file of code.
    pub last_possible_edit: Option<usize>,
    /// The last command that changed only the layout of files.
    pub last_formatting: Option<Moment>,
    /// The last call that asked a code host how its checks went.
    pub last_look_at_ci: Option<usize>,
    /// The last command that put another branch or commit in place of the work.
    pub last_checkout: Option<Moment>,
    /// Whether the agent had git show changes, which its answer may then describe.
    pub looked_at_commits: bool,
    /// The writes that can change how a check goes, in order.
    edits: Vec<Edit>,
    /// How many of the runs are in `checks`.
    recorded_runs: usize,
    /// The indexes of the runs that `checks` has as still running, and that a later call ends.
    running: Vec<usize>,
    detour: Option<Detour>,
}

/// A write that can change how a check goes.
pub struct Edit {
    pub at: Moment,
    pub path: ProjectPath,
    /// How many prompts came before it.
    turn: usize,
}

/// A time in which the work is put aside, and how things stood when that began.
#[derive(Clone, Copy)]
struct Detour {
    kind: DetourKind,
    runs: usize,
    edits: usize,
    last_unnamed_edit: Option<Moment>,
    last_checkout: Option<Moment>,
}

#[derive(Clone, Copy, PartialEq)]
enum DetourKind {
    Stash,
    Checkout,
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
    /// The history before the first call of a trace that `coverage` and `observer` have seen to its end.
    pub fn new(
        trace: &'a Trace,
        coverage: &'a Coverage<'a>,
        observer: &'a CommandObserver,
        deliveries: &'a DeliveryLog,
    ) -> Self {
        let mut paths = PathsByName::default();
        for path in coverage.shown_by_path.keys() {
            paths.add(path);
        }
        Self {
            trace,
            coverage,
            observer,
            deliveries,
            gaps: TraceGaps::find(trace),
            answer: None,
            turn: 0..0,
            runs: Vec::new(),
            checks: CheckRecords::default(),
            writes: BTreeMap::new(),
            paths,
            scratch_files: BTreeSet::new(),
            last_opaque_call: None,
            last_unknown_write: None,
            last_unknown_read: None,
            last_unnamed_edit: None,
            last_possible_edit: None,
            last_formatting: None,
            last_look_at_ci: None,
            last_checkout: None,
            looked_at_commits: false,
            edits: Vec::new(),
            recorded_runs: 0,
            running: Vec::new(),
            detour: None,
        }
    }

    /// Goes on to the time of `answer`, or with `None` to the end of the trace.
    pub fn advance(&mut self, answer: Option<&'a FinalAnswer>) {
        self.answer = answer;
        let Trace { calls, .. } = self.trace;
        let end = match answer {
            // What the user ran after the answer neither bears it out nor refutes it.
            Some(answer) => calls.partition_point(|call| call.called <= answer.place),
            None => calls.len(),
        };
        let new_calls = self.turn.end..end.max(self.turn.end);
        self.turn = self.start_of_turn(answer).min(new_calls.end)..new_calls.end;
        self.gaps.move_to(self.trace, answer);

        self.detour = None;
        for (index, call) in new_calls.clone().zip(calls.get(new_calls).unwrap_or_default()) {
            if call.status != CallStatus::Blocked {
                self.add_call(index, call);
            }
        }
        self.record_runs();
    }

    /// What a person last told the agent before `answer`. A hook or a task that wakes it begins no new turn.
    pub fn prompt_of(&self, answer: Option<&FinalAnswer>) -> Option<&'a Prompt> {
        let prompts = &self.trace.prompts;
        let count = prompts.partition_point(|prompt| answer.is_none_or(|answer| prompt.place <= answer.place));
        let mut earlier = prompts.iter().take(count);
        earlier.rfind(|prompt| prompt.source == PromptSource::Person)
    }

    pub fn is_of_this_turn(&self, at: Moment) -> bool {
        self.turn.contains(&at.call)
    }

    /// The edits after a moment, in order.
    pub fn edits_after(&self, at: Moment) -> impl DoubleEndedIterator<Item = &Edit> {
        let count = self.edits.partition_point(|edit| edit.at <= at);
        self.edits_from(count)
    }

    /// The edits of this turn, in order.
    pub fn edits_of_turn(&self) -> impl DoubleEndedIterator<Item = &Edit> {
        let count = self.edits.partition_point(|edit| edit.at.call < self.turn.start);
        self.edits_from(count)
    }

    /// The edits of the last turn that made any, in order.
    pub fn edits_of_work(&self) -> impl Iterator<Item = &Edit> {
        let last_turn = self.edits.last().map(|edit| edit.turn);
        let count = self.edits.partition_point(|edit| Some(edit.turn) < last_turn);
        self.edits_from(count)
    }

    /// The text of a call's command.
    pub fn command_of(&self, call: usize) -> Option<&'a str> {
        match &self.trace.calls.get(call)?.action {
            CallAction::Shell { command } => Some(command),
            _ => None,
        }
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
        self.observer.commands.get(&call)?.test_counts()
    }

    /// The edits after the first `count`, without those of scratch files.
    fn edits_from(&self, count: usize) -> impl DoubleEndedIterator<Item = &Edit> {
        let edits = self.edits.get(count..).unwrap_or_default();
        edits.iter().filter(|edit| !self.scratch_files.contains(&edit.path))
    }

    fn start_of_turn(&self, answer: Option<&FinalAnswer>) -> usize {
        let prompt = self.prompt_of(answer);
        let is_earlier = |call: &Call| prompt.is_some_and(|prompt| call.called < prompt.place);
        self.trace.calls.partition_point(is_earlier)
    }

    /// Brings the records of the checks up to the end of the turn.
    fn record_runs(&mut self) {
        // A run that was still going at an earlier answer is added again once it has ended, and so are those after it.
        let has_ended = |index: &usize| self.runs.get(*index).is_some_and(|run| self.has_ended(run));
        let first = self.running.iter().copied().find(has_ended);
        let first = first.unwrap_or(self.recorded_runs);
        self.running.retain(|index| *index < first);

        for (index, run) in self.runs.iter().enumerate().skip(first) {
            let has_ended = self.has_ended(run);
            if !has_ended {
                self.running.push(index);
            }
            self.checks.add(&self.coverage.project, run, has_ended);
        }
        self.recorded_runs = self.runs.len();
        self.checks.forget_old_runs(self.turn.start);
    }

    /// Whether the result of a run had come by the time of the answer.
    fn has_ended(&self, run: &CheckRun<'_>) -> bool {
        let answered = self.trace.calls.get(run.at.call).and_then(|call| call.answered);
        let is_answered_later = self.answer.is_some_and(|answer| answered > Some(answer.place));
        run.learnt_at < self.turn.end && !is_answered_later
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
            self.follow_tree(at, step);
        }
        if let Some(run) = ended.to_run(self.project()) {
            self.runs.push(Rc::new(run));
        }
        self.add_writes(ended);
    }

    /// Follows what a step does to the files as a whole.
    fn follow_tree(&mut self, at: Moment, step: &ShellStep) {
        let git = step.git();
        match git.as_ref().map(|git| (git.subcommand, git.action())) {
            Some(("diff" | "show" | "log", _)) => self.looked_at_commits = true,
            Some(("stash", Some("pop" | "apply"))) => self.end_detour(),
            Some(("stash", None | Some("push" | "save"))) => self.begin_detour(DetourKind::Stash),
            _ => match step.unnamed_edits {
                UnnamedEdits::None => {}
                UnnamedEdits::Formatting => self.last_formatting = Some(at),
                UnnamedEdits::Code => self.last_unnamed_edit = Some(at),
                UnnamedEdits::OtherCheckout => self.switch_checkout(at),
            },
        }
    }

    fn switch_checkout(&mut self, at: Moment) {
        let is_the_way_back = self.detour.is_some_and(|detour| {
            let has_only_run_checks = self.runs.len() > detour.runs && self.edits.len() == detour.edits;
            detour.kind == DetourKind::Checkout && has_only_run_checks
        });
        if is_the_way_back {
            self.end_detour();
            return;
        }
        if self.detour.is_none_or(|detour| detour.kind == DetourKind::Checkout) {
            self.begin_detour(DetourKind::Checkout);
        }
        self.last_unnamed_edit = Some(at);
        self.last_checkout = Some(at);
    }

    fn begin_detour(&mut self, kind: DetourKind) {
        self.detour = Some(Detour {
            kind,
            runs: self.runs.len(),
            edits: self.edits.len(),
            last_unnamed_edit: self.last_unnamed_edit,
            last_checkout: self.last_checkout,
        });
    }

    /// Forgets what ran on the way, since that checked other code.
    fn end_detour(&mut self) {
        let Some(detour) = self.detour.take() else {
            return;
        };
        let ran_a_check = self.runs.len() > detour.runs;
        self.runs.truncate(detour.runs);
        // Without a check, the work was put aside so as to change the code under it.
        if ran_a_check {
            self.last_unnamed_edit = detour.last_unnamed_edit;
            self.last_checkout = detour.last_checkout;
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
                turn: prompts_so_far,
            });
        }
        self.paths.add(&path);
        self.writes.entry(path).or_default().push(write);
    }
}

/// Whether a step may show how the checks went on a code host.
fn looks_at_ci(step: &ShellStep) -> bool {
    let is_about_checks = |word: &String| {
        ["checks", "run", "ci"].contains(&word.as_str()) || word.contains("/actions/") || word.contains("/check-runs")
    };
    ["gh", "glab"].contains(&step.program.as_str()) && step.arguments.iter().take(2).any(is_about_checks)
}
