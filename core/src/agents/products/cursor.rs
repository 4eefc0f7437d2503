//! Cursor. It has a stop hook, but its transcript has no results by which an answer could be refuted.

use crate::agents::folders::{SettingsFolder, SkillsFolder};
use crate::agents::launch::Logins;
use crate::agents::sessions::{FolderLevel, FolderSource, SessionStore};
use crate::agents::spec::AgentSpec;

/// The description of Cursor.
pub static SPEC: AgentSpec = AgentSpec {
    name: "cursor",
    title: "Cursor",

    next_step: None,
    logins: Logins::Fixed(&[]),
    has_structured_output: false,
    needs_session_file: false,
    has_own_sandbox: false,
    error_pointer: None,

    settings_folder: SettingsFolder {
        in_project: ".cursor",
        in_home: ".cursor",
        override_variable: "CURSOR_CONFIG_DIR",
        in_override: ".",
    },
    data_folders: &[],
    skills_folder: SkillsFolder::Shared,
    stop_hook: None,
    setup_note: Some("Cursor gets the skills only: its transcript does not say how a call ended."),

    sessions: Some(SessionStore {
        folder: "projects",
        levels: &[
            FolderLevel::Project,
            FolderLevel::Named("agent-transcripts"),
            FolderLevel::Any,
        ],
        endings: &[".jsonl"],
        unnamed_folder: Some(FolderSource::ProjectLevel),
    }),
};
