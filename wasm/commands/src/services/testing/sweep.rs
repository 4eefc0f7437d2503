//! Clears a warm tree of all that checks have left there.
//!
//! It goes by each file's time of change, which no program can set. What is newer than the installation is removed,
//! and the rest is counted. So an installed file that was changed or removed shows as a lower count.

use std::collections::HashSet;

use agentkit_core::base::path::{AbsPath, below, file_name};
use agentkit_core::verify::checkout::warm::{self, BYTECODE_FOLDER};
use agentkit_core::verify::experiments::FileEdit;
use agentkit_core::verify::sandbox::Sandbox;

use super::TreeContent;
use crate::failure::{Result, fail};
use crate::platform::git::SUBMODULE_MODE;
use crate::platform::system::System;

/// One clearing of a tree and of its private folders.
pub struct Sweep<'s> {
    system: &'s System<'s>,
    /// The paths of the files that the tree is meant to hold. Git has just made them what they should be.
    content: HashSet<&'s str>,
    submodules: Vec<&'s str>,
    installed_ms: i64,
}

impl<'s> Sweep<'s> {
    /// A sweep of a tree that is to hold `content`, and whose installation ended at that time.
    pub fn new(system: &'s System<'s>, content: TreeContent<'s>, installed_ms: i64) -> Self {
        let edited = content.edits.iter().map(|edit| match edit {
            FileEdit::Take(path) | FileEdit::Write { path, .. } => path.as_str(),
        });
        let entries = content.revision.entries.iter();
        let (submodules, files): (Vec<_>, Vec<_>) = entries.partition(|entry| entry.mode == SUBMODULE_MODE);
        Self {
            system,
            content: files.iter().map(|entry| entry.path.as_str()).chain(edited).collect(),
            submodules: submodules.iter().map(|entry| entry.path.as_str()).collect(),
            installed_ms,
        }
    }

    /// Clears the tree, and returns how many installed files it has.
    pub fn clear_tree(&self, tree: &AbsPath) -> Result<usize> {
        self.clear(tree, &|path| {
            self.content.contains(path) || self.is_fresh_git_folder(path) || warm::is_cache(path)
        })
    }

    /// Clears the home and the temporary folder that the tree's commands get. The caches of tools stay.
    pub fn clear_private_folders(&self, sandbox: &Sandbox, variables: &[(String, String)]) -> Result<()> {
        let top = sandbox.folder();
        let caches = sandbox.cache_folders(self.system, variables);
        let caches: HashSet<&str> = caches.iter().filter_map(|cache| cache.below(&top)).collect();
        self.clear(&top, &|path| {
            caches.contains(path) || path.strip_prefix("tmp/").is_some_and(warm::is_temporary_cache)
        })?;
        Ok(())
    }

    /// Whether `path` is the `.git` of the tree or of a submodule, which was just made anew. A test may leave others.
    fn is_fresh_git_folder(&self, path: &str) -> bool {
        let is_in_a_submodule = || self.submodules.iter().any(|submodule| below(path, submodule).is_some());
        path == ".git" || (file_name(path) == ".git" && is_in_a_submodule())
    }

    /// Clears `top`. What `is_spared`, by its path from there, is neither removed nor counted.
    fn clear(&self, top: &AbsPath, is_spared: &dyn Fn(&str) -> bool) -> Result<usize> {
        let mut installed_files = 0;
        let mut changed_folders = Vec::new();
        let mut unvisited = vec![String::new()];
        while let Some(folder) = unvisited.pop() {
            for name in self.system.list(&top.join(&folder))? {
                let path = format!("{folder}{name}");
                if is_spared(&path) {
                    continue;
                }
                let place = format!("{top}/{path}");
                let Ok(stat) = self.system.host.stat(&place, false) else {
                    fail!(CheckRuntimeFailure, "cannot look at {place}");
                };

                let is_new = stat.changed_ms > self.installed_ms;
                if stat.is_dir() && name == BYTECODE_FOLDER {
                    self.clear_bytecode(&top.join(&path), is_new);
                } else if stat.is_dir() {
                    unvisited.push(format!("{path}/"));
                } else if is_new {
                    self.remove(&top.join(&path))?;
                } else {
                    installed_files += 1;
                }
                if stat.is_dir() && is_new {
                    changed_folders.push(place);
                }
            }
        }

        // Only an empty folder can be removed so. Those within another come later in the list.
        for folder in changed_folders.iter().rev() {
            let _ = self.system.host.remove_dir(folder);
        }
        Ok(installed_files)
    }

    /// Removes bytecode that is not newer than its source. Python itself compares only whole seconds and sizes.
    fn clear_bytecode(&self, folder: &AbsPath, is_changed: bool) {
        for name in self.system.list(folder).unwrap_or_default() {
            let bytecode = folder.join(&name);
            let source = folder.join("..").join(&warm::source_of_bytecode(&name));
            let changed_ms = |path| self.system.stat_no_follow(path).map(|stat| stat.changed_ms);
            let is_current = match changed_ms(&source) {
                Some(source_ms) if source_ms <= self.installed_ms && !is_changed => true,
                Some(source_ms) => changed_ms(&bytecode) > Some(source_ms),
                None => false,
            };
            if !is_current || !name.ends_with(".pyc") {
                self.system.remove_all(&bytecode);
            }
        }
    }

    fn remove(&self, file: &AbsPath) -> Result<()> {
        self.system.remove_all(file);
        if self.system.exists(file) {
            fail!(CheckRuntimeFailure, "cannot remove {file}");
        }
        Ok(())
    }
}
