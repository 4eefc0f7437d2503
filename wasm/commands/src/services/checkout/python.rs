//! Python imports whatever is installed, wherever the check runs. That must not be another copy of the project.

use agentkit_core::base::path::{AbsPath, below};
use agentkit_core::protocol::check::{Install, installed_from};
use agentkit_core::verify::checkout::python::{self, ImportTarget, Module, PipInstall};

use super::isolation::{CheckoutIsolation, HINT};
use crate::failure::{Result, fail};
use crate::platform::host::{Program, STDOUT};
use crate::platform::system::LaunchPurpose;
use crate::services::checks::CheckEnvironment;

const OWN_ENVIRONMENT: &str =
    "--setup 'python3 -m venv .venv' --setup '.venv/bin/pip install -e . pytest' --check .venv/bin/pytest";

const TIMEOUT_MS: u64 = 30_000;

const PRINT_THE_PATH: &str = "import sys; print('\\n'.join(sys.path))";

/// Prints where each name on stdin would be imported from, but for the standard library. It imports none of them.
const FIND_MODULES: &str = "
import sys
if sys.path and not sys.path[0]:
    del sys.path[0]
import importlib.machinery, importlib.util, os
if sys.argv[1] == 'from-here':
    sys.path.insert(0, os.getcwd())
standard = os.path.dirname(os.__file__)
for name in sys.stdin.read().splitlines():
    try:
        parts = name.split('.')
        spec = importlib.util.find_spec(parts[0])
        for part in parts[1:]:
            spec = importlib.machinery.PathFinder.find_spec(part, list(spec.submodule_search_locations))
        place = os.path.dirname(spec.origin) if spec.submodule_search_locations else spec.origin
        if 'site-packages' in place or not place.startswith(standard + os.sep):
            print(name + '\t' + place)
    except Exception:
        pass
";

/// Unless this is true, pip installs into whichever Python it belongs to.
const REQUIRE_VIRTUALENV: &str = "PIP_REQUIRE_VIRTUALENV";

impl CheckoutIsolation<'_> {
    /// Refuses a check whose Python would import the user's tree, or another copy of the commit that has these files.
    pub async fn admit_python(
        &self,
        executable: &AbsPath,
        argv: &[String],
        paths: &[&str],
        surroundings: &CheckEnvironment,
    ) -> Result<()> {
        let borrowed = self.tool_borrowed_by_uv(argv, surroundings);
        let executable = borrowed.as_ref().unwrap_or(executable);
        let Some(python) = self.interpreter(executable, surroundings) else {
            return Ok(());
        };
        let import_path = self
            .ask(&python, &[PRINT_THE_PATH], String::new(), surroundings)
            .await?;
        for folder in import_path.lines().filter_map(|line| line.parse().ok()) {
            let is_editable_here = |install: &Install| install.is_editable && self.is_the_users(&install.source);
            let culprit = if self.is_the_users(&folder) {
                Some(folder)
            } else {
                self.install(&folder, is_editable_here)
            };
            if let Some(culprit) = culprit {
                fail!(
                    InvalidInput,
                    "{executable} can use {python}, which imports your own tree (an editable install: {culprit}), \
                     {HINT}, as in {OWN_ENVIRONMENT}"
                );
            }
        }

        let modules = python::modules(paths);
        if modules.is_empty() || python::is_self_sufficient(executable) || !python::may_start_python(argv) {
            return Ok(());
        }
        let start = if python::imports_from_here(argv) {
            "from-here"
        } else {
            "installed"
        };
        let names = modules.keys().flat_map(|name| [name, "\n"]).collect();
        for line in self
            .ask(&python, &[FIND_MODULES, start], names, surroundings)
            .await?
            .lines()
        {
            let Some((name, place)) = line.split_once('\t') else {
                continue;
            };
            let (Some(module), Ok(place)) = (modules.get(name), place.parse()) else {
                continue;
            };
            if self.is_another_copy(name, module, &place) {
                fail!(
                    InvalidInput,
                    "{executable} can use {python}, which imports `{name}` from another copy ({place}), {HINT}, as in \
                     {OWN_ENVIRONMENT}"
                );
            }
        }
        Ok(())
    }

    /// Keeps a set-up command from installing into a Python of the user's, unless they have passed pip's own switch.
    pub fn confine_pip(&self, program: &mut Program, argv: &[String]) -> Result<()> {
        if program.env.iter().any(|(name, _)| name == REQUIRE_VIRTUALENV) {
            return Ok(());
        }
        let path = &program.path;
        match PipInstall::of(argv) {
            Some(PipInstall::Elsewhere) => {}
            // The variable would not stop this in an environment that the user has activated.
            Some(PipInstall::InPlace) if below(path, self.tree).is_none() => {
                fail!(CheckRuntimeFailure, "the set-up installs with {path}. {}", pip_advice());
            }
            // An environment in the checkout may be conda's, which pip does not count as a virtual one.
            Some(PipInstall::InPlace) => {}
            None => program.env.push((REQUIRE_VIRTUALENV.into(), "true".into())),
        }
        Ok(())
    }

    /// The tool that `uv run` would take from outside the project, with the Python that it belongs to.
    fn tool_borrowed_by_uv(&self, argv: &[String], surroundings: &CheckEnvironment) -> Option<AbsPath> {
        let tool = python::tool_run_by_uv(argv)?;
        let manifest = self.system.read(&self.tree.join("pyproject.toml")).unwrap_or_default();
        let is_the_projects =
            python::provides_tool(&manifest, tool) || self.system.exists(&self.tree.join(".venv/bin").join(tool));
        if is_the_projects {
            None
        } else {
            self.find(tool, surroundings)
        }
    }

    fn is_another_copy(&self, name: &str, module: &Module<'_>, place: &AbsPath) -> bool {
        let found = ImportTarget {
            name,
            place: &self.system.real_path_so_far(place),
            tree: self.tree,
            read: &|path| self.system.read(path).ok(),
        };
        let site = name.split('.').fold(place.clone(), |below, _| below.join(".."));
        let is_from_the_commit = |install: &Install| !install.is_editable && install.source.below(self.tree).is_some();
        found.stands_in_for(module) && self.install(&site, is_from_the_commit).is_none()
    }

    /// A tool such as `make` or `sh` can start whichever Python is on the `PATH`.
    fn interpreter(&self, executable: &AbsPath, surroundings: &CheckEnvironment) -> Option<AbsPath> {
        if executable.name().starts_with("python") {
            return Some(executable.clone());
        }
        let spellings = [executable.clone(), self.system.real_path_so_far(executable)];
        if let Some(path) = spellings
            .iter()
            .find(|path| self.system.is_file(&path.join("../../pyvenv.cfg")))
        {
            return Some(path.join("../python"));
        }
        let beside = executable.join("../python3");
        if executable.name().starts_with("py") && self.system.is_file(&beside) {
            return Some(beside);
        }
        ["python3", "python"]
            .into_iter()
            .find_map(|name| self.find(name, surroundings))
    }

    /// What a script prints. Only Python itself knows what it imports, behind a version manager's shim or with a user's
    /// own site. One that does not start imports nothing.
    async fn ask(
        &self,
        python: &AbsPath,
        script: &[&str],
        input: String,
        surroundings: &CheckEnvironment,
    ) -> Result<String> {
        let program = Program {
            path: python.to_string(),
            args: ["-B", "-c"]
                .iter()
                .chain(script)
                .map(|word| (*word).to_owned())
                .collect(),
            cwd: self.tree.to_string(),
            env: surroundings.variables.clone(),
            stdin: input.into(),
            ..Program::default()
        };
        let mut printed = Vec::new();
        let mut keep = |stream, bytes: &[u8]| {
            if stream == STDOUT {
                printed.extend_from_slice(bytes);
            }
        };
        if let Ok(child) = self.system.launch(LaunchPurpose::PythonProbe, &program) {
            child.finish(TIMEOUT_MS, &mut keep).await?;
        }
        Ok(String::from_utf8_lossy(&printed).into_owned())
    }

    /// The record (PEP 610) of such an install in `folder`.
    fn install(&self, folder: &AbsPath, is_wanted: impl Fn(&Install) -> bool) -> Option<AbsPath> {
        let packages = self
            .system
            .list(folder)
            .ok()?
            .into_iter()
            .filter(|name| name.ends_with(".dist-info"));
        packages
            .map(|name| folder.join(&name).join("direct_url.json"))
            .find(|record| {
                let install = self.system.read(record).ok().and_then(|bytes| installed_from(&bytes));
                install.is_some_and(|install| is_wanted(&install))
            })
    }
}

/// The next step after pip was kept from installing.
pub fn pip_advice() -> String {
    format!(
        "That would change your own Python environment. Make one in the checkout, as in {OWN_ENVIRONMENT}, or on a \
         throwaway machine give --env {REQUIRE_VIRTUALENV}=0"
    )
}
