//! Codex's code mode, where the model calls its tools from JavaScript and is sent only what that script prints.
//!
//! An item tells of each command or patch that ran, but not for which script. The model gets the output of all the
//! scripts of a turn at once, so they are taken together. A call that was refused leaves no item: it is known only from
//! the script's source. Some versions write no item for any command.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use super::script_output::{Handle, PrintedResult};
use super::script_source::FieldLabels;
use super::{Item, ItemCall, script_source, sent_text};
use crate::trace::recorder::{CallOutcome, NewCall, Recorder};
use crate::trace::{CallAction, CallStatus, ResultText, TracePosition};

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
    /// Those commands, by the handle through which the model asks for more of their results.
    handles: BTreeMap<Handle, usize>,
    /// For each open script that does nothing but ask for more, its handle.
    polls: BTreeMap<usize, Handle>,
    /// For each open script that makes a single call or waits for one, how it prints that call's result.
    labels: BTreeMap<usize, FieldLabels>,
    /// The same for the scripts that run on, by their handles.
    cell_labels: BTreeMap<Handle, FieldLabels>,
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
    folder: Option<String>,
    /// What the script's output says of it, if it was that script's only call.
    result: Option<PrintedResult>,
}

/// What the call of an item printed.
struct ItemOutput {
    call: usize,
    printed: String,
}

impl TurnScripts {
    /// Notes that the call `script` runs `source`.
    pub fn open(&mut self, script: usize, source: &str, recorder: &Recorder<'_>) {
        let place = recorder.place();
        self.open_scripts.insert(script);
        self.first_place.get_or_insert(place);

        let calls_before = self.source_calls.len();
        let mut polled = script_source::number(source, "cell_id").map(Handle::Cell);
        for (tool, arguments) in script_source::tool_calls(source) {
            let is_only_poll = tool == "write_stdin" && self.source_calls.len() == calls_before;
            polled = script_source::number(arguments, "session_id")
                .filter(|_| is_only_poll)
                .map(Handle::Process);
            self.source_calls.push(SourceCall {
                script,
                place,
                tool: tool.to_owned(),
                action: script_source::action(tool, arguments),
                folder: script_source::folder(arguments),
                result: None,
            });
        }
        let labels = match self.source_calls.len() - calls_before {
            0 => polled.and_then(|handle| self.cell_labels.remove(&handle)),
            1 => Some(FieldLabels::of(source)),
            _ => None,
        };
        self.labels.extend(labels.map(|labels| (script, labels)));
        self.polls.extend(polled.map(|handle| (script, handle)));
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

        let labels = self.labels.remove(&script);
        let mut parts = Vec::new();
        for text in texts.iter().skip(usize::from(texts.len() > 1)) {
            let field = labels
                .as_ref()
                .and_then(|it| PrintedResult::of_labelled_field(text, it));
            let part = field.unwrap_or_else(|| PrintedResult::parse(text, script_outcome));
            self.shown.extend([&part.text, "\n"]);
            parts.push(part);
        }
        let result = if let Some(running) = PrintedResult::of_running_script(texts) {
            self.cell_labels.extend(running.handle.zip(labels));
            Some(running)
        } else if texts.len() == 2 || has_failed {
            parts.pop()
        } else {
            // Where a script makes several calls, nothing says which text is whose.
            (labels.is_some() && texts.len() > 2).then(|| PrintedResult::joined(parts))
        };
        if let Some(handle) = self.polls.remove(&script) {
            self.read_poll(handle, result, recorder);
        } else if let Some(call) = self.only_source_call(script) {
            call.result = result;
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

    /// Records what a wait or a poll has brought of an earlier command, unless an item has ended that command.
    fn read_poll(&mut self, handle: Handle, result: Option<PrintedResult>, recorder: &mut Recorder<'_>) {
        let Some(&call) = self.handles.get(&handle) else {
            return;
        };
        // A poll that prints only the output leaves open whether the command runs on.
        let is_open = recorder
            .call(call)
            .is_some_and(|call| call.status == CallStatus::Unconfirmed);
        let Some(result) = result.filter(|_| is_open) else {
            return;
        };
        // A poll fails if its command has ended already, however that went.
        let has_failed = matches!(result.outcome, CallOutcome::Failed | CallOutcome::Blocked);
        if has_failed && matches!(handle, Handle::Process(_)) {
            return;
        }
        self.record(call, &result, recorder);
        if matches!(result.outcome, CallOutcome::Exited(_)) {
            self.running_commands.retain(|running| *running != call);
        }
    }

    fn record(&mut self, call: usize, result: &PrintedResult, recorder: &mut Recorder<'_>) {
        if let Some(handle) = result.handle {
            self.handles.insert(handle, call);
        }
        recorder.add_result(call, result.outcome, &sent_text(&result.text));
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
            cwd: source.folder,
        };
        let call = recorder.add_call_at(source.place, call);

        let result = match source.result {
            Some(result) if !may_belong_to(&result, item_outputs) => result,
            _ => PrintedResult::unknown(),
        };
        if result.outcome == CallOutcome::Running {
            self.running_commands.push(call);
        }
        self.record(call, &result, recorder);
    }
}

/// Whether a result is of a command that ended, and that printed just what one of these items did.
fn may_belong_to(result: &PrintedResult, item_outputs: &[ItemOutput]) -> bool {
    let has_exited = matches!(result.outcome, CallOutcome::Exited(_));
    has_exited && item_outputs.iter().any(|output| output.printed == result.text)
}
