//! Codex's code mode, where the model calls its tools from JavaScript and is sent only what that script prints.
//!
//! An item tells of each command or patch that ran, but not for which script. The model gets the output of all the
//! scripts of a turn at once, so they are taken together. A call that was refused leaves no item: it is known only from
//! the script's source.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::mem;

use serde::Deserialize;

use super::{CUT, Item, REFUSALS, other_tool, patch};
use crate::trace::blocks::has;
use crate::trace::event::{Field, leading, parse};
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, ResultText, TracePosition};

#[derive(Default)]
pub struct Scripts {
    /// The calls of the scripts that lack a result.
    open: BTreeSet<usize>,
    /// Where the first of this turn's scripts stands.
    began: Option<TracePosition>,
    /// The calls that the sources name, less those that an item has told of.
    named: Vec<Named>,
    /// The calls that items told of, with what they printed.
    ran: Vec<(usize, String)>,
    /// What the scripts printed.
    shown: String,
    /// The commands that were left running, whose items will come later.
    running: Vec<usize>,
}

struct Named {
    script: usize,
    place: TracePosition,
    tool: String,
    /// `None` if its argument is computed.
    action: Option<CallAction>,
    /// What its script's output says of it, if it was that script's only call.
    result: Option<(CallOutcome, String)>,
}

/// The value of `exec_command`, as a script prints it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Chunk<'a> {
    #[serde(borrow)]
    output: Field<'a>,
    exit_code: Field<'a>,
    session_id: Field<'a>,
}

impl Scripts {
    pub fn open(&mut self, script: usize, source: &str, recorder: &Recorder<'_>) {
        let place = recorder.place();
        self.open.insert(script);
        self.began.get_or_insert(place);
        for rest in source.split("tools.").skip(1) {
            let Some((tool, arguments)) = rest.split_once('(') else {
                continue;
            };
            if tool.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
                let action = named_action(tool, arguments);
                self.named.push(Named {
                    script,
                    place,
                    tool: tool.to_owned(),
                    action,
                    result: None,
                });
            }
        }
    }

    pub(super) fn item(&mut self, item: &Item<'_>, recorder: &mut Recorder<'_>) {
        let Some((tool, action)) = item.tool() else { return };
        let resumed = self.running.iter().position(|&call| *recorder.action(call) == action);
        let call = resumed
            .map(|position| self.running.remove(position))
            .unwrap_or_else(|| {
                let called = self.claim(&tool, &action).or(self.began).unwrap_or(recorder.place());
                recorder.call_at(called, &item.id.word(), &tool, action, item.folder())
            });
        recorder.settle(call, item.outcome());
        self.ran.push((call, item.aggregated_output.word().into_owned()));
        if self.open.is_empty() {
            self.release(recorder);
        }
    }

    /// Strikes off the named call that an item tells of, and returns where its script stands.
    fn claim(&mut self, tool: &str, action: &CallAction) -> Option<TracePosition> {
        let is_exact = |named: &Named| named.action.as_ref() == Some(action);
        // An item has a patch's paths in another spelling.
        let is_alike = |named: &Named| named.tool == tool && !matches!(named.action, Some(CallAction::Shell { .. }));
        let position = self
            .named
            .iter()
            .position(is_exact)
            .or_else(|| self.named.iter().position(is_alike))?;
        Some(self.named.remove(position).place)
    }

    /// Whether that call is a script's, and lacks its result.
    pub fn is_open(&self, call: usize) -> bool {
        self.open.contains(&call)
    }

    /// Takes the result of a script.
    pub fn close(&mut self, script: usize, texts: &[Cow<'_, str>], recorder: &mut Recorder<'_>) {
        self.open.remove(&script);
        let has_failed = texts
            .first()
            .is_some_and(|heading| heading.starts_with("Script failed"));
        let mut said = (CallOutcome::UNCONFIRMED, String::new());
        for text in texts {
            let chunk: Chunk = parse(text).unwrap_or_default();
            let printed = chunk.output.text().unwrap_or_else(|| text.clone());
            let outcome = match chunk.exit_code.number() {
                Some(code) => CallOutcome::Exited(code),
                None if chunk.session_id.is_present() => CallOutcome::Running,
                None if has_failed && text.starts_with("Script error:") => CallOutcome::of_error(text, &REFUSALS),
                None => CallOutcome::UNCONFIRMED,
            };
            self.shown.extend([&printed, "\n"]);
            said = (outcome, printed.into_owned());
        }
        let mut silent = self.named.iter_mut().filter(|named| named.script == script);
        // With more texts than the heading and one, the last may be another call's.
        if let (Some(only), None, true) = (silent.next(), silent.next(), texts.len() == 2 || has_failed) {
            only.result = Some(said);
        }
        recorder.result(
            script,
            if has_failed {
                CallOutcome::FAILED
            } else {
                CallOutcome::SUCCEEDED
            },
            &ResultText::default(),
        );
        if self.open.is_empty() {
            self.release(recorder);
        }
    }

    /// Hands on what the turn's commands printed, now that it is known how much of that the model was sent.
    pub fn release(&mut self, recorder: &mut Recorder<'_>) {
        let (shown, ran) = (mem::take(&mut self.shown), mem::take(&mut self.ran));
        for (call, printed) in &ran {
            let is_whole = shown.contains(printed.trim_end());
            let output = ResultText {
                shown: &shown,
                cut: true,
                ..ResultText::plain(printed)
            };
            recorder.more_output(*call, &if is_whole { ResultText::plain(printed) } else { output });
        }
        for Named {
            script,
            place,
            tool,
            action,
            result,
        } in mem::take(&mut self.named)
        {
            let id = recorder
                .call_mut(script)
                .map(|script| script.id.clone())
                .unwrap_or_default();
            let call = recorder.call_at(
                place,
                &id,
                &tool,
                action.unwrap_or(CallAction::Other { path: None }),
                None,
            );
            let (outcome, text) = match result {
                Some((outcome @ CallOutcome::Exited(_), text)) if ran.iter().all(|(_, other)| *other != text) => {
                    (outcome, text)
                }
                Some((CallOutcome::Exited(_), _)) | None => (CallOutcome::UNCONFIRMED, String::new()),
                Some(result) => result,
            };
            if outcome == CallOutcome::Running {
                self.running.push(call);
            }
            recorder.result(
                call,
                outcome,
                &ResultText {
                    cut: has(&text, CUT),
                    ..ResultText::plain(&text)
                },
            );
        }
        self.open.clear();
        self.began = None;
    }
}

/// What `tools.NAME(arguments…` does, if the source spells that out.
fn named_action(tool: &str, arguments: &str) -> Option<CallAction> {
    let value_of = |key| {
        arguments
            .split_once(key)?
            .1
            .trim_start_matches('"')
            .trim_start()
            .strip_prefix(':')
    };
    match tool {
        "exec_command" => value_of("cmd")
            .and_then(string_literal)
            .map(|command| CallAction::Shell { command }),
        "apply_patch" => Some(patch(&string_literal(arguments).unwrap_or_default())),
        "write_stdin" if value_of("chars").is_none_or(|chars| string_literal(chars).as_deref() == Some("")) => {
            Some(CallAction::Harmless { path: None })
        }
        _ => Some(other_tool(tool, None)),
    }
}

/// The double-quoted string that `source` starts with, if that is the whole value.
fn string_literal(source: &str) -> Option<String> {
    leading(source).and_then(|(text, rest)| rest.starts_with([',', '}', ')']).then_some(text))
}
