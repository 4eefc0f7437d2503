//! The development host: the commands, linked straight to the native host's effects.
//!
//! It builds in seconds and gives backtraces. Users never run it.

#[path = "../src/children.rs"]
mod children;
#[path = "../src/effects.rs"]
mod effects;
#[path = "../src/errno.rs"]
mod errno;

use std::cell::RefCell;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::{Instant, SystemTime};
use std::{env, fs, future, io, process};

use agentkit::cli::host::{self as lent, Host as _};
use agentkit_commands::host::{ChildEvent, Errno, Fd, Host, Io, Pending, Pid, Program, Stat};
use effects::Effects;

// The effects implement the trait that this declares. No WebAssembly runs here.
wasmtime::component::bindgen!({ path: "../../wasm/component/wit" });

struct DevHost {
    effects: RefCell<Effects>,
    started: Instant,
}

fn main() {
    let words: Vec<String> = env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    let host = DevHost {
        effects: RefCell::default(),
        started: Instant::now(),
    };
    let mut command = pin!(agentkit_commands::run(&host, &words));
    loop {
        if let Poll::Ready(exit) = command.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            host.effects.borrow().children.leave();
            process::exit(exit.into());
        }
    }
}

/// The page that `make npm` last built.
fn viewer_page() -> io::Result<Vec<u8>> {
    fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../npm/dist/viewer.html"))
}

/// Defines methods that hand their arguments to the effect of the same name.
macro_rules! forward {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {
        $(fn $name(&self, $($argument: $type),*) -> Io<$result> {
            self.effects.borrow_mut().$name($($argument.into()),*).map_err(Errno)
        })*
    };
}

impl Host for DevHost {
    agentkit_commands::plain_effects!(forward);
    forward! {
        fn truncate(path: &str, size: u64) -> ();
    }

    fn environment(&self) -> Vec<(String, String)> {
        self.effects.borrow_mut().environment()
    }

    fn hostname(&self) -> String {
        self.effects.borrow_mut().hostname()
    }

    fn pid(&self) -> Pid {
        self.effects.borrow_mut().process_id()
    }

    fn now_ms(&self) -> i64 {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64
    }

    fn monotonic_ms(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }

    #[expect(clippy::expect_used, reason = "a panic is how the development host reports trouble")]
    fn random(&self) -> [u8; 16] {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).expect("the system has no randomness");
        bytes
    }

    fn is_terminal(&self, stream: Fd) -> bool {
        self.effects.borrow_mut().is_terminal(stream)
    }

    fn close(&self, file: Fd) {
        self.effects.borrow_mut().close(file);
    }

    fn hash_file(&self, path: &str) -> Io<[u8; 32]> {
        let digest = self.effects.borrow_mut().hash_file(path.into()).map_err(Errno)?;
        digest.try_into().map_err(|_| Errno("EIO".into()))
    }

    fn stat(&self, path: &str, follow_links: bool) -> Io<Stat> {
        let stat = self
            .effects
            .borrow_mut()
            .stat(path.into(), follow_links)
            .map_err(Errno)?;
        Ok(Stat {
            mode: stat.mode,
            size: stat.size,
            modified_ms: stat.modified_ms,
        })
    }

    fn spawn(&self, program: &Program) -> Io<Pid> {
        let Program {
            path,
            args,
            cwd,
            env,
            stdin,
            ..
        } = program.clone();
        self.effects
            .borrow_mut()
            .spawn(lent::Program {
                path,
                args,
                cwd,
                env,
                stdin,
            })
            .map_err(Errno)
    }

    fn wait(&self, child: Pid, timeout_ms: u32) -> Pending<'_, ChildEvent> {
        Box::pin(future::ready(match self.effects.borrow_mut().wait(child, timeout_ms) {
            lent::ChildEvent::Stdout(bytes) => ChildEvent::Stdout(bytes),
            lent::ChildEvent::Stderr(bytes) => ChildEvent::Stderr(bytes),
            lent::ChildEvent::Exited(code) => ChildEvent::Exited(code),
            lent::ChildEvent::Killed(signal) => ChildEvent::Killed(signal),
            lent::ChildEvent::Done => ChildEvent::Done,
            lent::ChildEvent::Quiet => ChildEvent::Quiet,
        }))
    }

    fn release(&self, child: Pid) {
        self.effects.borrow_mut().release(child);
    }

    fn interrupted(&self) -> bool {
        self.effects.borrow_mut().interrupted()
    }

    fn sleep(&self, ms: u32) -> Pending<'_, ()> {
        Box::pin(async move { self.effects.borrow_mut().sleep(ms) })
    }
}
