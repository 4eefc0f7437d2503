//! pi. It is extended by modules of its own, and takes no command as a hook.

use crate::agents::folders::{SettingsFolder, SkillsFolder};
use crate::agents::launch::Logins;
use crate::agents::sessions::{FolderLevel, SessionStore};
use crate::agents::spec::AgentSpec;

/// The description of pi.
pub static SPEC: AgentSpec = AgentSpec {
    name: "pi",
    title: "pi",

    next_step: None,
    logins: Logins::Fixed(&[]),
    has_structured_output: false,
    needs_session_file: false,
    has_own_sandbox: false,
    error_pointer: None,

    settings_folder: SettingsFolder {
        in_project: ".pi",
        in_home: ".pi/agent",
        override_variable: "PI_CODING_AGENT_DIR",
        in_override: ".",
    },
    data_folders: &[],
    skills_folder: SkillsFolder::Shared,
    stop_hook: None,
    setup_note: Some("pi gets the skills only: it takes no command as a hook."),

    sessions: Some(SessionStore {
        folder: "sessions",
        levels: &[FolderLevel::Project],
        endings: &[".jsonl"],
        unnamed_folder: None,
    }),
};
