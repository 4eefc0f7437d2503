//! Commands that the user runs at the agent's prompt, as `!npm test`, in the tags of Claude Code and CodeBuddy.

use super::tools::preview;
use crate::trace::event::Field;
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, ResultText};

/// The reader of the user's commands. A command is one message of the user, and its output is the next.
#[derive(Default)]
pub struct UserShell {
    /// The command whose output is still to come.
    open_command: Option<usize>,
}

/// The two streams of a command, as the agent filed them.
struct Streams<'a> {
    stdout: &'a str,
    stderr: &'a str,
}

impl UserShell {
    /// Records `text` if it is a command or its output, and says whether it is.
    pub fn read(&mut self, text: &str, cwd: Field<'_>, recorder: &mut Recorder<'_>) -> bool {
        if let Some(command) = command_in(text) {
            let command = command.to_owned();
            self.open_command = Some(recorder.add_user_command("", CallAction::Shell { command }, cwd.string()));
            return true;
        }

        let Some(streams) = Streams::parse(text) else {
            return false;
        };
        match self.open_command.take() {
            Some(call) => streams.record(call, recorder),
            None => recorder.note_unpaired(recorder.place()),
        }
        true
    }
}

fn command_in(text: &str) -> Option<&str> {
    text.strip_prefix("<bash-input>")?.strip_suffix("</bash-input>")
}

impl<'a> Streams<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (stdout, rest) = text.strip_prefix("<bash-stdout>")?.rsplit_once("</bash-stdout>")?;
        let after_tag = rest.trim_start().strip_prefix("<bash-stderr>").unwrap_or_default();
        let (stderr, _) = after_tag.rsplit_once("</bash-stderr>").unwrap_or_default();
        Some(Self { stdout, stderr })
    }

    fn record(&self, call: usize, recorder: &mut Recorder<'_>) {
        let has_stdout = !self.stdout.is_empty();
        let has_stderr = !self.stderr.is_empty();
        // No exit status is kept. Claude Code files all output under stderr if the command failed, and none otherwise.
        let outcome = if has_stderr && !has_stdout {
            CallOutcome::Failed
        } else {
            CallOutcome::Unconfirmed
        };

        let printed = unescape_xml(&[self.stdout, self.stderr].join("\n"));
        let output = match preview(&printed) {
            Some(shown) => ResultText::partial(shown),
            // Something, such as a time limit, has cut the command short.
            None if has_stdout && has_stderr => ResultText::partial(&printed),
            None => ResultText::plain(&printed),
        };
        recorder.add_result(call, outcome, &output);
    }
}

fn unescape_xml(xml: &str) -> String {
    xml.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}
