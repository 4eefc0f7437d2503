//! The tools that Claude Code and CodeBuddy share: what each does, and how its result is recorded.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::trace::event::{Content, Field, parse, without_lone_surrogates};
use crate::trace::formats::text::SYSTEM_REMINDER;
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, ResultText, TextLayout};

/// The tools that neither show a file's text nor change anything.
const HARMLESS_TOOLS: &[&str] = &[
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
    "TodoRead",
    "TeamCreate",
    "TeamDelete",
    "ListAgents",
    "ListMcpResourcesTool",
    "ScheduleWakeup",
    "CronCreate",
    "CronDelete",
    "CronList",
    "PushNotification",
    "ReportFindings",
];

/// The phrases of an error which say that the call did not run.
pub const REFUSALS: &[&str] = &[
    "permission to use",
    "requested permissions",
    "doesn't want to proceed with this tool use",
    "requires approval",
    "no such tool available",
    "doesn't want to take this action",
    "permission for this action was denied",
    "permission for this action has been denied",
    "is temporarily unavailable, so auto mode",
    "permission for this tool use was denied",
    "denied this tool",
    "pretooluse:",
    "operation blocked by hook",
    "<tool_use_error>blocked:",
    "cancelled: parallel tool call",
    "sibling tool call errored",
    "re-issue your command",
];

/// The tools that fetch the output of a task in the background. That output belongs to the call that started the task.
pub const POLLING_TOOLS: &[&str] = &["TaskOutput", "BashOutput", "AgentOutputTool"];

/// The tools that stop such a task.
pub const STOPPING_TOOLS: &[&str] = &["TaskStop", "KillShell", "KillBash"];

/// How the text of an error that lacks its flag begins.
const ERROR_PREFIXES: &[&str] = &["Error:", "<tool_use_error>"];

/// What a tool does with the JSON text `input`.
pub fn action(tool: &str, input: Option<&str>) -> CallAction {
    // A model can repeat a key, and the agent then takes the last.
    let fields: BTreeMap<String, Field> = input.and_then(parse).unwrap_or_default();
    let text = |key: &str| fields.get(key)?.string();
    let path = text("file_path")
        .or_else(|| text("path"))
        .or_else(|| text("notebook_path"));

    match tool {
        "Read" => CallAction::Read { path },
        "Grep" => CallAction::Search {
            path,
            counts_only: text("output_mode").is_some_and(|mode| mode == "count"),
        },
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => CallAction::Write {
            paths: path.into_iter().collect(),
        },
        "Bash" | "PowerShell" => CallAction::Shell {
            command: text("command").unwrap_or_default(),
        },
        "Monitor" if fields.contains_key("command") => CallAction::Shell {
            command: text("command").unwrap_or_default(),
        },
        // Any other message sets an agent to work.
        "SendMessage" if input.is_some_and(|input| input.contains(r#""type":"shutdown_request""#)) => {
            CallAction::Harmless { path }
        }
        "Skill" | "SlashCommand" => CallAction::Skill {
            name: text("skill").or_else(|| text("command")).unwrap_or_default(),
        },
        "Agent" | "Task" => CallAction::Delegate { followed: false },
        "StructuredOutput" => CallAction::Report {
            json: without_lone_surrogates(input.unwrap_or_default()).into_owned(),
        },
        _ if POLLING_TOOLS.contains(&tool) || STOPPING_TOOLS.contains(&tool) => CallAction::Harmless { path },
        _ if HARMLESS_TOOLS.contains(&tool) => CallAction::Harmless { path },
        _ => CallAction::Other { path },
    }
}

/// What a record's flag for an error says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ErrorFlag {
    /// It is false or absent.
    Clear,
    Set,
    /// It is there, but cannot be read.
    Unreadable,
}

impl ErrorFlag {
    /// The meaning of a field that should be true, false or absent.
    pub fn from_field(field: Field<'_>) -> Self {
        if field.is_unusable_flag() {
            Self::Unreadable
        } else if field.is_true() {
            Self::Set
        } else {
            Self::Clear
        }
    }
}

/// The result of a call, before it is recorded.
pub struct ToolResult<'a> {
    /// The index of the call that it answers.
    pub call: usize,
    pub text: Cow<'a, str>,
    /// What the agent notes beside the text.
    pub details: Field<'a>,
    flag: ErrorFlag,
}

impl<'a> ToolResult<'a> {
    /// The result of `call`. Its `content` is decoded only if the observer wants it, or it could tell of an error.
    pub fn new(
        call: usize,
        content: Content<'a>,
        flag: ErrorFlag,
        details: Field<'a>,
        recorder: &Recorder<'_>,
    ) -> Self {
        let starts_an_error = |first: char| ERROR_PREFIXES.iter().any(|prefix| prefix.starts_with(first));
        let is_poll = recorder
            .call(call)
            .is_some_and(|call| POLLING_TOOLS.contains(&call.tool.as_str()));
        let is_needed = recorder.wants_text(call)
            || is_poll
            || flag == ErrorFlag::Set
            || content.first_character().is_none_or(starts_an_error);
        let text = if is_needed { content.joined() } else { Cow::default() };
        Self {
            call,
            text,
            details,
            flag,
        }
    }

    /// Whether the agent flagged it as an error.
    pub fn is_flagged(&self) -> bool {
        self.flag == ErrorFlag::Set
    }

    /// How the call ended, if its flag or its text tells of an error.
    pub fn error(&self) -> Option<CallOutcome> {
        let text = self.text.trim_start();
        let has_error_prefix = ERROR_PREFIXES.iter().any(|prefix| text.starts_with(prefix));
        if self.is_flagged() || has_error_prefix {
            Some(CallOutcome::from_error(&self.text, REFUSALS))
        } else {
            None
        }
    }

    /// How the call ended, if nothing tells of an error.
    pub fn outcome_without_error(&self) -> CallOutcome {
        if self.flag == ErrorFlag::Unreadable {
            CallOutcome::Unconfirmed
        } else {
            CallOutcome::Succeeded
        }
    }

    /// Records the result of any tool but the shell. `total_lines` is the length of a file that was read.
    pub fn record(&self, total_lines: Option<u32>, recorder: &mut Recorder<'_>) {
        let mut output = ResultText::plain(&self.text);
        if let CallAction::Read { .. } = recorder.action(self.call) {
            output.layout = TextLayout::Numbered {
                separators: &["→", "\t"],
                notes: &SYSTEM_REMINDER,
                total: total_lines,
            };
        }
        let outcome = self.error().unwrap_or(self.outcome_without_error());
        recorder.add_result(self.call, outcome, &output);

        // A session has no closing event: handing in the structured answer is its end.
        if let CallAction::Report { json } = recorder.action(self.call)
            && outcome == CallOutcome::Succeeded
            && !recorder.trace().format.is_stream()
        {
            let json = json.clone();
            recorder.complete_run();
            if let Some(answer) = recorder.answer_mut() {
                answer.structured = Some(json);
            }
        }
    }
}

/// The start of an output that was too long to show, if `text` is one.
pub fn preview(text: &str) -> Option<&str> {
    let (_, heading_and_preview) = text.strip_prefix("<persisted-output>")?.split_once("\nPreview")?;
    let (_, preview) = heading_and_preview.split_once('\n')?;
    Some(preview)
}
