//! Reading and changing the files of an agent, which are also the user's.

use agentkit_core::base::limit::Limit;
use agentkit_core::base::path::AbsPath;
use agentkit_core::require;

use crate::failure::Result;
use crate::platform::system::System;

const MAX_FILE: Limit = Limit::mib(1, "edit it by hand");

/// A file that holds a skill or the hook.
#[derive(PartialEq)]
pub struct TargetFile {
    pub path: AbsPath,
    /// A folder above the file that is never removed. Those between the two go when they are empty.
    pub base: AbsPath,
}

impl TargetFile {
    /// The file's bytes, or `None` if there is nothing at its path.
    pub fn read(&self, system: &System<'_>) -> Result<Option<Vec<u8>>> {
        if !system.exists(&self.path) {
            return Ok(None);
        }
        require!(
            system.is_file(&self.path),
            "it is no file, or a link that leads to none"
        );
        system.open(&self.path)?.read_to_end(MAX_FILE).map(Some)
    }

    /// Makes the file, and the folders above it.
    pub fn create(&self, system: &System<'_>, text: &str) -> Result<()> {
        system.make_dirs(&self.path.join(".."))?;
        system.write(&self.path, text.as_bytes())
    }

    /// Replaces the file's text. Its mode stays, and so does a link to it.
    pub fn rewrite(&self, system: &System<'_>, text: &str) -> Result<()> {
        system.rewrite(&self.path, text.as_bytes())
    }

    /// Removes the file, and the folders that held nothing else.
    pub fn delete(&self, system: &System<'_>) -> Result<()> {
        // Settings that are a link to a dotfile stay one.
        if self.path.ends_with(".json") && system.is_link(&self.path) {
            return self.rewrite(system, "{}\n");
        }
        system.remove_and_prune(&self.path, &self.base)
    }
}
