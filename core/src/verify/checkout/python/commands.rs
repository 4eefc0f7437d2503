//! What a command line shows of the Python, uv or pip that it starts.

use crate::base::json;
use crate::base::path::{AbsPath, below, file_name};
use crate::shell::{Script, ShellStep};
use crate::verify::checkout::packages::{package_key, python_dependencies};

/// Unless this variable is true, pip installs into whichever Python it belongs to.
pub const REQUIRE_VIRTUALENV: &str = "PIP_REQUIRE_VIRTUALENV";

/// Programs that make the project's environment themselves, or need none, whichever Python is on `PATH`.
const SELF_SUFFICIENT: &[&str] = &[
    "cargo", "go", "hatch", "nox", "pdm", "pipenv", "pixi", "poetry", "rye", "tox", "uv",
];

/// The options of `uv run` that add nothing to the project's environment.
const UV_SWITCHES: &[&str] = &["--", "--frozen", "--locked", "--no-sync", "--offline", "--quiet", "-q"];

/// The options with which pip installs somewhere else than into its own environment.
const PIP_ELSEWHERE: &[&str] = &["--target", "-t", "--prefix", "--root", "--python", "--dry-run"];

/// What keeps a set-up command from installing into a Python of the user's.
#[derive(Debug, PartialEq, Eq)]
pub enum PipGuard {
    /// The command may run as it is.
    Allow,
    /// The command must run with [`REQUIRE_VIRTUALENV`] set, since it may start pip.
    RequireVirtualenv,
    /// The command must not run.
    Refuse,
}

impl PipGuard {
    /// The guard for a command that starts `program` with these variables, in the checkout at `tree`.
    pub fn for_command(program: &str, argv: &[String], variables: &[(String, String)], tree: &AbsPath) -> Self {
        let has_user_chosen = variables.iter().any(|(name, _)| name == REQUIRE_VIRTUALENV);
        if has_user_chosen {
            return Self::Allow;
        }
        match PipInstall::parse(argv) {
            Some(PipInstall::Elsewhere) => Self::Allow,
            // An environment in the checkout may be conda's, which pip does not count as a virtual one.
            Some(PipInstall::InPlace) if below(program, tree).is_some() => Self::Allow,
            // The variable would not stop this in an environment that the user has activated.
            Some(PipInstall::InPlace) => Self::Refuse,
            None => Self::RequireVirtualenv,
        }
    }
}

/// Whether a check that starts `program` may run the Python that is found around it.
pub fn uses_surrounding_python(program: &str, argv: &[String]) -> bool {
    !SELF_SUFFICIENT.contains(&file_name(program)) && may_start_python(argv)
}

/// Whether each Python that a check starts looks in the working directory first, as `python -m` and `python a.py` do.
pub fn imports_from_here(argv: &[String]) -> bool {
    let words: Vec<&str> = argv.iter().flat_map(|word| word.split([' ', '\n', ';'])).collect();
    let is_python = |word: &&str| file_name(word).starts_with("python");
    let pythons: Vec<&[&str]> = words.split(is_python).skip(1).collect();

    // Any other step, such as a bare `pytest` or `make`, may start a Python of its own.
    let script = Script::from_argv(argv);
    let steps = script.steps.iter().filter(|step| step.may_run_code()).count();
    if pythons.is_empty() || pythons.len() < steps {
        return false;
    }
    pythons.into_iter().all(looks_here_first)
}

/// Whether a Python with these arguments puts the working directory first on its path.
fn looks_here_first(arguments: &[&str]) -> bool {
    for argument in arguments {
        match *argument {
            "-I" | "-P" => return false,
            "-m" | "-c" => return true,
            script if script.ends_with(".py") => return !script.trim_start_matches("./").contains('/'),
            _ => {}
        }
    }
    false
}

/// Whether a check may start Python at all. `git diff --check` and `tsc` do not.
fn may_start_python(argv: &[String]) -> bool {
    let may_start_it = |step: &ShellStep| match step.run() {
        Some(run) => run.runner.may_start_python,
        None => step.may_run_code(),
    };
    Script::from_argv(argv).steps.iter().any(may_start_it)
}

/// The tool of a plain `uv run TOOL`. If the project does not depend on it, uv starts the one on `PATH`.
pub(super) fn tool_run_by_uv(argv: &[String]) -> Option<&str> {
    let [program, verb, rest @ ..] = argv else {
        return None;
    };
    if file_name(program) != "uv" || verb != "run" {
        return None;
    }
    let tool = rest.iter().find(|word| !UV_SWITCHES.contains(&word.as_str()))?;
    if tool.starts_with('-') || tool.starts_with("python") {
        return None;
    }
    Some(tool)
}

/// Whether the project with this `pyproject.toml` depends on a tool or on a plugin of it, or is that tool.
pub(super) fn provides_tool(manifest: &[u8], tool: &str) -> bool {
    let script = format!("/project/scripts/{tool}");
    if json::from_toml(manifest).is_ok_and(|manifest| manifest.pointer(&script).is_some()) {
        return true;
    }
    let key = package_key(tool);
    python_dependencies(manifest)
        .iter()
        .any(|package| package.starts_with(&key))
}

/// Where a command has pip install.
#[derive(Debug, PartialEq)]
enum PipInstall {
    /// Into the environment that its program belongs to.
    InPlace,
    Elsewhere,
}

impl PipInstall {
    /// Returns `None` if the command is no `pip install`.
    fn parse(argv: &[String]) -> Option<Self> {
        let arguments = match argv {
            [program, rest @ ..] if is_pip(program) => rest,
            [_, option, module, rest @ ..] if option == "-m" && module == "pip" => rest,
            _ => return None,
        };
        if arguments.iter().all(|word| word != "install") {
            return None;
        }

        let goes_elsewhere = |word: &String| PIP_ELSEWHERE.contains(&word.split('=').next().unwrap_or(word));
        if arguments.iter().any(goes_elsewhere) {
            Some(Self::Elsewhere)
        } else {
            Some(Self::InPlace)
        }
    }
}

/// Whether a program is `pip`, with or without a version, as in `pip3.12`.
fn is_pip(program: &str) -> bool {
    let is_in_a_version = |character: char| character.is_ascii_digit() || character == '.';
    file_name(program).trim_end_matches(is_in_a_version) == "pip"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_shows_where_its_python_looks_first() {
        for (line, expected) in [
            ("python3 -m unittest", true),
            ("python3 -W error -m unittest", true),
            ("python3 test_a.py", true),
            ("bash -c 'set -eo pipefail; python3 -m unittest | tee log'", true),
            ("python3 tests/test_a.py", false),
            ("python3 -I -m unittest", false),
            ("sh -c 'python3 -m compileall . && pytest'", false),
            ("pytest", false),
        ] {
            assert_eq!(imports_from_here(&shlex::split(line).unwrap()), expected, "{line}");
        }
        let may_start =
            ["git diff --check", "tsc", "make test"].map(|line| may_start_python(&shlex::split(line).unwrap()));
        assert_eq!(may_start, [false, false, true]);
    }

    #[test]
    fn an_install_is_known_however_pip_is_started() {
        for (line, expected) in [
            ("pip3.12 -q install -e .", Some(PipInstall::InPlace)),
            ("python -m pip install pytest", Some(PipInstall::InPlace)),
            ("pip install --target=vendor six", Some(PipInstall::Elsewhere)),
            ("pip list", None),
            ("pipx install x", None),
        ] {
            assert_eq!(PipInstall::parse(&shlex::split(line).unwrap()), expected);
        }
    }

    #[test]
    fn pip_may_install_only_into_the_checkout_unless_the_user_says_so() {
        for (line, variable, expected) in [
            ("/usr/bin/pip install six", "HOME", PipGuard::Refuse),
            ("/usr/bin/pip install six", REQUIRE_VIRTUALENV, PipGuard::Allow),
            ("/usr/bin/pip install -t vendor six", "HOME", PipGuard::Allow),
            ("/tree/.venv/bin/pip install six", "HOME", PipGuard::Allow),
            ("/usr/bin/make install", "HOME", PipGuard::RequireVirtualenv),
        ] {
            let argv = shlex::split(line).unwrap();
            let variables = [(variable.to_owned(), "0".to_owned())];
            let guard = PipGuard::for_command(&argv[0], &argv, &variables, &"/tree".parse().unwrap());
            assert_eq!(guard, expected, "{line} with {variable}");
        }
    }
}
