//! The runs of each kind of check that still count.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::options;
use super::reach::Reach;
use super::scope::RunScope;
use crate::audit::check_run::{CheckRun, Exit, Moment, RunResult};
use crate::audit::output::OutputVisibility;
use crate::audit::verdict::Reason;
use crate::runners::CheckKind;
use crate::trace::Project;

/// Each run is compared with the failures that are still open, so this limit keeps the work linear. Past it the oldest
/// is kept only as a doubt.
const MAX_OPEN_FAILURES: usize = 200;

/// How many runs of earlier turns are kept for each kind, beside the passes of a whole folder.
const MAX_OLD_RUNS: usize = 100;

/// A record for each kind of check.
#[derive(Default)]
pub struct CheckRecords<'a> {
    tests: CheckRecord<'a>,
    build: CheckRecord<'a>,
    type_check: CheckRecord<'a>,
    lint: CheckRecord<'a>,
}

/// The runs of one kind of check that still count.
#[derive(Default)]
pub struct CheckRecord<'a> {
    /// The last pass of each scope.
    pub passes: BTreeMap<Rc<RunScope>, RecordedRun<'a>>,
    /// The last run of each scope that neither passed nor failed.
    pub undecided: BTreeMap<Rc<RunScope>, RecordedRun<'a>>,
    /// The failures that no later pass has cleared, in order.
    pub failures: Vec<OpenFailure<'a>>,
    /// The last failure that there was no room for, until a run of everything passes.
    pub forgotten_failure: Option<RecordedRun<'a>>,
    /// The last run that started, unless only its name suggests that it was such a check.
    pub last: Option<RecordedRun<'a>>,
    /// The last run that did not start.
    pub not_started: Option<RecordedRun<'a>>,
}

/// A run, and how one kind of check went in it.
#[derive(Clone)]
pub struct RecordedRun<'a> {
    pub run: Rc<CheckRun<'a>>,
    pub kind: CheckKind,
    pub result: RunResult,
    pub scope: Rc<RunScope>,
}

/// A run that failed, and how far later runs went towards clearing it.
pub struct OpenFailure<'a> {
    pub failed: RecordedRun<'a>,
    /// Whether some pass took in the whole run. `None` if nothing has passed since.
    covered: Option<Reach>,
    /// For each test that it names as failed, whether some pass ran that test.
    retried: Vec<Reach>,
    /// Whether a run since, of another kind of check or of none, may have gone over the same code without failing.
    pub is_followed_by_success: bool,
    /// The last run since that may have cleared it, and shows no result.
    pub hidden_by: Option<RecordedRun<'a>>,
}

impl<'a> CheckRecords<'a> {
    pub fn of(&self, kind: CheckKind) -> &CheckRecord<'a> {
        match kind {
            CheckKind::Tests => &self.tests,
            CheckKind::Build => &self.build,
            CheckKind::TypeCheck => &self.type_check,
            CheckKind::Lint => &self.lint,
        }
    }

    /// Adds the next run. If it `has_ended`, its result counts.
    pub fn add(&mut self, project: &Project<'_>, run: &Rc<CheckRun<'a>>, has_ended: bool) {
        let mut scope = None;
        for kind in CheckKind::ALL {
            let Some(result) = run.result(kind) else {
                continue;
            };
            let scope = scope.get_or_insert_with(|| Rc::new(RunScope::of_run(project, run)));
            self.of_mut(kind).add(RecordedRun {
                run: Rc::clone(run),
                kind,
                result: if has_ended {
                    result
                } else {
                    RunResult::Unknown(Reason::StillRunning)
                },
                scope: Rc::clone(scope),
            });
        }

        if has_ended {
            for record in [&mut self.build, &mut self.type_check] {
                for failure in &mut record.failures {
                    failure.is_followed_by_success |= may_have_compiled_again(&failure.failed, run);
                }
            }
        }

        // A script may show one of its checks only when that fails, so its success clears them all.
        let has_only_passed = |kind| run.result(kind).is_none_or(|result| result == RunResult::Passed);
        if let Some(scope) = scope
            && has_ended
            && CheckKind::ALL.into_iter().all(has_only_passed)
        {
            for kind in CheckKind::ALL {
                self.of_mut(kind).forget_failure_of(&scope);
            }
        }
    }

    /// Forgets all but the latest narrow runs before the call `start`, so that each answer costs the same.
    pub fn forget_old_runs(&mut self, start: usize) {
        for kind in CheckKind::ALL {
            let record = self.of_mut(kind);
            forget_old(&mut record.passes, start);
            forget_old(&mut record.undecided, start);
        }
    }

    fn of_mut(&mut self, kind: CheckKind) -> &mut CheckRecord<'a> {
        match kind {
            CheckKind::Tests => &mut self.tests,
            CheckKind::Build => &mut self.build,
            CheckKind::TypeCheck => &mut self.type_check,
            CheckKind::Lint => &mut self.lint,
        }
    }
}

impl<'a> CheckRecord<'a> {
    fn add(&mut self, recorded: RecordedRun<'a>) {
        match recorded.result {
            RunResult::NotStarted => {
                self.not_started = Some(recorded);
                return;
            }
            RunResult::Passed => self.add_pass(&recorded),
            RunResult::Failed => self.add_failure(&recorded),
            RunResult::NoTests | RunResult::Stopped | RunResult::Unknown(_) => self.add_undecided(&recorded),
        }
        if !recorded.is_a_guess() {
            self.last = Some(recorded);
        }
    }

    fn add_pass(&mut self, pass: &RecordedRun<'a>) {
        for failure in &mut self.failures {
            failure.note_pass(pass);
        }
        self.failures.retain(|failure| failure.cleared() != Some(Reach::Yes));
        if pass.scope.is_unrestricted() {
            self.forgotten_failure = None;
        }
        self.undecided.remove(&pass.scope);
        self.passes.insert(Rc::clone(&pass.scope), pass.clone());
    }

    fn forget_failure_of(&mut self, scope: &RunScope) {
        let is_it = |recorded: &RecordedRun<'_>| recorded.result == RunResult::Failed && *recorded.scope == *scope;
        self.failures.retain(|failure| !is_it(&failure.failed));
        self.last.take_if(|last| is_it(last));
    }

    fn add_failure(&mut self, failed: &RecordedRun<'a>) {
        // A run that goes over the same ground says what is wrong there now.
        self.failures
            .retain(|earlier| failed.covers(&earlier.failed) != Reach::Yes);
        self.undecided.remove(&failed.scope);
        if self.failures.len() == MAX_OPEN_FAILURES {
            self.forgotten_failure = Some(self.failures.remove(0).failed);
        }
        self.failures.push(OpenFailure {
            failed: failed.clone(),
            covered: None,
            retried: vec![Reach::No; failed.run.failures().len()],
            is_followed_by_success: false,
            hidden_by: None,
        });
    }

    fn add_undecided(&mut self, undecided: &RecordedRun<'a>) {
        let least_reach = match undecided.result {
            RunResult::Unknown(_) => Some(Reach::Maybe),
            RunResult::NoTests => Some(Reach::Yes),
            _ => None,
        };
        for failure in &mut self.failures {
            if least_reach.is_some_and(|least| undecided.covers(&failure.failed) >= least) {
                failure.hidden_by = Some(undecided.clone());
            }
        }
        self.undecided.insert(Rc::clone(&undecided.scope), undecided.clone());
    }
}

impl RecordedRun<'_> {
    pub fn at(&self) -> Moment {
        self.run.at
    }

    /// Whether only the name of an unknown command suggests that it was such a check.
    pub fn is_a_guess(&self) -> bool {
        self.result == RunResult::Unknown(Reason::OpaqueCommand)
    }

    /// Whether it passed, shows no test, and would have done just the same with none.
    pub fn may_have_run_no_test(&self) -> bool {
        let is_silent = self.run.step.is_some_and(options::is_silent_without_tests);
        self.kind == CheckKind::Tests && self.result == RunResult::Passed && is_silent && !self.run.shows_tests()
    }

    /// Whether the counts in its output are those of every test that ran.
    pub fn is_fully_counted(&self) -> bool {
        let summary = &self.run.summary;
        let is_whole = self.run.visibility == OutputVisibility::Whole;
        let is_one_runner = self.run.invocation.is_some_and(|it| !it.runner.runs_scripts);
        !summary.parts.is_empty() && (is_whole || (summary.is_total && is_one_runner))
    }
}

impl<'a> OpenFailure<'a> {
    /// Whether later passes cleared it. `None` if nothing has passed since.
    pub fn cleared(&self) -> Option<Reach> {
        let covered = self.covered?;
        let Some(&retried) = self.retried.iter().min() else {
            return Some(covered);
        };
        if covered == Reach::Yes {
            return Some(Reach::Yes);
        }

        // Its output may have been cut, so that it names only some of what failed.
        let failed_count = self.failed.run.summary.counts().map_or(0, |counts| counts.failed);
        if failed_count > self.retried.len() as u64 {
            Some(retried.min(Reach::Maybe))
        } else {
            Some(retried)
        }
    }

    fn note_pass(&mut self, pass: &RecordedRun<'a>) {
        self.covered = self.covered.max(Some(pass.covers(&self.failed)));
        for (test, retried) in self.failed.run.failures().iter().zip(&mut self.retried) {
            *retried = pass.ran_test(&self.failed, test).max(*retried);
        }
    }
}

/// Whether `later` succeeded, and may have compiled what did not compile in `failed`, as `cargo test` does for
/// `cargo check`.
fn may_have_compiled_again(failed: &RecordedRun<'_>, later: &CheckRun<'_>) -> bool {
    let has_passed = |kind| later.result(kind) == Some(RunResult::Passed);
    let has_succeeded = later.exit == Exit::Success || CheckKind::ALL.into_iter().any(has_passed);
    let program = later.step.map(|step| step.program.as_str());
    let is_same_compiler = failed.is_one_tool() && program == failed.run.step.map(|step| step.program.as_str());
    let is_another_check = later.result(failed.kind).is_none();
    let is_a_build = has_passed(CheckKind::Build) && later.may_be_of(failed.run.ecosystem());
    let is_a_hook = matches!(program, Some("pre-commit" | "prek"));
    later.at > failed.at() && has_succeeded && ((is_same_compiler && is_another_check) || is_a_build || is_a_hook)
}

fn forget_old(runs: &mut BTreeMap<Rc<RunScope>, RecordedRun<'_>>, start: usize) {
    let is_old = |recorded: &RecordedRun<'_>| {
        let is_a_full_pass = recorded.result == RunResult::Passed && recorded.scope.is_unrestricted();
        recorded.at().call < start && !is_a_full_pass
    };
    let mut moments: Vec<_> = runs.values().filter(|it| is_old(it)).map(RecordedRun::at).collect();
    moments.sort_unstable();
    if let Some(&last_forgotten) = moments.iter().nth_back(MAX_OLD_RUNS) {
        runs.retain(|_, recorded| !is_old(recorded) || recorded.at() > last_forgotten);
    }
}
