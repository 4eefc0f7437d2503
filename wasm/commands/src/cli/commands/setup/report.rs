//! What `setup` did to each file, and what is left for the user.

use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::printable;
use agentkit_core::verify::config::AgentName;
use serde::Serialize;

use crate::cli::paint::{Paint, Tone};

#[derive(Serialize)]
pub struct Report {
    pub agents: Vec<AgentName>,
    pub dry_run: bool,
    pub files: Vec<Outcome>,
    pub notes: Vec<&'static str>,
}

#[derive(Serialize)]
pub struct Outcome {
    pub path: AbsPath,
    pub what: &'static str,
    pub action: Action,
    pub reason: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Installed,
    Removed,
    Unchanged,
    Kept,
    Failed,
}

impl Report {
    pub fn is_success(&self) -> bool {
        self.files.iter().all(|outcome| outcome.action != Action::Failed)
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
                .map(|note| format!("{} {note}\n", paint.apply(Tone::Doubt, "note:"))),
        );
        text
    }

    fn line(&self, outcome: &Outcome, project: Option<&AbsPath>, paint: Paint) -> Option<String> {
        let Outcome {
            path,
            what,
            action,
            reason,
        } = outcome;
        let (tone, verb) = match (action, self.dry_run) {
            (Action::Unchanged, _) => return None,
            (Action::Installed, false) => (Tone::Good, "installed"),
            (Action::Installed, true) => (Tone::Good, "would install"),
            (Action::Removed, false) => (Tone::Good, "removed"),
            (Action::Removed, true) => (Tone::Good, "would remove"),
            (Action::Kept, _) => (Tone::Doubt, "kept"),
            (Action::Failed, _) => (Tone::Bad, "left alone"),
        };
        let path = project.and_then(|project| path.below(project)).unwrap_or(path);
        let reason = reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        let verb = paint.apply(tone, format_args!("{verb:<0$}", if self.dry_run { 13 } else { 10 }));
        Some(format!("{verb}  {what:9}  {}\n", printable(&format!("{path}{reason}"))))
    }
}
