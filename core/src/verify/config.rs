//! `agentkit.toml`: how a project wants its commits verified.

use std::str::FromStr;

use serde::Deserialize;

use crate::base::error::Invalid;
use crate::base::field::AtLeast;
use crate::base::json;
use crate::base::limit::Limit;
use crate::base::terminal::{argv_line, command_line};
use crate::protocol::profile::{PathRule, Profile, When};
use crate::shell::{NotPlain, plain_words};
use crate::{invalid, json_string, require};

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

crate::words! {
    pub enum AgentName { Claude, Codex, Codebuddy, Gemini, Opencode }
}

impl Config {
    pub fn parse(bytes: &[u8]) -> Result<Self, Invalid> {
        MAX_FILE.admit("it", bytes.len() as u64)?;
        json::decode(&json::from_toml(bytes)?)
    }

    /// What it asks for and the profile lacks.
    pub fn unmet_by(&self, profile: &Profile) -> Vec<String> {
        let is_run = |command: &CommandLine| {
            let mut checks = profile.l0_checks.iter().filter(|check| *check.argv == *command.0);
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

/// A program and its arguments, split by POSIX quoting. No shell ever sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandLine(Vec<String>);

impl CommandLine {
    pub fn words(&self) -> &[String] {
        &self.0
    }

    pub fn program(&self) -> &str {
        self.0.first().map_or("", String::as_str)
    }
}

impl FromStr for CommandLine {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let in_a_shell = in_a_shell(text);
        let words = plain_words(text.trim()).map_err(|problem| match problem {
            NotPlain::Special(_) => invalid!("`{text}` is run without a shell, and {problem}; write {in_a_shell}"),
            NotPlain::Unfinished => invalid!("`{text}` cannot be split into words: {problem}"),
        })?;
        let command = Self(words);
        require!(
            !command.program().is_empty() && !text.contains('\0'),
            "must name a program"
        );
        require!(
            !command
                .program()
                .split_once('=')
                .is_some_and(|(name, _)| is_variable_name(name)),
            "`{text}` is run without a shell, so it cannot set a variable; use --env, or write {in_a_shell}"
        );
        Ok(command)
    }
}

/// The command that has a shell run `script`, and fails if any part of it does.
fn in_a_shell(script: &str) -> String {
    // A plain `sh -c 'npm test | tail'` would exit as `tail` does, whatever the tests did.
    if script.contains(['|', ';', '\n']) {
        command_line(["bash", "-c", &format!("set -eo pipefail; {script}")])
    } else {
        command_line(["sh", "-c", script])
    }
}

impl std::fmt::Display for CommandLine {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&argv_line(&self.0))
    }
}

json_string!(CommandLine, { "minLength": 1 });

/// `NAME`, which passes on the caller's value, or `NAME=VALUE`.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub value: Option<String>,
}

impl FromStr for Variable {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let (name, value) = text
            .split_once('=')
            .map_or((text, None), |(name, value)| (name, Some(value)));
        require!(
            is_variable_name(name),
            "must be NAME or NAME=VALUE, and `{name}` is no name of a variable"
        );
        Ok(Self {
            name: name.to_owned(),
            value: value.map(str::to_owned),
        })
    }
}

impl std::fmt::Display for Variable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.name)?;
        self.value.iter().try_for_each(|value| write!(formatter, "={value}"))
    }
}

json_string!(Variable, { "pattern": "^[A-Za-z_][A-Za-z0-9_]*(=|$)" });

fn is_variable_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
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
