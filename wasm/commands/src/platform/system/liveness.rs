//! Whether a process or a process group still runs, and whether the machine has restarted.
//!
//! `kill` also finds zombies, which stay for good in a container whose first process reaps nothing, and it cannot
//! tell a reused pid. Where there is a `/proc`, it has the last word.

use agentkit_core::base::path::AbsPath;

use super::System;
use crate::failure::Result;
use crate::platform::host::{Pid, Program};

/// The signal that only tests whether its target exists.
const NULL_SIGNAL: i32 = 0;

impl System<'_> {
    /// A name for this start of the machine. On macOS it costs a process.
    pub async fn boot_id(&self) -> String {
        let mut id = self.linux_boot_id();
        if id.is_empty() {
            id = self.macos_boot_id().await.unwrap_or_default();
        }
        String::from_utf8_lossy(&id).trim().to_owned()
    }

    /// Linux's name for this start of the machine. It is empty on other systems.
    pub fn linux_boot_id(&self) -> Vec<u8> {
        let file = AbsPath::root().join("proc/sys/kernel/random/boot_id");
        self.read(&file).unwrap_or_default()
    }

    async fn macos_boot_id(&self) -> Result<Vec<u8>> {
        let sysctl = Program {
            path: "/usr/sbin/sysctl".into(),
            args: vec!["-n".into(), "kern.bootsessionuuid".into()],
            cwd: "/".into(),
            ..Program::default()
        };
        Ok(self.spawn(&sysctl)?.capture().await?.stdout)
    }

    /// When a process started, in the kernel's ticks, or 0 if the system does not say.
    pub fn start_time(&self, pid: Pid) -> u64 {
        self.process_status(pid).map_or(0, |status| status.start_time)
    }

    /// Whether the process that had this pid and this [`Self::start_time`] still runs.
    pub fn process_runs(&self, pid: Pid, start_time: u64) -> bool {
        if !self.signal_finds(pid) {
            return false;
        }
        match self.process_status(pid) {
            Some(status) => !status.is_zombie && status.start_time == start_time,
            None => true,
        }
    }

    /// Whether any process of the group still runs.
    pub fn group_runs(&self, group: Pid) -> bool {
        if !self.signal_finds(-group) {
            return false;
        }
        let names = self.host.list_dir("/proc").unwrap_or_default();
        let mut members = names
            .iter()
            .filter_map(|name| self.process_status(name.parse().ok()?))
            .filter(|status| status.group == group)
            .peekable();
        let is_unknown_to_proc = members.peek().is_none();
        is_unknown_to_proc || members.any(|status| !status.is_zombie)
    }

    /// Whether `kill` finds the target. One that belongs to another user is found too.
    fn signal_finds(&self, target: Pid) -> bool {
        match self.host.signal(target, NULL_SIGNAL) {
            Ok(()) => true,
            Err(errno) => !errno.is("ESRCH"),
        }
    }

    fn process_status(&self, pid: Pid) -> Option<ProcessStatus> {
        let line = self.read(&AbsPath::root().join(&format!("proc/{pid}/stat"))).ok()?;
        ProcessStatus::parse(&line)
    }
}

/// What `/proc/PID/stat` says of a process.
#[derive(Debug, PartialEq, Eq)]
struct ProcessStatus {
    is_zombie: bool,
    group: Pid,
    start_time: u64,
}

impl ProcessStatus {
    fn parse(line: &[u8]) -> Option<Self> {
        // The program's name, in brackets, may hold anything.
        let after_name = line.rsplit(|byte| *byte == b')').next()?;
        let fields: Vec<&str> = str::from_utf8(after_name).ok()?.split_ascii_whitespace().collect();
        // The numbers are those of proc_pid_stat(5), in which the name is field 2.
        let field = |number: usize| fields.get(number - 3).copied();
        Some(Self {
            is_zombie: field(3)? == "Z",
            group: field(5)?.parse().ok()?,
            start_time: field(22)?.parse().ok()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_pass_for_other_fields() {
        let line = b"7 (a) R 1 2 (b) Z 4 55 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 2200 23\n";
        let expected = ProcessStatus {
            is_zombie: true,
            group: 55,
            start_time: 2200,
        };
        assert_eq!(ProcessStatus::parse(line), Some(expected));
        assert_eq!(ProcessStatus::parse(b"7 (a) R 1 2"), None);
    }
}
