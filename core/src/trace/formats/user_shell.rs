//! Commands that the user runs at the agent's prompt, as `!npm test`. Agents keep them as messages of the user.

use crate::trace::event::Field;
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, ResultText};

use super::tools::preview;

/// Records `text` if it is a command or its output, as Claude Code and CodeBuddy tag them, and says whether it is.
/// `open` is the command whose output is still to come.
pub fn tagged(text: &str, cwd: Field<'_>, open: &mut Option<usize>, recorder: &mut Recorder<'_>) -> bool {
    if let Some(command) = text
        .strip_prefix("<bash-input>")
        .and_then(|rest| rest.strip_suffix("</bash-input>"))
    {
        *open = Some(recorder.user_command(
            "",
            CallAction::Shell {
                command: command.to_owned(),
            },
            cwd.string(),
        ));
        return true;
    }
    let Some((stdout, stderr)) = streams(text) else {
        return false;
    };
    let Some(call) = open.take() else {
        recorder.unpaired(recorder.place());
        return true;
    };
    let printed = unescaped(&[stdout, stderr].join("\n"));
    let output = match preview(&printed) {
        Some(shown) => ResultText {
            cut: true,
            ..ResultText::plain(shown)
        },
        // Something, such as a time limit, has cut the command short.
        None => ResultText {
            cut: !stdout.is_empty() && !stderr.is_empty(),
            ..ResultText::plain(&printed)
        },
    };
    // No exit status is kept. Claude Code files all output under stderr if the command failed, and none otherwise.
    let has_failed = stdout.is_empty() && !stderr.is_empty();
    recorder.result(
        call,
        if has_failed {
            CallOutcome::FAILED
        } else {
            CallOutcome::UNCONFIRMED
        },
        &output,
    );
    true
}

fn streams(text: &str) -> Option<(&str, &str)> {
    let (stdout, rest) = text.strip_prefix("<bash-stdout>")?.rsplit_once("</bash-stdout>")?;
    let stderr = rest
        .trim_start()
        .strip_prefix("<bash-stderr>")
        .and_then(|rest| rest.rsplit_once("</bash-stderr>"));
    Some((stdout, stderr.map_or("", |(stderr, _)| stderr)))
}

fn unescaped(xml: &str) -> String {
    xml.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}
