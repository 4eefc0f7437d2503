//! A command that the user ran in Gemini CLI's shell mode, which the session keeps as a message of the user.

use crate::trace::formats::text::leading_number;
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, ResultText};

const BEFORE_COMMAND: &str = "I ran the following shell command:\n```sh\n";
const BEFORE_RESULT: &str = "\n```\n\nThis produced the following result:\n```\n";
const AFTER_RESULT: &str = "\n```";

/// Records `text` if it tells of such a command, and says whether it does.
pub fn read(id: &str, text: &str, recorder: &mut Recorder<'_>) -> bool {
    let Some((command, result)) = split_command_and_result(text) else {
        return false;
    };
    let command = unescape(command);
    let call = recorder.add_user_command(id, CallAction::Shell { command }, None);

    let result = unescape(result);
    let (outcome, printed) = split_status_line(without_warning(&result));
    let output = if printed.ends_with("\n... (truncated)") {
        ResultText::partial(printed)
    } else {
        ResultText::plain(printed)
    };
    recorder.add_result(call, outcome, &output);
    true
}

fn split_command_and_result(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix(BEFORE_COMMAND)?.strip_suffix(AFTER_RESULT)?;
    inner.split_once(BEFORE_RESULT)
}

/// Removes the backslash that was put before each backtick and backslash.
fn unescape(text: &str) -> String {
    text.replace("\\`", "`").replace("\\\\", "\\")
}

fn without_warning(result: &str) -> &str {
    match result.split_once("\n\n") {
        Some((warning, rest)) if warning.starts_with("WARNING: shell mode is stateless") => rest,
        _ => result,
    }
}

/// The outcome that the first line of a result tells, and what the command printed.
fn split_status_line(result: &str) -> (CallOutcome, &str) {
    let (first_line, rest) = result.split_once('\n').unwrap_or((result, ""));
    if let Some(code) = first_line.strip_prefix("Command exited with code ") {
        (CallOutcome::from_exit_code(leading_number(code)), rest)
    } else if first_line == "Command was cancelled." || first_line.starts_with("Command terminated by signal") {
        (CallOutcome::Failed, rest)
    } else if first_line.starts_with("Command moved to background") {
        (CallOutcome::Running, rest)
    } else {
        // A success has no mark, but neither has the error of a shell that could not start.
        (CallOutcome::Unconfirmed, result)
    }
}
