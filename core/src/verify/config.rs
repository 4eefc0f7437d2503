//! `agentkit.toml`: how a project wants its commits verified.

use serde::Deserialize;

use crate::agents::AgentName;
use crate::base::error::Invalid;
use crate::base::field::AtLeast;
use crate::base::json;
use crate::base::limit::Limit;
use crate::base::variable::Variable;
use crate::protocol::profile::{Check, PathRule, Profile, When};
use crate::shell::CommandLine;
use crate::verify::sandbox::SandboxConfig;

/// The name of the file, at the top of a repository.
pub const FILE: &str = "agentkit.toml";

const MAX_FILE: Limit = Limit::mib(16, "shorten it");

/// How a project wants its commits verified. It is read from the base, so the work under test cannot choose its checks.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(title = "agentkit.toml"))]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The commands that must pass before the review, and again after it.
    pub checks: Vec<CommandLine>,
    /// The commands that run once, before the checks.
    pub setup: Vec<CommandLine>,
    /// What commands are given besides the usual variables, such as `PATH` and `HOME`.
    pub env: Vec<Variable>,
    /// The paths that a commit may not change.
    pub protect: Vec<PathRule>,
    /// The limit for each command, in seconds.
    pub timeout: Option<AtLeast<1>>,
    /// The agent that reviews the change.
    pub reviewer: Option<AgentName>,
    /// What commands may reach besides their checkout, the system and the toolchains.
    pub sandbox: SandboxConfig,
}

impl Config {
    /// Reads the bytes of an `agentkit.toml`.
    pub fn parse(bytes: &[u8]) -> Result<Self, Invalid> {
        MAX_FILE.admit("it", bytes.len() as u64)?;
        json::decode(&json::from_toml(bytes)?)
    }

    /// Each check and protected path that it asks for and the profile lacks, in a few words.
    pub fn unmet_by(&self, profile: &Profile) -> Vec<String> {
        let mut unmet = Vec::new();
        for command in &self.checks {
            if !profile.l0_checks.iter().any(|check| is_plain_run_of(check, command)) {
                unmet.push(format!("the check `{command}`"));
            }
        }
        for path in &self.protect {
            if !profile.protected_verifier_paths.iter().any(|rule| rule.covers(path)) {
                unmet.push(format!("the protection of {path}"));
            }
        }
        unmet
    }
}

/// Whether the check runs that command at both stages, from the top of the commit, and passes only on exit code 0.
fn is_plain_run_of(check: &Check, command: &CommandLine) -> bool {
    *check.argv == *command.words()
        && check.stage == When::Both
        && &*check.cwd_rel == "."
        && *check.expected_exit_codes == [0]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_may_have_a_byte_order_mark_and_crlf() {
        let config = Config::parse("\u{feff}checks = [\r\n  \"pytest -k 'a b'\",\r\n]\r\ntimeout = 5\r\n".as_bytes());
        assert_eq!(config.unwrap().checks[0].words(), ["pytest", "-k", "a b"]);
    }

    #[test]
    fn a_refusal_names_its_cause() {
        for (text, cause) in [
            ("check = []", "check"),
            ("\nchecks = [", "line 2"),
            ("checks = ['a | b']", "bash -c 'set -eo pipefail; a | b'"),
            ("setup = ['CI=1 make']", "--env"),
            ("reviewer = 'nobody'", "codex"),
            ("protect = ['tests/*']", "no pattern"),
            ("timeout = 0", "at least 1"),
            ("[sandbox]\nread = ['data']", "must start with `/` or `~/`"),
            ("[sandbox]\nnetwork = 'off'", "sandbox.network"),
        ] {
            let problem = Config::parse(text.as_bytes()).unwrap_err().to_string();
            assert!(problem.contains(cause), "{problem}");
        }
    }
}
