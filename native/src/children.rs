//! Child processes, and the signals that matter while there are any.

use std::collections::BTreeMap;
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use libc::{SIGCHLD, SIGHUP, SIGINT, SIGKILL, SIGTERM};
use rustix::event::{PollFd, PollFlags, Timespec};

use crate::agentkit::cli::host::{ChildEvent, Program};

#[derive(Default)]
pub struct Children {
    running: BTreeMap<i32, Child>,
    /// Becomes readable when a signal arrives.
    doorbell: Option<PipeReader>,
    caught: Arc<AtomicUsize>,
}

struct Child {
    /// Until its end has been reported.
    process: Option<process::Child>,
    /// Those that are still open.
    outputs: Vec<(OwnedFd, ToEvent)>,
}

type ToEvent = fn(Vec<u8>) -> ChildEvent;

impl Children {
    pub fn spawn(
        &mut self,
        Program {
            path,
            args,
            cwd,
            env,
            stdin,
        }: Program,
    ) -> io::Result<i32> {
        if self.doorbell.is_none() {
            self.doorbell = Some(self.catch_signals()?);
        }
        let mut command = Command::new(path);
        command
            .args(args)
            .current_dir(cwd)
            .env_clear()
            .envs(env)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command.stdin(if stdin.is_empty() {
            Stdio::null()
        } else {
            Stdio::piped()
        });
        #[expect(unsafe_code, reason = "setsid is one system call, and so safe between fork and exec")]
        let mut process = unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) }.spawn()?;

        if let Some(mut pipe) = process.stdin.take() {
            std::thread::spawn(move || pipe.write_all(&stdin));
        }
        let stdout = process
            .stdout
            .take()
            .map(|pipe| (pipe.into(), ChildEvent::Stdout as ToEvent));
        let stderr = process
            .stderr
            .take()
            .map(|pipe| (pipe.into(), ChildEvent::Stderr as ToEvent));
        let pid = process.id() as i32;
        self.running.insert(
            pid,
            Child {
                process: Some(process),
                outputs: stdout.into_iter().chain(stderr).collect(),
            },
        );
        Ok(pid)
    }

    pub fn wait(&mut self, pid: i32, timeout: Duration) -> ChildEvent {
        let (deadline, caught_before) = (Instant::now() + timeout, self.caught.load(Ordering::Relaxed));
        let (Some(child), Some(doorbell)) = (self.running.get_mut(&pid), &mut self.doorbell) else {
            return ChildEvent::Done;
        };
        loop {
            if let Some(event) = child.ending() {
                return event;
            }
            let mut watched: Vec<_> = child
                .outputs
                .iter()
                .map(|(pipe, _)| PollFd::new(pipe, PollFlags::IN))
                .collect();
            watched.push(PollFd::new(doorbell, PollFlags::IN));
            let left = Timespec::try_from(deadline.saturating_duration_since(Instant::now())).unwrap_or_default();
            let timed_out = rustix::event::poll(&mut watched, Some(&left)) == Ok(0);
            if timed_out || self.caught.load(Ordering::Relaxed) != caught_before {
                return ChildEvent::Quiet;
            }
            match watched.iter().position(|watched| !watched.revents().is_empty()) {
                Some(index) if index == child.outputs.len() => drop(doorbell.read(&mut [0; 64])),
                Some(index) => match child.read(index) {
                    Some(event) => return event,
                    None => continue,
                },
                None => {}
            }
        }
    }

    pub fn release(&mut self, pid: i32) {
        self.running.remove(&pid);
    }

    pub fn caught(&self) -> Option<i32> {
        Some(self.caught.load(Ordering::Relaxed) as i32).filter(|signal| *signal != 0)
    }

    /// Ends what the command left running, and dies of the signal that interrupted it, if one did.
    pub fn leave(&self) {
        for pid in self.running.keys() {
            let _ = kill(-pid, SIGKILL);
        }
        if let Some(signal) = self.caught() {
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    }

    fn catch_signals(&self) -> io::Result<PipeReader> {
        let (doorbell, button) = io::pipe()?;
        #[expect(unsafe_code, reason = "ignoring a signal runs no code")]
        let under_nohup = unsafe { libc::signal(SIGHUP, libc::SIG_IGN) } == libc::SIG_IGN;
        for signal in [SIGINT, SIGTERM].into_iter().chain((!under_nohup).then_some(SIGHUP)) {
            signal_hook::flag::register_usize(signal, self.caught.clone(), signal as usize)?;
            signal_hook::low_level::pipe::register(signal, button.try_clone()?)?;
        }
        signal_hook::low_level::pipe::register(SIGCHLD, button)?;
        Ok(doorbell)
    }
}

impl Child {
    fn ending(&mut self) -> Option<ChildEvent> {
        let Some(process) = &mut self.process else {
            return self.outputs.is_empty().then_some(ChildEvent::Done);
        };
        let status = process.try_wait().ok()??;
        self.process = None;
        status
            .code()
            .map(ChildEvent::Exited)
            .or(status.signal().map(ChildEvent::Killed))
    }

    /// Reads an output that is ready. It then goes to the back, so that neither can starve the other.
    fn read(&mut self, index: usize) -> Option<ChildEvent> {
        let (pipe, to_event) = self.outputs.remove(index);
        let mut bytes = Vec::with_capacity(1 << 16);
        rustix::io::read(&pipe, rustix::buffer::spare_capacity(&mut bytes))
            .ok()
            .filter(|length| *length > 0)?;
        self.outputs.push((pipe, to_event));
        Some(to_event(bytes))
    }
}

pub fn kill(target: i32, signal: i32) -> io::Result<()> {
    #[expect(unsafe_code, reason = "kill takes two numbers and touches no memory")]
    match unsafe { libc::kill(target, signal) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
