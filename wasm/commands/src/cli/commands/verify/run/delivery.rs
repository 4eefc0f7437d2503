//! The flags that say what becomes of a run's result.

use agentkit_core::base::path::AbsPath;
use agentkit_core::require;
use agentkit_core::verify::proof::Key;

use super::flags::{KEY, OUT, TRACE};
use crate::cli::Args;
use crate::cli::commands::proof::{self, Audits};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::checkout::SavedProofOptions;
use crate::services::output::OutputKind;

/// The key, the place and the audits for a run's proof.
pub struct OutputOptions {
    pub key: Option<Key>,
    /// Its path, as it was given and as an absolute one.
    key_file: Option<(String, AbsPath)>,
    out: Option<AbsPath>,
    pub audits: Audits,
}

impl OutputOptions {
    pub fn from_flags(system: &System<'_>, args: &Args) -> Result<Self> {
        let out = args
            .get(&OUT)
            .map(|name| proof::destination(system, name))
            .transpose()?;
        let key_file = args.get(&KEY).filter(|name| *name != "-");
        let key_file = key_file
            .map(|name| system.resolve(name).map(|path| (name.to_owned(), path)))
            .transpose()?;
        Ok(Self {
            key: proof::key(system, args)?,
            key_file,
            out,
            audits: proof::audits(system, args)?,
        })
    }

    pub fn wishes(&self) -> SavedProofOptions {
        SavedProofOptions {
            out: self.out.clone(),
            is_signed: self.key.is_some(),
            lacks_audits: !self.audits.is_empty(),
        }
    }

    /// The wishes of a run that is resumed. Refuses to make less of a proof than was asked for `earlier`.
    pub fn wishes_after(&self, system: &System<'_>, earlier: &SavedProofOptions) -> Result<SavedProofOptions> {
        let mut wishes = self.wishes();
        require!(
            wishes.is_signed || !earlier.is_signed,
            "this run's proof is to be signed; give {KEY} again"
        );
        require!(
            wishes.lacks_audits || !earlier.lacks_audits,
            "this run was stopped before it had stored its audits; give {TRACE} again"
        );
        if wishes.out.is_none()
            && let Some(out) = &earlier.out
        {
            OutputKind::Proof.admit(system, out)?;
            wishes.out = Some(out.clone());
        }
        Ok(wishes)
    }

    /// Refuses to give checks these variables if one holds the key or its path.
    pub fn keep_the_key_from(&self, variables: &[(String, String)]) -> Result<()> {
        for (name, value) in variables {
            require!(
                !self.gives_away_the_key(value),
                "{name} would give the checks the signing key; leave it out"
            );
        }
        Ok(())
    }

    pub fn gives_away_the_key(&self, value: &str) -> bool {
        let names_it =
            |(given, path): &(String, AbsPath)| value.contains(&**path) || value == given && given.contains(['/', '.']);
        self.key.as_ref().is_some_and(|key| key.is_in(value)) || self.key_file.as_ref().is_some_and(names_it)
    }
}
