//! What Codex's stream and its session share: items, tools and tokens.

mod script;
mod session;
mod stream;

use std::collections::BTreeMap;

use serde::Deserialize;
pub use session::CodexSession;
pub use stream::CodexStream;

use crate::shell::patched_paths;
use crate::trace::event::Field;
use crate::trace::recorder::{CallOutcome, Recorder};
use crate::trace::{CallAction, TokenUsage};

const REFUSALS: [&str; 4] = ["rejected(", "patch rejected", "rejected by user", "unsupported call"];
const CUT: &str = " truncated…";

const HARMLESS: [&str; 9] = [
    "update_plan",
    "web_search",
    "tool_search",
    "request_user_input",
    "wait_agent",
    "list_agents",
    "close_agent",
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

#[derive(Default, Deserialize)]
#[serde(default)]
struct Change<'a> {
    #[serde(borrow)]
    path: Field<'a>,
    move_path: Field<'a>,
}

impl Item<'_> {
    /// Notes the fields that say what it is and what it printed, if they cannot be read.
    fn note_unusable(&self, recorder: &mut Recorder<'_>) {
        if self.r#type.text().is_none() {
            recorder.unusable("item");
        } else if self.aggregated_output.is_unusable_text() {
            recorder.unusable("aggregated_output");
        }
    }

    /// The tool that it is a use of, and what that does.
    fn tool(&self) -> Option<(String, CallAction)> {
        let (tool, action) = match &*self.r#type.word() {
            "command_execution" | "CommandExecution" => ("exec_command", shell(self.command)),
            "file_change" | "FileChange" => (
                "apply_patch",
                CallAction::Write {
                    paths: self.changed_paths(),
                },
            ),
            "mcp_tool_call" | "McpToolCall" => {
                return Some((self.tool.word().into(), CallAction::Other { path: None }));
            }
            // The stream may show only the wait for a sub-agent, and not its start.
            "collab_tool_call" => ("spawn_agent", CallAction::Delegate { followed: false }),
            _ => return None,
        };
        Some((tool.to_owned(), action))
    }

    /// The stream has a list of changes, and the session a map from their paths.
    fn changed_paths(&self) -> Vec<String> {
        let by_path: BTreeMap<String, Field> = self.changes.object();
        let moved: Vec<_> = by_path
            .values()
            .filter_map(|change| change.object::<Change>().move_path.string())
            .collect();
        let listed = self
            .changes
            .part::<Change>()
            .list()
            .into_iter()
            .filter_map(|change| change.path.string());
        by_path.into_keys().chain(moved).chain(listed).collect()
    }

    fn outcome(&self) -> CallOutcome {
        match (&*self.status.word(), self.exit_code.number()) {
            ("declined", _) => CallOutcome::BLOCKED,
            (_, Some(code)) => CallOutcome::Exited(code),
            (_, None) if self.exit_code.is_present() => CallOutcome::UNCONFIRMED,
            ("completed", None) if !self.command.is_present() => CallOutcome::SUCCEEDED,
            ("failed", None) => CallOutcome::FAILED,
            ("in_progress", None) => CallOutcome::Running,
            _ => CallOutcome::UNCONFIRMED,
        }
    }

    /// The folder of a command, which is given as a file URL.
    fn folder(&self) -> Option<String> {
        let url = self.cwd.text()?;
        let Some(path) = url.strip_prefix("file://") else {
            return Some(url.into_owned());
        };
        Some(
            percent_encoding::percent_decode_str(path)
                .decode_utf8_lossy()
                .into_owned(),
        )
    }
}

fn other_tool(tool: &str, path: Option<String>) -> CallAction {
    match tool {
        "spawn_agent" => CallAction::Delegate { followed: false },
        "view_image" => CallAction::Read { path },
        _ if HARMLESS.contains(&tool) => CallAction::Harmless { path },
        _ => CallAction::Other { path },
    }
}

/// A command, given as one string or as a list of words, without the shell that Codex starts it in.
fn shell(command: Field<'_>) -> CallAction {
    let text = command.text();
    let words: Option<Vec<String>> = match &text {
        Some(text) if text.starts_with('/') => shlex::split(text),
        Some(_) => None,
        None => command.read(),
    };
    let command = match (words.as_deref(), text) {
        (Some([shell, flag, script]), _) if shell.ends_with("sh") && matches!(&**flag, "-lc" | "-c") => script.clone(),
        (_, Some(text)) => text.into_owned(),
        (words, None) => shlex::try_join(words.into_iter().flatten().map(String::as_str)).unwrap_or_default(),
    };
    CallAction::Shell { command }
}

pub fn patch(text: &str) -> CallAction {
    CallAction::Write {
        paths: patched_paths(text).map(str::to_owned).collect(),
    }
}

fn usage(usage: Field<'_>) -> TokenUsage {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Tokens<'a> {
        #[serde(borrow)]
        input_tokens: Field<'a>,
        cached_input_tokens: Field<'a>,
        output_tokens: Field<'a>,
    }

    let Tokens {
        input_tokens,
        cached_input_tokens,
        output_tokens,
    } = usage.object();
    TokenUsage {
        input: input_tokens.count(),
        cached: cached_input_tokens.count(),
        output: output_tokens.count(),
    }
}
