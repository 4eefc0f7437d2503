//! A cheap look at a whole tree, to tell whether anything in it has changed.

use std::collections::BTreeMap;

use agentkit_core::base::digest::Digest;
use agentkit_core::base::json;
use agentkit_core::base::path::AbsPath;
use agentkit_core::verify::sandbox::Role;
use serde::Serialize;

use crate::platform::git::{Git, SET_ASIDE};
use crate::platform::host::Stat;
use crate::platform::system::System;

/// The stamp of each file of a tree by its path, whether Git ignores it or not.
///
/// Of a file whose name is not UTF-8, only the name is known.
pub struct TreeFingerprint(BTreeMap<String, Option<FileStamp>>);

/// A file's size, time of change and mode. It is a tuple because stored digests cover its JSON.
#[derive(PartialEq, Serialize)]
struct FileStamp(u64, i64, u32);

impl TreeFingerprint {
    /// Looks at every file below `tree`, but for those in a `.git`, and at what Git and the commands keep beside it.
    pub fn take(system: &System<'_>, tree: &AbsPath) -> Self {
        let mut files = BTreeMap::new();
        let mut folders = vec![String::new()];
        for beside in [Git::own_folders_of(tree), Role::Check.folder_beside(tree)] {
            folders.push(format!("../{}/", beside.name()));
        }
        while let Some(folder) = folders.pop() {
            let place = tree.join(&folder);
            for name in system.list(&place).unwrap_or_default() {
                if name == ".git" || (name == SET_ASIDE && folder.starts_with("../")) {
                    continue;
                }
                let stat = system.host.stat(&format!("{place}/{name}"), false).ok();
                if stat.is_some_and(|stat| stat.is_dir()) {
                    folders.push(format!("{folder}{name}/"));
                } else {
                    files.insert(format!("{folder}{name}"), stat.map(FileStamp::from));
                }
            }
        }
        Self(files)
    }

    /// The digest of all stamps, to be stored.
    pub fn digest(&self) -> Digest {
        Digest::of_bytes(json::pretty(&self.0).as_bytes())
    }

    /// The files that were made, changed or removed between this fingerprint and a `later` one.
    pub fn differences(&self, later: &Self) -> Vec<String> {
        let mut paths = Vec::new();
        for (path, stamp) in &later.0 {
            if self.0.get(path) != Some(stamp) {
                paths.push(path.clone());
            }
        }
        let removed = self.0.keys().filter(|path| !later.0.contains_key(*path));
        paths.extend(removed.cloned());
        paths
    }
}

impl From<Stat> for FileStamp {
    fn from(stat: Stat) -> Self {
        Self(stat.size, stat.modified_ms, stat.mode)
    }
}
