//! Claude Code's results. The events around them, in its stream and its session, are those of `messages`.

use serde::Deserialize;

use super::messages::Messages;
use super::tools::{ToolResult, preview};
use super::{Format, between, leading_number};
use crate::shell::{PathArgument, Script};
use crate::trace::blocks::has;
use crate::trace::event::Field;
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{Call, CallAction, ResultText};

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

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct File<'a> {
    #[serde(borrow)]
    total_lines: Field<'a>,
}

pub fn session() -> Messages {
    Messages::new(Format::ClaudeCodeSession, Box::new(result))
}

/// A `cd` carries over to later commands. A session notes the folder on each row; in a stream it must be followed.
pub fn stream() -> Messages {
    let mut folder = None;
    let on_result = move |answer: ToolResult<'_>, recorder: &mut Recorder<'_>| {
        let index = answer.call;
        let is_shell = matches!(recorder.action(index), CallAction::Shell { .. });
        let is_reset = is_shell && has(&answer.text, "Shell cwd was reset to ");
        if let Some(call) = recorder.call_mut(index) {
            call.cwd.clone_from(&folder);
        }
        let task = result(answer, recorder);
        if let Some(
            call @ Call {
                action: CallAction::Shell { command },
                subagent: None,
                ..
            },
        ) = recorder.trace().calls.get(index)
            && call.succeeded()
        {
            folder = if is_reset {
                None
            } else {
                folder_after(command, folder.take())
            };
        }
        task
    };
    Messages::new(Format::ClaudeCodeStream, Box::new(on_result))
}

fn folder_after(command: &str, before: Option<String>) -> Option<String> {
    // Most commands go nowhere, and need no parsing to show it.
    if !["cd", "pushd", "popd"].iter().any(|builtin| command.contains(builtin)) {
        return before;
    }
    // An unknown folder is most often the likes of `cd "$(git rev-parse --show-toplevel)"`. If not, no text will match.
    match Script::parse(command).ends_in.path()? {
        "." => before,
        path => PathArgument::Path(before.unwrap_or_else(|| ".".to_owned()))
            .then(path)
            .path()
            .map(str::to_owned),
    }
}

fn result(result: ToolResult<'_>, recorder: &mut Recorder<'_>) -> Option<String> {
    let details: Details = result.details.object();
    match recorder.action(result.call) {
        CallAction::Shell { .. } => return shell(&result, &details, recorder),
        CallAction::Delegate { .. } if details.status.word() == "async_launched" => {
            recorder.result(result.call, CallOutcome::Running, &ResultText::plain(&result.text));
            return details.agent_id.string();
        }
        CallAction::Delegate { .. } if !recorder.trace().format.is_stream() => {
            details
                .agent_id
                .string()
                .into_iter()
                .for_each(|agent| recorder.summon(agent, result.call));
        }
        _ => {}
    }
    result.record(details.file.object::<File>().total_lines.number(), recorder);
    if details.staged.is_true() || details.staged.is_unusable_flag() {
        recorder.settle(result.call, CallOutcome::UNCONFIRMED);
    }
    None
}

fn shell(result: &ToolResult<'_>, details: &Details<'_>, recorder: &mut Recorder<'_>) -> Option<String> {
    let task = details
        .background_task_id
        .string()
        .or_else(|| background_task(result, details));
    let failure = result.text.strip_prefix("Exit code ").filter(|_| result.is_error);
    let (outcome, text) = match failure.and_then(|rest| Some((leading_number(rest)?, rest))) {
        Some((code, rest)) => (
            CallOutcome::Exited(code),
            rest.split_once('\n').map_or("", |(_, text)| text),
        ),
        None if task.is_some() => (CallOutcome::Running, &*result.text),
        None if details.interrupted.is_true() => (CallOutcome::FAILED, &*result.text),
        None if details.interrupted.is_unusable_flag() || details.background_task_id.is_unusable_text() => {
            (CallOutcome::UNCONFIRMED, &*result.text)
        }
        // A command that succeeds may well print `Error:`.
        None if !result.is_error => (result.outcome_without_error(), &*result.text),
        None => (result.error().unwrap_or(CallOutcome::FAILED), &*result.text),
    };
    if let Some(call) = recorder.call_mut(result.call) {
        call.output_file = details
            .background_output_path
            .string()
            .or_else(|| details.persisted_output_path.string());
    }
    let (stdout, output);
    if let Some(shown) = preview(text) {
        stdout = details.stdout.text();
        output = ResultText {
            shown,
            printed: stdout.as_deref().unwrap_or(shown),
            cut: true,
            ..ResultText::default()
        };
    } else {
        let text = if text == "(Bash completed with no output)" {
            ""
        } else {
            text
        };
        output = ResultText {
            cut: has(text, " truncated] ..."),
            ..ResultText::plain(text)
        };
    }
    recorder.result(result.call, outcome, &output);
    task
}

/// The task that the text names, for an event with no details.
fn background_task(result: &ToolResult<'_>, details: &Details<'_>) -> Option<String> {
    if details.stdout.is_present() || result.is_error {
        return None;
    }
    let id = between(&result.text, "moved to the background (ID: ", ")")
        .or_else(|| between(&result.text, "running in background with ID: ", "."));
    id.map(str::to_owned)
}
