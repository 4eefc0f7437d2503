//! The description of an agent product: all that the rest of agentkit needs to know of it.

use super::folders::{AgentFolder, DataFolder, InstallScope, SettingsFolder, SkillsFolder, VariableLookup};
use super::launch::{LaunchRequest, LaunchStep, Logins};
use super::sessions::SessionStore;
use super::setup::StopHook;
use crate::base::error::Invalid;

/// One agent product: how it is started, how it is set up, and where it keeps its sessions.
pub struct AgentSpec {
    /// The name of its program, which is also what a user calls it in a flag or a setting.
    pub name: &'static str,
    /// Its name in prose, such as `Claude Code`.
    pub title: &'static str,

    /// The next step towards starting it so that it can only read. It is an error if it cannot be kept to that.
    /// `None` for a product that agentkit does not start.
    pub(super) next_step: Option<NextStep>,
    /// The variables that it logs in with. It gets none of the caller's others, but for the usual ones.
    pub(super) logins: Logins,
    /// Whether it hands in structured output through a tool, which takes any schema and leaves a call in the trace.
    pub has_structured_output: bool,
    /// Whether only the file that it keeps of a session, and not what it prints, can prove what it read.
    pub needs_session_file: bool,
    /// Whether it sets up a sandbox of the system's for its own commands, which not every engine lets it do.
    pub has_own_sandbox: bool,
    /// The JSON pointer of the message in its last event, if it says there why it failed, and not on stderr.
    pub(super) error_pointer: Option<&'static str>,

    pub settings_folder: SettingsFolder,
    /// The further folders that it cannot start without.
    pub(super) data_folders: &'static [DataFolder],
    pub skills_folder: SkillsFolder,
    /// How it takes a stop hook, if it can hand a transcript to one.
    pub stop_hook: Option<StopHook>,
    /// What its user needs to know once it is set up.
    pub setup_note: Option<&'static str>,

    /// Where it keeps its sessions, if it keeps them as traces.
    pub sessions: Option<SessionStore>,
}

/// A function from a request, and the answers to the earlier steps, to the next step.
pub(super) type NextStep = fn(&LaunchRequest<'_>, &[String]) -> Result<LaunchStep, Invalid>;

impl AgentSpec {
    /// The user's folders that it writes in, and makes when it first starts.
    pub fn own_folders<'a>(&self, variable: VariableLookup<'_, 'a>) -> Vec<AgentFolder<'a>> {
        let settings = self.settings_folder.locate(InstallScope::User, variable);
        let others = self.data_folders.iter().filter_map(|folder| folder.locate(variable));
        settings.into_iter().chain(others).collect()
    }

    /// The folder that holds its `skills` folder. `None` if no variable says where the user's is.
    pub fn skills_parent<'a>(&self, scope: InstallScope, variable: VariableLookup<'_, 'a>) -> Option<AgentFolder<'a>> {
        self.skills_folder.locate_parent(&self.settings_folder, scope, variable)
    }
}
