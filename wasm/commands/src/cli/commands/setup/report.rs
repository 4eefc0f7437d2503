//! What `setup` did to each file, and what is left for the user.

use agentkit_core::agents::AgentName;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::printable;
use serde::Serialize;

use crate::cli::paint::{Paint, Style};

#[derive(Serialize)]
pub struct SetupReport {
    pub agents: Vec<AgentName>,
    pub dry_run: bool,
    pub files: Vec<FileOutcome>,
    pub notes: Vec<&'static str>,
}

#[derive(Serialize)]
pub struct FileOutcome {
    pub path: AbsPath,
    pub what: &'static str,
    pub action: SetupAction,
    pub reason: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SetupAction {
    Installed,
    Removed,
    Unchanged,
    Kept,
    Failed,
}

impl SetupReport {
    pub fn is_success(&self) -> bool {
        self.files.iter().all(|outcome| outcome.action != SetupAction::Failed)
    }

    /// Paths in the `project` are given from there.
    pub fn text(&self, project: Option<&AbsPath>, paint: Paint) -> String {
        let mut text: String = self
            .files
            .iter()
            .filter_map(|outcome| self.line(outcome, project, paint))
            .collect();
        if text.is_empty() {
            let names: Vec<_> = self.agents.iter().map(|agent| agent.name()).collect();
            text = format!("Nothing to change for {}.\n", names.join(", "));
        }
        text.extend(
            self.notes
                .iter()
                .map(|note| format!("{} {note}\n", paint.apply(Style::Doubt, "note:"))),
        );
        text
    }

    fn line(&self, outcome: &FileOutcome, project: Option<&AbsPath>, paint: Paint) -> Option<String> {
        let FileOutcome {
            path,
            what,
            action,
            reason,
        } = outcome;
        let (tone, verb) = match (action, self.dry_run) {
            (SetupAction::Unchanged, _) => return None,
            (SetupAction::Installed, false) => (Style::Good, "installed"),
            (SetupAction::Installed, true) => (Style::Good, "would install"),
            (SetupAction::Removed, false) => (Style::Good, "removed"),
            (SetupAction::Removed, true) => (Style::Good, "would remove"),
            (SetupAction::Kept, _) => (Style::Doubt, "kept"),
            (SetupAction::Failed, _) => (Style::Bad, "left alone"),
        };
        let path = project.and_then(|project| path.below(project)).unwrap_or(path);
        let reason = reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        let verb = paint.apply(tone, format_args!("{verb:<0$}", if self.dry_run { 13 } else { 10 }));
        Some(format!("{verb}  {what:9}  {}\n", printable(&format!("{path}{reason}"))))
    }
}
