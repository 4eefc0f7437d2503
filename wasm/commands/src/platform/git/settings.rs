//! Reading a repository's settings, and giving some to another.

use agentkit_core::verify::checkout::git_settings::{GitSetting, GitSettings};

use super::{Git, GitProcess, NO_HOOKS};
use crate::failure::Result;

impl<'a> Git<'a> {
    /// Every setting of the user's repository, whichever file it comes from. They are read once.
    pub async fn settings(&self) -> Result<&GitSettings> {
        if let Some(known) = self.settings.get() {
            return Ok(known);
        }
        let listing = self.start(&["config", "--list", "--show-scope", "-z"])?.text().await?;
        Ok(self.settings.get_or_init(|| GitSettings::parse(&listing)))
    }

    /// Stores settings in this repository, which must be one of our own.
    pub async fn configure(&self, settings: &[GitSetting]) -> Result<()> {
        for (name, value) in settings {
            self.start(&["config", "--", name, value])?.bytes().await?;
        }
        Ok(())
    }

    /// Like [`Self::start`], with no hooks, and with settings that neither a file nor a list of processes shows.
    pub fn start_with_settings(&self, settings: &[GitSetting], args: &[&str]) -> Result<GitProcess<'a>> {
        // The user may have given settings in the same way, so ours are numbered after theirs.
        let users_count = self.system.variable("GIT_CONFIG_COUNT");
        let first: usize = users_count.and_then(|count| count.parse().ok()).unwrap_or(0);

        let mut variables = vec![("GIT_CONFIG_COUNT".to_owned(), (first + settings.len()).to_string())];
        for (number, (name, value)) in (first..).zip(settings) {
            variables.push((format!("GIT_CONFIG_KEY_{number}"), name.clone()));
            variables.push((format!("GIT_CONFIG_VALUE_{number}"), value.clone()));
        }

        let variables: Vec<_> = variables
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()))
            .collect();
        self.start_with(&[&NO_HOOKS, args].concat(), &variables, Vec::new())
    }
}
