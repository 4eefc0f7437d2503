//! Codex's session, which holds what the model was sent.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::script::Scripts;
use super::{CUT, Item, REFUSALS, other_tool, patch, shell, usage};
use crate::trace::blocks::has;
use crate::trace::event::{Content, EventPart, Field, parse};
use crate::trace::formats::{RecordKind, Vendor, leading_number};
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{Call, CallAction, ResultText};

#[derive(Default)]
pub struct CodexSession {
    /// By id. An item that bears one tells of that call, even after its result, and is no call of a script.
    calls: BTreeMap<String, usize>,
    /// All that their commands printed, where an item has told it.
    printed: BTreeMap<usize, String>,
    /// The commands that run on, by the number under which the model polls them.
    processes: BTreeMap<u64, usize>,
    /// For each poll that lacks a result, its command.
    polls: BTreeMap<usize, usize>,
    /// The sub-agents that have not ended, with the calls that started them.
    agents: BTreeMap<String, usize>,
    scripts: Scripts,
    unanswered: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Row<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    payload: EventPart<'a, Payload<'a>>,
    metadata: Field<'a>,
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

impl Vendor for CodexSession {
    fn record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let row: Row = parse(json)?;
        let payload = row.payload.object();
        match (&*row.r#type.word(), &*payload.r#type.word()) {
            ("session_meta", _) => {
                recorder.session(payload.id.string(), payload.cwd.string());
                if payload.parent_thread_id.text().is_some() {
                    recorder.delegated();
                }
            }
            ("response_item", "function_call" | "custom_tool_call") => self.call(&payload, recorder),
            ("response_item", "function_call_output" | "custom_tool_call_output") => self.result(&payload, recorder),
            // The model writes the summary of a compaction, but not as an answer.
            ("response_item", "message") if row.metadata.object::<Metadata>().compaction_output.is_true() => {}
            ("response_item", "message") if recorder.text(payload.role, "role") == "assistant" => {
                self.turn(recorder);
                let text = recorder.content(payload.content.part(), "content").joined();
                recorder.say(&text, None);
                // The stop hook runs before the closing event is written.
                recorder.end(true);
            }
            ("event_msg", "item_completed") => self.item(&payload.item.object(), recorder),
            ("event_msg", "token_count") if payload.info.is_present() => {
                recorder.total_usage(usage(payload.info.object::<Payload>().total_token_usage));
            }
            ("event_msg", "task_complete") => recorder.end(!payload.error.is_present()),
            ("event_msg", "turn_aborted") => recorder.end(false),
            ("event_msg", "task_started") => {
                self.scripts.release(recorder);
                self.unanswered = 0;
                recorder.user_acted();
                recorder.went_on();
            }
            ("event_msg" | "response_item", "") => recorder.unusable("payload"),
            ("event_msg" | "response_item", _) => {}
            _ => return Some(RecordKind::Unknown),
        }
        Some(RecordKind::Known)
    }

    fn finish(&mut self, recorder: &mut Recorder<'_>) {
        self.scripts.release(recorder);
        std::mem::take(&mut self.agents)
            .into_iter()
            .for_each(|(agent, call)| recorder.summon(agent, call));
    }
}

impl CodexSession {
    /// The model is asked again only when all its calls have their results.
    fn turn(&mut self, recorder: &mut Recorder<'_>) {
        if self.unanswered == 0 {
            recorder.turn(None);
        }
    }

    fn call(&mut self, payload: &Payload<'_>, recorder: &mut Recorder<'_>) {
        self.turn(recorder);
        let id = payload.call_id.word();
        let tool = payload.name.word();
        let input = recorder.text(payload.arguments.or(payload.input), "arguments");
        let arguments: Arguments = parse(&input).unwrap_or_default();
        let action = match &*tool {
            "exec_command" => shell(arguments.cmd.or(arguments.command)),
            "shell_command" | "shell" => shell(arguments.command.or(arguments.cmd)),
            "apply_patch" => patch(&input),
            "write_stdin" if arguments.chars.word().is_empty() => CallAction::Harmless { path: None },
            tool => other_tool(tool, arguments.path.string()),
        };
        let call = recorder.call(&id, &tool, action, arguments.workdir.string());
        if let Some(&command) = arguments
            .session_id
            .number()
            .and_then(|process| self.processes.get(&process))
        {
            self.polls.insert(call, command);
        }
        if matches!(&*tool, "exec" | "wait") {
            self.scripts.open(call, &input, recorder);
        }
        self.calls.insert(id.into_owned(), call);
        self.unanswered += 1;
    }

    fn item(&mut self, item: &Item<'_>, recorder: &mut Recorder<'_>) {
        item.note_unusable(recorder);
        if item.source.word() == "user_shell" {
            let call = recorder.user_command(&item.id.word(), shell(item.command), item.folder());
            return recorder.result(
                call,
                item.outcome(),
                &ResultText::unproven(&item.aggregated_output.word()),
            );
        }
        let call = self.calls.get(&*item.id.word()).copied();
        let is_open = |call| {
            recorder
                .trace()
                .calls
                .get(call)
                .is_some_and(|it: &Call| it.answered.is_none() || it.running)
        };
        match (item.agent_thread_id.string(), call) {
            (Some(agent), Some(call)) if item.kind.word() == "started" => drop(self.agents.insert(agent, call)),
            (Some(agent), _) if item.kind.word() == "completed" => {
                self.agents
                    .remove(&agent)
                    .into_iter()
                    .for_each(|call| recorder.summon(agent.clone(), call));
            }
            (Some(_), _) => {}
            (None, Some(call)) if item.command.is_present() && is_open(call) => {
                recorder.settle(call, item.outcome());
                self.printed.insert(call, item.aggregated_output.word().into_owned());
            }
            (None, Some(_)) => {}
            (None, None) => self.scripts.item(item, recorder),
        }
    }

    fn result(&mut self, payload: &Payload<'_>, recorder: &mut Recorder<'_>) {
        let Some(call) = recorder.pair(&payload.call_id.word()) else {
            return;
        };
        self.unanswered = self.unanswered.saturating_sub(1);
        let content: Content = payload.output.part();
        if content.is_unusable() {
            recorder.unusable("output");
            return recorder.settle(call, CallOutcome::UNCONFIRMED);
        }
        if self.scripts.is_open(call) {
            return self.scripts.close(call, &content.texts(), recorder);
        }
        let text = content.joined();
        let (state, shown) = split_heading(&text);
        let output = ResultText {
            cut: has(shown, CUT),
            ..ResultText::plain(shown)
        };
        let outcome = match state {
            Some(State::Exited(code)) => CallOutcome::Exited(code),
            Some(State::Running(process)) => {
                self.processes.entry(process).or_insert(call);
                CallOutcome::Running
            }
            None if matches!(
                recorder.action(call),
                CallAction::Shell { .. } | CallAction::Write { .. }
            ) =>
            {
                CallOutcome::of_error(&text, &REFUSALS)
            }
            None => CallOutcome::SUCCEEDED,
        };
        // What a poll brings belongs to the command that it polls.
        let command = self.polls.remove(&call);
        if command.is_some() {
            recorder.result(call, CallOutcome::SUCCEEDED, &ResultText::default());
        }
        let printed = self.printed.remove(&command.unwrap_or(call));
        match command {
            Some(_) if state.is_none() => {}
            Some(command) => recorder.result(command, outcome, &ResultText { cut: true, ..output }),
            None => recorder.result(
                call,
                outcome,
                &ResultText {
                    printed: printed.as_deref().unwrap_or(shown),
                    ..output
                },
            ),
        }
    }
}

#[derive(Clone, Copy)]
enum State {
    Exited(i32),
    Running(u64),
}

/// What the heading of a result says of its process, and the text after that heading.
fn split_heading(text: &str) -> (Option<State>, &str) {
    let (heading, shown) = text.split_once("\nOutput:\n").unwrap_or(("", text));
    let state = heading.lines().find_map(|line| {
        let code = line
            .strip_prefix("Process exited with code ")
            .or_else(|| line.strip_prefix("Exit code: "));
        let process = || {
            line.strip_prefix("Process running with session ID ")
                .and_then(leading_number)
        };
        code.and_then(leading_number)
            .map(State::Exited)
            .or_else(|| process().map(State::Running))
    });
    (state, if state.is_some() { shown } else { text })
}
