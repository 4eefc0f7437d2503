//! The folders that commands write in instead of the user's: a home, a temporary folder and the changes to caches.

use super::policy::Access;
use super::system_paths::is_too_broad;
use super::toolchains::{TOOLS, folder_in};
use crate::base::digest::Digest;
use crate::base::path::AbsPath;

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

    pub fn home(&self) -> AbsPath {
        self.top.join("home")
    }

    /// The temporary folder. Its name is short, since the path of a socket has little room.
    pub fn temporary(&self) -> AbsPath {
        self.top.join("tmp")
    }

    /// The access to a cache whose changes are kept here.
    pub fn overlay_for(&self, cache: &AbsPath) -> Access {
        Access::CopyOnWrite {
            changes: self.named_after(cache, "changes"),
            work: self.named_after(cache, "work"),
        }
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

/// The variables, besides `HOME`, that name a folder in which tools write. A name may come more than once.
fn folder_variables() -> impl Iterator<Item = &'static str> {
    let written = TOOLS
        .iter()
        .filter(|tool| tool.parts.iter().any(|part| part.kind.needs_private_folder()));
    let places = written.flat_map(|tool| tool.places);
    places.map(|place| place.variable).filter(|name| *name != "HOME")
}
