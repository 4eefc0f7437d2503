//! Lists agents' sessions and agentkit's runs, and finds one by its id.

mod cache;
mod lookup;
mod reading;
mod scope;
mod sources;

use std::collections::BTreeSet;

use agentkit_core::base::redact::Scrubber;
use agentkit_core::log::{CachedReading, Log, LogCache, LogEntry, Since};
pub use lookup::{NamedInput, find};
use reading::EntryReader;
pub use scope::LogScope;
use sources::StoredWork;

use crate::platform::system::System;

/// The entries that are asked for.
pub struct LogRequest {
    pub scope: LogScope,
    pub since: Option<Since>,
}

/// The log. What cannot be read is listed as such, and stops nothing.
pub fn list(system: &System<'_>, request: &LogRequest) -> Log {
    let stored = sources::all(system);
    let mut cache = cache::load(system);
    let paths: BTreeSet<_> = stored.iter().map(|work| &work.source.path).collect();
    cache.keep_only(&|path| paths.contains(path));

    let start = request.since.map(|since| since.start(system.now()));
    let is_recent = |time| start.is_none_or(|start| time >= start);
    let reader = EntryReader {
        system,
        scope: &request.scope,
        redactor: Scrubber::for_environment(system.environment()).into_redactor(),
    };

    let mut entries = Vec::new();
    // Nothing ends after its file was last written, so an older file need not be opened.
    for work in stored.iter().filter(|work| is_recent(work.source.modified)) {
        if let Some(entry) = entry_of(work, &reader, &mut cache)
            && is_recent(entry.time)
            && request.scope.holds(&entry)
        {
            // This environment may name secrets that the one in which the entry was cached did not.
            entries.push(entry.cleaned(&reader.redactor));
        }
    }
    cache::save(system, &cache);
    Log::new(entries)
}

/// The entry of a session or a run, from the cache if that has it. `None` if it is known not to be asked for.
fn entry_of(work: &StoredWork, reader: &EntryReader<'_>, cache: &mut LogCache) -> Option<LogEntry> {
    match cache.get(&work.source.path, work.stamp()) {
        Some(CachedReading::Entry(entry)) => return Some(LogEntry::clone(entry)),
        Some(CachedReading::Unlisted) => return None,
        Some(CachedReading::Folder(folder)) if !reader.scope.holds_folder(folder) => return None,
        Some(CachedReading::Folder(_)) | None => {}
    }

    let reading = match reader.read(&work.source) {
        Ok(reading) => reading,
        // A failure is not cached, since a change of permissions can mend it and leave the stamp as it was.
        Err(failure) => return Some(LogEntry::unreadable(&work.source, &failure.to_string())),
    };
    cache.insert(work.source.path.clone(), work.stamp(), reading.clone());
    match reading {
        CachedReading::Entry(entry) => Some(*entry),
        CachedReading::Folder(_) | CachedReading::Unlisted => None,
    }
}
