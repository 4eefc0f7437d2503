//! The fields of the rows of Codex's session.

use serde::Deserialize;

use super::processes::INTERRUPT;
use super::{Item, other_action, shell_action};
use crate::trace::CallAction;
use crate::trace::event::{EventPart, Field};
use crate::trace::formats::text::patch_action;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Row<'a> {
    #[serde(borrow)]
    pub r#type: Field<'a>,
    pub payload: EventPart<'a, Payload<'a>>,
    pub metadata: Field<'a>,
    pub timestamp: Field<'a>,
}

/// A row's `payload`, of any type.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Payload<'a> {
    #[serde(borrow)]
    pub r#type: Field<'a>,
    pub id: Field<'a>,
    pub cwd: Field<'a>,
    pub parent_thread_id: Field<'a>,
    pub forked_from_id: Field<'a>,
    pub source: Field<'a>,
    pub git: Field<'a>,
    pub role: Field<'a>,
    pub phase: Field<'a>,
    pub content: Field<'a>,
    pub call_id: Field<'a>,
    name: Field<'a>,
    namespace: Field<'a>,
    pub arguments: Field<'a>,
    pub input: Field<'a>,
    pub action: Field<'a>,
    pub output: Field<'a>,
    pub item: EventPart<'a, Item<'a>>,
    pub info: Field<'a>,
    pub error: Field<'a>,
    pub result: Field<'a>,
    command: Field<'a>,
    status: Field<'a>,
    aggregated_output: Field<'a>,
    exit_code: Field<'a>,
    changes: Field<'a>,
}

impl<'a> Payload<'a> {
    /// The name of the tool that it calls. An MCP tool's has its server before it.
    pub fn tool(&self) -> String {
        let (namespace, name) = (self.namespace.text_or_empty(), self.name.text_or_empty());
        if namespace.starts_with("mcp__") {
            format!("{}__{}", namespace.trim_end_matches('_'), name.trim_start_matches('_'))
        } else {
            name.into_owned()
        }
    }

    /// The item that later versions write in place of this event, which tells of the end of a command or a patch.
    pub fn as_item(&self) -> Item<'a> {
        Item {
            r#type: self.r#type,
            id: self.call_id,
            status: self.status,
            command: self.command,
            cwd: self.cwd,
            source: self.source,
            aggregated_output: self.aggregated_output,
            exit_code: self.exit_code,
            changes: self.changes,
            ..Item::default()
        }
    }
}

/// Any of the small objects inside a row.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Details<'a> {
    #[serde(borrow)]
    pub compaction_output: Field<'a>,
    pub total_token_usage: Field<'a>,
    pub branch: Field<'a>,
    pub subagent: Field<'a>,
    pub agent_id: Field<'a>,
    #[serde(rename = "Ok")]
    pub ok: Field<'a>,
    #[serde(rename = "Err")]
    pub err: Field<'a>,
    #[serde(rename = "isError")]
    pub is_error: Field<'a>,
}

/// The arguments of a call of any tool.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Arguments<'a> {
    #[serde(borrow)]
    cmd: Field<'a>,
    command: Field<'a>,
    pub workdir: Field<'a>,
    pub working_directory: Field<'a>,
    pub session_id: Field<'a>,
    pub chars: Field<'a>,
    pub fork_context: Field<'a>,
    path: Field<'a>,
    input: Field<'a>,
}

impl Arguments<'_> {
    /// What `tool` does with them. `raw` is the text that the model gave, which need not be JSON.
    pub fn action(&self, tool: &str, raw: &str) -> CallAction {
        match tool {
            "exec_command" => shell_action(self.cmd.or(self.command)),
            "shell_command" | "shell" | "local_shell" | "container.exec" => shell_action(self.command.or(self.cmd)),
            "apply_patch" => patch_action(self.input.text().as_deref().unwrap_or(raw)),
            "write_stdin" if matches!(&*self.chars.text_or_empty(), "" | INTERRUPT) => {
                CallAction::Harmless { path: None }
            }
            _ => other_action(tool, self.path.string()),
        }
    }
}
