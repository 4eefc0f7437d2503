//! Failures of a check that say nothing about the commit, because the machine or the set-up lacks something.
//!
//! Only a tool's own words count. Whatever may be the commit's fault, such as an import that nothing declares, stays a
//! failure. Nothing here can make a pass.

use std::collections::BTreeSet;

use super::git_settings::PROMISOR;
use crate::base::json::{self, Value};
use crate::base::path::{AbsPath, file_name};
use crate::runners::{RunnerSummary, Sign};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EnvironmentProblem {
    /// A program is missing, or cannot run here.
    Program,
    /// A package that the commit declares, or the commit itself, is not installed.
    Package,
    Network,
    /// A partial clone could not get an object.
    History,
    Killed,
}

/// How a shell, `env` or the loader ends the line in which it says that it cannot start a program.
const CANNOT_START: &[&str] = &[
    ": not found",
    "command not found",
    "No such file or directory",
    "Permission denied",
    "Exec format error",
    "cannot execute",
    "bad interpreter",
    "Bad CPU type",
];

/// What a shell says of a binary file that it was given as a script.
const SHELL_ON_A_BINARY: &[&str] = &["Syntax error", ": not found", "cannot execute binary file"];

/// How the tools that start a shell pass on its status 126 or 127, since they exit with one of their own.
const PASSED_ON: &[&str] = &[
    "] Error ",
    "exit code ",
    "exited with code ",
    "exit status ",
    "Exit status ",
];

/// A launcher's or a package manager's complaint: how its line starts, and what else the output holds.
const COMPLAINTS: &[(&str, &str, EnvironmentProblem)] = &[
    ("pyenv: version `", "is not installed", EnvironmentProblem::Program),
    ("No version is set for command ", "", EnvironmentProblem::Program),
    (
        "error: rustup could not choose a version",
        "",
        EnvironmentProblem::Program,
    ),
    ("error: toolchain '", "is not installed", EnvironmentProblem::Program),
    (
        "error: '",
        "is not installed for the toolchain",
        EnvironmentProblem::Program,
    ),
    ("error: no such command: `", "", EnvironmentProblem::Program),
    ("error: linker `", "` not found", EnvironmentProblem::Program),
    ("error: Failed to spawn: `", "", EnvironmentProblem::Program),
    ("error: No interpreter found for ", "", EnvironmentProblem::Program),
    (
        "go: download go",
        "toolchain not available",
        EnvironmentProblem::Program,
    ),
    ("ERROR: JAVA_HOME is ", "", EnvironmentProblem::Program),
    (
        "The JAVA_HOME environment variable is not defined",
        "",
        EnvironmentProblem::Program,
    ),
    ("ERROR", "Refusing to run pnpm@", EnvironmentProblem::Program),
    (
        "xcrun: error: invalid active developer path",
        "",
        EnvironmentProblem::Program,
    ),
    (
        "WARN",
        "Local package.json exists, but node_modules missing",
        EnvironmentProblem::Package,
    ),
    ("npm error code ENOTFOUND", "", EnvironmentProblem::Network),
    ("npm error code EAI_AGAIN", "", EnvironmentProblem::Network),
    ("npm error code ECONNREFUSED", "", EnvironmentProblem::Network),
    (
        "npm error code SELF_SIGNED_CERT_IN_CHAIN",
        "",
        EnvironmentProblem::Network,
    ),
    (
        "npm error code UNABLE_TO_GET_ISSUER_CERT_LOCALLY",
        "",
        EnvironmentProblem::Network,
    ),
    ("[5] Could", "resolve proxy", EnvironmentProblem::Network),
    ("[6] Could", "resolve host", EnvironmentProblem::Network),
    ("[7] Could", "connect to server", EnvironmentProblem::Network),
    ("[60] SSL peer certificate", "", EnvironmentProblem::Network),
    (
        "error: Failed to fetch: `",
        "error sending request",
        EnvironmentProblem::Network,
    ),
    (
        "error: Request failed after ",
        "error sending request",
        EnvironmentProblem::Network,
    ),
    (
        "× Failed to download `",
        "error sending request",
        EnvironmentProblem::Network,
    ),
    ("go: ", ": dial tcp", EnvironmentProblem::Network),
    (
        "go: ",
        "x509: certificate signed by unknown authority",
        EnvironmentProblem::Network,
    ),
];

/// What is known of a check that has failed.
pub struct FailureFacts<'a> {
    pub exit_code: i64,
    /// The program that it started, and the first bytes of that file.
    pub program: &'a str,
    pub program_start: &'a [u8],
    /// Its output, which may have been cut.
    pub log: &'a str,
    /// The true last lines of its output.
    pub ending: &'a str,
    /// The packages that the commit declares or is, as [`package_key`] gives them, and that set-up has not installed.
    pub uninstalled: &'a BTreeSet<String>,
    /// The paths that the commit changes. If one of them cannot be started, that is the commit's own doing.
    pub changed_paths: &'a [String],
}

impl EnvironmentProblem {
    /// What is wrong, and the next step.
    pub fn advice(self) -> String {
        match self {
            Self::Program => {
                "a program that it needs is missing or cannot run here; install it, or add it with --setup".into()
            }
            Self::Package => {
                "the project or its dependencies are not installed in the checkout; install them with --setup".into()
            }
            Self::Network => "a download failed; check the network, and pass what it needs with --env".into(),
            Self::History => format!(
                "it reads history that your partial clone lacks and the remote `{PROMISOR}` could not get; pass what \
                 your git needs with --env, such as SSH_AUTH_SOCK or GIT_SSH_COMMAND, or use a full clone"
            ),
            Self::Killed => "the system killed a part of it, as it does when memory runs out; free some".into(),
        }
    }
}

impl FailureFacts<'_> {
    /// What kept the check from testing the commit, if that is sure.
    pub fn trouble(&self) -> Option<EnvironmentProblem> {
        let lines = || self.ending.lines().map(str::trim);
        let mut missing = self.log.lines().chain(lines()).filter_map(missing_package);
        if missing.any(|name| self.uninstalled.contains(&package_key(name))) {
            return Some(EnvironmentProblem::Package);
        }
        if lines().any(|line| line.starts_with("fatal: could not fetch ") && line.ends_with("from promisor remote")) {
            return Some(EnvironmentProblem::History);
        }
        // A test that failed may have printed any of the rest, and is a verdict whatever came after it.
        if RunnerSummary::parse(self.ending).shows(Sign::Failed) {
            return None;
        }
        let complaints: Vec<_> = lines()
            .filter(|line| CANNOT_START.iter().any(|words| line.contains(words)))
            .collect();
        if complaints.iter().any(|line| self.is_about_a_changed_file(line)) {
            return None;
        }
        let cannot_start = !complaints.is_empty();
        if (cannot_start && (self.has_status(126) || self.has_status(127))) || lines().any(lacks_its_main_module) {
            return Some(EnvironmentProblem::Program);
        }
        if lines().any(|line| self.is_taken_for_a_script(line)) {
            return Some(EnvironmentProblem::Program);
        }
        if self.has_status(137) && self.ending.contains("Killed") {
            return Some(EnvironmentProblem::Killed);
        }
        let is_made = |start, words| lines().any(|line| line.starts_with(start)) && self.ending.contains(words);
        COMPLAINTS
            .iter()
            .find(|(start, words, _)| is_made(*start, *words))
            .map(|(_, _, trouble)| *trouble)
    }

    /// A shell names the program last, as in `run.sh: 2: ./gone.sh: not found`.
    fn is_about_a_changed_file(&self, complaint: &str) -> bool {
        let Some(program) = complaint.rsplit(": ").nth(1) else {
            return false;
        };
        let program = program.trim_start_matches("./");
        let is_absent = !complaint.ends_with("Exec format error") && !complaint.contains("cannot execute");
        is_absent
            && self
                .changed_paths
                .iter()
                .any(|path| path == program || path.ends_with(&format!("/{program}")))
    }

    /// The system hands an executable that is made for another one to `sh`, which complains of its "lines".
    fn is_taken_for_a_script(&self, line: &str) -> bool {
        let Some(rest) = line.strip_prefix(self.program).and_then(|rest| rest.strip_prefix(": ")) else {
            return false;
        };
        // A shell that is itself the check's program complains in the same words of the check's own script.
        let is_another_binary = self.program_start.contains(&0) && !self.program.ends_with("sh");
        let (place, complaint) = rest.split_once(": ").unwrap_or_default();
        let names_a_place = place.parse::<u32>().is_ok() || place == self.program;
        is_another_binary && names_a_place && SHELL_ON_A_BINARY.iter().any(|words| complaint.contains(words))
    }

    fn has_status(&self, status: i64) -> bool {
        self.exit_code == status
            || PASSED_ON
                .iter()
                .any(|words| self.ending.contains(&format!("{words}{status}")))
    }
}

/// The program that the `#!` line at the start of a script names.
pub fn interpreter(start: &[u8]) -> Option<AbsPath> {
    let line = String::from_utf8_lossy(start.strip_prefix(b"#!")?);
    line.trim_start_matches([' ', '\t'])
        .split([' ', '\t', '\n'])
        .next()?
        .parse()
        .ok()
}

/// The packages that a `package.json` depends on.
pub fn node_dependencies(manifest: &[u8]) -> Vec<String> {
    let manifest = json::parse(manifest).unwrap_or_default();
    let tables = ["dependencies", "devDependencies"]
        .into_iter()
        .filter_map(|key| manifest.get(key)?.as_object());
    tables
        .flat_map(|table| table.keys())
        .map(|name| package_key(name))
        .collect()
}

/// The packages that a `pyproject.toml` depends on. Those of its extras do not count, since code must do without them.
pub fn python_dependencies(manifest: &[u8]) -> Vec<String> {
    let manifest = json::from_toml(manifest).unwrap_or_default();
    let groups = manifest
        .get("dependency-groups")
        .and_then(Value::as_object)
        .into_iter()
        .flat_map(|it| it.values());
    let lists = groups
        .chain(manifest.pointer("/project/dependencies"))
        .filter_map(Value::as_array);
    lists
        .flatten()
        .filter_map(Value::as_str)
        .map(required_package)
        .collect()
}

/// The package of a requirement such as `requests[socks]>=2`.
pub fn required_package(requirement: &str) -> String {
    let is_in_a_name = |character: char| character.is_ascii_alphanumeric() || "-_.".contains(character);
    package_key(
        requirement
            .split(|character| !is_in_a_name(character))
            .next()
            .unwrap_or_default(),
    )
}

/// A package's name, the same whether it is installed or imported.
pub fn package_key(name: &str) -> String {
    name.to_ascii_lowercase().replace('-', "_")
}

/// The package that Node or Python says it cannot import.
fn missing_package(line: &str) -> Option<&str> {
    let openings = [
        "Cannot find module '",
        "Cannot find package '",
        "ModuleNotFoundError: No module named '",
    ];
    let (_, rest) = openings.into_iter().find_map(|opening| line.split_once(opening))?;
    rest.split('\'').next()
}

/// Whether this is Python's answer to `-m` with a module that it lacks.
fn lacks_its_main_module(line: &str) -> bool {
    let python = line.split_once(": No module named ").map_or("", |(python, _)| python);
    python.starts_with('/') && file_name(python).starts_with("python")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(exit_code: i64, ending: &str, expected: Option<EnvironmentProblem>) {
        let uninstalled = &BTreeSet::from(["left_pad".to_owned()]);
        let program_start = b"\x7fELF\0";
        let check = FailureFacts {
            exit_code,
            program: "/bin/tool",
            program_start,
            log: "",
            ending,
            uninstalled,
            changed_paths: &[],
        };
        assert_eq!(check.trouble(), expected, "{ending}");
    }

    #[test]
    fn a_tool_that_cannot_start_is_no_verdict() {
        check(127, "sh: 1: jest: not found", Some(EnvironmentProblem::Program));
        check(
            126,
            "bash: line 1: ./a: cannot execute binary file: Exec format error",
            Some(EnvironmentProblem::Program),
        );
        check(
            2,
            "make: jest: No such file or directory\nmake: *** [Makefile:2: test] Error 127",
            Some(EnvironmentProblem::Program),
        );
        check(
            1,
            "/usr/bin/python3: No module named pytest",
            Some(EnvironmentProblem::Program),
        );
        check(
            101,
            "error: no such command: `nextest`",
            Some(EnvironmentProblem::Program),
        );
        check(
            2,
            "/bin/tool: 1: Syntax error: \"(\" unexpected",
            Some(EnvironmentProblem::Program),
        );
        check(137, "Killed", Some(EnvironmentProblem::Killed));
        check(1, "npm error code EAI_AGAIN", Some(EnvironmentProblem::Network));
    }

    #[test]
    fn only_a_declared_package_is_for_set_up_to_install() {
        check(
            1,
            "Error: Cannot find module 'left-pad'\n# fail 1",
            Some(EnvironmentProblem::Package),
        );
        check(1, "Error: Cannot find module 'right-pad'", None);
        check(2, "E   ModuleNotFoundError: No module named 'left_pad.gone'", None);
    }

    #[test]
    fn what_may_be_the_commits_fault_is_a_verdict() {
        check(1, "sh: 1: tool: not found", None);
        check(1, "/bin/tool: cart.js: No such file or directory", None);
        check(127, "127 is how many tests failed", None);
        check(
            1,
            "sh: 1: tool: not found\nexit status 127\n=== 1 failed, 2 passed in 0.1s ===",
            None,
        );
    }

    #[test]
    fn dependencies_are_read_from_every_group() {
        let manifest =
            b"project.dependencies = ['Left-Pad>=1']\ndependency-groups.dev = ['a[b]', {include-group = 'c'}]";
        assert_eq!(python_dependencies(manifest), ["a", "left_pad"]);
        assert_eq!(node_dependencies(br#"{"devDependencies": {"@a/b": "1"}}"#), ["@a/b"]);
    }
}
