//! Gemini CLI's session, which holds what the model was sent.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{REFUSALS, call, user_shell};
use crate::trace::blocks::has;
use crate::trace::event::{Content, EventPart, Field, parse};
use crate::trace::formats::{RecordKind, Vendor, between, hits_by_file, leading_number};
use crate::trace::lines::split;
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, ResultText, TextLayout, TokenUsage};

const MEMORY_NOTICE: &str = "[Tool output truncated to conserve memory";

/// What Gemini CLI puts in the model's mouth after the summary of a compaction.
const AFTER_SUMMARY: &str = "Got it. Thanks for the additional context!";

/// A message is written again, under the same id, each time it changes.
#[derive(Default)]
pub struct GeminiSession {
    /// The calls of each message by their ids, with the index of those that still lack a result.
    messages: BTreeMap<String, BTreeMap<String, Option<usize>>>,
    /// Whether the rows are the copies that a compaction makes, under new ids, of the messages that it keeps.
    is_copying: bool,
    /// The prompt before the last. The last may turn out to be a summary.
    earlier_prompt: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    session_id: Field<'a>,
    directories: Field<'a>,
    id: Field<'a>,
    content: Content<'a>,
    tokens: Field<'a>,
    model: Field<'a>,
    tool_calls: EventPart<'a, ToolCall<'a>>,
    #[serde(rename = "$patch")]
    patch: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ToolCall<'a> {
    #[serde(borrow)]
    id: Field<'a>,
    name: Field<'a>,
    args: Field<'a>,
    status: Field<'a>,
    result: EventPart<'a, Response<'a>>,
    result_display: Field<'a>,
    agent_id: Field<'a>,
}

/// Any level of `{functionResponse: {response: {output, error}}}`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Response<'a> {
    #[serde(borrow)]
    function_response: Box<EventPart<'a, Response<'a>>>,
    response: Box<EventPart<'a, Response<'a>>>,
    output: Field<'a>,
    error: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens<'a> {
    #[serde(borrow)]
    input: Field<'a>,
    cached: Field<'a>,
    output: Field<'a>,
}

impl Vendor for GeminiSession {
    fn record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let row: Row = parse(json)?;
        match &*row.r#type.word() {
            "" if row.session_id.is_present() => {
                let folders: Option<Vec<String>> = row.directories.read();
                recorder.session(
                    row.session_id.string(),
                    folders.and_then(|folders| folders.into_iter().next()),
                );
            }
            "" if row.patch.is_present() => self.is_copying = false,
            "user" if self.is_copying => {}
            "user" => self.user(row, recorder),
            "gemini" if row.is_made_up() => {
                if row.content.joined() == AFTER_SUMMARY {
                    self.is_copying = true;
                    recorder.restore_prompt(self.earlier_prompt.clone());
                }
            }
            "gemini" => self.message(row, recorder),
            "error" => recorder.end(false),
            _ => return Some(RecordKind::Unknown),
        }
        Some(RecordKind::Known)
    }
}

impl Row<'_> {
    /// Whether Gemini CLI wrote this message in the model's name. The model's own text is stored as one string.
    fn is_made_up(&self) -> bool {
        matches!(self.content, EventPart::List(_))
            && !self.model.is_present()
            && !matches!(self.tool_calls, EventPart::List(_))
    }
}

impl GeminiSession {
    fn user(&mut self, row: Row<'_>, recorder: &mut Recorder<'_>) {
        let text = recorder.content(row.content, "content").joined();
        if user_shell::record(&row.id.word(), &text, recorder) {
            return;
        }
        if self.messages.is_empty() {
            let folder = between(&text, "**Workspace Directories:**\n  - ", "\n");
            recorder.session(None, folder.map(str::to_owned));
        } else {
            self.earlier_prompt.clone_from(&recorder.trace().last_prompt);
            recorder.prompted(text.into_owned());
        }
    }

    fn message(&mut self, row: Row<'_>, recorder: &mut Recorder<'_>) {
        self.is_copying = false;
        if row.tool_calls.is_unusable_list() {
            recorder.unusable("toolCalls");
        }
        let id = recorder.text(row.id, "id");
        if !self.messages.contains_key(&*id) {
            recorder.turn(Some(&id));
        }
        let tool_calls = row.tool_calls.list();
        // Beside calls, the content is no answer, and can be those calls in another form.
        let text = if tool_calls.is_empty() {
            recorder.content(row.content, "content").joined()
        } else {
            "".into()
        };
        if recorder.is_turn(&id) {
            let tokens: Tokens = row.tokens.object();
            let (input, output) = (tokens.input.count(), tokens.output.count());
            recorder.turn_usage(TokenUsage {
                input,
                cached: tokens.cached.count(),
                output,
            });
            if !text.trim().is_empty() {
                recorder.say(&text, None);
                recorder.end(true);
            }
        }
        let known = self.messages.entry(id.into_owned()).or_default();
        for tool_call in tool_calls {
            let id = tool_call.id.word();
            let open = known
                .entry(id.to_string())
                .or_insert_with(|| Some(call(&id, &tool_call.name.word(), tool_call.args, recorder)));
            if matches!(&*tool_call.status.word(), "success" | "error" | "cancelled")
                && open.take().is_some()
                && let Some(call) = recorder.pair(&id)
            {
                result(call, tool_call, recorder);
            }
        }
    }
}

fn result(call: usize, tool_call: ToolCall<'_>, recorder: &mut Recorder<'_>) {
    let first_part = tool_call.result.list().into_iter().next().unwrap_or_default();
    let response = first_part.function_response.object().response.object();
    let text = response.output.text().unwrap_or_else(|| response.error.word());
    let display = tool_call.result_display;
    let hits;
    let (outcome, output) = match recorder.action(call) {
        _ if tool_call.status.word() != "success" || response.error.is_present() => {
            (CallOutcome::of_error(&text, &REFUSALS), ResultText::plain(&text))
        }
        CallAction::Shell { .. } => {
            let display = display.word();
            let (outcome, output) = shell(&text, &display);
            return recorder.result(call, outcome, &output);
        }
        CallAction::Read { .. } => (CallOutcome::SUCCEEDED, file(&text, !display.word().is_empty())),
        CallAction::Search { path, .. } => {
            let folder = path.as_deref().unwrap_or(".");
            hits = hits_by_file(
                &text,
                |line| Some(format!("{folder}/{}", line.strip_prefix("File: ")?)),
                "L",
            );
            (
                CallOutcome::SUCCEEDED,
                ResultText {
                    shown: &hits,
                    ..ResultText::plain(&text)
                },
            )
        }
        _ => (CallOutcome::SUCCEEDED, ResultText::plain(&text)),
    };
    recorder.result(call, outcome, &output);
    if let Some(agent) = tool_call.agent_id.string() {
        recorder.summon(agent, call);
    }
}

/// A whole file comes bare, and nothing is displayed for it. A part comes after a notice that says which.
fn file(text: &str, is_part: bool) -> ResultText<'_> {
    let last_line = text.rsplit('\n').next().unwrap_or_default();
    let cut = last_line.contains(MEMORY_NOTICE);
    let text = if cut { whole_lines_before_notice(text) } else { text };
    let part = || {
        let notice = text.strip_prefix("\nIMPORTANT: The file content has been truncated.\nStatus: Showing lines ")?;
        let (first, total) = (
            notice.split_once('-')?.0.parse().ok()?,
            between(notice, " of ", " ")?.parse().ok(),
        );
        Some((
            notice.split_once("--- FILE CONTENT (truncated) ---\n")?.1,
            TextLayout::Bare { first, total },
        ))
    };
    let total = u32::try_from(split(text).count()).ok().filter(|_| !cut);
    let (shown, layout) = is_part
        .then(part)
        .flatten()
        .unwrap_or((text, TextLayout::Bare { first: 1, total }));
    ResultText {
        cut,
        layout,
        ..ResultText::plain(shown)
    }
}

/// The line that the cut runs through goes with it.
fn whole_lines_before_notice(text: &str) -> &str {
    let kept = text.rsplit_once(MEMORY_NOTICE).map_or(text, |(kept, _)| kept);
    kept.trim_end_matches(['.', ' ', '\n'])
        .rsplit_once('\n')
        .map_or("", |(whole, _)| whole)
}

/// The text is `Output: …`, then `Exit Code: …` unless that is 0, and a few more such lines.
fn shell<'a>(text: &'a str, display: &'a str) -> (CallOutcome, ResultText<'a>) {
    let body = text
        .split_once("Output: ")
        .and_then(|(_, rest)| rest.rsplit_once("\nProcess Group PGID: "));
    let Some((mut shown, _)) = body else {
        let outcome = if text.contains("background") {
            CallOutcome::Running
        } else {
            CallOutcome::UNCONFIRMED
        };
        return (
            outcome,
            ResultText {
                cut: true,
                ..ResultText::plain(text)
            },
        );
    };
    let mut outcome = CallOutcome::Exited(0);
    // What was displayed is the output alone, which tells a footer from a command that prints the like.
    while shown != display.trim()
        && let Some((before, line)) = shown.rsplit_once('\n')
    {
        match line.split_once(": ") {
            Some(("Exit Code", code)) if !matches!(outcome, CallOutcome::Exited(1..)) => {
                outcome = leading_number(code).map_or(CallOutcome::UNCONFIRMED, CallOutcome::Exited);
            }
            Some(("Signal", _)) => outcome = CallOutcome::FAILED,
            Some(("Background PIDs", _)) => {}
            _ => break,
        }
        shown = before;
    }
    let shown = if shown == "(empty)" { "" } else { shown };
    let cut = text.starts_with("Output too large.") || has(text, "[Tool output truncated");
    let printed = if cut && display.len() > shown.len() {
        display
    } else {
        shown
    };
    (
        outcome,
        ResultText {
            shown,
            printed,
            cut,
            ..ResultText::default()
        },
    )
}
