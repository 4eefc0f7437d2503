//! Stored files, as an audit sees them.

use crate::base::digest::{Digest, Seal};
use crate::base::error::Invalid;
use crate::base::json::{self, Value};
use crate::base::path::SafePath;
use crate::require;

/// The folder of a run, a ledger or a loop: on a disk, in an archive or in a browser's memory.
pub trait Folder {
    /// The bytes of a file that, with links followed, lies inside the folder.
    fn read(&self, path: &SafePath) -> Result<Vec<u8>, Invalid>;

    /// The digest of a file, which a folder on a disk can compute without holding the file in memory.
    fn digest(&self, path: &SafePath) -> Result<Digest, Invalid> {
        Ok(Digest::of_bytes(&self.read(path)?))
    }
}

/// What an audit found to be wrong with a folder.
#[derive(Debug, PartialEq, Eq)]
pub enum Damage {
    /// Something that should be there cannot be had.
    Unavailable(Invalid),
    /// Something is not what was recorded.
    Altered(Invalid),
}

impl From<Invalid> for Damage {
    fn from(problem: Invalid) -> Self {
        Self::Altered(problem)
    }
}

impl From<Damage> for Invalid {
    fn from(damage: Damage) -> Self {
        match damage {
            Damage::Unavailable(problem) | Damage::Altered(problem) => problem,
        }
    }
}

impl dyn Folder + '_ {
    /// Like [`Folder::read`], for a path that has not been checked yet.
    pub fn bytes(&self, path: &str) -> Result<Vec<u8>, Invalid> {
        self.read(&path.parse()?)
    }

    /// The text of a file. Bytes that are not UTF-8 become replacement characters.
    pub fn text(&self, path: &str) -> Result<String, Invalid> {
        // Text that is sound is not copied.
        match String::from_utf8(self.bytes(path)?) {
            Ok(text) => Ok(text),
            Err(unsound) => Ok(String::from_utf8_lossy(unsound.as_bytes()).into_owned()),
        }
    }

    /// The JSON in a file.
    pub fn json(&self, path: &str) -> Result<Value, Damage> {
        let at_path = |problem: Invalid| problem.within(path);
        let safe_path = path.parse().map_err(at_path)?;
        let bytes = self.read(&safe_path).map_err(Damage::Unavailable)?;
        Ok(json::parse_stored(&bytes).map_err(at_path)?)
    }

    /// The envelope at `path`, if it is rightly sealed with the digest that was recorded.
    pub fn sealed(&self, path: &str, seal: Seal, recorded: Digest) -> Result<Value, Damage> {
        let json = self.json(path)?;
        let digest = seal.check(&json).map_err(|problem| problem.within(path))?;
        require!(digest == recorded, "{path} is not what the journal recorded");
        Ok(json)
    }
}
