//! The store that runs, ledgers and loops share: a journal, a cache of its last state, and a lock.
//!
//! The journal is the truth. A write makes its files durable first and appends its event last, so a crash leaves the
//! old state or the new one, and at worst a file that no event accounts for.

mod folder;
mod health;
mod lock;
mod new_state;

use std::ops::Deref;

use agentkit_core::base::digest::Digest;
use agentkit_core::base::health::HealthFacts;
use agentkit_core::base::journal::{self, CACHE, Journal, Journaled};
use agentkit_core::base::json;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::time::Timestamp;
use agentkit_core::orchestrate::ledger::Ledger;
use agentkit_core::orchestrate::loops::Loop;
use agentkit_core::protocol::skill::Skill;
use agentkit_core::verify::run::Run;
use agentkit_core::{invalid, require};
pub use folder::StateFolder;
pub use health::Health;
pub use lock::Lock;
pub use new_state::NewState;

use crate::failure::{ErrorKind, Failure, Result, fail};
use crate::installation;
use crate::platform::system::System;

/// A kind of state that the store keeps.
pub trait Storable: Journaled {
    /// What a message calls it.
    const NOUN: &'static str;

    /// The skill of the build that began the work.
    fn skill(&self) -> &Skill;
}

impl Storable for Run {
    const NOUN: &'static str = "run";

    fn skill(&self) -> &Skill {
        &self.skill_provenance
    }
}

impl Storable for Ledger {
    const NOUN: &'static str = "ledger";

    fn skill(&self) -> &Skill {
        &self.skill_provenance
    }
}

impl Storable for Loop {
    const NOUN: &'static str = "loop";

    fn skill(&self) -> &Skill {
        &self.skill_provenance
    }
}

/// State as it was when it was read. Reading takes no lock and changes nothing.
pub struct Stored<'a, S> {
    pub folder: StateFolder<'a>,
    journal: Journal<S>,
    cache: Vec<u8>,
}

/// State that is locked, so that no one else can change it. It reads as a [`Stored`].
pub struct Writer<'a, S> {
    stored: Stored<'a, S>,
    pub lock: Lock<'a>,
}

/// Makes the folder `dir` whole or not at all, with `state` as its first event and these files.
pub fn create<S: Journaled>(
    system: &System<'_>,
    dir: &AbsPath,
    state: &S,
    at: Timestamp,
    files: &[(&str, String)],
) -> Result<()> {
    NewState::new(state, None, at, files)?.create(system, dir)
}

/// Whether `dir` holds a journal.
pub fn exists(system: &System<'_>, dir: &AbsPath) -> bool {
    system.exists(&dir.join(journal::FILE))
}

/// Refuses a path that is not the folder of a `what`.
fn expect_state(system: &System<'_>, dir: &AbsPath, what: &str) -> Result<()> {
    if exists(system, dir) {
        return Ok(());
    }
    // A path that leads nowhere gets the system's own error.
    system.real_path(dir)?;
    fail!(
        InvalidInput,
        "{dir} is not the folder of a {what}: it has no {}",
        journal::FILE
    )
}

impl<'a, S: Storable> Stored<'a, S> {
    /// Reads the state in `dir`, and refuses one that has lost events.
    pub fn read(system: &'a System<'a>, dir: &AbsPath) -> Result<Self> {
        let stored = Self::read_even_if_shortened(system, dir)?;
        require!(
            !stored.has_lost_events(),
            "{} has lost events: {CACHE} is ahead of it. Restore the journal, or delete {CACHE} to accept the loss",
            dir.join(journal::FILE)
        );
        Ok(stored)
    }

    /// Like [`Self::read`], for a caller that reports lost events itself.
    pub fn read_even_if_shortened(system: &'a System<'a>, dir: &AbsPath) -> Result<Self> {
        expect_state(system, dir, S::NOUN)?;

        // The cache is read first, so that a write in between cannot make it look ahead of the journal.
        let cache = system.read(&dir.join(CACHE)).unwrap_or_default();
        let path = dir.join(journal::FILE);
        let bytes = system.read(&path)?;
        let journal = Journal::read(&bytes)
            .map_err(|problem| invalid!("{path} is no sound journal of a {}: {problem}", S::NOUN))?;
        Ok(Self {
            folder: StateFolder {
                system,
                path: dir.clone(),
            },
            journal,
            cache,
        })
    }

    /// The state that the journal gives.
    pub fn state(&self) -> &S {
        &self.journal.state
    }

    /// The state, for a caller that is done with its folder.
    pub fn into_state(self) -> S {
        self.journal.state
    }

    /// What the journal, the cache and the lock tell of the state's health.
    pub fn health_facts(&self) -> HealthFacts {
        HealthFacts {
            is_locked: self.is_locked(),
            ..self.journal.health_facts(&self.cache)
        }
    }

    /// Whether the cache is ahead of the journal.
    pub fn has_lost_events(&self) -> bool {
        self.journal.has_lost_events(&self.cache)
    }

    /// Whether a crash left something that the next write will repair.
    pub fn needs_recovery(&self) -> bool {
        self.journal.needs_recovery(&self.cache)
    }

    /// Whether the work was begun under a protocol that this build cannot continue.
    pub fn has_drifted(&self) -> bool {
        !self.journal.protocol().is_supported()
    }

    /// Refuses work that has drifted, and names the build that can finish it.
    pub fn expect_continuable(&self) -> Result<()> {
        let verdict = self.state().skill().expect_continuable(self.journal.protocol());
        verdict.map_err(|problem| Failure::from(problem).with_kind(ErrorKind::SkillDrift))
    }

    /// This build's content digest for the work's skill, if another build began the work.
    pub fn continuing_build(&self) -> Option<Digest> {
        let began = self.state().skill();
        let installed = installation::skill(&began.name).content_digest;
        (installed != began.content_digest).then_some(installed)
    }

    /// Whether a writer has the lock now, living or dead.
    pub fn is_locked(&self) -> bool {
        Lock::is_held(self.folder.system, &self.folder.path)
    }

    /// Refuses another revision than the `expected` one, if the user gave any.
    pub fn expect_revision(&self, expected: Option<u64>) -> Result<()> {
        let revision = self.journal.revision();
        require!(
            expected.is_none_or(|expected| expected == revision),
            "the revision is {revision}, not the --expected-revision",
            hint = "read the status, then try again"
        );
        Ok(())
    }
}

impl<'a, S: Storable> Writer<'a, S> {
    /// Takes the lock of `dir`, waiting up to `patience_ms` for it, then reads.
    pub async fn open(system: &'a System<'a>, dir: &AbsPath, patience_ms: u64) -> Result<Self> {
        expect_state(system, dir, S::NOUN)?;
        let lock = Lock::acquire(system, dir, patience_ms).await?;
        Ok(Self {
            stored: Stored::read(system, dir)?,
            lock,
        })
    }

    /// Appends one event, durably. After a failure the state may be asked for, but not written to again.
    pub fn commit(&mut self, update: &S::Update, at: Timestamp) -> Result<()> {
        self.folder.system.stop_if_interrupted()?;
        if let Some(build) = self.continuing_build() {
            self.stored.journal.continue_by(build);
        }

        let length = self.journal.length();
        let line = self.stored.journal.record(update, at)?;
        if let Err(failure) = self.append(length, &line) {
            self.roll_back(length);
            return Err(failure);
        }
        self.stored.journal.forget_torn_tail();

        // The event stands whatever becomes of the cache, which any later write can rebuild.
        let _ = self.write_cache();
        Ok(())
    }

    /// Does without an event what any write does first: cuts off a torn tail, and makes the cache anew.
    pub fn repair(&mut self) -> Result<()> {
        let system = self.folder.system;
        let path = self.journal_path();
        if self.journal.has_torn_tail() {
            system.truncate(&path, self.journal.length())?;
            self.stored.journal.forget_torn_tail();
        }
        // A writer that died before its flush may have left an event that the cache must not outlive.
        system.sync(&path)?;
        self.write_cache()
    }

    /// Releases the lock after a commit, and returns the state with the indented JSON that was made for the cache.
    pub fn into_state_and_json(self) -> (S, String) {
        let json = String::from_utf8(self.stored.cache).unwrap_or_default();
        (self.stored.journal.state, json)
    }

    /// Writes `line` durably after the first `length` bytes of the journal, which are its whole lines.
    fn append(&self, length: usize, line: &[u8]) -> Result<()> {
        let system = self.folder.system;
        let path = self.journal_path();
        if self.journal.has_torn_tail() {
            system.truncate(&path, length)?;
        }
        system.append(&path, line)?;
        system.sync(&path)
    }

    /// Undoes what it can of a failed append, on the disk and in the state.
    fn roll_back(&mut self, length: usize) {
        let system = self.folder.system;
        let _ = system.truncate(&self.journal_path(), length);
        if let Ok(stored) = Stored::read(system, &self.folder.path) {
            self.stored = stored;
        }
    }

    fn journal_path(&self) -> AbsPath {
        self.folder.path.join(journal::FILE)
    }

    /// Replaces the cache atomically. It is not flushed, since the journal can give it again.
    fn write_cache(&mut self) -> Result<()> {
        self.stored.cache = json::pretty(self.state()).into_bytes();
        let system = self.folder.system;
        let path = self.folder.path.join(CACHE);
        system.build_then_rename(&path, &|draft| system.create(draft, &self.cache))
    }
}

impl<'a, S> Deref for Writer<'a, S> {
    type Target = Stored<'a, S>;

    fn deref(&self) -> &Stored<'a, S> {
        &self.stored
    }
}
