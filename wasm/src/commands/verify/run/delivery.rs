//! The flags that say what becomes of a run's result.

use agentkit_core::path::AbsPath;
use agentkit_core::proof::Key;
use agentkit_core::require;

use super::flags::{KEY, OUT};
use crate::cli::Args;
use crate::commands::proof::{self, Audits};
use crate::failure::Result;
use crate::system::System;

/// None of it is stored, so the reviewer cannot come across it.
pub struct Delivery {
    pub key: Option<Key>,
    /// Its path, as it was given and as an absolute one.
    key_file: Option<(String, AbsPath)>,
    pub out: Option<AbsPath>,
    pub audits: Audits,
}

impl Delivery {
    pub fn from_flags(system: &System<'_>, args: &Args) -> Result<Self> {
        let out = args.get(&OUT).map(|name| proof::destination(system, name)).transpose()?;
        let key_file = args.get(&KEY).filter(|name| *name != "-");
        let key_file = key_file.map(|name| system.resolve(name).map(|path| (name.to_owned(), path))).transpose()?;
        Ok(Self { key: proof::key(system, args)?, key_file, out, audits: proof::audits(system, args)? })
    }

    /// Refuses to give checks these variables if one holds the key or its path.
    pub fn keep_the_key_from(&self, variables: &[(String, String)]) -> Result<()> {
        for (name, value) in variables {
            require!(!self.gives_away_the_key(value), "{name} would give the checks the signing key; leave it out");
        }
        Ok(())
    }

    pub fn gives_away_the_key(&self, value: &str) -> bool {
        let names_it =
            |(given, path): &(String, AbsPath)| value.contains(&**path) || value == given && given.contains(['/', '.']);
        self.key.as_ref().is_some_and(|key| key.is_in(value)) || self.key_file.as_ref().is_some_and(names_it)
    }
}
