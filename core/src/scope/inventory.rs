//! A project's files before a run, to be compared with what is there after it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;

pub type Entries = BTreeMap<String, InventoryEntry>;

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Inventory {
    format: &'static str,
    files: Entries,
}

/// A file, or with `link` a symbolic link.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "InventoryEntry")
)]
pub struct InventoryEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    sha256: Option<Digest>,
    /// In octal, such as `644`.
    #[serde(skip_serializing_if = "Option::is_none")]
    mode: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<String>,
}

impl Inventory {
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
    pub fn file(sha256: Digest, mode: u32, lines: Option<u32>) -> Self {
        Self {
            sha256: Some(sha256),
            mode: Some(format!("{:03o}", mode & 0o7777)),
            lines,
            link: None,
        }
    }

    pub fn link(target: String) -> Self {
        Self {
            link: Some(target),
            ..Self::default()
        }
    }

    pub fn is_file(&self) -> bool {
        self.sha256.is_some()
    }

    fn identity(&self) -> (Option<Digest>, Option<&str>, Option<&str>) {
        (self.sha256, self.mode.as_deref(), self.link.as_deref())
    }
}

/// The paths that were added, removed or changed, sorted.
pub fn changes<'a>(before: &'a Entries, after: &'a Entries) -> Vec<&'a str> {
    let differs = |path: &&String| {
        before.get(*path).map(InventoryEntry::identity) != after.get(*path).map(InventoryEntry::identity)
    };
    let paths: std::collections::BTreeSet<_> = before.keys().chain(after.keys()).filter(differs).collect();
    paths.into_iter().map(String::as_str).collect()
}

/// Counts a file's lines as it comes in chunks.
#[derive(Default)]
pub struct LineCounter {
    ended: usize,
    is_in_line: bool,
}

impl LineCounter {
    pub fn push(&mut self, chunk: &[u8]) {
        let is_first = self.ended == 0 && !self.is_in_line;
        let chunk = chunk
            .strip_prefix("\u{feff}".as_bytes())
            .filter(|_| is_first)
            .unwrap_or(chunk);
        self.ended += memchr::memchr_iter(b'\n', chunk).count();
        self.is_in_line = chunk.last().map_or(self.is_in_line, |&last| last != b'\n');
    }

    pub fn count(&self) -> u32 {
        u32::try_from(self.ended + usize::from(self.is_in_line)).unwrap_or(u32::MAX)
    }
}
