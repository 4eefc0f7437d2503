//! How the folder of a run, a ledger or a loop is first made.

use std::collections::BTreeSet;

use agentkit_core::base::journal::{self, CACHE, Journal, Journaled};
use agentkit_core::base::json;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::time::Timestamp;

use super::{Lock, exists};
use crate::failure::{Result, fail};
use crate::platform::system::System;

/// The first contents of a state's folder, ready to be written.
pub struct NewState<'f> {
    /// The name and the text of each file besides the journal and the cache.
    files: &'f [(&'f str, String)],
    journal: Vec<u8>,
    cache: String,
}

impl<'f> NewState<'f> {
    /// A folder with these files, and a journal whose first event is `state` and whose second is `update`, if any.
    pub fn new<S: Journaled>(
        state: &S,
        update: Option<&S::Update>,
        at: Timestamp,
        files: &'f [(&'f str, String)],
    ) -> Result<Self> {
        let mut lines = Journal::begin(state, at);
        let mut journal = Journal::<S>::read(&lines)?;
        if let Some(update) = update {
            lines.extend(journal.record(update, at)?);
        }
        Ok(Self {
            files,
            journal: lines,
            cache: json::pretty(&journal.state),
        })
    }

    /// Makes the folder `dir`, whole or not at all.
    pub fn create(&self, system: &System<'_>, dir: &AbsPath) -> Result<()> {
        system.create_folder(dir, &|draft| self.fill(system, draft))
    }

    /// Like [`Self::create`], but takes over a folder that has no journal. Files of other names are left alone.
    pub async fn create_or_take_over(&self, system: &System<'_>, dir: &AbsPath, patience_ms: u64) -> Result<()> {
        if !system.exists(dir) {
            return self.create(system, dir);
        }

        let _lock = Lock::acquire(system, dir, patience_ms).await?;
        if exists(system, dir) {
            let id = dir.name();
            fail!(
                RuntimeError,
                "the id {id} is taken: {dir} has a journal",
                hint = "choose another"
            );
        }

        system.write(&dir.join(CACHE), self.cache.as_bytes())?;
        for (name, bytes) in self.durable_files() {
            system.write(&dir.join(name), bytes)?;
        }
        Ok(())
    }

    /// Writes everything into an empty folder, and flushes all but the cache, which any later write can rebuild.
    fn fill(&self, system: &System<'_>, draft: &AbsPath) -> Result<()> {
        system.create(&draft.join(CACHE), self.cache.as_bytes())?;

        let subfolders = self.subfolders();
        for subfolder in &subfolders {
            system.make_dir(&draft.join(subfolder))?;
        }
        for (name, bytes) in self.durable_files() {
            system.create(&draft.join(name), bytes)?;
        }

        // With all of them written first, one flush of the file system's log usually covers the rest.
        for (name, _) in self.durable_files() {
            system.sync(&draft.join(name))?;
        }
        for subfolder in &subfolders {
            system.sync(&draft.join(subfolder))?;
        }
        system.sync(draft)
    }

    fn subfolders(&self) -> BTreeSet<&str> {
        let split_names = self.files.iter().filter_map(|(name, _)| name.rsplit_once('/'));
        split_names.map(|(subfolder, _)| subfolder).collect()
    }

    /// The files that must outlast a power cut. The journal comes last: once it is there, the state is.
    fn durable_files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files
            .iter()
            .map(|(name, text)| (*name, text.as_bytes()))
            .chain([(journal::FILE, self.journal.as_slice())])
    }
}
