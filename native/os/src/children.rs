//! Child processes, whose output and end are reported one event at a time.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use agentkit_host::{ChildEvent, Pid, Program};
use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::signals::{self, SignalWatcher};

/// The most output that one event carries.
const EVENT_BYTES: usize = 64 * 1024;

/// The children that have been started and not yet released.
#[derive(Default)]
pub struct Children {
    running: BTreeMap<Pid, Child>,
    /// Signals are caught only from the first child on.
    signals: Option<SignalWatcher>,
}

struct Child {
    /// The process, until its end has been reported.
    process: Option<process::Child>,
    /// The outputs that are still open.
    outputs: Vec<Output>,
}

/// A child's stdout or stderr.
struct Output {
    pipe: OwnedFd,
    to_event: fn(Vec<u8>) -> ChildEvent,
}

/// Why a wait for a child ended.
enum Wakeup {
    /// The output at this index has bytes, or has been closed.
    Output(usize),
    Signal,
    Timeout,
    /// The wait itself failed, as it does when a signal handler runs.
    Spurious,
}

impl Children {
    /// Starts a program in a session of its own.
    pub fn spawn(&mut self, program: &Program) -> io::Result<Pid> {
        if self.signals.is_none() {
            self.signals = Some(SignalWatcher::install()?);
            keep_inherited_files_from_children();
        }
        let mut process = command_for(program).spawn()?;

        if let Some(mut pipe) = process.stdin.take() {
            // The child may print before it has read everything, so the input is written on the side.
            let input = program.stdin.clone();
            thread::spawn(move || pipe.write_all(&input));
        }
        let pid = process.id() as Pid;
        self.running.insert(pid, Child::new(process));
        Ok(pid)
    }

    /// Waits for a child's next event. It is `Quiet` if the time runs out, or this process is interrupted.
    pub fn wait(&mut self, pid: Pid, timeout: Duration) -> ChildEvent {
        let (Some(child), Some(signals)) = (self.running.get_mut(&pid), &mut self.signals) else {
            return ChildEvent::Done;
        };
        let deadline = Instant::now() + timeout;
        let caught_before = signals.caught();
        loop {
            if let Some(event) = child.take_ending() {
                return event;
            }
            let wakeup = child.wait_until(deadline, signals);
            if signals.caught() != caught_before {
                return ChildEvent::Quiet;
            }
            match wakeup {
                Wakeup::Output(index) => {
                    if let Some(event) = child.read_output(index) {
                        return event;
                    }
                }
                Wakeup::Signal => signals.acknowledge(),
                Wakeup::Timeout => return ChildEvent::Quiet,
                Wakeup::Spurious => {}
            }
        }
    }

    /// Closes a child's pipes, and forgets it.
    pub fn release(&mut self, pid: Pid) {
        self.running.remove(&pid);
    }

    /// The latest signal that interrupted the command, if any did.
    pub fn caught_signal(&self) -> Option<i32> {
        self.signals.as_ref()?.caught()
    }

    /// Kills the process group of each child that was never released.
    pub fn kill_all(&self) {
        for pid in self.running.keys() {
            // The group may have ended by itself.
            let _ = signals::send(-pid, libc::SIGKILL);
        }
    }
}

/// An open file that this process was started with, such as the key in `--key /dev/fd/3`, would pass any sandbox.
fn keep_inherited_files_from_children() {
    for entry in fs::read_dir("/dev/fd").into_iter().flatten().flatten() {
        let number = entry.file_name().to_str().and_then(|name| name.parse().ok());
        if let Some(file) = number.filter(|file| *file > libc::STDERR_FILENO) {
            #[expect(unsafe_code, reason = "this fcntl takes numbers and touches no memory")]
            unsafe {
                libc::fcntl(file, libc::F_SETFD, libc::FD_CLOEXEC);
            }
        }
    }
}

fn command_for(program: &Program) -> Command {
    let stdin = if program.stdin.is_empty() {
        Stdio::null()
    } else {
        Stdio::piped()
    };

    let mut command = Command::new(&program.path);
    command.args(&program.args).current_dir(&program.cwd);
    command
        .env_clear()
        .envs(program.env.iter().map(|(name, value)| (name, value)));
    command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[expect(unsafe_code, reason = "setsid is one system call, and so safe between fork and exec")]
    unsafe {
        command.pre_exec(start_session);
    }
    command
}

fn start_session() -> io::Result<()> {
    rustix::process::setsid()?;
    Ok(())
}

impl Child {
    fn new(mut process: process::Child) -> Self {
        let mut outputs = Vec::new();
        if let Some(pipe) = process.stdout.take() {
            outputs.push(Output {
                pipe: pipe.into(),
                to_event: ChildEvent::Stdout,
            });
        }
        if let Some(pipe) = process.stderr.take() {
            outputs.push(Output {
                pipe: pipe.into(),
                to_event: ChildEvent::Stderr,
            });
        }
        Self {
            process: Some(process),
            outputs,
        }
    }

    /// How the process ended, which is reported once. After that, `Done` as soon as its outputs are closed too.
    fn take_ending(&mut self) -> Option<ChildEvent> {
        let Some(process) = &mut self.process else {
            return self.outputs.is_empty().then_some(ChildEvent::Done);
        };
        let Ok(Some(status)) = process.try_wait() else {
            return None;
        };
        self.process = None;
        match status.code() {
            Some(code) => Some(ChildEvent::Exited(code)),
            None => status.signal().map(ChildEvent::Killed),
        }
    }

    /// Sleeps until an output is ready, a signal arrives, or the deadline passes.
    fn wait_until(&self, deadline: Instant, signals: &SignalWatcher) -> Wakeup {
        let mut watched: Vec<_> = self
            .outputs
            .iter()
            .map(|output| PollFd::new(&output.pipe, PollFlags::IN))
            .collect();
        watched.push(PollFd::new(signals, PollFlags::IN));

        let time_left = deadline.saturating_duration_since(Instant::now());
        let time_left = Timespec::try_from(time_left).unwrap_or_default();
        if poll(&mut watched, Some(&time_left)) == Ok(0) {
            return Wakeup::Timeout;
        }
        match watched.iter().position(|entry| !entry.revents().is_empty()) {
            Some(index) if index < self.outputs.len() => Wakeup::Output(index),
            Some(_) => Wakeup::Signal,
            None => Wakeup::Spurious,
        }
    }

    /// Reads an output that is ready, or closes it if it has ended.
    fn read_output(&mut self, index: usize) -> Option<ChildEvent> {
        let output = self.outputs.remove(index);
        let mut bytes = Vec::with_capacity(EVENT_BYTES);
        let length = rustix::io::read(&output.pipe, spare_capacity(&mut bytes)).ok()?;
        if length == 0 {
            return None;
        }
        let event = (output.to_event)(bytes);
        // It goes to the back, so that neither output can starve the other.
        self.outputs.push(output);
        Some(event)
    }
}
