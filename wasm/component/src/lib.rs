//! The commands as a component. This face only converts.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use agentkit_commands::host::{ChildEvent, Errno, Fd, Host, Io, Pending, Pid, Program, Stat};
use bindings::agentkit::cli::host;

#[allow(unsafe_code, clippy::all, clippy::restriction, reason = "generated")]
mod bindings {
    wit_bindgen::generate!({ path: "wit" });

    #[cfg(target_family = "wasm")]
    use super::Component;
    #[cfg(target_family = "wasm")]
    export!(Component with_types_in self);
}

pub struct Component;

impl bindings::Guest for Component {
    fn run(words: Vec<String>) -> u8 {
        // Every import blocks until it has its answer, so one poll runs the whole command.
        let mut command = pin!(agentkit_commands::run(&Self, &words));
        loop {
            if let Poll::Ready(exit) = command.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                return exit;
            }
        }
    }
}

/// Defines methods that hand their arguments to the import of the same name.
macro_rules! forward {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {
        $(fn $name(&self, $($argument: $type),*) -> Io<$result> {
            host::$name($($argument),*).map_err(Errno)
        })*
    };
}

impl Host for Component {
    agentkit_commands::plain_effects!(forward);
    forward! {
        fn truncate(path: &str, size: u64) -> ();
    }

    fn environment(&self) -> Vec<(String, String)> {
        host::environment()
    }

    fn hostname(&self) -> String {
        host::hostname()
    }

    fn pid(&self) -> Pid {
        host::process_id()
    }

    fn now_ms(&self) -> i64 {
        let now = wasi::clocks::wall_clock::now();
        now.seconds as i64 * 1000 + i64::from(now.nanoseconds / 1_000_000)
    }

    fn monotonic_ms(&self) -> u64 {
        wasi::clocks::monotonic_clock::now() / 1_000_000
    }

    fn random(&self) -> [u8; 16] {
        let half = || u128::from(wasi::random::random::get_random_u64());
        (half() << 64 | half()).to_le_bytes()
    }

    fn is_terminal(&self, stream: Fd) -> bool {
        host::is_terminal(stream)
    }

    fn close(&self, file: Fd) {
        host::close(file);
    }

    fn hash_file(&self, path: &str) -> Io<[u8; 32]> {
        host::hash_file(path)
            .map_err(Errno)?
            .try_into()
            .map_err(|_| Errno("EIO".into()))
    }

    fn stat(&self, path: &str, follow_links: bool) -> Io<Stat> {
        let host::FileStat {
            mode,
            size,
            modified_ms,
        } = host::stat(path, follow_links).map_err(Errno)?;
        Ok(Stat {
            mode,
            size,
            modified_ms,
        })
    }

    fn spawn(&self, program: &Program) -> Io<Pid> {
        let Program {
            path,
            args,
            cwd,
            env,
            stdin,
            reopens_output: _always_possible,
        } = program.clone();
        host::spawn(&host::Program {
            path,
            args,
            cwd,
            env,
            stdin,
        })
        .map_err(Errno)
    }

    fn wait(&self, child: Pid, timeout_ms: u32) -> Pending<'_, ChildEvent> {
        Box::pin(std::future::ready(match host::wait(child, timeout_ms) {
            host::ChildEvent::Stdout(bytes) => ChildEvent::Stdout(bytes),
            host::ChildEvent::Stderr(bytes) => ChildEvent::Stderr(bytes),
            host::ChildEvent::Exited(code) => ChildEvent::Exited(code),
            host::ChildEvent::Killed(signal) => ChildEvent::Killed(signal),
            host::ChildEvent::Done => ChildEvent::Done,
            host::ChildEvent::Quiet => ChildEvent::Quiet,
        }))
    }

    fn release(&self, child: Pid) {
        host::release(child);
    }

    fn interrupted(&self) -> bool {
        host::interrupted()
    }

    fn sleep(&self, ms: u32) -> Pending<'_, ()> {
        Box::pin(async move { host::sleep(ms) })
    }
}
