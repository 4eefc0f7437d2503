//! What Gemini CLI's stream and its session share: the tools.

pub mod chat;
mod results;
pub mod session;
pub mod stream;
mod user_shell;

use serde::Deserialize;

use super::spec::LongestLine;
use crate::trace::CallAction;
use crate::trace::event::Field;
use crate::trace::recorder::{NewCall, Recorder};

const LONGEST_LINE: LongestLine = LongestLine::Utf16Units(2000);

const SHORTENED_LINE_MARK: &str = "... [truncated]";

/// The phrases of an error which say that the call did not run.
const REFUSALS: &[&str] = &[
    "denied by policy",
    "policy_violation",
    "tool_not_registered",
    "not found. did you mean one of",
    "user denied",
    "user did not allow",
];

/// The tools that neither show a file's text nor change anything.
const HARMLESS_TOOLS: &[&str] = &[
    "glob",
    "list_directory",
    "write_todos",
    "update_topic",
    "ask_user",
    "enter_plan_mode",
    "exit_plan_mode",
    "web_fetch",
    "google_web_search",
    "complete_task",
    "save_memory",
    "cli_help",
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments<'a> {
    #[serde(borrow)]
    file_path: Field<'a>,
    dir_path: Field<'a>,
    /// Earlier versions' names for those two.
    absolute_path: Field<'a>,
    directory: Field<'a>,
    path: Field<'a>,
    command: Field<'a>,
    name: Field<'a>,
}

impl Arguments<'_> {
    fn path(&self) -> Option<String> {
        let earlier = self.absolute_path.or(self.directory).or(self.path);
        self.file_path.or(self.dir_path).or(earlier).string()
    }
}

/// Records a call of `tool`, which its result will name by `id`.
fn add_call(id: &str, tool: &str, arguments: Field<'_>, recorder: &mut Recorder<'_>) {
    let arguments: Arguments = arguments.object();
    let action = action(tool, &arguments);
    // The path of a command is the folder in which it runs.
    let cwd = match action {
        CallAction::Shell { .. } => arguments.path(),
        _ => None,
    };
    recorder.add_call(NewCall { id, tool, action, cwd });
}

/// What a tool does with `arguments`.
fn action(tool: &str, arguments: &Arguments<'_>) -> CallAction {
    let path = arguments.path();
    match tool {
        "run_shell_command" => CallAction::Shell {
            command: arguments.command.text_or_empty().into_owned(),
        },
        "read_file" => CallAction::Read { path },
        "grep_search" | "search_file_content" => CallAction::Search {
            path,
            counts_only: false,
        },
        "write_file" | "replace" => CallAction::Write {
            paths: path.into_iter().collect(),
        },
        "activate_skill" => CallAction::Skill {
            name: arguments.name.text_or_empty().into_owned(),
        },
        "invoke_agent" | "delegate_to_agent" | "codebase_investigator" | "generalist" => {
            CallAction::Delegate { followed: false }
        }
        _ if HARMLESS_TOOLS.contains(&tool) => CallAction::Harmless { path },
        _ => CallAction::Other { path },
    }
}
