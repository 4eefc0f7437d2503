//! Brings a tree to the files that are to be tested. A tree that was set up before is reused, and swept.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::json::{self, json};
use agentkit_core::base::path::AbsPath;
use agentkit_core::shell::CommandLine;
use agentkit_core::verify::detect::Project;
use agentkit_core::verify::experiments::FileEdit;
use agentkit_core::verify::sandbox::Role;
use serde::{Deserialize, Serialize};

use super::sweep::Sweep;
use super::{ProgressStep, Revision, TreeRunner, program_finder};
use crate::failure::{ErrorKind, Result, fail};
use crate::platform::git::Git;
use crate::services::checkout;

/// The name of the tree in which the base's code runs.
pub const BASE_TREE: &str = "base";

/// File systems take their times from a clock that ticks at least this often.
const CLOCK_TICK_MS: u32 = 12;

/// The files that a tree is to hold.
#[derive(Clone, Copy)]
pub struct TreeContent<'c> {
    pub revision: &'c Revision,
    pub edits: &'c [FileEdit],
    /// The commit from which the edits take files.
    pub other: &'c Revision,
}

/// What is known of a tree that has been set up. It is there only while the tree is whole.
#[derive(Serialize, Deserialize)]
struct TreeRecord {
    /// The digest of all that its installation depends on.
    inputs: Digest,
    /// How many of the set-up commands made it.
    setup_count: usize,
    /// When the installation ended, by the clock of the tree's disk.
    installed_ms: i64,
    /// How many files of the installation and of the submodules it then had.
    installed_files: usize,
}

impl<'c> TreeContent<'c> {
    /// The files of one commit, as they are.
    pub fn of(revision: &'c Revision) -> Self {
        Self {
            revision,
            edits: &[],
            other: revision,
        }
    }
}

impl TreeRunner<'_> {
    /// Gives the tree of that name this `content`, sets it up and returns its path.
    ///
    /// Of what was there before, only an untouched installation with the same inputs stays, and the caches of compilers.
    pub async fn prepare(&self, name: &str, content: TreeContent<'_>) -> Result<AbsPath> {
        let tree = self.checkout.beside_the_tree(name);
        let project = Project {
            files: &content.revision.files,
            has_program: &program_finder(self.system, &self.state.worktrees),
        };
        let installation = project.installation(self.setup);
        let (installing, others) = self.setup.split_at(installation.command_count.min(self.setup.len()));
        let inputs = self.digest_of_inputs(&tree, content.revision, installing, &installation);

        let is_reused = match self.record_of(&tree).filter(|record| record.inputs == inputs) {
            Some(record) => self.reuse(&tree, &record, content).await,
            None => Ok(false),
        };
        match is_reused {
            Ok(true) => {}
            Err(failure) if failure.kind == ErrorKind::Interrupted => return Err(failure),
            // Whatever an earlier command has done to the tree, a new one is the remedy.
            Ok(false) | Err(_) => {
                self.install(&tree, content.revision, installing, inputs).await?;
                self.edit(&tree, content).await?;
            }
        }
        self.set_up(&tree, others).await?;
        Ok(tree)
    }

    /// Takes the edits out of the tree of that name, if it has been set up. If that fails, the tree is removed.
    pub async fn restore(&self, name: &str, revision: &Revision) {
        let tree = self.checkout.beside_the_tree(name);
        let refill = || checkout::refill(self.system, self.origin, &revision.commit, &revision.entries, &tree);
        if self.record_of(&tree).is_none() || refill().await.is_err() {
            self.remove_tree(name);
        }
    }

    /// Removes the tree of that name, with all that lies beside it.
    pub fn remove_tree(&self, name: &str) {
        let tree = self.checkout.beside_the_tree(name);
        self.system.remove_all(&self.record_path(&tree));
        for folder in [Git::own_folders_of(&tree), Role::Check.folder_beside(&tree), tree] {
            self.system.remove_all(&folder);
        }
    }

    /// Returns whether the installation is still as it was made.
    async fn reuse(&self, tree: &AbsPath, record: &TreeRecord, content: TreeContent<'_>) -> Result<bool> {
        let revision = content.revision;
        checkout::refill(self.system, self.origin, &revision.commit, &revision.entries, tree).await?;
        self.edit(tree, content).await?;

        let sweep = Sweep::new(self.system, content, record.installed_ms);
        let environment = self.isolation(tree).environment(self.profile);
        if let Some(sandbox) = &environment.sandbox {
            sweep.clear_private_folders(sandbox, &environment.variables)?;
        }
        Ok(sweep.clear_tree(tree)? == record.installed_files)
    }

    /// Makes the tree from nothing, and runs the `commands` that only install.
    async fn install(
        &self,
        tree: &AbsPath,
        revision: &Revision,
        commands: &[CommandLine],
        inputs: Digest,
    ) -> Result<()> {
        self.progress.starting(ProgressStep::CheckOut(&revision.commit));
        self.remove_tree(tree.name());
        checkout::fill(self.system, self.origin, &revision.commit, &revision.entries, tree).await?;
        // Each tree has private folders of its own, so that nothing built from one can serve another.
        self.isolation(tree).furnish_sandbox(self.profile, &revision.paths())?;
        self.set_up(tree, commands).await?;

        let installed_ms = self.time_on_the_disk(tree)?;
        let sweep = Sweep::new(self.system, TreeContent::of(revision), installed_ms);
        let record = TreeRecord {
            inputs,
            setup_count: commands.len(),
            installed_ms,
            installed_files: sweep.clear_tree(tree)?,
        };
        self.system.host.sleep(CLOCK_TICK_MS).await;
        self.system
            .replace(&self.record_path(tree), json::pretty(&record).as_bytes())
    }

    async fn edit(&self, tree: &AbsPath, content: TreeContent<'_>) -> Result<()> {
        let mut taken = Vec::new();
        for edit in content.edits {
            match edit {
                FileEdit::Take(path) => taken.push(path.as_str()),
                FileEdit::Write { path, bytes } => self.write_in(tree, path, bytes)?,
            }
        }
        checkout::overlay(self.system, tree, &content.other.commit, taken.into_iter()).await
    }

    /// Writes a file of a tree, with the mode that it had. A link of the commit's must not lead the write elsewhere.
    fn write_in(&self, tree: &AbsPath, path: &str, bytes: &[u8]) -> Result<()> {
        let file = tree.join(path);
        let folder = file.join("..");
        if file.below(tree).is_none() || self.system.real_path_so_far(&folder) != folder {
            fail!(CheckRuntimeFailure, "{path} lies behind a link");
        }
        let old = self.system.stat_no_follow(&file).filter(|stat| stat.is_file());
        self.system.make_scratch_dirs(&folder)?;
        self.system.replace(&file, bytes)?;
        match old {
            Some(stat) => self.system.set_mode(&file, stat),
            None => Ok(()),
        }
    }

    /// What tells the installation in `tree` from any other, unless a further set-up may have changed that.
    pub fn installation_in(&self, tree: &AbsPath) -> Option<Digest> {
        let record = self
            .record_of(tree)
            .filter(|record| record.setup_count == self.setup.len())?;
        Some(Digest::of_json(&json!(record)))
    }

    fn time_on_the_disk(&self, tree: &AbsPath) -> Result<i64> {
        let probe = tree.join(&format!("../{}-clock", tree.name()));
        self.system.replace(&probe, b"")?;
        match self.system.stat(&probe) {
            Some(stat) => Ok(stat.changed_ms),
            None => fail!(RuntimeError, "{probe} has vanished"),
        }
    }

    fn record_of(&self, tree: &AbsPath) -> Option<TreeRecord> {
        serde_json::from_slice(&self.system.read(&self.record_path(tree)).ok()?).ok()
    }

    fn record_path(&self, tree: &AbsPath) -> AbsPath {
        self.checkout.dir.join(&format!("{}.json", tree.name()))
    }
}
