//! Remembers which ledgers were begun in a project, so that later commands need not name one.
//!
//! The state home has a folder for each project in which `agentkit ledger` has begun a ledger. Each file there holds a
//! ledger's path. These pointers are only hints: whether a ledger is open, its own journal says.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::some_of;
use agentkit_core::base::time::Timestamp;
use agentkit_core::orchestrate::ledger::Ledger;

use super::LEDGER_VARIABLE;
use crate::failure::{Result, fail};
use crate::platform::git::Git;
use crate::platform::store::{self, StateFolder, Stored};
use crate::platform::system::System;

/// The Git repository around the working directory, or else the working directory itself.
pub struct CurrentProject {
    /// The top of the Git work tree, if there is one.
    pub work_tree: Option<AbsPath>,
    /// A path that is the same in every worktree of a repository.
    identity: AbsPath,
}

/// A file that holds a ledger's path.
struct Pointer {
    file: AbsPath,
    ledger: AbsPath,
}

impl CurrentProject {
    /// The project of the working directory.
    pub async fn here(system: &System<'_>) -> Result<Self> {
        let working_dir = system.resolve(".")?;
        // Outside a repository, or without git, there is no answer.
        let answer = ask_git_for_folders(system, &working_dir).await.unwrap_or_default();
        let mut folders = answer.lines().map(|path| system.join_through_links(&working_dir, path));
        let work_tree = folders.next();
        let common_dir = folders.next();
        Ok(Self {
            work_tree,
            identity: system.real_path_so_far(common_dir.as_ref().unwrap_or(&working_dir)),
        })
    }

    /// The one ledger that is open here, or else the one that ended last.
    pub fn default_ledger(&self, system: &System<'_>) -> Result<AbsPath> {
        let mut known = Vec::new();
        for pointer in self.pointers(system)? {
            if store::exists(system, &pointer.ledger) {
                known.push(pointer.ledger);
            }
        }
        // This spares reading its journal twice.
        if let [only] = known.as_slice() {
            return Ok(only.clone());
        }

        let mut open = Vec::new();
        let mut ended = Vec::new();
        for dir in known {
            match ended_at(system, &dir) {
                Some(at) => ended.push((at, dir)),
                None => open.push(dir),
            }
        }

        if open.len() > 1 {
            let open = some_of(&open);
            fail!(
                InvalidInput,
                "several ledgers are open here",
                hint = "name one with --ledger or {LEDGER_VARIABLE}: {open}"
            );
        }
        if let Some(dir) = open.pop() {
            return Ok(dir);
        }
        let Some((_, latest)) = ended.into_iter().max() else {
            fail!(
                InvalidInput,
                "no ledger was begun here",
                hint = "run `agentkit ledger plan FILE`, or name one with --ledger"
            );
        };
        Ok(latest)
    }

    /// Notes a new ledger, and forgets those that have ended. Returns whether it is the only one open here.
    pub fn remember(&self, system: &System<'_>, ledger: &AbsPath) -> Result<bool> {
        let mut is_only_one = true;
        for pointer in self.pointers(system)? {
            if pointer.ledger == *ledger {
                continue;
            }
            if store::exists(system, &pointer.ledger) && ended_at(system, &pointer.ledger).is_none() {
                is_only_one = false;
            } else {
                system.remove_all(&pointer.file);
            }
        }

        let folder = StateFolder {
            system,
            path: self.pointer_folder(system)?,
        };
        folder.put(&file_name_for(ledger), ledger.as_bytes())?;
        Ok(is_only_one)
    }

    fn pointers(&self, system: &System<'_>) -> Result<Vec<Pointer>> {
        let folder = self.pointer_folder(system)?;
        let names = system.list(&folder).unwrap_or_default();
        let pointers = names.iter().filter_map(|name| Pointer::read(system, folder.join(name)));
        Ok(pointers.collect())
    }

    fn pointer_folder(&self, system: &System<'_>) -> Result<AbsPath> {
        let projects = system.state_home()?.join("orchestrate/places");
        Ok(projects.join(&file_name_for(&self.identity)))
    }
}

impl Pointer {
    /// Reads `file`, unless it is damaged or is not named after the path that it holds.
    fn read(system: &System<'_>, file: AbsPath) -> Option<Self> {
        let text = String::from_utf8(system.read(&file).ok()?).ok()?;
        let ledger: AbsPath = text.parse().ok()?;
        if file.name() != file_name_for(&ledger) {
            return None;
        }
        Some(Self { file, ledger })
    }
}

/// The top of the work tree and Git's common folder, on a line each.
async fn ask_git_for_folders(system: &System<'_>, dir: &AbsPath) -> Result<String> {
    let git = Git::new(system, dir.clone());
    let process = git.start(&["rev-parse", "--show-toplevel", "--git-common-dir"])?;
    process.text().await
}

fn file_name_for(path: &AbsPath) -> String {
    Digest::of_bytes(path.as_bytes()).hex()
}

/// When a ledger was closed or given up. One that cannot be read counts as open, so that it is not passed over.
fn ended_at(system: &System<'_>, dir: &AbsPath) -> Option<Timestamp> {
    let stored = Stored::<Ledger>::read(system, dir).ok()?;
    let ledger = stored.state();
    if ledger.is_open() {
        return None;
    }
    Some(ledger.updated_at)
}
