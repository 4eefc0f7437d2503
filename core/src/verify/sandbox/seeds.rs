//! What the private folders hold before the first command: copies of settings and, with no overlay, links to what is lent.

use std::collections::BTreeMap;

use super::confinement::Sandbox;
use super::private_folders::PrivateFolders;
use super::toolchains::{PartKind, Store, parts_for};
use crate::base::path::AbsPath;
use crate::verify::checkout::files::MachineFiles;

/// Past this many entries a store is not linked, and its tool starts without it. Each link takes some 20 µs.
const MAX_LINKS_FOR_A_STORE: usize = 100_000;

/// A file to make in a private folder.
#[derive(Debug, PartialEq, Eq)]
pub enum Seed {
    /// A symbolic link with this target.
    Link(AbsPath),
    Text(String),
}

impl Sandbox {
    /// The files to make before the first command with these variables, for a commit with these `paths`.
    pub fn seeds(
        &self,
        files: &dyn MachineFiles,
        variables: &[(String, String)],
        paths: &[&str],
    ) -> BTreeMap<AbsPath, Seed> {
        let variables = self.with_home(variables);
        let mut seeder = Seeder {
            files,
            folders: self.private_folders(&variables),
            seeds: BTreeMap::new(),
        };
        let needs_links = !self.settings.engine.has_overlays();
        for (path, kind) in parts_for(&variables) {
            match kind {
                PartKind::Settings { format, .. } => {
                    let text = files.read(&path).and_then(|bytes| String::from_utf8(bytes).ok());
                    if let Some(copy) = text.and_then(|text| format.without_secrets(&text)) {
                        seeder.add(&path, Seed::Text(copy));
                    }
                }
                PartKind::Installed if needs_links => seeder.link(&path),
                PartKind::Cache { stores } if needs_links => {
                    let is_used = |store: &&Store| store.language.is_none_or(|language| language.is_used_by(paths));
                    for store in stores.iter().filter(is_used) {
                        seeder.link_entries(&path.join(store.path), store.depth);
                    }
                }
                PartKind::Installed | PartKind::Cache { .. } | PartKind::Secret => {}
            }
        }
        if needs_links {
            for path in self.settings.read.iter().chain(&self.settings.write) {
                seeder.link(path);
            }
        }
        seeder.finish()
    }
}

struct Seeder<'a> {
    files: &'a dyn MachineFiles,
    folders: PrivateFolders,
    seeds: BTreeMap<AbsPath, Seed>,
}

impl Seeder<'_> {
    fn add(&mut self, real: &AbsPath, seed: Seed) {
        if let Some(private) = self.folders.private_path(real) {
            self.seeds.insert(private, seed);
        }
    }

    fn link(&mut self, real: &AbsPath) {
        self.link_entries(real, 0);
    }

    /// Links to each entry that lies `depth` folders below `top`.
    fn link_entries(&mut self, top: &AbsPath, depth: u8) {
        if !self.files.exists(top) {
            return;
        }
        // A private folder cannot be a link itself, so it gets one for each thing that the real one holds.
        let is_a_stand_in = self.folders.stand_ins.iter().any(|stand_in| stand_in.real == *top);
        let mut entries = vec![top.clone()];
        for _ in 0..depth.max(is_a_stand_in.into()) {
            let mut deeper = Vec::new();
            for folder in &entries {
                deeper.extend(self.files.list(folder).iter().map(|name| folder.join(name)));
                if deeper.len() > MAX_LINKS_FOR_A_STORE {
                    return;
                }
            }
            entries = deeper;
        }
        for entry in entries.into_iter().filter(|entry| !is_a_lock(entry)) {
            self.add(&entry, Seed::Link(entry.clone()));
        }
    }

    /// The seeds, without any that lies behind a link. That one would be made in the user's own folder.
    fn finish(self) -> BTreeMap<AbsPath, Seed> {
        let mut seeds = BTreeMap::new();
        for (path, seed) in self.seeds {
            if !path.ancestors().any(|above| seeds.contains_key(&above)) {
                seeds.insert(path, seed);
            }
        }
        seeds
    }
}

/// Whether an entry of a store is one that its tool writes to at each use.
fn is_a_lock(entry: &AbsPath) -> bool {
    [".lock", ".temp", ".links"].contains(&entry.name())
}
