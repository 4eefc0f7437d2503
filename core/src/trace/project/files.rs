//! The interface through which the core sees a project's files.

use std::collections::BTreeMap;

use crate::base::limit::Limit;
use crate::base::path::AbsPath;

/// The largest file that is held against a trace. A larger one counts as one that cannot be read.
pub const MAX_FILE: Limit = Limit::mib(256, "leave it out of the scope");

/// The files that a trace is held against.
pub trait ProjectFiles {
    /// The bytes of a regular file.
    fn read(&self, path: &AbsPath) -> Option<Vec<u8>>;

    /// Whether `path` leads to a regular file.
    fn is_file(&self, path: &AbsPath) -> bool;

    /// Whether the path leads to a folder.
    fn is_folder(&self, _: &AbsPath) -> bool {
        false
    }

    /// Whether the path itself may be a symbolic link.
    fn is_link(&self, _: &AbsPath) -> bool {
        false
    }

    /// The path with its symbolic links resolved. A missing or looping part stays as it is.
    fn real_path(&self, path: &AbsPath) -> AbsPath {
        path.clone()
    }
}

/// Files that are held in memory.
impl ProjectFiles for BTreeMap<AbsPath, Vec<u8>> {
    fn read(&self, path: &AbsPath) -> Option<Vec<u8>> {
        self.get(path).cloned()
    }

    fn is_file(&self, path: &AbsPath) -> bool {
        self.contains_key(path)
    }

    fn is_folder(&self, path: &AbsPath) -> bool {
        self.keys()
            .any(|file| file.below(path).is_some_and(|rest| !rest.is_empty()))
    }
}
