//! What the log remembers of each file, so that it reads a session only once.
//!
//! The stored form is a digest on one line, and then JSON. The digest covers the JSON and the build, so a damaged
//! cache and one of another build both count as empty.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::entry::LogEntry;
use crate::base::digest::Digest;
use crate::base::path::AbsPath;
use crate::base::time::Timestamp;

/// What was learnt of each session and run, by its path.
#[derive(Default)]
pub struct LogCache {
    readings: BTreeMap<AbsPath, (FileStamp, CachedReading)>,
    has_changed: bool,
}

/// What tells one version of a file from another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileStamp {
    pub size: u64,
    pub modified: Timestamp,
}

/// How far a file was read, and what it gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CachedReading {
    /// Only its start was read, since its work was done in this folder, which was not asked for.
    Folder(AbsPath),
    /// It has no place in the log, as a sub-agent's session has none.
    Unlisted,
    Entry(Box<LogEntry>),
}

impl LogCache {
    /// Reads the stored form. It is empty unless that is whole, and was written by this `build`.
    pub fn from_bytes(bytes: &[u8], build: &str) -> Self {
        let mut parts = bytes.splitn(2, |byte| *byte == b'\n');
        let (Some(first_line), Some(json)) = (parts.next(), parts.next()) else {
            return Self::default();
        };
        if first_line != seal(json, build).as_bytes() {
            return Self::default();
        }
        Self {
            readings: serde_json::from_slice(json).unwrap_or_default(),
            has_changed: false,
        }
    }

    /// The stored form, unless nothing has changed since it was read.
    pub fn to_bytes_if_changed(&self, build: &str) -> Option<Vec<u8>> {
        if !self.has_changed {
            return None;
        }
        let json = serde_json::to_string(&self.readings).ok()?;
        Some(format!("{}\n{json}", seal(json.as_bytes(), build)).into_bytes())
    }

    /// What is known of the file at `path`, if it has not changed since.
    pub fn get(&self, path: &AbsPath, stamp: FileStamp) -> Option<&CachedReading> {
        let (known_stamp, reading) = self.readings.get(path)?;
        (*known_stamp == stamp).then_some(reading)
    }

    /// Remembers what a file gave. `stamp` must be from before it was read, so that a write meanwhile outdates it.
    pub fn insert(&mut self, path: AbsPath, stamp: FileStamp, reading: CachedReading) {
        self.readings.insert(path, (stamp, reading));
        self.has_changed = true;
    }

    /// Forgets the files that are gone, so that no text outlives its session.
    pub fn keep_only(&mut self, is_there: &dyn Fn(&AbsPath) -> bool) {
        let count = self.readings.len();
        self.readings.retain(|path, _| is_there(path));
        self.has_changed |= self.readings.len() != count;
    }
}

fn seal(json: &[u8], build: &str) -> String {
    Digest::of_parts(&[build.as_bytes(), json]).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stamp(size: u64, modified_ms: i64) -> FileStamp {
        FileStamp {
            size,
            modified: Timestamp::from_millis(modified_ms),
        }
    }

    fn stored() -> Vec<u8> {
        let mut cache = LogCache::default();
        cache.insert(AbsPath::root(), stamp(1, 2), CachedReading::Unlisted);
        cache.to_bytes_if_changed("build").unwrap()
    }

    fn knows(bytes: &[u8], build: &str, stamp: FileStamp) -> bool {
        LogCache::from_bytes(bytes, build)
            .get(&AbsPath::root(), stamp)
            .is_some()
    }

    #[test]
    fn a_reading_holds_for_one_size_time_and_build() {
        assert!(knows(&stored(), "build", stamp(1, 2)));
        assert!(!knows(&stored(), "build", stamp(9, 2)));
        assert!(!knows(&stored(), "build", stamp(1, 9)));
        assert!(!knows(&stored(), "other", stamp(1, 2)));
    }

    #[test]
    fn any_damage_empties_it() {
        for index in 0..stored().len() {
            let mut bytes = stored();
            assert!(!knows(bytes.get(..index).unwrap(), "build", stamp(1, 2)));
            *bytes.get_mut(index).unwrap() ^= 1;
            assert!(!knows(&bytes, "build", stamp(1, 2)));
        }
    }

    #[test]
    fn it_is_written_again_only_after_a_change() {
        let mut cache = LogCache::from_bytes(&stored(), "build");
        cache.keep_only(&|_| true);
        assert_eq!(cache.to_bytes_if_changed("build"), None);
        cache.keep_only(&|_| false);
        assert!(cache.to_bytes_if_changed("build").unwrap().ends_with(b"\n{}"));
    }
}
