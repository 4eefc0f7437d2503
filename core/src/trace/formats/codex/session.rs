//! Codex's session, `~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl`, which holds what the model was sent.

use std::collections::BTreeMap;
use std::mem;

use serde::Deserialize;

use super::code_mode::TurnScripts;
use super::{Item, LONGEST_LINE, REFUSALS, other_action, prompts, sent_text, shell_action, usage};
use crate::trace::event::{Content, EventPart, Field, parse};
use crate::trace::formats::recognition::{Recognition, RecordOutline};
use crate::trace::formats::spec::{FormatKind, FormatSpec, LineProof};
use crate::trace::formats::text::{leading_number, patch_action};
use crate::trace::formats::{FormatReader, RecordKind};
use crate::trace::recorder::{CallOutcome, NewCall, Recorder};
use crate::trace::{CallAction, ResultText};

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
};

fn recognises(record: &RecordOutline<'_>) -> bool {
    matches!(record.record_type(), "session_meta" | "response_item" | "event_msg") && record.has("payload")
}

#[derive(Default)]
struct SessionReader {
    /// The model's calls by id. An item with such an id tells of that call, even after its result, and not of a script's.
    calls: BTreeMap<String, usize>,
    /// All that each command printed, where an item has told it.
    full_outputs: BTreeMap<usize, String>,
    /// The commands that run on, by the number under which the model polls them.
    running_commands: BTreeMap<u64, usize>,
    /// For each poll that lacks a result, the command that it polls.
    polled_commands: BTreeMap<usize, usize>,
    /// The sub-agents that have not ended, with the calls that started them.
    running_subagents: BTreeMap<String, usize>,
    scripts: TurnScripts,
    /// How many of the model's calls lack a result.
    unanswered_count: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Row<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    payload: EventPart<'a, Payload<'a>>,
    metadata: Field<'a>,
    timestamp: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata<'a> {
    #[serde(borrow)]
    compaction_output: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    id: Field<'a>,
    cwd: Field<'a>,
    parent_thread_id: Field<'a>,
    forked_from_id: Field<'a>,
    git: Field<'a>,
    branch: Field<'a>,
    role: Field<'a>,
    content: Field<'a>,
    call_id: Field<'a>,
    name: Field<'a>,
    arguments: Field<'a>,
    input: Field<'a>,
    output: Field<'a>,
    item: EventPart<'a, Item<'a>>,
    info: Field<'a>,
    error: Field<'a>,
    total_token_usage: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments<'a> {
    #[serde(borrow)]
    cmd: Field<'a>,
    command: Field<'a>,
    workdir: Field<'a>,
    session_id: Field<'a>,
    chars: Field<'a>,
    path: Field<'a>,
}

impl FormatReader for SessionReader {
    fn read_record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let row: Row = parse(json)?;
        let payload = row.payload.object();
        recorder.note_time(row.timestamp);
        match &*row.r#type.text_or_empty() {
            "session_meta" => {
                recorder.note_session(payload.id.string(), payload.cwd.string());
                if payload.parent_thread_id.text().is_some() {
                    recorder.mark_delegated();
                }
                if payload.forked_from_id.is_present() {
                    recorder.mark_begins_midway();
                }
                recorder.note_branch(payload.git.object::<Payload>().branch);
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
        for (name, call) in mem::take(&mut self.running_subagents) {
            recorder.queue_subagent(name, call);
        }
    }
}

impl SessionReader {
    /// Reads something that the model said or was sent.
    fn read_response_item(&mut self, payload: &Payload<'_>, metadata: Field<'_>, recorder: &mut Recorder<'_>) {
        match &*payload.r#type.text_or_empty() {
            "function_call" | "custom_tool_call" => self.read_call(payload, recorder),
            "function_call_output" | "custom_tool_call_output" => self.read_result(payload, recorder),
            // The model writes the summary of a compaction, but not as an answer.
            "message" if metadata.object::<Metadata>().compaction_output.is_true() => {}
            "message" => self.read_message(payload, recorder),
            "" => recorder.note_unusable("payload"),
            _ => {}
        }
    }

    /// Reads something that Codex told its user.
    fn read_event(&mut self, payload: Payload<'_>, recorder: &mut Recorder<'_>) {
        match &*payload.r#type.text_or_empty() {
            "item_completed" => self.read_item(&payload.item.object(), recorder),
            "token_count" if payload.info.is_present() => {
                let info: Payload = payload.info.object();
                recorder.set_total_usage(usage(info.total_token_usage));
            }
            "task_started" => {
                self.scripts.end_turn(recorder);
                self.unanswered_count = 0;
                recorder.note_user_action();
                recorder.resume_run();
            }
            "task_complete" if !payload.error.is_present() => recorder.complete_run(),
            "task_complete" | "turn_aborted" => recorder.fail_run(),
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

    fn read_message(&self, payload: &Payload<'_>, recorder: &mut Recorder<'_>) {
        let role = recorder.required_text(payload.role, "role");
        if role == "user" {
            let content: Content = payload.content.part();
            prompts::read(&content.joined(), recorder);
        }
        if role != "assistant" {
            return;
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
        let tool = payload.name.text_or_empty();
        let input = recorder.required_text(payload.arguments.or(payload.input), "arguments");
        let arguments: Arguments = parse(&input).unwrap_or_default();

        let action = match &*tool {
            "exec_command" => shell_action(arguments.cmd.or(arguments.command)),
            "shell_command" | "shell" => shell_action(arguments.command.or(arguments.cmd)),
            "apply_patch" => patch_action(&input),
            "write_stdin" if arguments.chars.text_or_empty().is_empty() => CallAction::Harmless { path: None },
            tool => other_action(tool, arguments.path.string()),
        };
        let call = recorder.add_call(NewCall {
            id: &id,
            tool: &tool,
            action,
            cwd: arguments.workdir.string(),
        });

        if let Some(process) = arguments.session_id.number()
            && let Some(&command) = self.running_commands.get(&process)
        {
            self.polled_commands.insert(call, command);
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

        let known_call = self.calls.get(&*id).copied();
        if let Some(subagent) = item.agent_thread_id.string() {
            self.read_subagent_item(item, subagent, known_call, recorder);
            return;
        }
        let Some(call) = known_call else {
            self.scripts.read_item(item, recorder);
            return;
        };

        let is_open = recorder
            .call(call)
            .is_some_and(|call| call.answered.is_none() || call.running);
        if is_open && item.command.is_present() {
            recorder.set_outcome(call, item.outcome());
            self.full_outputs
                .insert(call, item.aggregated_output.text_or_empty().into_owned());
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
        let (state, shown) = split_heading(text);
        if let Some(ProcessState::Running(process)) = state {
            self.running_commands.entry(process).or_insert(call);
        }

        // What a poll brings belongs to the command that it polls.
        if let Some(command) = self.polled_commands.remove(&call) {
            recorder.add_result(call, CallOutcome::Succeeded, &ResultText::default());
            self.full_outputs.remove(&command);
            if let Some(state) = state {
                recorder.add_result(command, state.outcome(), &ResultText::partial(shown));
            }
            return;
        }

        let starts_a_process = matches!(
            recorder.action(call),
            CallAction::Shell { .. } | CallAction::Write { .. }
        );
        let outcome = match state {
            Some(state) => state.outcome(),
            None if starts_a_process => CallOutcome::from_error(text, REFUSALS),
            None => CallOutcome::Succeeded,
        };
        let full_output = self.full_outputs.remove(&call);
        let output = ResultText {
            printed: full_output.as_deref().unwrap_or(shown),
            ..sent_text(shown)
        };
        recorder.add_result(call, outcome, &output);
    }
}

/// What the heading of a result says of its process.
#[derive(Clone, Copy)]
enum ProcessState {
    Exited(i32),
    /// It runs on, and the model polls it by this number.
    Running(u64),
}

impl ProcessState {
    /// The state that a line of a heading tells of, if it does.
    fn parse(line: &str) -> Option<Self> {
        if let Some(process) = line.strip_prefix("Process running with session ID ") {
            return leading_number(process).map(Self::Running);
        }
        let code = line
            .strip_prefix("Process exited with code ")
            .or_else(|| line.strip_prefix("Exit code: "))?;
        leading_number(code).map(Self::Exited)
    }

    fn outcome(self) -> CallOutcome {
        match self {
            Self::Exited(code) => CallOutcome::Exited(code),
            Self::Running(_) => CallOutcome::Running,
        }
    }
}

/// What the heading of a result says of its process, and the text after that heading. Without one, the text is whole.
fn split_heading(text: &str) -> (Option<ProcessState>, &str) {
    if let Some((heading, output)) = text.split_once("\nOutput:\n")
        && let Some(state) = heading.lines().find_map(ProcessState::parse)
    {
        (Some(state), output)
    } else {
        (None, text)
    }
}
