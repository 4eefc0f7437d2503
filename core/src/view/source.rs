//! The files that were handed over.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::base::error::Invalid;
use crate::base::folder::Folder;
use crate::base::limit::Limit;
use crate::base::path::SafePath;
use crate::invalid;

/// The most that is held of one file that is no trace.
const MAX_FILE: Limit = Limit::mib(512, "choose a proof, a trace, or the folder of a run or a ledger");

/// Named files: on a disk, in a page, or dropped on one. A name is a relative path.
pub trait FileSource {
    /// The names of all the files.
    fn names(&self) -> Vec<String>;

    /// A file's size in bytes, or 0 if it is missing.
    fn size(&self, name: &str) -> u64;

    /// Hands a file to `feed` in chunks, for as long as that asks for more.
    fn stream(&self, name: &str, feed: &mut dyn FnMut(&[u8]) -> bool) -> Result<(), Invalid>;
}

impl FileSource for BTreeMap<String, Vec<u8>> {
    fn names(&self) -> Vec<String> {
        self.keys().cloned().collect()
    }

    fn size(&self, name: &str) -> u64 {
        self.get(name).map_or(0, |bytes| bytes.len() as u64)
    }

    fn stream(&self, name: &str, feed: &mut dyn FnMut(&[u8]) -> bool) -> Result<(), Invalid> {
        let bytes = self.get(name).ok_or_else(|| invalid!("{name} is missing"))?;
        feed(bytes);
        Ok(())
    }
}

/// The files under a prefix. It keeps each that is read, so what is shown is what was checked.
pub struct TrackedFolder<'a> {
    source: &'a dyn FileSource,
    prefix: &'a str,
    files: RefCell<BTreeMap<String, Vec<u8>>>,
}

impl<'a> TrackedFolder<'a> {
    /// The files of `source` whose names begin with `prefix`.
    pub fn new(source: &'a dyn FileSource, prefix: &'a str) -> Self {
        Self {
            source,
            prefix,
            files: RefCell::default(),
        }
    }

    /// The bytes of a file, as they were when it was first read.
    pub fn file(&self, name: &str) -> Result<Vec<u8>, Invalid> {
        if let Some(bytes) = self.files.borrow().get(name) {
            return Ok(bytes.clone());
        }

        let path = format!("{}{name}", self.prefix);
        MAX_FILE.admit(name, self.source.size(&path))?;
        let mut bytes = Vec::new();
        self.source.stream(&path, &mut |chunk| {
            bytes.extend_from_slice(chunk);
            bytes.len() <= MAX_FILE.bytes
        })?;
        // A source may hold more than the size that it states.
        MAX_FILE.admit(name, bytes.len() as u64)?;

        self.files.borrow_mut().insert(name.to_owned(), bytes.clone());
        Ok(bytes)
    }

    /// The files that were read, by their names without the prefix.
    pub fn into_files(self) -> BTreeMap<String, Vec<u8>> {
        self.files.into_inner()
    }
}

impl Folder for TrackedFolder<'_> {
    fn read(&self, path: &SafePath) -> Result<Vec<u8>, Invalid> {
        self.file(path)
    }
}
