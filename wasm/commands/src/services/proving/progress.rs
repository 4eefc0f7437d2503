//! How a caller follows a run, and what is kept of the checks that fail on the way.

use std::cell::RefCell;

use agentkit_core::base::terminal::argv_line;
use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::protocol::check::CheckResult;
use agentkit_core::protocol::profile::Check;

use crate::services::verification::stages::Watcher;

/// Follows a run, step by step.
pub trait ProvingProgress {
    /// Called just before a step starts.
    fn starting(&self, step: ProvingStep<'_>);
}

/// A step of a run that can take a while. A command is given by its words.
pub enum ProvingStep<'a> {
    CheckOut(&'a ObjectId),
    SetUp(&'a [String]),
    CheckOutBase(&'a ObjectId),
    CheckBase(&'a [String]),
    Check(&'a [String]),
    /// The review, by the agent or the command with this label.
    Review(&'a str),
}

/// A check that failed, with the end of its output.
pub struct FailedCheck {
    pub command: String,
    pub last_lines: String,
}

/// Tells the caller of each check of a stage, and keeps those that fail.
pub(super) struct StageWatcher<'a> {
    progress: &'a dyn ProvingProgress,
    failures: RefCell<Vec<FailedCheck>>,
}

impl<'a> StageWatcher<'a> {
    pub fn new(progress: &'a dyn ProvingProgress) -> Self {
        Self {
            progress,
            failures: RefCell::default(),
        }
    }

    pub fn into_failures(self) -> Vec<FailedCheck> {
        self.failures.into_inner()
    }
}

impl Watcher for StageWatcher<'_> {
    fn started(&self, check: &Check) {
        self.progress.starting(ProvingStep::Check(&check.argv));
    }

    fn ended(&self, result: &CheckResult, last_lines: String) {
        if !result.passed {
            let command = argv_line(&result.argv);
            self.failures.borrow_mut().push(FailedCheck { command, last_lines });
        }
    }
}
