//! Checks must test the commit, so nothing that they run or import may come from the user's own tree.

use std::collections::BTreeMap;

use agentkit_core::check::{absolute_paths, editable_source};
use agentkit_core::path::AbsPath;
use agentkit_core::profile::Profile;
use agentkit_core::redact::Redactor;
use agentkit_core::require;

use super::Memo;
use crate::checks::Surroundings;
use crate::failure::{Result, fail};
use crate::host::Program;
use crate::system::System;

const HINT: &str = "so it would not test the commit; install what it needs in the checkout with --setup";
const OWN_ENVIRONMENT: &str =
    "--setup 'python3 -m venv .venv' --setup '.venv/bin/pip install -e . pytest' --check .venv/bin/pytest";
const PYTHON_TIMEOUT_MS: u64 = 30_000;

pub struct Isolation<'a> {
    pub system: &'a System<'a>,
    pub memo: &'a Memo,
    pub tree: &'a AbsPath,
}

/// The caller's variables, with those that were given a value in their place.
pub fn environment(system: &System<'_>, given: &[(String, String)]) -> Vec<(String, String)> {
    let all = system.environment().iter().chain(given).cloned();
    all.collect::<BTreeMap<_, _>>().into_iter().collect()
}

impl Isolation<'_> {
    /// The profile's variables, with no `PATH` entry in the user's tree. Logs lose the reviewer's secrets too.
    pub fn surroundings(&self, profile: &Profile) -> Surroundings {
        let all = environment(self.system, &self.memo.variables);
        let mut variables = profile.environment(&all);
        for (_, path) in variables.iter_mut().filter(|(name, _)| name == "PATH") {
            let outside: Vec<_> = path.split(':').filter(|entry| !self.is_the_users(&self.tree.join(entry))).collect();
            *path = outside.join(":");
        }
        Surroundings { redactor: Redactor::for_environment(&all).with_passed(&variables), variables }
    }

    /// What `name` starts in the checkout, if anything.
    pub fn find(&self, name: &str, surroundings: &Surroundings) -> Option<AbsPath> {
        self.system.find_program(name, surroundings.path(), self.tree)
    }

    pub fn admit(&self, executable: &AbsPath) -> Result<()> {
        require!(!self.is_the_users(executable), "{executable} lies in your own tree, {HINT}");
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

    /// Refuses an executable whose Python would import the user's tree.
    pub async fn admit_python(&self, executable: &AbsPath, surroundings: &Surroundings) -> Result<()> {
        for python in self.interpreters(executable, surroundings) {
            for folder in self.import_path(&python, surroundings).await? {
                let culprit = if self.is_the_users(&folder) { Some(folder) } else { self.editable_install(&folder) };
                if let Some(culprit) = culprit {
                    fail!(
                        InvalidInput,
                        "{executable} can use {python}, which imports your own tree (an editable install: {culprit}), \
                         {HINT}, as in {OWN_ENVIRONMENT}"
                    );
                }
            }
        }
        Ok(())
    }

    /// Whether the path, or a link on the way to it, lies in any worktree of the user's repository.
    fn is_the_users(&self, path: &AbsPath) -> bool {
        let steps = std::iter::successors(Some(path.clone()), AbsPath::parent);
        let mut real_steps = steps.map(|step| self.system.real_path_so_far(&step));
        real_steps.any(|step| self.memo.worktrees.iter().any(|worktree| step.below(worktree).is_some()))
    }

    /// A tool such as `make` or `sh` can start whichever Python is on the `PATH`.
    fn interpreters(&self, executable: &AbsPath, surroundings: &Surroundings) -> Vec<AbsPath> {
        if executable.name().starts_with("python") {
            return vec![executable.clone()];
        }
        let in_an_environment = [executable.clone(), self.system.real_path_so_far(executable)]
            .into_iter()
            .find(|path| self.system.is_file(&path.join("../../pyvenv.cfg")));
        match in_an_environment {
            Some(path) => vec![path.join("../python")],
            None => {
                let beside = Some(executable.join("../python3")).filter(|_| executable.name().starts_with("py"));
                let on_path = ["python3", "python"].into_iter().find_map(|name| self.find(name, surroundings));
                beside.filter(|python| self.system.is_file(python)).or(on_path).into_iter().collect()
            }
        }
    }

    /// Only Python itself knows this, behind a version manager's shim or with a user's own site. One that does not start
    /// imports nothing.
    async fn import_path(&self, python: &AbsPath, surroundings: &Surroundings) -> Result<Vec<AbsPath>> {
        let program = Program {
            path: python.to_string(),
            args: ["-B", "-c", "import sys; print('\\n'.join(sys.path))"].map(str::to_owned).into(),
            cwd: self.tree.to_string(),
            env: surroundings.variables.clone(),
            ..Program::default()
        };
        let mut printed = Vec::new();
        if let Ok(child) = self.system.spawn(&program) {
            child.finish(PYTHON_TIMEOUT_MS, &mut |_, bytes| printed.extend_from_slice(bytes)).await?;
        }
        Ok(String::from_utf8_lossy(&printed).lines().filter_map(|line| line.parse().ok()).collect())
    }

    /// The record (PEP 610) of a package in `folder` that is imported from the user's tree by a hook, not by a path.
    fn editable_install(&self, folder: &AbsPath) -> Option<AbsPath> {
        let packages = self.system.list(folder).ok()?.into_iter().filter(|name| name.ends_with(".dist-info"));
        packages.map(|name| folder.join(&name).join("direct_url.json")).find(|record| {
            let source = self.system.read(record).ok().and_then(|bytes| editable_source(&bytes));
            source.is_some_and(|source| self.is_the_users(&source))
        })
    }
}
