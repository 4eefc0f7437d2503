//! Child processes: time limits, drained output, and a process group that never outlives its leader.

use std::fmt;

use agentkit_core::protocol::check::CheckLog;

use super::{System, io_failure};
use crate::failure::Result;
use crate::platform::host::{ChildEvent, Fd, Pid, Program, STDERR, STDOUT};

/// What Node reports for a child that gave no exit code, when it cannot tell why.
const UNKNOWN_SIGNAL: i32 = 0;
const SIGKILL: i32 = 9;
const SIGTERM: i32 = 15;

/// How long a group has to obey SIGTERM.
const GRACE_MS: u64 = 1500;
const POLL_MS: u32 = 20;

/// If this process was suspended, the child may have ended in time, and its end may wait behind some output.
const LATE_LOOKS: u32 = 8;

pub struct Child<'a> {
    system: &'a System<'a>,
    pub pid: Pid,
    ending: Option<ChildExit>,
    output_is_closed: bool,
    group_has_ended: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChildExit {
    Exited(i32),
    Killed(i32),
    TimedOut,
}

pub struct CapturedOutput {
    pub ending: ChildExit,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// Takes output as it comes, with the stream that it came on.
type Sink<'a> = &'a mut dyn FnMut(Fd, &[u8]);

impl ChildExit {
    pub fn exit_code(self) -> Option<i64> {
        if let Self::Exited(code) = self {
            Some(code.into())
        } else {
            None
        }
    }

    pub fn is_success(self) -> bool {
        self == Self::Exited(0)
    }
}

/// What follows the child's name in a sentence.
impl fmt::Display for ChildExit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(code) => write!(formatter, "exited with {code}"),
            Self::Killed(UNKNOWN_SIGNAL) => write!(formatter, "was killed by a signal, or could not be started"),
            Self::Killed(signal) => write!(formatter, "was killed by signal {signal}"),
            Self::TimedOut => write!(formatter, "timed out"),
        }
    }
}

impl System<'_> {
    /// Starts one of agentkit's own helpers, such as Git. Any other program goes through [`Self::launch`].
    pub(in crate::platform) fn spawn(&self, program: &Program) -> Result<Child<'_>> {
        self.stop_if_interrupted()?;
        let pid = self
            .host
            .spawn(program)
            .map_err(|errno| match self.host.stat(&program.cwd, true) {
                Ok(_) => io_failure("start", &program.path, &errno),
                Err(errno) => io_failure("enter", &program.cwd, &errno),
            })?;
        Ok(Child {
            system: self,
            pid,
            ending: None,
            output_is_closed: false,
            group_has_ended: false,
        })
    }
}

impl Child<'_> {
    /// Waits for the child however long it takes, and keeps all that it prints.
    pub async fn capture(self) -> Result<CapturedOutput> {
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let mut keep = |stream, bytes: &[u8]| if stream == STDOUT { &mut stdout } else { &mut stderr }.extend(bytes);
        let ending = self.finish(u64::MAX, &mut keep).await?;
        Ok(CapturedOutput { ending, stdout, stderr })
    }

    /// Like [`Self::finish`], with the output going to a log.
    pub async fn finish_into(self, timeout_ms: u64, log: &mut CheckLog) -> Result<ChildExit> {
        let mut keep = |stream, bytes: &[u8]| {
            if stream == STDOUT {
                log.push_stdout(bytes)
            } else {
                log.push_stderr(bytes)
            }
        };
        self.finish(timeout_ms, &mut keep).await
    }

    /// Waits until the child ends, the time is up or this process is interrupted. Then it ends the child's group.
    pub async fn finish(mut self, timeout_ms: u64, sink: Sink<'_>) -> Result<ChildExit> {
        let host = self.system.host;
        let deadline = host.monotonic_ms().saturating_add(timeout_ms);
        let mut late_looks = 0;
        while self.ending.is_none() && !host.interrupted() && late_looks < LATE_LOOKS {
            let left = deadline.saturating_sub(host.monotonic_ms());
            late_looks += u32::from(left == 0);
            self.take_event(left.min(60_000) as u32, sink).await;
        }
        let ending = self.ending.unwrap_or(ChildExit::TimedOut);
        self.end_group(sink).await;

        // A process that left the group may hold the pipes open for ever, so only what is there is read.
        let deadline = host.monotonic_ms() + GRACE_MS;
        while !self.output_is_closed && host.monotonic_ms() < deadline && self.take_event(POLL_MS, sink).await {}
        self.system.stop_if_interrupted()?;
        Ok(ending)
    }

    /// Waits a little for the child to end, and then leaves it and its group running.
    pub async fn detach(mut self, patience_ms: u32) -> Option<ChildExit> {
        while self.ending.is_none() && self.take_event(patience_ms, &mut |_, _| {}).await {}
        self.group_has_ended = true;
        self.ending
    }

    async fn end_group(&mut self, sink: Sink<'_>) {
        let host = self.system.host;
        for signal in [SIGTERM, SIGKILL] {
            if self.group_has_ended || host.signal(-self.pid, signal).is_err() {
                break;
            }
            let deadline = host.monotonic_ms() + GRACE_MS;
            while !self.group_has_ended && host.monotonic_ms() < deadline {
                if self.output_is_closed {
                    host.sleep(POLL_MS).await;
                } else if self.take_event(POLL_MS, sink).await {
                    continue;
                }
                self.group_has_ended = !self.system.group_runs(self.pid);
            }
        }
        self.group_has_ended = true;
    }

    /// Whether anything happened in time.
    async fn take_event(&mut self, timeout_ms: u32, sink: Sink<'_>) -> bool {
        match self.system.host.wait(self.pid, timeout_ms).await {
            ChildEvent::Stdout(bytes) => sink(STDOUT, &bytes),
            ChildEvent::Stderr(bytes) => sink(STDERR, &bytes),
            ChildEvent::Exited(code) => self.ending = Some(ChildExit::Exited(code)),
            ChildEvent::Killed(signal) => self.ending = Some(ChildExit::Killed(signal)),
            ChildEvent::Done => self.output_is_closed = true,
            ChildEvent::Quiet => return false,
        }
        true
    }
}

impl Drop for Child<'_> {
    fn drop(&mut self) {
        if !self.group_has_ended {
            let _ = self.system.host.signal(-self.pid, SIGKILL);
        }
        self.system.host.release(self.pid);
    }
}
