//! Checks must test the commit, so nothing that they run or import may come from the user's own tree.

use std::collections::BTreeMap;

use agentkit_core::base::path::AbsPath;
use agentkit_core::base::redact::Redactor;
use agentkit_core::base::usual_variables;
use agentkit_core::protocol::check::absolute_paths;
use agentkit_core::protocol::profile::Profile;
use agentkit_core::require;
use agentkit_core::verify::checkout::place::{Ecosystem, NODE_FALLBACKS, is_node_package};

use super::ResumeState;
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::checks::CheckEnvironment;

pub(super) const HINT: &str = "so it would not test the commit; install what it needs in the checkout with --setup";

pub struct CheckoutIsolation<'a> {
    pub system: &'a System<'a>,
    pub memo: &'a ResumeState,
    pub tree: &'a AbsPath,
}

/// The caller's variables, with those that were given a value in their place.
pub fn environment(system: &System<'_>, given: &[(String, String)]) -> Vec<(String, String)> {
    let all = system.environment().iter().chain(given).cloned();
    all.collect::<BTreeMap<_, _>>().into_iter().collect()
}

/// The names of the caller's variables that commands get without being told to.
pub fn usual_variables<'s>(system: &'s System<'_>, worktrees: &[AbsPath]) -> Vec<&'s str> {
    usual_variables::usual_in(system.environment(), &|path| leads_into(system, worktrees, path))
}

impl CheckoutIsolation<'_> {
    /// The profile's variables, with no `PATH` entry in the user's tree. Logs lose the reviewer's secrets too.
    pub fn surroundings(&self, profile: &Profile) -> CheckEnvironment {
        let all = environment(self.system, &self.memo.variables);
        let mut variables = profile.environment(&all);
        // What commands wrote there would land in the user's tree.
        variables.retain(|(name, value)| name != "TMPDIR" || !self.is_the_users(&self.tree.join(value)));
        for (_, path) in variables.iter_mut().filter(|(name, _)| name == "PATH") {
            let outside: Vec<_> = path
                .split(':')
                .filter(|entry| !self.is_the_users(&self.tree.join(entry)))
                .collect();
            *path = outside.join(":");
        }
        CheckEnvironment {
            redactor: Redactor::for_environment(&all).with_passed(&variables),
            variables,
        }
    }

    /// What `name` starts in the checkout, if anything.
    pub fn find(&self, name: &str, surroundings: &CheckEnvironment) -> Option<AbsPath> {
        self.system.find_program(name, surroundings.path(), self.tree)
    }

    pub fn admit(&self, executable: &AbsPath) -> Result<()> {
        require!(
            !self.is_the_users(executable),
            "{executable} lies in your own tree, {HINT}"
        );
        Ok(())
    }

    /// Refuses a check that is pointed at the user's tree, as by `pytest $PWD/tests` or `sh -c "cd $PWD; make"`.
    pub fn admit_arguments(&self, argv: &[String]) -> Result<()> {
        for path in absolute_paths(argv) {
            require!(
                !self.is_the_users(&path),
                "a check names {path} in your own tree, so it would not test the commit; give the path from the top of \
                 the repository"
            );
        }
        Ok(())
    }

    /// Refuses a commit with JavaScript among its files if Node would lend it packages from the home folder.
    pub fn admit_home(&self, paths: &[&str], surroundings: &CheckEnvironment) -> Result<()> {
        let Some((_, home)) = surroundings.variables.iter().find(|(name, _)| name == "HOME") else {
            return Ok(());
        };
        for folder in NODE_FALLBACKS.iter().map(|name| self.tree.join(home).join(name)) {
            let lends = self
                .system
                .list(&folder)
                .unwrap_or_default()
                .iter()
                .any(|name| is_node_package(name));
            require!(
                !(lends && Ecosystem::JavaScript.is_used_by(paths)),
                "Node takes from {folder} any package that the commit fails to declare; move that folder away, or give \
                 --env HOME=DIR with another home"
            );
        }
        Ok(())
    }

    pub(super) fn is_the_users(&self, path: &AbsPath) -> bool {
        leads_into(self.system, &self.memo.worktrees, path)
    }
}

/// Whether the path, or a link on the way to it, lies in one of the worktrees.
fn leads_into(system: &System<'_>, worktrees: &[AbsPath], path: &AbsPath) -> bool {
    let steps = std::iter::successors(Some(path.clone()), AbsPath::parent);
    let mut real_steps = steps.map(|step| system.real_path_so_far(&step));
    real_steps.any(|step| worktrees.iter().any(|worktree| step.below(worktree).is_some()))
}
