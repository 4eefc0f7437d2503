//! The folders that commands write in instead of the user's: a home, a temporary folder and the changes to caches.

use std::collections::BTreeSet;

use super::system_paths::is_too_broad;
use super::toolchains::{folder_in, folder_variables, parts_for};
use crate::base::digest::Digest;
use crate::base::path::AbsPath;
use crate::verify::checkout::files::MachineFiles;

/// The private folders of one command. They all lie in `top`, which commands cannot change.
pub(super) struct PrivateFolders {
    top: AbsPath,
    pub stand_ins: Vec<StandIn>,
}

/// A private folder that commands get in place of one that a variable names, such as `HOME`.
pub(super) struct StandIn {
    pub real: AbsPath,
    pub private: AbsPath,
}

impl PrivateFolders {
    /// The folders in `top` for a command with these variables, whose user has that `home`.
    pub fn new(top: AbsPath, home: Option<&AbsPath>, variables: &[(String, String)]) -> Self {
        let mut folders = Self {
            top,
            stand_ins: Vec::new(),
        };
        if let Some(home) = home {
            folders.stand_ins.push(StandIn {
                real: home.clone(),
                private: folders.home(),
            });
        }

        let mut named: Vec<AbsPath> = folder_variables()
            .filter_map(|name| folder_in(variables, name))
            .collect();
        named.sort();
        for real in named {
            if folders.private_path(&real).is_none() && !is_too_broad(&real, home) {
                let private = folders.named_after(&real, "folder");
                folders.stand_ins.push(StandIn { real, private });
            }
        }
        folders
    }

    /// Adds a stand-in for each link to a folder on the way to a cache or to settings, as `~/.cache` often is.
    ///
    /// Commands find the same link, so what they and the seeds write behind it needs a folder of its own.
    pub fn add_linked_folders(
        &mut self,
        files: &dyn MachineFiles,
        home: Option<&AbsPath>,
        variables: &[(String, String)],
    ) {
        let mut on_the_way = BTreeSet::new();
        for (path, part) in parts_for(variables) {
            if part.kind.needs_private_folder() {
                on_the_way.extend(path.join("..").ancestors());
            }
        }
        for real in on_the_way {
            let is_a_stand_in = self.stand_ins.iter().any(|stand_in| stand_in.real == real);
            if is_a_stand_in || self.private_path(&real).is_none() || files.read_link(&real).is_none() {
                continue;
            }
            let target = files.real_path(&real);
            if files.is_folder(&target) && !is_too_broad(&target, home) {
                let private = self.named_after(&target, "folder");
                // The first stand-in that holds a path decides.
                self.stand_ins.insert(0, StandIn { real, private });
            }
        }
    }

    pub fn home(&self) -> AbsPath {
        self.top.join("home")
    }

    /// The temporary folder. Its name is short, since the path of a socket has little room.
    pub fn temporary(&self) -> AbsPath {
        self.top.join("tmp")
    }

    /// The folders of an overlay on `real`: that for its changes, and that which the kernel works in.
    pub fn overlay_folders(&self, real: &AbsPath) -> (AbsPath, AbsPath) {
        (self.named_after(real, "changes"), self.named_after(real, "work"))
    }

    /// What stands for `path` in a private folder, if anything does.
    pub fn private_path(&self, path: &AbsPath) -> Option<AbsPath> {
        let mut stand_ins = self.stand_ins.iter();
        stand_ins.find_map(|stand_in| Some(stand_in.private.join(path.below(&stand_in.real)?)))
    }

    /// What `path` stands for, if it lies in a private folder.
    pub fn users_path(&self, path: &AbsPath) -> Option<AbsPath> {
        let mut stand_ins = self.stand_ins.iter();
        stand_ins.find_map(|stand_in| Some(stand_in.real.join(path.below(&stand_in.private)?)))
    }

    /// The variables that lead tools to the private folders, for an engine that cannot put those in the real ones' place.
    pub fn redirections(&self, variables: &[(String, String)]) -> Vec<(String, String)> {
        let mut redirections = vec![("HOME".to_owned(), self.home().to_string())];
        for name in folder_variables() {
            if let Some(private) = folder_in(variables, name).and_then(|real| self.private_path(&real)) {
                redirections.push((name.to_owned(), private.to_string()));
            }
        }
        redirections
    }

    fn named_after(&self, real: &AbsPath, purpose: &str) -> AbsPath {
        let digest = Digest::of_bytes(real.as_bytes()).hex();
        self.top.join(&format!("{purpose}-{digest:.12}"))
    }
}
