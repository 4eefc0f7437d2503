//! A project's files before a run, to be compared with what is there after it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;

/// A project's files and links, by their paths from its root.
pub type Entries = BTreeMap<String, InventoryEntry>;

/// A project's files and links, as a document.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Inventory {
    format: &'static str,
    files: Entries,
}

/// A file, or with `link` a symbolic link.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct InventoryEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    sha256: Option<Digest>,
    /// The permissions in octal, such as `644`.
    #[serde(skip_serializing_if = "Option::is_none")]
    mode: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<String>,
}

impl Inventory {
    /// The document that lists these entries.
    pub fn new(files: Entries) -> Self {
        Self {
            format: "agentkit-inventory/v1",
            files,
        }
    }

    /// Whether to list what is at this path, relative to the root.
    pub fn includes(path: &str) -> bool {
        path != ".git"
    }
}

impl InventoryEntry {
    /// The entry of a regular file.
    pub fn file(sha256: Digest, mode: u32, lines: Option<u32>) -> Self {
        Self {
            sha256: Some(sha256),
            mode: Some(format!("{:03o}", mode & 0o7777)),
            lines,
            link: None,
        }
    }

    /// The entry of a symbolic link.
    pub fn link(target: String) -> Self {
        Self {
            link: Some(target),
            ..Self::default()
        }
    }

    /// Whether it is a regular file.
    pub fn is_file(&self) -> bool {
        self.sha256.is_some()
    }

    /// Whether both describe the same thing. Only one of them may have had its lines counted.
    fn is_same_as(&self, other: &Self) -> bool {
        self.sha256 == other.sha256 && self.mode == other.mode && self.link == other.link
    }
}

/// The paths that were added, removed or changed, sorted.
pub fn changed_paths(before: &Entries, after: &Entries) -> Vec<String> {
    let has_changed = |path: &&String| match (before.get(*path), after.get(*path)) {
        (Some(old), Some(new)) => !old.is_same_as(new),
        _ => true,
    };
    let changed: BTreeSet<&String> = before.keys().chain(after.keys()).filter(has_changed).collect();
    changed.into_iter().cloned().collect()
}

/// A count of the lines of a file that comes in chunks.
#[derive(Default)]
pub struct LineCounter {
    line_feeds: usize,
    has_unfinished_line: bool,
}

impl LineCounter {
    /// Takes the next chunk of the file.
    pub fn push(&mut self, mut chunk: &[u8]) {
        const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

        let is_at_start = self.line_feeds == 0 && !self.has_unfinished_line;
        if is_at_start && let Some(rest) = chunk.strip_prefix(BYTE_ORDER_MARK) {
            chunk = rest;
        }
        self.line_feeds += memchr::memchr_iter(b'\n', chunk).count();
        if let Some(&last) = chunk.last() {
            self.has_unfinished_line = last != b'\n';
        }
    }

    /// The number of lines so far. The last needs no line feed.
    pub fn count(&self) -> u32 {
        let lines = self.line_feeds + usize::from(self.has_unfinished_line);
        u32::try_from(lines).unwrap_or(u32::MAX)
    }
}
