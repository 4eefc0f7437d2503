//! Sending signals, and catching those that matter while a child runs.

use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use agentkit_host::Pid;
use libc::{SIGCHLD, SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::{flag, low_level};

/// Catches the signals that interrupt a command. It becomes readable when one arrives, or when a child ends.
pub struct SignalWatcher {
    wake_pipe: PipeReader,
    /// The number of the latest interrupting signal, or 0.
    caught: Arc<AtomicUsize>,
}

impl SignalWatcher {
    /// Installs the handlers, for the rest of this process's life.
    pub fn install() -> io::Result<Self> {
        let mut interrupts = vec![SIGINT, SIGTERM];
        #[expect(unsafe_code, reason = "ignoring a signal runs no code")]
        let hangup_handler = unsafe { libc::signal(SIGHUP, libc::SIG_IGN) };
        let is_under_nohup = hangup_handler == libc::SIG_IGN;
        if !is_under_nohup {
            interrupts.push(SIGHUP);
        }

        let (wake_pipe, wake_writer) = io::pipe()?;
        let caught = Arc::new(AtomicUsize::new(0));
        for signal in interrupts {
            flag::register_usize(signal, Arc::clone(&caught), signal as usize)?;
            low_level::pipe::register(signal, wake_writer.try_clone()?)?;
        }
        low_level::pipe::register(SIGCHLD, wake_writer)?;
        Ok(Self { wake_pipe, caught })
    }

    /// The latest signal that interrupted the command, if any did.
    pub fn caught(&self) -> Option<i32> {
        match self.caught.load(Ordering::Relaxed) {
            0 => None,
            signal => Some(signal as i32),
        }
    }

    /// Takes the wake-ups that have arrived. It blocks unless the watcher is readable.
    pub fn acknowledge(&mut self) {
        // Whatever stays in the pipe only causes one more wake-up.
        let _ = self.wake_pipe.read(&mut [0; 64]);
    }
}

impl AsFd for SignalWatcher {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.wake_pipe.as_fd()
    }
}

/// Sends a signal to a process, or to a process group if `target` is negative.
pub fn send(target: Pid, signal: i32) -> io::Result<()> {
    #[expect(unsafe_code, reason = "kill takes two numbers and touches no memory")]
    match unsafe { libc::kill(target, signal) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Ends this process as `signal` would have, had it not been caught.
pub fn die_of(signal: i32) {
    // If that fails, the caller exits with the command's own code.
    let _ = low_level::emulate_default_handler(signal);
}

/// Makes a write past `ulimit -f` fail, as it does under Node, where by default it would end the process.
pub fn survive_file_size_limit() -> io::Result<()> {
    // Children would inherit an ignored signal, but not a handler.
    flag::register(SIGXFSZ, Arc::new(AtomicBool::new(false)))?;
    Ok(())
}
