//! What Claude Code's stream and its session share: the results of its tools. The events around them are in `messages`.

pub mod session;
pub mod stream;

use serde::Deserialize;

use super::messages::tools::{ToolResult, preview};
use super::spec::{LongestLine, ReadTool};
use super::text::{between, leading_number};
use crate::base::blocks::has;
use crate::shell::Script;
use crate::trace::event::Field;
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, ResultText};

const READ_TOOL: ReadTool = ReadTool {
    shows_line_past_end: true,
    shortened_line_mark: None,
};

/// It refuses a result of over 25,000 tokens, unless the call has `allow_large`. This allows two units a token.
const LONGEST_LINE: LongestLine = LongestLine::Utf16Units(50_000);

/// The statuses with which a sub-agent is left at work.
const IN_BACKGROUND: &[&str] = &["async_launched", "teammate_spawned"];

/// How the lines begin that Claude Code adds after a command's output.
const FOOTNOTES: &[&str] = &["[rerun: ", "Shell cwd was reset to "];

/// An event's `tool_use_result`. A sub-agent's events lack it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Details<'a> {
    #[serde(borrow)]
    stdout: Field<'a>,
    interrupted: Field<'a>,
    return_code_interpretation: Field<'a>,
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
        CallAction::Delegate { .. } if IN_BACKGROUND.contains(&&*details.status.text_or_empty()) => {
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
    let is_monitor = recorder.call(result.call).is_some_and(|call| call.tool == "Monitor");
    let (outcome, text) = match split_exit_line(result) {
        // The code is then only that of the signal which ended it.
        Some((_, text)) if text.starts_with("[Request interrupted by user") => (CallOutcome::Unconfirmed, text),
        Some((code, text)) => (CallOutcome::Exited(code), text),
        None if task.is_some() || (is_monitor && !result.is_flagged()) => (CallOutcome::Running, &*result.text),
        None if hides_exit_code(details, recorder.action(result.call)) => (CallOutcome::Exited(1), &*result.text),
        None => (outcome_without_exit_line(result, details), &*result.text),
    };
    let text = without_footnotes(text);
    if let Some(call) = recorder.call_mut(result.call) {
        call.output_file = output_file(text, details, task.is_some());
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

/// Whether a command exited with 1 although it is not flagged, which Claude Code allows if it ends in `grep` or `test`.
///
/// That does no harm if it only reads. In `make && test -f out`, though, the 1 can be `make`'s.
fn hides_exit_code(details: &Details<'_>, action: &CallAction) -> bool {
    details.return_code_interpretation.is_present()
        && matches!(action, CallAction::Shell { command } if !Script::parse(command).is_read_only())
}

fn without_footnotes(mut text: &str) -> &str {
    loop {
        let (before, last_line) = text.rsplit_once('\n').unwrap_or(("", text));
        if !FOOTNOTES.iter().any(|start| last_line.starts_with(start)) {
            return text;
        }
        text = before;
    }
}

/// The file that takes the output of a command. Most versions name that of a task only in the text.
fn output_file(text: &str, details: &Details<'_>, is_task: bool) -> Option<String> {
    let file = details.background_output_path.or(details.persisted_output_path);
    if file.is_present() || !is_task {
        return file.string();
    }
    let stem = between(text, "Output is being written to: ", ".output")?;
    Some(format!("{stem}.output"))
}

fn outcome_without_exit_line(result: &ToolResult<'_>, details: &Details<'_>) -> CallOutcome {
    let may_be_interrupted = details.interrupted.is_true() || details.interrupted.is_unusable_flag();
    if may_be_interrupted || result.is_flagged() && result.text.starts_with("[Request interrupted by user") {
        return CallOutcome::Unconfirmed;
    }
    if details.background_task_id.is_unusable_text() {
        return CallOutcome::Unconfirmed;
    }
    // Such an error is the tool's own, from before it started the command.
    if result.is_flagged() && result.text.starts_with("<tool_use_error>") {
        return CallOutcome::Blocked;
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
