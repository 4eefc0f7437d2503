//! One writer at a time, by a protocol that both hosts can obey: Node has no `flock`.
//!
//! A writer renames a prepared folder, which holds one file, onto `lock/`. That succeeds only while `lock/` is absent
//! or empty. The file's name says who owns the lock. To release it, or to take it from the dead, is to unlink that
//! exact name, so no race can remove a newer owner.

use std::cell::RefCell;
use std::fmt;

use agentkit_core::base::digest::Digest;
use agentkit_core::base::path::AbsPath;

use crate::failure::{ErrorKind, Failure, Result};
use crate::platform::host::Pid;
use crate::platform::system::{OrCannot, System};

/// The lock file of `@cr1992/agentkit`.
const LOCK_OF_THE_ORIGINAL: &str = ".lock";

/// The lock of a folder, which is held until this is dropped.
pub struct Lock<'a> {
    system: &'a System<'a>,
    folder: AbsPath,
    owner: RefCell<LockOwner>,
}

impl<'a> Lock<'a> {
    /// The name of the lock inside the folder that it guards.
    pub const FOLDER: &'static str = "lock";

    /// Takes the lock of `dir`, waiting up to `patience_ms` for a living owner.
    pub async fn acquire(system: &'a System<'a>, dir: &AbsPath, patience_ms: u64) -> Result<Self> {
        let attempt = LockAttempt {
            system,
            folder: dir.join(Self::FOLDER),
            owner: LockOwner::this_process(system),
            prepared: system.draft_path(dir),
        };
        if let Err(failure) = attempt.take(dir, patience_ms).await {
            system.remove_all(&attempt.prepared);
            return Err(failure);
        }
        Ok(Self {
            system,
            folder: attempt.folder,
            owner: RefCell::new(attempt.owner),
        })
    }

    /// Whether anyone has the lock of `dir`, living or dead.
    pub fn is_held(system: &System<'_>, dir: &AbsPath) -> bool {
        let owners = system.list(&dir.join(Self::FOLDER)).unwrap_or_default();
        !owners.is_empty() || system.exists(&dir.join(LOCK_OF_THE_ORIGINAL))
    }

    /// Keeps the lock taken for as long as that process group runs, even if this process is killed.
    pub fn extend_to(&self, group: Pid) -> Result<()> {
        let mut owner = self.owner.borrow_mut();
        let extended = LockOwner {
            child_group: group,
            ..owner.clone()
        };
        let from = owner.file_in(&self.folder);
        let to = extended.file_in(&self.folder);
        let renamed = self.system.host.rename(&from, &to);
        renamed.or_cannot("keep the lock", &self.folder)?;
        *owner = extended;
        Ok(())
    }
}

impl Drop for Lock<'_> {
    fn drop(&mut self) {
        // If this fails, the lock is a dead process's as soon as this one ends.
        let host = self.system.host;
        let _ = host.remove_file(&self.owner.borrow().file_in(&self.folder));
        let _ = host.remove_dir(&self.folder);
    }
}

/// A try at taking a lock.
struct LockAttempt<'a> {
    system: &'a System<'a>,
    /// The lock itself.
    folder: AbsPath,
    owner: LockOwner,
    /// The folder that will be renamed onto the lock.
    prepared: AbsPath,
}

impl LockAttempt<'_> {
    async fn take(&self, dir: &AbsPath, patience_ms: u64) -> Result<()> {
        let host = self.system.host;
        host.make_dir(&self.prepared).or_cannot("write in", dir)?;
        self.system.create(&self.owner.file_in(&self.prepared), b"")?;

        let deadline = host.monotonic_ms() + patience_ms;
        while !self.try_rename()? {
            let Some(name) = self.holder_name()? else {
                // The lock was released a moment ago.
                continue;
            };
            let local_holder = LockOwner::parse(&name).filter(|holder| holder.machine == self.owner.machine);

            if local_holder.as_ref().is_some_and(|holder| self.is_dead(holder)) {
                self.remove_holder(&name)?;
            } else if host.monotonic_ms() < deadline {
                self.system.stop_if_interrupted()?;
                // Waiting writers that woke together would keep meeting.
                let jitter_ms = u32::from(host.random()[0] % 16);
                host.sleep(2 + jitter_ms).await;
            } else {
                return Err(self.busy(local_holder));
            }
        }
        Ok(())
    }

    /// Takes the lock if it is free, and returns whether it was.
    fn try_rename(&self) -> Result<bool> {
        match self.system.host.rename(&self.prepared, &self.folder) {
            Err(errno) if errno.is("ENOTEMPTY") || errno.is("EEXIST") => Ok(false),
            result => result.map(|()| true).or_cannot("take the lock", &self.folder),
        }
    }

    fn holder_name(&self) -> Result<Option<String>> {
        match self.system.host.list_dir(&self.folder) {
            Err(errno) if errno.is("ENOENT") => Ok(None),
            names => Ok(names.or_cannot("list", &self.folder)?.pop()),
        }
    }

    /// Whether a holder on this machine has ended, and its child's group too.
    fn is_dead(&self, holder: &LockOwner) -> bool {
        if holder.boot != self.owner.boot {
            return true;
        }
        if self.system.process_runs(holder.pid, holder.start_time) {
            return false;
        }
        holder.child_group == NO_CHILD || !self.system.group_runs(holder.child_group)
    }

    fn remove_holder(&self, name: &str) -> Result<()> {
        match self.system.host.remove_file(&self.folder.join(name)) {
            // Another waiting writer was quicker.
            Err(errno) if errno.is("ENOENT") => Ok(()),
            result => result.or_cannot("take over the lock", &self.folder),
        }
    }

    fn busy(&self, local_holder: Option<LockOwner>) -> Failure {
        let folder = &self.folder;
        match local_holder {
            Some(LockOwner { pid, .. }) => ErrorKind::Busy
                .because(format!("process {pid}, or a check that it started, holds {folder}"))
                .with_hint("try again when it ends"),
            None => ErrorKind::Busy
                .because(format!("another machine or container holds {folder}"))
                .with_hint("if it is gone, remove that folder"),
        }
    }
}

/// The `child_group` of an owner that has started no child.
const NO_CHILD: Pid = 0;

/// A process that holds a lock. It prints as the name of its file.
#[derive(Clone)]
struct LockOwner {
    /// A short digest that is the same wherever pids mean the same.
    machine: String,
    /// A short digest that changes when the machine restarts.
    boot: String,
    pid: Pid,
    start_time: u64,
    /// The process group of the check or the agent that it runs.
    child_group: Pid,
}

impl LockOwner {
    fn this_process(system: &System<'_>) -> Self {
        let host = system.host;
        let pid_namespace = host.read_link("/proc/self/ns/pid").unwrap_or_default();
        let machine_id = system.read(&AbsPath::root().join("etc/machine-id")).unwrap_or_default();
        let pid = host.pid();
        Self {
            machine: short_digest(&[host.hostname().as_bytes(), &machine_id, pid_namespace.as_bytes()]),
            boot: short_digest(&[&system.linux_boot_id()]),
            pid,
            start_time: system.start_time(pid),
            child_group: NO_CHILD,
        }
    }

    fn parse(name: &str) -> Option<Self> {
        let fields: Vec<&str> = name.split('-').collect();
        let [machine, boot, pid, start_time, child_group] = fields.try_into().ok()?;
        Some(Self {
            machine: machine.to_owned(),
            boot: boot.to_owned(),
            pid: pid.parse().ok()?,
            start_time: start_time.parse().ok()?,
            child_group: child_group.parse().ok()?,
        })
    }

    fn file_in(&self, folder: &AbsPath) -> AbsPath {
        folder.join(&self.to_string())
    }
}

impl fmt::Display for LockOwner {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            machine,
            boot,
            pid,
            start_time,
            child_group,
        } = self;
        write!(formatter, "{machine}-{boot}-{pid}-{start_time}-{child_group}")
    }
}

fn short_digest(parts: &[&[u8]]) -> String {
    format!("{:.16}", Digest::of_parts(parts).hex())
}
