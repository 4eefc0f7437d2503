//! Codex's code mode, where the model calls its tools from JavaScript and is sent only what that script prints.
//!
//! An item tells of each command or patch that ran, but not for which script. The model gets the output of all the
//! scripts of a turn at once, so they are taken together. A call that was refused leaves no item: it is known only from
//! the script's source.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::mem;

use serde::Deserialize;

use super::{Item, ItemCall, REFUSALS, other_action, sent_text};
use crate::trace::event::{Field, leading, parse};
use crate::trace::formats::text::patch_action;
use crate::trace::recorder::{CallOutcome, NewCall, Recorder};
use crate::trace::{CallAction, ResultText, TracePosition};

/// The scripts of the present turn, and the calls that they made.
#[derive(Default)]
pub(super) struct TurnScripts {
    /// The calls of the scripts that lack a result.
    open_scripts: BTreeSet<usize>,
    /// Where the first of the scripts stands.
    first_place: Option<TracePosition>,
    /// The calls that the sources name, less those that an item has told of.
    source_calls: Vec<SourceCall>,
    /// The calls that items told of.
    item_outputs: Vec<ItemOutput>,
    /// What the scripts printed, which is what the model was sent.
    shown: String,
    /// The commands that were left running, whose items will come later.
    running_commands: Vec<usize>,
}

/// A call that is written in a script's source.
struct SourceCall {
    /// The index of the script's own call.
    script: usize,
    /// Where the script stands.
    place: TracePosition,
    tool: String,
    /// What it does. `None` if its argument is computed.
    action: Option<CallAction>,
    /// What the script's output says of it, if it was that script's only call.
    result: Option<PrintedResult>,
}

/// What the call of an item printed.
struct ItemOutput {
    call: usize,
    printed: String,
}

/// The result of a call, as a script printed it.
struct PrintedResult {
    outcome: CallOutcome,
    text: String,
}

/// The value of `exec_command`, as a script prints it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct CommandValue<'a> {
    #[serde(borrow)]
    output: Field<'a>,
    exit_code: Field<'a>,
    session_id: Field<'a>,
}

impl TurnScripts {
    /// Notes that the call `script` runs `source`.
    pub fn open(&mut self, script: usize, source: &str, recorder: &Recorder<'_>) {
        let place = recorder.place();
        self.open_scripts.insert(script);
        self.first_place.get_or_insert(place);

        for rest in source.split("tools.").skip(1) {
            let Some((tool, arguments)) = rest.split_once('(') else {
                continue;
            };
            if tool.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
                self.source_calls.push(SourceCall {
                    script,
                    place,
                    tool: tool.to_owned(),
                    action: action_in_source(tool, arguments),
                    result: None,
                });
            }
        }
    }

    /// Whether that call is a script's, and lacks its result.
    pub fn is_open(&self, call: usize) -> bool {
        self.open_scripts.contains(&call)
    }

    /// Records the call that an item tells of, which one of the scripts made.
    pub fn read_item(&mut self, item: &Item<'_>, recorder: &mut Recorder<'_>) {
        let Some(item_call) = item.call() else {
            return;
        };
        let call = match self.take_running_command(&item_call.action, recorder) {
            Some(call) => call,
            None => self.add_item_call(item, item_call, recorder),
        };

        recorder.set_outcome(call, item.outcome());
        self.item_outputs.push(ItemOutput {
            call,
            printed: item.aggregated_output.text_or_empty().into_owned(),
        });
        if self.open_scripts.is_empty() {
            self.end_turn(recorder);
        }
    }

    /// Takes the result of a script. `texts` are a heading, and then each value that the script printed.
    pub fn close(&mut self, script: usize, texts: &[Cow<'_, str>], recorder: &mut Recorder<'_>) {
        self.open_scripts.remove(&script);
        let has_failed = texts
            .first()
            .is_some_and(|heading| heading.starts_with("Script failed"));
        let script_outcome = if has_failed {
            CallOutcome::Failed
        } else {
            CallOutcome::Succeeded
        };

        let mut last_result = PrintedResult::unknown();
        for text in texts {
            last_result = PrintedResult::parse(text, script_outcome);
            self.shown.extend([&last_result.text, "\n"]);
        }
        // With more texts than the heading and one, the last may be another call's.
        let is_last_text_certain = texts.len() == 2 || has_failed;
        if is_last_text_certain && let Some(call) = self.only_source_call(script) {
            call.result = Some(last_result);
        }

        recorder.add_result(script, script_outcome, &ResultText::default());
        if self.open_scripts.is_empty() {
            self.end_turn(recorder);
        }
    }

    /// Hands on what the turn's commands printed, now that it is known how much of that the model was sent.
    pub fn end_turn(&mut self, recorder: &mut Recorder<'_>) {
        let shown = mem::take(&mut self.shown);
        let item_outputs = mem::take(&mut self.item_outputs);
        for ItemOutput { call, printed } in &item_outputs {
            let output = if shown.contains(printed.trim_end()) {
                ResultText::plain(printed)
            } else {
                ResultText {
                    printed,
                    ..ResultText::partial(&shown)
                }
            };
            recorder.add_output(*call, &output);
        }

        for source_call in mem::take(&mut self.source_calls) {
            self.add_call_without_item(source_call, &item_outputs, recorder);
        }
        self.open_scripts.clear();
        self.first_place = None;
    }

    /// The command with this action that was left running, which an item now ends.
    fn take_running_command(&mut self, action: &CallAction, recorder: &Recorder<'_>) -> Option<usize> {
        let position = self
            .running_commands
            .iter()
            .position(|&call| recorder.action(call) == action)?;
        Some(self.running_commands.remove(position))
    }

    fn add_item_call(&mut self, item: &Item<'_>, item_call: ItemCall, recorder: &mut Recorder<'_>) -> usize {
        let called = match self.take_source_call(&item_call) {
            Some(source_call) => source_call.place,
            None => self.first_place.unwrap_or(recorder.place()),
        };
        let call = NewCall {
            id: &item.id.text_or_empty(),
            tool: &item_call.tool,
            action: item_call.action,
            cwd: item.folder(),
        };
        recorder.add_call_at(called, call)
    }

    /// The call in a source that an item tells of.
    fn take_source_call(&mut self, item_call: &ItemCall) -> Option<SourceCall> {
        let is_exact = |call: &SourceCall| call.action.as_ref() == Some(&item_call.action);
        // An item has a patch's paths in another spelling.
        let is_alike =
            |call: &SourceCall| call.tool == item_call.tool && !matches!(call.action, Some(CallAction::Shell { .. }));

        let exact = self.source_calls.iter().position(is_exact);
        let position = exact.or_else(|| self.source_calls.iter().position(is_alike))?;
        Some(self.source_calls.remove(position))
    }

    /// The call of that script which no item has told of, if there is exactly one.
    fn only_source_call(&mut self, script: usize) -> Option<&mut SourceCall> {
        let mut calls = self.source_calls.iter_mut().filter(|call| call.script == script);
        let first = calls.next()?;
        if calls.next().is_some() { None } else { Some(first) }
    }

    /// Records a call that is known only from a script's source, and perhaps from its output.
    fn add_call_without_item(&mut self, source: SourceCall, item_outputs: &[ItemOutput], recorder: &mut Recorder<'_>) {
        let id = recorder.call(source.script).map(|script| script.id.clone());
        let call = NewCall {
            id: &id.unwrap_or_default(),
            tool: &source.tool,
            action: source.action.unwrap_or(CallAction::Other { path: None }),
            cwd: None,
        };
        let call = recorder.add_call_at(source.place, call);

        let result = match source.result {
            Some(result) if !result.may_belong_to(item_outputs) => result,
            _ => PrintedResult::unknown(),
        };
        if result.outcome == CallOutcome::Running {
            self.running_commands.push(call);
        }
        recorder.add_result(call, result.outcome, &sent_text(&result.text));
    }
}

impl PrintedResult {
    fn unknown() -> Self {
        Self {
            outcome: CallOutcome::Unconfirmed,
            text: String::new(),
        }
    }

    /// What one text of a script's output says of a call.
    fn parse(text: &str, script_outcome: CallOutcome) -> Self {
        let value: CommandValue = parse(text).unwrap_or_default();
        let is_script_error = script_outcome == CallOutcome::Failed && text.starts_with("Script error:");
        let outcome = match value.exit_code.number() {
            Some(code) => CallOutcome::Exited(code),
            None if value.session_id.is_present() => CallOutcome::Running,
            None if is_script_error => CallOutcome::from_error(text, REFUSALS),
            None => CallOutcome::Unconfirmed,
        };
        Self {
            outcome,
            text: value.output.string().unwrap_or_else(|| text.to_owned()),
        }
    }

    /// Whether it is of a command that ended, and that printed just what one of these items did.
    fn may_belong_to(&self, item_outputs: &[ItemOutput]) -> bool {
        let has_exited = matches!(self.outcome, CallOutcome::Exited(_));
        has_exited && item_outputs.iter().any(|output| output.printed == self.text)
    }
}

/// What `tools.NAME(arguments…` does, if the source spells that out.
fn action_in_source(tool: &str, arguments: &str) -> Option<CallAction> {
    match tool {
        "exec_command" => {
            let command = string_literal(value_of_key(arguments, "cmd")?)?;
            Some(CallAction::Shell { command })
        }
        "apply_patch" => Some(patch_action(&string_literal(arguments).unwrap_or_default())),
        "write_stdin" if only_polls(arguments) => Some(CallAction::Harmless { path: None }),
        _ => Some(other_action(tool, None)),
    }
}

/// Whether the arguments of a `write_stdin` write nothing.
fn only_polls(arguments: &str) -> bool {
    match value_of_key(arguments, "chars") {
        Some(chars) => string_literal(chars).is_some_and(|chars| chars.is_empty()),
        None => true,
    }
}

/// The source that follows `key:` or `"key":`.
fn value_of_key<'a>(source: &'a str, key: &str) -> Option<&'a str> {
    let (_, after_key) = source.split_once(key)?;
    after_key.trim_start_matches('"').trim_start().strip_prefix(':')
}

/// The double-quoted string that `source` starts with, if that is the whole value.
fn string_literal(source: &str) -> Option<String> {
    let (text, rest) = leading(source)?;
    rest.starts_with([',', '}', ')']).then_some(text)
}
