//! The folder of one attempt. A finished one is never used again, so no failure can be overwritten by a pass.

use std::ops::Deref;

use agentkit_core::orchestrate::handoff::HandoffKind;
use agentkit_core::require;

use crate::failure::Result;
use crate::platform::store::{Lock, StateFolder};

/// Written last: an attempt that has it is finished.
pub const REPORT_FILE: &str = "report.json";

/// Written once the session is judged, and so before an action's command starts.
pub const CHECKS_FILE: &str = "checks.json";

pub const TRACE_FILE: &str = "trace.jsonl";

/// Only there if the task's documents hold a secret.
pub const UNREDACTED_TRACE_FILE: &str = "trace-unredacted.jsonl";

/// A folder that holds no records yet, and that no other process can take.
pub struct ReservedFolder<'a> {
    folder: StateFolder<'a>,
    _lock: Lock<'a>,
}

impl<'a> ReservedFolder<'a> {
    /// What an attempt that died has left is set aside. `advice` is for a caller who finds a finished one.
    pub async fn take(folder: StateFolder<'a>, kind: HandoffKind, advice: &str) -> Result<Self> {
        let StateFolder { system, path } = &folder;
        loop {
            system.make_dirs(path)?;
            let lock = Lock::acquire(system, path, 0).await?;
            let has = |name| system.exists(&path.join(name));
            require!(
                !has(REPORT_FILE),
                "{path} holds an earlier attempt, and none is repeated; {advice}"
            );
            require!(
                kind != HandoffKind::Act || !has(CHECKS_FILE),
                "{path} holds an earlier attempt that died, and its command may have run; show the project to the \
                 user, who may allow another in a new --out-dir"
            );
            if system
                .list(path)?
                .iter()
                .all(|name| name == Lock::FOLDER || name.starts_with('.'))
            {
                // Whoever made the folder may have died before its name was flushed.
                system.sync(&path.join(".."))?;
                return Ok(Self { folder, _lock: lock });
            }
            let aside = path.join(&format!("../{}-unfinished-{}", path.name(), system.new_id()));
            system.rename(path, &aside)?;
            system.remove_all(&aside.join(Lock::FOLDER));
        }
    }
}

impl<'a> Deref for ReservedFolder<'a> {
    type Target = StateFolder<'a>;

    fn deref(&self) -> &StateFolder<'a> {
        &self.folder
    }
}
