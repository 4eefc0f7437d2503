//! What the private folders hold before the first command: copies of settings and, with no overlay, links to what is lent.

use std::collections::BTreeMap;

use super::confinement::Sandbox;
use super::patterns;
use super::private_folders::PrivateFolders;
use super::settings_files::SettingsFormat;
use super::toolchains::{Fallback, PNPM_HOMES, PNPM_SETTINGS_FOLDERS, PartKind, Store, parts_for};
use crate::base::json::Value;
use crate::base::path::AbsPath;
use crate::verify::checkout::files::MachineFiles;

/// How the names end of the files that a tool opens for writing at each use.
const LOCKS: &[&str] = &[".lock", ".lck"];

/// A file to make in a private folder.
#[derive(Debug, PartialEq, Eq)]
pub enum Seed {
    /// A symbolic link with this target.
    Link(AbsPath),
    /// A copy of this file.
    Copy(AbsPath),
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
            sandbox: self,
            files,
            variables: &variables,
            folders: self.private_folders(files, &variables),
            seeds: BTreeMap::new(),
        };
        let needs_links = !self.keeps_paths();
        for (path, part) in parts_for(&variables) {
            match part.kind {
                PartKind::Settings(format) => seeder.copy_settings(&path, format),
                PartKind::Installed if needs_links => seeder.link(&path),
                PartKind::Cache(Fallback::Stores(stores)) if needs_links => {
                    for store in stores.iter().filter(|store| store.is_used_by(paths)) {
                        seeder.add_store(&path, store);
                    }
                }
                PartKind::Installed | PartKind::Versions | PartKind::Cache(_) | PartKind::Secret => {}
            }
        }
        if self.settings.engine.has_mounts() && paths.iter().any(|path| path.ends_with("package.json")) {
            seeder.name_the_store_of_pnpm();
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
    sandbox: &'a Sandbox,
    files: &'a dyn MachineFiles,
    variables: &'a [(String, String)],
    folders: PrivateFolders,
    seeds: BTreeMap<AbsPath, Seed>,
}

impl Seeder<'_> {
    fn add(&mut self, real: &AbsPath, seed: Seed) {
        if let Some(private) = self.folders.private_path(real) {
            self.seeds.insert(private, seed);
        }
    }

    /// Copies a settings file, or each in a folder, without its secrets. One that the user lends is there as it is.
    fn copy_settings(&mut self, real: &AbsPath, format: SettingsFormat) {
        let in_folder = self.files.list(real).into_iter().map(|name| real.join(&name));
        for file in in_folder.chain([real.clone()]) {
            let text = self.files.read(&file).and_then(|bytes| String::from_utf8(bytes).ok());
            if let Some(copy) = text.and_then(|text| format.without_secrets(&text, self.variables))
                && !self.sandbox.is_lent(&file)
            {
                self.add(&file, Seed::Text(copy));
            }
        }
    }

    fn link(&mut self, real: &AbsPath) {
        // A private folder cannot be a link itself, so it gets one for each thing that the real one holds.
        if self.folders.stand_ins.iter().any(|stand_in| stand_in.real == *real) {
            for name in self.files.list(real) {
                self.add(&real.join(&name), Seed::Link(real.join(&name)));
            }
        } else if self.files.exists(real) {
            self.add(real, Seed::Link(real.clone()));
        }
    }

    fn add_store(&mut self, cache: &AbsPath, store: &Store) {
        for entry in patterns::find(self.files, cache, store.pattern, store.limit).unwrap_or_default() {
            if LOCKS.iter().any(|ending| entry.ends_with(ending)) {
                continue;
            }
            // A copy is made with the user's rights, so it must not go where a link leads.
            let is_copied = store.is_copied && self.files.read_link(&entry).is_none();
            let seed = if is_copied {
                Seed::Copy(entry.clone())
            } else {
                Seed::Link(entry.clone())
            };
            self.add(&entry, seed);
        }
    }

    /// Unless its settings name a store, pnpm starts a new one in the project when its home is on another mount.
    fn name_the_store_of_pnpm(&mut self) {
        let home = PNPM_HOMES.iter().find_map(|place| place.locate(self.variables));
        let settings = PNPM_SETTINGS_FOLDERS
            .iter()
            .find_map(|place| place.locate(self.variables));
        let (Some(home), Some(settings)) = (home, settings) else {
            return;
        };
        let mut store = home.join("store");
        if !self.sandbox.keeps_paths() {
            store = self.folders.private_path(&store).unwrap_or(store);
        }

        // Version 11 has moved from the first file to the second. Both take a string of JSON.
        let store = Value::from(&*store);
        self.add_line(&settings.join("rc"), &format!("store-dir={store}"));
        self.add_line(&settings.join("config.yaml"), &format!("storeDir: {store}"));
    }

    /// Adds a line to the copy of a settings file, which the user need not have.
    fn add_line(&mut self, real: &AbsPath, line: &str) {
        if let Some(private) = self.folders.private_path(real)
            && !self.sandbox.is_lent(real)
            && let Seed::Text(text) = self.seeds.entry(private).or_insert(Seed::Text(String::new()))
        {
            text.extend([line, "\n"]);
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

#[cfg(test)]
mod tests {
    use super::super::{Engine, Role, SandboxSettings};
    use super::*;
    use crate::verify::checkout::files::FakeFiles;

    const MACHINE: FakeFiles<'_> = FakeFiles {
        files: &[
            ("/me/.npmrc", "fund=false\n_authToken=made-up"),
            ("/me/.cargo/bin/cargo", ""),
            ("/me/.cargo/credentials.toml", "token = \"made-up\""),
            ("/me/.cargo/registry/index/r/.cache/it/oa/itoa", ""),
            ("/me/.cargo/registry/src/r/itoa-1/lib.rs", ""),
            ("/me/go/pkg/mod/cache/download/a/@v/v1.zip", ""),
            ("/me/go/pkg/mod/cache/download/a/@v/v1.lock", ""),
        ],
        links: &[("/me/.cargo/registry/index/r/config.json", "/me/.cargo/credentials.toml")],
    };

    const LANDLOCK: Engine = Engine::Landlock { version: 9 };

    fn bubblewrap(has_overlays: bool) -> Engine {
        let program = "/usr/bin/bwrap".parse().unwrap();
        Engine::Bubblewrap { program, has_overlays }
    }

    /// The seeds for a commit with one file, each as a line that begins with its path in the private home.
    fn seeds(engine: Engine, lent: &[&str], file: &str) -> Vec<String> {
        let sandbox = Sandbox {
            settings: SandboxSettings {
                read: lent.iter().map(|path| path.parse().unwrap()).collect(),
                ..SandboxSettings::new(engine, "/me".parse().ok())
            },
            role: Role::Check,
            tree: "/run/tree".parse().unwrap(),
            inputs: Vec::new(),
            outputs: Vec::new(),
        };
        let describe = |(path, seed): (AbsPath, Seed)| {
            let path = path.strip_prefix("/run/tree-run/home/").unwrap();
            match seed {
                Seed::Link(_) => format!("{path}: link"),
                Seed::Copy(_) => format!("{path}: copy"),
                Seed::Text(text) => format!("{path}: {}", text.trim()),
            }
        };
        sandbox
            .seeds(&MACHINE, &[], &[file])
            .into_iter()
            .map(describe)
            .collect()
    }

    #[test]
    fn with_overlays_only_settings_are_made_and_none_that_is_lent() {
        assert_eq!(seeds(bubblewrap(true), &[], "Cargo.toml"), [".npmrc: fund=false"]);
        assert_eq!(seeds(bubblewrap(true), &["/me/.npmrc"], "Cargo.toml"), [""; 0]);
    }

    #[test]
    fn with_no_overlay_a_commit_gets_the_stores_of_its_tools() {
        assert_eq!(
            seeds(LANDLOCK, &[], "Cargo.toml"),
            [
                ".cargo/bin: link",
                ".cargo/registry/index/r/.cache/it/oa/itoa: copy",
                ".cargo/registry/index/r/config.json: link",
                ".cargo/registry/src/r/itoa-1: link",
                ".npmrc: fund=false",
            ]
        );
        assert_eq!(
            seeds(LANDLOCK, &[], "api/go.mod"),
            [
                ".cargo/bin: link",
                ".npmrc: fund=false",
                "go/pkg/mod/cache/download/a/@v/v1.zip: link"
            ]
        );
    }

    #[test]
    fn nothing_is_made_behind_a_link() {
        assert_eq!(
            seeds(LANDLOCK, &["/me/.cargo", "/me/.npmrc"], "Cargo.toml"),
            [".cargo: link", ".npmrc: link"]
        );
    }

    #[test]
    fn pnpm_is_told_of_its_store_where_the_home_is_a_mount() {
        for (engine, expected) in [
            (bubblewrap(true), Some("\"/me/.local/share/pnpm/store\"")),
            (
                bubblewrap(false),
                Some("\"/run/tree-run/home/.local/share/pnpm/store\""),
            ),
            (LANDLOCK, None),
        ] {
            let seeds = seeds(engine, &[], "package.json");
            let store = seeds
                .iter()
                .find_map(|seed| seed.strip_prefix(".config/pnpm/rc: store-dir="));
            assert_eq!(store, expected);
        }
    }
}
