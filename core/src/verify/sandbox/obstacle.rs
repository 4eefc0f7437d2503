//! Whether the sandbox is the likely cause of a failure, and which line of `agentkit.toml` would remove it.
//!
//! It goes by what the command printed, which is the commit's to choose. So it can take a verdict away, and never gives one.

use std::fmt;

use super::confinement::{CommandToConfine, Sandbox};
use super::policy::Policy;
use super::record::Network;
use super::toolchains::{PartKind, parts_for};
use crate::base::json::Value;
use crate::base::path::AbsPath;
use crate::verify::checkout::files::MachineFiles;

/// How programs say that a file is not there, in lower case.
#[rustfmt::skip]
const MISSING: &[&str] = &[
    "no such file", "enoent", "not found", "notfound", "cannot find", "could not find", "does not exist", "nosuchfile",
];

/// How they say that they may not use one.
#[rustfmt::skip]
const REFUSED: &[&str] = &[
    "permission denied", "eacces", "read-only file system", "erofs", "operation not permitted", "eperm", "accessdenied",
];

/// How they say that there is no network.
#[rustfmt::skip]
const OFFLINE: &[&str] = &[
    "network is unreachable", "enetunreach", "eai_again", "enotfound", "temporary failure in name resolution",
    "could not resolve host", "couldn't resolve host", "unknownhostexception", "dial tcp: lookup", "dns error",
    "nodename nor servname",
];

/// What may stand right before or after a path in a message.
const AROUND_A_PATH: &[char] = &[' ', '\t', '\'', '"', '`', '‘', '’', ':', ',', '(', ')', '[', ']', '='];

/// How many lines with such words are looked at, how much of each, and how many ways of ending one path in it.
const MAX_LINES: usize = 200;
const MAX_LINE_BYTES: usize = 1000;
const MAX_ENDINGS: usize = 8;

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
}

impl Sandbox {
    /// What kept a command that failed with this `output` from its work, if that is likely the sandbox.
    pub fn obstacle(&self, files: &dyn MachineFiles, command: &CommandToConfine<'_>, output: &str) -> Option<Obstacle> {
        let policy = self.confine(files, command).policy;
        let variables = self.with_home(command.variables);
        let private = self.private_folders(&variables);

        let mut complaints = output.lines().filter_map(Complaint::in_line).take(MAX_LINES);
        let of_a_complaint = complaints.find_map(|complaint| match complaint {
            Complaint::Offline => (policy.network == Network::Denied).then_some(Obstacle::Network),
            Complaint::AboutAFile { line, was_refused } => {
                let named = paths_in(line, &|path| private.users_path(&path).unwrap_or(path), files);
                named
                    .iter()
                    .find_map(|path| self.obstacle_at(files, &policy, path, was_refused))
            }
        });
        of_a_complaint.or_else(|| self.missing_login(files, &variables, output))
    }

    fn obstacle_at(
        &self,
        files: &dyn MachineFiles,
        policy: &Policy,
        path: &AbsPath,
        was_refused: bool,
    ) -> Option<Obstacle> {
        let real = files.real_path(path);
        let is_the_runs_own =
            path.below(&self.tree.join("..")).is_some() && real.below(&self.tree.join("..")).is_some();
        if is_the_runs_own || ["/dev", "/proc", "/sys"].iter().any(|folder| real.starts_with(folder)) {
            return None;
        }
        let mut secrets = self.settings.secrets.iter();
        if let Some(secret) = secrets.find(|secret| real.below(&files.real_path(secret)).is_some()) {
            return Some(Obstacle::Secret(secret.clone()));
        }

        // A file that does not exist is either to be made, or missing with no sandbox too.
        let exists = files.exists(&real);
        let existing = if exists { real } else { real.parent()? };
        let access = policy.access(&existing);
        let leads_to_a_rule = policy.rules_below(&existing).next().is_some();
        if exists && !access.shows_real_files() && !leads_to_a_rule && files.is_readable(&existing) {
            return Some(Obstacle::Hidden(self.as_written(&existing)));
        }
        let is_private = access.takes_writes() || self.home() == Some(&existing);
        if was_refused && !is_private && files.is_writable(&existing) {
            return Some(Obstacle::ReadOnly(self.as_written(&existing)));
        }
        let is_in_hidden_folder = !exists && !access.shows_real_files() && !leads_to_a_rule;
        let is_a_home_or_tmp = self.home() == Some(&existing) || policy.rules.contains_key(&existing);
        (is_in_hidden_folder && !is_a_home_or_tmp).then(|| Obstacle::Hidden(self.as_written(&existing)))
    }

    /// The settings file that holds a login, if its tool says that it needs one.
    fn missing_login(
        &self,
        files: &dyn MachineFiles,
        variables: &[(String, String)],
        output: &str,
    ) -> Option<Obstacle> {
        for (path, kind) in parts_for(variables) {
            if let PartKind::Settings { refusals, .. } = kind
                && refusals.iter().any(|refusal| output.contains(refusal))
                && files.exists(&path)
                && !self.settings.read.iter().any(|lent| path.below(lent).is_some())
            {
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

/// A line in which a program says that it lacked something.
enum Complaint<'a> {
    Offline,
    AboutAFile { line: &'a str, was_refused: bool },
}

impl<'a> Complaint<'a> {
    fn in_line(line: &'a str) -> Option<Self> {
        let line = line.get(..line.floor_char_boundary(MAX_LINE_BYTES))?;
        let lower_case = line.to_ascii_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower_case.contains(phrase));
        if says(OFFLINE) {
            return Some(Self::Offline);
        }
        // A program that only warns has gone on without the file.
        if lower_case.contains("warn") || !line.contains('/') {
            return None;
        }
        let was_refused = says(REFUSED);
        (was_refused || says(MISSING)).then_some(Self::AboutAFile { line, was_refused })
    }
}

/// The absolute paths in a line that exist, or whose folder does, each as `to_users_path` gives it.
///
/// A path may hold spaces, so it is taken to be the longest that exists.
fn paths_in(line: &str, to_users_path: &dyn Fn(AbsPath) -> AbsPath, files: &dyn MachineFiles) -> Vec<AbsPath> {
    let mut paths = Vec::new();
    for (start, _) in line.match_indices('/') {
        let Some((before, rest)) = line.split_at_checked(start) else {
            continue;
        };
        if !(before.is_empty() || before.ends_with(AROUND_A_PATH)) || rest.starts_with("//") {
            continue;
        }
        let ends = rest
            .match_indices(AROUND_A_PATH)
            .map(|(end, _)| end)
            .chain([rest.len()]);
        let spellings = ends.take(MAX_ENDINGS).filter_map(|end| rest.get(..end));
        let candidates: Vec<AbsPath> = spellings
            .map(|text| to_users_path(AbsPath::root().join(text)))
            .collect();

        let in_deepest_folder = candidates.iter().rev().filter(|path| files.is_folder(&path.join("..")));
        let to_be_made = in_deepest_folder.max_by_key(|path| path.join("..").len());
        let existing = candidates.iter().rev().find(|path| files.exists(path));
        let deepest = [to_be_made, existing].into_iter().flatten();
        // `/api` in "GET /api: not found" is no file.
        let found = deepest.max_by_key(|path| path.join("..").len());
        paths.extend(
            found
                .filter(|path| files.exists(path) || path.join("..").len() > 1)
                .cloned(),
        );
    }
    paths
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
                "the sandbox keeps it from changing {path}. {}",
                lend("write", path)
            ),
            Self::Login(path) => write!(
                formatter,
                "the sandbox leaves out any login in {path}. {}",
                lend("read", path)
            ),
            Self::Secret(path) => write!(formatter, "it tried to reach {path}, which the sandbox never lends"),
            Self::Network => write!(
                formatter,
                "it tried to use the network, which the sandbox denies to checks. Download what it needs in set-up, or \
                 take `network = false` from [sandbox] in the base's agentkit.toml, and any other denial of it"
            ),
        }
    }
}
