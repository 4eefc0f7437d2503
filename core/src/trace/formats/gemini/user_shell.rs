//! A command that the user ran in Gemini CLI's shell mode, which the session keeps as a message of the user.

use crate::trace::formats::leading_number;
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, ResultText};

const BEFORE_COMMAND: &str = "I ran the following shell command:\n```sh\n";
const BEFORE_RESULT: &str = "\n```\n\nThis produced the following result:\n```\n";

/// Records `text` if it tells of such a command, and says whether it does.
pub fn record(id: &str, text: &str, recorder: &mut Recorder<'_>) -> bool {
    let parts = text
        .strip_prefix(BEFORE_COMMAND)
        .and_then(|rest| rest.strip_suffix("\n```")?.split_once(BEFORE_RESULT));
    let Some((command, result)) = parts else { return false };
    let call = recorder.user_command(
        id,
        CallAction::Shell {
            command: unescaped(command),
        },
        None,
    );
    let result = unescaped(result);
    let result = match result.split_once("\n\n") {
        Some((warning, rest)) if warning.starts_with("WARNING: shell mode is stateless") => rest,
        _ => &result,
    };
    let (first_line, rest) = result.split_once('\n').unwrap_or((result, ""));
    let (outcome, printed) = if let Some(code) = first_line.strip_prefix("Command exited with code ") {
        (
            leading_number(code).map_or(CallOutcome::UNCONFIRMED, CallOutcome::Exited),
            rest,
        )
    } else if first_line == "Command was cancelled." || first_line.starts_with("Command terminated by signal") {
        (CallOutcome::FAILED, rest)
    } else if first_line.starts_with("Command moved to background") {
        (CallOutcome::Running, rest)
    } else {
        // A success has no mark, but neither has the error of a shell that could not start.
        (CallOutcome::UNCONFIRMED, result)
    };
    recorder.result(
        call,
        outcome,
        &ResultText {
            cut: printed.ends_with("\n... (truncated)"),
            ..ResultText::plain(printed)
        },
    );
    true
}

/// Each backtick and backslash has had a backslash put before it.
fn unescaped(text: &str) -> String {
    text.replace("\\`", "`").replace("\\\\", "\\")
}
