//! CodeBuddy's session, `~/.codebuddy/projects/PROJECT/ID.jsonl`. Each message, call and result is a row of its own.

use serde::Deserialize;

use super::{LONGEST_LINE, READ_TOOL, record_result};
use crate::trace::event::{Content, Field, parse};
use crate::trace::formats::messages::events::{CachedTokens, message_usage};
use crate::trace::formats::messages::prompts::{self, Arrival};
use crate::trace::formats::messages::tasks::BackgroundTasks;
use crate::trace::formats::messages::tools::{self, ErrorFlag, ToolResult};
use crate::trace::formats::messages::user_shell::UserShell;
use crate::trace::formats::recognition::{Recognition, RecordOutline};
use crate::trace::formats::spec::{FormatKind, FormatSpec, LineProof};
use crate::trace::formats::{FormatReader, RecordKind};
use crate::trace::recorder::{NewCall, Recorder};

/// The description of CodeBuddy's session.
pub static SPEC: FormatSpec = FormatSpec {
    name: "codebuddy-session",
    kind: FormatKind::Session,
    recognition: Recognition::ByShape(recognises),
    new_reader: || Box::<SessionReader>::default(),
    line_proof: LineProof::Included,
    read_tool: Some(READ_TOOL),
    longest_line: LONGEST_LINE,
    keeps_comments: true,
    subagent_folder: None,
    send_back_decision: "block",
    is_written_late: false,
};

fn recognises(record: &RecordOutline<'_>) -> bool {
    matches!(
        record.record_type(),
        "message" | "function_call" | "function_call_result"
    ) && record.has("sessionId")
}

#[derive(Default)]
struct SessionReader {
    tasks: BackgroundTasks,
    user_shell: UserShell,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    session_id: Field<'a>,
    cwd: Field<'a>,
    timestamp: Field<'a>,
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
    is_meta: Field<'a>,
    skip_run: Field<'a>,
}

impl Row<'_> {
    /// Whether the message or the call that it tells of failed.
    fn is_incomplete(&self) -> bool {
        self.status.text_or_empty() == "incomplete"
    }
}

impl FormatReader for SessionReader {
    fn read_record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let row: Row = parse(json)?;
        let provider: ProviderData = row.provider_data.object();
        recorder.note_session(row.session_id.string(), row.cwd.string());
        recorder.note_time(row.timestamp);

        match &*row.r#type.text_or_empty() {
            // A summary retells the session, and is neither a prompt nor an answer.
            "message" if provider.is_compact_internal.is_true() => recorder.note_compaction(),
            "message" => {
                if recorder.required_text(row.role, "role") == "assistant" {
                    read_assistant_message(&row, &provider, recorder);
                } else {
                    self.read_user_message(&row, &provider, recorder);
                }
            }
            "function_call" => self.read_call(&row, &provider, recorder),
            "function_call_result" => self.read_result(row, &provider, recorder),
            _ => return Some(RecordKind::Unknown),
        }
        Some(RecordKind::Known)
    }
}

impl SessionReader {
    fn read_user_message(&mut self, row: &Row<'_>, provider: &ProviderData<'_>, recorder: &mut Recorder<'_>) {
        let text = recorder.required_content(row.content.part(), "content").joined();
        let is_user_command = self.user_shell.read(&text, row.cwd, recorder);
        if !is_user_command {
            let is_hidden = provider.is_meta.is_true() || provider.skip_run.is_true();
            let arrival = if is_hidden { Arrival::Hidden } else { Arrival::Sent };
            prompts::read(&text, arrival, recorder);
            self.tasks.read_notifications(&text, recorder);
        }
    }

    fn read_call(&mut self, row: &Row<'_>, provider: &ProviderData<'_>, recorder: &mut Recorder<'_>) {
        start_turn(row, provider, recorder);
        let tool = row.name.text_or_empty();
        let input = row.arguments.text();
        let call = recorder.add_call(NewCall {
            id: &row.call_id.text_or_empty(),
            tool: &tool,
            action: tools::action(&tool, input.as_deref()),
            cwd: None,
        });
        self.tasks.read_call(call, &tool, input.as_deref());
    }

    fn read_result(&mut self, row: Row<'_>, provider: &ProviderData<'_>, recorder: &mut Recorder<'_>) {
        let Some(call) = recorder.pair_result(&row.call_id.text_or_empty()) else {
            return;
        };
        let flag = if row.status.is_unusable_text() {
            ErrorFlag::Unreadable
        } else if row.is_incomplete() {
            ErrorFlag::Set
        } else {
            ErrorFlag::Clear
        };
        let output = recorder.required_content(row.output, "output");

        let result = ToolResult::new(call, output, flag, provider.tool_result, recorder);
        self.tasks.read_result(&result, recorder);
        if let Some(task) = record_result(result, recorder) {
            self.tasks.start(task, call);
        }
    }
}

fn read_assistant_message(row: &Row<'_>, provider: &ProviderData<'_>, recorder: &mut Recorder<'_>) {
    if row.is_incomplete() {
        recorder.fail_run();
        return;
    }
    start_turn(row, provider, recorder);
    let text = recorder.required_content(row.content.part(), "content").joined();
    recorder.set_answer(&text);
    recorder.complete_run();
}

fn start_turn(row: &Row<'_>, provider: &ProviderData<'_>, recorder: &mut Recorder<'_>) {
    recorder.start_turn(provider.message_id.text().as_deref());
    recorder.set_turn_usage(message_usage(row.message, CachedTokens::InInput));
}
