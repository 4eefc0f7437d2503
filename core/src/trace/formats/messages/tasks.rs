//! The commands and sub-agents that Claude Code and CodeBuddy leave running, and the notifications of their ends.

use std::collections::BTreeMap;

use crate::trace::CallAction;
use crate::trace::formats::text::{between, leading_number};
use crate::trace::recorder::{CallOutcome, Recorder};

/// The tasks that are running in the background.
#[derive(Default)]
pub struct BackgroundTasks {
    /// The call that started each, by the id that its notification will bear.
    running: BTreeMap<String, usize>,
}

impl BackgroundTasks {
    /// Notes that `call` left the task with this id running.
    pub fn start(&mut self, task: String, call: usize) {
        self.running.insert(task, call);
    }

    /// Ends the tasks that the notifications in a message of the user tell of.
    pub fn read_notifications(&mut self, text: &str, recorder: &mut Recorder<'_>) {
        for notification in text.split("<task-notification>").skip(1) {
            let tag = |name| between(notification, &format!("<{name}>"), &format!("</{name}>")).unwrap_or_default();
            let summary = tag("summary").replace("&quot;", "\"");
            self.end(tag("task-id"), tag("status"), &summary, recorder);
        }
    }

    /// Records how a task ended, if `status` says that it has.
    pub fn end(&mut self, task: &str, status: &str, summary: &str, recorder: &mut Recorder<'_>) {
        let outcome = match status {
            "completed" => CallOutcome::Succeeded,
            "failed" | "killed" | "stopped" => CallOutcome::Failed,
            _ => return,
        };
        let Some(call) = self.running.remove(task) else {
            return;
        };

        if let CallAction::Delegate { .. } = recorder.action(call) {
            recorder.set_outcome(call, outcome);
            recorder.queue_subagent(task.to_owned(), call);
        } else {
            recorder.set_outcome(call, exit_code_in(summary).map_or(outcome, CallOutcome::Exited));
        }
    }

    /// Has the files of the sub-agents that are still at work read, as far as they go.
    pub fn finish(&self, recorder: &mut Recorder<'_>) {
        for (task, &call) in &self.running {
            if let CallAction::Delegate { .. } = recorder.action(call) {
                recorder.queue_subagent(task.clone(), call);
            }
        }
    }
}

/// The exit code that the summary of a command names.
fn exit_code_in(summary: &str) -> Option<i32> {
    // The summary first quotes the model's own description, which could name any code.
    let after_description = summary.rsplit('"').next()?;
    let (_, code) = after_description.split_once("exit code ")?;
    leading_number(code)
}
