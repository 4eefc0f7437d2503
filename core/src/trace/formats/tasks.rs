//! The commands and sub-agents that Claude Code and CodeBuddy leave running, and the notifications of their ends.

use std::collections::BTreeMap;

use super::{between, leading_number};
use crate::trace::CallAction;
use crate::trace::recorder::{CallOutcome, Recorder};

#[derive(Default)]
pub struct Tasks {
    /// Their calls, by the id that the notification will bear.
    running: BTreeMap<String, usize>,
}

impl Tasks {
    pub fn started(&mut self, task: String, call: usize) {
        self.running.insert(task, call);
    }

    /// Takes the notifications in a message of the user.
    pub fn notified(&mut self, text: &str, recorder: &mut Recorder<'_>) {
        for notice in text.split("<task-notification>").skip(1) {
            let tag = |name| between(notice, &format!("<{name}>"), &format!("</{name}>")).unwrap_or_default();
            self.ended(
                tag("task-id"),
                tag("status"),
                &tag("summary").replace("&quot;", "\""),
                recorder,
            );
        }
    }

    pub fn ended(&mut self, task: &str, status: &str, summary: &str, recorder: &mut Recorder<'_>) {
        let outcome = match status {
            "completed" => CallOutcome::SUCCEEDED,
            "failed" | "killed" | "stopped" => CallOutcome::FAILED,
            _ => return,
        };
        let Some(call) = self.running.remove(task) else { return };
        if let CallAction::Delegate { .. } = recorder.action(call) {
            recorder.settle(call, outcome);
            return recorder.summon(task.to_owned(), call);
        }
        // The summary quotes the model's own description first.
        let verdict = summary.rsplit('"').next().unwrap_or_default();
        let code = verdict
            .split_once("exit code ")
            .and_then(|(_, code)| leading_number(code));
        recorder.settle(call, code.map_or(outcome, CallOutcome::Exited));
    }

    /// Reads what the sub-agents that are still at work have done so far.
    pub fn finish(&self, recorder: &mut Recorder<'_>) {
        for (task, &call) in &self.running {
            if let CallAction::Delegate { .. } = recorder.action(call) {
                recorder.summon(task.clone(), call);
            }
        }
    }
}
