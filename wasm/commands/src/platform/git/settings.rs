//! Reading a repository's settings, and giving some to another.

use agentkit_core::verify::checkout::git_settings::{GitSetting, GitSettings};

use super::{Git, GitProcess, NO_HOOKS};
use crate::failure::Result;

impl<'a> Git<'a> {
    pub async fn settings(&self) -> Result<GitSettings> {
        Ok(GitSettings::parse(
            &self.start(&["config", "--list", "--show-scope", "-z"])?.text().await?,
        ))
    }

    /// Stores settings in this repository, which must be one of our own.
    pub async fn configure(&self, settings: &[GitSetting]) -> Result<()> {
        for (name, value) in settings {
            self.start(&["config", "--", name, value])?.bytes().await?;
        }
        Ok(())
    }

    /// Asks with no hooks, and with settings that neither a file nor a list of processes shows.
    pub fn start_with_settings(&self, settings: &[GitSetting], args: &[&str]) -> Result<GitProcess<'a>> {
        let inherited: usize = self
            .system
            .variable("GIT_CONFIG_COUNT")
            .and_then(|it| it.parse().ok())
            .unwrap_or(0);
        let mut variables = vec![("GIT_CONFIG_COUNT".to_owned(), (inherited + settings.len()).to_string())];
        for (index, (name, value)) in (inherited..).zip(settings) {
            variables.push((format!("GIT_CONFIG_KEY_{index}"), name.clone()));
            variables.push((format!("GIT_CONFIG_VALUE_{index}"), value.clone()));
        }
        let variables: Vec<_> = variables.iter().map(|(name, value)| (&**name, &**value)).collect();
        self.start_with(&[&NO_HOOKS, args].concat(), &variables, Vec::new())
    }
}
