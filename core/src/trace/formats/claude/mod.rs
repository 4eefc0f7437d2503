//! What Claude Code's stream and its session share: the results of its tools. The events around them are in `messages`.

pub mod session;
pub mod stream;

use serde::Deserialize;

use super::messages::tools::{ToolResult, preview};
use super::spec::{LongestLine, ReadTool};
use super::text::{between, leading_number};
use crate::base::blocks::has;
use crate::trace::event::Field;
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, ResultText};

const READ_TOOL: ReadTool = ReadTool {
    shows_line_past_end: true,
    shortened_line_mark: None,
};

/// It refuses a result of over 25,000 tokens, unless the call has `allow_large`. This allows two units a token.
const LONGEST_LINE: LongestLine = LongestLine::Utf16Units(50_000);

/// An event's `tool_use_result`. A sub-agent's events lack it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Details<'a> {
    #[serde(borrow)]
    stdout: Field<'a>,
    interrupted: Field<'a>,
    background_task_id: Field<'a>,
    background_output_path: Field<'a>,
    persisted_output_path: Field<'a>,
    file: Field<'a>,
    staged: Field<'a>,
    agent_id: Field<'a>,
    status: Field<'a>,
}

/// The `file` in the details of a read.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct FileDetails<'a> {
    #[serde(borrow)]
    total_lines: Field<'a>,
}

/// Records a result, and returns the id of the task that the call left running, if any.
fn record_result(result: ToolResult<'_>, recorder: &mut Recorder<'_>) -> Option<String> {
    let details: Details = result.details.object();
    match recorder.action(result.call) {
        CallAction::Shell { .. } => return record_command(&result, &details, recorder),
        CallAction::Delegate { .. } if details.status.text_or_empty() == "async_launched" => {
            recorder.add_result(result.call, CallOutcome::Running, &ResultText::plain(&result.text));
            return details.agent_id.string();
        }
        CallAction::Delegate { .. } if !recorder.trace().format.is_stream() => {
            if let Some(agent) = details.agent_id.string() {
                recorder.queue_subagent(agent, result.call);
            }
        }
        _ => {}
    }

    let file: FileDetails = details.file.object();
    result.record(file.total_lines.number(), recorder);
    if details.staged.is_true() || details.staged.is_unusable_flag() {
        recorder.set_outcome(result.call, CallOutcome::Unconfirmed);
    }
    None
}

/// Records the result of a command, and returns the id of its task if it was left running.
fn record_command(result: &ToolResult<'_>, details: &Details<'_>, recorder: &mut Recorder<'_>) -> Option<String> {
    let task = background_task(result, details);
    let (outcome, text) = match split_exit_line(result) {
        Some((code, text)) => (CallOutcome::Exited(code), text),
        None if task.is_some() => (CallOutcome::Running, &*result.text),
        None => (outcome_without_exit_line(result, details), &*result.text),
    };
    if let Some(call) = recorder.call_mut(result.call) {
        let background_file = details.background_output_path.string();
        call.output_file = background_file.or_else(|| details.persisted_output_path.string());
    }

    if let Some(shown) = preview(text) {
        let stdout = details.stdout.text();
        let output = ResultText {
            printed: stdout.as_deref().unwrap_or(shown),
            ..ResultText::partial(shown)
        };
        recorder.add_result(result.call, outcome, &output);
    } else {
        recorder.add_result(result.call, outcome, &inline_output(text));
    }
    task
}

/// The exit code that the text of a failed command begins with, and the output after that line.
fn split_exit_line<'a>(result: &'a ToolResult<'_>) -> Option<(i32, &'a str)> {
    if !result.is_flagged() {
        return None;
    }
    let rest = result.text.strip_prefix("Exit code ")?;
    let (_, output) = rest.split_once('\n').unwrap_or_default();
    Some((leading_number(rest)?, output))
}

fn outcome_without_exit_line(result: &ToolResult<'_>, details: &Details<'_>) -> CallOutcome {
    if details.interrupted.is_true() {
        return CallOutcome::Failed;
    }
    if details.interrupted.is_unusable_flag() || details.background_task_id.is_unusable_text() {
        return CallOutcome::Unconfirmed;
    }
    // Only the flag counts, since a command that succeeds may well print `Error:`.
    if result.is_flagged() {
        result.error().unwrap_or(CallOutcome::Failed)
    } else {
        result.outcome_without_error()
    }
}

/// The output of a command that the result holds itself.
fn inline_output(text: &str) -> ResultText<'_> {
    if text == "(Bash completed with no output)" {
        ResultText::plain("")
    } else if has(text, " truncated] ...") {
        ResultText::partial(text)
    } else {
        ResultText::plain(text)
    }
}

/// The id of the task that a command was left running as. For an event with no details, the text names it.
fn background_task(result: &ToolResult<'_>, details: &Details<'_>) -> Option<String> {
    if let Some(id) = details.background_task_id.string() {
        return Some(id);
    }
    if details.stdout.is_present() || result.is_flagged() {
        return None;
    }
    let id = between(&result.text, "moved to the background (ID: ", ")")
        .or_else(|| between(&result.text, "running in background with ID: ", "."));
    id.map(str::to_owned)
}
