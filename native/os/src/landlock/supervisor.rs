//! Waits for a command, and ends every process that it has started, even one in another session.

use std::process::{self, Child};
use std::{fs, io};

use libc::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use rustix::process::{Pid, Signal, WaitOptions, WaitStatus, getpid, kill_process, wait};
use signal_hook::iterator::Signals;
use signal_hook::low_level;

use crate::signals;

/// A command may send these to its whole group, and the launcher must outlast it.
const OUTLASTED: [i32; 5] = [SIGHUP, SIGINT, SIGQUIT, SIGUSR1, SIGUSR2];

/// How long a command may go on after SIGTERM. It is less than agentkit waits before it kills the launcher too.
const GRACE_SECONDS: u32 = 1;

/// The parent of every orphan below this process.
pub struct Supervisor {
    signals: Signals,
}

impl Supervisor {
    /// Prepares this process. It is told to stop if its own parent dies.
    pub fn install() -> io::Result<Self> {
        let signals = Signals::new([SIGCHLD, SIGTERM, SIGALRM].iter().chain(&OUTLASTED))?;
        rustix::process::set_child_subreaper(Some(getpid()))?;
        rustix::process::set_parent_process_death_signal(Some(Signal::TERM))?;
        Ok(Self { signals })
    }

    /// Waits for `command`, ends what it left running, and then ends this process as the command ended.
    pub fn follow(mut self, command: &Child) -> io::Result<()> {
        let status = self.wait_for(Pid::from_child(command));
        end_all_children()?;

        let status = status?;
        if let Some(signal) = status.terminating_signal() {
            signals::die_of(signal);
            // That knows only the signals that have names. This process catches none of the others.
            low_level::raise(signal)?;
        }
        process::exit(status.exit_status().unwrap_or(1));
    }

    fn wait_for(&mut self, command: Pid) -> io::Result<WaitStatus> {
        loop {
            while let Some((ended, status)) = wait(WaitOptions::NOHANG)? {
                if ended == command {
                    return Ok(status);
                }
            }
            for signal in self.signals.wait() {
                match signal {
                    SIGTERM => set_alarm(),
                    SIGALRM => kill_process(command, Signal::KILL)?,
                    _ => {}
                }
            }
        }
    }
}

#[expect(unsafe_code, reason = "alarm takes a number and touches no memory")]
fn set_alarm() {
    unsafe { libc::alarm(GRACE_SECONDS) };
}

/// Kills each child, until there is none. The children of one that dies become this process's own.
fn end_all_children() -> io::Result<()> {
    while wait(WaitOptions::NOHANG).is_ok() {
        for child in children()? {
            // It may have ended by itself.
            let _ = kill_process(child, Signal::KILL);
        }
    }
    Ok(())
}

fn children() -> io::Result<Vec<Pid>> {
    let own_line = format!("PPid:\t{}", process::id());
    let mut children = Vec::new();
    for entry in fs::read_dir("/proc")?.flatten() {
        let Some(pid) = entry
            .file_name()
            .to_str()
            .and_then(|name| Pid::from_raw(name.parse().ok()?))
        else {
            continue;
        };
        let status = fs::read(entry.path().join("status")).unwrap_or_default();
        if String::from_utf8_lossy(&status).lines().any(|line| line == own_line) {
            children.push(pid);
        }
    }
    Ok(children)
}
