//! One writer at a time, by a protocol that both hosts can obey: Node has no `flock`.
//!
//! A writer renames a prepared folder, which holds one file, onto `lock/`. That succeeds only while `lock/` is absent
//! or empty. The file's name says who owns the lock. To release it, or to take it from the dead, is to unlink that
//! exact name, so no race can remove a newer owner.

use std::cell::RefCell;
use std::fmt;

use agentkit_core::base::digest::Digest;
use agentkit_core::base::path::AbsPath;

use crate::failure::{Result, fail};
use crate::platform::host::Pid;
use crate::platform::system::{System, io_failure};

const LOCK_OF_THE_ORIGINAL: &str = ".lock";

pub struct Lock<'a> {
    system: &'a System<'a>,
    folder: AbsPath,
    owner: RefCell<Owner>,
}

#[derive(Clone)]
struct Owner {
    /// Pids mean the same wherever this is the same.
    machine: String,
    boot: String,
    pid: Pid,
    start_time: u64,
    /// The process group of the check that it runs, or 0.
    check: Pid,
}

impl<'a> Lock<'a> {
    pub const FOLDER: &'static str = "lock";

    /// Takes the lock of `dir`, waiting up to `patience_ms` for a living owner.
    pub async fn acquire(system: &'a System<'a>, dir: &AbsPath, patience_ms: u64) -> Result<Self> {
        let (folder, owner) = (dir.join(Self::FOLDER), Owner::this_process(system));
        let prepared = dir.join(&format!(".{}.tmp", system.new_id()));
        let attempt = async {
            system
                .host
                .make_dir(&prepared)
                .map_err(|errno| io_failure("write in", dir, &errno))?;
            system.create(&prepared.join(&owner.to_string()), b"")?;
            contend(system, &prepared, &folder, &owner, patience_ms).await
        };
        attempt.await.inspect_err(|_| system.remove_all(&prepared))?;
        Ok(Self {
            system,
            folder,
            owner: RefCell::new(owner),
        })
    }

    pub fn is_held(system: &System<'_>, dir: &AbsPath) -> bool {
        system
            .list(&dir.join(Self::FOLDER))
            .is_ok_and(|owners| !owners.is_empty())
            || system.exists(&dir.join(LOCK_OF_THE_ORIGINAL))
    }

    /// Keeps the lock taken for as long as that process group runs, even if this process is killed.
    pub fn extend_to(&self, group: Pid) -> Result<()> {
        let mut owner = self.owner.borrow_mut();
        let extended = Owner {
            check: group,
            ..owner.clone()
        };
        let (from, to) = (
            self.folder.join(&owner.to_string()),
            self.folder.join(&extended.to_string()),
        );
        self.system
            .host
            .rename(&from, &to)
            .map_err(|errno| io_failure("keep the lock", &self.folder, &errno))?;
        *owner = extended;
        Ok(())
    }
}

impl Drop for Lock<'_> {
    /// If this fails, the lock is a dead process's as soon as this one ends.
    fn drop(&mut self) {
        let _ = self
            .system
            .host
            .remove_file(&self.folder.join(&self.owner.borrow().to_string()));
        let _ = self.system.host.remove_dir(&self.folder);
    }
}

async fn contend(
    system: &System<'_>,
    prepared: &AbsPath,
    folder: &AbsPath,
    me: &Owner,
    patience_ms: u64,
) -> Result<()> {
    let host = system.host;
    let deadline = host.monotonic_ms() + patience_ms;
    loop {
        match host.rename(prepared, folder) {
            Ok(()) => return Ok(()),
            Err(errno) if matches!(errno.0.as_str(), "ENOTEMPTY" | "EEXIST") => {}
            Err(errno) => return Err(io_failure("take the lock", folder, &errno)),
        }
        let name = match host.list_dir(folder) {
            Err(errno) if errno.0 != "ENOENT" => return Err(io_failure("list", folder, &errno)),
            names => names.unwrap_or_default().pop(),
        };
        let Some(name) = name else { continue };
        let holder = Owner::parse(&name).filter(|holder| holder.machine == me.machine);
        match holder {
            Some(holder) if holder.boot != me.boot || !holder.is_alive(system) => {
                match host.remove_file(&folder.join(&name)) {
                    Err(errno) if errno.0 != "ENOENT" => return Err(io_failure("take over the lock", folder, &errno)),
                    _ => {}
                }
            }
            _ if host.monotonic_ms() < deadline => {
                system.stop_if_interrupted()?;
                host.sleep(2 + u32::from(host.random()[0] % 16)).await;
            }
            Some(Owner { pid, .. }) => {
                fail!(
                    Busy,
                    "process {pid}, or a check that it started, holds {folder}",
                    hint = "try again when it ends"
                )
            }
            None => {
                fail!(
                    Busy,
                    "another machine or container holds {folder}",
                    hint = "if it is gone, remove that folder"
                )
            }
        }
    }
}

impl Owner {
    fn this_process(system: &System<'_>) -> Self {
        let file = |path: &str| system.read(&AbsPath::root().join(path)).unwrap_or_default();
        let short = |parts: &[&[u8]]| format!("{:.16}", Digest::of_parts(parts).hex());
        let pid_namespace = system.host.read_link("/proc/self/ns/pid").unwrap_or_default();
        let pid = system.host.pid();
        Self {
            machine: short(&[
                system.host.hostname().as_bytes(),
                &file("etc/machine-id"),
                pid_namespace.as_bytes(),
            ]),
            boot: short(&[&system.linux_boot_id()]),
            pid,
            start_time: system.start_time(pid),
            check: 0,
        }
    }

    fn parse(name: &str) -> Option<Self> {
        let [machine, boot, pid, start_time, check] = name.split('-').collect::<Vec<_>>().try_into().ok()?;
        let (pid, start_time, check) = (pid.parse().ok()?, start_time.parse().ok()?, check.parse().ok()?);
        Some(Self {
            machine: machine.into(),
            boot: boot.into(),
            pid,
            start_time,
            check,
        })
    }

    fn is_alive(&self, system: &System<'_>) -> bool {
        system.process_runs(self.pid, self.start_time) || self.check != 0 && system.group_runs(self.check)
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            machine,
            boot,
            pid,
            start_time,
            check,
        } = self;
        write!(formatter, "{machine}-{boot}-{pid}-{start_time}-{check}")
    }
}
