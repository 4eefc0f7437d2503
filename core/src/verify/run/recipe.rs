//! The profile that a run makes of `agentkit.toml`, and of what its caller adds.

use crate::base::lists::distinct;
use crate::protocol::contract::Contract;
use crate::protocol::profile::PathRule;
use crate::protocol::scaffold::ProfileDraft;
use crate::shell::CommandLine;
use crate::verify::config::Config;

impl Config {
    pub const DEFAULT_TIMEOUT_MS: u64 = 1_800_000;

    /// The caller's lists add to these, and the rest takes their place.
    pub fn with(mut self, callers: Self) -> Self {
        let add = |known: &mut Vec<CommandLine>, mut more: Vec<CommandLine>| {
            more.retain(|command| !known.contains(command));
            known.extend(more);
        };
        add(&mut self.checks, callers.checks);
        add(&mut self.setup, callers.setup);
        self.env.extend(callers.env);
        self.protect.extend(callers.protect);
        Self {
            timeout: callers.timeout.or(self.timeout),
            reviewer: callers.reviewer.or(self.reviewer),
            ..self
        }
    }

    pub fn timeout_ms(&self) -> Option<u64> {
        self.timeout.map(|seconds| seconds.get().min(u32::MAX.into()) * 1000)
    }

    /// The variables that it gives a value.
    pub fn values(&self) -> Vec<(String, String)> {
        self.env
            .iter()
            .filter_map(|variable| Some((variable.name.clone(), variable.value.clone()?)))
            .collect()
    }

    /// Its checks are `check-1`, `check-2` and so on, and every item of `contract` is reviewed. `locate` finds a program.
    pub fn recipe<'a, E>(
        &'a self,
        contract: &Contract,
        allowed: &'a [PathRule],
        usual_variables: Vec<&'a str>,
        locate: &dyn Fn(&str) -> Result<String, E>,
    ) -> Result<ProfileDraft<'a>, E> {
        let mut variables = distinct(usual_variables.into_iter().chain(self.env.iter().map(|it| &*it.name)));
        variables.sort();
        let checks = (1..)
            .zip(&self.checks)
            .map(|(number, check)| (format!("check-{number}"), check.words().into()));
        let executables = self
            .checks
            .iter()
            .map(|check| Ok((check.program(), locate(check.program())?)));
        Ok(ProfileDraft {
            checks: checks.collect(),
            timeout_ms: self.timeout_ms().unwrap_or(Self::DEFAULT_TIMEOUT_MS),
            items: contract
                .acceptance
                .iter()
                .map(|item| item.contract_item_id.to_string())
                .collect(),
            protected: &self.protect,
            allowed,
            variables,
            executables: executables.collect::<Result<_, E>>()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caller_adds_to_the_lists_and_replaces_the_rest() {
        let of = |text: &str| Config::parse(text.as_bytes()).unwrap();
        let config =
            of("checks = ['a', 'b']\ntimeout = 5\nreviewer = 'codex'").with(of("checks = ['b', 'c']\ntimeout = 7"));
        assert_eq!(config.checks, of("checks = ['a', 'b', 'c']").checks);
        assert_eq!((config.timeout_ms(), config.reviewer.is_some()), (Some(7000), true));
    }
}
