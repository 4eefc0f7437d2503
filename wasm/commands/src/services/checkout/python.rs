//! Python imports whatever is installed, wherever the check runs. That must not be another copy of the project.

use agentkit_core::base::path::AbsPath;
use agentkit_core::verify::checkout::python::{self, PipGuard, REQUIRE_VIRTUALENV};
use serde::{Deserialize, Serialize};

use super::isolation::{CheckoutIsolation, INSTALL_HINT};
use crate::failure::{Result, fail};
use crate::platform::host::{Program, STDOUT};
use crate::platform::system::System;
use crate::services::checks::CheckEnvironment;

/// The flags that give a checkout a Python environment of its own.
const OWN_ENVIRONMENT: &str =
    "--setup 'python3 -m venv .venv' --setup '.venv/bin/pip install -e . pytest' --check .venv/bin/pytest";

const PROBE_TIMEOUT_MS: u64 = 30_000;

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

/// Where the Python of a check is installed.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum PythonSource {
    /// In the checkout, so that only the set-up decides what it imports.
    Checkout,
    /// Anywhere else, where the user may install more at any time.
    Machine,
}

impl CheckoutIsolation<'_> {
    /// Refuses a check whose Python would import the user's tree, or another copy of the commit that has these files.
    pub async fn admit_python(
        &self,
        executable: &AbsPath,
        argv: &[String],
        paths: &[&str],
        environment: &CheckEnvironment,
    ) -> Result<PythonSource> {
        let find = |name: &str| self.find_program(name, environment);
        let borrowed = self.rules.tool_borrowed_by_uv(argv).and_then(find);
        let executable = borrowed.as_ref().unwrap_or(executable);
        let own_python = self.rules.python_of_the_checkout(argv);
        let Some(python) = own_python.or_else(|| self.rules.python_for(executable, &find)) else {
            return Ok(PythonSource::Machine);
        };
        let probe = PythonProbe {
            system: self.system,
            python: &python,
            tree: self.rules.tree,
            environment,
        };

        if let Some(import) = self.foreign_import(&probe, executable, argv, paths).await? {
            fail!(
                InvalidInput,
                "{executable} can use {python}, which imports {import}, so it would not test the commit",
                hint = "{INSTALL_HINT}, as in {OWN_ENVIRONMENT}"
            );
        }
        Ok(if self.is_closed_environment(&python) {
            PythonSource::Checkout
        } else {
            PythonSource::Machine
        })
    }

    /// Whether `python` is that of a virtual environment in the tree which sees none of the machine's packages.
    fn is_closed_environment(&self, python: &AbsPath) -> bool {
        let settings = self.system.read_start(&python.join("../../pyvenv.cfg"));
        let is_closed = String::from_utf8_lossy(&settings).contains("include-system-site-packages = false");
        is_closed && python.below(self.rules.tree).is_some()
    }

    /// Keeps a set-up command from installing into a Python of the user's, unless they have passed pip's own switch.
    pub fn confine_pip(&self, program: &mut Program, argv: &[String]) -> Result<()> {
        let path = &program.path;
        match PipGuard::for_command(path, argv, &program.env, self.rules.tree) {
            PipGuard::Allow => {}
            PipGuard::RequireVirtualenv => program.env.push((REQUIRE_VIRTUALENV.into(), "true".into())),
            PipGuard::Refuse => fail!(CheckRuntimeFailure, "the set-up installs with {path}. {}", pip_advice()),
        }
        Ok(())
    }

    /// What the probed Python would import in place of the commit, in a few words.
    async fn foreign_import(
        &self,
        probe: &PythonProbe<'_>,
        executable: &AbsPath,
        argv: &[String],
        paths: &[&str],
    ) -> Result<Option<String>> {
        let import_path = probe.run(&[PRINT_THE_PATH], String::new()).await?;
        if let Some(culprit) = self.rules.import_of_users_tree(&import_path) {
            return Ok(Some(format!("your own tree (an editable install: {culprit})")));
        }

        let modules = python::modules(paths);
        if modules.is_empty() || !python::uses_surrounding_python(executable, argv) {
            return Ok(None);
        }
        let start = if python::imports_from_here(argv) {
            "from-here"
        } else {
            "installed"
        };
        let names = modules.keys().flat_map(|name| [name, "\n"]).collect();
        let places = probe.run(&[FIND_MODULES, start], names).await?;

        for (name, place) in places.lines().filter_map(|line| line.split_once('\t')) {
            if let Some(module) = modules.get(name)
                && let Ok(place) = place.parse::<AbsPath>()
                && self.rules.is_another_copy(name, module, &place)
            {
                return Ok(Some(format!("`{name}` from another copy ({place})")));
            }
        }
        Ok(None)
    }
}

/// A Python that is asked what it imports. Only it knows, behind a version manager's shim or with a user's own site.
struct PythonProbe<'a> {
    system: &'a System<'a>,
    python: &'a AbsPath,
    tree: &'a AbsPath,
    environment: &'a CheckEnvironment,
}

impl PythonProbe<'_> {
    /// What a script with its arguments prints. A Python that does not start prints nothing, and so imports nothing.
    async fn run(&self, script: &[&str], input: String) -> Result<String> {
        let words = ["-B", "-c"].iter().chain(script);
        let program = Program {
            path: self.python.to_string(),
            args: words.map(|word| (*word).to_owned()).collect(),
            cwd: self.tree.to_string(),
            env: self.environment.variables.clone(),
            stdin: input.into(),
            ..Program::default()
        };
        let Ok(child) = self.system.launch(&program, self.environment.sandbox.as_ref()) else {
            return Ok(String::new());
        };

        let mut printed = Vec::new();
        let mut keep_stdout = |stream, bytes: &[u8]| {
            if stream == STDOUT {
                printed.extend_from_slice(bytes);
            }
        };
        child.finish(PROBE_TIMEOUT_MS, &mut keep_stdout).await?;
        Ok(String::from_utf8_lossy(&printed).into_owned())
    }
}

/// The next step after pip was kept from installing.
pub fn pip_advice() -> String {
    format!(
        "That would change your own Python environment. Make one in the checkout, as in {OWN_ENVIRONMENT}, or on a \
         throwaway machine give --env {REQUIRE_VIRTUALENV}=0"
    )
}
