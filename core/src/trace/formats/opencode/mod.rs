//! What opencode's stream and its export share: the parts of a message.

pub mod export;
pub mod stream;

use serde::Deserialize;

use super::text::{SYSTEM_REMINDER, hits_by_file, patch_action};
use crate::trace::event::{EventPart, Field};
use crate::trace::recorder::{CallOutcome, NewCall, Recorder};
use crate::trace::{CallAction, ResultText, TextLayout, TokenUsage, TracePosition};

/// The phrases of an error which say that the call did not run, wherever they stand in it.
const REFUSALS: &[&str] = &["specified a rule which prevents you", "rejected permission"];

/// The permissions that several tools ask for. Any other has the name of its tool.
const SHARED_PERMISSIONS: &[&str] = &["edit", "external_directory"];

/// The reader of the parts of the model's messages.
#[derive(Default)]
struct PartReader {
    /// Where the model's turn began. It made all the turn's calls before it saw any of their results.
    turn_start: Option<TracePosition>,
    /// Whether the model has said something in this turn.
    has_spoken: bool,
}

/// One part of a message: a call, some text, or the end of a step.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Part<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    tool: Field<'a>,
    #[serde(rename = "callID")]
    call_id: Field<'a>,
    /// The call's id in version 2, which has no `callID`.
    id: Field<'a>,
    state: EventPart<'a, State<'a>>,
    text: Field<'a>,
    /// Whether opencode wrote the text itself.
    synthetic: Field<'a>,
    reason: Field<'a>,
    tokens: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct State<'a> {
    #[serde(borrow)]
    status: Field<'a>,
    input: Field<'a>,
    output: Field<'a>,
    error: Field<'a>,
    metadata: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Input<'a> {
    #[serde(borrow)]
    file_path: Field<'a>,
    path: Field<'a>,
    command: Field<'a>,
    workdir: Field<'a>,
    name: Field<'a>,
    patch_text: Field<'a>,
    tool: Field<'a>,
}

/// A result's `metadata`, or the `display` or `metadata` in it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata<'a> {
    #[serde(borrow)]
    exit: Field<'a>,
    truncated: Field<'a>,
    display: Field<'a>,
    total_lines: Field<'a>,
    /// Where version 2 keeps the tool's own metadata.
    metadata: Field<'a>,
}

/// A step's `tokens`, or the `cache` in them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens<'a> {
    #[serde(borrow)]
    input: Field<'a>,
    output: Field<'a>,
    cache: Field<'a>,
    read: Field<'a>,
    write: Field<'a>,
}

impl PartReader {
    fn start_step(&mut self, recorder: &mut Recorder<'_>) {
        self.turn_start = Some(recorder.place());
        self.has_spoken = false;
        recorder.start_turn(None);
        recorder.resume_run();
    }

    fn read_text(&mut self, part: &Part<'_>, recorder: &mut Recorder<'_>) {
        let text = recorder.required_text(part.text, "text");
        if self.has_spoken {
            recorder.extend_answer("\n", &text);
        } else {
            recorder.set_answer(&text);
        }
        self.has_spoken = true;
    }

    fn finish_step(part: &Part<'_>, recorder: &mut Recorder<'_>) {
        recorder.add_usage(usage(&part.tokens.object()));
        if part.reason.text_or_empty() == "stop" {
            recorder.complete_run();
        }
    }

    /// Records a finished call, with its result.
    fn read_call(&self, part: Part<'_>, recorder: &mut Recorder<'_>) {
        let state = part.state.object();
        let input: Input = state.input.object();
        let metadata = state.tool_metadata();
        let text = state.output.text().unwrap_or_else(|| state.error.text_or_empty());

        // A call of a tool that was not offered shows as a completed call of `invalid`.
        let is_invalid = part.tool.text_or_empty() == "invalid";
        let tool = if is_invalid { input.tool } else { part.tool }.text_or_empty();
        let action = action(&tool, &input);
        let outcome = match (&*state.status.text_or_empty(), &action) {
            _ if is_invalid => CallOutcome::Blocked,
            ("completed", CallAction::Shell { .. }) => CallOutcome::from_exit_code(metadata.exit.number()),
            ("completed", _) => CallOutcome::Succeeded,
            ("error", _) if text == "Tool execution aborted" => CallOutcome::Unconfirmed,
            ("error", _) if is_version_2_refusal(&text, &tool) => CallOutcome::Blocked,
            ("error", _) => CallOutcome::from_error(&text, REFUSALS),
            _ => CallOutcome::Unconfirmed,
        };

        let mut called = recorder.place();
        if let Some(turn_start) = self.turn_start {
            called.order = turn_start.order;
        }
        let call = NewCall {
            id: &part.call_id.or(part.id).text_or_empty(),
            tool: &tool,
            action,
            cwd: input.workdir.string(),
        };
        let call = recorder.add_call_at(called, call);
        recorder.set_outcome(call, outcome);
        record_output(call, &text, &metadata, recorder);
    }
}

impl<'a> State<'a> {
    /// The tool's own metadata, which version 2 keeps one level deeper than version 1.
    fn tool_metadata(&self) -> Metadata<'a> {
        let outer: Metadata = self.metadata.object();
        if outer.metadata.is_present() {
            outer.metadata.object()
        } else {
            outer
        }
    }
}

/// Whether `error` is version 2's refusal of a call of `tool`.
///
/// The words alone prove nothing: the operating system also says "Permission denied", of a call that did run.
fn is_version_2_refusal(error: &str, tool: &str) -> bool {
    match error.trim_end().strip_prefix("Permission denied: ") {
        Some(permission) => permission == tool || SHARED_PERMISSIONS.contains(&permission),
        None => error.starts_with(&format!("No tool named \"{tool}\"")),
    }
}

fn record_output(call: usize, text: &str, metadata: &Metadata<'_>, recorder: &mut Recorder<'_>) {
    match recorder.action(call) {
        CallAction::Search { .. } => {
            let hits = hits_by_file(text, "  Line ", |heading| heading.strip_suffix(':').map(str::to_owned));
            recorder.add_output(call, &ResultText::search_hits(&hits, text));
        }
        CallAction::Read { .. } => {
            let listing = text.rsplit_once("\n</content>").map_or(text, |(listing, _)| listing);
            let display: Metadata = metadata.display.object();
            let output = ResultText {
                layout: TextLayout::Numbered {
                    separators: &[": ", "| "],
                    notes: &SYSTEM_REMINDER,
                    total: display.total_lines.number(),
                },
                ..ResultText::plain(listing)
            };
            recorder.add_output(call, &output);
        }
        _ if text == "(no output)" => recorder.add_output(call, &ResultText::plain("")),
        _ if metadata.truncated.is_true() => recorder.add_output(call, &ResultText::partial(text)),
        _ => recorder.add_output(call, &ResultText::plain(text)),
    }
}

/// What a tool does with `input`.
fn action(tool: &str, input: &Input<'_>) -> CallAction {
    let path = input.file_path.string().or_else(|| input.path.string());
    match tool {
        "read" => CallAction::Read { path },
        "grep" => CallAction::Search {
            path,
            counts_only: false,
        },
        "write" | "edit" | "multiedit" => CallAction::Write {
            paths: path.into_iter().collect(),
        },
        "apply_patch" | "patch" => patch_action(&input.patch_text.text_or_empty()),
        "bash" | "shell" => CallAction::Shell {
            command: input.command.text_or_empty().into_owned(),
        },
        "skill" => CallAction::Skill {
            name: input.name.text_or_empty().into_owned(),
        },
        "task" | "subagent" => CallAction::Delegate { followed: false },
        "glob" | "list" | "todowrite" | "todoread" | "webfetch" | "websearch" | "question" => {
            CallAction::Harmless { path }
        }
        _ => CallAction::Other { path },
    }
}

fn usage(tokens: &Tokens<'_>) -> TokenUsage {
    let cache: Tokens = tokens.cache.object();
    let cached = cache.read.count();
    let input = tokens
        .input
        .count()
        .saturating_add(cached)
        .saturating_add(cache.write.count());
    TokenUsage {
        input,
        cached,
        output: tokens.output.count(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::trace::{CallStatus, Reader};

    /// The status of a call of `tool` that ended with `error`.
    fn status(tool: &str, error: &str) -> CallStatus {
        let state = json!({"status": "error", "input": {}, "error": error});
        let part = json!({"id": "call_1", "tool": tool, "state": state});
        let event = json!({"type": "tool_use", "sessionID": "ses_1", "part": part});
        let trace = Reader::read(format!("{event}\n").as_bytes(), &mut ()).unwrap();
        trace.calls[0].status
    }

    #[test]
    fn a_refused_call_is_blocked() {
        for (tool, error) in [
            ("bash", "The user rejected permission to use this specific tool call."),
            ("bash", "The user has specified a rule which prevents you from using it"),
            ("shell", "No tool named \"shell\" is currently available."),
            ("shell", "Permission denied: shell"),
            ("shell", "Permission denied: external_directory"),
            ("write", "Permission denied: edit"),
        ] {
            assert_eq!(status(tool, error), CallStatus::Blocked, "{error}");
        }
    }

    #[test]
    fn a_call_that_ran_into_an_error_has_failed() {
        for (tool, error) in [
            ("write", "EACCES: permission denied, open '/etc/hosts'"),
            ("read", "Permission denied: /etc/shadow"),
            ("read", "Permission denied: Makefile"),
            ("shell", "zsh: permission denied: shell"),
            ("shell", "PermissionError: [Errno 13] Permission denied: 'out.txt'"),
            ("shell", "Permission denied: edit\n1 test failed"),
            ("shell", "KeyError: No tool named \"shell\""),
            ("shell", "No tool named \"lint\""),
        ] {
            assert_eq!(status(tool, error), CallStatus::Failed, "{error}");
        }
    }
}
