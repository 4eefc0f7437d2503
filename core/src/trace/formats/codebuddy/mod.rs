//! What CodeBuddy's stream and its session share: the results of its tools.

pub mod session;
pub mod stream;

use serde::Deserialize;

use super::messages::tools::{ToolResult, preview};
use super::spec::{LongestLine, ReadTool};
use super::text::leading_number;
use crate::trace::event::{Field, read};
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, ResultText};

const READ_TOOL: ReadTool = ReadTool {
    shows_line_past_end: false,
    shortened_line_mark: Some("... [truncated]"),
};

const LONGEST_LINE: LongestLine = LongestLine::Utf16Units(2000);

/// A result block's `_meta`, or a session's `toolResult`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Details<'a> {
    #[serde(borrow)]
    raw_response: Field<'a>,
    sub_agent: Field<'a>,
    background_task: Field<'a>,
}

/// Any of the small objects inside [`Details`].
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct InnerDetails<'a> {
    #[serde(borrow)]
    exit_code: Field<'a>,
    signal: Field<'a>,
    file: Field<'a>,
    total_lines: Field<'a>,
    task_id: Field<'a>,
    session_id: Field<'a>,
}

/// Records a result, and returns the id of the command that it left running, if any.
fn record_result(mut result: ToolResult<'_>, recorder: &mut Recorder<'_>) -> Option<String> {
    let details: Details = result.details.object();
    let response: InnerDetails = details.raw_response.object();
    match recorder.action(result.call) {
        CallAction::Shell { .. } => {
            let outcome = record_command(&result, &response, recorder);
            if outcome != CallOutcome::Running {
                return None;
            }
            return details.background_task.object::<InnerDetails>().task_id.string();
        }
        // The hits of a search come as a JSON list.
        CallAction::Search { .. } => {
            if let Some(hits) = read::<Vec<String>>(&result.text) {
                result.text = hits.join("\n").into();
            }
        }
        _ => {}
    }

    let file: InnerDetails = response.file.object();
    result.record(file.total_lines.number(), recorder);

    let subagent: InnerDetails = details.sub_agent.object();
    if let Some(name) = subagent.session_id.string()
        && !recorder.trace().format.is_stream()
    {
        recorder.queue_subagent(name, result.call);
    }
    None
}

/// Records the result of a command, and returns its outcome.
fn record_command(result: &ToolResult<'_>, response: &InnerDetails<'_>, recorder: &mut Recorder<'_>) -> CallOutcome {
    let text = CommandText::parse(&result.text);
    let outcome = command_outcome(result, response, &text);

    if let Some(shown) = text.preview {
        recorder.add_result(result.call, outcome, &ResultText::partial(shown));
        return outcome;
    }
    let (stdout, stderr) = text.stdout_and_stderr();
    let both = [stdout, stderr].concat();
    let output = ResultText {
        stdout_length: Some(stdout.len()),
        ..ResultText::plain(&both)
    };
    recorder.add_result(result.call, outcome, &output);
    outcome
}

/// How a command ended. One that failed is not flagged as an error.
fn command_outcome(result: &ToolResult<'_>, response: &InnerDetails<'_>, text: &CommandText<'_>) -> CallOutcome {
    if let Some(error) = result.error() {
        return error;
    }
    if response.exit_code.is_present() {
        return CallOutcome::from_exit_code(response.exit_code.number());
    }

    // In a preview, an exit line can only be the command's own output.
    let is_whole = text.preview.is_none();
    if is_whole && let Some(code) = leading_number(text.footer) {
        CallOutcome::Exited(code)
    } else if response.signal.is_present() {
        CallOutcome::Failed
    } else if is_whole && text.footer.is_empty() && result.text.contains("background") {
        CallOutcome::Running
    } else {
        CallOutcome::Unconfirmed
    }
}

/// The text of a command's result, which is `Stdout: …`, `Stderr: …`, `Exit Code: …` and `Signal: …`.
struct CommandText<'a> {
    /// What stands before `Exit Code:`.
    body: &'a str,
    /// What follows `Exit Code:`.
    footer: &'a str,
    /// The start of the output, if all of it was too long to show.
    preview: Option<&'a str>,
}

impl<'a> CommandText<'a> {
    fn parse(text: &'a str) -> Self {
        let (body, footer) = if let Some(parts) = text.rsplit_once("\nExit Code:") {
            parts
        } else if let Some(footer) = text.strip_prefix("Exit Code:") {
            ("", footer)
        } else {
            (text, "")
        };
        Self {
            body,
            footer: footer.trim_start(),
            preview: preview(text),
        }
    }

    /// The two streams. A body without their labels counts as standard output.
    fn stdout_and_stderr(&self) -> (&'a str, &'a str) {
        let without_placeholder = |stream: &'a str| if stream == "(empty)" { "" } else { stream };
        if let Some((_, rest)) = self.body.split_once("Stdout: ")
            && let Some((stdout, stderr)) = rest.rsplit_once("\nStderr: ")
        {
            (without_placeholder(stdout), without_placeholder(stderr))
        } else {
            (self.body, "")
        }
    }
}
