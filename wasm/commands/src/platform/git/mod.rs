//! Questions to real git, asked so that no variable, setting or replaced object can change the answer.

mod content;
mod gate;
mod repository;
mod revisions;
mod settings;
mod tree;

use agentkit_core::base::path::AbsPath;
use agentkit_core::verify::checkout::git_settings::without_logins;
pub use content::{SUBMODULE_MODE, TreeEntry};
pub use gate::{GatedWorkdir, PendingGate};

use crate::failure::{Result, fail};
use crate::platform::host::Program;
use crate::platform::system::{CapturedOutput, Child, ChildExit, System};

/// How the only `GIT_` variables that are passed on begin.
const INHERITED: &[&str] = &[
    // Where git and the user's settings are.
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_KEY_",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_VALUE_",
    "GIT_EXEC_PATH",
    // How a remote is reached.
    "GIT_ALLOW_PROTOCOL",
    "GIT_ASKPASS",
    "GIT_CURL_FTP_NO_EPSV",
    "GIT_HTTP_",
    "GIT_PROTOCOL_FROM_USER",
    "GIT_PROXY_",
    "GIT_SSH",
    "GIT_SSL_",
];

/// The options with which git runs none of the user's hooks.
pub const NO_HOOKS: [&str; 2] = ["-c", "core.hooksPath=/dev/null"];

const IMPOSED: [(&str, &str); 6] = [
    ("GIT_GRAFT_FILE", "/dev/null/none"),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    // Not even `status` may write the index.
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("LC_ALL", "C"),
];

/// Each of these could otherwise be set so that git overlooks a change.
const SETTINGS: [&str; 8] = [
    "core.checkStat=default",
    "core.fileMode=true",
    "core.fsmonitor=false",
    "core.ignoreStat=false",
    "core.symlinks=true",
    "core.trustCtime=true",
    "core.untrackedCache=false",
    "core.useReplaceRefs=false",
];

#[derive(Clone)]
pub struct Git<'a> {
    system: &'a System<'a>,
    pub dir: AbsPath,
}

/// A git command that is running. Several can be asked before any is answered, to run side by side.
pub struct GitProcess<'a> {
    child: Child<'a>,
    subject: String,
}

impl<'a> Git<'a> {
    pub fn new(system: &'a System<'a>, dir: AbsPath) -> Self {
        Self { system, dir }
    }

    pub fn start(&self, args: &[&str]) -> Result<GitProcess<'a>> {
        self.start_with(args, &[], Vec::new())
    }

    /// Like [`Self::start`], with further variables and an input.
    pub fn start_with(&self, args: &[&str], variables: &[(&str, &str)], stdin: Vec<u8>) -> Result<GitProcess<'a>> {
        let is_inherited = |name: &str| {
            let is_replaced = name == "LC_ALL" || variables.iter().any(|(given, _)| *given == name);
            !is_replaced && (!name.starts_with("GIT_") || INHERITED.iter().any(|kept| name.starts_with(kept)))
        };
        let inherited = self
            .system
            .environment()
            .iter()
            .filter(|(name, _)| is_inherited(name))
            .cloned();
        let imposed = IMPOSED
            .iter()
            .chain(variables)
            .map(|(name, value)| ((*name).to_owned(), (*value).to_owned()));
        let settings = SETTINGS.into_iter().flat_map(|setting| ["-c", setting]);
        let child = self.system.spawn(&Program {
            path: "git".into(),
            args: settings.chain(args.iter().copied()).map(str::to_owned).collect(),
            cwd: self.dir.to_string(),
            env: inherited.chain(imposed).collect(),
            stdin,
            reopens_output: false,
        })?;
        let verb = args
            .iter()
            .find(|word| !word.starts_with('-') && !word.contains('='))
            .unwrap_or(&"");
        Ok(GitProcess {
            child,
            subject: format!("git {verb} in {}", self.dir),
        })
    }

    /// Runs a command that must succeed, for what it does.
    pub async fn run_without_hooks(&self, args: &[&str], variables: &[(&str, &str)], stdin: Vec<u8>) -> Result<()> {
        self.start_with(&[&NO_HOOKS, args].concat(), variables, stdin)?
            .bytes()
            .await
            .map(drop)
    }

    /// The paths that differ between two commits. A rename is both its names, and a submodule its own path.
    pub async fn changed_paths(&self, base: &str, commit: &str) -> Result<Vec<String>> {
        let args = [
            "diff-tree",
            "-r",
            "-z",
            "--name-only",
            "--no-renames",
            "--ignore-submodules=none",
            base,
            commit,
        ];
        Ok(self
            .start(&args)?
            .text()
            .await?
            .split_terminator('\0')
            .map(str::to_owned)
            .collect())
    }
}

impl GitProcess<'_> {
    /// What git printed, or if it says no, its complaint.
    pub async fn try_bytes(self) -> Result<Result<Vec<u8>, String>> {
        let CapturedOutput { ending, stdout, stderr } = self.child.capture().await?;
        match ending {
            ChildExit::Exited(0) => Ok(Ok(stdout)),
            ChildExit::Exited(_) => {
                let complaint = without_logins(String::from_utf8_lossy(&stderr).trim());
                Ok(Err(format!("{} says: {complaint}", self.subject)))
            }
            _ => fail!(RuntimeError, "{} was killed", self.subject),
        }
    }

    /// What git printed. It must succeed.
    pub async fn bytes(self) -> Result<Vec<u8>> {
        self.try_bytes()
            .await?
            .or_else(|complaint| fail!(RuntimeError, "{complaint}"))
    }

    pub async fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes().await?).into_owned())
    }
}
