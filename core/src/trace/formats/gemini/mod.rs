//! What Gemini CLI's stream and its session share: the tools.

mod session;
mod stream;
mod user_shell;

use serde::Deserialize;
pub use session::Session;
pub use stream::Stream;

use crate::trace::Action;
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
                Action::Shell {
                    command: command.word().into(),
                },
                path,
            );
        }
        "read_file" => Action::Read { path },
        "grep_search" | "search_file_content" => Action::Search {
            path,
            counts_only: false,
        },
        "write_file" | "replace" => Action::Write {
            paths: path.into_iter().collect(),
        },
        "activate_skill" => Action::Skill {
            name: name.word().into_owned(),
        },
        "invoke_agent" => Action::Delegate { followed: false },
        _ if HARMLESS.contains(&tool) => Action::Harmless { path },
        _ => Action::Other { path },
    };
    recorder.call(id, tool, action, None)
}
