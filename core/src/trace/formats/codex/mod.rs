//! What Codex's stream and its session share: items, tools and tokens.

mod code_mode;
pub mod processes;
pub mod prompts;
mod results;
pub mod rows;
mod script_output;
mod script_source;
pub mod session;
pub mod stream;

use std::collections::BTreeMap;

use serde::Deserialize;

use super::spec::LongestLine;
use crate::base::blocks::has;
use crate::trace::event::Field;
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, ResultText, TokenUsage};

/// It cuts a whole result at 40,000 bytes. The rest is room for a line's number and the like.
const LONGEST_LINE: LongestLine = LongestLine::Bytes(39_000);

/// The phrases of an error which say that the call did not run.
const REFUSALS: &[&str] = &[
    "rejected(",
    "patch rejected",
    "rejected by user",
    "unsupported call",
    "failed to parse function arguments",
    "blocked by pretooluse hook",
];

/// The tools that neither show a file's text nor change anything. The calls inside an `exec` are recorded apart.
const HARMLESS_TOOLS: &[&str] = &[
    "update_plan",
    "web_search",
    "web__run",
    "tool_search",
    "request_user_input",
    "wait_agent",
    "list_agents",
    "close_agent",
    "list_dir",
    "list_mcp_resources",
    "list_mcp_resource_templates",
    "load_workspace_dependencies",
    "request_permissions",
    "tool_suggest",
    "create_goal",
    "get_goal",
    "update_goal",
    "exec",
    "wait",
];

/// Something that Codex did, as it tells its user.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Item<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    id: Field<'a>,
    status: Field<'a>,
    command: Field<'a>,
    cwd: Field<'a>,
    source: Field<'a>,
    aggregated_output: Field<'a>,
    exit_code: Field<'a>,
    changes: Field<'a>,
    text: Field<'a>,
    tool: Field<'a>,
    kind: Field<'a>,
    agent_thread_id: Field<'a>,
}

/// One file in an item's `changes`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Change<'a> {
    #[serde(borrow)]
    path: Field<'a>,
    move_path: Field<'a>,
}

/// The call that an item tells of.
struct ItemCall {
    tool: String,
    action: CallAction,
}

impl Item<'_> {
    /// Notes the fields that say what it is and what it printed, if they cannot be read.
    fn note_unusable_fields(&self, recorder: &mut Recorder<'_>) {
        if self.r#type.text().is_none() {
            recorder.note_unusable("item");
        } else if self.aggregated_output.is_unusable_text() {
            recorder.note_unusable("aggregated_output");
        }
    }

    /// The call that it tells of, if it is the use of a tool.
    fn call(&self) -> Option<ItemCall> {
        let (tool, action) = match &*self.r#type.text_or_empty() {
            "command_execution" | "CommandExecution" | "exec_command_end" => {
                ("exec_command".into(), shell_action(self.command))
            }
            "file_change" | "FileChange" | "patch_apply_end" => {
                let paths = self.changed_paths();
                ("apply_patch".into(), CallAction::Write { paths })
            }
            "mcp_tool_call" | "McpToolCall" => (self.tool.text_or_empty().into(), CallAction::Other { path: None }),
            // The stream may show only the wait for a sub-agent, and not its start.
            "collab_tool_call" => ("spawn_agent".into(), CallAction::Delegate { followed: false }),
            _ => return None,
        };
        Some(ItemCall { tool, action })
    }

    /// The paths in its `changes`. The stream has a list of those, and the session a map from their paths.
    fn changed_paths(&self) -> Vec<String> {
        let by_path: BTreeMap<String, Field> = self.changes.object();
        let mut paths: Vec<String> = by_path.keys().cloned().collect();
        for change in by_path.values() {
            paths.extend(change.object::<Change>().move_path.string());
        }
        for change in self.changes.part::<Change>().list() {
            paths.extend(change.path.string());
        }
        paths
    }

    fn outcome(&self) -> CallOutcome {
        match &*self.status.text_or_empty() {
            "declined" => CallOutcome::Blocked,
            _ if self.exit_code.is_present() => CallOutcome::from_exit_code(self.exit_code.number()),
            "completed" if !self.command.is_present() => CallOutcome::Succeeded,
            "failed" => CallOutcome::Failed,
            "in_progress" => CallOutcome::Running,
            _ => CallOutcome::Unconfirmed,
        }
    }

    /// Records its outcome and all that it printed, of which the model may have been sent only a part.
    fn record_unproven_result(&self, call: usize, recorder: &mut Recorder<'_>) {
        let printed = self.aggregated_output.text_or_empty();
        recorder.add_result(call, self.outcome(), &ResultText::unproven(&printed));
    }

    /// The folder of a command, which may be given as a file URL.
    fn folder(&self) -> Option<String> {
        let cwd = self.cwd.text()?;
        let folder = match cwd.strip_prefix("file://") {
            Some(path) => percent_encoding::percent_decode_str(path)
                .decode_utf8_lossy()
                .into_owned(),
            None => cwd.into_owned(),
        };
        Some(folder)
    }
}

/// What a tool does that is neither a shell nor a patch.
fn other_action(tool: &str, path: Option<String>) -> CallAction {
    match tool {
        "spawn_agent" => CallAction::Delegate { followed: false },
        "view_image" => CallAction::Read { path },
        _ if HARMLESS_TOOLS.contains(&tool) => CallAction::Harmless { path },
        _ => CallAction::Other { path },
    }
}

/// A command, given as one string or as a list of words, without the shell that Codex starts it in.
fn shell_action(field: Field<'_>) -> CallAction {
    let command = match field.text() {
        Some(text) if text.starts_with('/') => {
            let words = shlex::split(&text).unwrap_or_default();
            script_given_to_a_shell(&words).unwrap_or_else(|| text.into_owned())
        }
        Some(text) => text.into_owned(),
        None => {
            let words: Vec<String> = field.read().unwrap_or_default();
            let joined = || shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
            script_given_to_a_shell(&words).unwrap_or_else(joined)
        }
    };
    CallAction::Shell { command }
}

/// The script in the likes of `/bin/bash -lc SCRIPT`.
fn script_given_to_a_shell(words: &[String]) -> Option<String> {
    match words {
        [shell, flag, script] if shell.ends_with("sh") && matches!(flag.as_str(), "-lc" | "-c") => Some(script.clone()),
        [shell, .., flag, script] if flag == "-Command" && is_powershell(shell) => Some(script.clone()),
        _ => None,
    }
}

fn is_powershell(program: &str) -> bool {
    let name = program.trim_end_matches(".exe");
    name.ends_with("powershell") || name.ends_with("pwsh")
}

/// A text that the model was sent, in which Codex marks the place where it left something out.
fn sent_text(text: &str) -> ResultText<'_> {
    if has(text, " truncated…") || has(text, "\n[... omitted ") {
        ResultText::partial(text)
    } else {
        ResultText::plain(text)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens<'a> {
    #[serde(borrow)]
    input_tokens: Field<'a>,
    cached_input_tokens: Field<'a>,
    output_tokens: Field<'a>,
}

fn usage(field: Field<'_>) -> TokenUsage {
    let tokens: Tokens = field.object();
    TokenUsage {
        input: tokens.input_tokens.count(),
        cached: tokens.cached_input_tokens.count(),
        output: tokens.output_tokens.count(),
    }
}
