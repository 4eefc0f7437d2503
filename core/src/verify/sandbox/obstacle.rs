//! Whether the sandbox is the likely cause of a failure, and which line of `agentkit.toml` would remove it.
//!
//! It goes by what the command printed, which is the commit's to choose. So it can take a verdict away, and never gives one.

use std::fmt;

use super::complaints::{Complaint, FileTrouble, paths_in};
use super::confinement::{CommandToConfine, Sandbox};
use super::policy::Policy;
use super::record::Network;
use super::toolchains::parts_for;
use crate::base::json::Value;
use crate::base::path::{AbsPath, below};
use crate::verify::checkout::files::MachineFiles;

/// The folders whose files say nothing of what is lent.
const OF_THE_KERNEL: &[&str] = &["/dev", "/proc", "/sys"];

/// Something that a command needed, and the sandbox kept from it. It prints as advice.
#[derive(Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// A path that is hidden, as `agentkit.toml` would name it.
    Hidden(String),
    /// A path that cannot be changed.
    ReadOnly(String),
    /// A settings file whose login was left out.
    Login(String),
    /// The signing key or agentkit's state.
    Secret(AbsPath),
    Network,
    /// The private temporary folder leaves a socket's name too little room.
    LongTemporaryPath,
    RootsPowers,
}

impl Sandbox {
    /// What kept a command that failed with this `output` from its work, if that is likely the sandbox.
    pub fn obstacle(&self, files: &dyn MachineFiles, command: &CommandToConfine<'_>, output: &str) -> Option<Obstacle> {
        let policy = self.confine(files, command).policy;
        let variables = self.with_home(command.variables);
        let private = self.private_folders(files, &variables);

        let to_users_path = |path| private.users_path(&path).unwrap_or(path);

        for complaint in Complaint::all_in(output) {
            match complaint {
                Complaint::Offline if policy.network == Network::Denied => return Some(Obstacle::Network),
                Complaint::SocketTooLong if !self.settings.engine.has_mounts() => {
                    return Some(Obstacle::LongTemporaryPath);
                }
                Complaint::NoRoot if is_root(files) => return Some(Obstacle::RootsPowers),
                Complaint::Offline | Complaint::SocketTooLong | Complaint::NoRoot => {}
                Complaint::AboutAFile { line, trouble } => {
                    for path in paths_in(line, &to_users_path, files) {
                        if let Some(obstacle) = self.obstacle_at(files, &policy, &path, trouble) {
                            return Some(obstacle);
                        }
                    }
                }
            }
        }
        self.missing_login(files, &variables, output)
    }

    /// What kept a command from `path`, which it did not find, or was refused.
    fn obstacle_at(
        &self,
        files: &dyn MachineFiles,
        policy: &Policy,
        path: &AbsPath,
        trouble: FileTrouble,
    ) -> Option<Obstacle> {
        let real = files.real_path(path);
        let is_the_runs_own = real.below(&self.tree.join("..")).is_some();
        if is_the_runs_own || OF_THE_KERNEL.iter().any(|folder| below(&real, folder).is_some()) {
            return None;
        }
        let mut secrets = self.settings.secrets.iter();
        if let Some(secret) = secrets.find(|secret| real.below(&files.real_path(secret)).is_some()) {
            return Some(Obstacle::Secret(secret.clone()));
        }

        // A file that does not exist may be one that the command meant to make, so its folder is judged.
        let exists = files.exists(&real);
        let place = if exists { real } else { real.parent()? };
        let access = policy.access(&place);

        // The command has a folder of its own for these, or finds one on the way to what is lent.
        let has_stand_in = self.home() == Some(&place) || policy.has_rule_within(&place);
        let is_hidden = !access.shows_real_files() && !has_stand_in && files.is_readable(&place);
        let is_read_only = !access.takes_writes() && self.home() != Some(&place) && files.is_writable(&place);

        let may_be_new = trouble == FileTrouble::Missing && files.is_writable(&place);
        if is_hidden && (exists || may_be_new) {
            return Some(Obstacle::Hidden(self.as_written(&place)));
        }
        (trouble == FileTrouble::Refused && is_read_only).then(|| Obstacle::ReadOnly(self.as_written(&place)))
    }

    /// The settings file that holds a login, if its tool says that it needs one.
    fn missing_login(
        &self,
        files: &dyn MachineFiles,
        variables: &[(String, String)],
        output: &str,
    ) -> Option<Obstacle> {
        for (path, part) in parts_for(variables) {
            if part.has_missed_login(files, &path, output) && !self.is_lent(&path) {
                return Some(Obstacle::Login(self.as_written(&path)));
            }
        }
        None
    }

    /// A path as it would serve every user of an `agentkit.toml`.
    fn as_written(&self, path: &AbsPath) -> String {
        match self.home().and_then(|home| path.below(home)) {
            Some(rest) => format!("~/{rest}"),
            None => path.to_string(),
        }
    }
}

/// Only root can change the list of accounts.
fn is_root(files: &dyn MachineFiles) -> bool {
    files.is_writable(&AbsPath::root().join("etc/passwd"))
}

impl fmt::Display for Obstacle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A string of JSON is one of TOML too.
        let lend = |key: &str, path: &str| {
            let path = Value::from(path);
            format!("If it should have that, add `{key} = [{path}]` under [sandbox] in the base's agentkit.toml")
        };
        match self {
            Self::Hidden(path) => write!(formatter, "the sandbox hides {path}. {}", lend("read", path)),
            Self::ReadOnly(path) => write!(
                formatter,
                "the sandbox keeps it from changing {path}. {}. A folder whose files you run is a way out of the sandbox",
                lend("write", path)
            ),
            Self::Login(path) => write!(
                formatter,
                "the sandbox leaves out any login in {path}. {}",
                lend("read", path)
            ),
            Self::Secret(path) => write!(formatter, "it tried to reach {path}, which the sandbox never lends"),
            Self::LongTemporaryPath => formatter.write_str(
                "the sandbox's TMPDIR leaves too little room for the path of a socket. Use bubblewrap, or give the \
                 checkout a shorter place with TMPDIR",
            ),
            Self::RootsPowers => formatter.write_str(
                "in the sandbox, root cannot give a file to another user. Run agentkit as an ordinary user, or for tar \
                 give --env TAR_OPTIONS=--no-same-owner",
            ),
            Self::Network => write!(
                formatter,
                "it could not connect, and the sandbox denies checks the network and the services on your own loopback. \
                 Download what it needs in set-up, or allow the network: take `network = false` from [sandbox] in the \
                 base's agentkit.toml, and leave out --network-isolated"
            ),
        }
    }
}
