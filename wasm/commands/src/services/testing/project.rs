//! A project's files, as the core's rules read them.

use std::collections::{BTreeMap, HashSet};

use agentkit_core::base::limit::Limit;
use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::protocol::profile::Profile;
use agentkit_core::shell::CommandLine;
use agentkit_core::verify::change::CheckCommand;
use agentkit_core::verify::checkout::isolation::leads_into;
use agentkit_core::verify::config::{self, Config};
use agentkit_core::verify::detect;
use agentkit_core::verify::experiments::is_read_for_narrowing;
use agentkit_core::verify::files::{CommitFiles, LoadedFiles};

use crate::failure::Result;
use crate::platform::git::{Git, TreeEntry};
use crate::platform::system::System;

/// The limit of a file that is read for a notice. A larger one is nothing that somebody wrote.
pub const MAX_SOURCE: Limit = Limit::mib(1, "split it");

/// One commit of a project.
pub struct Revision {
    pub commit: ObjectId,
    /// Its files, in the order of their paths.
    pub entries: Vec<TreeEntry>,
    /// The same, with the texts that say how it is set up and tested.
    pub files: LoadedFiles,
}

impl Revision {
    /// Reads some commits of `origin`. A text that several of them have is asked of Git only once.
    pub async fn load<const N: usize>(origin: &Git<'_>, commits: [&ObjectId; N]) -> Result<[Self; N]> {
        let mut revisions = commits.map(|commit| Self {
            commit: commit.clone(),
            entries: Vec::new(),
            files: LoadedFiles::default(),
        });
        let listings = commits.map(|commit| origin.entries(commit));
        for (revision, listing) in revisions.iter_mut().zip(listings) {
            revision.entries = listing.await?;
        }

        let to_read = revisions.each_ref().map(|revision| entries_to_read(&revision.entries));
        let by_id: BTreeMap<&str, &TreeEntry> = to_read.iter().flatten().map(|entry| (&*entry.id, *entry)).collect();
        let contents = origin.contents(by_id.values().copied()).await?;
        let contents: BTreeMap<&str, Option<Vec<u8>>> = by_id.into_keys().zip(contents).collect();

        let mut all_files = Vec::new();
        for (revision, read) in revisions.iter().zip(to_read) {
            let mut files = LoadedFiles::default();
            for entry in &revision.entries {
                files.add(&entry.path, None);
            }
            for entry in read {
                files.add(&entry.path, contents.get(&*entry.id).and_then(Option::as_deref));
            }
            all_files.push(files);
        }
        for (revision, files) in revisions.iter_mut().zip(all_files) {
            revision.files = files;
        }
        Ok(revisions)
    }

    /// The path of each file.
    pub fn paths(&self) -> Vec<&str> {
        self.files.paths()
    }

    /// Its `agentkit.toml`, if it has one.
    pub async fn config(&self, origin: &Git<'_>) -> Result<Option<Config>> {
        if !self.has(config::FILE) {
            return Ok(None);
        }
        Ok(Some(origin.config(&self.commit).await?))
    }

    /// Whether it has a file at `path`.
    pub fn has(&self, path: &str) -> bool {
        self.files.resolve(path).is_some()
    }
}

/// The entries whose texts say how a project is set up and tested.
fn entries_to_read(entries: &[TreeEntry]) -> Vec<&TreeEntry> {
    let paths: Vec<&str> = entries.iter().map(|entry| entry.path.as_str()).collect();
    let for_detection: HashSet<&str> = detect::files_to_read(&paths).into_iter().collect();
    let is_wanted = |path: &str| for_detection.contains(path) || is_read_for_narrowing(path);
    entries.iter().filter(|entry| is_wanted(&entry.path)).collect()
}

/// The files of a commit, read from a folder that holds them.
pub struct FolderFiles<'a> {
    pub system: &'a System<'a>,
    pub top: &'a AbsPath,
    pub revision: &'a Revision,
}

impl CommitFiles for FolderFiles<'_> {
    fn paths(&self) -> Vec<&str> {
        self.revision.paths()
    }

    fn resolve(&self, path: &str) -> Option<String> {
        let real = self.system.real_path(&self.top.join(path)).ok()?;
        let inner = real.below(self.top)?;
        (self.revision.has(inner) && self.system.is_file(&real)).then(|| inner.to_owned())
    }

    fn text(&self, path: &str) -> Option<String> {
        let real = self.top.join(&self.resolve(path)?);
        let bytes = self.system.open(&real).ok()?.read_to_end(MAX_SOURCE).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// Tells whether commands in a checkout would find a program. They find none in the user's `worktrees`.
pub fn program_finder(system: &System<'_>, worktrees: &[AbsPath]) -> impl Fn(&str) -> bool {
    move |name| {
        let folders = system.variable("PATH").unwrap_or_default().split(':');
        let mut programs = folders.filter_map(|folder| system.find_program(name, folder, &AbsPath::root()));
        programs.any(|program| !leads_into(system, worktrees, &program.join("..")))
    }
}

/// The checks of `profile`, and then the `setup`.
pub fn check_commands<'a>(profile: &'a Profile, setup: &'a [CommandLine]) -> Vec<CheckCommand<'a>> {
    let checks = profile.l0_checks.iter().map(|check| CheckCommand {
        folder: &check.cwd_rel,
        argv: &check.argv,
        is_set_up: false,
    });
    let setup = setup.iter().map(|command| CheckCommand {
        folder: ".",
        argv: command.words(),
        is_set_up: true,
    });
    checks.chain(setup).collect()
}
