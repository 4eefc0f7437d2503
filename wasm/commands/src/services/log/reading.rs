//! Reads a session or a run, as far as the log needs it.

use agentkit_core::base::limit::Limit;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::redact::Redactor;
use agentkit_core::log::{CachedReading, EntrySource, LogEntry, is_only_bookkeeping};
use agentkit_core::verify::run::Run;

use super::scope::LogScope;
use crate::failure::Result;
use crate::platform::store::Stored;
use crate::platform::system::System;
use crate::services::agent::sessions;
use crate::services::traces::{self, Answers, AuditedTrace};

/// A larger file that is no trace is listed as unreadable, whatever it holds.
const MAX_BOOKKEEPING: Limit = Limit::mib(1, "check that it is a session");

/// Makes the entries that the cache lacks.
pub struct EntryReader<'a> {
    pub system: &'a System<'a>,
    pub scope: &'a LogScope,
    pub redactor: Redactor,
}

impl EntryReader<'_> {
    /// Reads a session or a run. The result is redacted, and so fit to be stored.
    pub fn read(&self, source: &EntrySource) -> Result<CachedReading> {
        match source.agent {
            Some(_) => self.read_session(source),
            None => self.read_run(source),
        }
    }

    fn read_session(&self, source: &EntrySource) -> Result<CachedReading> {
        // The start of a file tells whether the rest is worth reading.
        let header = sessions::read_header(self.system, &source.path);
        if header.is_none() && self.holds_only_bookkeeping(&source.path) {
            return Ok(CachedReading::Unlisted);
        }
        let header = header.unwrap_or_default();
        if header.is_delegated {
            return Ok(CachedReading::Unlisted);
        }
        let folder = header.cwd.map(|cwd| self.real_folder(&cwd));
        if let Some(folder) = &folder
            && !self.scope.holds_folder(folder)
        {
            return Ok(CachedReading::Folder(folder.clone()));
        }

        let AuditedTrace { trace, audit } = traces::audit_answers(self.system, &source.path, None, Answers::All)?;
        match LogEntry::of_session(source, &trace, &audit) {
            Some(entry) => Ok(self.finish(entry, folder)),
            None => Ok(CachedReading::Unlisted),
        }
    }

    fn read_run(&self, source: &EntrySource) -> Result<CachedReading> {
        let stored = Stored::<Run>::read(self.system, &source.path)?;
        let run = stored.state();
        let contract = run.inputs(&stored.folder)?.contract;

        let folder = match &run.checkout {
            Some(checkout) => &checkout.origin,
            None => &run.workdir,
        };
        let entry = LogEntry::of_run(source, run, &contract);
        Ok(self.finish(entry, Some(self.real_folder(folder))))
    }

    fn holds_only_bookkeeping(&self, file: &AbsPath) -> bool {
        let bytes = self
            .system
            .open(file)
            .and_then(|file| file.read_to_end(MAX_BOOKKEEPING));
        bytes.is_ok_and(|bytes| is_only_bookkeeping(&bytes))
    }

    fn real_folder(&self, folder: &str) -> AbsPath {
        self.system.real_path_so_far(&AbsPath::root().join(folder))
    }

    fn finish(&self, mut entry: LogEntry, folder: Option<AbsPath>) -> CachedReading {
        entry.folder = folder.map(|folder| folder.to_string());
        CachedReading::Entry(Box::new(entry.cleaned(&self.redactor)))
    }
}
