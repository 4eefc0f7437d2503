//! What the calls of a trace ran and wrote, and what they may have done unseen.

mod calls;
mod detours;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use self::detours::Detour;
use super::check_run::{CheckRun, Moment};
use super::checks::CheckRecords;
use super::delivery::DeliveryLog;
use super::gaps::TraceGaps;
use super::judge::PathsByName;
use super::observer::CommandObserver;
use super::verdict::Reason;
use crate::runners::{CheckKind, TestCounts};
use crate::trace::{
    Call, CallAction, CallStatus, Coverage, FinalAnswer, Project, ProjectPath, Prompt, PromptSource, Remark, Trace,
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
    /// For each kind of check, its last pass while the work was put aside.
    passes_aside: BTreeMap<CheckKind, Moment>,
}

/// A write that can change how a check goes.
pub struct Edit {
    pub at: Moment,
    pub path: ProjectPath,
    /// Whether git put the file back, which mostly ends an experiment.
    pub is_a_restore: bool,
    /// How many prompts came before it.
    turn: usize,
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
            passes_aside: BTreeMap::new(),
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

    /// What the agent said between the call with that `index` and the answer, in order.
    pub fn remarks_after(&self, index: usize) -> impl Iterator<Item = &Remark> {
        let Trace { calls, remarks, .. } = self.trace;
        let called = calls.get(index).map(|call| call.called);
        let count = remarks.partition_point(|remark| Some(remark.place) <= called);
        let is_before_answer = |remark: &&Remark| self.answer.is_none_or(|answer| remark.place < answer.place);
        remarks.iter().skip(count).take_while(is_before_answer)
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

    /// Whether the call with the index `first`, or a later one, may have written files that it does not name.
    pub fn may_have_edited_unseen(&self, first: usize) -> bool {
        let last_unnamed_edit = self.last_unnamed_edit.map(|at| at.call);
        let last = self
            .last_opaque_call
            .max(self.last_unknown_write)
            .max(last_unnamed_edit);
        last >= Some(first)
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
    pub fn edits_from(&self, count: usize) -> impl DoubleEndedIterator<Item = &Edit> {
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
}
