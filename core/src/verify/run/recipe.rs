//! The profile that a run makes of `agentkit.toml`, and of what its caller adds.

use crate::base::lists::distinct;
use crate::protocol::contract::Contract;
use crate::protocol::profile::PathRule;
use crate::protocol::scaffold::ProfileDraft;
use crate::shell::CommandLine;
use crate::verify::config::Config;

impl Config {
    /// The limit for each command, if none is set.
    pub const DEFAULT_TIMEOUT_MS: u64 = 1_800_000;

    /// Lays the caller's settings over these. Its lists add to these, and the rest takes their place.
    pub fn with(mut self, callers: Self) -> Self {
        add_new(&mut self.checks, callers.checks);
        add_new(&mut self.setup, callers.setup);
        self.env.extend(callers.env);
        self.protect.extend(callers.protect);
        self.timeout = callers.timeout.or(self.timeout);
        self.reviewer = callers.reviewer.or(self.reviewer);
        self
    }

    /// The limit for each command, if one is set.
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

    /// What a profile with these settings is made of. `locate` finds a check's program.
    ///
    /// Its checks are `check-1`, `check-2` and so on, and every item of `contract` is reviewed.
    pub fn recipe<'a, E>(
        &'a self,
        contract: &Contract,
        allowed: &'a [PathRule],
        usual_variables: Vec<&'a str>,
        locate: &dyn Fn(&str) -> Result<String, E>,
    ) -> Result<ProfileDraft<'a>, E> {
        let named_variables = self.env.iter().map(|variable| variable.name.as_str());
        let mut variables = distinct(usual_variables.into_iter().chain(named_variables));
        variables.sort();

        let mut checks = Vec::new();
        let mut executables = Vec::new();
        for (number, check) in (1..).zip(&self.checks) {
            checks.push((format!("check-{number}"), check.words().to_vec()));
            executables.push((check.program(), locate(check.program())?));
        }

        let items = contract.acceptance.iter();
        Ok(ProfileDraft {
            checks,
            timeout_ms: self.timeout_ms().unwrap_or(Self::DEFAULT_TIMEOUT_MS),
            items: items.map(|item| item.contract_item_id.to_string()).collect(),
            protected: &self.protect,
            allowed,
            variables,
            executables,
        })
    }
}

/// Adds those of `more` that are not known yet.
fn add_new(known: &mut Vec<CommandLine>, mut more: Vec<CommandLine>) {
    more.retain(|command| !known.contains(command));
    known.extend(more);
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
