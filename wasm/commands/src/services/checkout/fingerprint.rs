//! A cheap look at a whole tree, to tell whether anything in it has changed.

use std::collections::BTreeMap;

use agentkit_core::base::digest::Digest;
use agentkit_core::base::json;
use agentkit_core::base::path::AbsPath;
use serde::Serialize;

use crate::platform::host::Stat;
use crate::platform::system::System;

/// Each file by its path, whether Git ignores it or not. Of one whose name is not UTF-8, only the name is known.
pub struct Fingerprint(BTreeMap<String, Option<Stamp>>);

#[derive(PartialEq, Serialize)]
struct Stamp(u64, i64, u32);

impl Fingerprint {
    pub fn of(system: &System<'_>, tree: &AbsPath) -> Self {
        let (mut files, mut folders) = (BTreeMap::new(), vec![String::new()]);
        while let Some(folder) = folders.pop() {
            let place = tree.join(&folder);
            for name in system
                .list(&place)
                .unwrap_or_default()
                .iter()
                .filter(|name| *name != ".git")
            {
                let stat = system.host.stat(&format!("{place}/{name}"), false).ok();
                if stat.is_some_and(|stat| stat.is_dir()) {
                    folders.push(format!("{folder}{name}/"));
                } else {
                    files.insert(format!("{folder}{name}"), stat.map(Stamp::of));
                }
            }
        }
        Self(files)
    }

    pub fn digest(&self) -> Digest {
        Digest::of_bytes(json::pretty(&self.0).as_bytes())
    }

    /// The files that were made, changed or removed in between.
    pub fn differences(&self, later: &Self) -> Vec<String> {
        let changed = later
            .0
            .iter()
            .filter(|(path, stamp)| self.0.get(*path) != Some(stamp))
            .map(|(path, _)| path);
        changed
            .chain(self.0.keys().filter(|path| !later.0.contains_key(*path)))
            .cloned()
            .collect()
    }
}

impl Stamp {
    fn of(
        Stat {
            size,
            modified_ms,
            mode,
        }: Stat,
    ) -> Self {
        Self(size, modified_ms, mode)
    }
}
