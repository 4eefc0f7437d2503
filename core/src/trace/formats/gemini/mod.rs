//! What Gemini CLI's stream and its session share: the tools.

mod session;
mod stream;
mod user_shell;

use serde::Deserialize;
pub use session::GeminiSession;
pub use stream::GeminiStream;

use crate::trace::CallAction;
use crate::trace::event::Field;
use crate::trace::recorder::Recorder;

const REFUSALS: [&str; 5] = [
    "denied by policy",
    "policy_violation",
    "tool_not_registered",
    "not found. did you mean one of",
    "user denied",
];

const HARMLESS: [&str; 10] = [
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
];

fn call(id: &str, tool: &str, arguments: Field<'_>, recorder: &mut Recorder<'_>) -> usize {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Arguments<'a> {
        #[serde(borrow)]
        file_path: Field<'a>,
        dir_path: Field<'a>,
        command: Field<'a>,
        name: Field<'a>,
    }

    let Arguments {
        file_path,
        dir_path,
        command,
        name,
    } = arguments.object();
    let path = file_path.string().or_else(|| dir_path.string());
    let action = match tool {
        "run_shell_command" => {
            return recorder.call(
                id,
                tool,
                CallAction::Shell {
                    command: command.word().into(),
                },
                path,
            );
        }
        "read_file" => CallAction::Read { path },
        "grep_search" | "search_file_content" => CallAction::Search {
            path,
            counts_only: false,
        },
        "write_file" | "replace" => CallAction::Write {
            paths: path.into_iter().collect(),
        },
        "activate_skill" => CallAction::Skill {
            name: name.word().into_owned(),
        },
        "invoke_agent" => CallAction::Delegate { followed: false },
        _ if HARMLESS.contains(&tool) => CallAction::Harmless { path },
        _ => CallAction::Other { path },
    };
    recorder.call(id, tool, action, None)
}
