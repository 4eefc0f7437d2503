//! Where each agent keeps its files.

use crate::agents::AgentName;

crate::words! {
    pub enum InstallScope {
        /// The folder in which the agent is started.
        Project,
        /// Every project of one user.
        User,
    }
}

/// A folder, as the way down to it from one that is not the agent's to make or remove.
pub struct AgentFolder<'a> {
    pub base: &'a str,
    pub way: &'static str,
}

type Variables<'f, 'a> = &'f dyn Fn(&str) -> Option<&'a str>;

impl AgentName {
    pub const ALL: [Self; 5] = [Self::Claude, Self::Codebuddy, Self::Codex, Self::Gemini, Self::Opencode];

    /// Also the name of its program.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codebuddy => "codebuddy",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Opencode => "opencode",
        }
    }

    /// The folder of its settings. `None` if no variable says where the user's is.
    pub fn folder<'a>(self, scope: InstallScope, variable: Variables<'_, 'a>) -> Option<AgentFolder<'a>> {
        let (in_project, in_home, (mover, in_moved)) = match self {
            Self::Claude => (".claude", ".claude", ("CLAUDE_CONFIG_DIR", ".")),
            Self::Codebuddy => (".codebuddy", ".codebuddy", ("CODEBUDDY_CONFIG_DIR", ".")),
            Self::Codex => (".codex", ".codex", ("CODEX_HOME", ".")),
            Self::Gemini => (".gemini", ".gemini", ("GEMINI_CLI_HOME", ".gemini")),
            Self::Opencode => (".opencode", ".config/opencode", ("XDG_CONFIG_HOME", "opencode")),
        };
        match (scope, variable(mover)) {
            (InstallScope::Project, _) => Some(AgentFolder {
                base: ".",
                way: in_project,
            }),
            (InstallScope::User, Some(base)) => Some(AgentFolder { base, way: in_moved }),
            (InstallScope::User, None) => Some(AgentFolder {
                base: variable("HOME")?,
                way: in_home,
            }),
        }
    }

    /// The folder that holds its `skills` folder. Three agents share one, as each would otherwise see a skill twice.
    pub fn skills_parent<'a>(self, scope: InstallScope, variable: Variables<'_, 'a>) -> Option<AgentFolder<'a>> {
        let base = match (self, scope) {
            (Self::Claude | Self::Codebuddy, _) => return self.folder(scope, variable),
            (Self::Codex | Self::Opencode, InstallScope::User) => variable("HOME")?,
            _ => self.folder(scope, variable)?.base,
        };
        Some(AgentFolder { base, way: ".agents" })
    }
}
