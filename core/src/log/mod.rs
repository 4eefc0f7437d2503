//! The log: one short entry for each session of an agent, and for each run of agentkit's own.
//!
//! An entry is made from an audit (`session`) or from a run's state (`run`), and is kept in a [`LogCache`].

mod bookkeeping;
mod cache;
mod entry;
mod id;
mod run;
mod session;
mod time;

use std::cmp::Reverse;

pub use bookkeeping::is_only_bookkeeping;
pub use cache::{CachedReading, FileStamp, LogCache};
pub use entry::{ClaimCounts, EntryKind, EntrySource, EntryStatus, LogEntry, LogProblem};
pub use id::{IdPrefix, short_id};
use serde::Serialize;
pub use time::{Since, age};

const FORMAT: &str = "agentkit-log/v1";

/// Agents' sessions and agentkit's runs, with what did not hold in each.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Log {
    #[cfg_attr(feature = "schema", schemars(extend("const" = FORMAT)))]
    format: &'static str,
    /// Newest first.
    pub entries: Vec<LogEntry>,
}

impl Log {
    /// The log of these entries, which may come in any order.
    pub fn new(mut entries: Vec<LogEntry>) -> Self {
        entries.sort_by_key(|entry| Reverse(entry.time));
        Self {
            format: FORMAT,
            entries,
        }
    }
}
