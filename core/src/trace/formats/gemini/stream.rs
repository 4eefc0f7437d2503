//! Gemini CLI's stream, which holds only what was displayed.

use serde::Deserialize;

use super::{REFUSALS, call};
use crate::trace::event::{Field, parse};
use crate::trace::formats::{RecordKind, Vendor};
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, ResultText, TokenUsage};

#[derive(Default)]
pub struct GeminiStream {
    /// The last event was a piece of the model's text.
    is_speaking: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    session_id: Field<'a>,
    role: Field<'a>,
    content: Field<'a>,
    tool_id: Field<'a>,
    tool_name: Field<'a>,
    parameters: Field<'a>,
    status: Field<'a>,
    output: Field<'a>,
    error: Field<'a>,
    stats: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stats<'a> {
    #[serde(borrow)]
    input_tokens: Field<'a>,
    cached: Field<'a>,
    output_tokens: Field<'a>,
}

impl Vendor for GeminiStream {
    fn record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let event: Event = parse(json)?;
        let was_speaking = std::mem::take(&mut self.is_speaking);
        match &*event.r#type.word() {
            "init" => recorder.session(event.session_id.string(), None),
            "message" if recorder.text(event.role, "role") == "assistant" => {
                self.is_speaking = true;
                recorder.turn(None);
                let text = recorder.text(event.content, "content");
                recorder.say(&text, was_speaking.then_some(""));
            }
            "message" | "error" => {}
            "tool_use" => drop(call(
                &event.tool_id.word(),
                &event.tool_name.word(),
                event.parameters,
                recorder,
            )),
            "tool_result" => result(&event, recorder),
            "result" => {
                let stats: Stats = event.stats.object();
                let (input, output) = (stats.input_tokens.count(), stats.output_tokens.count());
                recorder.more_usage(TokenUsage {
                    input,
                    cached: stats.cached.count(),
                    output,
                });
                recorder.end(event.status.word() == "success");
            }
            _ => return Some(RecordKind::Unknown),
        }
        Some(RecordKind::Known)
    }
}

fn result(event: &Event<'_>, recorder: &mut Recorder<'_>) {
    let Some(call) = recorder.pair(&event.tool_id.word()) else {
        return;
    };
    let text = recorder.text(event.output, "output");
    let outcome = match recorder.action(call) {
        _ if event.status.is_unusable_text() => CallOutcome::UNCONFIRMED,
        _ if event.status.word() != "success" => {
            CallOutcome::of_error(event.error.json().unwrap_or_default(), &REFUSALS)
        }
        // The status is `success` whatever the exit code, which shows only if nothing was printed.
        CallAction::Shell { .. } => (text.strip_prefix("Command exited with code: "))
            .and_then(|code| code.parse().ok())
            .map_or(CallOutcome::UNCONFIRMED, CallOutcome::Exited),
        _ => CallOutcome::SUCCEEDED,
    };
    recorder.result(call, outcome, &ResultText::unproven(&text));
}
