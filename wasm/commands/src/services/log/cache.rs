//! The file of the log's cache. Without it the log is only slower, so no trouble with it is ever reported.

use agentkit_core::base::path::AbsPath;
use agentkit_core::log::LogCache;

use crate::platform::system::System;

/// The stored cache, or an empty one.
pub fn load(system: &System<'_>) -> LogCache {
    // Opening a pipe could wait for ever.
    let Some(file) = cache_file(system).filter(|file| system.is_file(file)) else {
        return LogCache::default();
    };
    let bytes = system.read(&file).unwrap_or_default();
    LogCache::from_bytes(&bytes, &system.host.sources_digest())
}

/// Replaces the stored cache in one step, with a private file. Of two commands at once, the later one's stays.
pub fn save(system: &System<'_>, cache: &LogCache) {
    if let Some(file) = cache_file(system)
        && let Some(bytes) = cache.to_bytes_if_changed(&system.host.sources_digest())
        && system.make_dirs(&file.join("..")).is_ok()
    {
        let _ = system.build_then_rename(&file, &|draft| system.create(draft, &bytes));
    }
}

fn cache_file(system: &System<'_>) -> Option<AbsPath> {
    Some(system.state_home().ok()?.join("log/cache"))
}
