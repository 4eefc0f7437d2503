//! Applies the core's rules of isolation to this machine, and words their refusals.

use agentkit_core::base::path::AbsPath;
use agentkit_core::base::redact::Redactor;
use agentkit_core::base::usual_variables;
use agentkit_core::protocol::profile::Profile;
use agentkit_core::verify::checkout::isolation::{IsolationRules, leads_into};
use agentkit_core::verify::sandbox::Role;

use super::ResumeState;
use crate::failure::{Result, fail};
use crate::platform::system::System;
use crate::services::checks::CheckEnvironment;
use crate::services::sandbox;

/// The next step for a check that would use something of the user's own.
pub(super) const INSTALL_HINT: &str = "install what it needs in the checkout with --setup";

/// Keeps the commands that run in one tree away from the user's own worktrees.
pub struct CheckoutIsolation<'a> {
    pub(super) system: &'a System<'a>,
    state: &'a ResumeState,
    pub(super) rules: IsolationRules<'a>,
}

impl<'a> CheckoutIsolation<'a> {
    /// The isolation of `tree`, for a run with that state.
    pub fn new(system: &'a System<'a>, state: &'a ResumeState, tree: &'a AbsPath) -> Self {
        let rules = IsolationRules {
            files: system,
            worktrees: &state.worktrees,
            tree,
        };
        Self { system, state, rules }
    }

    /// The profile's variables, kept out of the user's tree, and the checks' sandbox. Logs lose the reviewer's secrets too.
    pub fn environment(&self, profile: &Profile) -> CheckEnvironment {
        let all = self.state.environment(self.system);
        let variables = self.rules.confined(profile.environment(&all));
        let secrets = self.state.variables_to_redact(self.system);
        let redactor = Redactor::for_environment(&secrets).with_passed(&variables);
        let settings = self.state.sandbox.as_ref();
        CheckEnvironment {
            variables,
            redactor,
            sandbox: settings.map(|settings| sandbox::around(self.system, settings, self.rules.tree, Role::Check)),
        }
    }

    /// Makes the sandbox's private folders, before the first command of a commit with these `paths`.
    pub fn furnish_sandbox(&self, profile: &Profile, paths: &[&str]) -> Result<()> {
        let environment = self.environment(profile);
        match &environment.sandbox {
            Some(sandbox) => sandbox::furnish(self.system, sandbox, &environment.variables, paths),
            None => Ok(()),
        }
    }

    /// The program that `name` starts in the checkout, if any.
    pub fn find_program(&self, name: &str, environment: &CheckEnvironment) -> Option<AbsPath> {
        self.system.find_program(name, environment.path(), self.rules.tree)
    }

    /// Refuses a program in the user's tree.
    pub fn admit_program(&self, executable: &AbsPath) -> Result<()> {
        if self.rules.is_in_users_tree(executable) {
            fail!(
                InvalidInput,
                "{executable} lies in your own tree, so it would not test the commit",
                hint = "{INSTALL_HINT}"
            );
        }
        Ok(())
    }

    /// Refuses a check that is pointed at the user's tree.
    pub fn admit_arguments(&self, argv: &[String]) -> Result<()> {
        if let Some(path) = self.rules.argument_in_users_tree(argv) {
            fail!(
                InvalidInput,
                "a check names {path} in your own tree, so it would not test the commit",
                hint = "give the path from the top of the repository"
            );
        }
        Ok(())
    }

    /// Refuses a commit with these files if Node would lend it packages from the home folder.
    pub fn admit_home(&self, paths: &[&str], environment: &CheckEnvironment) -> Result<()> {
        let Some((_, home)) = environment.variables.iter().find(|(name, _)| name == "HOME") else {
            return Ok(());
        };
        if let Some(folder) = self.rules.node_fallback_in(home, paths) {
            fail!(
                InvalidInput,
                "Node takes from {folder} any package that the commit fails to declare",
                hint = "move that folder away, or give --env HOME=DIR with another home"
            );
        }
        Ok(())
    }
}

/// The names of the caller's variables that commands get without being told to.
pub fn usual_variables<'s>(system: &'s System<'_>, worktrees: &[AbsPath]) -> Vec<&'s str> {
    usual_variables::usual_in(system.environment(), &|path| leads_into(system, worktrees, path))
}
