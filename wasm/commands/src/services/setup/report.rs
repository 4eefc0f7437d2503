//! What a set-up did to each file, and what is left for the user.

use agentkit_core::agents::AgentName;
use agentkit_core::base::path::AbsPath;
use serde::Serialize;

/// The result of a set-up, which is also its JSON output.
#[derive(Serialize)]
pub struct SetupReport {
    pub agents: Vec<AgentName>,
    pub dry_run: bool,
    pub files: Vec<FileOutcome>,
    /// What is left for the user to do or to know.
    pub notes: Vec<&'static str>,
}

impl SetupReport {
    /// Whether no file failed. One that the user has changed, and that was kept, is no failure.
    pub fn is_success(&self) -> bool {
        self.files.iter().all(|outcome| outcome.action != SetupAction::Failed)
    }
}

/// What became of one file.
#[derive(Serialize)]
pub struct FileOutcome {
    pub path: AbsPath,
    /// What the file holds: `stop hook` or `skill`.
    pub what: &'static str,
    pub action: SetupAction,
    /// Why it was kept, or why it failed.
    pub reason: Option<String>,
}

/// What was done to a file, or in a dry run would be.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SetupAction {
    Installed,
    Removed,
    /// Nothing, since it was as it should be.
    Unchanged,
    /// Nothing, since the user has changed our part of it.
    Kept,
    /// It could not be read or changed.
    Failed,
}
