//! The commands and sub-agents that Claude Code and CodeBuddy leave running, and the news of them that comes later.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::tools::{POLLING_TOOLS, STOPPING_TOOLS, ToolResult};
use crate::trace::event::{Field, parse};
use crate::trace::formats::text::{between, leading_number};
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, ResultText};

/// The tasks that were started in the background.
#[derive(Default)]
pub struct BackgroundTasks {
    /// The tasks, by the id that news of them bears.
    tasks: BTreeMap<String, Task>,
    /// The calls that poll or stop a task and lack their result, each with what it asks.
    requests: BTreeMap<usize, Request>,
}

struct Task {
    /// The call that started it.
    call: usize,
    has_ended: bool,
    /// Whether all its output has been recorded.
    has_output: bool,
}

/// What a call asks of the task with this id.
enum Request {
    Poll(String),
    Stop(String),
}

/// The input of a call that polls or stops a task. The key has changed from one version to the next.
#[derive(Default, Deserialize)]
#[serde(default)]
struct RequestInput<'a> {
    #[serde(borrow)]
    task_id: Field<'a>,
    bash_id: Field<'a>,
    shell_id: Field<'a>,
}

impl BackgroundTasks {
    /// Notes that `call` left the task with this id running.
    pub fn start(&mut self, id: String, call: usize) {
        let task = Task {
            call,
            has_ended: false,
            has_output: false,
        };
        self.tasks.insert(id, task);
    }

    /// Notes a call of `tool` with the JSON text `input`, if it polls or stops a task.
    pub fn read_call(&mut self, call: usize, tool: &str, input: Option<&str>) {
        let request = if POLLING_TOOLS.contains(&tool) {
            Request::Poll
        } else if STOPPING_TOOLS.contains(&tool) {
            Request::Stop
        } else {
            return;
        };
        let input: RequestInput = input.and_then(parse).unwrap_or_default();
        if let Some(id) = input.task_id.or(input.bash_id).or(input.shell_id).string() {
            self.requests.insert(call, request(id));
        }
    }

    /// Records what a result tells of a task, if its call polled or stopped one.
    pub fn read_result(&mut self, result: &ToolResult<'_>, recorder: &mut Recorder<'_>) {
        match self.requests.remove(&result.call) {
            Some(_) if result.error().is_some() => {}
            Some(Request::Poll(id)) => self.read_poll(&id, &result.text, recorder),
            Some(Request::Stop(id)) => self.end(&id, "stopped", None, recorder),
            None => {}
        }
    }

    /// Ends the tasks that the notifications in a message of the user tell of.
    pub fn read_notifications(&mut self, text: &str, recorder: &mut Recorder<'_>) {
        for notification in text.split("<task-notification>").skip(1) {
            let summary = element(notification, "summary").replace("&quot;", "\"");
            let (id, status) = (element(notification, "task-id"), element(notification, "status"));
            self.end(id, status, exit_code_in(&summary), recorder);
        }
    }

    /// Records how a task ended, if `status` says that it has.
    pub fn end(&mut self, id: &str, status: &str, exit_code: Option<i32>, recorder: &mut Recorder<'_>) {
        let outcome = match (status, exit_code) {
            ("completed" | "failed", Some(code)) => CallOutcome::Exited(code),
            ("completed", None) => CallOutcome::Succeeded,
            ("failed", None) => CallOutcome::Failed,
            ("killed" | "stopped", _) => CallOutcome::Unconfirmed,
            _ => return,
        };
        let Some(task) = self.tasks.get_mut(id).filter(|task| !task.has_ended) else {
            return;
        };
        task.has_ended = true;

        match recorder.action(task.call) {
            CallAction::Delegate { .. } => {
                let outcome = if status == "completed" {
                    CallOutcome::Succeeded
                } else {
                    CallOutcome::Failed
                };
                recorder.set_outcome(task.call, outcome);
                recorder.queue_subagent(id.to_owned(), task.call);
            }
            _ => recorder.set_outcome(task.call, outcome),
        }
    }

    /// Has the files of the sub-agents that are still at work read, as far as they go.
    pub fn finish(&self, recorder: &mut Recorder<'_>) {
        for (id, task) in &self.tasks {
            if !task.has_ended && matches!(recorder.action(task.call), CallAction::Delegate { .. }) {
                recorder.queue_subagent(id.clone(), task.call);
            }
        }
    }

    fn read_poll(&mut self, id: &str, text: &str, recorder: &mut Recorder<'_>) {
        let report = PollReport::parse(text);
        let exit_code = leading_number(element(report.heading, "exit_code"));
        self.end(id, element(report.heading, "status"), exit_code, recorder);

        let Some(task) = self.tasks.get_mut(id) else {
            return;
        };
        let is_command = matches!(recorder.action(task.call), CallAction::Shell { .. });
        // A report that repeats all the output counts once, or each test in it would count again.
        let is_due = report.is_increment || (task.has_ended && !task.has_output);
        if !is_command || !is_due {
            return;
        }
        task.has_output = task.has_ended;
        for output in report.outputs.into_iter().filter(|output| !output.is_empty()) {
            if output.starts_with("[Truncated") {
                recorder.add_output(task.call, &ResultText::partial(output));
            } else {
                recorder.add_output(task.call, &ResultText::unproven(output));
            }
        }
    }
}

/// The result of a poll.
struct PollReport<'a> {
    /// The elements before the output, which could imitate them.
    heading: &'a str,
    outputs: Vec<&'a str>,
    /// Whether it has only what was printed since the last poll, as in Claude Code 2.0.
    is_increment: bool,
}

impl<'a> PollReport<'a> {
    fn parse(text: &'a str) -> Self {
        let starts = ["<output>", "<stdout>", "<stderr>"].map(|tag| text.find(tag));
        let heading_length = starts.into_iter().flatten().min().unwrap_or(text.len());
        let (heading, body) = text.split_at_checked(heading_length).unwrap_or_default();

        let whole = body
            .strip_prefix("<output>")
            .and_then(|rest| rest.rsplit_once("</output>"));
        let outputs = match whole {
            Some((output, _)) => vec![output],
            None => vec![element(body, "stdout"), element(body, "stderr")],
        };
        Self {
            heading,
            outputs: outputs.into_iter().map(|output| output.trim_matches('\n')).collect(),
            is_increment: !heading.contains("<retrieval_status>"),
        }
    }
}

/// The text of the first element with that name, which is empty if there is none.
fn element<'a>(xml: &'a str, name: &str) -> &'a str {
    between(xml, &format!("<{name}>"), &format!("</{name}>")).unwrap_or_default()
}

/// The exit code that the summary of a command names.
pub fn exit_code_in(summary: &str) -> Option<i32> {
    // The summary first quotes the model's own description, which could name any code.
    let after_description = summary.rsplit('"').next()?;
    let (_, code) = after_description.split_once("exit code ")?;
    leading_number(code)
}
