//! `agentkit.toml`: how a project wants its commits verified.

use serde::Deserialize;

use crate::agents::AgentName;
use crate::base::error::Invalid;
use crate::base::field::AtLeast;
use crate::base::json;
use crate::base::limit::Limit;
use crate::base::variable::Variable;
use crate::protocol::profile::{PathRule, Profile, When};
use crate::shell::CommandLine;

pub const FILE: &str = "agentkit.toml";

const MAX_FILE: Limit = Limit::mib(16, "shorten it");

/// How a project wants its commits verified. It is read from the base, so the work under test cannot choose its checks.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(title = "agentkit.toml"))]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Run before the review, and again after it.
    pub checks: Vec<CommandLine>,
    /// Run once, before the checks.
    pub setup: Vec<CommandLine>,
    /// What commands are given besides the usual variables, such as `PATH` and `HOME`.
    pub env: Vec<Variable>,
    /// The paths that a commit may not change.
    pub protect: Vec<PathRule>,
    /// The limit for each command, in seconds.
    pub timeout: Option<AtLeast<1>>,
    pub reviewer: Option<AgentName>,
}

impl Config {
    pub fn parse(bytes: &[u8]) -> Result<Self, Invalid> {
        MAX_FILE.admit("it", bytes.len() as u64)?;
        json::decode(&json::from_toml(bytes)?)
    }

    /// What it asks for and the profile lacks.
    pub fn unmet_by(&self, profile: &Profile) -> Vec<String> {
        let is_run = |command: &CommandLine| {
            let mut checks = profile.l0_checks.iter().filter(|check| *check.argv == *command.words());
            checks.any(|it| it.stage == When::Both && &*it.cwd_rel == "." && *it.expected_exit_codes == [0])
        };
        let is_protected = |path: &PathRule| profile.protected_verifier_paths.iter().any(|rule| rule.covers(path));
        let checks = self
            .checks
            .iter()
            .filter(|check| !is_run(check))
            .map(|check| format!("the check `{check}`"));
        let paths = self.protect.iter().filter(|path| !is_protected(path));
        checks
            .chain(paths.map(|path| format!("the protection of {path}")))
            .collect()
    }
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
        ] {
            let problem = Config::parse(text.as_bytes()).unwrap_err().to_string();
            assert!(problem.contains(cause), "{problem}");
        }
    }
}
