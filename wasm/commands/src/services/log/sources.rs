//! The sessions and runs on this machine, as far as they are known without opening them.

use agentkit_core::base::journal;
use agentkit_core::base::time::Timestamp;
use agentkit_core::log::{EntrySource, FileStamp};

use crate::platform::system::System;
use crate::services::agent::sessions;
use crate::services::verification::session::{RUNS, state_root};

/// A session or a run on the disk.
pub struct StoredWork {
    pub source: EntrySource,
    /// The size of a session's file, or of a run's journal.
    size: u64,
}

impl StoredWork {
    /// What changes whenever the work goes on.
    pub fn stamp(&self) -> FileStamp {
        FileStamp {
            size: self.size,
            modified: self.source.modified,
        }
    }
}

/// Every session of every agent, and every run in the usual state root.
pub fn all(system: &System<'_>) -> Vec<StoredWork> {
    let mut found = runs(system);
    for session in sessions::session_files(system, None) {
        found.push(StoredWork {
            source: EntrySource {
                agent: Some(session.agent),
                path: session.path,
                modified: session.modified,
            },
            size: session.size,
        });
    }
    found
}

fn runs(system: &System<'_>) -> Vec<StoredWork> {
    let Ok(root) = state_root(system, None) else {
        return Vec::new();
    };
    let folder = root.join(RUNS);

    let mut runs = Vec::new();
    for name in system.list(&folder).unwrap_or_default() {
        let path = folder.join(&name);
        // A hidden folder is that of a run which is still being made.
        if !name.starts_with('.')
            && let Some(stat) = system.stat(&path.join(journal::FILE))
            && stat.is_file()
        {
            runs.push(StoredWork {
                source: EntrySource {
                    agent: None,
                    path,
                    modified: Timestamp::from_millis(stat.modified_ms),
                },
                size: stat.size,
            });
        }
    }
    runs
}
