//! CodeBuddy's results, and its session. Its stream is made of the events of `messages`.

use serde::Deserialize;

use super::messages::{self, Message, Messages};
use super::tasks::Tasks;
use super::tools::{self, ToolResult, preview};
use super::{Format, RecordKind, Vendor, leading_number, user_shell};
use crate::trace::event::{Content, Field, parse, read};
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, ResultText};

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
struct Facts<'a> {
    #[serde(borrow)]
    exit_code: Field<'a>,
    signal: Field<'a>,
    file: Field<'a>,
    total_lines: Field<'a>,
    task_id: Field<'a>,
    session_id: Field<'a>,
}

pub fn stream() -> Messages {
    Messages::new(Format::CodebuddyStream, Box::new(result))
}

/// Records a result, and returns the id of the command that it left running, if any.
fn result(mut result: ToolResult<'_>, recorder: &mut Recorder<'_>) -> Option<String> {
    let details: Details = result.details.object();
    let response: Facts = details.raw_response.object();
    if let CallAction::Shell { .. } = recorder.action(result.call) {
        shell(&result, &response, recorder);
        let is_running = recorder.trace().calls.get(result.call).is_some_and(|call| call.running);
        return if is_running {
            details.background_task.object::<Facts>().task_id.string()
        } else {
            None
        };
    }
    if let CallAction::Search { .. } = recorder.action(result.call)
        && let Some(hits) = read::<Vec<String>>(&result.text)
    {
        result.text = hits.join("\n").into();
    }
    result.record(response.file.object::<Facts>().total_lines.number(), recorder);
    if let Some(agent) = details.sub_agent.object::<Facts>().session_id.string()
        && !recorder.trace().format.is_stream()
    {
        recorder.summon(agent, result.call);
    }
    None
}

/// The text is `Stdout: …`, `Stderr: …`, `Exit Code: …` and `Signal: …`. A failed command is not flagged as an error.
fn shell(result: &ToolResult<'_>, response: &Facts<'_>, recorder: &mut Recorder<'_>) {
    let text = &*result.text;
    let (streams, footer) = match text
        .rsplit_once("\nExit Code:")
        .or_else(|| Some(("", text.strip_prefix("Exit Code:")?)))
    {
        Some((streams, footer)) => (streams, footer.trim_start()),
        None => (text, ""),
    };
    let (preview, code) = (preview(text), response.exit_code.number());
    // In a preview, an exit line can only be the command's own output.
    let code = code.or_else(|| leading_number(footer).filter(|_| preview.is_none()));
    let outcome = match (result.error(), code) {
        (Some(error), _) => error,
        (None, _) if response.exit_code.is_present() && response.exit_code.number::<i32>().is_none() => {
            CallOutcome::UNCONFIRMED
        }
        (None, Some(code)) => CallOutcome::Exited(code),
        (None, None) if response.signal.is_present() => CallOutcome::FAILED,
        (None, None) if footer.is_empty() && preview.is_none() && text.contains("background") => CallOutcome::Running,
        (None, None) => CallOutcome::UNCONFIRMED,
    };
    if let Some(shown) = preview {
        return recorder.result(
            result.call,
            outcome,
            &ResultText {
                cut: true,
                ..ResultText::plain(shown)
            },
        );
    }
    let parts = streams
        .split_once("Stdout: ")
        .and_then(|(_, rest)| rest.rsplit_once("\nStderr: "));
    let (stdout, stderr) = parts.map_or((streams, ""), |(stdout, stderr)| (or_empty(stdout), or_empty(stderr)));
    let both = [stdout, stderr].concat();
    recorder.result(
        result.call,
        outcome,
        &ResultText {
            stdout_length: Some(stdout.len()),
            ..ResultText::plain(&both)
        },
    );
}

fn or_empty(stream: &str) -> &str {
    if stream == "(empty)" { "" } else { stream }
}

#[derive(Default)]
pub struct CodeBuddySession {
    tasks: Tasks,
    /// The command of the user's whose output comes next.
    user_command: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    session_id: Field<'a>,
    cwd: Field<'a>,
    role: Field<'a>,
    status: Field<'a>,
    content: Field<'a>,
    call_id: Field<'a>,
    name: Field<'a>,
    arguments: Field<'a>,
    output: Content<'a>,
    message: Field<'a>,
    provider_data: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ProviderData<'a> {
    #[serde(borrow)]
    message_id: Field<'a>,
    tool_result: Field<'a>,
    is_compact_internal: Field<'a>,
}

impl Vendor for CodeBuddySession {
    fn record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let row: Row = parse(json)?;
        let provider: ProviderData = row.provider_data.object();
        let is_incomplete = row.status.word() == "incomplete";
        let turn = |recorder: &mut Recorder<'_>| {
            recorder.turn(provider.message_id.text().as_deref());
            recorder.turn_usage(messages::usage(
                row.message.object::<Message>().usage,
                Format::CodebuddySession,
            ));
        };
        recorder.session(row.session_id.string(), row.cwd.string());
        match &*row.r#type.word() {
            // A summary retells the session, and is neither a prompt nor an answer.
            "message" if provider.is_compact_internal.is_true() => {}
            "message" if recorder.text(row.role, "role") != "assistant" => {
                let text = recorder.content(row.content.part(), "content").joined();
                recorder.user_acted();
                if !user_shell::tagged(&text, row.cwd, &mut self.user_command, recorder) {
                    self.tasks.notified(&text, recorder);
                }
            }
            "message" if is_incomplete => recorder.end(false),
            "message" => {
                turn(recorder);
                let text = recorder.content(row.content.part(), "content").joined();
                recorder.say(&text, None);
                recorder.end(true);
            }
            "function_call" => {
                turn(recorder);
                let tool = row.name.word();
                let action = tools::action(&tool, row.arguments.text().as_deref());
                recorder.call(&row.call_id.word(), &tool, action, None);
            }
            "function_call_result" => {
                if let Some(call) = recorder.pair(&row.call_id.word()) {
                    let is_error = if row.status.is_unusable_text() {
                        None
                    } else {
                        Some(is_incomplete)
                    };
                    let output = recorder.content(row.output, "output");
                    let answer = ToolResult::new(call, output, is_error, provider.tool_result, recorder);
                    if let Some(task) = result(answer, recorder) {
                        self.tasks.started(task, call);
                    }
                }
            }
            _ => return Some(RecordKind::Unknown),
        }
        Some(RecordKind::Known)
    }
}
