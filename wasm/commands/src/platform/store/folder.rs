//! The files of one run, ledger or loop.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::error::Invalid;
use agentkit_core::base::folder::Folder;
use agentkit_core::base::json;
use agentkit_core::base::path::{AbsPath, SafePath};
use agentkit_core::require;
use serde::Serialize;

use crate::failure::Result;
use crate::platform::system::System;

/// The largest file that is hashed here. The host is faster, but Node must first load a module, which takes as long as
/// hashing a few files of this size.
const SMALL_FILE_BYTES: u64 = 32 * 1024;

/// The folder of a run, a ledger or a loop on this machine. The core's audits read it as a [`Folder`].
#[derive(Clone)]
pub struct StateFolder<'a> {
    pub system: &'a System<'a>,
    pub path: AbsPath,
}

impl StateFolder<'_> {
    /// Writes a file durably, with the folders that it needs, unless it is there already with these bytes.
    pub fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.path.join(name);
        let folder = path.join("..");
        if self.system.is_file(&path) && self.system.read(&path).is_ok_and(|stored| stored == bytes) {
            // Whoever wrote it may have died before its name was flushed.
            return self.system.sync(&folder);
        }
        self.system.make_dirs(&folder)?;
        self.system.write(&path, bytes)
    }

    /// Like [`Self::put`], for a value as indented JSON.
    pub fn put_json(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.put(name, json::pretty(value).as_bytes())
    }

    /// The regular file of that name, unless a link leads out of the folder.
    pub fn locate(&self, name: &str) -> Result<AbsPath> {
        let path = self.system.real_path(&self.path.join(name))?;
        let real_folder = self.system.real_path(&self.path)?;
        require!(
            path.below(&real_folder).is_some(),
            "{name} is a link out of {}",
            self.path
        );
        require!(self.system.is_file(&path), "{path} is no regular file");
        Ok(path)
    }
}

impl Folder for StateFolder<'_> {
    fn read(&self, name: &SafePath) -> Result<Vec<u8>, Invalid> {
        let path = self.locate(name)?;
        Ok(self.system.read(&path)?)
    }

    fn digest(&self, name: &SafePath) -> Result<Digest, Invalid> {
        let path = self.locate(name)?;
        let is_small = self
            .system
            .stat(&path)
            .is_some_and(|stat| stat.size <= SMALL_FILE_BYTES);
        if is_small {
            Ok(Digest::of_bytes(&self.system.read(&path)?))
        } else {
            Ok(self.system.hash_file(&path)?)
        }
    }
}
