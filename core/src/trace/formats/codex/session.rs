//! Codex's session, `~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl`, which holds what the model was sent.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use super::code_mode::TurnScripts;
use super::processes::Processes;
use super::rows::{Arguments, Details, Payload, Row};
use super::{Item, LONGEST_LINE, prompts, sent_text, shell_action, usage};
use crate::trace::CallAction;
use crate::trace::event::{Content, Field, parse};
use crate::trace::formats::recognition::{Recognition, RecordOutline};
use crate::trace::formats::spec::{FormatKind, FormatSpec, LineProof};
use crate::trace::formats::text::between;
use crate::trace::formats::{FormatReader, RecordKind};
use crate::trace::recorder::{CallOutcome, NewCall, Recorder, is_redacted};

/// The description of Codex's session.
pub static SPEC: FormatSpec = FormatSpec {
    name: "codex-session",
    kind: FormatKind::Session,
    recognition: Recognition::ByShape(recognises),
    new_reader: || Box::<SessionReader>::default(),
    line_proof: LineProof::Included,
    read_tool: None,
    longest_line: LONGEST_LINE,
    keeps_comments: true,
    // A sub-agent's session lies among the others of its day.
    subagent_folder: Some(|folder, _| Some(folder.clone())),
    send_back_decision: "block",
    is_written_late: false,
};

fn recognises(record: &RecordOutline<'_>) -> bool {
    matches!(record.record_type(), "session_meta" | "response_item" | "event_msg") && record.has("payload")
}

#[derive(Default)]
struct SessionReader {
    /// The model's calls by id. An item with such an id tells of that call, even after its result, and not of a script's.
    calls: BTreeMap<String, usize>,
    processes: Processes,
    /// The calls of MCP tools that an event has said to have failed. Their results do not show it.
    failed_calls: BTreeSet<usize>,
    /// The calls whose sub-agents begin with a copy of this session, in which old calls would pass for new ones.
    forking_calls: BTreeSet<usize>,
    /// The folder of the present turn, if it is not that of the session.
    turn_folder: Option<String>,
    /// The session's folder as Codex wrote it, once its first row has been read.
    session_folder: Option<String>,
    /// The sub-agents that have not ended, with the calls that started them.
    running_subagents: BTreeMap<String, usize>,
    scripts: TurnScripts,
    /// How many of the model's calls lack a result.
    unanswered_count: usize,
}

impl FormatReader for SessionReader {
    fn read_record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let row: Row = parse(json)?;
        let payload = row.payload.object();
        recorder.note_time(row.timestamp);
        match &*row.r#type.text_or_empty() {
            "session_meta" => self.read_header(&payload, recorder),
            "turn_context" => {
                self.turn_folder = payload.cwd.string();
                self.turn_folder
                    .take_if(|folder| self.session_folder.as_ref() == Some(folder));
            }
            "compacted" => recorder.note_compaction(),
            "response_item" => self.read_response_item(&payload, row.metadata, recorder),
            "event_msg" => self.read_event(payload, recorder),
            _ => return Some(RecordKind::Unknown),
        }
        Some(RecordKind::Known)
    }

    fn finish(&mut self, recorder: &mut Recorder<'_>) {
        self.scripts.end_turn(recorder);
        self.processes.end_turn(recorder);
        for (name, call) in mem::take(&mut self.running_subagents) {
            recorder.queue_subagent(name, call);
        }
    }
}

impl SessionReader {
    fn read_header(&mut self, payload: &Payload<'_>, recorder: &mut Recorder<'_>) {
        // A fork repeats the header of its origin after its own.
        if self.session_folder.is_some() {
            return;
        }
        self.session_folder = payload.cwd.string();
        recorder.note_session(payload.id.string(), payload.cwd.string());
        recorder.note_branch(payload.git.object::<Details>().branch);
        if payload.parent_thread_id.text().is_some() || payload.source.object::<Details>().subagent.is_present() {
            recorder.mark_delegated();
        }
        if payload.forked_from_id.is_present() {
            recorder.mark_begins_midway();
        }
    }

    /// Reads something that the model said or was sent.
    fn read_response_item(&mut self, payload: &Payload<'_>, metadata: Field<'_>, recorder: &mut Recorder<'_>) {
        match &*payload.r#type.text_or_empty() {
            "function_call" | "custom_tool_call" | "local_shell_call" => self.read_call(payload, recorder),
            "function_call_output" | "custom_tool_call_output" => self.read_result(payload, recorder),
            // The model writes the summary of a compaction, but not as an answer.
            "message" if metadata.object::<Details>().compaction_output.is_true() => {}
            "message" => self.read_message(payload, recorder),
            "" => recorder.note_unusable("payload"),
            _ => {}
        }
    }

    /// Reads something that Codex told its user.
    fn read_event(&mut self, payload: Payload<'_>, recorder: &mut Recorder<'_>) {
        match &*payload.r#type.text_or_empty() {
            "item_completed" => self.read_item(&payload.item.object(), recorder),
            "exec_command_end" | "patch_apply_end" => self.read_item(&payload.as_item(), recorder),
            "mcp_tool_call_end" => self.read_end_of_mcp_call(&payload),
            "token_count" if payload.info.is_present() => {
                let info: Details = payload.info.object();
                recorder.set_total_usage(usage(info.total_token_usage));
            }
            "task_started" => {
                self.scripts.end_turn(recorder);
                self.unanswered_count = 0;
                recorder.note_user_action();
                recorder.resume_run();
            }
            "task_complete" if !payload.error.is_present() => recorder.complete_run(),
            "task_complete" | "turn_aborted" => {
                self.unanswered_count = 0;
                recorder.fail_run();
            }
            "" => recorder.note_unusable("payload"),
            _ => {}
        }
    }

    /// Notes that the model spoke. It is asked again only when all its calls have their results.
    fn note_model_spoke(&self, recorder: &mut Recorder<'_>) {
        if self.unanswered_count == 0 {
            recorder.start_turn(None);
        }
    }

    fn read_message(&mut self, payload: &Payload<'_>, recorder: &mut Recorder<'_>) {
        let role = recorder.required_text(payload.role, "role");
        if role == "user" {
            let content: Content = payload.content.part();
            let text = content.joined();
            self.read_subagent_notification(&text, recorder);
            prompts::read(&text, recorder);
        }
        if role != "assistant" {
            return;
        }
        if payload.phase.text_or_empty() != "commentary" {
            self.processes.end_turn(recorder);
        }
        self.note_model_spoke(recorder);
        let text = recorder.required_content(payload.content.part(), "content").joined();
        recorder.set_answer(&text);
        // The stop hook runs before the closing event is written.
        recorder.complete_run();
    }

    fn read_call(&mut self, payload: &Payload<'_>, recorder: &mut Recorder<'_>) {
        self.note_model_spoke(recorder);
        let id = payload.call_id.text_or_empty();
        let input = recorder.required_text(payload.arguments.or(payload.input), "arguments");
        let (tool, arguments): (String, Arguments) = if payload.action.is_present() {
            ("local_shell".to_owned(), payload.action.object())
        } else {
            (payload.tool(), parse(&input).unwrap_or_default())
        };
        let folder = arguments.workdir.or(arguments.working_directory).string();
        let call = recorder.add_call(NewCall {
            id: &id,
            tool: &tool,
            action: arguments.action(&tool, &input),
            cwd: folder.or_else(|| self.turn_folder.clone()),
        });

        if let Some(number) = arguments.session_id.number() {
            self.processes.note_poll(call, number, &arguments.chars.text_or_empty());
        }
        if arguments.fork_context.is_true() {
            self.forking_calls.insert(call);
        }
        if matches!(&*tool, "exec" | "wait") {
            self.scripts.open(call, &input, recorder);
        }
        self.calls.insert(id.into_owned(), call);
        self.unanswered_count += 1;
    }

    fn read_item(&mut self, item: &Item<'_>, recorder: &mut Recorder<'_>) {
        item.note_unusable_fields(recorder);
        let id = item.id.text_or_empty();
        if item.source.text_or_empty() == "user_shell" {
            let call = recorder.add_user_command(&id, shell_action(item.command), item.folder());
            item.record_unproven_result(call, recorder);
            return;
        }

        // It could tell of any call, and that call's own result will do.
        if is_redacted(&id) {
            return;
        }
        let known_call = self.calls.get(&*id).copied();
        if let Some(subagent) = item.agent_thread_id.string() {
            self.read_subagent_item(item, subagent, known_call, recorder);
            return;
        }
        let Some(call) = known_call else {
            self.scripts.read_item(item, recorder);
            return;
        };

        if item.command.is_present() {
            let printed = item.aggregated_output.text_or_empty().into_owned();
            self.processes.end(call, item.outcome(), printed, recorder);
        }
    }

    fn read_end_of_mcp_call(&mut self, payload: &Payload<'_>) {
        let result: Details = payload.result.object();
        if result.err.is_present() || result.ok.object::<Details>().is_error.is_true() {
            self.failed_calls
                .extend(self.calls.get(&*payload.call_id.text_or_empty()));
        }
    }

    /// Has the file of a sub-agent read, if `text` says that it has ended.
    fn read_subagent_notification(&mut self, text: &str, recorder: &mut Recorder<'_>) {
        if let Some(notification) = text.strip_prefix("<subagent_notification>")
            && let Some(name) = between(notification, "\":\"", "\"")
            && let Some(call) = self.running_subagents.remove(name)
        {
            recorder.queue_subagent(name.to_owned(), call);
        }
    }

    /// Reads an item that tells of the start or the end of a sub-agent. `call` is the one with the item's id.
    fn read_subagent_item(&mut self, item: &Item<'_>, name: String, call: Option<usize>, recorder: &mut Recorder<'_>) {
        match (&*item.kind.text_or_empty(), call) {
            ("started", Some(call)) => {
                self.running_subagents.insert(name, call);
            }
            ("completed", _) => {
                if let Some(starting_call) = self.running_subagents.remove(&name) {
                    recorder.queue_subagent(name, starting_call);
                }
            }
            _ => {}
        }
    }

    fn read_result(&mut self, payload: &Payload<'_>, recorder: &mut Recorder<'_>) {
        let Some(call) = recorder.pair_result(&payload.call_id.text_or_empty()) else {
            return;
        };
        self.unanswered_count = self.unanswered_count.saturating_sub(1);

        let content: Content = payload.output.part();
        if content.is_unusable() {
            recorder.note_unusable("output");
            recorder.set_outcome(call, CallOutcome::Unconfirmed);
        } else if self.scripts.is_open(call) {
            self.scripts.close(call, &content.texts(), recorder);
        } else {
            self.record_result(call, &content.joined(), recorder);
        }
    }

    /// Records the result of a call that is no script.
    fn record_result(&mut self, call: usize, text: &str, recorder: &mut Recorder<'_>) {
        if self.processes.read_poll(call, text, recorder) {
            return;
        }
        match recorder.action(call) {
            CallAction::Shell { .. } | CallAction::Write { .. } => {
                self.processes.read_result(call, text, recorder);
                return;
            }
            CallAction::Delegate { .. } if !self.forking_calls.remove(&call) => {
                if let Some(name) = parse::<Details>(text).and_then(|result| result.agent_id.string()) {
                    self.running_subagents.insert(name, call);
                }
            }
            _ => {}
        }

        let outcome = if self.failed_calls.remove(&call) {
            CallOutcome::Failed
        } else if text.starts_with("aborted") {
            CallOutcome::Unconfirmed
        } else {
            CallOutcome::Succeeded
        };
        recorder.add_result(call, outcome, &sent_text(text));
    }
}
