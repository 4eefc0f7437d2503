//! How a stored state begins.

use std::collections::BTreeSet;

use agentkit_core::base::journal::{self, Journal, Journaled};
use agentkit_core::base::json;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::time::Timestamp;

use super::{CACHE, Lock, exists};
use crate::failure::{Result, fail};
use crate::platform::system::System;

/// The first contents of a folder.
pub struct NewState<'f> {
    files: &'f [(&'f str, String)],
    journal: Vec<u8>,
    cache: String,
}

impl<'f> NewState<'f> {
    /// `state` is the first event, and `update` the second.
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
        system.create_folder(dir, &|draft| {
            system.create(&draft.join(CACHE), self.cache.as_bytes())?;
            let folders = self
                .files
                .iter()
                .filter_map(|(name, _)| Some(draft.join(name.rsplit_once('/')?.0)));
            let folders: BTreeSet<_> = folders.collect();
            folders.iter().try_for_each(|folder| system.make_dir(folder))?;
            // With all of them written first, one flush of the file system's log usually covers the rest.
            self.durable_files()
                .try_for_each(|(name, bytes)| system.create(&draft.join(name), bytes))?;
            self.durable_files()
                .try_for_each(|(name, _)| system.sync(&draft.join(name)))?;
            folders.iter().chain([draft]).try_for_each(|folder| system.sync(folder))
        })
    }

    /// Like [`Self::create`], but takes over a folder that has no journal. Files of other names are left alone.
    pub async fn create_or_take_over(&self, system: &System<'_>, dir: &AbsPath, patience_ms: u64) -> Result<()> {
        if !system.exists(dir) {
            return self.create(system, dir);
        }
        let _lock = Lock::acquire(system, dir, patience_ms).await?;
        if exists(system, dir) {
            fail!(
                RuntimeError,
                "the id {} is taken: {dir} has a journal; choose another",
                dir.name()
            );
        }
        let mut files = [(CACHE, self.cache.as_bytes())].into_iter().chain(self.durable_files());
        files.try_for_each(|(name, bytes)| system.write(&dir.join(name), bytes))
    }

    /// The journal comes last: once it is there, the state is.
    fn durable_files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files
            .iter()
            .map(|(name, text)| (*name, text.as_bytes()))
            .chain([(journal::FILE, &*self.journal)])
    }
}
