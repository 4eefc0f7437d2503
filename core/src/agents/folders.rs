//! Where agents keep their settings, their skills and their other files.

/// The folder whose `skills` several agents read.
const SHARED_FOLDER: &str = ".agents";

crate::words! {
    /// Whose settings an agent's file belongs to.
    pub enum InstallScope {
        /// The folder in which the agent is started.
        Project,
        /// Every project of one user.
        User,
    }
}

/// A function from the name of an environment variable to its value, if it is set.
pub type VariableLookup<'f, 'a> = &'f dyn Fn(&str) -> Option<&'a str>;

/// An agent's folder, as a path from a folder that is not the agent's to make or remove.
#[derive(Clone, Copy)]
pub struct AgentFolder<'a> {
    /// The project, the user's home, or the folder that a variable names.
    pub base: &'a str,
    pub relative_path: &'static str,
}

/// Where an agent keeps its settings.
pub struct SettingsFolder {
    /// The folder's path from the project.
    pub in_project: &'static str,
    /// The user's folder, as a path from their home.
    pub in_home: &'static str,
    /// The variable with which the user moves their folder elsewhere.
    pub override_variable: &'static str,
    /// The user's folder, as a path from the one which that variable names.
    pub in_override: &'static str,
}

impl SettingsFolder {
    /// The folder for that scope. `None` if no variable says where the user's is.
    pub fn locate<'a>(&self, scope: InstallScope, variable: VariableLookup<'_, 'a>) -> Option<AgentFolder<'a>> {
        let (base, relative_path) = match (scope, variable(self.override_variable)) {
            (InstallScope::Project, _) => (".", self.in_project),
            (InstallScope::User, Some(folder)) => (folder, self.in_override),
            (InstallScope::User, None) => (variable("HOME")?, self.in_home),
        };
        Some(AgentFolder { base, relative_path })
    }
}

/// A folder in which an agent keeps something else, such as a cache. Its fields are as in [`SettingsFolder`].
pub struct DataFolder {
    pub in_home: &'static str,
    pub override_variable: &'static str,
    pub in_override: &'static str,
}

impl DataFolder {
    /// The user's folder. `None` if no variable says where it is.
    pub(super) fn locate<'a>(&self, variable: VariableLookup<'_, 'a>) -> Option<AgentFolder<'a>> {
        let (base, relative_path) = match variable(self.override_variable) {
            Some(folder) => (folder, self.in_override),
            None => (variable("HOME")?, self.in_home),
        };
        Some(AgentFolder { base, relative_path })
    }
}

/// Where an agent looks for skills. One that reads the shared folder gets them only there, or it would see each twice.
#[derive(Clone, Copy)]
pub enum SkillsFolder {
    /// In its settings folder.
    Own,
    /// In `.agents`, in the project or in the user's home.
    Shared,
    /// In `.agents`, which moves with its settings folder.
    SharedBesideSettings,
}

impl SkillsFolder {
    /// The folder that holds the `skills` folder, for an agent with those `settings`.
    pub(super) fn locate_parent<'a>(
        self,
        settings: &SettingsFolder,
        scope: InstallScope,
        variable: VariableLookup<'_, 'a>,
    ) -> Option<AgentFolder<'a>> {
        let base = match (self, scope) {
            (Self::Own, _) => return settings.locate(scope, variable),
            (Self::Shared, InstallScope::Project) => ".",
            (Self::Shared, InstallScope::User) => variable("HOME")?,
            (Self::SharedBesideSettings, _) => settings.locate(scope, variable)?.base,
        };
        Some(AgentFolder {
            base,
            relative_path: SHARED_FOLDER,
        })
    }
}
