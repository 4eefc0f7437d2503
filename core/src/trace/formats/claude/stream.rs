//! Claude Code's stream, which `claude --print --output-format stream-json --verbose` prints.

use super::{LONGEST_LINE, READ_TOOL, record_result};
use crate::base::blocks::has;
use crate::shell::{PathArgument, Script};
use crate::trace::CallAction;
use crate::trace::formats::FormatReader;
use crate::trace::formats::messages::events::CachedTokens;
use crate::trace::formats::messages::tools::ToolResult;
use crate::trace::formats::messages::{
    DetailsPlace, MessageDialect, MessageReader, is_later_stream_event, is_stream_start,
};
use crate::trace::formats::recognition::{Recognition, RecordOutline};
use crate::trace::formats::spec::{FormatKind, FormatSpec, LineProof};
use crate::trace::recorder::Recorder;

/// The description of Claude Code's stream.
pub static SPEC: FormatSpec = FormatSpec {
    name: "claude-code-stream",
    kind: FormatKind::Stream,
    recognition: Recognition::ByShape(recognises),
    new_reader,
    line_proof: LineProof::Included,
    read_tool: Some(READ_TOOL),
    longest_line: LONGEST_LINE,
    keeps_comments: true,
    subagent_folder: None,
    send_back_decision: "block",
    is_written_late: false,
};

/// CodeBuddy's stream has the same events, but no `claude_code_version` in the first, and a `__timestamp` in the others.
fn recognises(record: &RecordOutline<'_>) -> bool {
    if is_stream_start(record) {
        return record.has("claude_code_version");
    }
    is_later_stream_event(record) && !record.has("__timestamp")
}

fn new_reader() -> Box<dyn FormatReader> {
    let mut folder = ShellFolder::default();
    Box::new(MessageReader::new(MessageDialect {
        kind: SPEC.kind,
        details: DetailsPlace::Event,
        cached_tokens: CachedTokens::BesideInput,
        on_result: Box::new(move |result, recorder| folder.record_result(result, recorder)),
        on_message_without_call: None,
    }))
}

/// The folder of the agent's shell. A `cd` carries over to later commands, and only a session notes where it led.
#[derive(Default)]
struct ShellFolder {
    /// The folder, unless it is the one in which the run began, or is unknown.
    path: Option<String>,
}

impl ShellFolder {
    /// Records a result as of a call in this folder, and follows the command to the folder that it ends in.
    fn record_result(&mut self, result: ToolResult<'_>, recorder: &mut Recorder<'_>) -> Option<String> {
        let index = result.call;
        let is_command = matches!(recorder.action(index), CallAction::Shell { .. });
        let was_reset = is_command && has(&result.text, "Shell cwd was reset to ");
        if let Some(call) = recorder.call_mut(index) {
            call.cwd.clone_from(&self.path);
        }

        let task = record_result(result, recorder);

        if let Some(call) = recorder.call(index)
            && let CallAction::Shell { command } = &call.action
            && call.subagent.is_none()
            && call.succeeded()
        {
            self.path = if was_reset {
                None
            } else {
                folder_after(command, self.path.take())
            };
        }
        task
    }
}

fn folder_after(command: &str, before: Option<String>) -> Option<String> {
    // Most commands go nowhere, and need no parsing to show it.
    if !["cd", "pushd", "popd"].iter().any(|builtin| command.contains(builtin)) {
        return before;
    }

    let script = Script::parse(command);
    // An unknown folder is most often the likes of `cd "$(git rev-parse --show-toplevel)"`. If not, no text will match.
    let destination = script.ends_in.path()?;
    if destination == "." {
        return before;
    }
    let start = PathArgument::Path(before.unwrap_or_else(|| ".".to_owned()));
    start.after_cd(destination).path().map(str::to_owned)
}
