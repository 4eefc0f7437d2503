//! The tools that Claude Code and CodeBuddy share: what each does, and how its result is recorded.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::trace::event::{Content, Field, parse, without_lone_surrogates};
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, ResultText, TextLayout};

const HARMLESS: [&str; 13] = [
    "Glob",
    "LS",
    "TodoWrite",
    "TaskCreate",
    "TaskUpdate",
    "TaskGet",
    "TaskList",
    "ToolSearch",
    "AskUserQuestion",
    "EnterPlanMode",
    "ExitPlanMode",
    "WebFetch",
    "WebSearch",
];

const REFUSALS: [&str; 5] = [
    "permission to use",
    "requested permissions",
    "doesn't want to proceed with this tool use",
    "requires approval",
    "no such tool available",
];

const ERROR_PREFIXES: [&str; 2] = ["Error:", "<tool_use_error>"];

/// What a tool does with the JSON text `input`.
pub fn action(tool: &str, input: Option<&str>) -> CallAction {
    // A model can repeat a key, and the agent then takes the last.
    let fields: BTreeMap<String, Field> = input.and_then(parse).unwrap_or_default();
    let text = |key: &str| fields.get(key)?.string();
    let path = text("file_path").or_else(|| text("path"));
    match tool {
        "Read" => CallAction::Read { path },
        "Grep" => CallAction::Search {
            path,
            counts_only: text("output_mode").is_some_and(|mode| mode == "count"),
        },
        "Write" | "Edit" | "MultiEdit" => CallAction::Write {
            paths: path.into_iter().collect(),
        },
        "Bash" | "PowerShell" => CallAction::Shell {
            command: text("command").unwrap_or_default(),
        },
        "Skill" => CallAction::Skill {
            name: text("skill").or_else(|| text("command")).unwrap_or_default(),
        },
        "Agent" | "Task" => CallAction::Delegate { followed: false },
        "StructuredOutput" => CallAction::Report {
            json: without_lone_surrogates(input.unwrap_or_default()).into_owned(),
        },
        _ if HARMLESS.contains(&tool) => CallAction::Harmless { path },
        _ => CallAction::Other { path },
    }
}

pub struct ToolResult<'a> {
    pub call: usize,
    pub text: Cow<'a, str>,
    pub is_error: bool,
    /// Whether the vendor's flag for an error is there, but cannot be read.
    pub is_in_doubt: bool,
    /// What the vendor notes beside the text.
    pub details: Field<'a>,
}

impl<'a> ToolResult<'a> {
    /// Decodes `content` only if it is wanted, or could tell of an error. `is_error` is `None` if it cannot be read.
    pub fn new(
        call: usize,
        content: Content<'a>,
        is_error: Option<bool>,
        details: Field<'a>,
        recorder: &Recorder<'_>,
    ) -> Self {
        let is_in_doubt = is_error.is_none();
        let is_error = is_error == Some(true);
        let may_be_error = |first| ERROR_PREFIXES.iter().any(|prefix| prefix.starts_with(first));
        let is_needed = recorder.wants_text(call) || is_error || content.first_character().is_none_or(may_be_error);
        Self {
            call,
            text: if is_needed { content.joined() } else { Cow::default() },
            is_error,
            is_in_doubt,
            details,
        }
    }

    /// How it ended, if it is an error. Some errors lack the flag.
    pub fn error(&self) -> Option<CallOutcome> {
        let has_prefix = ERROR_PREFIXES
            .iter()
            .any(|prefix| self.text.trim_start().starts_with(prefix));
        (self.is_error || has_prefix).then(|| CallOutcome::of_error(&self.text, &REFUSALS))
    }

    /// How it ended, if nothing tells of an error.
    pub fn outcome_without_error(&self) -> CallOutcome {
        if self.is_in_doubt {
            CallOutcome::UNCONFIRMED
        } else {
            CallOutcome::SUCCEEDED
        }
    }

    /// Records the result of any tool but the shell. `total` is the number of lines in a file that was read.
    pub fn record(&self, total: Option<u32>, recorder: &mut Recorder<'_>) {
        let layout = match recorder.action(self.call) {
            CallAction::Read { .. } => TextLayout::Numbered {
                separators: &["→", "\t"],
                total,
            },
            _ => TextLayout::Text,
        };
        let outcome = self.error().unwrap_or(self.outcome_without_error());
        recorder.result(
            self.call,
            outcome,
            &ResultText {
                layout,
                ..ResultText::plain(&self.text)
            },
        );

        // A session has no closing event: handing in the structured answer is its end.
        if let (CallAction::Report { json }, CallOutcome::SUCCEEDED) = (recorder.action(self.call), outcome)
            && !recorder.trace().format.is_stream()
        {
            let json = json.clone();
            recorder.end(true);
            if let Some(answer) = recorder.answer() {
                answer.structured = Some(json);
            }
        }
    }
}

/// The start of an output that was too long to show, if `text` is one.
pub fn preview(text: &str) -> Option<&str> {
    let (_, after_heading) = text.strip_prefix("<persisted-output>")?.split_once("\nPreview")?;
    Some(after_heading.split_once('\n')?.1)
}
