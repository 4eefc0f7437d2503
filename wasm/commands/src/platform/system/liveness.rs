//! Whether a process or a process group still runs, and whether the machine has restarted.
//!
//! `kill` also finds zombies, which stay for good in a container whose first process reaps nothing, and it cannot
//! tell a reused pid. Where there is a `/proc`, it has the last word.

use agentkit_core::base::path::AbsPath;

use super::System;
use crate::platform::host::{Pid, Program};

struct ProcessStatus {
    is_zombie: bool,
    group: Pid,
    started: u64,
}

impl System<'_> {
    /// Linux's name for this start of the machine. It is empty on other systems.
    pub fn linux_boot_id(&self) -> Vec<u8> {
        self.read(&AbsPath::root().join("proc/sys/kernel/random/boot_id"))
            .unwrap_or_default()
    }

    /// The same on macOS too, where it costs a process.
    pub async fn boot_id(&self) -> String {
        let mut id = self.linux_boot_id();
        if id.is_empty() {
            let args = vec!["-n".into(), "kern.bootsessionuuid".into()];
            let sysctl = Program {
                path: "/usr/sbin/sysctl".into(),
                args,
                cwd: "/".into(),
                ..Program::default()
            };
            id = async { self.spawn(&sysctl)?.capture().await }
                .await
                .map(|answer| answer.stdout)
                .unwrap_or_default();
        }
        String::from_utf8_lossy(&id).trim().to_owned()
    }

    /// When a process started, in the kernel's ticks, or 0 if the system does not say.
    pub fn start_time(&self, pid: Pid) -> u64 {
        self.process_status(pid).map_or(0, |status| status.started)
    }

    pub fn process_runs(&self, pid: Pid, start_time: u64) -> bool {
        self.can_be_signalled(pid)
            && self
                .process_status(pid)
                .is_none_or(|status| !status.is_zombie && status.started == start_time)
    }

    pub fn group_runs(&self, group: Pid) -> bool {
        if !self.can_be_signalled(-group) {
            return false;
        }
        let names = self.host.list_dir("/proc").unwrap_or_default();
        let statuses = names.iter().filter_map(|name| self.process_status(name.parse().ok()?));
        let mut members = statuses.filter(|status| status.group == group).peekable();
        members.peek().is_none() || members.any(|status| !status.is_zombie)
    }

    fn can_be_signalled(&self, target: Pid) -> bool {
        !self.host.signal(target, 0).is_err_and(|errno| errno.0 == "ESRCH")
    }

    fn process_status(&self, pid: Pid) -> Option<ProcessStatus> {
        let line = self.read(&AbsPath::root().join(&format!("proc/{pid}/stat"))).ok()?;
        // The program's name, in brackets, may hold anything.
        let after_name = line.rsplit(|byte| *byte == b')').next()?;
        let mut fields = str::from_utf8(after_name).ok()?.split_ascii_whitespace();
        Some(ProcessStatus {
            is_zombie: fields.next()? == "Z",
            group: fields.nth(1)?.parse().ok()?,
            started: fields.nth(16)?.parse().ok()?,
        })
    }
}
