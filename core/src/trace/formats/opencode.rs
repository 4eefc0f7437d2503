//! opencode's stream, of versions 1 and 2. It has one event for each finished call, and none at the end.

use serde::Deserialize;

use super::{RecordKind, Vendor, hits_by_file};
use crate::trace::event::{EventPart, Field, parse};
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, ResultText, TextLayout, TokenUsage, TracePosition};

const REFUSALS: &[&str] = &[
    "specified a rule which prevents you",
    "rejected permission",
    "Permission denied: ",
    "No tool named ",
];

#[derive(Default)]
pub struct OpencodeStream {
    /// When the model's turn began. It made all the turn's calls before it saw any of their results.
    step: Option<TracePosition>,
    has_spoken: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    #[serde(rename = "sessionID")]
    session_id: Field<'a>,
    part: EventPart<'a, Step<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Step<'a> {
    #[serde(borrow)]
    tool: Field<'a>,
    #[serde(rename = "callID")]
    call_id: Field<'a>,
    /// The call's id in version 2, which has no `callID`.
    id: Field<'a>,
    state: EventPart<'a, State<'a>>,
    text: Field<'a>,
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

impl Vendor for OpencodeStream {
    fn record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let event: Event = parse(json)?;
        let step = event.part.object();
        recorder.session(event.session_id.string(), None);
        match &*event.r#type.word() {
            "step_start" => {
                (self.step, self.has_spoken) = (Some(recorder.place()), false);
                recorder.turn(None);
                recorder.went_on();
            }
            "tool_use" => self.call(step, recorder),
            "text" => recorder.say(
                &step.text.word(),
                std::mem::replace(&mut self.has_spoken, true).then_some("\n"),
            ),
            "step_finish" => {
                recorder.more_usage(usage(&step.tokens.object()));
                if step.reason.word() == "stop" {
                    recorder.end(true);
                }
            }
            "error" => recorder.end(false),
            _ => return Some(RecordKind::Unknown),
        }
        Some(RecordKind::Known)
    }
}

impl OpencodeStream {
    fn call(&self, step: Step<'_>, recorder: &mut Recorder<'_>) {
        let state = step.state.object();
        let input: Input = state.input.object();
        let mut metadata: Metadata = state.metadata.object();
        if metadata.metadata.is_present() {
            metadata = metadata.metadata.object();
        }
        // A call of a tool that was not offered shows as a completed call of `invalid`.
        let is_invalid = step.tool.word() == "invalid";
        let tool = if is_invalid {
            input.tool.word()
        } else {
            step.tool.word()
        };
        let action = action(&tool, &input);
        let text = state.output.text().unwrap_or_else(|| state.error.word());
        let outcome = match (&*state.status.word(), &action) {
            _ if is_invalid => CallOutcome::BLOCKED,
            ("completed", CallAction::Shell { .. }) => metadata
                .exit
                .number()
                .map_or(CallOutcome::UNCONFIRMED, CallOutcome::Exited),
            ("completed", _) => CallOutcome::SUCCEEDED,
            ("error", _) => CallOutcome::of_error(&text, REFUSALS),
            _ => CallOutcome::UNCONFIRMED,
        };
        let hits;
        let output = match action {
            CallAction::Search { .. } => {
                hits = hits_by_file(&text, |line| line.strip_suffix(':').map(str::to_owned), "  Line ");
                ResultText {
                    shown: &hits,
                    ..ResultText::plain(&text)
                }
            }
            CallAction::Read { .. } => {
                let total = metadata.display.object::<Metadata>().total_lines.number();
                let layout = TextLayout::Numbered {
                    separators: &[": "],
                    total,
                };
                ResultText {
                    layout,
                    ..ResultText::plain(text.rsplit_once("\n</content>").map_or(&text, |(file, _)| file))
                }
            }
            _ => ResultText {
                cut: metadata.truncated.is_true(),
                ..ResultText::plain(&text)
            },
        };
        let here = recorder.place();
        let called = TracePosition {
            order: self.step.unwrap_or(here).order,
            ..here
        };
        let id = if step.call_id.is_present() {
            step.call_id.word()
        } else {
            step.id.word()
        };
        let call = recorder.call_at(called, &id, &tool, action, input.workdir.string());
        recorder.result(call, outcome, &output);
    }
}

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
        "apply_patch" | "patch" => super::codex::patch(&input.patch_text.word()),
        "bash" | "shell" => CallAction::Shell {
            command: input.command.word().into_owned(),
        },
        "skill" => CallAction::Skill {
            name: input.name.word().into_owned(),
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
